"""Sorting a download's files into attempts, with an account of what became of every one."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from coursework.course.identity import IDENTITY_FILE, TIMESTAMP_FILE
from coursework.errors import CourseworkError
from coursework.lms.archive import DAMAGE, PackedFile, unzip
from coursework.lms.formats import Origin
from coursework.lms.info import SubmissionInfo

MAX_BYTES = 500 * 10**6
MAX_FILES = 5000
_LIMIT = f"the limit of {MAX_BYTES // 10**6} MB or {MAX_FILES:,} files for one attempt"
_MAX_NESTING = 3


@dataclass
class FileLog:
    """What became of the files, each named by its path in the download."""

    taken: list[tuple[str, Path]] = field(default_factory=list)
    """Each file that was taken, and where it went."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Each file that was left out for an ordinary reason, and that reason."""
    refused: list[tuple[str, str]] = field(default_factory=list)
    """Each file that the instructor should look at, and why it was left out."""

    def admits(self, entry: PackedFile, label: str) -> bool:
        """Whether the file may be someone's work. If not, this notes why."""
        if entry.clutter:
            self.skipped.append((label, "left by Jupyter, git or the operating system"))
        elif entry.refusal:
            self.refused.append((label, entry.refusal))
        return not (entry.clutter or entry.refusal)


@dataclass
class Attempt:
    """The files that one student handed in at one time, each with their own name for it."""

    info: SubmissionInfo
    time_text: str
    """Its time as the file names spell it, if they do."""
    entries: list[tuple[str, PackedFile]]


@dataclass
class Contents:
    """An attempt's files, read and unpacked."""

    files: dict[str, bytes] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    """Each file's path in the download."""
    unopened: list[str] = field(default_factory=list)
    """The zips that stay zips, and why."""

    @property
    def has_notebook(self) -> bool:
        return any(map(_is_notebook, self.files))

    def fingerprint(self) -> str:
        total = hashlib.sha256()
        for path, content in sorted(self.files.items()):
            total.update(ascii((path, len(content))).encode())
            total.update(content)
        return total.hexdigest()[:16]


def sort_attempts(
    entries: Iterable[PackedFile], origins: Mapping[str, Origin], log: FileLog
) -> dict[str, list[Attempt]]:
    """The attempts, by the student's key. A student who attached no file has an empty one."""
    groups = defaultdict(list)
    for entry in entries:
        if (origin := origins.get(entry.path)) is None:
            log.refused.append((entry.path, "its name does not say whose it is"))
            continue
        if not origin.path:
            (log.refused if origin.refused else log.skipped).append((entry.path, origin.why_not))
        if origin.info.key:
            groups[origin.info.key, origin.time_text].append((origin, entry))
    attempts = defaultdict(list)
    for (key, time_text), group in groups.items():
        main = max((origin for origin, _ in group), key=_suitability_for_feedback)
        info = replace(
            main.info,
            via=main.info.system,
            upload=max(origin.info.upload for origin, _ in group),
            packed=max(entry.date for _, entry in group),
        )
        files = [(origin.path, entry) for origin, entry in group if origin.path]
        attempts[key].append(Attempt(info, time_text, files))
    return dict(attempts)


def unpack(attempt: Attempt, log: FileLog) -> Contents:
    """Read the attempt. Raises CourseworkError with the cause if that cannot be done whole."""
    unpacker = _Unpacker(log)
    try:
        contents = unpacker.read([entry for _, entry in attempt.entries])
    except DAMAGE as error:
        raise CourseworkError(f"the download is damaged ({error}); download it again") from error
    loose = any(_is_notebook(path) for path, _ in attempt.entries)
    for (path, entry), content in zip(attempt.entries, contents, strict=True):
        unpacker.add(path, entry.path, content, loose, depth=0)
    return unpacker.contents


class _Unpacker:
    """Gathers one attempt's files, within one budget however its zips are nested."""

    def __init__(self, log: FileLog) -> None:
        self.contents, self._log = Contents(), log
        self._bytes_left, self._files_left = MAX_BYTES, MAX_FILES
        self._is_folder: dict[str, bool] = {}  # By path in lower case, as macOS compares them.

    def read(self, entries: Sequence[PackedFile]) -> list[bytes]:
        size = sum(entry.size for entry in entries)
        if size > self._bytes_left or len(entries) > self._files_left:
            raise CourseworkError(f"it is over {_LIMIT}")
        self._bytes_left -= size
        self._files_left -= len(entries)
        return [entry.read() for entry in entries]

    def add(self, path: str, label: str, content: bytes, loose: bool, depth: int) -> None:
        """Take a file. `loose` says that a notebook lies beside it."""
        if {IDENTITY_FILE, TIMESTAMP_FILE} & set(path.casefold().split("/")):
            self._log.skipped.append((label, "only the LMS can say who handed in, and when"))
            return
        if path.lower().endswith(".zip") and depth < _MAX_NESTING:
            try:
                if self._add_members(path, label, content, loose, depth):
                    return
            except (CourseworkError, *DAMAGE) as error:
                self.contents.unopened.append(f"{path} was not unpacked: {error}")
        path = self._vacant(path)
        self.contents.files[path], self.contents.labels[path] = content, label

    def _add_members(self, path: str, label: str, content: bytes, loose: bool, depth: int) -> bool:
        members = unzip(content, limit=10 * MAX_FILES)
        usable = [entry for entry in members if not (entry.clutter or entry.refusal)]
        inside = any(_is_notebook(entry.path) for entry in usable)
        if loose and not inside:
            return False  # Data, which the notebook may open as a zip.
        if not usable or len(members) == 10 * MAX_FILES:
            flaws = (entry.refusal for entry in members if entry.refusal)
            raise CourseworkError(next(flaws, "it is empty or holds only clutter"))
        contents = self.read(usable)
        admitted = [entry for entry in members if self._log.admits(entry, f"{label}/{entry.path}")]
        for entry, member in zip(admitted, contents, strict=True):
            place = str(PurePosixPath(path).parent / entry.path)
            self.add(place, f"{label}/{entry.path}", member, inside, depth + 1)
        return True

    def _vacant(self, path: str) -> str:
        """The path, with `(2)` added to any part that another file already has."""
        place = ""
        parts = [part for part in path.split("/") if part not in ("", ".", "..")] or ["unnamed"]
        for left, original in zip(reversed(range(len(parts))), parts, strict=True):
            part, name, copy = original, PurePosixPath(original), 1
            while (known := self._is_folder.get((place + part).casefold())) is not None:
                if known and left:
                    break
                copy += 1
                part = f"{name.stem} ({copy}){name.suffix}"
            self._is_folder[(place + part).casefold()] = bool(left)
            place += f"{part}/" if left else part
        return place


def _suitability_for_feedback(origin: Origin) -> tuple[bool, bool, bool]:
    """Canvas returns feedback in the name of one file: best a notebook, and next best a zip."""
    return _is_notebook(origin.path), origin.path.lower().endswith(".zip"), bool(origin.path)


def _is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")
