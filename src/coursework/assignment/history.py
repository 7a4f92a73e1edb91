"""What earlier releases of an assignment asked for.

The previous release is read from the release and solution directories. Before `release` replaces
them, it saves each answer whose definitions changed in `source/.coursework/<assignment>.json`.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import nbformat
from nbformat import NotebookNode

from coursework.assignment.definitions import diff_definitions, find_definitions
from coursework.assignment.labels import grade_id
from coursework.assignment.source import AnswerVersion, SourceCell, SourceNotebook
from coursework.course.files import write_whole
from coursework.course.folder import Course
from coursework.errors import CourseworkError

_History = dict[str, dict[str, list[AnswerVersion]]]
"""Earlier versions by notebook name and `grade_id`."""


@dataclass(frozen=True, eq=False)
class ReleasedCell:
    """A labelled cell of the previous release."""

    grade_id: str
    cell_id: str | None
    is_answer: bool
    points: float
    version: AnswerVersion


def read_previous_release(course: Course, assignment: str, file_name: str) -> list[ReleasedCell]:
    """Return the labelled cells of the notebook `file_name` as last released, or [] if unknown."""
    released, solved = (
        _read_labelled_cells(course.folder(step, assignment) / file_name)
        for step in ("release", "solution")
    )
    previous_cells = []
    for name, cell in (released or solved).items():
        labels = cell.metadata.nbgrader
        solved_cell = solved.get(name) if labels.get("solution") else None
        checksum = labels.get("checksum", "")
        # `nbgrader generate_assignment` replaces the release and leaves an older solution.
        if solved_cell and solved_cell.metadata.nbgrader.get("checksum", checksum) != checksum:
            solved_cell = None
        code = (solved_cell or cell).source if cell.cell_type == "code" else ""
        version = AnswerVersion(
            checksum=checksum, stub=cell.source, code=code, is_solved=bool(solved_cell)
        )
        is_answer, points = bool(labels.get("solution")), float(labels.get("points") or 0)
        previous_cells.append(ReleasedCell(name, cell.get("id"), is_answer, points, version))
    return previous_cells


def pair_cells(
    previous_cells: Sequence[ReleasedCell], notebook: SourceNotebook
) -> dict[SourceCell, ReleasedCell]:
    """Pair the labelled cells of `notebook` with `previous_cells` by `grade_id`, id or code."""
    rules: list[Callable[[ReleasedCell, SourceCell], bool]] = [
        lambda previous, cell: previous.grade_id == cell.grade_id,
        lambda previous, cell: previous.cell_id == cell.cell.get("id", ""),
        lambda previous, cell: (
            diff_definitions(previous.version["code"], cell.model).is_pure_rename
        ),
    ]
    pairs: dict[SourceCell, ReleasedCell] = {}
    unpaired = list(previous_cells)
    for is_match in rules:
        for cell in (cell for cell in notebook.source_cells if cell.grade_id and cell not in pairs):
            if match := next((each for each in unpaired if is_match(each, cell)), None):
                pairs[cell] = match
                unpaired.remove(match)
    return pairs


def attach_history(course: Course, assignment: str, notebook: SourceNotebook) -> SourceNotebook:
    """Return `notebook` with `earlier_versions` set on each code answer."""
    stored = _read_history(_get_history_path(course, assignment)).get(notebook.name, {})
    pairs = pair_cells(read_previous_release(course, assignment, notebook.path.name), notebook)

    def attach_versions(cell: SourceCell) -> SourceCell:
        if cell.role != "answer" or cell.kind != "code" or not notebook.python:
            return cell
        previous = pairs.get(cell)
        versions = stored.get((previous or cell).grade_id) or stored.get(cell.grade_id, [])
        if previous and previous.version not in versions:
            versions = [*versions, previous.version]
        changed_versions = [
            version
            for version in versions
            if find_definitions(version["code"]) != find_definitions(cell.get_code_like(version))
        ]
        return replace(cell, earlier_versions=changed_versions)

    return replace(notebook, source_cells=list(map(attach_versions, notebook.source_cells)))


def save_history(course: Course, assignment: str, notebooks: Sequence[SourceNotebook]) -> None:
    """Store the `earlier_versions` of the cells of `notebooks`. Without any, create no file."""
    history = {
        notebook.name: {
            cell.grade_id: cell.earlier_versions
            for cell in notebook.source_cells
            if cell.earlier_versions
        }
        for notebook in notebooks
    }
    path = _get_history_path(course, assignment)
    if any(history.values()) or path.exists():
        write_whole(path, json.dumps(history, indent=1) + "\n")


def _get_history_path(course: Course, assignment: str) -> Path:
    return course.step("source") / ".coursework" / f"{assignment}.json"


def _read_history(path: Path) -> _History:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_History)
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise CourseworkError(
            f"{path} is not a valid release history ({error}): restore it from version control, "
            "or delete it to discard the names that earlier releases used."
        ) from error


def _read_labelled_cells(path: Path) -> dict[str, NotebookNode]:
    """Return the cells of the generated notebook `path` by `grade_id`, or {} if unreadable."""
    try:
        cells = nbformat.reader.reads(path.read_text("utf-8-sig")).cells
        return {grade_id(cell): cell for cell in cells if grade_id(cell)}
    except Exception:  # nbformat has no single exception class for a damaged file.
        return {}
