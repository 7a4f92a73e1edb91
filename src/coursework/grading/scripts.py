"""Turning a repaired notebook into steps for an executor: isolated, or in one process."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.assignment.statements import Statement, as_code
from coursework.execution.job import CellRun, Script, Step
from coursework.grading.mentions import find_inherited_names, find_overwritten_names, free_names
from coursework.grading.name_conflicts import (
    NameConflicts,
    find_name_conflicts,
    has_unknown_effects,
)
from coursework.grading.plan import NotebookPlan
from coursework.grading.sharing import examiner_cells
from coursework.submission.repair import Part, RepairedNotebook

_NOT_SHAREABLE = re.compile(r"ipynb|asyncio|\bawait\b|\.pdf\b")


@dataclass(frozen=True)
class NotebookScript:
    """A script, and the part that each of its steps stands for, if any."""

    script: Script
    parts: list[Part | None]

    def by_part(self, runs: list[CellRun]) -> dict[Part, CellRun]:
        """What a given cell needed or did in the examiner counts as the next test's."""
        found, used, reason = {}, list[str](), ""
        for part, step, run in zip(self.parts, self.script.steps, runs, strict=True):
            if step.access:
                used += run.used
                reason = reason or run.confirmation_reason or step.access.confirmation_reason
                reason = reason or (run.outcome.evidence if run.outcome.stopped else "")
                if part:
                    run.confirmation_reason = reason
                    run.used, used = sorted(set(used)), []
            if part:
                found[part] = run
        return found


def build_isolated_script(
    notebook: RepairedNotebook, plan: NotebookPlan, figures: bool
) -> NotebookScript:
    """The tests go to the examiner. The student's worker gets no text that was not released."""
    pairs = list(_isolated_steps(notebook, plan, figures))
    script = Script([step for step, _ in pairs], None, *_released_steps(notebook.source_notebook))
    return NotebookScript(script, [part for _, part in pairs])


def build_in_process_script(
    notebook: RepairedNotebook, plan: NotebookPlan, figures: bool, last: Part | None = None
) -> NotebookScript:
    """Every cell down to `last`, hidden tests and all, goes to the student's worker."""
    sources = {part: part.source for part in _get_parts_until(notebook, last)}
    return _make_single_worker_script(notebook, plan, sources, figures)


def build_released_script(
    notebook: RepairedNotebook, plan: NotebookPlan, figures: bool
) -> NotebookScript:
    """Every cell goes to the student's worker, without its hidden tests."""
    sources = {part: part.text for part in notebook.numbers}
    return _make_single_worker_script(notebook, plan, sources, figures)


def build_separate_script(
    notebook: RepairedNotebook, plan: NotebookPlan, figures: bool, test: Part
) -> NotebookScript:
    """The student's worker gets `test` and, of other hidden code, only the definitions it needs."""
    parse, sources = notebook.source_notebook.parse, {test: test.source}
    needed = find_inherited_names(parse(test.source))
    for part in reversed(_get_parts_until(notebook, test)[:-1]):
        released = {statement.text for statement in parse(part.text)}
        is_setup, kept = not (part.source_cell and part.source_cell.points), list[Statement]()
        for statement in reversed(parse(part.source)):
            is_call = isinstance(statement.node, ast.Expr)  # In a test with marks, it is a check.
            changed = statement.binds | (statement.changes if is_setup or not is_call else set())
            if is_needed := bool(changed & needed or "*" in changed):
                needed -= find_overwritten_names([statement])
                needed |= free_names([statement]) if part.has_secrets else set()
            if is_needed or statement.text in released:
                kept.insert(0, statement)
        sources[part] = as_code(kept) if part.has_secrets else part.text
    script = _make_single_worker_script(notebook, plan, dict(reversed(sources.items())), False)
    *earlier, last = zip(script.parts, script.script.steps, strict=True)
    steps = [replace(step, carry_on=True) if p and p.has_secrets else step for p, step in earlier]
    steps.append(replace(last[1], figures=figures))
    return replace(script, script=replace(script.script, steps=steps))


def find_conflicts(notebook: RepairedNotebook, plan: NotebookPlan) -> dict[Part, NameConflicts]:
    """Return `find_name_conflicts` for the isolated script of `notebook`."""
    return find_name_conflicts(notebook, plan, _statements_to_repeat(notebook, plan))


def _get_parts_until(notebook: RepairedNotebook, last: Part | None) -> list[Part]:
    return list(notebook.numbers)[: notebook.numbers[last] if last else None]


def _make_single_worker_script(
    notebook: RepairedNotebook, plan: NotebookPlan, sources: dict[Part, str], figures: bool
) -> NotebookScript:
    steps = [
        replace(_step(notebook, part, source, figures), guarded=not part.by_student)
        for part, source in sources.items()
    ]
    script = Script(steps, plan.kernel, *_released_steps(plan.notebook))
    return NotebookScript(script, list(sources))


def _isolated_steps(
    notebook: RepairedNotebook, plan: NotebookPlan, figures: bool
) -> Iterator[tuple[Step, Part | None]]:
    examined, order = examiner_cells(plan), notebook.source_notebook.source_cells
    position = {cell: index for index, cell in enumerate(order)}
    tests = [part for part in notebook.numbers if part.source_cell in plan.tests]
    last = position[tests[-1].source_cell] if tests and tests[-1].source_cell else -1
    given = [c for c in order[: last + 1] if c in examined and c not in plan.tests]
    shown = _statements_to_repeat(notebook, plan)
    conflicts, reason = find_name_conflicts(notebook, plan, shown), ""
    # A test that is not isolated runs here too, but only for what it leaves to the cells below.
    shared = {cell for cell, test in plan.tests.items() if test.mode != "isolated"}
    needless = set(takewhile(lambda part: part.source_cell in shared, reversed(notebook.numbers)))
    for part, number in notebook.numbers.items():
        cell = part.source_cell
        # Given cells run in the examiner first, even those that the student has deleted.
        while cell and given and position[given[0]] <= position[cell]:
            opening = given[0] in _opening(notebook.source_notebook)
            code, access = examined[given.pop(0)]
            yield Step(0, code, access, carry_on=True, figures=False, opening=opening), None
        if cell not in plan.tests or cell is None:
            if part.by_student and not part.blank and has_unknown_effects(part, notebook):
                reason = f"cell {number} binds unseen names, patches a module or tests identity"
            yield _step(notebook, part, part.text, figures), part
            continue
        code, access = examined[cell]
        if names := conflicts[part].names:
            reason = f"the tests and the student's code both use the name {min(names)}"
        access = replace(access, confirmation_reason=access.confirmation_reason or reason)
        skipped = plan.tests[cell].too_slow or part in needless
        yield Step(number, "" if skipped else code, access, figures=figures), part
        if any(not statement.needs.isdisjoint(access.read) for statement in shown[part]):
            reason = f"cell {number} uses the student's code in both workers"
        if repeated := as_code(shown[part]):
            yield replace(_step(notebook, part, repeated, False), carry_on=True), None


def _statements_to_repeat(
    notebook: RepairedNotebook, plan: NotebookPlan
) -> dict[Part, list[Statement]]:
    """For each test, its visible statements whose results the notebook's other cells rely on."""
    examined, wanted, repeated = examiner_cells(plan), set[str](), {}
    for part in reversed(notebook.numbers):
        test = part.source_cell if part.source_cell in plan.tests else None
        kept = repeated[part] = list[Statement]()
        wanted -= set(examined[test][1].lent) if test else set()
        for statement in reversed(notebook.source_notebook.parse(part.text)):
            if not test or statement.is_import or statement.binds & wanted:
                kept.insert(0, statement)
                wanted -= statement.binds if statement.is_unconditional else set()
                wanted |= statement.needs | statement.defers
    return repeated


def _step(notebook: RepairedNotebook, part: Part, source: str, figures: bool) -> Step:
    """A step for the student's worker."""
    found = notebook.source_notebook.parse(source)
    number = notebook.numbers[part]
    is_unedited = bool(part.source_cell and source == part.source_cell.released)
    return Step(
        number,
        source,
        by_student=part.by_student,
        carry_on=part.by_student and not part.blank,
        definitions=tuple(s.text for s in found if s.is_import or s.is_definition or s.is_constant),
        figures=figures,
        opening=is_unedited and _opening(notebook.source_notebook).get(part.source_cell) == number,
    )


@lru_cache(maxsize=64)
def _opening(source: SourceNotebook) -> dict[SourceCell | None, int]:
    """The given cells above the first answer or test, with their numbers.

    One that may run another notebook or use the event loop is not among them, nor any below it.
    """
    code = (cell for cell in source.source_cells if cell.kind == "code")
    given = takewhile(
        lambda cell: (
            cell.role in ("plain", "locked")
            and not (cell.has_secrets or _NOT_SHAREABLE.search(cell.released))
        ),
        code,
    )
    return {cell: number for number, cell in enumerate(given, 1)}


@lru_cache(maxsize=64)
def _released_steps(source: SourceNotebook) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    """The opening cells, and all the given cells, as every student has been handed them."""
    code = (cell for cell in source.source_cells if cell.kind == "code")
    given = tuple(
        Step(number, cell.released, by_student=not cell.fixed, guarded=cell.fixed)
        for number, cell in enumerate(code, 1)
        if cell.role in ("plain", "locked")
    )
    return given[: len(_opening(source))], given
