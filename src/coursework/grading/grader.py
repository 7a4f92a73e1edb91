"""Grading one submission. `Grader.grade` is the whole flow, for every command and the API."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from zlib import crc32

from coursework.assignment.assignment import Assignment
from coursework.assignment.statements import imported
from coursework.course.files import Files, total_size
from coursework.course.settings import cell_seconds, read_settings
from coursework.errors import NotGradable
from coursework.execution.job import CellRun, Executor, Job, Limits
from coursework.grading import workspace
from coursework.grading.confirmation import Runs, find_tests_to_confirm
from coursework.grading.plan import NotebookPlan, Plan
from coursework.grading.scoring import score
from coursework.grading.scripts import (
    NotebookScript,
    build_in_process_script,
    build_isolated_script,
    build_released_script,
    build_separate_script,
)
from coursework.records.graded import GradedSubmission
from coursework.submission.executed import ExecutedNotebook
from coursework.submission.repair import Part, RepairedNotebook, filled_in, rebuild
from coursework.submission.selecting import Selector


@dataclass(frozen=True)
class Grader:
    """Grades any number of submissions to one assignment, from any number of threads.

    `preflight` makes one, with the plan.
    """

    assignment: Assignment
    executor: Executor
    data_id: str
    limits: Limits
    plan: Plan
    figures: bool = True
    second_run: bool = True
    """Whether results outside the allowlist are confirmed. Without, no student may see them."""

    def grade(self, files: Files, student: str) -> GradedSubmission:
        """Grade a student's files. Raises `NotGradable`, or `ExecutionFault` for our own fault."""
        if total_size(files) > self.limits.disk_mb << 20:
            raise NotGradable(
                f"Its files come to over {self.limits.disk_mb} MB: remove what is not work, or "
                "raise c.Coursework.disk_mb"
            )
        selected = self._selector.select(files)
        others = files.keys() - self.assignment.data.keys()
        released = self.assignment.public_data
        notebooks = [rebuild(s, found.cells, others, released) for s, found in selected.items()]
        beside = workspace.submission_files(self.assignment, files, selected)
        graded = self.run(notebooks, student, beside)
        # Without an LMS, students are asked to name their one notebook after themselves.
        own_names = {f"{student}{end}.ipynb".lower() for end in ("", f"_{self.assignment.name}")}
        expected = own_names if len(self.assignment.source_notebooks) == 1 else set()
        graded.result.repairs[:0] = [
            f"{found.name} was taken as {source.path.name}."
            for source, found in selected.items()
            if found.name != source.path.name and found.name.lower() not in expected
        ]
        return graded

    def run(
        self, notebooks: Sequence[RepairedNotebook], student: str, files: Files | None = None
    ) -> GradedSubmission:
        """Run and score repaired notebooks, beside `files` or else the source's own."""
        files = self.assignment.data if files is None else files
        runs = self.execute(notebooks, student, files)
        tests = find_tests_to_confirm(runs)
        if self.second_run:
            runs = self.execute_separately(runs, student, files)
        elif all(test.mode == "isolated" for each in runs for test in each.tests.values()):
            tests = []
        if tests:  # This run sees every hidden test, so it starts after all that a student sees.
            runs = self.execute_in_process(runs, student, files, tests[-1])
        return self.scored(runs, student, files)

    def run_blank(self) -> GradedSubmission:
        """Grade the release as it was handed out."""
        blank = [filled_in(each, {}) for each in self.assignment.source_notebooks]
        return self.run(blank, "blank", workspace.given_data(self.assignment))

    def execute(
        self, notebooks: Sequence[RepairedNotebook], student: str, files: Files
    ) -> list[Runs]:
        """Run each notebook with no hidden test in the student's worker, unless it must have."""
        plans = [self.plan.notebooks[each.source_notebook] for each in notebooks]
        pairs = list(zip(notebooks, plans, strict=True))
        scripts = [self._make_first_script(*pair) for pair in pairs]
        in_process = any(plan.needs_other_kernel for plan in plans)
        all_runs = self.submit(notebooks, scripts, student, files, in_process)
        return [
            Runs(each, plan, {}, runs) if plan.needs_other_kernel else Runs(each, plan, runs)
            for (each, plan), runs in zip(pairs, all_runs, strict=True)
        ]

    def execute_separately(self, first: Sequence[Runs], student: str, files: Files) -> list[Runs]:
        """Run each test that is not isolated in a worker of its own, after the cells above it."""
        notebooks, results = [each.notebook for each in first], []
        for index, each in enumerate(first):
            separate = {}
            for part, test in each.tests.items() if each.isolated else ():
                if test.mode != "isolated" and not test.needs_hidden_context:
                    scripts = [
                        build_released_script(r.notebook, r.plan, False) for r in first[:index]
                    ]
                    scripts.append(
                        build_separate_script(each.notebook, each.plan, self.figures, part)
                    )
                    separate[part] = self.submit(notebooks, scripts, student, files)[-1][part]
            results.append(replace(each, separate=separate))
        return results

    def execute_in_process(
        self, first: Sequence[Runs], student: str, files: Files, last_test: Part | None = None
    ) -> list[Runs]:
        """Run the notebooks again as nbgrader does, down to `last_test` or else to their end."""
        scripts = []
        for each in first:
            last = last_test if last_test in each.tests else None
            scripts.append(build_in_process_script(each.notebook, each.plan, False, last))
            if last:
                break
        notebooks = [each.notebook for each in first]
        all_runs = self.submit(notebooks, scripts, student, files, in_process=True)
        rerun = [
            replace(each, in_process=each.in_process or runs)
            for each, runs in zip(first, all_runs, strict=False)
        ]
        return [*rerun, *first[len(rerun) :]]

    def scored(self, runs: Sequence[Runs], student: str, files: Files) -> GradedSubmission:
        executed = [ExecutedNotebook(each.notebook, each.primary) for each in runs]
        result = score(self.assignment, student, runs)
        return GradedSubmission(result, executed, self.assignment.omit_private_files(files))

    @contextmanager
    def pool(self, jobs: int | None = None) -> Iterator[ThreadPoolExecutor]:
        """A thread for each job at once. If it is left with an error, those under way are ended."""
        pool = ThreadPoolExecutor(jobs or self.executor.capacity)
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            self.executor.stop()
            raise
        finally:
            pool.shutdown()

    @cached_property
    def _selector(self) -> Selector:
        return Selector(self.assignment.source_notebooks, self.assignment.rivals)

    def _make_first_script(self, notebook: RepairedNotebook, plan: NotebookPlan) -> NotebookScript:
        if plan.needs_other_kernel:
            return build_in_process_script(notebook, plan, self.figures)
        make_script = build_isolated_script if plan.uses_examiner else build_released_script
        return make_script(notebook, plan, self.figures)

    def submit(
        self,
        notebooks: Sequence[RepairedNotebook],
        scripts: list[NotebookScript],
        student: str,
        files: Files,
        in_process: bool = False,
        records_files: bool = False,
    ) -> list[dict[Part, CellRun]]:
        """Run `scripts` as one job. With `in_process`, its directory has the private files too."""
        files = self.assignment.omit_private_files(files)
        own = workspace.own_files(self.assignment, files, notebooks)
        job = Job(
            [each.script for each in scripts],
            own,
            self.data_id,
            student_data=[name for name in files if name not in own],
            examiner_data=list(
                self.assignment.omit_private_files(workspace.given_data(self.assignment))
            ),
            limits=self.limits,
            seed=crc32(os.fsencode(f"{self.assignment.name}/{student}")),
            private_data=sorted(self.assignment.private_files or ()),
            shares_private_data=in_process,
            records_opened_files=records_files,
        )
        all_runs = self.executor.run(job)
        return [each.by_part(runs) for each, runs in zip(scripts, all_runs, strict=True)]


def unplanned_grader(assignment: Assignment, executor: Executor) -> Grader:
    """Hand the executor an assignment's data, and read the limits."""
    settings = read_settings(assignment.config)
    limits = Limits(
        cell_seconds(assignment.config),
        settings.notebook_seconds,
        settings.memory_mb,
        settings.disk_mb,
        settings.processes,
    )
    modules: set[str] = set()
    for notebook in assignment.source_notebooks:
        for cell in (cell for cell in notebook.source_cells if cell.kind == "code"):
            modules.update(imported(notebook.parse(cell.released)))
            # Of what was not released, the fork server learns a library's part and no more.
            unreleased = imported(notebook.parse(cell.model))
            modules.update(".".join(name.split(".")[:2]) for name in unreleased if name.islower())
    return Grader(assignment, executor, executor.load(assignment.data, modules), limits, Plan())
