"""Describing how a source differs from its previous release, in what affects students' marks."""

from collections.abc import Iterator

from coursework.assignment.assignment import Assignment
from coursework.assignment.definitions import diff_definitions
from coursework.assignment.history import ReleasedCell, pair_cells, read_previous_release
from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.course.folder import Course
from coursework.submission.source_names import source_names


def describe_changes(course: Course, assignment: Assignment) -> Iterator[str]:
    """Yield a phrase for each change since the release on disk. A first release has none."""
    release_directory = course.folder("release", assignment.name)
    previous_files = {path.name for path in release_directory.glob("*.ipynb")}
    current_files = {notebook.path.name for notebook in assignment.source_notebooks}
    if previous_files:
        yield from (f"added {name}" for name in sorted(current_files - previous_files))
        removed_files = previous_files - current_files - assignment.data.keys()
        yield from (f"removed {name}" for name in sorted(removed_files))
    for notebook in assignment.source_notebooks:
        if previous_cells := read_previous_release(course, assignment.name, notebook.path.name):
            suffix = f" in {notebook.path.name}" if len(current_files) > 1 else ""
            changes = dict.fromkeys(_describe_notebook(notebook, previous_cells))
            yield from (change + suffix for change in changes)


def _describe_notebook(
    notebook: SourceNotebook, previous_cells: list[ReleasedCell]
) -> Iterator[str]:
    pairs = pair_cells(previous_cells, notebook)
    for cell, previous in pairs.items():
        if cell.kind == "code" and cell.role != "test" and notebook.python:
            yield from _describe_definitions(notebook, cell, previous)
        if (points := cell.points or 0) != previous.points:
            yield f"marks of {cell.grade_id} from {previous.points:g} to {points:g}"
    for cell in notebook.source_cells:
        if cell not in pairs and (cell.role == "answer" or cell.points):
            yield f"added {_name_cell(cell.grade_id, cell.role == 'answer', cell.points)}"
    for previous in previous_cells:
        if previous not in pairs.values() and (previous.is_answer or previous.points):
            yield f"removed {_name_cell(previous.grade_id, previous.is_answer, previous.points)}"


def _describe_definitions(
    notebook: SourceNotebook, cell: SourceCell, previous: ReleasedCell
) -> Iterator[str]:
    """Yield the changed definitions of `cell`, omitting the temporary variables of a solution."""
    diff = diff_definitions(previous.version["code"], cell.get_code_like(previous.version))
    public_names = source_names(notebook).required.get(cell, list(diff.current))
    for old, new in diff.renames.items():
        if new in public_names or diff.current[new] is not None:
            yield f"renamed {old} to {new}"
    for name, (old_parameters, new_parameters) in diff.changed_signatures.items():
        yield f"{name}({', '.join(old_parameters)}) is now {name}({', '.join(new_parameters)})"
    added_names = [name for name in diff.added_names if name in public_names]
    yield from (f"added {name}" for name in added_names)
    for name in diff.removed_names:
        if added_names or cell.role != "answer" or diff.previous[name] is not None:
            yield f"removed {name}"


def _name_cell(grade_id: str, is_answer: bool, points: float | None) -> str:
    name = f"{'task' if is_answer else 'test'} {grade_id}"
    return f"{name} (worth {points:g})" if points else name
