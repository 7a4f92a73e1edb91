"""Repairing absolute paths, such as `/content/data.csv`, that name a released file.

An expression that certainly names one file is replaced with that file's relative path. One that
only may name a released file gets a review reason. Any other path is left as it is.
"""

import ast
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import accumulate, takewhile
from pathlib import PurePosixPath

from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.assignment.statements import statements
from coursework.submission.parts import Part, PartRepair
from coursework.submission.path_expressions import WILDCARD, PathEvaluator, PathValue

_ABSOLUTE_PATH_HINT = re.compile(r"""["'](?:[/~]|[A-Za-z]:|\\\\)|\.home\(|%cd\b""")
_MAGIC_LINE = re.compile(r"(?m)^([ \t]*)(?:\w+ *= *)?[%!](?!=).*")
_CD_MAGIC = re.compile(r"""(?m)^[ \t]*%cd +["']?(?:[/~]|[A-Za-z]:)""")
_WRITE = re.compile(r"""\.(?:to_\w+|save\w*|write_\w+)\(|["'][wax]b?\+?["']""")


def repair_paths(
    notebook: SourceNotebook, parts: Sequence[Part], released_files: Collection[str]
) -> PartRepair:
    """Return `parts` with the student's absolute paths to `released_files` made relative."""
    code_parts = [part for part in parts if part.kind == "code" and not _is_blank_answer(part)]
    editable_parts = [part for part in code_parts if part.by_student and not part.blank]
    has_hint = any(_ABSOLUTE_PATH_HINT.search(part.text) for part in editable_parts)
    if not (has_hint and released_files and notebook.python):
        return PartRepair(list(parts), [], [])
    repair = _PathRepair(notebook, code_parts, released_files)
    repaired = {part: repair.repair_part(part, part in editable_parts) for part in code_parts}
    reasons = [(repaired[part], reason) for part, reason in repair.review_reasons]
    repaired_parts = [repaired.get(part, part) for part in parts]
    return PartRepair(repaired_parts, list(repair.descriptions), reasons)


class _PathRepair:
    """Collects the replacements and review reasons of one submission."""

    def __init__(
        self, notebook: SourceNotebook, parts: Sequence[Part], released_files: Collection[str]
    ) -> None:
        self.trees = {part: _parse_in_place(part.text) for part in parts}
        self.evaluator = PathEvaluator(self.trees.values())
        self.source_paths = _find_source_paths(notebook)
        self.words = set(re.findall(r"[\w.-]+", "\n".join(part.source for part in parts).lower()))
        directories = {str(p) for name in released_files for p in PurePosixPath(name).parents[:-1]}
        self.released_paths: dict[str, list[str]] = {}
        """The released files and directories, by lower-case base name."""
        for name in (*released_files, *sorted(directories)):
            self.released_paths.setdefault(_split_path(name)[-1], []).append(name)
        self.has_changed_directory = False
        self.descriptions: dict[str, None] = {}
        self.review_reasons: list[tuple[Part, str]] = []

    def repair_part(self, part: Part, is_editable: bool) -> Part:
        """Return `part` with its paths replaced. If not `is_editable`, only record reasons."""
        tree, replacements = self.trees[part], {}
        chdir_arguments = {
            argument for node in ast.walk(tree) for argument in _get_chdir_arguments(node)
        }
        # A replacement inside an f-string would need other quotes before Python 3.12.
        f_strings = (node for node in ast.walk(tree) if isinstance(node, ast.FormattedValue))
        interpolated = {node for f_string in f_strings for node in ast.walk(f_string)}
        self.has_changed_directory |= is_editable and bool(_CD_MAGIC.search(part.text))

        def is_replaceable(node: ast.expr) -> bool:
            return is_editable and node not in interpolated and _has_valid_position(part.text, node)

        for node, value in _evaluate_all(tree, self.evaluator):
            if value.text in self.source_paths.get(part.source_cell, ()):
                continue
            if node in chdir_arguments and value.is_absolute:
                matches, is_certain = ["."], True
                self.has_changed_directory = True
            elif not isinstance(node, ast.Name) and (matches := self._find_matches(value)):
                is_certain = value.is_exact and WILDCARD not in value.text and len(matches) == 1
                # `/data.csv` may be a suffix that is appended to a directory elsewhere.
                is_certain &= value.text != f"/{matches[0]}"
            else:
                continue
            is_replaced = is_certain and not self._is_used_by_source(value) and is_replaceable(node)
            if is_replaced:
                replacements[node] = self._format_path(value, matches[0])
            if not is_replaced or _WRITE.search(part.text.split("\n")[node.lineno - 1]):
                reason = (
                    f"The code uses the path {value.text} from the student's machine, which may "
                    f"mean `{matches[0]}` in the release. Mark it as if that path existed."
                )
                self.review_reasons.append((part, reason))
        return replace(part, text=_replace_nodes(part.text, replacements)) if replacements else part

    def _is_used_by_source(self, value: PathValue) -> bool:
        """Return whether the source uses `value` or a path below it, which may then exist here."""
        prefix = f"{value.text.rstrip('/')}/"
        paths = (path for cell_paths in self.source_paths.values() for path in cell_paths)
        return any(f"{path}/".startswith(prefix) for path in paths)

    def _find_matches(self, value: PathValue) -> list[str]:
        """Return the released paths that share the most trailing components with `value`."""
        components = _split_path(value.text)
        if not components or not (value.is_absolute or self.has_changed_directory):
            return []
        base_name = components[-1]
        candidates = self.released_paths.get(base_name, [])
        if WILDCARD in base_name and value.is_absolute and len(components) > 1:
            base_names = self.released_paths.keys()
            names = base_names & self.words if base_name == WILDCARD else base_names
            matching_names = sorted(name for name in names if fnmatchcase(name, base_name))
            candidates = [path for name in matching_names for path in self.released_paths[name]]
        if not value.is_absolute:
            # After `chdir`, only a file name that lacks its released directory needs a repair.
            is_valid = components in map(_split_path, candidates)
            if is_valid or not value.is_exact or "." not in base_name:
                return []

        def rank_path(path: str) -> tuple[int, bool]:
            expected = _split_path(path)
            pairs = zip(expected[::-1], components[::-1], strict=False)
            shared_count = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            return shared_count, shared_count == len(expected)

        best_rank = max(map(rank_path, candidates), default=None)
        return [path for path in candidates if rank_path(path) == best_rank]

    def _format_path(self, value: PathValue, path: str) -> str:
        """Return code for `path` that has the type of `value`, and record the replacement."""
        self.descriptions[f"{value.text} (as {path})"] = None
        literal = json.dumps(f"{path}/" if value.text.endswith("/") else path, ensure_ascii=False)
        return f"{value.constructor}({literal})" if value.constructor else literal


@lru_cache(maxsize=64)
def _find_source_paths(notebook: SourceNotebook) -> dict[SourceCell | None, set[str]]:
    """Return the absolute paths in each code cell of `notebook`, solutions included."""
    trees = {c: _parse_in_place(c.model) for c in notebook.source_cells if c.kind == "code"}
    evaluator = PathEvaluator(trees.values())
    return {
        cell: {value.text for _, value in _evaluate_all(tree, evaluator) if value.is_absolute}
        for cell, tree in trees.items()
    }


def _evaluate_all(tree: ast.AST, evaluator: PathEvaluator) -> Iterator[tuple[ast.expr, PathValue]]:
    """Yield each expression of `tree` that is not an operand of a path, in source order."""
    expressions = (node for node in ast.walk(tree) if isinstance(node, ast.expr))
    values = [(node, evaluator.evaluate(node)) for node in expressions]
    outermost = (pair for pair in values if pair[0] not in evaluator.operands)
    yield from sorted(outermost, key=lambda pair: (pair[0].lineno, pair[0].col_offset))


def _is_blank_answer(part: Part) -> bool:
    return bool(part.source_cell and part.source_cell.role == "answer" and part.is_unattempted)


def _get_chdir_arguments(node: ast.AST) -> list[ast.expr]:
    """Return the arguments of `node` if it is a call of `chdir`, and otherwise []."""
    match node:
        case ast.Call(func=ast.Name(id="chdir") | ast.Attribute(attr="chdir"), args=arguments):
            return arguments
    return []


def _parse_in_place(code: str) -> ast.Module:
    """Parse `code` with its magics replaced by `pass`, which keeps the other lines' positions."""
    parsed = statements(_MAGIC_LINE.sub(r"\1pass", code)) or statements(code)
    return ast.Module([statement.node for statement in parsed], [])


def _has_valid_position(code: str, node: ast.expr) -> bool:
    """Return whether the text of `code` at the position of `node` is that expression.

    It may not be if IPython has transformed the cell, as it does for leading indentation.
    """
    with suppress(IndexError, ValueError):
        parsed = statements(f"({ast.get_source_segment(code, node)})")
        return [statement.text for statement in parsed] == [ast.unparse(ast.Expr(node))]
    return False


def _replace_nodes(code: str, replacements: dict[ast.expr, str]) -> str:
    """Return `code` with the text of each node replaced. Columns are UTF-8 byte offsets."""
    content = code.encode()
    line_offsets = [0, 0, *accumulate(map(len, content.splitlines(keepends=True)))]
    previous_start = len(content)
    for node, text in reversed(replacements.items()):
        start = line_offsets[node.lineno] + node.col_offset
        end = line_offsets[node.end_lineno or node.lineno] + (node.end_col_offset or 0)
        if end <= previous_start:  # Otherwise it contains a node that is already replaced.
            content, previous_start = content[:start] + text.encode() + content[end:], start
    return content.decode()


def _split_path(path: str) -> list[str]:
    """Return the components of `path` in lower case, since Windows and macOS ignore case."""
    return [component for component in path.lower().split("/") if component not in ("", ".")]
