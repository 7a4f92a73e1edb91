"""The core of every check: calling a student's function, stand-ins, mistakes and slips."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from coursework.checks.cases import Case, is_unchanged, quietly
from coursework.checks.comparing import Comparison, Mismatch, WrongValue, conform
from coursework.checks.failure import CheckFailed
from coursework.checks.names import replaced
from coursework.checks.numeric import ATOL, RTOL, as_exact_numbers, as_numbers, cast_if_lossless
from coursework.checks.optional import is_table
from coursework.checks.values import show


@dataclass(frozen=True)
class Mistake:
    """A known mistake. The class report counts its `name`, and the student reads its `hint`."""

    name: str
    hint: str
    shows: Callable[..., object] | None = None
    """Given what came back (or was raised) and then the arguments: is it this mistake?"""
    slip: bool = False
    """The result is otherwise right, which `shows` must confirm. Only the first test to meet a
    slip fails: later ones excuse it, so that it costs marks once."""
    wrong: Sequence[Any] = ()
    """Answers that make this mistake. They recognise it, and the audit tries each of them."""

    def explains(self, value: object, arguments: Sequence[object]) -> bool:
        try:
            with np.errstate(all="ignore"):
                return bool(self.shows and self.shows(value, *arguments))
        except Exception:  # The value does not even have the form that this mistake gives.
            return False


CHANGED_ARGUMENT = Mistake(
    "changed an argument", "The caller still needs its data, so work on a copy or a new array."
)
DIGITS_LOST = Mistake(
    "digits lost",
    "This is close, but not close enough. Rounding, float32, a small added constant or an "
    "iteration that stops early can each do that.",
)
NO_RETURN = Mistake(
    "no return value",
    "The function gave back None. Printing a result is not returning it.",
    lambda value, *_: value is None,
)


def failure(subject: str, expected: str, got: str, mistake: Mistake | None) -> CheckFailed:
    """What the student reads: a line that says what was tried, both values, and any hint."""
    advice = (mistake.name, mistake.hint) if mistake else ()
    return CheckFailed(f"{subject}\nExpected: {expected}\nGot: {got}", *advice)


def describe_error(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


@dataclass(frozen=True)
class Call:
    """One call of a student's function. Each method raises `CheckFailed` or lets the test go on."""

    task: "Task"
    arguments: tuple[Any, ...]
    """The arguments as they were before the call."""
    passed: tuple[Any, ...]
    """The objects that the function was given, as it left them."""
    returned: Any
    value: Any
    """What is being judged: all that was returned, or one of its `parts`."""
    part: str = ""

    @property
    def excused(self) -> bool:
        """Whether the result is right but for a slip that has already cost marks."""
        return any(slip.explains(self.returned, self.arguments) for slip in self.task.charged)

    def fail(self, expected: str, got: str = "", mistake: Mistake | None = None) -> NoReturn:
        """Report the call, what was expected, what came back, and any known mistake behind it."""
        subject = f"{self.part}: " if self.part else ""
        known = (*self.task.mistakes, NO_RETURN)
        mistake = mistake or next(
            (one for one in known if one.explains(self.returned, self.arguments)), None
        )
        if mistake and mistake.slip:
            self.task.charged.append(mistake)
        call = f"Call: {Case(self.arguments).text(self.task.name)}"
        raise failure(call, subject + expected, got or show(self.value), mistake) from None

    def require(
        self, holds: object, expected: str, got: str = "", mistake: Mistake | None = None
    ) -> None:
        """Fail unless a property holds."""
        if not (holds or self.excused):
            self.fail(expected, got, mistake)

    def parts(self, *names: str) -> list["Call"]:
        """The named parts of a returned tuple, each to be judged by itself."""
        unpacks = isinstance(self.value, tuple | list) or getattr(self.value, "ndim", 0) > 1
        if not (unpacks and len(self.value) == len(names)):
            self.fail(f"{len(names)} values, ({', '.join(names)})")
        return [replace(self, value=v, part=n) for n, v in zip(names, self.value, strict=True)]

    def reshaped(self, *shape: int) -> "Call":
        """Overlook axes of length one, for a check that leaves the shape to another check."""
        numbers = as_exact_numbers(self.value)
        if numbers is None or numbers.squeeze().shape != tuple(n for n in shape if n != 1):
            return self
        return replace(self, value=cast_if_lossless(numbers, float).reshape(shape)[()])

    def array(self, *shape: int | None) -> NDArray[np.float64]:
        """The value as numbers of this shape. None is any length, and no shape is one number."""
        return self._require_shape(as_numbers(self.value), shape)

    def _require_shape(
        self, numbers: NDArray[Any] | None, shape: tuple[int | None, ...]
    ) -> NDArray[Any]:
        lengths = str(shape).replace("None", "any")
        wanted = f"an array of shape {lengths}" if shape else "one number"
        if numbers is None:
            self.fail(wanted)
        if numbers.ndim != len(shape) or any(
            length not in (None, actual)
            for length, actual in zip(shape, numbers.shape, strict=True)
        ):
            self.fail(wanted, f"shape {numbers.shape}, {show(self.value)}")
        return numbers

    def equals(self, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> None:
        """Require these numbers: first their type, then their shape, then their values."""
        if self.excused:
            return
        comparison = Comparison(rtol, atol, frozenset({"index"}))
        try:
            if is_table(expected) and is_table(self.value):
                comparison.compare(conform(self.value, expected), expected)
            else:
                numbers = self._require_shape(as_exact_numbers(self.value), np.shape(expected))
                comparison.arrays(numbers, expected)
        except Mismatch as mismatch:
            nearly = isinstance(mismatch, WrongValue) and mismatch.nearly
            self.fail(mismatch.expected, mismatch.got, DIGITS_LOST if nearly else None)

    def leaves_arguments(self) -> None:
        """Require that the arrays and lists that were passed in are as they were."""
        for number, (before, after) in enumerate(zip(self.arguments, self.passed, strict=True), 1):
            if isinstance(before, np.ndarray | list) and not is_unchanged(before, after):
                replace(self, part="").fail(
                    "the arguments as they were",
                    f"argument {number} is now {show(after)}",
                    CHANGED_ARGUMENT,
                )


@dataclass(eq=False)
class Task:
    """The function called `name` in `namespace`, which is the notebook's `globals()`."""

    name: str
    namespace: dict[str, Any] = field(repr=False)
    mistakes: Sequence[Mistake] = ()
    stand_ins: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    """Right versions of other tasks that this one may call, so that one bug costs marks once."""
    charged: list[Mistake] = field(default_factory=list, init=False)
    """The slips that have failed a test."""

    def answer(self) -> Any:
        """What the student has defined under this name."""
        if not callable(function := self.namespace.get(self.name)):
            raise self.undefined()
        return function

    def undefined(self) -> CheckFailed:
        return CheckFailed(
            f"{self.name} is not defined. Check its name, and that its cell runs without error."
        )

    def unwritten(self) -> CheckFailed:
        return CheckFailed(f"{self.name} is not written yet: it raises NotImplementedError.")

    def call(self, *arguments: Any) -> Call:
        """Call the function on copies of the data, so that it cannot spoil a later check."""
        function = self.answer()
        passed = tuple(
            deepcopy(item) if isinstance(item, np.ndarray | list | tuple | dict | set) else item
            for item in arguments
        )
        try:
            with quietly():
                value = function(*passed)
        except NotImplementedError:
            raise self.unwritten() from None
        except Exception as error:
            Call(self, arguments, passed, error, error).fail("a result", describe_error(error))
        return Call(self, arguments, passed, value, value)

    def expect(
        self,
        expected: Any,
        *arguments: Any,
        rtol: float = RTOL,
        atol: float = ATOL,
        unchanged: bool = False,
    ) -> None:
        """Require these numbers for these arguments and, with `unchanged`, arguments left alone."""

        def check() -> None:
            call = self.call(*arguments)
            call.equals(expected, rtol, atol)
            if unchanged:
                call.leaves_arguments()

        self.attempt(check)

    def attempt(self, check: Callable[[], object]) -> None:
        """Run a check with the stand-ins, so that not even an endless loop elsewhere fails it.

        An answer may be right only with the student's own helpers, so one that fails after calling
        a stand-in is tried again with those. If it fails both ways, the first failure stands.
        """
        before, called = list(self.charged), set[str]()
        try:
            with self._standing_in() as called:
                check()
        except CheckFailed as first:
            if not called:
                raise
            # The second try must not be excused the slip that the first has just been charged.
            after, self.charged[:] = list(self.charged), before
            try:
                check()
            except CheckFailed:
                self.charged[:] = after
                raise first from None

    @contextmanager
    def _standing_in(self) -> Iterator[set[str]]:
        """Put the stand-ins in the namespace for a while, and collect the names of those called."""
        called: set[str] = set()

        def watched(name: str) -> Callable[..., object]:
            def stand_in(*arguments: object, **keywords: object) -> object:
                called.add(name)
                return self.stand_ins[name](*arguments, **keywords)

            return stand_in

        with replaced(self.namespace, {name: watched(name) for name in self.stand_ins}):
            yield called
