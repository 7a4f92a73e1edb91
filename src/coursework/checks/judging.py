"""One test: run an answer on each case, judge the results, and name any mistake."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from coursework.checks.cases import Case, is_unchanged, quietly, size
from coursework.checks.comparing import Comparison, Mismatch, WrongValue, conform
from coursework.checks.failure import CheckFailed
from coursework.checks.numeric import as_numbers
from coursework.checks.plots import Plot, discard, is_axes, read_plot
from coursework.checks.task import (
    CHANGED_ARGUMENT,
    DIGITS_LOST,
    NO_RETURN,
    Mistake,
    Task,
    describe_error,
)
from coursework.checks.values import show

SHAPE = Mistake("shape", "")
"""The slip of a result that is right but for axes of length one. Its evidence is hint enough."""

_MOST_YIELDED = 100_000  # items read from a generator, which may never end


@dataclass(frozen=True)
class Run:
    """What an answer did on one case."""

    value: Any
    """What it returned or raised."""
    after: Case
    """The inputs as it left them."""
    raised: bool = False


@dataclass(frozen=True)
class Fault:
    """The first thing that is wrong with an answer, on the smallest case that shows it."""

    case: Case
    right: Any
    mismatch: Mismatch
    got: str
    mistake: Mistake | None


@dataclass
class Test:
    """The cases of one `test(...)`, and the rules that they are judged by."""

    task: Task
    right: Any
    cases: list[Case]
    comparison: Comparison
    judges: Sequence[Callable[..., object]]
    convert: bool
    deferred: Sequence[Mistake]
    """The slips that another test marks."""
    expected: list[Any] = field(init=False)
    _wrong_runs: dict[tuple[int, int], Run] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        runs = [self._run(self.right, case) for case in self.cases]
        for case, run in zip(self.cases, runs, strict=True):
            if run.raised:
                call = case.text(self.task.name)
                raise ValueError(f"The right answer fails on {call}: {describe_error(run.value)}")
        self.expected = [run.value for run in runs]

    def first_fault(self) -> Fault | None:
        """Try the student's answer. A right one is run once on each case, and no more."""
        answer, runs = self.task.answer(), list[Run]()

        def run_of(number: int) -> Run:
            while len(runs) <= number:
                runs.append(self._run(answer, self.cases[len(runs)], self.expected[len(runs)]))
                if runs[-1].raised and isinstance(runs[-1].value, NotImplementedError):
                    raise self.task.unwritten()
            return runs[number]

        for number, case in enumerate(self.cases):
            run = run_of(number)
            mistake: Mistake | None
            if mismatch := self._unexcused(number, run):
                mistake = self._diagnose(number, mismatch, run_of)
                self._charge(number, run, mistake)
            elif mismatch := self._changed_argument(case, run):
                self.task.charged.append(mistake := CHANGED_ARGUMENT)
            if mismatch:
                got = mismatch.got or show(run.value)
                return Fault(case, self.expected[number], mismatch, got, mistake)
        return None

    def _run(self, answer: Any, case: Case, like: Any = None) -> Run:
        """Run on a copy of the inputs. Generators and axes are read at once, and so only once."""
        given = case.copy()
        try:
            with quietly():
                value = given.run(self.task.name, answer, self.task.namespace)
                value = drained(value)
                if is_axes(value) or (isinstance(like, Plot) and hasattr(value, "get_xscale")):
                    axes, value = value, read_plot(value)
                    if axes is not answer:
                        discard(axes)
        except Exception as error:
            return Run(error, given, raised=True)
        return Run(value, given)

    # Judging

    def _mismatch(self, number: int, run: Run, squeeze: bool = False) -> Mismatch | None:
        case, expected = self.cases[number], self.expected[number]
        if run.raised:
            return Mismatch("a result", describe_error(run.value))
        try:
            value = conform(run.value, expected, squeeze) if self.convert else run.value
            for judge in self.judges:
                self._ask_judge(judge, value, case.copy())
            if not self.judges:
                self.comparison.compare(value, expected)
        except Mismatch as mismatch:
            return mismatch
        return None

    def _ask_judge(self, judge: Callable[..., object], value: Any, case: Case) -> None:
        general = "a result as the task describes it"
        try:
            with quietly(), np.errstate(all="ignore"):
                verdict = judge(value, *case.arguments, **case.keywords)
        except CheckFailed:
            raise
        except AssertionError as error:
            raise Mismatch(str(error) or general) from None
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise Mismatch(general, f"{show(value)} ({describe_error(error)})") from None
        if verdict is not None and not verdict:
            raise Mismatch(general)

    def _overlooks(self, slip: Mistake) -> bool:
        return any(slip is other for other in (*self.deferred, *self.task.charged))

    def _unexcused(self, number: int, run: Run) -> Mismatch | None:
        """What is wrong with a result, other than a slip that costs marks in another test."""
        mismatch = self._mismatch(number, run, squeeze=self._overlooks(SHAPE))
        excused = mismatch and any(
            slip.name == mismatch.mistake or self._makes(slip, number, run)
            for slip in self.task.mistakes
            if self._overlooks(slip)
        )
        return None if excused else mismatch

    def _changed_argument(self, case: Case, run: Run) -> Mismatch | None:
        if "arguments" in self.comparison.ignore or self._overlooks(CHANGED_ARGUMENT):
            return None
        for key, after in run.after.inputs.items():
            if not is_unchanged(case.inputs[key], after):
                return Mismatch(
                    "the arguments as they were", f"argument {key} is now {show(after)}"
                )
        return None

    def _charge(self, number: int, run: Run, mistake: Mistake | None) -> None:
        """Record the slips that are failing this test, so that later tests overlook them."""
        if mistake and mistake.slip:
            self.task.charged.append(mistake)
        if not self._mismatch(number, run, squeeze=True):
            self.task.charged.append(SHAPE)

    # Naming the mistake

    def _diagnose(
        self, first: int, mismatch: Mismatch, run_of: Callable[[int], Run]
    ) -> Mistake | None:
        """The mistake that a judge names, or else one that explains every failing case."""
        known = {mistake.name: mistake for mistake in self.task.mistakes}
        if mismatch.mistake:
            if mismatch.mistake not in known:
                raise LookupError(f"Declare the mistake {mismatch.mistake!r} with .mistake(...).")
            return known[mismatch.mistake]
        suspects = [m for m in (*known.values(), NO_RETURN) if self._makes(m, first, run_of(first))]
        if suspects:
            runs = {number: run_of(number) for number in range(len(self.cases))}
            failed = {n: run for n, run in runs.items() if n >= first and self._mismatch(n, run)}
            suspects = [m for m in suspects if all(self._makes(m, *f) for f in failed.items())]
            passed = runs.keys() - failed.keys()
            # A few values can agree by chance, unless the mistake also passes where they do.
            telling = sum(_variety(run.value) for run in failed.values() if not run.raised) > 2
            sure = [
                m
                for m in suspects
                if self._passes(m, passed)
                or (m is not NO_RETURN and all(self._shows(m, *f) for f in failed.items()))
            ]
            suspects = sure or [m for m in suspects if telling and m is not NO_RETURN]
        nearly = isinstance(mismatch, WrongValue) and mismatch.nearly
        return suspects[0] if suspects else DIGITS_LOST if nearly else None

    def _passes(self, mistake: Mistake, numbers: set[int]) -> bool:
        """Whether an answer that makes this mistake could be right on these cases."""
        return not numbers or any(
            not any(self._mismatch(n, self._wrong_run(wrong, n)) for n in numbers)
            for wrong in mistake.wrong
        )

    def _makes(self, mistake: Mistake, number: int, run: Run) -> bool:
        """Whether this run is what the mistake gives on that case."""
        if self._shows(mistake, number, run):
            return True
        mistaken = (self._wrong_run(wrong, number) for wrong in mistake.wrong)
        return any(self._alike(run, other) and self._mismatch(number, other) for other in mistaken)

    def _shows(self, mistake: Mistake, number: int, run: Run) -> bool:
        return mistake.explains(run.value, list(self.cases[number].copy().inputs.values()))

    def _wrong_run(self, wrong: Any, number: int) -> Run:
        if (key := (id(wrong), number)) not in self._wrong_runs:
            self._wrong_runs[key] = self._run(wrong, self.cases[number], self.expected[number])
        return self._wrong_runs[key]

    def _alike(self, run: Run, other: Run) -> bool:
        if run.raised or other.raised:
            words = (re.sub(r"\d+", "", describe_error(r.value)) for r in (run, other) if r.raised)
            return next(words) == next(words, None)
        numbers = as_numbers(other.value)
        # Tiny numbers must not all look alike.
        scale = 1 if numbers is None else min(1, np.nan_to_num(np.abs(numbers)).max(initial=0))
        comparison = Comparison(
            max(1e-6, self.comparison.rtol), 1e-9 * scale, self.comparison.ignore
        )
        with suppress(Mismatch):
            comparison.compare(conform(run.value, other.value), other.value)
            if isinstance(other.value, Plot):  # One plot passes for another if it only shows more.
                comparison.compare(other.value, run.value)
            return True
        return False


def drained(value: Any) -> Any:
    """A list in the place of a generator or another iterator, which could be read only once."""
    return list(islice(value, _MOST_YIELDED)) if hasattr(type(value), "__next__") else value


def _variety(value: Any) -> int:
    """How many different items a result holds."""
    numbers = as_numbers(value)
    return size(value if numbers is None else np.unique(numbers))
