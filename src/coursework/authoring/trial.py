"""Running the model solution before a release, and judging what it loses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from coursework.assignment.assignment import Assignment
from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.course.settings import read_settings
from coursework.errors import CourseworkError
from coursework.execution.job import CellRun
from coursework.execution.local import LocalExecutor
from coursework.grading.preflight import cause_of, preflight
from coursework.grading.unsolved import is_unsolved
from coursework.records.graded import GradedSubmission
from coursework.records.result import Mark
from coursework.submission.dependencies import find_dependent_parts
from coursework.submission.executed import ExecutedNotebook
from coursework.submission.repair import filled_in


@dataclass(frozen=True)
class Trial:
    """How the model solution did."""

    model: GradedSubmission | None
    """None if it was not run, or could not be."""
    failures: list[str] = field(default_factory=list)
    """A sentence for each reason to refuse the release."""
    unchecked: list[Mark] = field(default_factory=list)
    """The tests that it fails only because the source has no solution for them."""
    warnings: list[str] = field(default_factory=list)
    """A sentence for each other cell that fails: a check, a provided cell or a reference answer."""
    plan: list[str] = field(default_factory=list)
    """The lines that say how the tests will run."""
    private_files: frozenset[str] | None = None
    """As in `Assignment`."""

    def run_of(self, source_notebook: SourceNotebook) -> ExecutedNotebook | None:
        """The run of one notebook, if its outputs are fit to show."""
        if self.model is None or self.failures or self.unchecked:
            return None
        return next(
            n for n in self.model.notebooks if n.notebook.source_notebook is source_notebook
        )


def try_solutions(assignment: Assignment, executor: LocalExecutor) -> Trial:
    if not read_settings(assignment.config).check_model:
        return Trial(None)
    try:
        flight = preflight(assignment, executor)
        # Again, to its end and with the figures that the solutions show.
        solved = [filled_in(each, each.answers) for each in assignment.source_notebooks]
        full_run = flight.grader.run(solved, "model")
    except CourseworkError as error:
        return Trial(None, [str(error)])
    lost = flight.lost
    model = flight.model if lost else full_run
    unchecked = list(filter(flight.is_unsolved, lost))
    wrong = [mark for mark in lost if mark not in unchecked]
    failures = [line for executed in model.notebooks for line in _explain(executed, wrong)]
    warnings = [line for run in full_run.notebooks for line in _describe_errors(run, failures)]
    plan, private_files = flight.grader.plan, flight.grader.assignment.private_files
    lines = plan.summary()
    if private_files and plan.exposes_private_files:
        lines.append(
            f"A determined student could read {min(private_files)}, or any other private file, "
            "from a test that is not isolated."
        )
    return Trial(model, failures, unchecked, warnings, lines, private_files)


def _explain(executed: ExecutedNotebook, lost: list[Mark]) -> Iterator[str]:
    """A sentence for each test that the model fails, and for each failing cell above one."""
    notebook = executed.notebook.source_notebook
    reasons = {mark.cell: cause_of(mark) for mark in lost if mark.notebook == notebook.name}
    errors = _errors(executed)
    for source_cell in notebook.source_cells:
        place = notebook.place_of(source_cell)
        if source_cell.grade_id in reasons:
            reason = reasons.pop(source_cell.grade_id)
            cause = _in_a_line(errors.get(source_cell) or reason)
            yield f"{place}: the model solution loses marks at {source_cell.grade_id} ({cause})."
        elif reasons and (error := errors.get(source_cell)):
            advice = " Install that beside coursework." * error.startswith("ModuleNotFoundError")
            yield f"{place} fails ({_in_a_line(error)}), which may be the cause.{advice}"


def _describe_errors(executed: ExecutedNotebook, failures: list[str]) -> Iterator[str]:
    """Yield a sentence for each failing cell that `failures` does not name.

    A cell may fail if it is tagged `raises-exception`, or depends on an answer without a solution.
    """
    notebook, parts = executed.notebook.source_notebook, executed.notebook.parts
    stubs = [
        part
        for part in executed.notebook.numbers
        if (cell := part.source_cell) and cell.role == "answer" and is_unsolved(cell, notebook)
    ]
    unchecked_cells = {part.source_cell for part in find_dependent_parts(notebook, parts, stubs)}
    stub_tasks = {part.source_cell.task for part in stubs if part.source_cell}
    for cell, error in _errors(executed).items():
        location, cause = notebook.place_of(cell), _in_a_line(error)
        is_expected = "raises-exception" in cell.cell.metadata.get("tags", [])
        is_unchecked = cell in unchecked_cells or (cell.role == "test" and cell.task in stub_tasks)
        if is_expected or is_unchecked or any(line.startswith(location) for line in failures):
            continue
        if cell.role == "answer":
            yield f"{location}, the reference answer of {cell.task}, fails ({cause}): correct it."
        elif cell.role != "test":
            yield (
                f"{location}, a provided cell, fails ({cause}): correct it, or tag it "
                "`raises-exception` if it is meant to fail."
            )
        elif not cell.points:
            yield f"{location} carries no marks, but the model fails it ({cause})."


def _errors(executed: ExecutedNotebook) -> dict[SourceCell, str]:
    return {
        part.source_cell: run.outcome.message or f"AssertionError{_failed_assert(run)}"
        for part, run in executed.runs.items()
        if part.source_cell and run.failed
    }


def _failed_assert(run: CellRun) -> str:
    """An `assert` without a message says nothing of itself, so this quotes it."""
    lines = "\n".join(line for output in run.outputs for line in output.get("traceback", []))
    found = re.findall(r"(?m)^\s*(assert\b.*)", lines)
    return f" at `{found[-1]}`" if found else ""


def _in_a_line(error: str) -> str:
    return " ".join(error.split())[:300].rstrip(".")
