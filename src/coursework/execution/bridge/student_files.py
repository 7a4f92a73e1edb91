"""Letting a test use the student's folder, without letting the student's code in through a file."""

import filecmp
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

_RUNS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.forkpty"}
_CODE_FILES = (".py", ".pyc", ".so", ".ipynb", ".ipy")


class StudentFiles:
    """Watches the examiner, through Python's audit events, while it works in that folder."""

    def __init__(
        self, folder: Path, permit: Callable[[str], bool], refuse: Callable[[str], NoReturn]
    ) -> None:
        self._folder, self._own = folder, Path.cwd()
        self._permit, self._refuse = permit, refuse
        self._visiting = self._checking = self._opened_theirs = False
        sys.addaudithook(self._audit)

    @contextmanager
    def visit(self) -> Iterator[None]:
        """Use the student's current folder and temporary folder."""
        here, temporary = Path.cwd(), tempfile.tempdir
        sys.path[:] = [str(Path(entry).absolute()) for entry in sys.path]
        inside = here.relative_to(self._own) if here.is_relative_to(self._own) else Path()
        try:
            os.chdir(self._folder / "work" / inside)
        except OSError:
            os.chdir(self._folder)
        tempfile.tempdir, self._visiting, self._opened_theirs = str(self._folder), True, False
        try:
            yield
        finally:
            tempfile.tempdir, self._visiting = temporary, False
            os.chdir(here)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._visiting or self._checking:
            return
        if event in _RUNS_A_PROGRAM:
            self._refuse("this test would run a program in the student's folder")
        if event == "pickle.find_class" and self._opened_theirs:
            self._refuse("this test would load a pickle that the student made")
        if event in ("open", "import", "ctypes.dlopen"):
            name = arguments[event == "import"]
            if isinstance(name, str | bytes | os.PathLike):
                self._checking = True
                try:
                    self._check(Path(os.path.abspath(os.fsdecode(name))))  # noqa: PTH100
                finally:
                    self._checking = False

    def _check(self, path: Path) -> None:
        """Judge a file that is about to be opened."""
        if not path.is_relative_to(self._folder) or not os.path.lexists(path):
            return
        name = os.path.relpath(path, self._folder / "work")
        if path.resolve() == self._own / name:  # This is the link to a private file.
            return
        if not path.resolve().is_relative_to(self._folder):
            self._refuse(f"{path.name} is a link to a file outside the student's folder")
        if path.suffix in _CODE_FILES:
            self._refuse(f"this test would load {path.name} from the student's folder")
        if (given := self._own / name).is_file() and path.is_file():
            same = filecmp.cmp(given, path, shallow=False)
            # The examiner's copy was made after the student's, so a newer one has been rewritten.
            if same and path.stat().st_mtime_ns <= given.stat().st_mtime_ns:
                return
            if not self._permit(f"file {name}") and not same:
                self._refuse(f"the given file {name} has been changed")
            if same:
                return
        self._opened_theirs = True
