"""Running the model solution with one answer replaced.

A quick run has only the cells that the answer seems to bear on, and many trials share one job: the
answer's cell and its tests are repeated for each. A thorough run is one trial on every test.
"""

import json
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.authoring.answers import Known
from coursework.authoring.relevance import only, related_tests, tests_in, without_unused
from coursework.errors import CourseworkError, NotGradable
from coursework.execution.job import CellRun
from coursework.grading.preflight import Preflight
from coursework.grading.workspace import given_data
from coursework.records.result import Mark
from coursework.submission.repair import Part, RepairedNotebook, filled_in

_PATIENCE = 4  # times the model solution's whole run, for one cell of a wrong answer
_LARGEST_BATCH = 24  # trials in one job


@dataclass(frozen=True)
class Trial:
    """The model solution with one answer in the place of its own."""

    source_notebook: SourceNotebook
    source_cell: SourceCell
    answer: Known
    mutant: bool = False


class TrialRunner:
    """Runs any number of trials of one assignment, from any number of threads."""

    def __init__(self, flight: Preflight) -> None:
        self.grader = replace(flight.grader, figures=False)
        sources = self.grader.assignment.source_notebooks
        self.tests = {test for each in flight.model.notebooks for test in tests_in(each.notebook)}
        """The tests that the model solution has been tried on. No others are run."""
        self.broken = {mark.key for mark in flight.lost}
        """The tests that the model solution fails, which say nothing of any other answer."""
        self._models = {each: filled_in(each, each.answers) for each in sources}
        self._seconds: dict[SourceCell, float] = {}
        """How long the model's quick run takes, for the answers whose tests work that way."""

    def prepare(self, source_notebook: SourceNotebook, answer: SourceCell) -> None:
        """See whether the model solution passes a quick run of an answer, and how soon."""
        start = time.monotonic()
        notebook = self._sliced(_model_trial(source_notebook, answer))
        if not self._lost(self.grader.run([notebook], "audit").result.marks, [notebook]):
            self._seconds[answer] = time.monotonic() - start

    def batches(self, trials: list[Trial]) -> Iterator[list[Trial]]:
        """The trials in groups that can share a job, and enough groups to keep every core busy."""
        groups = defaultdict[object, list[Trial]](list)
        for trial in trials:
            cells = tuple(part.source_cell for part in self._sliced(trial).parts)
            groups[trial.source_cell, trial.answer.kind == "wrong", cells].append(trial)
        for group in sorted(groups.values(), key=len, reverse=True):  # Short jobs come last.
            seconds = self._seconds.get(group[0].source_cell, math.inf)
            in_time = self.grader.limits.notebook_seconds / (_PATIENCE * seconds)
            share = math.ceil(len(trials) / self.grader.executor.capacity)
            jobs = math.ceil(len(group) / max(1, min(_LARGEST_BATCH, int(in_time), share)))
            yield from (group[first::jobs] for first in range(jobs))

    def quick_losses(self, batch: list[Trial]) -> list[list[Mark]]:
        """The tests that each trial fails. A wrong answer that loops is soon stopped.

        One trial could spoil the next, so the model solution runs last, and must still pass.
        """
        first, grader = batch[0], self.grader
        if first.source_cell not in self._seconds:
            return list(map(self.losses, batch))
        if first.answer.kind == "wrong":
            limit = 1 + _PATIENCE * self._seconds[first.source_cell]
            limits = replace(
                grader.limits, cell_seconds=min(limit, grader.limits.cell_seconds or limit)
            )
            grader = replace(grader, limits=limits, second_run=False)
        control = [_model_trial(first.source_notebook, first.source_cell)] * (len(batch) > 1)
        notebook = _repeated(self._sliced(first), [*batch, *control])
        with suppress(NotGradable):
            marks = grader.run([notebook], "audit").result.marks
            tests = {(first.source_notebook.name, test.grade_id) for test in tests_in(notebook)}
            marks = [mark for mark in marks if mark.key in tests]
            rounds = (marks[n : n + len(tests)] for n in range(0, len(marks), len(tests)))
            lost = [self._lost(each, [notebook]) for each in rounds]
            if not (control and lost.pop()):
                return lost
        return [self.quick_losses([trial])[0] if control else self.losses(trial) for trial in batch]

    def losses(self, trial: Trial) -> list[Mark]:
        """The tests that a trial fails or has held, when it is run thoroughly."""
        notebooks = [_with_answer(model, trial) for model in self._models.values()]
        notebooks = self._planned(notebooks)
        try:
            return self._lost(self.grader.run(notebooks, "audit").result.marks, notebooks)
        except NotGradable as problem:
            raise CourseworkError(
                f'With "{trial.answer.title}" as {trial.source_cell.task}: {problem}.'
            ) from problem

    def blank_marks(self) -> list[Mark]:
        """The tests at which the release earns marks as it is handed out."""
        blanks = self._planned([filled_in(each, {}) for each in self._models])
        files = given_data(self.grader.assignment)
        return [m for m in self.grader.run(blanks, "blank", files).result.marks if m.score]

    def _planned(self, notebooks: list[RepairedNotebook]) -> list[RepairedNotebook]:
        """Without the tests that the model was not tried on, or the code after the last test."""
        return [
            each
            if each is not notebooks[-1] and tests_in(each) <= self.tests
            else only(each, self.tests)
            for each in notebooks
        ]

    def _sliced(self, trial: Trial) -> RepairedNotebook:
        notebook = _with_answer(self._models[trial.source_notebook], trial)
        tests = related_tests(notebook, trial.source_cell, later=not trial.mutant)
        return without_unused(only(notebook, tests & self.tests))

    def _lost(self, marks: list[Mark], notebooks: list[RepairedNotebook]) -> list[Mark]:
        ran = {(n.source_notebook.name, test.grade_id) for n in notebooks for test in tests_in(n)}
        return [m for m in marks if m.key in ran - self.broken and m.score < m.points]

    def rehearse(
        self, source_notebook: SourceNotebook, tests: dict[SourceCell, list[SourceCell]]
    ) -> dict[SourceCell, list[list[str]]]:
        """What `checks.rehearsal` finds for each of these answers, given the tests of each."""
        code = [cell for cell in source_notebook.source_cells if cell.kind == "code"]
        if not any("coursework" in cell.model for cell in code) or not tests:
            return {}
        cells = [p.source_cell for p in only(self._models[source_notebook], self.tests).parts]
        code = [cell for cell in code if cell in cells]
        reports = {
            answer: Part(None, "code", _rehearsal(answer, cells)) for answer, cells in tests.items()
        }
        parts = [*(Part(None, "code", cell.model) for cell in code), *reports.values()]
        notebook = RepairedNotebook(source_notebook, parts, [])
        # One cell tries all of a task's mistakes, so only the notebook's time limit applies.
        patient = replace(self.grader, limits=replace(self.grader.limits, cell_seconds=None))
        runs = patient.run([notebook], "audit").notebooks[0].runs
        return {answer: _rehearsed(runs[part]) for answer, part in reports.items()}


def _rehearsed(run: CellRun) -> list[list[str]]:
    """The report on the last line that a rehearsal has printed."""
    printed = "".join(each["text"] for each in run.outputs if each.get("name") == "stdout")
    if run.failed or not printed:
        return [["mistake", "", f"its mistakes could not be tried. {run.outcome.message}"]]
    return list(json.loads(printed.splitlines()[-1]))


def _model_trial(source_notebook: SourceNotebook, answer: SourceCell) -> Trial:
    return Trial(source_notebook, answer, Known("right", "the model solution", answer.model))


def _with_answer(notebook: RepairedNotebook, trial: Trial) -> RepairedNotebook:
    return replace(notebook, parts=_parts_for(notebook.parts, trial))


def _parts_for(parts: list[Part], trial: Trial) -> list[Part]:
    """New parts, with the trial's answer in its cell."""
    return [
        replace(
            part, text=trial.answer.code if part.source_cell is trial.source_cell else part.text
        )
        for part in parts
    ]


def _repeated(notebook: RepairedNotebook, trials: list[Trial]) -> RepairedNotebook:
    """The code from the answer on, or from any earlier test, once for each trial."""
    code, starts = list(notebook.numbers), {trials[0].source_cell, *tests_in(notebook)}
    start = next(n for n, part in enumerate(code) if part.source_cell in starts)
    rounds = [part for trial in trials for part in _parts_for(code[start:], trial)]
    return replace(notebook, parts=code[:start] + rounds)


def _rehearsal(answer: SourceCell, tests: list[SourceCell]) -> str:
    code = ", ".join(f"{t.grade_id!r}: get_ipython().transform_cell({t.model!r})" for t in tests)
    return (
        "import coursework.checks.rehearsal\n"
        f"coursework.checks.rehearsal.rehearse(globals(), {sorted(answer.names)}, {{{code}}})"
    )
