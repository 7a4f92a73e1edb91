"""Run generated assignments through both the oracle and the grader."""

import math
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from courses import Course

from differential.assignment import STUDENT_COUNT, TASK_COUNT, Cell, draw_problems, list_cells
from differential.grader import grade_assignment
from differential.oracle import Oracle

MAX_DRAW_COUNT = 5


class InvalidAssignmentError(Exception):
    """A cell raised in the oracle, though the comparison requires that it does not."""


@dataclass(frozen=True)
class Pair:
    """One test cell and one student's answer, with the oracle's verdict and the grader's mark."""

    assignment_index: int
    # How many invalid assignments were drawn and discarded before this one.
    redraw_count: int
    student_index: int
    test: Cell
    oracle_error: str | None
    mark: dict

    @property
    def answer(self):
        return self.test.problem.answers[self.student_index]

    @property
    def is_held(self):
        return self.mark["status"] == "held" or self.mark["waiting"]

    @property
    def is_different(self):
        """Whether the mark is final and contradicts the oracle, or would be in the last test.

        A result that needs no confirmation is still held if a later test's confirming run differs.
        """
        if self.is_held:
            return self.mark.get("confirmed") is False and "and another in" in self.mark["held"]
        return self.mark["score"] != (0 if self.oracle_error else self.mark["points"])


def run_notebook(oracle, problems, student_index):
    """Return the error or None of each test cell by grade id, for one student or the reference.

    Raise `InvalidAssignmentError` if the reference fails a test, or if any other cell raises:
    the grader continues after a failing line of such a cell, and Jupyter does not.
    """
    cells = list_cells(problems, student_index)
    results = list(zip(cells, oracle.run_cells([cell.source for cell in cells]), strict=True))
    for cell, error in results:
        if error and (cell.role != "test" or student_index is None):
            raise InvalidAssignmentError(f"{cell.problem.generator}: {error} in\n{cell.source}")
    return {cell.grade_id: error for cell, error in results if cell.role == "test"}


def run_assignment(oracle, course, seed, assignment_index):
    """Return the pairs of the assignment that `seed` and `assignment_index` determine."""
    rng = Random(f"{seed}/{assignment_index}")
    for redraw_count in count():
        problems = draw_problems(rng, assignment_index)
        try:
            run_notebook(oracle, problems, None)
            errors = [run_notebook(oracle, problems, index) for index in range(STUDENT_COUNT)]
            break
        except InvalidAssignmentError:
            if redraw_count + 1 == MAX_DRAW_COUNT:
                raise
    marks = grade_assignment(course, f"assignment{assignment_index}", problems)
    cells = {cell.grade_id: cell for cell in list_cells(problems)}
    return [
        Pair(
            assignment_index, redraw_count, student, cells[test_id], errors[student][test_id], mark
        )
        for (student, test_id), mark in marks.items()
    ]


def run_course(seed, assignment_indexes, course_directory=None):
    """Return the pairs of `assignment_indexes`, graded in `course_directory` or a temporary one."""
    with TemporaryDirectory() as directory, Oracle() as oracle:
        course = Course(course_directory or Path(directory) / "course")
        return [
            pair
            for assignment_index in assignment_indexes
            for pair in run_assignment(oracle, course, seed, assignment_index)
        ]


def run_pairs(seed, pair_count, process_count=1):
    """Return at least `pair_count` pairs, which do not depend on `process_count`."""
    indexes = range(math.ceil(pair_count / (TASK_COUNT * STUDENT_COUNT)))
    if process_count == 1:
        return run_course(seed, indexes)
    # `grade` locks its course and changes the working directory, so each process has its own.
    batches = [indexes[start::process_count] for start in range(process_count)]
    with ProcessPoolExecutor(process_count, get_context("spawn")) as executor:
        return [
            pair for pairs in executor.map(partial(run_course, seed), batches) for pair in pairs
        ]
