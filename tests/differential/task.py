"""A generated task: a provided cell, a reference solution, hidden tests and candidate answers."""

import re
from dataclasses import dataclass, replace

from differential.source_code import define_function, define_function_in_random_style, join_lines

# Generators use these global names. `add_name_suffix` makes them unique within a notebook.
TASK_SCOPED_NAMES = re.compile(
    r"\b(solve|Solver|answer|helper|Helper|state|provided\w*|Provided\w*)\b"
)
BROKEN_BODIES = [
    "raise NotImplementedError()",
    "pass",
    "return 0",
    "return []",
    "return reslt",
    "return 'TODO' + 1",
]


@dataclass(frozen=True)
class Task:
    """`correct` and `incorrect` give only the intent of an answer: the oracle gives its verdict.

    The first item of `correct` is the reference solution. `incorrect` answers have a subtle error,
    and `broken` answers an obvious one.
    """

    provided: str
    tests: list[str]
    correct: list[str]
    incorrect: list[str]
    broken: list[str]

    @property
    def reference(self):
        return self.correct[0]

    def add_name_suffix(self, suffix):
        """Return a copy with `suffix` appended to each match of `TASK_SCOPED_NAMES`."""

        def rename(source):
            return TASK_SCOPED_NAMES.sub(rf"\g<0>{suffix}", source)

        cell_lists = {
            name: [rename(source) for source in getattr(self, name)]
            for name in ["tests", "correct", "incorrect", "broken"]
        }
        return replace(self, provided=rename(self.provided), **cell_lists)


def make_cell_task(*tests, correct, incorrect, provided="", broken=("solve = Solver = None",)):
    """Return a task with one cell for each of `tests`, whose answers are complete cells."""
    cell_lists = [
        [join_lines(source) for source in sources]
        for sources in [tests, correct, incorrect, broken]
    ]
    return Task(join_lines(provided), *cell_lists)


def make_function_task(rng, parameters, *tests, correct, incorrect, provided=""):
    """Return a task whose answers define `solve(parameters)`.

    An item of `correct` or `incorrect` is an expression, a function body, or a complete cell,
    which is recognized by its own `def solve`. The first item of `correct` must not be a cell.
    """

    def define_answers(bodies):
        return [
            body if "def solve(" in body else define_function_in_random_style(rng, parameters, body)
            for body in bodies
        ]

    return make_cell_task(
        *tests,
        correct=[define_function(parameters, correct[0]), *define_answers(correct)],
        incorrect=define_answers(incorrect),
        provided=provided,
        broken=define_answers(BROKEN_BODIES),
    )
