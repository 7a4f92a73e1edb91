"""The assignment as students have it, for telling them at once how its visible checks went."""

from copy import deepcopy
from dataclasses import replace

from coursework.assignment.assignment import Assignment
from coursework.assignment.source import SourceCell
from coursework.course.settings import read_settings
from coursework.records.result import Key

_SHARE_OF_TIME = 1 / 8  # of a notebook's limit, since Gradescope's own covers both runs


def tests_of(assignment: Assignment) -> dict[Key, SourceCell]:
    return {
        (notebook.name, cell.grade_id): cell
        for notebook in assignment.source_notebooks
        for cell in notebook.source_cells
        if cell.role == "test"
    }


def visible_checks(assignment: Assignment) -> set[Key]:
    """The test cells that have code in the release."""
    return {
        (notebook.name, cell.grade_id)
        for notebook in assignment.source_notebooks
        for cell in notebook.source_cells
        if cell.role == "test" and notebook.parse(cell.released)
    }


def without_hidden_tests(assignment: Assignment) -> Assignment:
    """A copy in which every cell has only its released text, so a run of it can leak nothing."""
    notebooks = [
        replace(notebook, source_cells=list(map(_as_released, notebook.source_cells)))
        for notebook in assignment.source_notebooks
    ]
    config = deepcopy(assignment.config)
    seconds = read_settings(config).notebook_seconds * _SHARE_OF_TIME
    config.Coursework.notebook_seconds = max(seconds, 1)
    data = assignment.public_data
    return replace(
        assignment, source_notebooks=notebooks, config=config, data=data, private_files=frozenset()
    )


def _as_released(source_cell: SourceCell) -> SourceCell:
    if not source_cell.has_secrets:
        return source_cell
    cell = deepcopy(source_cell.cell)
    cell.source = source_cell.released
    return replace(source_cell, cell=cell, model=source_cell.released)
