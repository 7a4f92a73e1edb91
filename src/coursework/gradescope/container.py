"""Fitting the executor to the container that Gradescope provides."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from traitlets.config import Config

from coursework.course.settings import Coursework, read_settings
from coursework.errors import CourseworkError
from coursework.execution.local import LocalExecutor
from coursework.execution.sandbox import obstacle

_MEMORY_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_GRADER_MB = 256  # for the grader, the fork server and the examiner
_NOTEBOOK_TIME_FRACTION = 0.4  # of Gradescope's timeout, which allows for half a processor


def start_executor(autograder: Path) -> LocalExecutor:
    """An executor whose workers cannot reach the tests or any submission's results."""
    if not (cause := obstacle()):
        return LocalExecutor("landlock", [autograder])
    if os.geteuid():
        raise CourseworkError(f"The autograder must run as root here, because {cause}.")
    autograder.chmod(0o700)
    return LocalExecutor("user", [autograder])


def fit_limits(config: Config, memory_files: Iterable[str] = _MEMORY_FILES) -> None:
    """Have a runaway meet our limits first, since Gradescope's would cost all of its marks."""
    notebook_seconds = read_settings(config).gradescope_seconds * _NOTEBOOK_TIME_FRACTION
    config.Coursework.setdefault("notebook_seconds", max(notebook_seconds, 1))
    for path in memory_files:
        with suppress(OSError, ValueError):  # There is no such file, or no limit.
            spare = (int(Path(path).read_text()) >> 20) - _GRADER_MB
            fitting = min(spare, read_settings(config).memory_mb)
            config.Coursework.memory_mb = max(fitting, Coursework.memory_mb.min or 0)
