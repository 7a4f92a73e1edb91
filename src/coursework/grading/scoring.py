"""From what happened when a notebook ran to its marks. A mark is certain, or it is held."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property

from coursework.assignment.assignment import Assignment
from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.course.settings import inherited
from coursework.execution.job import CellRun
from coursework.grading.confirmation import Runs, find_tests_to_confirm
from coursework.grading.credit import complains, credit
from coursework.grading.mentions import free_names, is_timed
from coursework.grading.scripts import find_conflicts
from coursework.records.result import Mark, Result
from coursework.submission.censor import Censor
from coursework.submission.repair import Part

_LONGEST_REASON = 2000  # characters
_HELD = "A person will look at this answer, since the test could not settle its mark."
_DISAGREEMENT = "The test gives one result when isolated, and another in the student's process."
_FAILS_IN_PROCESS = (
    "This test fails when it runs in one process with your code, as in Jupyter. Check whether your "
    "code shares an object that it should copy, or relies on a setting or function that the test "
    "changes."
)


def score(assignment: Assignment, student: str, all_runs: Sequence[Runs]) -> Result:
    """The marks for every notebook of the assignment, handed in or not."""
    result, config = Result(student), assignment.config
    enabled = inherited(config, "IgnorePattern", "enabled", False)
    ignored = inherited(config, "IgnorePattern", "pattern", "") if enabled else ""
    found = {runs.notebook.source_notebook: runs for runs in all_runs}
    unproven = set(find_tests_to_confirm(all_runs))
    for source in assignment.source_notebooks:
        where = f"{source.path.name}: " if len(assignment.source_notebooks) > 1 else ""
        if runs := found.get(source):
            scorer = _Scorer(runs, ignored, unproven)
            result.marks += scorer.marks()
            result.repairs += [where + note for note in runs.notebook.repairs]
            result.runaways += [where + note for note in scorer.runaways()]
        else:
            reason = f"{source.path.name} was not handed in."
            marked = (cell for cell in source.source_cells if cell.points is not None)
            result.marks += [replace(_zero(source, cell), reason=reason) for cell in marked]
    return result


class _Scorer:
    def __init__(self, runs: Runs, ignored: str, unproven: Set[Part]) -> None:
        """`unproven` holds the tests whose results need confirmation."""
        self.unproven = unproven
        self.runs, self.notebook, self.ignored = runs, runs.notebook, ignored
        self.shown, self.censor = runs.primary, Censor(runs.notebook)

    def marks(self) -> Iterator[Mark]:
        for part in self.notebook.parts:
            if part.source_cell and part.source_cell.points is not None:
                mark = _zero(self.notebook.source_notebook, part.source_cell)
                yield self._test(mark, part) if part in self.runs.tests else _manual(mark, part)

    def runaways(self) -> Iterator[str]:
        for part, first in self.shown.items():
            run = first if first.outcome.stopped else self.runs.in_process.get(part, first)
            if run.outcome.stopped:
                grade_id = part.source_cell.grade_id if part.source_cell else ""
                name = f"Cell {self.notebook.numbers[part]}" + f" ({grade_id})" * bool(grade_id)
                yield run.outcome.evidence.replace("This cell", name)

    def _test(self, mark: Mark, part: Part) -> Mark:
        """Return the mark of the test `part`. Its confirmation can only lower or hold it."""
        run, second = self.shown[part], self.runs.get_confirmation(part)
        isolated = self.runs.tests[part].mode == "isolated"
        confirmed = second is not None and part in self.unproven
        first = self._judged(replace(mark, isolated=isolated, confirmed=confirmed), run)
        if not first.points:
            return first
        if second and not self._tests_may_complain:  # The student's subprocess wrote any such text.
            second = replace(second, complaint=run.complaint)
        mark = other = self._judged(first, second) if second else first
        # An allowlisted test runs again on the way to a later one, and should never differ there.
        if other.score > first.score or (other.score < first.score and not confirmed):
            cause = _DISAGREEMENT
        elif second and other.score < first.score:
            changed = f"Your code changed {' and '.join(run.diverged)}, and this test then fails."
            reason = changed if run.diverged else _FAILS_IN_PROCESS
            mark = replace(
                first, auto=other.auto, status=other.status, reason=reason, mistake="", hint=""
            )
            cause = self._find_other_cause(part, second) or self._cause_to_hold(mark, part, second)
        else:
            mark = first
            cause = self._cause_to_hold(mark, part, run)
        if not cause:
            return mark
        return replace(
            _zero(self.notebook.source_notebook, part.source_cell),
            auto=None,
            status="held",
            waiting=True,
            reason=_HELD,
            isolated=isolated,
            confirmed=confirmed,
            held=cause,
            isolated_result=_account(first) if isolated else "",
            shared_result=_account(other) if second or not isolated else "",
        )

    def _find_other_cause(self, test: Part, confirmation: CellRun) -> str:
        """Return why `test` may have failed only its `confirmation` through no mistake, or ""."""
        if confirmation.outcome.stopped or confirmation.outcome.obstacle:
            return _DISAGREEMENT
        if is_timed(self.notebook.source_notebook.parse(test.source)):
            return f"{_DISAGREEMENT} It measures time."
        if names := find_conflicts(self.notebook, self.runs.plan)[test].accidental:
            return (
                f"{_DISAGREEMENT} The student and the source both set {', '.join(sorted(names))}."
            )
        return ""

    def _cause_to_hold(self, mark: Mark, test: Part, run: CellRun) -> str:
        """Why the mark of one run cannot be trusted, if it cannot."""
        if self.notebook.held:
            return self.notebook.held
        if mark.score > mark.points:
            return f"The test awards more than its {mark.points:g} marks: correct its last line."
        if mark.score and self.shown[test].has_unexpected_missing:
            return (
                "The test passes, but the answer gives masked or missing values where the model "
                "solution gives real ones."
            )
        if mark.score == mark.points:
            if complains(run.unattributed, self.ignored) and self._tests_may_complain:
                return "Either the test or the student's code wrote to standard error."
            return ""
        if review_reason := self.notebook.review_reasons.get(mark.task):
            return review_reason
        answers = self._answers(mark.task)
        if answers and all(part.blank for part in answers):
            return ""
        if run.outcome.obstacle == "library":
            return (
                f"It needs {run.outcome.obstacle_detail}, which is not installed here: install it "
                "and grade with --force, or give a mark."
            )
        if denial := self._find_denial([*answers, test]):
            return f"The sandbox refused something that it did ({denial})."
        fault = self.runs.tests[test].fault
        return fault and f"The model solution fails this test too ({fault})."

    def _find_denial(self, parts: Sequence[Part]) -> str:
        """Return what the sandbox denied to `parts`, or to a cell whose names they depend on."""
        needed: set[str] = set()
        for part in reversed(self.notebook.numbers):
            statements = self.notebook.source_notebook.parse(part.source)
            is_source = part not in self.runs.tests and any(
                (s.binds | s.changes) & needed for s in statements if not s.is_import
            )
            if part not in parts and not is_source:
                continue
            needed |= free_names(statements)
            for run in filter(None, (self.shown.get(part), self.runs.in_process.get(part))):
                if run.outcome.obstacle == "sandbox" or run.denial:
                    return run.denial[:300] or run.outcome.obstacle_detail
        return ""

    def _judged(self, mark: Mark, run: CellRun) -> Mark:
        """The mark by one run alone."""
        outcome, awarded = run.outcome, credit(run, mark.points, self.ignored)
        mark = replace(mark, auto=awarded, reason="", mistake="", hint="")
        if outcome.kind == "timeout" or outcome.kind == "crash":
            return replace(mark, status=outcome.kind, reason=outcome.evidence)
        if run.failed:
            message = self.censor(outcome.message).strip()[:_LONGEST_REASON]
            reason = (message or "A check in this test failed.") + self._answer_error(mark.task)
            hint = self.censor(outcome.hint)
            return replace(mark, status="wrong", reason=reason, mistake=outcome.mistake, hint=hint)
        if complains(run.complaint, self.ignored):
            return replace(mark, status="wrong", reason="The test reported a failure.")
        if awarded == mark.points or not mark.points:
            return replace(mark, status="passed", auto=mark.points)
        reason = f"The test awarded {awarded:g} of its {mark.points:g} marks."
        return replace(mark, status="partial" if awarded else "wrong", reason=reason)

    def _answer_error(self, task: str) -> str:
        """A test often fails only because the cell with the answer did."""
        for part in self._answers(task):
            if part in self.shown and self.shown[part].failed:
                message = self.shown[part].outcome.message or "AssertionError"
                first = self.censor(message).partition("\n")[0][:300]
                return f"\nYour answer, in cell {self.notebook.numbers[part]}, failed: {first}"
        return ""

    def _answers(self, task: str) -> list[Part]:
        cells = ((part, part.source_cell) for part in self.notebook.parts)
        return [
            part for part, cell in cells if cell and cell.role == "answer" and cell.task == task
        ]

    @cached_property
    def _tests_may_complain(self) -> bool:
        return any("stderr" in p.source for p in self.notebook.numbers if not p.by_student)


def _account(mark: Mark) -> str:
    return "It passed." if mark.status == "passed" else mark.explanation


def _zero(source: SourceNotebook, cell: SourceCell | None) -> Mark:
    assert cell
    return Mark(source.name, cell.grade_id, cell.task, cell.points or 0.0, 0.0, "missing")


def _manual(mark: Mark, part: Part) -> Mark:
    if part.by_student and part.blank:
        return replace(mark, status="blank", reason="No response.", waiting=part.elsewhere)
    return replace(mark, status="manual", auto=None, waiting=True)
