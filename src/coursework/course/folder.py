"""An nbgrader course: where its files are, by its own configuration.

nbgrader's `CourseDirectory` knows the same, but importing it takes over a second, which is longer
than `collect`, `export` and `report` take together. A test keeps the two in agreement.
"""

import glob
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dateutil import tz
from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, JSONFileConfigLoader, PyFileConfigLoader

from coursework.course.files import list_files, name_matcher
from coursework.course.settings import get_section, inherited, read_settings
from coursework.course.times import read_time, read_zone
from coursework.course.validation import SettingError, validate_config
from coursework.errors import CourseworkError, UsageError

CONFIG_FILE = "nbgrader_config.py"
_LOADERS = {CONFIG_FILE: PyFileConfigLoader, "nbgrader_config.json": JSONFileConfigLoader}
_DEFAULTS: dict[str, Any] = {
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
    "ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
}
_SCRATCH = re.compile(r"Untitled\d*")
_COPY = re.compile(
    r"Copy of (.+)|(.+?)(?:-Copy\d+| ?\(\d+\)| \(copy\)|(?: -)? copy(?: \(?\d+\)?)?|\.nbconvert"
    r"|[-_. ](?:checkpoint|copy|old|bak|backup|orig|solutions?|solved))",
    re.IGNORECASE,
)
"""What Jupyter, Colab, file managers and people call a copy. One group is the original's name."""


class Course:
    """The folders and settings of one course."""

    def __init__(self, root: Path, config: Config) -> None:
        try:
            validate_config(config)
        except SettingError as error:
            raise CourseworkError(f"{_find_origin(root, error.keys)} sets {error}") from None
        self.config = config
        self.settings = read_settings(config)
        self.root: Path = (root / self.option("root", "")).resolve()
        self.db_url: str = self.option("db_url") or f"sqlite:///{self.root / 'gradebook.db'}"
        self.ignore: list[str] = self.option("ignore")

    @classmethod
    def open(cls, root: Path, *, empty: bool = False) -> "Course":
        """The course in `root`. With `empty`, it need not have an assignment yet."""
        course = cls(root, _load_config(root))
        if not (empty or course.assignments()):
            raise UsageError(
                f"{course.root} has no source notebooks: run this in the root of an nbgrader "
                "course, or make one with `coursework init DIR`."
            )
        return course

    def option(self, name: str, default: Any = None) -> Any:
        """The value of `c.CourseDirectory.<name>`."""
        return inherited(self.config, "CourseDirectory", name, _DEFAULTS.get(name, default))

    def step(self, step: str) -> Path:
        """The top folder of a step: source, release, solution, submitted, autograded, feedback."""
        return self.root / str(self.option(f"{step}_directory", step))

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder of one assignment, and of one student, at a step."""
        structure: str = self.option("directory_structure")
        return self.root / structure.format(
            nbgrader_step=self.option(f"{step}_directory", step),
            student_id=student,
            assignment_id=assignment,
        )

    def files(self, step: str, assignment: str, student: str = ".") -> dict[str, Path]:
        """The files in that folder. Only the instructor's own links are followed."""
        folder = self.folder(step, assignment, student)
        if student != "." and self.folder(step, ".", student).is_symlink():
            return {}
        return list_files(folder, self.ignore, links=student == ".")

    def notebooks(self, assignment: str, *, strays: bool = False) -> list[Path]:
        """The source notebooks. Those named like copies or scratch count only with `strays`."""
        skip = name_matcher((".*", *self.ignore))
        found = self.folder("source", assignment).glob("*.ipynb")
        paths = {path.stem: path for path in sorted(found) if not skip(path.name)}

        def is_stray(name: str) -> bool:
            copy = _COPY.fullmatch(name)
            return (copy[1] or copy[2]) in paths if copy else bool(_SCRATCH.fullmatch(name))

        return [path for name, path in paths.items() if strays or not is_stray(name)] or [
            *paths.values()
        ]

    def released_notebooks(self, assignment: str) -> list[Path]:
        """The source notebooks that students were given, and so the ones that are graded.

        The release says which they are, unless most of the class hands in one that it lacks.
        """
        paths, release = self.notebooks(assignment), self.folder("release", assignment)
        unreleased = [path for path in paths if not (release / path.name).is_file()]
        if len(unreleased) in (0, len(paths)):
            return paths
        folders = [self.folder("submitted", assignment, s) for s in self.students(assignment)]
        return [
            path
            for path in paths
            if path not in unreleased
            or 2 * sum((folder / path.name).is_file() for folder in folders) > len(folders)
        ]

    def assignments(self) -> list[str]:
        """The assignments that have a source notebook."""
        names = _names_in(lambda name: self.folder("source", name))
        return [name for name in names if self.notebooks(name)]

    def students(self, assignment: str) -> list[str]:
        """The students who have a folder of submitted work."""
        excluded = self.option("student_id_exclude", "").split(",")
        names = _names_in(lambda name: self.folder("submitted", assignment, name))
        return [name for name in names if name not in excluded]

    def assignment(self, name: str) -> str:
        """Check an assignment's name as typed, which may be the path of its folder."""
        known = self.assignments()
        if Path(name).name in known:
            return Path(name).name
        nearest = get_close_matches(name, known, n=1)
        advice = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(known)}."
        raise UsageError(f"{self.step('source').name}/ has no assignment {name!r}: {advice}")

    def one_or_all(self, name: str | None) -> list[str]:
        return [self.assignment(name)] if name else self.assignments()

    def zone(self, assignment: str) -> tzinfo | None:
        """The course's time zone: its setting, or else that of the assignment's due date."""
        if not self.settings.timezone:
            due = self.due(assignment)
            return due.tzinfo if due else None
        return read_zone(self.settings.timezone)

    def due(self, assignment: str, student: str | None = None) -> datetime | None:
        """The due date in the settings or, for a student, their extended one."""
        if student is not None and student not in self.settings.extensions.get(assignment, {}):
            return None
        for name in sorted({*self.settings.due, *self.settings.extensions}):
            if not self.folder("source", name).is_dir():
                raise CourseworkError(
                    f"{CONFIG_FILE} has a due date for {name!r}, which is not an assignment: "
                    "correct its name."
                )
        if student is None:
            text = self.settings.due.get(assignment)
        else:
            text = self.settings.extensions.get(assignment, {}).get(student)
        default_zone = self.zone(assignment) if student or self.settings.timezone else None
        try:
            return read_time(text, default_zone) if text else None
        except ValueError as error:
            keys = "Coursework", "due" if student is None else "extensions"
            origin = _find_origin(self.root, keys)
            raise CourseworkError(f"In c.{'.'.join(keys)} of {origin}, {error}.") from error

    def timestamp(self, assignment: str, path: Path | None) -> datetime | None:
        """The time in a submission's `timestamp.txt`, in UTC.

        nbgrader's exchange writes it in its own format and time zone, such as `… 10:00:00 BST`.
        """
        text = path.read_text("utf-8-sig", errors="replace").strip() if path else ""
        if not text:
            return None
        exchange = tz.gettz(inherited(self.config, "ExchangeSubmit", "timezone", "UTC"))
        layout = inherited(self.config, "ExchangeSubmit", "timestamp_format", "%Z")
        names_its_zone = "%z" in layout.lower()
        known = [zone for zone in (exchange, self.zone(assignment)) if zone]
        try:
            moment = read_time(text, timezone.utc if names_its_zone else exchange, known)
            return moment.astimezone(timezone.utc)
        except (ValueError, OverflowError) as error:
            # Not `NotGradable`: a change of settings may mend it, so `grade` always tries again.
            raise CourseworkError(
                f"In its timestamp.txt, {error}. Correct it, or set c.Exchange.timezone."
            ) from error

    def state(self, assignment: str) -> Path:
        """The cache for an assignment, in a hidden folder that nbgrader's commands pass over."""
        return self.step("autograded") / ".coursework" / assignment

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only run that changes this course, waiting for any other to end."""
        import fcntl

        path = self.state(".") / ".lock"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print("Waiting for another run in this course to end.", file=sys.stderr)
                fcntl.flock(file, fcntl.LOCK_EX)
            yield


def _load_config(root: Path) -> Config:
    config = Config()
    for _, file_config in _read_config_files(root):
        config.merge(file_config)
    return config


def _find_origin(root: Path, keys: tuple[str, ...]) -> str:
    """Return the path of the last configuration file that sets the setting at `keys`."""
    for path, config in reversed(list(_read_config_files(root))):
        if isinstance(section := get_section(config, keys[:-1]), dict) and keys[-1] in section:
            return str(path)
    return f"The command line or {CONFIG_FILE}"


def _read_config_files(root: Path) -> Iterator[tuple[Path, Config]]:
    """Read the files that nbgrader reads when it runs in `root`, in its order."""
    if str(root.resolve()) not in sys.path:  # A configuration may import modules beside it.
        sys.path.append(str(root.resolve()))
    for folder in [*reversed(jupyter_config_path()), str(root)]:
        for name, loader in _LOADERS.items():
            if (path := Path(folder, name)).is_file():
                try:
                    config = loader(str(path.resolve())).load_config()
                except Exception as error:
                    # The `repr` of a SyntaxError quotes the line, which may have a password.
                    cause = f"{type(error).__name__} ({error})"
                    raise CourseworkError(f"{path} fails with {cause}: correct it.") from error
                yield path, config


def _names_in(folder_for: Callable[[str], Path]) -> list[str]:
    """The names for which `folder_for(name)` exists."""
    before, _, after = str(folder_for("\0")).partition("\0")
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(
        path[len(before) : len(path) - len(after)] for path in found if Path(path).is_dir()
    )
