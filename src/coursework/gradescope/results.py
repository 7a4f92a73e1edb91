"""A result in the shape of Gradescope's `results.json`.

Gradescope requires a score, and has no way to say that one is still to come. So work that is not
graded, or has a held test, gets a score that no work can earn, and students are not shown it.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from coursework.pages.losses import by_reason
from coursework.records.result import Key, Mark, Result, TaskMarks

Results = dict[str, Any]

NO_MARK = -1


def graded(result: Result, tests: Collection[Key], checks: Sequence[Mark] | None) -> Results:
    """The marks of the tests alone, since written answers are marked in Gradescope.

    `checks` is None if no test is hidden, and then all shows at once. Otherwise it is the marks of
    the visible checks in a run of their own, and nothing from the full run shows until publication:
    an answer sees a hidden test's arguments, and could repeat them in any later test's message.
    """
    tested = replace(result, marks=[mark for mark in result.marks if mark.key in tests])
    visibility = "visible" if checks is None else "after_published"
    entries = [_task_entry(task, visibility) for task in tested.tasks]
    if checks is None:
        checks = [mark for mark in tested.marks if not mark.points]
    if result.runaways:
        entries.append(_entry("Cells that were stopped", "\n".join(result.runaways), visibility))

    lines = ["Your file was read.", *result.repairs, *_checks_summary(checks)]
    if visibility != "visible":
        lines.append("Your marks appear when they are published.")
    if written := result.maximum - tested.maximum:
        lines.append(f"Written answers, worth {written:g} more, are left to a marker.")
    entries[:0] = map(_check_entry, checks)
    if held := [mark for mark in tested.marks if mark.waiting and mark.points]:
        return _results(lines, NO_MARK, [*entries, *_held_entries(held, tested)])
    return _results(lines, tested.total or 0, entries)


def not_graded(problem: str, details: str = "") -> Results:
    """Students see the `problem` at once. Only instructors see the `details`."""
    advice = "This is not a mark of zero. Submit again, or show this to your instructor."
    entries = [
        _entry("Not graded", f"{problem}\n{advice}", "visible") | {"status": "failed"},
        _no_mark_entry(),
        *([_entry("For the instructor", details, "hidden")] if details else []),
    ]
    return _results([f"Not graded. {problem}", advice], NO_MARK, entries)


def build_timeout_report(timeout: float) -> Results:
    """Return the results of a submission that needs more than Gradescope's `timeout` seconds."""
    details = (
        f"Its notebooks together would have passed Gradescope's timeout of {timeout:g} seconds. "
        "Grade it with `coursework grade`, or raise both that timeout and "
        "c.Coursework.gradescope_seconds, and build the zip again."
    )
    return not_graded("Grading did not finish within the time limit.", details)


def _results(lines: list[str], score: float, entries: list[Results]) -> Results:
    return {
        "score": score,
        "output": "\n".join(lines),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": entries,
    }


def _entry(name: str, output: str, visibility: str) -> Results:
    return {"name": name, "output": output, "output_format": "text", "visibility": visibility}


def _task_entry(task: TaskMarks, visibility: str) -> Results:
    groups = [*by_reason(task.marks), *([mark] for mark in task.marks if mark.waiting)]
    output = "\n\n".join(
        f"{', '.join(mark.cell for mark in group)}:\n{group[0].explanation}" for group in groups
    )
    entry = _entry(task.name, output, visibility)
    if any(mark.waiting and mark.points for mark in task.marks):
        return entry | {"name": f"{task.name} (waits for a person)"}
    status = "passed" if task.score >= task.points else "failed"
    return entry | {"score": task.score, "max_score": task.points, "status": status}


def _check_entry(mark: Mark) -> Results:
    """It has no score, since the marks come from the full run."""
    entry = _entry(f"Visible check: {mark.cell}", mark.explanation, "visible")
    if mark.status in ("held", "timeout"):  # The run of the checks has less time than the other.
        return entry | {"output": f"This check could not be decided here.\n{mark.explanation}"}
    return entry | {"status": "passed" if mark.status == "passed" else "failed"}


def _checks_summary(checks: Sequence[Mark]) -> list[str]:
    passed = sum(mark.status == "passed" for mark in checks)
    return [f"It passed {passed} of {len(checks)} visible checks."] if checks else []


def _held_entries(held: Sequence[Mark], tested: Result) -> list[Results]:
    lines = [f"The tests that are decided earn {tested.earned:g}. These are not:"]
    for mark in held:
        runs = {"Isolated": mark.isolated_result, "In the student's process": mark.shared_result}
        lines.append(f"\n{mark.cell}, worth {mark.points:g}: {mark.held}")
        lines += [f"{name}: {text}" for name, text in runs.items() if text]
    return [_no_mark_entry(), _entry("For the instructor", "\n".join(lines), "hidden")]


def _no_mark_entry() -> Results:
    """While any entry awaits publication, Gradescope hides the total from the student."""
    output = f"The autograder's score of {NO_MARK} is not a mark: a person decides this work's."
    return _entry("No mark yet", output, "after_published")
