"""A source notebook in its three forms: solved, as the gradebook keeps it, and as released."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypedDict
from urllib.parse import quote

import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from coursework.assignment.draft import Draft, first_line
from coursework.assignment.labels import grade_id
from coursework.assignment.regions import Regions
from coursework.assignment.regions import lines_of as lines_of
from coursework.assignment.statements import Statement, bound, statements
from coursework.assignment.tasks import task_names
from coursework.course.files import copy_files, list_files
from coursework.course.settings import inherited
from coursework.errors import CourseworkError

Role = Literal["answer", "test", "locked", "plain"]


class AnswerVersion(TypedDict):
    """An answer cell as an earlier release had it."""

    checksum: str
    """nbgrader's checksum of the released cell."""
    stub: str
    """The released text."""
    code: str
    is_solved: bool
    """Whether `code` is the reference solution. If False, it equals `stub`."""


@dataclass(frozen=True, eq=False)
class SourceCell:
    """One cell of the source."""

    cell: NotebookNode
    """As the gradebook keeps it: with hidden tests and marking scheme, but no solution."""
    released: str
    """Its text as students get it."""
    model: str
    """Its text as the instructor wrote it."""
    role: Role
    grade_id: str
    kind: str
    task: str = ""
    """The readable name that an answer and its tests share."""
    names: frozenset[str] = frozenset()
    """For an answer, the names that the model solution defines."""
    earlier_versions: Sequence[AnswerVersion] = ()
    """For an answer, its released versions that had other names or signatures, oldest first."""

    @cached_property
    def checksum(self) -> str:
        """nbgrader's checksum of the released cell. The cell must have a `grade_id`."""
        return str(utils.compute_checksum(NotebookNode(self.cell, source=self.released)))

    def get_code_like(self, version: AnswerVersion) -> str:
        """Return the reference solution if `version` has one, and otherwise the released text."""
        return self.model if version["is_solved"] else self.released

    @property
    def fixed(self) -> bool:
        """Whether the instructor's text counts, whatever the student made of it."""
        return self.role in ("test", "locked")

    @property
    def has_secrets(self) -> bool:
        """Whether it is graded with a hidden test or a marking scheme in it."""
        return self.fixed and not same_text(self.cell.source, self.released)

    @cached_property
    def points(self) -> float | None:
        """None for a cell that is not marked."""
        marked = utils.is_grade(self.cell) or utils.is_task(self.cell)
        return float(self.cell.metadata.nbgrader.get("points", 0)) if marked else None


@dataclass(frozen=True, eq=False)
class SourceNotebook:
    """One notebook of an assignment. `source_cells` has an entry for each cell of `released`."""

    path: Path
    source_cells: list[SourceCell]
    model: NotebookNode
    released: NotebookNode
    delimiters: tuple[str, ...] = ()
    """The phrases that begin and end the course's secret regions, such as `BEGIN SOLUTION`."""
    header_cells: int = 0
    """How many of the cells come from the course's header."""

    def place_of(self, source_cell: SourceCell) -> str:
        """Where its author finds a cell, as in "Cell 7 of ps1.ipynb"."""
        number = self.source_cells.index(source_cell) + 1 - self.header_cells
        return f"{f'Cell {number}' if number > 0 else 'The header'} of {self.path.name}"

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def language(self) -> str:
        return _language(self.released)

    @property
    def python(self) -> bool:
        return self.language == "python"

    @cached_property
    def secrets(self) -> frozenset[str]:
        """The lines of solutions, hidden tests and marking schemes that the release lacks."""
        public = {line for cell in self.released.cells for line in lines_of(cell.source)}
        return frozenset(
            line
            for cell in self.model.cells
            for line in lines_of(cell.source)
            if line not in public
        )

    @cached_property
    def answers(self) -> dict[SourceCell, str]:
        """The model solution: the text of each answer cell."""
        return {
            source_cell: source_cell.model
            for source_cell in self.source_cells
            if source_cell.role == "answer"
        }

    def parse(self, text: str) -> tuple[Statement, ...]:
        """The statements of a cell. In any language but Python, nothing is known of them."""
        return statements(text) if self.python else ()


def same_text(first: str, second: str) -> bool:
    return first.strip() == second.strip()


class SourceError(CourseworkError):
    """One or more source notebooks must be corrected. The message has a line for each fault."""

    def __init__(self, faults: list[str], advice: str = "") -> None:
        self.faults = faults
        listed = [f"The source has {len(faults)} faults:", *(f"  {fault}" for fault in faults)]
        super().__init__("\n".join([*(listed if len(faults) > 1 else faults), advice]).rstrip())


def read_source(path: Path, config: Config, root: Path) -> SourceNotebook:
    """Label a notebook and take it through `generate_assignment`'s steps. No file is changed."""
    draft = Draft(path, Regions.of(config))
    if draft.unlabelled:
        raise SourceError(draft.faults())
    try:
        with inside(root):
            model, master, released = _release(deepcopy(draft.notebook), path, config)
    except Exception as error:  # The steps are the course's choice, and raise anything.
        whole = f"nbgrader cannot release {path}: {_cause(error)}."
        raise SourceError(draft.faults() or [whole]) from error
    masters, models = ({grade_id(c): c for c in nb.cells if grade_id(c)} for nb in (master, model))
    solved = [models.get(grade_id(cell), cell) for cell in released.cells]
    source_cells = []
    for cell, solution, task in zip(
        released.cells, solved, task_names(released.cells, solved), strict=True
    ):
        name, role = grade_id(cell), _role(cell)
        _drop_secret_pictures(cell, solution.source)
        source_cell = SourceCell(
            masters.get(name, cell), cell.source, solution.source, role, name, cell.cell_type, task
        )
        if role == "answer" and source_cell.kind == "code" and _language(released) == "python":
            source_cell = replace(source_cell, names=bound(statements(solution.source)))
        source_cells.append(source_cell)
    delimiters = tuple(phrase for r in draft.regions for phrase in (r.begin, r.end))
    header = inherited(config, "IncludeHeaderFooter", "header")
    header_cells = len(nbformat.read(root / header, 4).cells) if header else 0
    return SourceNotebook(path, source_cells, model, released, delimiters, header_cells)


@contextmanager
def inside(folder: Path) -> Iterator[None]:
    """Work in this folder for a while. nbgrader looks for headers in the current one."""
    before = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def _drop_secret_pictures(released: NotebookNode, model: str) -> None:
    """nbgrader removes a solution's text, but leaves the pictures that were pasted into it."""
    for name in list(released.get("attachments", {})):
        links = (f"attachment:{name}", f"attachment:{quote(name)}")
        is_secret = model != released.source and not any(link in released.source for link in links)
        if is_secret:
            del released.attachments[name]


def _cause(error: BaseException) -> str:
    """Why one of nbgrader's steps failed, and what to do."""
    if isinstance(error, CellExecutionError):
        return f"running it for AUTOTEST raised {error.ename}: {error.evalue}. Correct that cell"
    if isinstance(error, FileNotFoundError):
        return f"it needs {error.filename}. Put that back, or correct nbgrader_config.py"
    return f"{first_line(error)}. Correct that in the notebook or in nbgrader_config.py"


def _release(notebook: NotebookNode, path: Path, config: Config) -> tuple[NotebookNode, ...]:
    """The notebook with its solutions, as the gradebook keeps it, and as it is released."""
    notebook.metadata.pop("jupytext", None)  # Students' copies are paired with nothing.
    converter = GenerateAssignment(CourseDirectory(config=config), config=config)
    model = master = None
    is_checked = False
    with TemporaryDirectory() as scratch:
        resources = {"metadata": {"name": path.stem, "path": scratch}, "nbgrader": {}}
        for entry in converter.preprocessors:
            step = import_item(entry) if isinstance(entry, str) else entry
            step = step(parent=converter) if isinstance(step, type) else step
            if isinstance(step, preprocessors.InstantiateTests) and any(
                step.autotest_delimiter in cell.source for cell in notebook.cells
            ):  # It runs the notebook, which may write files.
                copy_files(list_files(path.parent, links=True), Path(scratch))
            if isinstance(step, preprocessors.ClearSolutions):
                model = model or deepcopy(notebook)
            if isinstance(step, preprocessors.SaveCells | preprocessors.ClearHiddenTests):
                master = master or deepcopy(notebook)
            if isinstance(step, preprocessors.SaveCells) or not getattr(step, "enabled", True):
                continue
            if isinstance(step, preprocessors.CheckCellMetadata):
                if not is_checked:  # It is slow, and listed twice.
                    MetadataValidator().validate_nb(notebook)
                is_checked = True
            else:
                notebook, resources = getattr(step, "preprocess", step)(notebook, resources)
    return model or notebook, master or notebook, notebook


def _language(notebook: NotebookNode) -> str:
    last_run_in = notebook.metadata.get("language_info", {}).get("name", "python")
    return str(notebook.metadata.get("kernelspec", {}).get("language", last_run_in)).lower()


def _role(cell: NotebookNode) -> Role:
    if utils.is_solution(cell):
        return "answer"
    if utils.is_grade(cell) and cell.cell_type == "code":
        return "test"
    return "locked" if utils.is_locked(cell) or utils.is_task(cell) else "plain"
