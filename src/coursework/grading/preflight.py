"""What comes before any mark: making the plan, and seeing that marks can be earned here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from coursework.assignment.assignment import Assignment
from coursework.course.settings import read_settings
from coursework.errors import CourseworkError, NotGradable
from coursework.execution.job import Executor, Outcome
from coursework.grading.grader import Grader, unplanned_grader
from coursework.grading.plan import Plan
from coursework.grading.planning import make_plan
from coursework.grading.private_files import resolve_private_files
from coursework.grading.unsolved import is_for_want_of_a_solution
from coursework.records.graded import GradedSubmission
from coursework.records.result import Mark
from coursework.submission.repair import RepairedNotebook, filled_in


@dataclass(frozen=True)
class Preflight:
    grader: Grader
    model: GradedSubmission
    """The model solution down to its last test, without figures."""

    @property
    def lost(self) -> list[Mark]:
        """The tests at which the model solution does not earn just their marks."""
        return [m for m in self.model.result.marks if m.automatic and m.score != m.points]

    def is_unsolved(self, mark: Mark) -> bool:
        """Whether the model loses this mark only because the source holds no solution for it."""
        notebooks = self.grader.assignment.source_notebooks
        return is_for_want_of_a_solution(
            mark, next(n for n in notebooks if n.name == mark.notebook)
        )


def preflight(
    assignment: Assignment,
    executor: Executor,
    cut: Callable[[RepairedNotebook], RepairedNotebook] = lambda notebook: notebook,
) -> Preflight:
    """Run the model solution and the blank, and make the plan. `cut` may leave tests out."""
    grader, sources = unplanned_grader(assignment, executor), assignment.source_notebooks
    models = [cut(filled_in(each, each.answers)) for each in sources]
    blanks = [cut(filled_in(each, {})) for each in sources]
    for notebooks in (models, blanks):
        notebooks[-1] = _to_last_test(notebooks[-1])
    try:
        grader = resolve_private_files(grader)
        plan, runs = make_plan(replace(grader, figures=False), models, blanks)
    except NotGradable as problem:
        raise CourseworkError(
            f"The model solution of {assignment.name} cannot be graded. {problem}."
        ) from problem
    return Preflight(replace(grader, plan=plan), grader.scored(runs, "model", assignment.data))


def checked_grader(assignment: Assignment, executor: Executor) -> tuple[Grader, str]:
    """The grader for students' work, and any warning about the model solution."""
    return checked(preflight(assignment, executor))


def checked(flight: Preflight) -> tuple[Grader, str]:
    """Judge how the model solution did. Returns the grader for students' work, and any warning.

    Raises if the model solution loses marks through this machine. Where it fails a test for any
    other reason, so may right answers, and the marks of those that fail it are held.
    """
    assignment = flight.grader.assignment
    if not flight.lost or not read_settings(assignment.config).check_model:
        return flight.grader, ""
    faulty = [mark for mark in flight.lost if not flight.is_unsolved(mark)]
    first = (faulty or flight.lost)[0]
    path = next(n.path for n in assignment.source_notebooks if n.name == first.notebook)
    loss = f"The model solution in {path} loses marks at {first.cell} ({cause_of(first)})"
    if advice := _advice(flight):
        raise CourseworkError(
            f"{loss}, so no mark was recorded: {advice}. "
            "(c.Coursework.check_model = False grades anyway.)"
        )
    if not faulty:
        return flight.grader, f"{loss}. The source has no solution, so that test is unchecked."
    faults = {mark.key: cause_of(mark) for mark in faulty if not mark.score}
    notebooks = {
        source: replace(
            plan,
            tests={
                cell: replace(test, fault=faults.get((source.name, cell.grade_id), ""))
                for cell, test in plan.tests.items()
            },
        )
        for source, plan in flight.grader.plan.notebooks.items()
    }
    held = " Until then, an answer that fails it waits for a person." * bool(faults)
    warning = f"{loss}. Check that test, since right answers may fail it too.{held}"
    return replace(flight.grader, plan=Plan(notebooks)), warning


def cause_of(mark: Mark) -> str:
    """Why the model solution lost this mark, on one line."""
    cause = mark.isolated_result or mark.shared_result or mark.reason
    return " ".join(cause.split())[:300].rstrip(".")


def _advice(flight: Preflight) -> str:
    """What to do, if it was this machine that made the model solution lose marks."""
    outcomes: list[Outcome] = [
        run.outcome for each in flight.model.notebooks for run in each.runs.values() if run.failed
    ]
    obstacles = {outcome.obstacle: outcome.obstacle_detail for outcome in reversed(outcomes)}
    if "library" in obstacles:
        return f"install {obstacles['library']} beside coursework"
    if any(outcome.stopped for outcome in outcomes):
        return "raise the limit in nbgrader_config.py"
    if "sandbox" in obstacles:
        return (
            f"the sandbox refused something ({obstacles['sandbox']}), so put the files that it "
            "needs beside the notebook or in c.Coursework.readable, and do without the network"
        )
    return ""


def _to_last_test(notebook: RepairedNotebook) -> RepairedNotebook:
    """No mark depends on the code below it."""
    parts = notebook.parts
    tests = (n for n, p in enumerate(parts, 1) if p.source_cell and p.source_cell.role == "test")
    end = max(tests, default=0)
    below = [p for p in parts[end:] if p.kind != "code"]
    return replace(notebook, parts=parts[:end] + below)
