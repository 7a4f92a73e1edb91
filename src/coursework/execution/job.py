"""What an executor is given and what it gives back. Both are plain data, with no local path."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from coursework.course.files import Files
from coursework.errors import CourseworkError

ANY_METHOD = "*()"
"""In `Access.permitted`, where no model solution shows what is needed: every method of a student's
object may be given a test's values, and their code may draw numbers or return missing values."""
COPIED_OBJECT = "copied object"
"""In `CellRun.used`: the test passed a library's object, and the student's code got a copy."""
PASSED_PATH = "passed path"
"""In `CellRun.used`: the test passed a path in the examiner's directory to the student's code."""


class ExecutionFault(CourseworkError):
    """The grader itself failed. This is never a student's zero."""


@dataclass(frozen=True)
class Limits:
    """What one notebook may use. `docs/security.md` says what happens at each limit."""

    cell_seconds: float | None
    notebook_seconds: float
    memory_mb: int
    disk_mb: int
    processes: int


@dataclass(frozen=True)
class Access:
    """What the examiner shares with the student's worker while it runs one cell."""

    taken: tuple[str, ...] = ()
    """Names whose values are the student's."""
    read: tuple[str, ...] = ()
    """Those of `taken` that the cell reads."""
    optional: tuple[str, ...] = ()
    """Names that are taken too, if the examiner has no value of its own."""
    imported: tuple[str, ...] = ()
    """Names that the student had to import. If they did, the examiner uses its own import."""
    given: tuple[str, ...] = ()
    """Names that both sides computed from the given cells, and that should still agree."""
    lent: tuple[str, ...] = ()
    """Names that the student's code reads, so that it must see a test set or delete them."""
    live: tuple[str, ...] = ()
    """Names whose contents are compared at every call, since the student's functions use them."""
    patchable: tuple[str, ...] = ()
    """Attributes of modules that a test may replace, such as `builtins.input`."""
    permitted: tuple[str, ...] | None = ()
    """The operators, such as `eq`, and methods, such as `fit()`, in which a student's object may
    meet a test's value. None permits all, to learn what the model solution needs."""
    files: bool = False
    """The cell runs in the student's folder."""
    pyplot: bool = False
    """`plt.gca()` and its like give the student's figures."""
    provided_classes: tuple[str, ...] = ()
    """The classes that given cells define, and that the student's worker therefore has too."""
    moves_objects: bool = False
    """A library's object that the test passes stays with the student, and becomes a proxy here."""
    confirmation_reason: str = ""
    """What the test's code does that is outside the allowlist, if anything."""
    test: bool = True
    """False for a given cell, which the student's worker runs too, so nothing is handed back."""


@dataclass(frozen=True)
class Step:
    """One piece of code, for the student's worker or, with an `access`, for the examiner."""

    number: int
    """The cell's number, as tracebacks name it."""
    source: str
    access: Access | None = None
    by_student: bool = False
    carry_on: bool = False
    """A statement that fails stops only the later statements that depend on it."""
    definitions: tuple[str, ...] = ()
    """Its imports, functions and constants: all that a fresh worker repeats if it ran away."""
    figures: bool = True
    guarded: bool = False
    """Undo the student's replacements of asserts first, since tests share this worker."""
    opening: bool = False
    """It stands for one of the script's `opening` cells, and so may have been run already."""


@dataclass(frozen=True)
class Script:
    """One notebook's code."""

    steps: list[Step]
    kernel: str | None = None
    """The Jupyter kernel to run it in, where our own quicker shell will not do."""
    opening: tuple[Step, ...] = ()
    """The given cells above the first answer, as they were released. Every submission has them."""
    given: tuple[Step, ...] = ()
    """All the given cells, likewise, so that they can be compiled once for the class."""

    @property
    def shares_directory(self) -> bool:
        """Whether the examiner runs any step in the student's directory."""
        return any(step.access and step.access.files for step in self.steps)


@dataclass(frozen=True)
class File:
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Job:
    """One submission. Its notebooks run in order, in one folder."""

    scripts: list[Script]
    files: dict[str, File]
    """The student's own files."""
    data_id: str
    """What `Executor.load` returned for the assignment's data."""
    student_data: list[str]
    examiner_data: list[str]
    """The names of the data files that each side gets a copy of."""
    limits: Limits
    seed: int
    private_data: list[str] = field(default_factory=list)
    """The data files that only tests may open. The examiner gets copies of these too."""
    shares_private_data: bool = False
    """The student's worker gets those copies, for a run of which no text reaches the student."""
    records_opened_files: bool = False


Obstacle = Literal["", "library", "sandbox", "memory", "disk"]


@dataclass(frozen=True)
class Outcome:
    """How a cell ended."""

    kind: Literal["passed", "failed", "timeout", "crash", "unsupported"] = "passed"
    """`timeout` and `crash` mean that it passed a limit, and `unsupported` that a test needed
    something that the bridge does not carry."""
    exception: str = ""
    """The name of the exception. Empty for a failed assertion, whose message stands alone."""
    evidence: str = ""
    mistake: str = ""
    hint: str = ""
    undefined: str = ""
    """For a `NameError`, the name."""
    obstacle: Obstacle = ""
    """What this machine put in the cell's way, so that a failure may not be the student's."""
    obstacle_detail: str = ""

    @property
    def stopped(self) -> bool:
        return self.kind in ("timeout", "crash")

    @property
    def message(self) -> str:
        """What went wrong, in the words of Python or of the test."""
        return ": ".join(filter(None, (self.exception, self.evidence)))


@dataclass
class CellRun:
    """What happened when a step ran."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    outcome: Outcome = field(default_factory=Outcome)
    value: str | None = None
    """The text of its last expression, which is how a test awards partial credit."""
    complaint: str = ""
    """What the instructor's code wrote to standard error, warnings aside."""
    unattributed: str = ""
    """Standard error from a real kernel, which may be the student's or the instructor's."""
    confirmation_reason: str = ""
    """Why the result of this isolated test is outside the allowlist, if it is."""
    has_unexpected_missing: bool = False
    """The student's code returned masked or missing values where the reference solution's did
    not."""
    denial: str = ""
    """What the sandbox denied to this cell, even if no error came of it."""
    opened_files: dict[str, bool] = field(default_factory=dict)
    """With `Job.records_opened_files`: for each file, whether an answer's code opened it."""
    differing: list[str] = field(default_factory=list)
    """Data that ended up different on the two sides, so that even a pass may be the bridge's."""
    stale_files: list[str] = field(default_factory=list)
    """Data files that the student's code has changed, while this test had the originals."""
    used: list[str] = field(default_factory=list)
    """The operators, methods and optional names that it needed, for the plan to permit."""

    @property
    def diverged(self) -> list[str]:
        """The names and files that this test saw otherwise than one process would have."""
        return self.differing + self.stale_files

    @property
    def failed(self) -> bool:
        return self.outcome.kind != "passed"


class Executor(Protocol):
    """Runs jobs, from any number of threads."""

    capacity: int
    """How many jobs it can usefully run at once."""

    def load(self, data: Files, modules: Iterable[str]) -> str:
        """Take an assignment's data and the modules that it imports. Returns a `data_id`."""

    def run(self, job: Job) -> list[list[CellRun]]:
        """Run a job. Returns what happened at each step of each script."""

    def stop(self) -> None:
        """End every job now. Those that are still running raise `ExecutionFault`."""
