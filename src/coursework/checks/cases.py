"""A test case: the inputs of one call, how to run it, and how to write it for a student."""

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from io import StringIO
from typing import Any

import numpy as np

from coursework.checks.optional import is_table
from coursework.checks.values import literal, show

_LONGEST_CALL = 1200  # characters; the feedback page keeps 2,000 of a whole failure


@dataclass(frozen=True)
class Code:
    """An input given as source code, which the feedback shows as it is written.

    It suits a function, as in `Code("lambda x: x % 3")`, or an input too large to print.
    """

    text: str


@dataclass(frozen=True)
class Case:
    """The arguments of one call, or the named inputs of a script that uses the answer."""

    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    script: str = ""
    sources: dict[int | str, str] = field(default_factory=dict)
    """The text of the inputs that were given as `Code`."""

    @property
    def inputs(self) -> dict[int | str, Any]:
        """Every input, by its position from 1 or by its name."""
        return dict([*enumerate(self.arguments, 1), *self.keywords.items()])

    def copy(self) -> "Case":
        return Case(*deepcopy((self.arguments, self.keywords)), self.script, self.sources)

    def run(self, name: str, answer: Any, namespace: dict[str, Any]) -> Any:
        """Call `answer`, or run the script with `answer` under `name` and give its last value."""
        if not self.script:
            return answer(*self.arguments, **self.keywords)
        scope = {**namespace, **self.keywords, name: answer}
        *steps, last = ast.parse(self.script).body
        if not isinstance(last, ast.Expr):
            raise SyntaxError(f"End the script {self.script!r} with the value to compare.")
        exec(compile(ast.Module(steps, []), "<script>", "exec"), scope)
        return eval(compile(ast.Expression(last.value), "<script>", "eval"), scope)

    def text(self, name: str) -> str:
        """One line that a student can paste. Only one too long for the feedback is shortened."""
        text = self._format_call(name, literal)
        return (
            text if len(text) <= _LONGEST_CALL else f"{self._format_call(name, show)}  # shortened"
        )

    def _format_call(self, name: str, format_value: Callable[[Any], str]) -> str:
        shown = {key: self.sources.get(key) or format_value(v) for key, v in self.inputs.items()}
        if self.script:
            return "; ".join([*(f"{key} = {v}" for key, v in shown.items()), self.script])
        listed = (v if isinstance(key, int) else f"{key}={v}" for key, v in shown.items())
        return f"{name}({', '.join(listed)})"


def read_cases(
    given: Iterable[Any], script: str, draws: int, namespace: dict[str, Any]
) -> list[Case]:
    """The cases that a test's inputs stand for, smallest first."""
    cases = []
    for inputs in _generated(given, draws, np.random.default_rng(0)):
        if isinstance(inputs, dict):
            case = Case((), inputs, script)
        elif script:
            raise TypeError("Give a script's inputs by name, as in dict(x=1, y=2).")
        else:
            case = Case(inputs if isinstance(inputs, tuple) else (inputs,))
        cases.append(_evaluated(case, namespace))
    return sorted(cases, key=lambda case: size(case.inputs))


def _generated(given: Iterable[Any], draws: int, rng: np.random.Generator) -> Iterator[Any]:
    """A function of `rng` either yields its cases, or returns one and is called `draws` times."""
    for item in given:
        made = item(rng) if callable(item) else item
        if isinstance(made, Iterator):
            yield from made
        else:
            yield made
            if callable(item):
                yield from (item(rng) for _ in range(draws - 1))


def _evaluated(case: Case, namespace: dict[str, Any]) -> Case:
    sources = {key: value.text for key, value in case.inputs.items() if isinstance(value, Code)}
    values = case.inputs | {key: eval(text, namespace) for key, text in sources.items()}
    arguments = tuple(value for key, value in values.items() if isinstance(key, int))
    return Case(arguments, {key: values[key] for key in case.keywords}, case.script, sources)


def size(value: Any) -> int:
    """How many numbers or other items a value holds."""
    if isinstance(value, np.ndarray) or is_table(value):
        return int(value.size)
    if isinstance(value, dict | list | tuple):
        return sum(map(size, value.values() if isinstance(value, dict) else value))
    return 1


def is_unchanged(before: Any, after: Any) -> bool:
    """Whether data is as it was. Objects other than arrays, tables and containers always are."""
    if isinstance(before, np.ndarray) and before.dtype != object:
        return np.array_equal(before, after, equal_nan=before.dtype.kind in "fc")
    if is_table(before):
        return bool(before.equals(after))
    if isinstance(before, dict):
        return before.keys() == after.keys() and all(
            is_unchanged([value], [after[key]]) for key, value in before.items()
        )
    if isinstance(before, list | tuple | np.ndarray):
        return len(before) == len(after) and all(
            type(old) is type(new) and is_unchanged(old, new)
            for old, new in zip(before, after, strict=True)
        )
    if isinstance(before, set):
        return bool(before == after)
    return not isinstance(before, str | int | float | np.generic) or repr(before) == repr(after)


@contextmanager
def quietly() -> Iterator[None]:
    """Drop what is printed: nbgrader gives no marks to a cell that warns on standard error."""
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        yield
