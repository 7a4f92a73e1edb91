"""Repairing work that was done on an earlier release, whose names or signatures have changed.

A renamed definition gets an alias in a cell of its own. Unless the alias is certain to be enough,
the cell also gets a review reason, so that a lost mark is held.
"""

import ast
import re
from collections.abc import Sequence

from coursework.assignment.definitions import (
    DefinitionDiff,
    apply_renames,
    diff_definitions,
    find_definitions,
)
from coursework.assignment.source import AnswerVersion, SourceCell, same_text
from coursework.assignment.statements import bound
from coursework.submission.matching import Matching
from coursework.submission.parts import Part, PartRepair
from coursework.submission.source_names import binds, source_names

_ALIAS_COMMENT = "# Added for grading, since this name changed after the notebook was released.\n"


def repair_renames(matching: Matching, parts: Sequence[Part]) -> PartRepair:
    """Return `parts` with an alias for each name that an earlier release spelt differently."""
    repair = _RenameRepair(matching, parts)
    for part in parts:
        cell = part.source_cell
        if cell and cell.kind == "code" and cell.role == "answer":
            repair.check_answer(part, cell)
        elif cell and cell.kind == "code" and cell.role == "locked":
            repair.check_provided_cell(part, cell)
    repaired_parts = []
    for part in parts:
        repaired_parts.append(part)
        if aliases := repair.aliases.get(part):
            lines = (f"{alias} = {target}" for alias, target in aliases.items())
            repaired_parts.append(Part(None, "code", _ALIAS_COMMENT + "\n".join(lines)))
    descriptions = [f"{old} (now {new})" for old, new in repair.renames.items()]
    return PartRepair(repaired_parts, descriptions, repair.review_reasons)


def _is_stub(part: Part) -> bool:
    """Return whether `part` is as some release had it, even if its checksum was stripped."""
    versions = part.source_cell.earlier_versions if part.source_cell else ()
    return part.is_unattempted or any(same_text(part.text, each["stub"]) for each in versions)


class _RenameRepair:
    """Collects the aliases and review reasons of one submission."""

    def __init__(self, matching: Matching, parts: Sequence[Part]) -> None:
        self.matching, self.notebook = matching, matching.source_notebook
        self.source_names = source_names(self.notebook)
        self.student_code = {
            part: self.notebook.parse(part.text)
            for part in parts
            if part.kind == "code" and part.by_student and not _is_stub(part)
        }
        self.student_names = binds(
            s for code in self.student_code.values() for s in code if not s.is_stub
        )
        self.aliases: dict[Part, dict[str, str]] = {}
        """The assignments to insert below each part, as {alias: target}."""
        self.renames: dict[str, str] = {}
        self.review_reasons: list[tuple[Part, str]] = []

    def check_answer(self, part: Part, cell: SourceCell) -> None:
        """Compare the answer `part` with each earlier version of `cell` that it may follow."""
        submitted = self.matching.found.get(cell)
        checksum = submitted.checksum if submitted else ""
        for version in reversed(cell.earlier_versions):
            is_current_release = checksum == cell.checksum != version["checksum"]
            if not is_current_release:
                self._check_version(part, cell, version)
        if not bound(self.student_code.get(part, ())):
            return
        # Without a stored version, only the submission itself shows that its release is older.
        defined = apply_renames(find_definitions(part.text), self.renames)
        is_stub_changed = checksum not in ("", cell.checksum)
        for name in self.source_names.required[cell]:
            is_missing = name not in defined and name not in self.student_names
            if is_missing and (is_stub_changed or self._is_absent_from_handout(name)):
                self._hold(part, f"does not define {name}")

    def check_provided_cell(self, part: Part, cell: SourceCell) -> None:
        """Handle the names that the student reads and that only an earlier `cell` defined."""
        submitted = self.matching.found.get(cell)
        if not submitted or not submitted.sealed or submitted.checksum == cell.checksum:
            return
        diff = diff_definitions(submitted.text, cell.released)
        removed_names = binds(self.notebook.parse(submitted.text)) - self.source_names.defined
        for old in sorted(removed_names - self.student_names):
            readers = self._find_readers(old)
            if readers and (new := diff.renames.get(old)):
                self.aliases.setdefault(part, {})[old] = new
                self.renames[old] = new
                if diff.is_pure_rename and new not in self.source_names.replaceable:
                    continue
            for reader in readers:
                self._hold(reader, f"uses {old}, which is no longer provided")

    def _check_version(self, part: Part, cell: SourceCell, version: AnswerVersion) -> None:
        diff = diff_definitions(version["code"], cell.get_code_like(version))
        required = self.source_names.required[cell]
        for old, new in diff.renames.items():
            if new in required:
                is_certain = diff.is_pure_rename and version["is_solved"]
                self._alias_answer(part, old, new, is_certain)
        if part not in self.student_code:
            return
        defined = apply_renames(find_definitions(part.text), diff.renames)
        if any(name in defined for name in diff.removed_names):
            for name in diff.added_names:
                if name in required and name not in defined:
                    self._hold(part, f"does not define {name}")
        for name, (previous, _) in diff.changed_signatures.items():
            if name in required and defined.get(name) == previous and self._is_breaking(diff, name):
                self._hold(part, f"defines {name} with its earlier parameters")

    def _alias_answer(self, part: Part, old: str, new: str, is_certain: bool) -> None:
        """Bind `new` below each of the student's definitions of `old`."""
        answer_names = bound(self.student_code.get(part, ()))
        problem = f"defines {old}, which is now {new}"
        if new in answer_names:
            if old in answer_names:
                self._hold(part, problem)
            return
        is_reused = old in self.source_names.defined or new in self.student_names
        definers = [each for each, code in self.student_code.items() if old in bound(code)]
        if is_reused:  # Elsewhere, `old` may have its other meaning.
            definers = [definer for definer in definers if definer is part]
        if not definers:
            return
        for definer in definers:
            self.aliases.setdefault(definer, {})[new] = old
            self.renames[old] = new
        if not is_certain or is_reused or old not in answer_names:
            self._hold(part, problem)
        if new in self.source_names.replaceable:  # A test that replaces `new` leaves `old` as is.
            for reader in self._find_readers(old):
                if reader is not part:
                    self._hold(reader, f"uses {old}, which is now {new}")

    def _is_breaking(self, diff: DefinitionDiff, name: str) -> bool:
        """Return False if the parameters of `name` were only renamed, and are not keywords."""
        previous, current = diff.changed_signatures[name]
        keywords = {
            node.arg
            for statement in self.source_names.instructor_code
            for node in ast.walk(statement.node)
            if isinstance(node, ast.keyword)
        }
        return len(previous) != len(current) or any(
            old != new and (new in previous or new in keywords)
            for old, new in zip(previous, current, strict=True)
        )

    def _is_absent_from_handout(self, name: str) -> bool:
        """Return whether the student's copy of a text or a sealed cell lacks its word `name`."""
        pattern = re.compile(rf"\b{re.escape(name.rpartition('.')[2])}\b")
        return any(
            pattern.search(cell.released) and not pattern.search(submitted.text)
            for cell, submitted in self.matching.found.items()
            if submitted.sealed or (cell.role == "plain" and cell.kind == "markdown")
        )

    def _find_readers(self, name: str) -> list[Part]:
        return [
            part
            for part, code in self.student_code.items()
            if any(name in statement.needs | statement.defers for statement in code)
        ]

    def _hold(self, part: Part, problem: str) -> None:
        reason = f"The work may follow an earlier release: it {problem}. Mark it by that release."
        self.review_reasons.append((part, reason))
