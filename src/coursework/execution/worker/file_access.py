"""Observes, through Python's audit events, which files and sockets a student's worker opens.

A library may swallow a denial by the sandbox, as `glob` does, so the attempt itself is recorded.
The student's code can evade this monitor, and so it protects nothing: the sandbox does.
"""

import errno
import inspect
import os
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coursework.execution.messages import Monitoring
from coursework.execution.worker.outputs import Outputs

_READ_EVENTS = {"open", "os.scandir", "os.listdir", "sqlite3.connect"}
_WRITE_EVENTS = {"os.mkdir", "os.remove", "os.rename", "os.rmdir"}
_NETWORK_EVENTS = {"socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"}
_EVENTS = frozenset(_READ_EVENTS | _WRITE_EVENTS | _NETWORK_EVENTS)
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_PROBE_FLAGS = os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY | os.O_CLOEXEC  # of our own opens
# Libraries probe these as a matter of course, and work without them.
_SYSTEM_PREFIXES = ("/dev/null", "/dev/tty", "/dev/std", "/etc/", "/proc/", "/sys/", "/usr/")


class FileAccessMonitor:
    """Records denials and opened data files in `outputs.run`, and hides the private files."""

    def __init__(self, outputs: Outputs, options: Monitoring, is_sandboxed: bool) -> None:
        self._outputs, self._options, self._is_sandboxed = outputs, options, is_sandboxed
        self._work_prefix, self._home_prefix = f"{Path.cwd()}/", f"{Path.cwd().parent}/"
        self._private_files = set(options.private_files)

    def install(self) -> None:
        """Start to monitor this process. An audit hook cannot be removed."""

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _EVENTS:  # `id()` raises an event too, so this test must be cheap.
                self._inspect_event(event, arguments)

        sys.addaudithook(audit)

    def _inspect_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NETWORK_EVENTS:
            if event != "socket.__new__" or arguments[1] in (socket.AF_INET, socket.AF_INET6):
                self._record_denial("network access")
            return
        flags = arguments[2] if event == "open" else 0
        if not isinstance(arguments[0], str | bytes | os.PathLike) or flags == _PROBE_FLAGS:
            return
        try:
            path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
        except OSError:  # The working directory has been removed.
            return
        is_write = event in _WRITE_EVENTS or bool(flags & _WRITE_FLAGS)
        if event == "open" and path.startswith(self._work_prefix):
            self._inspect_data_file(path.removeprefix(self._work_prefix), bool(flags & os.O_TRUNC))
        elif not f"{path}/".startswith((self._home_prefix, *_SYSTEM_PREFIXES)) and (
            _would_write(event, Path(path)) if is_write else _is_unreadable(path)
        ):
            self._record_denial(f"{'writing' if is_write else 'reading'} {path}")

    def _inspect_data_file(self, name: str, is_overwritten: bool) -> None:
        if is_overwritten:  # From now on it is the student's own file.
            self._private_files.discard(name)
        if name not in self._private_files and not self._options.records_opened_files:
            return
        by_answer = not self._outputs.answer_cells.isdisjoint(_iter_stack_files())
        if name in self._private_files and by_answer:
            self._outputs.record_denial(f"reading {name}, which only the tests may open")
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
        if self._options.records_opened_files:
            opened = self._outputs.run.opened_files
            opened[name] = opened.get(name, False) or by_answer

    def _record_denial(self, description: str) -> None:
        is_import = any(name.startswith("<frozen importlib") for name in _iter_stack_files())
        if self._is_sandboxed and not is_import:
            self._outputs.record_denial(description)


def _is_unreadable(path: str) -> bool:
    try:
        os.close(os.open(path, _PROBE_FLAGS))
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return False


def _would_write(event: str, path: Path) -> bool:
    """Return False if `event` would fail or do nothing on `path` without a sandbox too."""
    if event == "open":
        return os.path.isdir(path.parent)  # noqa: PTH112
    return os.path.lexists(path) != (event == "os.mkdir")


def _iter_stack_files() -> Iterator[str]:
    frame = inspect.currentframe()
    while frame:
        yield frame.f_code.co_filename
        frame = frame.f_back
