"""Which Python names a source notebook defines itself, and which it leaves to the student."""

import ast
from collections.abc import Iterable
from functools import cached_property, lru_cache

from coursework.assignment.definitions import find_definitions
from coursework.assignment.naming import words_in
from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.assignment.statements import Statement, as_code


class SourceNames:
    """What the repairs need to know of a source notebook, worked out once for a class."""

    def __init__(self, source_notebook: SourceNotebook) -> None:
        self.index = {cell: index for index, cell in enumerate(source_notebook.source_cells)}
        self.released: set[str] = set()
        """The text of each statement that students are given."""
        self.statements: set[str] = set()
        """The text of each statement that students are given, and of each hidden test."""
        self.first_mention: dict[str, int] = {}
        """The index of the first cell that defines or reads a name, solutions included."""
        self.given: dict[SourceCell, frozenset[str]] = {}
        """The names that the source defines in each cell, solutions included."""
        self.solved: dict[SourceCell, frozenset[str]] = {}
        """For each answer, the names that its solution sets, temporaries included."""
        self.asked: dict[SourceCell, frozenset[str]] = {}
        """For each answer, the solved names that its tests use."""
        self._asked_by_task: dict[str, list[SourceCell]] = {}

        parse = self._parse = source_notebook.parse
        tested: dict[str, set[str]] = {}
        for cell in self.index:
            if cell.role == "test":
                tested.setdefault(cell.task, set()).update(find_used_names(parse(cell.cell.source)))
        for cell, index in self.index.items():
            self.given[cell] = frozenset()
            if cell.kind != "code":
                continue
            released, graded, model = map(parse, (cell.released, cell.cell.source, cell.model))
            self.released.update(statement.text for statement in released)
            self.statements.update(statement.text for statement in (*released, *graded))
            self.given[cell] = binds((*released, *model))
            if cell.role == "answer":
                self._add_answer(cell, released, model, tested.get(cell.task, set()))
            for name in self.given[cell].union(*(s.needs | s.defers for s in (*graded, *model))):
                self.first_mention.setdefault(name, index)

    @cached_property
    def defined(self) -> frozenset[str]:
        """Every name that the source defines, solutions included."""
        return frozenset().union(*self.given.values())

    @cached_property
    def instructor_code(self) -> list[Statement]:
        """The statements of the tests and the provided cells."""
        cells = (cell for cell in self.index if cell.kind == "code" and cell.role != "answer")
        return [statement for cell in cells for statement in self._parse(cell.cell.source)]

    @cached_property
    def required(self) -> dict[SourceCell, list[str]]:
        """For each answer, the names and `Class.method`s of it that `instructor_code` uses."""
        used_names = set(find_used_names(self.instructor_code))
        words = words_in(as_code(self.instructor_code)) | {"__init__"}
        return {
            answer: [
                name
                for name in find_definitions(answer.model)
                if name in used_names or name.partition(".")[2] in words
            ]
            for answer in self.solved
        }

    @cached_property
    def replaceable(self) -> frozenset[str]:
        """The names that a test may rebind, by assignment or through a string."""
        tests = (cell for cell in self.index if cell.role == "test")
        code = [statement for test in tests for statement in self._parse(test.cell.source)]
        return binds(code).union(*map(_find_strings, code))

    def tested_by(self, cell: SourceCell) -> frozenset[str]:
        """For a test, the names that the answers of its task are asked for above it."""
        answers = self._asked_by_task.get(cell.task, []) if cell.role == "test" else []
        above = (answer for answer in answers if self.index[answer] < self.index[cell])
        return frozenset().union(*(self.asked[answer] for answer in above))

    def _add_answer(
        self,
        answer: SourceCell,
        released: Iterable[Statement],
        model: Iterable[Statement],
        tested: set[str],
    ) -> None:
        stub = {statement.text for statement in released}
        solution = [statement for statement in model if statement.text not in stub]
        changed = frozenset().union(*(s.changes for s in solution)) & binds(released)
        # A source need not hold a solution. Then the stub shows which names are wanted.
        self.solved[answer] = binds(solution) | changed if solution else binds(released)
        self.asked[answer] = self.solved[answer] & {answer.grade_id, answer.task, *tested}
        self._asked_by_task.setdefault(answer.task, []).append(answer)


@lru_cache(maxsize=64)
def source_names(source_notebook: SourceNotebook) -> SourceNames:
    return SourceNames(source_notebook)


def binds(found: Iterable[Statement]) -> frozenset[str]:
    """Every name that these statements bind, imports and stubs included."""
    return frozenset().union(*(statement.binds for statement in found))


def find_used_names(test: Iterable[Statement]) -> Iterable[str]:
    """The names that a test reads, and its strings, since it may look a function up by name."""
    for statement in test:
        yield from statement.needs | statement.defers
        yield from _find_strings(statement)


def _find_strings(statement: Statement) -> Iterable[str]:
    for node in ast.walk(statement.node):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
