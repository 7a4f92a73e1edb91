"""What an instructor's code refers to beyond the names that it plainly reads."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from coursework.assignment.statements import Statement, statements

_PATCHERS = ("patch", "object", "multiple", "setattr", "delattr")
_ALWAYS_PATCHABLE = ("builtins.input", "builtins.print", "builtins.open", "sys.stdin")
_FIGURE_STATE = ("gca", "gcf", "figure", "subplots", "subplot", "get_fignums")
_NAMESPACES = ("dir", "globals", "locals", "vars")
_CLOCKS = {"time", "timeit", "perf_counter", "default_timer", "monotonic"}
_HISTORY = {"In", "Out", "_i", "_ii", "_iii", "_ih", "_oh"}
_OF_THE_PROCESS = re.compile(
    r"\b(sys\.modules(?!\[)|tracemalloc|process_time|getrusage|settrace|setprofile|testmod)\b"
)
_IN_PLACE = re.compile(r"shuffle|heap|insort|fill|put|copyto|setattr")


def free_names(cell: Iterable[Statement]) -> set[str]:
    """The names that a cell reads without having set them, in its functions too."""
    found: set[str] = set()
    bound: set[str] = set()
    for statement in cell:
        found |= (statement.needs - bound) | statement.defers | quoted_names(statement)
        found |= _deleted_names(statement) - bound
        bound |= statement.binds if statement.is_unconditional or statement.is_import else set()
    return found


def find_overwritten_names(cell: Iterable[Statement]) -> set[str]:
    """Return the names that `cell` always binds before any of its statements needs them."""
    needed: set[str] = set()
    overwritten: set[str] = set()
    for statement in cell:
        needed |= statement.needs - overwritten
        if statement.is_unconditional or statement.is_import or isinstance(statement.node, ast.For):
            overwritten |= statement.binds - needed
    return overwritten


def find_inherited_names(cell: Sequence[Statement]) -> set[str]:
    """Return the names whose values `cell` may read from earlier cells."""
    return free_names(cell) - find_overwritten_names(cell)


@lru_cache(maxsize=4096)
def quoted_names(statement: Statement) -> frozenset[str]:
    """The names in strings that are code, as in `"f" in dir()` and `Function("f", ...)`."""
    texts = (
        node.value.removeprefix("__main__.")
        for node in ast.walk(statement.node)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    # Prose has two words in a row, and is not worth parsing.
    code = (text for text in texts if not re.match(r"[A-Za-z]+,? (?!in |if )[A-Za-z]", text))
    return frozenset().union(*(s.needs | s.defers for text in code for s in statements(text)))


@lru_cache(maxsize=4096)
def _deleted_names(statement: Statement) -> frozenset[str]:
    names = (node for node in ast.walk(statement.node) if isinstance(node, ast.Name))
    return frozenset(name.id for name in names if isinstance(name.ctx, ast.Del))


def changed_names(statement: Statement) -> frozenset[str]:
    """The names that it sets or may change in place, as `random.shuffle(data)` does."""
    match statement.node:
        case ast.Expr(value=ast.Call(func=function, args=[ast.Name(id=name), *_])):
            if _IN_PLACE.search(ast.unparse(function)):
                return statement.binds | statement.changes | {name}
    return statement.binds | statement.changes


def uses_figures(cell: Iterable[Statement]) -> bool:
    """Whether it asks pyplot for a figure, other than in a function of its own."""
    return any(
        isinstance(node, ast.Attribute) and node.attr in _FIGURE_STATE
        for statement in cell
        if not statement.is_definition
        for node in ast.walk(statement.node)
    )


def names_ruled_out(cell: Iterable[Statement]) -> set[str]:
    """The names that it wants undefined, as in `assert "scratch" not in dir()`."""
    found = set()
    for node in (node for statement in cell for node in ast.walk(statement.node)):
        match node:
            case ast.Compare(
                ast.Constant(str(name)), [ast.NotIn()], [ast.Call(ast.Name(function))]
            ) if function in _NAMESPACES:
                found.add(name)
    return found


def is_timed(cell: Sequence[Statement]) -> bool:
    """Whether this test may be timing the answer."""
    return bool(free_names(cell) & _CLOCKS or {n for s in cell for n in s.binds} & _CLOCKS)


def creates_generator(statement: Statement) -> bool:
    """Return True if `statement` assigns a new random generator, as `rng = default_rng(0)` does."""
    match statement.node:
        case ast.Assign(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name))):
            return name in ("default_rng", "Generator", "RandomState", "Random")
    return False


def process_watched(cell: Sequence[Statement]) -> str:
    """How a test looks at its own process, if it does. The examiner's would show it nothing."""
    found = [name for statement in cell for name in sorted(statement.needs & _HISTORY)]
    found += [name for s in cell if not s.is_import for name in _OF_THE_PROCESS.findall(s.text)]
    return next(iter(found), "")


def patchable(code: list[Statement]) -> tuple[str, ...]:
    """The full names of the attributes of modules that this code may replace."""
    modules = {"__builtins__": "builtins", "__builtin__": "builtins"}
    modules.update(iter_import_origins(code))
    nodes = [node for statement in code for node in ast.walk(statement.node)]
    found = set(_ALWAYS_PATCHABLE)
    for path, quoted in _replaced(nodes):
        first, dot, rest = path.removeprefix("__main__.").partition(".")
        if dot and (first in modules or (quoted and not path.startswith("__main__."))):
            found.add(f"{modules.get(first, first)}.{rest}")
    # Captured output has a way of its own.
    return tuple(sorted(found - {"sys.stdout", "sys.stderr"}))


def iter_import_origins(code: Iterable[Statement]) -> Iterator[tuple[str, str]]:
    """Yield each name that `code` imports, in any scope, with the dotted name that it refers to."""
    for node in (node for statement in code for node in ast.walk(statement.node)):
        if isinstance(node, ast.Import):
            yield from ((a.asname or a.name.partition(".")[0], _imported(a)) for a in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((a.asname or a.name, f"{node.module}.{a.name}") for a in node.names)


def _imported(alias: ast.alias) -> str:
    return alias.name if alias.asname else alias.name.partition(".")[0]


def _replaced(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, bool]]:
    """Each dotted name that is assigned to, deleted or patched, and whether it is in quotes."""
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                yield ast.unparse(node), False
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _PATCHERS:
                match node.args:
                    case [ast.Constant(value=str(path)), *_]:
                        yield path, True
                    case [owner, ast.Constant(value=str(attribute)), *_]:
                        yield f"{ast.unparse(owner)}.{attribute}", False
