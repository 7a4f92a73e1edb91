"""The names and signatures that a cell defines, and how they differ between two versions of it."""

import ast
import re
from dataclasses import dataclass

from coursework.assignment.statements import as_code, bound, statements

Definitions = dict[str, tuple[str, ...] | None]
"""Parameter names by function or `Class.method`. The value is None for a class or a variable."""

_TOKEN = re.compile(r"\.?\w+|\S")  # An attribute keeps its dot, so it never equals a global name.
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class DefinitionDiff:
    """The difference between two versions of a cell. Every name but a rename's key is current."""

    renames: dict[str, str]
    """The current name for each previous name."""
    is_pure_rename: bool
    """Whether `renames` is the only difference between the two versions' statements."""
    previous: Definitions
    """The previous definitions, with `renames` applied."""
    current: Definitions

    @property
    def added_names(self) -> list[str]:
        return [name for name in self.current if name not in self.previous]

    @property
    def removed_names(self) -> list[str]:
        return [name for name in self.previous if name not in self.current]

    @property
    def changed_signatures(self) -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
        """The previous and current parameters of each function whose parameters differ."""
        return {
            name: (previous, current)
            for name, current in self.current.items()
            if (previous := self.previous.get(name)) is not None
            if current is not None and current != previous
        }


def find_definitions(code: str) -> Definitions:
    """Return the global names and the methods that `code` defines, excluding imports."""
    definitions: Definitions = {}
    for statement in statements(code):
        node = statement.node
        if isinstance(node, _FUNCTIONS):
            definitions[node.name] = _get_parameters(node.args)
        else:
            definitions |= dict.fromkeys(sorted(bound([statement])))
        if isinstance(node, ast.ClassDef):
            for method in (child for child in node.body if isinstance(child, _FUNCTIONS)):
                definitions[f"{node.name}.{method.name}"] = _get_parameters(method.args)
    return definitions


def apply_renames(definitions: Definitions, renames: dict[str, str]) -> Definitions:
    """Return `definitions` with `renames` applied to global names and to methods' classes."""
    renamed: Definitions = {}
    for name, parameters in definitions.items():
        owner, dot, method = name.partition(".")
        renamed[renames.get(owner, owner) + dot + method] = parameters
    return renamed


def diff_definitions(previous_code: str, current_code: str) -> DefinitionDiff:
    """Compare two versions of a cell.

    Names are paired by position if the versions have the same token count. Otherwise a pair is
    made only if one name, or else one function, was removed and one was added.
    """
    previous, current = find_definitions(previous_code), find_definitions(current_code)
    removed = [name for name in previous if name not in current and "." not in name]
    added = [name for name in current if name not in previous and "." not in name]
    previous_tokens, current_tokens = (
        _TOKEN.findall(as_code(statements(code))) for code in (previous_code, current_code)
    )
    substitutions = set()
    if len(previous_tokens) == len(current_tokens):
        token_pairs = zip(previous_tokens, current_tokens, strict=True)
        substitutions = {(old, new) for old, new in token_pairs if old != new}
    renames = {old: new for old, new in sorted(substitutions) if old in removed and new in added}
    is_pure_rename = bool(renames) and len(renames) == len(substitutions)
    if not renames:
        if len(removed) + len(added) > 2:
            removed = [name for name in removed if previous[name] is not None]
            added = [name for name in added if current[name] is not None]
        if len(removed) == len(added) == 1:
            renames = {removed[0]: added[0]}
    return DefinitionDiff(renames, is_pure_rename, apply_renames(previous, renames), current)


def _get_parameters(arguments: ast.arguments) -> tuple[str, ...]:
    return (
        *(parameter.arg for parameter in (*arguments.posonlyargs, *arguments.args)),
        *([f"*{arguments.vararg.arg}"] if arguments.vararg else []),
        *(parameter.arg for parameter in arguments.kwonlyargs),
        *([f"**{arguments.kwarg.arg}"] if arguments.kwarg else []),
    )
