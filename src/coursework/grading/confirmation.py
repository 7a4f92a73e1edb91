"""The runs of a notebook, and which of its results a run in the student's process must confirm.

One isolated run decides only what the allowlists cover: `grading.allowlist` for a test's code, and
`bridge.allowlist` for the values that cross. `scoring` compares the two runs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from coursework.execution.job import CellRun, Outcome
from coursework.grading.plan import NotebookPlan, TestPlan
from coursework.submission.repair import Part, RepairedNotebook


@dataclass(frozen=True)
class Runs:
    """What happened at each code cell of a notebook, in each way of running it."""

    notebook: RepairedNotebook
    plan: NotebookPlan
    isolated: Mapping[Part, CellRun]
    """With no hidden test in the student's worker. Empty for a notebook of another kernel."""
    in_process: Mapping[Part, CellRun] = field(default_factory=dict)
    """With every test in the student's worker, as nbgrader runs it."""
    separate: Mapping[Part, CellRun] = field(default_factory=dict)
    """For a test that is not isolated: in a student's worker that has seen no other hidden test."""

    @cached_property
    def tests(self) -> dict[Part, TestPlan]:
        plans = self.plan.tests
        return {
            p: plans[p.source_cell]
            for p in self.notebook.numbers
            if p.source_cell and p.source_cell in plans
        }

    @cached_property
    def primary(self) -> dict[Part, CellRun]:
        """The run of each cell that gives its mark and its feedback, unless a second differs."""
        runs = dict(self.isolated or self.in_process)
        for part, test in self.tests.items() if self.isolated else ():
            if part in self.separate:
                runs[part] = self.separate[part]
            elif test.mode != "isolated" and part in self.in_process:
                runs[part] = _remove_text(self.in_process[part])
        return runs

    def get_confirmation(self, test: Part) -> CellRun | None:
        """Return the in-process run of `test` if it is a second run, and not the primary one."""
        is_second = self.tests[test].mode == "isolated" or test in self.separate
        return self.in_process.get(test) if is_second else None


def find_tests_to_confirm(all_runs: Sequence[Runs]) -> list[Part]:
    """Return the tests with marks, from the first whose result is outside the allowlists onwards.

    Whatever made that one differ from a single process may outlast it.
    """
    tests, is_unproven = [], False
    for runs in (runs for runs in all_runs if runs.isolated):
        for part, test in runs.tests.items():
            is_unproven = (
                is_unproven or test.mode != "isolated" or _is_unproven(runs.isolated[part])
            )
            if is_unproven and part.source_cell and part.source_cell.points:
                tests.append(part)
    return tests


def _is_unproven(run: CellRun) -> bool:
    return bool(run.confirmation_reason or run.diverged or run.outcome.stopped)


def _remove_text(run: CellRun) -> CellRun:
    """Return `run` without the text that a student could see, which may quote any hidden test."""
    outcome = run.outcome
    if not outcome.stopped:
        outcome = Outcome(
            outcome.kind, obstacle=outcome.obstacle, obstacle_detail=outcome.obstacle_detail
        )
    return replace(run, outputs=[], outcome=outcome)
