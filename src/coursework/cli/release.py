"""`coursework release`: the students' notebooks and the solutions."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from coursework.cli.terminal import count, near, say, warn
from coursework.course.folder import Course
from coursework.errors import CourseworkError
from coursework.execution.start import executor_for_instructor

if TYPE_CHECKING:
    from coursework.assignment.draft import Draft
    from coursework.authoring.release import Release


def run(arguments: Namespace) -> int:
    course = Course.open(Path.cwd())
    names = course.one_or_all(arguments.assignment)
    is_ready: dict[str, bool] = {}
    with executor_for_instructor(course) as executor:
        from coursework.authoring.release import release  # The executor warms up meanwhile.

        for name in names:
            try:
                result = release(course, name, executor, arguments.force)
            except CourseworkError as error:
                warn(f"coursework: {name} was not released. {error}")
            else:
                _report(course, result)
                is_ready[name] = result.is_ready
    releases, solutions = (near(course.step(step)) for step in ("release", "solution"))
    if unready_names := [name for name in is_ready if not is_ready[name]]:
        say(f"Check what is reported above before students get {_some(unready_names)}.")
    elif is_ready:
        say(f"Hand out what is in {releases}/ now, and {solutions}/ only after the deadline.")
    return 0 if len(is_ready) == len(names) else 1


def _report(course: Course, done: "Release") -> None:
    from coursework.assignment.handouts import is_private  # Late, since it loads nbgrader.

    name = done.assignment.name
    folders = (near(course.folder(step, name)) for step in ("release", "solution"))
    say(f"{name}: {_verdict(done)}. Wrote {'/ and '.join(folders)}/.")
    for line in done.trial.plan:
        say(f"  {line}")
    for warning in done.trial.warnings:
        say(f"  {warning}")
    if done.changes:
        say(f"  Changed since the previous release: {_some(done.changes, 12, '; ')}.")
    for file_name in done.reading_material:
        say(f"  {file_name} has no answer cell, so students get all of it as reading material.")
    for draft in done.labelled:
        say(f"  {_saved(draft)}")
    for refusal in done.overridden:
        say(f"  Released in spite of this: {refusal}")
    files = [*(n.path.name for n in done.assignment.source_notebooks), *done.assignment.public_data]
    if len(files) > 1:
        say(f"  Students get {_some(files)}.")
    for module in done.unstubbed:
        say(f"  {module} has no solution region, so students get all of it to start from.")
    if private_files := sorted(done.assignment.private_files or ()):
        say(f"  Not handed out, and readable by only the tests: {_some(private_files)}.")
    by_reason: dict[str, list[str]] = {}
    for file, reason in done.assignment.withheld.items():
        by_reason.setdefault(reason, []).append(file)
    for reason, names in by_reason.items():
        say(f"  Not handed out: {_some(names)}, as {'each' if names[1:] else 'it'} {reason}.")
    if by_reason or not all(map(is_private, private_files)):
        say("  If students should have one of those, list it in c.Coursework.hand_out.")


def _verdict(done: "Release") -> str:
    trial = done.trial
    if trial.model is None:
        return "the model solution was not run, so the tests are unchecked"
    result = trial.model.result
    if trial.unchecked:
        tasks = list(dict.fromkeys(mark.task for mark in trial.unchecked))
        return (
            f"{count(len(trial.unchecked), 'test')} unchecked, since the source has no solution "
            f"to try: {_some(tasks)}"
        )
    if not any(mark.automatic and mark.points for mark in result.marks):
        return f"all {result.maximum:g} marks are given by hand" if result.maximum else "no marks"
    earns = "only" if trial.failures else "all"
    return (
        f"the model solution earns {earns} {result.earned:g} automatic marks, of {result.maximum:g}"
    )


def _saved(draft: "Draft") -> str:
    if not draft.relabelled:
        return f"Brought {draft.path.name} and its paired file level, from the later one."
    labels = [cell.metadata.get("nbgrader", {}) for cell in draft.relabelled]
    names = [
        label["grade_id"] + (f" ({label['points']:g})" if label.get("points") else "")
        for label in labels
        if label
    ]
    listed = f": {_some(names)}" if names else ""
    return (
        f"Saved the labels of {count(len(labels), 'cell')} in {near(draft.path)}{listed}. "
        "If it is open in Jupyter, reload it."
    )


def _some(names: list[str], most: int = 8, separator: str = ", ") -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return separator.join(names[:most]) + more
