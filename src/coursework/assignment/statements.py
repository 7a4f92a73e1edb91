"""What the statements of a Python cell define and use, judged without running them."""

import ast
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

MAX_ANALYSED = 200_000  # characters in a cell; a longer one still runs, but is not searched

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_WRAPPER = re.compile(r"\A(\s*%%(time|capture)\b.*)+")
_DEFINING_MAGIC = re.compile(r"run_\w+_magic\('(?!matplotlib|pip|conda|config|load_ext|autoreload)")
_PARSER = threading.Lock()  # Some versions of Python share the parser's state between threads.


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement."""

    node: ast.stmt
    binds: frozenset[str]
    """Names that it assigns, defines or imports."""
    changes: frozenset[str]
    """Names whose objects it may change in place."""
    needs: frozenset[str]
    """Names that it reads as it runs."""
    defers: frozenset[str]
    """Names that its functions read when they are called."""

    @cached_property
    def text(self) -> str:
        return ast.unparse(self.node)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, _DEFINITIONS)

    @property
    def is_unconditional(self) -> bool:
        """Whether its names lose their earlier values whenever it runs."""
        return self.is_definition or isinstance(self.node, ast.Assign)

    @property
    def is_constant(self) -> bool:
        """Whether it is an assignment that calls nothing, and so is sure to end quickly."""
        calls = (isinstance(node, (ast.Call, *_COMPREHENSIONS)) for node in ast.walk(self.node))
        return isinstance(self.node, ast.Assign) and not any(calls)

    @property
    def is_stub(self) -> bool:
        """Whether it is a function that only says that it has not been written."""
        if not isinstance(self.node, ast.FunctionDef):
            return False
        body = self.node.body[ast.get_docstring(self.node, clean=False) is not None :]
        return len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError")

    @property
    def is_opaque(self) -> bool:
        """Whether it may define names that `binds` lacks, as `import *` and `exec` do."""
        if "get_ipython" in self.needs:
            return bool(_DEFINING_MAGIC.search(self.text))
        return "*" in self.binds or bool(self.needs & {"exec", "globals"})


@lru_cache(maxsize=1024)
def statements(text: str) -> tuple[Statement, ...]:
    """The cell's statements, or none if it is not Python."""
    try:
        return tuple(map(_describe, _parse(text).body)) if len(text) <= MAX_ANALYSED else ()
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        return ()


def bound(found: Iterable[Statement]) -> frozenset[str]:
    """The names that these statements assign or define, leaving out imports and stubs."""
    return frozenset().union(*(s.binds for s in found if not s.is_import and not s.is_stub))


def imported(found: Iterable[Statement]) -> Iterator[str]:
    """The modules that these statements import, within functions and branches too."""
    for node in (node for statement in found for node in ast.walk(statement.node)):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=str(module), names=aliases):
                yield from (module, *(f"{module}.{alias.name}" for alias in aliases))


def as_code(found: Iterable[Statement]) -> str:
    return "\n".join(statement.text for statement in found)


def _parse(text: str) -> ast.Module:
    with _PARSER, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            return ast.parse(TransformerManager().transform_cell(_WRAPPER.sub("", text)))


def _describe(statement: ast.stmt) -> Statement:
    binds: set[str] = set()
    changes: set[str] = set()
    needs: set[str] = set()
    defers: set[str] = set()
    for node in _as_run(statement):
        match node:
            case ast.Name(id=name, ctx=ast.Load()) | ast.AugAssign(target=ast.Name(id=name)):
                needs |= {name} - binds
            case ast.Name(id=name, ctx=ast.Store()) | ast.ExceptHandler(name=str(name)):
                binds.add(name)
            case ast.alias(name=name, asname=alias):
                binds.add(alias or name.partition(".")[0])
            case (
                ast.Expr(value=ast.Call(func=ast.Attribute(value=owner)))
                | ast.Attribute(value=owner, ctx=ast.Store())
                | ast.Subscript(value=owner, ctx=ast.Store())
            ):
                while isinstance(owner, ast.Attribute | ast.Subscript):
                    owner = owner.value
                changes |= {owner.id} if isinstance(owner, ast.Name) else set()
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef, *_COMPREHENSIONS)):
            reads, declared = _outer_names(node)
            (needs if isinstance(node, _COMPREHENSIONS) else defers).update(reads - binds)
            binds |= declared | ({node.name} if isinstance(node, _DEFINITIONS) else set())
    return Statement(statement, *map(frozenset, (binds, changes, needs, defers)))


def _as_run(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of a statement in the order in which they run, leaving out inner scopes."""
    parts: Iterable[ast.AST | None] = ast.iter_child_nodes(node)
    if isinstance(node, _FUNCTIONS):
        parts = [*getattr(node, "decorator_list", ()), *node.args.defaults, *node.args.kw_defaults]
    elif isinstance(node, ast.ClassDef):
        parts = [*node.decorator_list, *node.bases]
    elif isinstance(node, _COMPREHENSIONS):
        parts = []
    elif isinstance(node, ast.Assign):
        parts = [node.value, *node.targets]
    yield node
    for part in filter(None, parts):
        yield from _as_run(part)


def _outer_names(scope: ast.AST) -> tuple[set[str], set[str]]:
    """The names that a scope reads from outside itself, and those that it declares global."""
    reads, own, declared = set(), set(), set[str]()
    for node in ast.walk(scope):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                reads.add(name)
            case ast.Name(id=name) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                own.add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                own.add(name)
            case ast.ClassDef(name=name) | ast.AsyncFunctionDef(name=name):
                own.add(name)
            case ast.alias(name=name, asname=alias):
                own.add(alias or name.partition(".")[0])
            case ast.Global(names=names):
                declared.update(names)
    return reads - (own - declared), declared
