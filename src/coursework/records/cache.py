"""The cache: for each student, what was graded, the reasons for the marks, and rendered notebooks.

It lies in `autograded/.coursework/`. Losing it costs a rerun, since it holds nothing that a person
did. A receipt counts only while it agrees with the files and the gradebook.
"""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from coursework.course.files import write_whole
from coursework.course.folder import Course
from coursework.records.fingerprints import Inputs, SourceFingerprints, fingerprint, submitted_files
from coursework.records.gradebook import StoredSubmission
from coursework.records.limits import LimitSettings, can_change_result, read_limits
from coursework.records.result import Mark, Result

FORMAT = 2
"""Format 1 lacked `version`, `plan`, `files` and `rendered`, and is still read."""
_RECEIPT = "receipt.json"


@dataclass
class Receipt:
    """The record of one run of one submission."""

    inputs: Inputs
    result: Result
    """The automatic part. Work that is not graded keeps the marks that it last had."""
    retry: bool = False
    """The problem may lie outside the work, so the next `grade` tries again."""
    version: str = ""
    """Of the package that graded it."""
    plan: str = ""
    """A fingerprint of how each test was run."""
    written: dict[str, int] = field(default_factory=dict)
    """The size of each notebook in `autograded/`."""
    files: dict[str, str] = field(default_factory=dict)
    """A fingerprint of each file that we put in `autograded/`, to tell it from a marker's."""
    rendered: list[str] = field(default_factory=lambda: ["body.html"])
    """The files beside the receipt, from which the feedback and the report are made."""
    body: str = ""
    """A fingerprint of those."""
    doubted: dict[str, float] = field(default_factory=dict)
    """Only from format 1: the manual marks that wait to be confirmed, by `notebook/cell`."""
    limits: LimitSettings | None = None
    """The limits that are part of `inputs.source`. Versions up to 0.2.1 did not record them."""


class Cache:
    """One assignment's receipts."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self._students = course.state(assignment) / "students"
        self._receipts: dict[str, Receipt | None] = {}
        self._inputs: dict[str, Inputs] = {}
        self.limits = read_limits(course)

    @property
    def source(self) -> str:
        return self._fingerprints.compute(self.limits)

    @cached_property
    def _fingerprints(self) -> SourceFingerprints:
        return SourceFingerprints(self.course, self.assignment)

    def folder(self, student: str) -> Path:
        """Where the student's receipt and rendered notebooks are."""
        return self._students / student

    def receipt(self, student: str) -> Receipt | None:
        if student not in self._receipts:
            self._receipts[student] = _read_receipt(self.folder(student) / _RECEIPT)
        return self._receipts[student]

    def keep(self, receipt: Receipt) -> None:
        student = receipt.result.student
        _write_receipt(self.folder(student) / _RECEIPT, receipt)
        self._receipts[student] = receipt

    def keep_refusal(self, refusal: Receipt) -> None:
        """Note why work is not graded, along with what is known of the attempt before it."""
        old = self.receipt(refusal.result.student) or refusal
        result = replace(old.result, problem=refusal.result.problem)
        earlier = {name: getattr(old, name) for name in ("written", "files", "doubted")}
        self.keep(replace(refusal, result=result, **earlier))

    def forget(self, student: str) -> None:
        """Read the student's receipt afresh when it is next needed."""
        self._receipts.pop(student, None)

    def inputs(self, student: str) -> Inputs:
        """The fingerprints of the source and of the student's files, as they are now."""
        receipt = self.receipt(student)
        known = self._inputs.get(student) or (receipt.inputs if receipt else None)
        files = submitted_files(self.course, self.assignment, student)
        self._inputs[student] = fingerprint(self.source, files, self.course.settings.disk_mb, known)
        return self._inputs[student]

    def outdated(self, student: str, stored: StoredSubmission) -> str:
        """Why the student's marks cannot be trusted, or nothing if they can."""
        receipt = self.receipt(student)
        if receipt is None:
            return (
                "Its records in autograded/ are missing"
                if stored.id
                else "It has not been graded yet"
            )
        source = receipt.inputs.source
        limits = receipt.limits or self._fingerprints.find_limits(source, self.limits)
        if not limits or self._fingerprints.compute(limits) != source:
            return "The source or the settings have changed since it was graded"
        if can_change_result(receipt.result, limits, self.limits):
            return "A limit that can affect it has changed since it was graded"
        try:
            if receipt.inputs.work != self.inputs(student).work:
                return "It has changed since it was graded"
        except OSError:
            return "" if receipt.retry else "It can no longer be read"
        if receipt.result.problem or self._is_intact(receipt, stored):
            return ""
        return "Its records have been changed by another program"

    def _is_intact(self, receipt: Receipt, stored: StoredSubmission) -> bool:
        student, marks = receipt.result.student, receipt.result.marks
        graded = self.course.folder("autograded", self.assignment, student)
        return (
            {key: grade.auto for key, grade in stored.grades.items()}
            == {m.key: m.auto for m in marks}
            and all(stored.grades[m.key].review.basis in (None, m.basis) for m in marks)
            and all((graded / name).is_file() for name in receipt.written)
            and all((self.folder(student) / name).is_file() for name in receipt.rendered)
        )


def _read_receipt(path: Path) -> Receipt | None:
    """None for one that is absent or damaged, which means grading that submission again."""
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("format") not in (1, FORMAT):
            return None
        result = Result(**stored.pop("result"))
        result.marks = [Mark(**mark) for mark in stored.pop("marks")]
        result.submitted = (text := stored.pop("submitted")) and datetime.fromisoformat(text)
        if stored.get("limits"):
            stored["limits"] = LimitSettings(**stored["limits"])
        return Receipt(Inputs(**stored.pop("inputs")), result, **stored)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None


def _write_receipt(path: Path, receipt: Receipt) -> None:
    result = receipt.result
    stored = {
        **vars(receipt),
        "format": FORMAT,
        "inputs": vars(receipt.inputs),
        "limits": receipt.limits and receipt.limits._asdict(),
        "result": {n: getattr(result, n) for n in ("student", "problem", "repairs", "runaways")},
        "marks": [vars(mark) for mark in result.marks],
        "submitted": result.submitted and result.submitted.isoformat(),
    }
    write_whole(path, json.dumps(stored))
