"""The private folder of a worker."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from coursework.course.files import Files, copy_files
from coursework.execution.job import File

MAX_FILES = 100_000


class Scratch:
    """A new folder, with copies of some files in its `work`. Nothing is ever read back from it."""

    def __init__(
        self,
        parent: Path,
        data: Files,
        own: Mapping[str, File] | None = None,
        links: Files | None = None,
    ) -> None:
        self._data, self._own, self._links = data, own or {}, links or {}
        self._copied: dict[str, object] = {}
        self.path = Path(tempfile.mkdtemp(dir=parent))

    def start_afresh(self) -> None:
        """Make it as it was when it was new. The examiner keeps its right to this same folder."""
        self.path.chmod(0o700)
        for entry in self.path.iterdir():
            entry.unlink() if entry.is_symlink() or not entry.is_dir() else remove_folder(entry)
        work = self.path / "work"
        work.mkdir()
        copy_files(self._data, work)
        self._copied = {name: _state(work / name) for name in self._data}
        for name, file in self._own.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_bytes(file.content)
            if file.executable:
                (work / name).chmod(0o755)
        for name, target in self._links.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).symlink_to(target)

    def changed_data(self) -> list[str]:
        """The data files that have been written to or removed."""
        work = self.path / "work"
        return [name for name, state in self._copied.items() if _state(work / name) != state]

    def __enter__(self) -> "Scratch":
        try:
            self.start_afresh()
        except BaseException:
            remove_folder(self.path)
            raise
        return self

    def __exit__(self, *details: object) -> None:
        remove_folder(self.path)


def _state(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.lstat()
    except OSError:
        return None
    return found.st_size, found.st_ino, found.st_mtime_ns


def remove_folder(folder: Path) -> None:
    """Remove a folder, even one that has been made unreadable or very deep."""
    if not os.path.lexists(folder):
        return
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], stderr=subprocess.DEVNULL, check=False)


def bytes_used(folder: Path) -> float:
    """The size of a folder's contents. One that hides or has too many files counts as endless."""
    total, files, folders = 0, 0, [str(folder)]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files += 1
                    total += entry.stat(follow_symlinks=False).st_blocks * 512
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    if files > MAX_FILES:
                        return float("inf")
        except (FileNotFoundError, NotADirectoryError):  # It changed while we looked.
            continue
        except OSError:
            return float("inf")
    return total
