"""One student's result: the record that feeds feedback, export, the report and `--json`."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

Status = Literal[
    "passed", "partial", "wrong", "timeout", "crash", "held", "missing", "blank", "manual"
]
Key = tuple[str, str]
"""A cell, by its notebook and its `grade_id`."""


@dataclass(frozen=True)
class Mark:
    """The mark for one cell."""

    notebook: str
    cell: str
    """The cell's `grade_id`."""
    task: str
    points: float
    auto: float | None
    """None where only a marker can judge."""
    status: Status
    reason: str = ""
    mistake: str = ""
    """The name of the known mistake that the test recognised."""
    hint: str = ""
    basis: str = ""
    """A fingerprint of the answer that this mark rests on, with its pictures."""
    manual: float | None = None
    extra: float = 0.0
    waiting: bool = False
    """A marker has yet to look at it."""
    doubt: str = ""
    """Why its manual mark waits to be confirmed, as a sentence. Usually empty."""
    earlier_basis: str = ""
    """For a manual mark in doubt: the `basis` that it was given for, if that is known."""
    isolated: bool = False
    """Its test ran in a process that held none of the student's code."""
    confirmed: bool = False
    """Its result was outside the allowlists, so its test ran in the student's process too."""
    held: str = ""
    """Why a person must decide this test. It may quote hidden code, so no student sees it."""
    isolated_result: str = ""
    """For a marker of a held test: what the test gave when it was isolated."""
    shared_result: str = ""
    """For a marker of a held test: what the test gave in the student's own process."""

    @property
    def key(self) -> Key:
        return self.notebook, self.cell

    @property
    def score(self) -> float:
        return (self.manual if self.manual is not None else self.auto or 0.0) + self.extra

    @property
    def is_held(self) -> bool:
        """Whether its test gave no mark, and no marker has given one yet."""
        return self.status == "held" and self.waiting and self.manual is None

    @property
    def explanation(self) -> str:
        """The reason with any hint, as plain text."""
        advice = f"\nLikely mistake ({self.mistake}): {self.hint}" if self.mistake else ""
        return self.reason + advice

    @property
    def automatic(self) -> bool:
        """Whether a test decides this mark, and not a marker."""
        return self.status not in ("blank", "manual")


@dataclass(frozen=True)
class RubricLine:
    """One line of a question's rubric, as a student sees it."""

    text: str
    points: float
    earned: bool


@dataclass(frozen=True)
class TaskMarks:
    """The marks that belong to one task."""

    name: str
    marks: list[Mark]

    @property
    def score(self) -> float:
        return sum(mark.score for mark in self.marks)

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks)

    @property
    def waiting(self) -> bool:
        return any(mark.waiting for mark in self.marks)


@dataclass
class Result:
    """Everything known about one submission."""

    student: str
    name: str = ""
    problem: str = ""
    """Why the work is not graded. Such a result has no marks, which is not the same as zero."""
    marks: list[Mark] = field(default_factory=list)
    comments: dict[Key, str] = field(default_factory=dict)
    """The marker's comments."""
    rubrics: dict[Key, list[RubricLine]] = field(default_factory=dict)
    """For each answer that was marked by a rubric, the lines earned and missed."""
    repairs: list[str] = field(default_factory=list)
    runaways: list[str] = field(default_factory=list)
    """The cells that had to be stopped, and why."""
    submitted: datetime | None = None
    """In UTC."""
    late: str = ""
    """How late the work is and what that costs, as a sentence. Empty when it is on time."""
    penalty: float = 0.0
    penalty_held: str = ""
    """Why a person must decide the late penalty. Until then, nothing is taken off."""
    page: Path | None = None
    """The feedback."""
    rendered: Path | None = None
    """The folder of the rendered notebooks, from which the feedback is made."""

    @property
    def tasks(self) -> list[TaskMarks]:
        """The marks by task, in the notebooks' order."""
        several = len({mark.notebook for mark in self.marks}) > 1
        groups: dict[str, list[Mark]] = {}
        for mark in self.marks:
            name = f"{mark.notebook}: {mark.task}" if several else mark.task
            groups.setdefault(name, []).append(mark)
        tasks = [TaskMarks(name, marks) for name, marks in groups.items()]
        return [task for task in tasks if task.points or task.score]

    @property
    def earned(self) -> float:
        """The marks before any late penalty."""
        return sum(mark.score for mark in self.marks)

    @property
    def total(self) -> float | None:
        """The marks so far, less any late penalty. None when the work is not graded."""
        return None if self.problem else round(max(0.0, self.earned - self.penalty), 6)

    @property
    def maximum(self) -> float:
        return sum(mark.points for mark in self.marks)

    @property
    def waiting(self) -> bool:
        return bool(self.penalty_held) or any(mark.waiting for mark in self.marks)

    @property
    def uncertainties(self) -> list[str]:
        """For the instructor: each held test, doubted mark and held penalty, with its cause."""
        causes = [
            (m.cell, m.held if m.is_held else m.doubt) for m in self.marks if m.is_held or m.doubt
        ]
        causes += [("Late penalty", self.penalty_held)] if self.penalty_held else []
        return [f"{what}: {why}" for what, why in causes]
