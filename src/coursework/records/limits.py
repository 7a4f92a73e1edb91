"""Whether a change of the resource limits can change a stored result."""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from coursework.course.folder import Course
from coursework.course.settings import cell_seconds
from coursework.records.result import Result


class LimitSettings(NamedTuple):
    """The limits of one run, by the names of their settings. A `timeout` of None is unlimited."""

    timeout: float | None
    memory_mb: int
    disk_mb: int
    processes: int
    notebook_seconds: float


# The error messages for each limit: the supervisor's, and those that a setrlimit causes inside
# the student's process, where the cell fails without being stopped.
_ERROR_PATTERNS = {
    "timeout": "still running after",
    "memory_mb": "MB of memory|MemoryError|(?i:out of memory)|allocate|bad_alloc|start new thread",
    "disk_mb": "MB of files|disk_mb|File too large",
    "processes": "processes allowed",
    "notebook_seconds": "notebook_seconds",
}
# Each has the type that its setting has when read, since fingerprints distinguish 10 from 10.0.
_COMMON_VALUES: dict[str, list[float]] = {
    "timeout": [float(n) for n in (30, 10, 60, 120, 300, 600, 1, 2, 3, 5, 15, 20, 45, 90, 180)],
    "memory_mb": [2048, 1024, 4096, 512, 256, 8192],
    "disk_mb": [512],
    "processes": [64],
    "notebook_seconds": [1800.0],
}


def read_limits(course: Course) -> LimitSettings:
    """Return the limits that `course` is configured with."""
    values = {name: getattr(course.settings, name) for name in LimitSettings._fields[1:]}
    return LimitSettings(cell_seconds(course.config), **values)


def can_change_result(result: Result, previous: LimitSettings, current: LimitSettings) -> bool:
    """Return True if `current` lowers a limit of `previous`, or raises one that `result` hit."""
    return any(
        (new or math.inf) < (old or math.inf) or name in _find_reached_limits(result)
        for name, old, new in zip(LimitSettings._fields, previous, current, strict=True)
        if old != new
    )


def generate_lower_limits(current: LimitSettings) -> Iterator[LimitSettings]:
    """Yield `current`, and then common limits below it, those with the fewest changes first."""
    choices = [
        [value, *(common for common in _COMMON_VALUES[name] if common < (value or math.inf))]
        for name, value in current._asdict().items()
    ]

    def count_changes(limits: LimitSettings) -> int:
        return sum(old != new for old, new in zip(limits, current, strict=True))

    yield from sorted(map(LimitSettings._make, product(*choices)), key=count_changes)


def _find_reached_limits(result: Result) -> set[str]:
    """Return the names of the limits that `result` may have reached.

    A stopped cell or a `problem` whose message identifies no limit counts for all of them.
    """
    names: set[str] = set()
    for message in filter(None, [result.problem, *result.runaways]):
        names.update(_match_limits(message) or LimitSettings._fields)
    for mark in result.marks:
        names.update(_match_limits(f"{mark.reason}\n{mark.isolated_result}\n{mark.shared_result}"))
    return names


def _match_limits(message: str) -> list[str]:
    return [name for name, pattern in _ERROR_PATTERNS.items() if re.search(pattern, message)]
