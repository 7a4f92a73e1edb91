"""Evaluating the expressions that build file paths, without running any code."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

WILDCARD = "*"
"""Stands for a part of a path whose value is unknown."""

_MAX_DEPTH, _MAX_LENGTH = 20, 4096
_ABSOLUTE = re.compile(r"~?/|~$|[A-Za-z]:/")
_PLACEHOLDER = re.compile(r"\{\w*\}|%s")
_CONSTRUCTORS = {"Path", "PurePath", "PosixPath", "WindowsPath"}
_NORMALISERS = {"expanduser", "abspath", "normpath", "realpath", "resolve", "absolute"}


@dataclass(frozen=True)
class PathValue:
    """The value of a string or `pathlib` expression."""

    text: str
    """With `/` as its only separator."""
    constructor: str | None = None
    """For a `pathlib` object, its class as the code spells it."""
    is_exact: bool = True

    @property
    def is_absolute(self) -> bool:
        return bool(_ABSOLUTE.match(self.text))


_UNKNOWN = PathValue(WILDCARD, is_exact=False)


class PathEvaluator:
    """Evaluates expressions against the assignments in a notebook's cells."""

    def __init__(self, trees: Iterable[ast.AST]) -> None:
        self.operands: set[ast.AST] = set()
        """The nodes that were evaluated as part of a larger expression."""
        self._assignments: dict[str, list[ast.expr]] = {}
        self._binding_counts: Counter[str] = Counter()
        self._variables: dict[str, PathValue] = {}
        for node in (node for tree in trees for node in ast.walk(tree)):
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    self._assignments.setdefault(name, []).append(value)
                case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                    self._binding_counts[name] += 1
                case ast.arguments(args=parameters, defaults=defaults):
                    for parameter, default in zip(parameters[::-1], defaults[::-1], strict=False):
                        self._assignments.setdefault(parameter.arg, []).append(default)
                        self._binding_counts[parameter.arg] += 1  # A caller may pass another.

    def evaluate(self, node: ast.AST, depth: int = 0) -> PathValue:
        """Return the value of `node`, with `WILDCARD` for each part that is unknown."""

        def evaluate_operands(*operands: ast.AST) -> list[PathValue]:
            self.operands.update(operands)
            return [self.evaluate(operand, depth + 1) for operand in operands]

        match node if depth < _MAX_DEPTH else None:
            case ast.Constant(value=str(text)):
                return PathValue(text.replace("\\", "/"))
            case ast.Name(id=name):
                return self._evaluate_variable(name, depth)
            case ast.JoinedStr(values=pieces):
                return _concatenate(evaluate_operands(*pieces))
            case ast.FormattedValue(value=value, conversion=-1, format_spec=None):
                return evaluate_operands(value)[0]
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return _concatenate(evaluate_operands(left, right))
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return _join(evaluate_operands(left, right))
            case (
                ast.BinOp(left=ast.Constant() as template, op=ast.Mod())
                | ast.Call(func=ast.Attribute(value=ast.Constant() as template, attr="format"))
            ):
                text = evaluate_operands(template)[0].text
                return PathValue(_PLACEHOLDER.sub(WILDCARD, text), is_exact=False)
            case ast.Call(func=ast.Attribute(value=owner, attr="home"), args=[]):
                return PathValue("~", ast.unparse(owner))
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=arguments) if (
                name == "joinpath" or (name in _NORMALISERS and not arguments)
            ):
                return _join(evaluate_operands(owner, *arguments))
            case ast.Call(
                func=ast.Name(id=name) | ast.Attribute(attr=name) as function,
                args=[_, *_] as arguments,
            ):
                if name in _CONSTRUCTORS:
                    joined = _join(evaluate_operands(*arguments))
                    return replace(joined, constructor=ast.unparse(function))
                if name in {"str", *_NORMALISERS} or (name == "join" and len(arguments) > 1):
                    return replace(_join(evaluate_operands(*arguments)), constructor=None)
        return _UNKNOWN

    def _evaluate_variable(self, name: str, depth: int) -> PathValue:
        """Return the value of `name`, which is inexact if its bindings may disagree."""
        if name not in self._variables:
            self._variables[name] = _UNKNOWN  # Ends the recursion in `path = path + name`.
            values = [self.evaluate(node, depth + 1) for node in self._assignments.get(name, [])]
            if len(set(values)) == 1 and len(values) == self._binding_counts[name]:
                self._variables[name] = values[0]
            elif absolute := next((value for value in values if value.is_absolute), None):
                self._variables[name] = replace(absolute, is_exact=False)
        return self._variables[name]


def _concatenate(values: Sequence[PathValue], separator: str = "") -> PathValue:
    text = separator.join(value.text for value in values)
    is_exact = all(value.is_exact for value in values)
    return PathValue(text, is_exact=is_exact) if len(text) <= _MAX_LENGTH else _UNKNOWN


def _join(values: Sequence[PathValue]) -> PathValue:
    """Join `values` as `os.path.join` does: an absolute one discards those before it."""
    start = max((index for index, value in enumerate(values) if value.is_absolute), default=0)
    constructor = next((value.constructor for value in values if value.constructor), None)
    return replace(_concatenate(values[start:], "/"), constructor=constructor)
