"""`coursework gradescope`: the autograder zip."""

import warnings
from argparse import Namespace
from pathlib import Path

from coursework.assignment.assignment import read_assignment
from coursework.cli.terminal import near, say, warn
from coursework.course.files import write_whole
from coursework.course.folder import Course
from coursework.execution.local import LocalExecutor
from coursework.gradescope.bundle import build_zip
from coursework.gradescope.visible import tests_of
from coursework.grading.grader import unplanned_grader
from coursework.grading.private_files import resolve_private_files
from coursework.grading.unrecorded import grade_unrecorded


def run(arguments: Namespace) -> int:
    course = Course.open(Path.cwd())
    name = course.assignment(arguments.assignment)
    # Only the instructor's own code runs, so no sandbox is needed.
    with LocalExecutor("none") as executor, warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", UserWarning)
        assignment = read_assignment(course, name, course.released_notebooks(name))
        assignment = resolve_private_files(unplanned_grader(assignment, executor)).assignment
        content = build_zip(assignment)
        grade_unrecorded(assignment, executor, [])  # The model must pass with the pinned versions.
    target = course.root / f"{name}-gradescope.zip"
    write_whole(target, content)

    for doubt in doubts:
        warn(f"coursework: {doubt.message}")
    if course.settings.readable:
        warn(
            "coursework: The zip lacks what c.Coursework.readable names: put any of it that "
            f"{name} needs beside its notebook, and run this again."
        )
    cells = [cell for notebook in assignment.source_notebooks for cell in notebook.source_cells]
    tested = sum(test.points or 0 for test in tests_of(assignment).values())
    written = sum(cell.points or 0 for cell in cells) - tested
    say(f"Wrote {near(target)}. It holds the solutions: upload it, and never hand it out.")
    manual = f", and add manual grading for the other {written:g}" if written else ""
    say(f"In Gradescope, set the autograder's points to {tested:g}{manual}.")
    minutes = course.settings.gradescope_seconds / 60
    say(f"Its timeout must be at least {minutes:g} minutes, as in c.Coursework.gradescope_seconds.")
    say("Before you publish, look for scores of -1: they mean that a person has to decide.")
    return 0
