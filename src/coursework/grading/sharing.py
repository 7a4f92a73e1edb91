"""What the examiner runs of a notebook, and whose each name is when it does.

A name that the model's answers define or change is the student's. Every other name is the
examiner's, which works it out from the given cells, so that no student can alter it. It runs only
the statements that its tests depend on, and so never waits for a figure or an experiment.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from coursework.assignment.source import SourceCell
from coursework.assignment.statements import Statement, as_code
from coursework.execution.job import Access
from coursework.grading import mentions
from coursework.grading.allowlist import find_unproven_code
from coursework.grading.plan import NotebookPlan, TestPlan

_SEES_EVERY_NAME = {"globals", "locals", "vars", "dir", "eval", "exec"}
_DRAWS = re.compile(r"rand|seed|rng", re.IGNORECASE)
_PLOTTING = {"plt", "sns", "pyplot", "pylab"}


@dataclass
class _Names:
    """What is known of a notebook's names at one point in it."""

    students: set[str] = field(default_factory=set)
    answer_functions: set[str] = field(default_factory=set)
    answer_imports: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    given: set[str] = field(default_factory=set)
    """Set by given cells, and so the same in both workers."""
    definitions: set[str] = field(default_factory=set)
    """The instructor's functions and classes."""
    derived: set[str] = field(default_factory=set)
    """Worked out from the student's answers."""
    generators: set[str] = field(default_factory=set)
    """Given random generators. They stay the examiner's, or a student could choose their draws."""
    editable: set[str] = field(default_factory=set)
    """Given, but perhaps meant to be changed: all but read-only functions and constants."""
    uses: dict[str, frozenset[str]] = field(default_factory=lambda: defaultdict(frozenset))
    """For each of the instructor's names, those that using it may read."""

    def copy(self) -> "_Names":
        return _Names(*(value.copy() for value in vars(self).values()))

    def reached_from(self, names: Iterable[str]) -> set[str]:
        """These names, and all that the instructor's functions among them may read."""
        reached, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += () if name in self.students else self.uses.get(name, ())
        return reached | self.students if reached & _SEES_EVERY_NAME else reached

    def pass_answer(self, statement: Statement) -> None:
        if statement.is_import:
            self.answer_imports |= statement.binds - self.imports
            self.students -= statement.binds
            return
        unowned = self.imports | self.answer_imports | self.generators
        changed = statement.binds | (statement.changes - unowned)
        self.students |= changed
        self.given -= changed
        if statement.is_definition or statement.defers or "lambda" in statement.text:
            self.answer_functions |= statement.binds

    def pass_instructors(self, statement: Statement, cell: SourceCell, lent: set[str]) -> None:
        # A test that swaps one of the student's functions for a while leaves it theirs.
        bound = statement.binds - (self.answer_functions if cell.role == "test" else set())
        self.students -= bound
        self.generators -= bound
        self.generators |= bound if mentions.creates_generator(statement) else set()
        self.answer_imports -= bound if cell.role != "test" else set()
        if statement.is_import:
            self.imports |= bound
            return
        if (statement.needs | statement.defers) & (self.students | self.derived):
            self.derived |= mentions.changed_names(statement) - self.imports
        later = statement.defers | mentions.quoted_names(statement)
        later |= statement.needs & (self.definitions | _SEES_EVERY_NAME)
        for name in (statement.binds | statement.changes) - self.imports:
            self.uses[name] |= later
        self.definitions |= bound if statement.is_definition else set()
        if cell.role == "test":
            self.given -= bound - lent
        else:
            self.given |= bound
            if cell.role == "plain" or not (statement.is_definition or statement.is_constant):
                self.editable |= bound


@lru_cache(maxsize=64)
def get_test_names(plan: NotebookPlan) -> dict[SourceCell, set[str]]:
    """Return, for each test, the names that it reads from the examiner's own earlier cells."""
    sharing, names = _Sharing(plan), {}
    for test in plan.tests:
        code, taken = sharing.code[test], examiner_cells(plan)[test][1].taken
        inherited = mentions.find_inherited_names(code)
        names[test] = sharing.before[test].reached_from(inherited).difference(taken)
    return names


@lru_cache(maxsize=64)
def examiner_cells(plan: NotebookPlan) -> dict[SourceCell, tuple[str, Access]]:
    """The code that the examiner runs in the place of each cell, with what it shares meanwhile."""
    return _Sharing(plan).cells()


class _Sharing:
    def __init__(self, plan: NotebookPlan) -> None:
        self.plan, parse = plan, plan.notebook.parse
        self.code = {
            cell: parse(cell.model if cell.role == "answer" else cell.cell.source)
            for cell in plan.notebook.source_cells
            if cell.kind == "code"
        }
        answers = [found for cell, found in self.code.items() if cell.role == "answer"]
        self.read_by_answers = set().union(*map(mentions.free_names, answers))
        self.read_when_called = {n for found in answers for s in found for n in s.defers}
        instructors = [s for c, found in self.code.items() if c.role != "answer" for s in found]
        imports = [s for found in answers for s in found if s.is_import]
        self.patchable = mentions.patchable(imports + instructors)
        self.import_origins: dict[str, set[str]] = defaultdict(set)
        for name, origin in mentions.iter_import_origins(imports + instructors):
            self.import_origins[name].add(origin)
        self.classes = {s.node.name for s in instructors if isinstance(s.node, ast.ClassDef)}
        self.before: dict[SourceCell, _Names] = {}
        names = _Names()
        for cell, found in self.code.items():
            self.before[cell] = names.copy()
            for statement in found:
                if cell.role == "answer":
                    names.pass_answer(statement)
                else:
                    names.pass_instructors(statement, cell, self.read_by_answers)
        self.only_answered = names.answer_functions.difference(*(s.binds for s in instructors))

    def cells(self) -> dict[SourceCell, tuple[str, Access]]:
        """Walk up from the last test, keeping what the cells below are still in want of."""
        cells: dict[SourceCell, tuple[str, Access]] = {}
        wanted: set[str] = set()
        for cell, found in reversed(self.code.items()):
            names = self.before[cell]
            if cell.role == "test":
                read = names.reached_from(mentions.free_names(found))
                access = self._for_test(cell, read, self.plan.tests[cell])
                cells[cell] = cell.cell.source, access
                wanted |= read.difference(access.taken)
            elif cells and (kept := self._needed(cell, wanted)):
                cells[cell] = as_code(kept), self._for_given(names, kept)
        return cells

    def _needed(self, cell: SourceCell, wanted: set[str]) -> list[Statement]:
        """The statements of a cell that the examiner needs. Updates `wanted` to above the cell."""
        names, kept = self.before[cell], list[Statement]()
        if cell.role == "answer":
            imports = (statement for statement in self.code[cell] if statement.is_import)
            return [s for s in imports if s.is_opaque or s.binds & wanted - names.imports]
        modules = names.imports.union(*(s.binds for s in self.code[cell] if s.is_import))
        for statement in reversed(self.code[cell]):
            changed = mentions.changed_names(statement)
            own = not names.reached_from(statement.needs) & (names.students | names.derived)
            configures = own and statement.changes & (modules - _PLOTTING)  # `sys.path.append(...)`
            draws_first = kept and own and _DRAWS.search(statement.text)
            always = statement.is_import or statement.is_opaque or configures or draws_first
            if always or (changed - modules) & wanted:
                kept.insert(0, statement)
                wanted -= statement.binds if statement.is_unconditional else set()
                wanted |= names.reached_from(mentions.free_names([statement])) - names.students
        return kept

    def _for_given(self, names: _Names, kept: list[Statement]) -> Access:
        read = names.reached_from(mentions.free_names(kept))
        return Access(
            taken=_ordered(read & names.students),
            read=_ordered(read & names.students),
            optional=self._optional(read - names.students, self.plan.permitted),
            given=_ordered(read & names.given),
            patchable=self.patchable,
            permitted=self.plan.permitted,
            test=False,
        )

    def _for_test(self, cell: SourceCell, read: set[str], test: TestPlan) -> Access:
        names, found = self.before[cell], self.code[cell]
        students = set(names.students)
        if test.stateful:
            used = self.read_by_answers - (names.definitions - self.classes)
            students |= (used | (names.derived - names.definitions) | test.also_taken) & names.given
        if test.unchecked:
            students |= names.editable & names.given
        students -= names.generators - names.students
        mentioned = read.union(*(s.binds for s in found))
        # A test may put a right function in the place of any answer, even one further down.
        functions = (names.answer_functions & students) | (self.only_answered & read)
        taken = (read & students) | functions | mentions.names_ruled_out(found)
        lent = functions | (mentioned & self.read_by_answers)
        taken |= lent & students
        return Access(
            taken=_ordered(taken),
            read=_ordered(read & taken),
            optional=self._optional(read - taken, test.permitted, test.unchecked),
            imported=_ordered(read & names.answer_imports if test.stateful else ()),
            given=_ordered((read & names.given) - taken),
            lent=_ordered(lent - names.imports - names.answer_imports),
            live=_ordered(mentioned & (self.read_when_called - names.imports)),
            patchable=self.patchable,
            permitted=test.permitted,
            provided_classes=_ordered(self.classes & names.given),
            moves_objects=test.moves_objects or test.unchecked,
            confirmation_reason=self._find_confirmation_reason(cell, read, taken) or "",
            files=test.stateful or test.files,
            pyplot=mentions.uses_figures(found) or (test.stateful and bool(read & _PLOTTING)),
        )

    def _find_confirmation_reason(
        self, test: SourceCell, read: set[str], taken: set[str]
    ) -> str | None:
        """Return what `test`, with the given code that it calls, does outside the allowlist."""
        names, own_code = self.before[test], self.code[test]
        earlier = [
            (c, s) for c in takewhile(lambda c: c is not test, self.code) for s in self.code[c]
        ]
        given = [statement for cell, statement in earlier if cell.role not in ("answer", "test")]
        if any(statement.is_opaque for statement in given):
            return "a given cell defines names that cannot be seen"
        inherited = mentions.find_inherited_names(own_code)
        results = (names.derived - names.definitions - names.given - taken) & inherited
        if results:
            return f"{min(results)} holds a result from an earlier test"
        functions = [
            statement
            for statement in given
            if statement.binds & (read - taken)
            and (statement.is_definition or "lambda" in statement.text)
        ]
        student_names = taken | names.derived
        return find_unproven_code([*functions, *own_code], self.import_origins, student_names)

    @staticmethod
    def _optional(
        read: set[str], permitted: tuple[str, ...] | None, unchecked: bool = False
    ) -> tuple[str, ...]:
        """A name that the examiner lacks is the student's only if it was for the model too."""
        every = permitted is None or unchecked
        return _ordered(name for name in read if every or f"name {name}" in (permitted or ()))


def _ordered(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names))
