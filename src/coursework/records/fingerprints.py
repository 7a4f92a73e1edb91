"""Judging by content whether anything that decides a mark has changed."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from coursework.course.files import Files, digest, total_size
from coursework.course.folder import Course
from coursework.course.identity import IDENTITY_FILE
from coursework.course.settings import inherited
from coursework.records.limits import LimitSettings, generate_lower_limits

_WHOLE_SECTIONS = (
    "ClearHiddenTests ClearMarkScheme ClearSolutions IgnorePattern IncludeHeaderFooter "
    "InstantiateTests LockCells"
)
_SINGLE_SETTINGS = (
    "Autograde.exclude_overwriting Execute.kernel_name GenerateAssignment.preprocessors"
)
_INHERITED_SETTINGS = "Execute.kernel_name IgnorePattern.enabled IgnorePattern.pattern"
_MAX_SEARCH_BYTES = 512 << 20  # hashed in search of the limits of a receipt that records none
_FILE_OVERHEAD_BYTES = 64 << 10  # Opening a file takes about as long as hashing this much.


@dataclass(frozen=True)
class Inputs:
    """Fingerprints of what was graded."""

    source: str
    work: str
    stats: str
    """Of the files' sizes and change times. While it holds, they need not be read again."""


@cache
def package_version() -> str:
    from importlib.metadata import version  # Late, since only `grade` needs it.

    return version("coursework")


class SourceFingerprints:
    """Fingerprints of an assignment's source, data and settings, under any limits."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._files, self._settings = _read_source_inputs(course, assignment)
        self._digests: dict[LimitSettings, str] = {}

    def compute(self, limits: LimitSettings) -> str:
        """Return the fingerprint that the assignment has with `limits` in its settings."""
        if limits not in self._digests:
            settings = self._settings | limits._asdict()
            timeout = settings.pop("timeout")
            described = json.dumps(settings, sort_keys=True, default=_describe)
            self._digests[limits] = digest(self._files, described, timeout)
        return self._digests[limits]

    def find_limits(self, source: str, current: LimitSettings) -> LimitSettings | None:
        """Return the limits, `current` or common lower ones, that give the fingerprint `source`."""
        candidates = islice(generate_lower_limits(current), self._max_candidate_count)
        return next((limits for limits in candidates if self.compute(limits) == source), None)

    @cached_property
    def _max_candidate_count(self) -> int:
        byte_count = total_size(self._files) + _FILE_OVERHEAD_BYTES * (len(self._files) + 1)
        return 1 + _MAX_SEARCH_BYTES // byte_count


def _read_source_inputs(course: Course, assignment: str) -> tuple[Files, dict[str, object]]:
    """Return the files and settings that decide marks, less the limits. Due dates need no run.

    A setting that is added here must count only when it is set, or stored marks go out of date.
    """
    config = course.config
    settings = {name: config[name] for name in _WHOLE_SECTIONS.split()}
    for name in _SINGLE_SETTINGS.split():
        section, key = name.split(".")
        settings[name] = config[section].get(key)
    settings["readable"] = course.settings.readable
    for name in _INHERITED_SETTINGS.split():
        section, key = name.split(".")
        if (value := inherited(config, section, key)) != config[section].get(key):
            settings[name] = value
    if hand_out := course.settings.hand_out.get(assignment):
        settings["hand_out"] = hand_out
    shared = [config.IncludeHeaderFooter.get(end) for end in ("header", "footer")]
    shared.append(config.InstantiateTests.get("autotest_filename", "autotests.yml"))
    files = {f"/{n}": course.root / n for n in filter(None, shared) if (course.root / n).is_file()}
    unused = {*course.notebooks(assignment, strays=True)} - {*course.released_notebooks(assignment)}
    source = {
        n: path for n, path in course.files("source", assignment).items() if path not in unused
    }
    return source | files, settings


def submitted_files(course: Course, assignment: str, student: str) -> dict[str, Path]:
    files = course.files("submitted", assignment, student)
    files.pop(IDENTITY_FILE, None)
    return files


def fingerprint(source: str, files: Files, limit_mb: int, known: Inputs | None) -> Inputs:
    """Files that have not been touched since `known`, or are past the limit, are not read."""
    states = [(name, path.stat()) for name, path in files.items()]
    stats = digest({}, [(n, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for n, s in states])
    if known and known.stats == stats and known.work != stats:  # Equal if it was past the limit.
        return Inputs(source, known.work, stats)
    return Inputs(source, stats if total_size(files) > limit_mb << 20 else digest(files), stats)


def _describe(value: object) -> object:
    """Something that stays the same from run to run, as an address in memory would not."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return getattr(value, "__qualname__", type(value).__qualname__)
