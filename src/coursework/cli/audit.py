"""`coursework audit`: test the tests."""

from argparse import Namespace
from collections import defaultdict
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

from coursework.cli.terminal import count, listing, progress, say, table
from coursework.course.folder import Course
from coursework.errors import CourseworkError
from coursework.execution.start import executor_for_instructor

if TYPE_CHECKING:
    from coursework.assignment.assignment import Assignment
    from coursework.authoring.audit import Audit, Finding

_COLUMNS = {
    "right": "Right: full marks",
    "wrong": "Wrong: caught",
    "mutant": "Mutants: killed",
    "equivalent": "Equivalent",
}


def run(arguments: Namespace) -> int:
    course = Course.open(Path.cwd())
    clean = True
    with executor_for_instructor(course) as executor:
        # These load nbgrader, which takes a second: meanwhile the executor warms up.
        from coursework.assignment.assignment import read_assignment
        from coursework.authoring.audit import audit

        assignments = [read_assignment(course, n) for n in course.one_or_all(arguments.assignment)]
        for assignment in _with_task(assignments, arguments.task):
            name = assignment.name
            folder = course.root / "answers" / name
            with progress(f"Auditing {name}") as advance:
                report = audit(assignment, executor, folder, advance, arguments.task)
            _show(name, report)
            clean &= not report.problems
    return 0 if clean else 1


def _with_task(assignments: list["Assignment"], task: str) -> list["Assignment"]:
    """Those that have this task, or all of them if none is asked for."""
    from coursework.authoring.audit import tested_answers

    answers = [
        (assignment, answer)
        for assignment in assignments
        for source_notebook in assignment.source_notebooks
        for answer in tested_answers(source_notebook)
    ]
    having = [
        assignment for assignment, answer in answers if task in (answer.task, answer.grade_id)
    ]
    if task and not having:
        tasks = ", ".join(dict.fromkeys(answer.task for _, answer in answers))
        advice = f"use one of {tasks}" if tasks else "no answer has a test with marks"
        raise CourseworkError(f"There is no tested task called {task}: {advice}.")
    return [each for each in assignments if not task or any(each is one for one in having)]


def _show(name: str, report: "Audit") -> None:
    rows = [
        [task, *(_tally(report, task, kind) for kind in _COLUMNS)]
        for task in dict.fromkeys(report.tasks)
    ]
    table([name, *_COLUMNS.values()], rows, align="<>>>>")
    listing(
        "One bug is paid for twice, since it also costs marks in another task:", _spills(report)
    )
    listing(f"{count(len(report.problems), 'problem')}:", list(map(_problem, report.problems)))
    if any(finding.kind == "mutant" for finding in report.problems):
        say(
            f"\nStrengthen the tests, or list a mutant that is a right answer in answers/{name}/"
            "<task>.py, as `# %% equivalent: <mutant>` above a `# reason: ...` line."
        )
    if not report.tasks:
        say("No answer has a test with marks, so there is nothing to try.")
    elif not report.problems:
        say("Clean, and the blank notebook earns nothing.")
    say()


def _tally(report: "Audit", task: str, kind: str) -> str:
    faults = [each.fault for each in report.findings if (each.task, each.kind) == (task, kind)]
    return f"{faults.count('')} of {len(faults)}" if faults else "-"


def _spills(report: "Audit") -> list[str]:
    """A line for each task whose wrong answers cost marks in others."""
    by_task = defaultdict[str, list["Finding"]](list)
    for finding in report.findings:
        if finding.spills:
            by_task[finding.task].append(finding)
    return [
        f'{task}: {count(len(found), "wrong answer")}, such as "{found[0].title}", in '
        + ", ".join(sorted({other for finding in found for other in finding.spills}))
        for task, found in by_task.items()
    ]


def _problem(finding: "Finding") -> str:
    return f"{finding.task}: {finding.fault}\n{indent(finding.diff, ' ' * 6)}".rstrip()
