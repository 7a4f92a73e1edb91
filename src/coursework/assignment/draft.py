"""A source notebook as its author has it: reading it, labelling it, and saving the labels."""

from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.nbgraderformat import MetadataValidator

from coursework.assignment.faults import cell_faults, repeated_ids
from coursework.assignment.labels import label_cells
from coursework.assignment.pairing import latest, paired_files
from coursework.assignment.regions import Regions
from coursework.course.files import copy_files, write_whole
from coursework.errors import CourseworkError


class Draft:
    """The latest text of one source notebook, labelled in memory. Only `save` changes a file."""

    def __init__(self, path: Path, regions: Regions) -> None:
        self.path, self.regions = path, regions
        try:
            self._saved = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8-sig")), 4)
            MetadataValidator().upgrade_notebook_metadata(self._saved)
            self.pairs = paired_files(path, self._saved)
            self.notebook = latest(path, deepcopy(self._saved), self.pairs)
        except CourseworkError:
            raise
        except Exception as error:  # nbformat and jupytext have no one class for a damaged file.
            raise CourseworkError(
                f"{path} cannot be read as a notebook ({first_line(error)}): open it in Jupyter "
                "and save it again, or move it out of the folder."
            ) from error
        self.written_cells = list(self.notebook.cells)
        before = [deepcopy(cell.metadata) for cell in self.written_cells]
        self.unlabelled = label_cells(self.notebook, regions)
        """The cells that could not be labelled, each with the reason."""
        unchanged = {
            id(c) for c, m in zip(self.written_cells, before, strict=True) if c.metadata == m
        }
        self.relabelled = [cell for cell in self.notebook.cells if id(cell) not in unchanged]

    def faults(self) -> list[str]:
        """All that stops nbgrader from releasing it, in order, each with its cell's number."""
        cells = self.notebook.cells
        found = [(cell, fault) for cell in cells for fault in cell_faults(cell, self.regions)]
        explained = {id(cell) for cell, _ in found}
        found += [pair for pair in self.unlabelled if id(pair[0]) not in explained]
        numbered = [(self._number(cell), fault) for cell, fault in (*found, *repeated_ids(cells))]
        return [f"Cell {number} of {self.path.name} {fault}." for number, fault in sorted(numbered)]

    def save(self, backups: Path) -> list[Path]:
        """Write new labels, and bring paired files level. Returns the files that were written.

        Each is first copied to `backups`, in case both files of a pair had been edited.
        """
        if not self.relabelled and not self.pairs:
            return []
        notebook, texts = self.notebook, {}
        if self.relabelled or _inputs(notebook) != _inputs(self._saved):
            notebook.metadata.get("jupytext", {}).pop("text_representation", None)
            texts[self.path] = nbformat.v4.writes(notebook) + "\n"
        for pair in self.pairs:
            if _inputs(pair.read(deepcopy(notebook))) != _inputs(notebook):
                texts[pair.path] = pair.text_of(notebook)
        copy_files({path.name: path for path in texts}, backups)
        for path, text in texts.items():
            mode = path.stat().st_mode
            write_whole(path.resolve(), text)
            path.chmod(mode)
        if texts:
            for pair in self.pairs:  # Jupyter will not open a notebook that is newer than its text.
                pair.path.touch()
        return list(texts)

    def _number(self, cell: NotebookNode) -> int:
        """Its place as the author sees it, counting from 1. An added cell has its question's."""
        written, number = set(map(id, self.written_cells)), 0
        for other in self.notebook.cells:
            number += id(other) in written
            if other is cell:
                break
        return number


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _inputs(notebook: NotebookNode) -> list[object]:
    return [(c.cell_type, c.source.strip(), c.metadata.get("nbgrader")) for c in notebook.cells]
