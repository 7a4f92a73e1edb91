"""Finds the source's files that only hidden tests may open, such as held-out labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from coursework.assignment.assignment import Assignment, list_hand_out_patterns
from coursework.assignment.handouts import find_used_files, has_name, is_allowed, is_private
from coursework.course.settings import read_settings
from coursework.grading.grader import Grader
from coursework.grading.planning import make_first_plan
from coursework.grading.scripts import (
    NotebookScript,
    build_in_process_script,
    build_released_script,
)
from coursework.grading.unsolved import is_unsolved
from coursework.submission.repair import RepairedNotebook, filled_in

_LINK = re.compile(r"\]\([^)]*\)|(?:src|href)=\S+")


def resolve_private_files(grader: Grader) -> Grader:
    """Return `grader` with the `private_files` of its assignment set, unless they already are."""
    assignment = grader.assignment
    if assignment.private_files is not None:
        return grader
    return replace(grader, assignment=assignment.with_private_files(_find_private_files(grader)))


def _find_private_files(grader: Grader) -> frozenset[str]:
    """Return the files in `private/`, and those that nothing but a hidden test names or opens.

    The reference solution is run only if there are files that no released code or answer names.
    """
    assignment = grader.assignment
    private = frozenset(filter(is_private, assignment.data))
    candidates, named = _find_candidates(assignment)
    if not candidates:
        return private
    plan = make_first_plan(assignment)
    grader = replace(grader, assignment=assignment.with_private_files(private), plan=plan)
    notebooks = [filled_in(each, each.answers) for each in assignment.source_notebooks]
    plans = [grader.plan.notebooks[each.source_notebook] for each in notebooks]
    pairs = list(zip(notebooks, plans, strict=True))
    opened = _record_opened_files(
        grader, notebooks, [build_in_process_script(*p, False) for p in pairs]
    )
    candidates &= (named | opened.keys()) - {name for name in opened if opened[name]}
    if candidates:
        scripts = [build_released_script(*pair, False) for pair in pairs]
        candidates -= _record_opened_files(grader, notebooks, scripts).keys()
    return private | candidates


def find_named_private_files(assignment: Assignment) -> frozenset[str]:
    """Return the private files of `assignment` that are known without running any code."""
    candidates, named = _find_candidates(assignment)
    return frozenset(filter(is_private, assignment.data)) | (candidates & named)


def _find_candidates(assignment: Assignment) -> tuple[set[str], set[str]]:
    """Return the files that no released code or answer uses, and those that hidden tests name."""
    cells = [(n, cell) for n in assignment.source_notebooks for cell in n.source_cells]
    code = [cell for _, cell in cells if cell.kind == "code"]
    hidden_code = [cell.model for cell in code if cell.has_secrets]
    if not hidden_code:
        return set(), set()
    public_code = [c.released for c in code] + [c.model for c in code if not c.has_secrets]
    public, named = (_find_files(assignment, each) for each in (public_code, hidden_code))
    released_text = "\n".join(cell.released for _, cell in cells)
    check_model = read_settings(assignment.config).check_model
    # Without a reference solution to run, only the task's text shows what an answer needs.
    answers = ((n, cell) for n, cell in cells if cell.role == "answer" and cell.kind == "code")
    if check_model and not any(is_unsolved(cell, n) for n, cell in answers):
        released_text = " ".join(_LINK.findall(released_text))
    patterns = list_hand_out_patterns(assignment.config, assignment.name)
    candidates = {
        name
        for name in assignment.data.keys() - public
        if not (is_private(name) or is_allowed(name, patterns) or has_name(released_text, name))
    }
    return candidates, named


def _find_files(assignment: Assignment, code: Iterable[str]) -> set[str]:
    named, modules = find_used_files(list(code), assignment.data)
    return named | modules


def _record_opened_files(
    grader: Grader, notebooks: Sequence[RepairedNotebook], scripts: list[NotebookScript]
) -> dict[str, bool]:
    """Run `scripts`, and return for each file that they open whether an answer's code does."""
    all_runs = grader.submit(
        notebooks, scripts, "model", grader.assignment.data, in_process=True, records_files=True
    )
    opened: dict[str, bool] = {}
    for run in (run for runs in all_runs for run in runs.values()):
        opened |= {name: flag or opened.get(name, False) for name, flag in run.opened_files.items()}
    return opened
