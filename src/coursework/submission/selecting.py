"""Deciding which of a student's files is which notebook of the assignment.

A file is known by its content, since names change on the way in. Where that leaves a doubt, the
submission is not graded, and the message says what to ask the student for.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from coursework.assignment.source import SourceNotebook
from coursework.assignment.statements import bound
from coursework.course.files import Files
from coursework.errors import NotGradable
from coursework.submission.reading import Cell, read_cells

MAX_NOTEBOOKS = 50
_CLEARLY = 1.5  # How much more like another notebook a file must be, to be taken for that one.
_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_RENAMED_BY_BROWSERS = (".json", ".txt", "")


@dataclass(frozen=True)
class SubmittedNotebook:
    """A notebook as it was handed in."""

    name: str
    """The file's path within the submission."""
    cells: list[Cell]

    @cached_property
    def traits(self) -> set[tuple[str, str]]:
        return _traits((cell.grade_id, cell.text) for cell in self.cells)


class Selector:
    """Selects the notebooks of one assignment from any number of submissions."""

    def __init__(self, source_notebooks: Sequence[SourceNotebook], others: Iterable[Path]) -> None:
        """`others` are the course's other notebooks, which a student may hand in by mistake."""
        self._traits = {
            source: _traits((s.grade_id, s.released) for s in source.source_cells)
            for source in source_notebooks
        }
        self._others = {}
        for path in others:
            with suppress(NotGradable):
                name = f"{path.parent.name}/{path.name}"
                self._others[name] = SubmittedNotebook(name, read_cells(path, name)).traits

    def select(self, files: Files) -> dict[SourceNotebook, SubmittedNotebook]:
        """The student's version of each notebook that they handed in. Raises `NotGradable`."""
        versions: dict[SourceNotebook, list[SubmittedNotebook]] = {
            source_notebook: [] for source_notebook in self._traits
        }
        problems = {}
        for name in _candidates(files):
            try:
                submitted = SubmittedNotebook(name, read_cells(files[name], name))
                versions[self._identify(submitted)].append(submitted)
            except NotGradable as problem:
                problems[name] = problem
        chosen = {
            source: _only_version(source, found) for source, found in versions.items() if found
        }
        if not chosen and not any(_is_notebook(name) for name in problems):
            listed = f"only {', '.join(list(files)[:5])}" if files else "and no other file"
            raise NotGradable(f"There is no notebook, {listed}: ask for the .ipynb file")
        # A file that is not understood matters if it may be the work that is otherwise absent.
        worked = [source for source, handed in chosen.items() if _typed_texts(source, handed)]
        expected = {source_notebook.path.name for source_notebook in versions}
        for name, error in problems.items():
            if name in expected or (len(worked) < len(versions) and _is_notebook(name)):
                raise error
        return chosen

    def _identify(self, submitted: SubmittedNotebook) -> SourceNotebook:
        """The source notebook that shares most traits with the file. Its name breaks a near tie."""

        def likeness(source_notebook: SourceNotebook) -> float:
            named = PurePosixPath(submitted.name).stem.casefold() == source_notebook.name.casefold()
            return (len(submitted.traits & self._traits[source_notebook]) + 0.1) * (
                _CLEARLY if named else 1
            )

        best = max(self._traits, key=likeness)
        shared = len(submitted.traits & self._traits[best])
        other = max(self._others, key=lambda r: len(submitted.traits & self._others[r]), default="")
        if other and len(submitted.traits & self._others[other]) > max(_CLEARLY * shared, 2):
            raise NotGradable(f"{submitted.name} is another assignment, {other}: ask for this one")
        if not self._resembles(submitted, best):
            raise NotGradable(
                f"{submitted.name} has none of the tasks of {best.path.name}: ask for that notebook"
            )
        return best

    def _resembles(self, submitted: SubmittedNotebook, source_notebook: SourceNotebook) -> bool:
        """Whether the file has enough of this notebook's cells or answers to be graded as it."""

        def share(kind: str) -> float:
            ours = {trait for trait in self._traits[source_notebook] if trait[0] == kind}
            return len(ours & submitted.traits) / len(ours) if ours else 0

        if max(map(share, ("id", "text", "function"))) >= 0.5:
            return True
        answers = {
            source_cell.grade_id: source_cell.names
            for source_cell in source_notebook.source_cells
            if source_cell.role == "answer"
        }
        if labels := {cell.grade_id for cell in submitted.cells if cell.grade_id}:
            return bool(labels & answers.keys())
        names = frozenset().union(*answers.values())
        found = names & bound(
            s for cell in submitted.cells for s in source_notebook.parse(cell.text)
        )
        functions = {("function", name) for name in names} & self._traits[source_notebook]
        return bool(functions & submitted.traits) or 2 * len(found) >= max(len(names), 1)


def _traits(cells: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """What a notebook is known by: its cells' `grade_id`s and texts, and its functions' names."""
    traits = set()
    for grade_id, text in cells:
        traits |= {("id", grade_id), ("text", text.strip())}
        traits.update(("function", name) for name in _DEFINITION.findall(text))
    return traits - {("id", ""), ("text", "")}


def _is_notebook(name: str) -> bool:
    return ".ipynb" in PurePosixPath(name).name.lower()


def _candidates(files: Files) -> list[str]:
    """The files named as notebooks or, if there are none, those that a browser may have renamed."""
    names = [name for name in files if _is_notebook(name)]
    if len(names) > MAX_NOTEBOOKS:
        raise NotGradable(f"There are over {MAX_NOTEBOOKS} notebooks: remove all but the work")
    renamed = (name for name in files if PurePosixPath(name).suffix.lower() in _RENAMED_BY_BROWSERS)
    return names or list(renamed)[:MAX_NOTEBOOKS]


def _typed_texts(source_notebook: SourceNotebook, submitted: SubmittedNotebook) -> frozenset[str]:
    """The text of each cell that the student added or changed."""
    given = {"", *(source_cell.released.strip() for source_cell in source_notebook.source_cells)}
    return frozenset(cell.text.strip() for cell in submitted.cells if not cell.sealed) - given


def _only_version(
    source_notebook: SourceNotebook, versions: list[SubmittedNotebook]
) -> SubmittedNotebook:
    """Identical copies count as one, and an untouched copy gives way to a worked one."""
    versions = sorted(versions, key=lambda submitted: submitted.name == source_notebook.path.name)
    worked = {
        work: submitted
        for submitted in versions
        if (work := _typed_texts(source_notebook, submitted))
    }
    if len(worked) > 1:
        names = " and ".join(sorted(submitted.name for submitted in worked.values()))
        raise NotGradable(f"{names} hold different work: move away all but the one that counts")
    return next(iter(worked.values()), versions[-1])
