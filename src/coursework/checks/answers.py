"""The kinds of answer that a notebook asks for, each tested against a right answer."""

import inspect
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from coursework.checks.cases import Case, quietly, read_cases
from coursework.checks.comparing import IGNORABLE, Comparison, WrongValue, require
from coursework.checks.judging import SHAPE, Fault, Test, drained
from coursework.checks.numeric import ATOL, RTOL
from coursework.checks.task import CHANGED_ARGUMENT, Call, Mistake, Task, failure

Judge = Callable[..., object]
Names = str | Iterable[str]


class Answer(Task):
    """What the student defines as `name`, with a right answer to compare it with.

    Where more than one result is right, `judge(result, *arguments)`, or a list of such judges,
    replaces the comparison.
    `defer` names the slips that only a test with `also=` marks: "shape", "arguments" or a mistake.
    """

    declared: ClassVar[list["Answer"]] = []
    """Every answer that this process has declared, in order."""
    right: Any

    def __init__(
        self,
        name: str,
        right: Any,
        *,
        judge: Judge | list[Judge] | None = None,
        rtol: float = RTOL,
        atol: float = ATOL,
        ignore: Names = (),
        defer: Names = (),
        convert: bool = True,
        stand_ins: Mapping[str, Callable[..., object]] | None = None,
        namespace: dict[str, Any] | None = None,
    ) -> None:
        namespace = _callers_globals() if namespace is None else namespace
        if callable(right) and namespace.get(name) is right:
            raise ValueError(f"The right {name} has replaced the student's: give it another name.")
        if unknown := _names(ignore) - IGNORABLE:
            raise ValueError(f"Cannot ignore {min(unknown)!r}: choose from {sorted(IGNORABLE)}.")
        earlier: dict[str, Any] = {}
        for other in declared_in(namespace):
            if other.name == name:
                break
            if isinstance(other, Function):
                earlier[other.name] = other.right
        super().__init__(name, namespace, [], earlier if stand_ins is None else stand_ins)
        self.right, self.judge, self.defer = right, judge, _names(defer)
        self.convert = convert
        self.comparison = Comparison(rtol, atol, _names(ignore))
        self.faults: list[Fault] = []
        self.declared.append(self)

    def mistake(
        self, name: str, hint: str, *wrong: Any, shows: Judge | None = None, slip: bool = False
    ) -> Callable[[Any], Any]:
        """Declare a mistake by one or more wrong answers that make it, or decorate one.

        `shows(result, *arguments)` recognises forms of it that give other results. A `slip` is
        otherwise right, so only the first test to meet it fails.
        """
        answers = list(wrong)
        self.mistakes = [*self.mistakes, Mistake(name, hint, shows, slip, answers)]

        def add(answer: Any) -> Any:
            answers.append(answer)
            return answer

        return add

    def _test(
        self,
        cases: list[Case],
        judge: Judge | list[Judge] | None = None,
        rtol: float | None = None,
        atol: float | None = None,
        also: Names = (),
        convert: bool | None = None,
    ) -> None:
        if not cases:
            raise ValueError(f"The test of {self.name} has no inputs: give it some.")
        slips = {"shape": SHAPE, "arguments": CHANGED_ARGUMENT} | {m.name: m for m in self.mistakes}
        if unknown := (self.defer | _names(also)) - slips.keys():
            raise ValueError(f'{min(unknown)!r} is not "shape", "arguments" or a mistake\'s name.')
        usual, judge = self.comparison, judge or self.judge
        comparison = Comparison(
            usual.rtol if rtol is None else rtol, usual.atol if atol is None else atol, usual.ignore
        )
        deferred = [slips[name] for name in self.defer - _names(also)]
        judges = [judge] if callable(judge) else judge or []
        convert = not judges or (self.convert if convert is None else convert)
        with _seeded() if judge else nullcontext():
            test = Test(self, self.right, cases, comparison, judges, convert, deferred)

            def check() -> None:
                if fault := test.first_fault():
                    self.faults.append(fault)
                    raise failure(*self._evidence(fault), fault.got, fault.mistake)

            self.attempt(check)

    def _evidence(self, fault: Fault) -> tuple[str, str]:
        """The line that says what was tried, and what was expected of it."""
        return f"Call: {fault.case.text(self.name)}", fault.mismatch.expected


class Function(Answer):
    """A function. The right versions of functions declared earlier stand in for the student's."""

    def test(self, *inputs: Any, script: str = "", draws: int = 5, **options: Any) -> None:
        """Fail unless the student's function is right on all these inputs.

        Each is a tuple of arguments, a dict of keyword arguments, a lone argument, or a function
        of a seeded `rng` that yields such inputs, or returns one and is called `draws` times.
        The options are `judge`, `rtol`, `atol`, `also`, and `convert=False` to give the judge the
        result just as it was returned.
        """
        self._test(read_cases(inputs, script, draws, self.namespace), **options)

    def call(self, *arguments: Any) -> Call:
        """One more call, for a judge that compares several. A generator's items come as a list."""
        call = super().call(*arguments)
        with quietly():
            return replace(call, value=drained(call.value))


class Class(Answer):
    """A class, tested by short scripts that use it."""

    def test(self, script: str, *inputs: Any, draws: int = 5, **options: Any) -> None:
        """Fail unless the script's last expression has the value that the right class gives.

        The script is statements separated by semicolons. Each input is a dict of the names that it
        reads, or a function of `rng` that makes them. The options are those of `Function.test`.
        """
        self._test(read_cases(inputs or [{}], script, draws, self.namespace), **options)


class Variable(Answer):
    """A value. The feedback never gives the right one, which could simply be copied."""

    def answer(self) -> Any:
        if self.name not in self.namespace:
            raise self.undefined()
        return self.namespace[self.name]

    def test(self, **options: Any) -> None:
        """Fail unless the student's value is right. The options are those of `Function.test`."""
        self._test([Case(script=self.name)], **options)

    def _evidence(self, fault: Fault) -> tuple[str, str]:
        secret = isinstance(fault.mismatch, WrongValue)
        return f"Variable: {self.name}", "another value" if secret else fault.mismatch.expected


class Choice(Variable):
    """A multiple-choice answer, in any case or spelling: "b", "B)", "a, c" or ["c", "a"]."""

    def __init__(
        self,
        name: str,
        right: Any,
        options: Iterable[Any],
        *,
        namespace: dict[str, Any] | None = None,
    ) -> None:
        self.options = [str(option).casefold() for option in options]
        chosen = self._chosen(right)
        if not chosen or chosen - set(self.options):
            raise ValueError(f"The right answer to {name} is not among {self.options}.")
        super().__init__(name, chosen, namespace=namespace)

    def answer(self) -> frozenset[str]:
        value = super().answer()
        chosen = self._chosen(value)
        wanted = f"{self.name} to be chosen from {', '.join(map(repr, self.options))}"
        require(chosen and chosen <= set(self.options), wanted, repr(value)[:300])
        return chosen

    def mistake(
        self, name: str, hint: str, *wrong: Any, shows: Judge | None = None, slip: bool = False
    ) -> Callable[[Any], Any]:
        return super().mistake(name, hint, *map(self._chosen, wrong), shows=shows, slip=slip)

    def _evidence(self, fault: Fault) -> tuple[str, str]:
        return f"Variable: {self.name}", "another choice"

    def _chosen(self, value: Any) -> frozenset[str]:
        if isinstance(value, list | tuple | set | frozenset):
            return frozenset().union(*map(self._chosen, value))
        text = str(value).casefold().strip()
        if text in self.options:
            return frozenset([text])
        words = [word for word in re.findall(r"\w+", text) if word != "and"]
        letters = all(len(option) == 1 for option in self.options)
        return frozenset("".join(words) if letters else words)


def declared_in(namespace: dict[str, Any]) -> list[Answer]:
    return [answer for answer in Answer.declared if answer.namespace is namespace]


def _callers_globals() -> dict[str, Any]:
    """The globals of the nearest code outside this module: the notebook's names."""
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    return frame.f_globals if frame else {}


def _names(names: Names) -> frozenset[str]:
    return frozenset([names] if isinstance(names, str) else names)


@contextmanager
def _seeded() -> Iterator[None]:
    """Give a random answer the same mark each time, wherever its randomness can be seeded."""
    states = np.random.get_state(), random.getstate()
    np.random.seed(0)
    random.seed(0)
    try:
        yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])
