"""What runs on Gradescope: `check` from `setup.sh`, and `grade` from `run_autograder`."""

import json
import os
import sys
import time
import traceback
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from coursework.assignment import serialising
from coursework.assignment.assignment import Assignment
from coursework.course.files import list_files, write_whole
from coursework.course.settings import read_settings
from coursework.errors import CourseworkError
from coursework.gradescope import results
from coursework.gradescope.container import fit_limits, start_executor
from coursework.gradescope.deadline import call_at_deadline
from coursework.gradescope.visible import tests_of, visible_checks, without_hidden_tests
from coursework.grading.unrecorded import grade_unrecorded
from coursework.records.result import Result

_OUR_FAULT = "The autograder failed, through no fault of this work."
# Fractions of Gradescope's timeout. The remainder is for starting and ending this process.
_GRADING_TIME_FRACTION = 0.9
_VISIBLE_TIME_FRACTION = 0.25


def check(autograder: Path) -> None:
    """Raise if the model solution would lose marks here."""
    assignment = _assignment(autograder)
    with start_executor(autograder) as executor:
        grade_unrecorded(assignment, executor, [])
    print(f"{assignment.name} is ready to grade.")


def grade(autograder: Path) -> None:
    """Write `results.json` and end before Gradescope's timeout, whatever happens."""
    started = time.monotonic()
    target = autograder / "results" / "results.json"
    report = results.not_graded(_OUR_FAULT)
    write_whole(target, json.dumps(report))  # This stands if the process is killed.

    def write_report(report: results.Results) -> None:
        execution_time = round(time.monotonic() - started)
        write_whole(target, json.dumps(report | {"execution_time": execution_time}))
        print(report["output"], flush=True)

    def exit_with_timeout() -> None:
        try:
            write_report(results.build_timeout_report(timeout))
        finally:
            os._exit(0)  # No thread can delay this. The fork server then ends every worker.

    try:
        assignment = _assignment(autograder)
        timeout = read_settings(assignment.config).gradescope_seconds
        with call_at_deadline(started + timeout * _GRADING_TIME_FRACTION, exit_with_timeout):
            report = _graded(assignment, autograder, started + timeout * _VISIBLE_TIME_FRACTION)
    except Exception:  # Only the instructor sees this, for it may quote the model solution.
        traceback.print_exc()
    write_report(report)


def _graded(assignment: Assignment, autograder: Path, visible_deadline: float) -> results.Results:
    tests, checks = tests_of(assignment), visible_checks(assignment)
    hidden = any(test.has_secrets for test in tests.values())
    visible = None
    if hidden and checks:
        try:
            visible = _run(without_hidden_tests(assignment), autograder, visible_deadline)
        except CourseworkError as error:
            print(f"The visible checks were left out. {error}", file=sys.stderr)
    result = _run(assignment, autograder)
    if result.problem and visible and not visible.problem:  # It arose among the hidden tests.
        return results.not_graded(_OUR_FAULT, details=result.problem)
    if result.problem:
        return results.not_graded(result.problem)
    if not hidden:
        return results.graded(result, tests, None)
    visible = visible or replace(result, marks=[])
    shown = [mark for mark in visible.marks if mark.key in checks]
    return results.graded(replace(result, repairs=visible.repairs), tests, shown)


def _run(assignment: Assignment, autograder: Path, deadline: float | None = None) -> Result:
    """Grade the submission. At `deadline`, a value of `time.monotonic`, all jobs are stopped."""
    work = _student(autograder), list_files(autograder / "submission")
    with (
        start_executor(autograder) as executor,
        call_at_deadline(deadline, executor.stop) if deadline else nullcontext(),
    ):
        (result,) = grade_unrecorded(assignment, executor, [work])
    return result


def _assignment(autograder: Path) -> Assignment:
    assignment = serialising.thaw(autograder / "source")
    fit_limits(assignment.config)
    return assignment


def _student(autograder: Path) -> str:
    """The name that seeds the workers' random numbers."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        user = json.loads((autograder / "submission_metadata.json").read_bytes())["users"][0]
        return str(user.get("sid") or user["email"])
    return "student"


if __name__ == "__main__":
    _, action, folder = sys.argv
    try:
        {"check": check, "grade": grade}[action](Path(folder).resolve())
    except CourseworkError as error:
        sys.exit(f"coursework: {error}")
