"""Checking that an assignment's notebooks give students somewhere to answer."""

from collections.abc import Iterator

from nbgrader import utils

from coursework.assignment.assignment import Assignment, students_modules
from coursework.assignment.regions import Regions
from coursework.assignment.source import SourceNotebook


def find_reading_material(assignment: Assignment) -> list[SourceNotebook]:
    """Return the notebooks without answers or marks, if another notebook has answers."""
    notebooks = assignment.source_notebooks
    unanswerable = [notebook for notebook in notebooks if not _is_answerable(assignment, notebook)]
    if len(unanswerable) == len(notebooks):
        return []
    return [n for n in unanswerable if not any(cell.points for cell in n.source_cells)]


def find_missing_answer_cells(assignment: Assignment) -> Iterator[str]:
    """Yield a fault for each notebook that has no answer cell and is not reading material."""
    solution = Regions.of(assignment.config).solution
    reading_material = find_reading_material(assignment)
    for notebook in assignment.source_notebooks:
        if notebook not in reading_material and not _is_answerable(assignment, notebook):
            yield (
                f"{notebook.path.name} has no answer cell, so students would get every solution "
                f"in it: put each solution between `### {solution.begin}` and `### {solution.end}`."
            )


def _is_answerable(assignment: Assignment, notebook: SourceNotebook) -> bool:
    """Return whether `notebook` has an answer or a marked task, or tests a student's module."""
    solution = Regions.of(assignment.config).solution
    marked_cells = [cell for cell in notebook.source_cells if cell.points]
    return bool(
        notebook.answers
        or any(utils.is_task(cell.cell) for cell in marked_cells)
        or (marked_cells and students_modules(assignment.config, assignment.name))
        # With `enforce_metadata = False`, a solution region needs no label.
        or any(solution.is_in(cell.source) for cell in notebook.model.cells)
    )
