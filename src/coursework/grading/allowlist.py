"""The test code whose isolated result needs no confirmation: it only calls, compares and asserts.

Syntax, built-in names and modules are allowed by name. Attributes are excluded by name instead,
since only those of the allowed modules and of `bridge.allowlist`'s values can be reached.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Mapping, Set

from coursework.assignment.statements import Statement

ImportOrigins = Mapping[str, Set[str]]
"""For each imported name, the dotted names that the notebook imports under it."""

_NODE_TYPES = (
    *(ast.Assert, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Import, ast.ImportFrom),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue, ast.Pass, ast.Try, ast.Raise),
    *(ast.FunctionDef, ast.Lambda, ast.Return, ast.Yield, ast.YieldFrom, ast.ExceptHandler),
    *(ast.Call, ast.Compare, ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.IfExp, ast.NamedExpr),
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Starred, ast.Constant, ast.JoinedStr),
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.FormattedValue, ast.comprehension),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.alias, ast.keyword),
    *(
        ast.arguments,
        ast.arg,
        ast.Load,
        ast.Store,
        ast.boolop,
        ast.cmpop,
        ast.operator,
        ast.unaryop,
    ),
)
_BUILTINS = """
    abs all any bin bool bytes callable chr complex dict divmod enumerate filter float format
    frozenset hasattr hex int isinstance issubclass iter len list map max min next object oct ord
    pow print range repr reversed round set slice sorted str sum tuple type zip
"""
_EXCLUDED_NAMES = {*vars(builtins), "get_ipython", "display", "In", "Out"} - {
    *_BUILTINS.split(),
    *(name for name in vars(builtins) if name.endswith(("Error", "Exception"))),
}
_MODULES = re.compile(
    r"(cmath|collections|copy|coursework\.checks|fractions|functools|hashlib|itertools|json|math"
    r"|nose\.tools|numbers|numpy|pandas|random|re|scipy|sklearn\.metrics|statistics|string)\..+"
    r"|pytest\.approx"
)
# Identity and memory layout, then process state, then files.
_EXCLUDED_ATTRIBUTES = re.compile(
    r"_.*|assert_is(_not)?|base|ctypes.*|data|flags|is_|(may_)?shares?_memory|strides|view"
    r"|(set|get)?err.*|.*option.*|.*[wW]arn.*|set(bufsize|flags)|lib|core|plot.*|hist|eval|query"
    r"|io|datasets|load(txt)?|dump|save.*|read_.*|.*from(file|txt|regex)|tofile|memmap"
    r"|to_(csv|excel|feather|hdf|html|json|latex|markdown|orc|parquet|pickle|sql|stata|xml)"
    r"|Class|Code"  # In `checks`, these run code that is given as a string.
)
_MUTATING_METHODS = re.compile(
    r"add|append|at|byteswap|clear|copyto|discard|extend|fill(_diagonal)?|insert|partition|place"
    r"|pop(item)?|put.*|remove|resize|reverse|setdefault|shuffle|sort|(.*_)?update|__.*"
)


def find_unproven_code(
    statements: Iterable[Statement], imports: ImportOrigins, student_names: Set[str]
) -> str | None:
    """Return a description of the first use in `statements` that is outside the allowlist.

    Code may change an object in place until it has used one of the `student_names`. A function that
    uses none may always do so, since `MutationTracker` notices a change that is left in place.
    """
    has_used_student_code = False
    for statement in statements:
        uses_student_code = not student_names.isdisjoint(statement.needs | statement.defers)
        has_used_student_code |= uses_student_code and not statement.is_definition
        is_exposed = uses_student_code if statement.is_definition else has_used_student_code
        for node in ast.walk(statement.node):
            if not _is_allowed(node) or (is_exposed and _may_mutate(node, imports)):
                return f"line {getattr(node, 'lineno', statement.node.lineno)} is not allowlisted"
        for name in _iter_imported_names(statement.node, imports):
            if not _MODULES.fullmatch(name) or any(map(_is_excluded, name.split(".")[1:])):
                return f"{name} is not allowlisted"
    return None


def _is_allowed(node: ast.AST) -> bool:
    match node:
        case ast.Name(id=name):
            return name not in _EXCLUDED_NAMES
        case ast.Attribute(attr=name, ctx=context):
            return isinstance(context, ast.Load) and not _is_excluded(name)
        case ast.alias(name="*") | ast.keyword(arg="script"):
            return False
    return isinstance(node, _NODE_TYPES) and not compares_identity(node)


def compares_identity(node: ast.AST) -> bool:
    """Return True if `node` is an `is` between objects, or another way to tell a copy."""
    match node:
        case ast.Compare(left, operators, comparators):
            pairs = zip(operators, [left, *comparators], comparators, strict=False)
            identities = (pair for op, *pair in pairs if isinstance(op, ast.Is | ast.IsNot))
            return not all(any(map(_is_singleton, pair)) for pair in identities)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in ("id", "shares_memory", "may_share_memory")
    return False


def _is_excluded(attribute: str) -> bool:
    return bool(_EXCLUDED_ATTRIBUTES.fullmatch(attribute))


def _is_singleton(node: ast.expr) -> bool:
    """Return True if `node` is None, a Boolean or a `type(...)`, whose identity is its value."""
    match node:
        case ast.Constant(value=None | True | False) | ast.Call(func=ast.Name(id="type")):
            return True
    return False


def _may_mutate(node: ast.AST, imports: ImportOrigins) -> bool:
    match node:
        case ast.AugAssign() | ast.Subscript(ctx=ast.Store()) | ast.keyword(arg="out" | "inplace"):
            return True
        case ast.Attribute(value=ast.Name(id=owner), attr="add" | "append" | "insert" | "sort"):
            return owner not in imports  # NumPy's functions of these names return new arrays.
        case ast.Attribute(attr=name):
            return bool(_MUTATING_METHODS.fullmatch(name))
        case ast.Call(func=ast.Name(id=name)):
            return name in imports and bool(_MUTATING_METHODS.fullmatch(name))
    return False


def _iter_imported_names(node: ast.AST, imports: ImportOrigins) -> Iterator[str]:
    """Yield the full dotted name of each use of an import in `node`, such as `numpy.linalg.det`."""
    root, attributes = node, list[str]()
    while isinstance(root, ast.Attribute):
        attributes.insert(0, root.attr)
        root = root.value
    if isinstance(root, ast.Name):
        yield from (".".join([origin, *attributes]) for origin in sorted(imports.get(root.id, ())))
    else:
        for child in ast.iter_child_nodes(root):
            yield from _iter_imported_names(child, imports)
