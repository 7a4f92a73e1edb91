"""An assignment as the grader needs it: its source notebooks, and the files that go with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from traitlets.config import Config

from coursework.assignment.handouts import OTHER_NOTEBOOK, Handouts, is_allowed, sort_files
from coursework.assignment.history import attach_history
from coursework.assignment.labels import is_stamped
from coursework.assignment.secrets import Secrets
from coursework.assignment.source import SourceCell, SourceError, SourceNotebook, read_source
from coursework.course.files import Files
from coursework.course.folder import Course
from coursework.course.settings import inherited, read_settings
from coursework.errors import CourseworkError


@dataclass(frozen=True)
class Assignment:
    name: str
    source_notebooks: Sequence[SourceNotebook]
    data: Files
    """The source's other files that grading needs. No copy of a solution is among them, unless
    the notebooks' code uses it."""
    config: Config
    rivals: Sequence[Path] = ()
    """The course's other source notebooks, which a student may hand in by mistake."""
    withheld: Mapping[str, str] = field(default_factory=dict)
    """The source's files that students are not given, each with the reason."""
    needed_secrets: Mapping[str, str] = field(default_factory=dict)
    """Those of `data` that hold a secret, each with what that is. `release` refuses them."""
    private_files: frozenset[str] | None = None
    """Those of `data` that only tests may open. None until `grading.private_files` finds them."""

    @property
    def public_data(self) -> Files:
        """Those of `data` that students are given."""
        return self.omit_private_files(self.data)

    def with_private_files(self, names: frozenset[str]) -> "Assignment":
        """Return a copy whose `private_files` are `names`, which may then hold secrets."""
        secrets = {name: why for name, why in self.needed_secrets.items() if name not in names}
        return replace(self, private_files=names, needed_secrets=secrets)

    def omit_private_files(self, files: Files) -> Files:
        """Return `files` without those that are named in `private_files`."""
        return {
            name: path for name, path in files.items() if name not in (self.private_files or ())
        }


def read_assignment(course: Course, name: str, paths: Sequence[Path] | None = None) -> Assignment:
    """Read an assignment's source: all its notebooks, or else those at `paths`."""
    notebooks = _read_all(course, course.notebooks(name) if paths is None else paths)
    files = course.files("source", name)
    allowed = list_hand_out_patterns(course.config, name)
    unmarked = _sort_unmarked(notebooks, allowed)
    notebooks = [
        attach_history(course, name, n) for n in notebooks if n.path.name not in unmarked.withheld
    ]
    handouts = sort_files(files, notebooks, allowed)
    others = (other for other in course.assignments() if other != name)
    return Assignment(
        name,
        notebooks,
        handouts.data,
        course.config,
        rivals=[path for other in others for path in course.notebooks(other)],
        withheld=handouts.withheld | unmarked.withheld,
        needed_secrets=handouts.needed_secrets | unmarked.needed_secrets,
    )


def list_hand_out_patterns(config: Config, name: str) -> list[str]:
    """Return the patterns of the files that `config` gives to students in the assignment `name`."""
    return [*read_settings(config).hand_out.get(name, []), *students_modules(config, name)]


def students_modules(config: Config, name: str) -> list[str]:
    """The files of an assignment that students edit and hand in, as nbgrader is told of them."""
    return list(inherited(config, "Autograde", "exclude_overwriting", {}).get(name, []))


def without_notebooks(files: Files) -> Files:
    return {name: path for name, path in files.items() if not name.lower().endswith(".ipynb")}


def _read_all(course: Course, paths: Sequence[Path]) -> list[SourceNotebook]:
    """Raises `SourceError` with the faults of every notebook, so that one run shows them all."""
    notebooks, faults = [], []
    for path in paths:
        try:
            notebooks.append(read_source(path, course.config, course.root))
        except CourseworkError as error:
            faults += error.faults if isinstance(error, SourceError) else [str(error)]
    if faults:
        raise SourceError(faults)
    return notebooks


def _sort_unmarked(notebooks: list[SourceNotebook], allowed: list[str]) -> Handouts:
    """Judge, as other files are judged, the notebooks that may be the author's scratch work.

    Those are the ones that carry no marks, and have no cell labelled by the author as an answer.
    """
    marked = [n for n in notebooks if any(s.points or _is_by_hand(s) for s in n.source_cells)]
    others = [notebook for notebook in notebooks if notebook not in marked]
    if not marked or not others:
        return Handouts()
    found = sort_files({n.path.name: n.path for n in others if not n.answers}, marked, allowed)
    withheld = {name: why for name, why in found.withheld.items() if why != OTHER_NOTEBOOK}
    secrets = Secrets(marked)  # One with answers may be practice, unless they are another's.
    for notebook in others:
        text = "\n".join(source_cell.model for source_cell in notebook.source_cells)
        may_be_scratch = notebook.answers and not is_allowed(notebook.path.name, allowed)
        if may_be_scratch and (secret := secrets.copied_in(text)):
            withheld[notebook.path.name] = secret
    return Handouts({}, withheld, found.needed_secrets)


def _is_by_hand(source_cell: SourceCell) -> bool:
    return source_cell.role in ("answer", "test") and not is_stamped(source_cell.cell)
