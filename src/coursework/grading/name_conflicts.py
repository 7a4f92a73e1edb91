"""Finds the names that would have another value in one namespace than in the two workers' own.

That happens when a student rebinds a name that a test reads, such as `sum`, or when a hidden test
rebinds a global that the student's code reads. A binding is identified by its statement's text.
"""

import ast
import builtins
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from coursework.assignment.source import SourceCell
from coursework.assignment.statements import MAX_ANALYSED, Statement, bound
from coursework.grading import mentions
from coursework.grading.allowlist import compares_identity
from coursework.grading.plan import NotebookPlan
from coursework.grading.sharing import examiner_cells, get_test_names
from coursework.submission.repair import Part, RepairedNotebook

Bindings = dict[str, str]


@dataclass(frozen=True)
class NameConflicts:
    """The conflicting names at one test."""

    names: set[str]
    accidental: set[str]
    """Those that the student has set. A test may set the others on purpose, to ban a function."""


def find_name_conflicts(
    notebook: RepairedNotebook, plan: NotebookPlan, repeated: Mapping[Part, Sequence[Statement]]
) -> dict[Part, NameConflicts]:
    """Return the conflicting names for each test of `notebook`.

    `repeated` holds, for each test, the statements that the student's worker runs too.
    """
    parse, expected = notebook.source_notebook.parse, _get_expected_bindings(plan)
    shared: Bindings = {}
    in_student_worker: Bindings = {}
    read_when_called: set[str] = set()
    set_when_called: set[str] = set()
    misread: set[str] = set()
    own_names: set[str] = set()
    conflicts = {}

    def find_misread(names: Iterable[str]) -> set[str]:
        return {name for name in names if shared.get(name) != in_student_worker.get(name)}

    for part in notebook.numbers:
        if (cell := part.source_cell) is None or cell not in plan.tests:
            given_names = bound(parse(cell.model)) if cell else frozenset()
            own_names |= bound(parse(part.text)) - given_names
            for statement in parse(part.text):
                misread |= find_misread(statement.needs)
                read_when_called |= statement.defers
                set_when_called |= _find_declared_globals(statement)
                shared |= (bindings := _get_bindings(statement))
                in_student_worker |= bindings
            continue
        rebound = {name for name, text in expected[cell].items() if shared.get(name) != text}
        for statement in parse(part.source):
            shared |= _get_bindings(statement)
        access = examiner_cells(plan)[cell][1]
        in_student_worker |= {name: shared[name] for name in access.lent if name in shared}
        if untracked := set_when_called.difference(access.taken):
            rebound |= untracked & (expected[cell].keys() | bound(parse(part.source)))
        names = rebound | misread | find_misread(read_when_called)
        conflicts[part] = NameConflicts(names, rebound | (names & own_names))
        for statement in repeated[part]:
            in_student_worker |= _get_bindings(statement)
    return conflicts


def has_unknown_effects(part: Part, notebook: RepairedNotebook) -> bool:
    """Return True if the student's cell `part` may bind unseen names, or act on shared objects.

    That is a patch of a module, or a test of identity or exact type, which an argument may fail.
    """
    parse = notebook.source_notebook.parse
    released = {s.text for s in parse(part.source_cell.released)} if part.source_cell else set()
    statements = (s for s in parse(part.text) if s.text not in released)
    return len(part.text) > MAX_ANALYSED or any(map(_has_unknown_effect, statements))


@lru_cache(maxsize=64)
def _get_expected_bindings(plan: NotebookPlan) -> dict[SourceCell, dict[str, str | None]]:
    """Return, for each test, the test worker's binding of each name that it reads from there."""
    bindings: Bindings = {}
    expected = {}
    for cell in plan.notebook.source_cells:
        if cell in plan.tests:
            names = (n for n in get_test_names(plan)[cell] if n in bindings or hasattr(builtins, n))
            expected[cell] = {name: bindings.get(name) for name in names}
        code = cell.model if cell.role == "answer" else cell.cell.source
        for statement in plan.notebook.parse(code) if cell.kind == "code" else ():
            if cell.role != "answer" or statement.is_import:
                bindings |= _get_bindings(statement)
    return expected


@lru_cache(maxsize=4096)
def _get_bindings(statement: Statement) -> Bindings:
    origins = dict(mentions.iter_import_origins([statement])) if statement.is_import else {}
    return {name: origins.get(name, statement.text) for name in statement.binds}


@lru_cache(maxsize=4096)
def _find_declared_globals(statement: Statement) -> frozenset[str]:
    declarations = (node for node in ast.walk(statement.node) if isinstance(node, ast.Global))
    return frozenset(name for node in declarations for name in node.names)


@lru_cache(maxsize=4096)
def _has_unknown_effect(statement: Statement) -> bool:
    global_names = statement.needs | statement.defers
    for node in ast.walk(statement.node):
        is_assigned = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
        # `np.sum = ...` counts, but not an attribute of a parameter such as `self`.
        if is_assigned and ast.unparse(node).partition(".")[0] in global_names:
            return True
        if compares_identity(node):
            return True
    return statement.is_opaque or "type" in statement.defers  # It tells a proxy from a function.
