"""Collecting what a cell prints, shows and raises, within limits."""

import inspect
import io
import os
import re
import sys
from base64 import b64encode
from contextlib import suppress
from typing import Any

from coursework.execution.channel import sendable
from coursework.execution.job import CellRun, Outcome

MAX_TEXT = 100_000  # characters that one cell may print
MAX_DISPLAYS = 8 << 20  # bytes that one cell may show
MAX_ERROR = 5_000  # characters of an exception's message
CUT_SHORT = "\n[The rest of this cell's output is left out: there is too much of it.]\n"
# How the C library, SQLite, curl and wget word a denial by the sandbox.
_DENIAL_MESSAGE = re.compile(
    "Permission denied|Operation not permitted|Function not implemented|unable to open database"
    "|failure in name resolution|Could not resolve host|unable to resolve host"
)


class Outputs:
    """The outputs of the running cell, in nbformat's shape."""

    def __init__(self) -> None:
        self.students_cells: set[str] = set()
        self.answer_cells: set[str] = set()
        """Those of `students_cells` that the student has written or edited."""
        self.notebook_code = ""
        """The cells that have run so far."""
        self._detecting_pid: int | None = None
        self.start(by_student=False, figures=True)

    def start(self, by_student: bool, figures: bool) -> None:
        self.run = CellRun()
        self.by_student, self.figures = by_student, figures
        self.clear()

    def clear(self) -> None:
        self.run.outputs.clear()
        self._text_left, self._bytes_left = MAX_TEXT, MAX_DISPLAYS

    def start_detecting_denials(self) -> None:
        """Search all later output and errors of this process, and of its forks, for denials."""
        self._detecting_pid = os.getpid()

    def detect_denial(self, text: str) -> None:
        """Record a denial if `text` reports one, in words that the notebook itself lacks."""
        match = _DENIAL_MESSAGE.search(text) if self._detecting_pid else None
        if not match or match[0] in self.notebook_code:
            return
        line = text[: match.end()].rpartition("\n")[2][-200:]
        if os.getpid() == self._detecting_pid:
            self.record_denial(line)
        else:  # A fork's outputs are lost, but `collect_direct` reads its standard error.
            os.write(2, f"{sendable(line)}\n".encode())

    def record_denial(self, description: str) -> None:
        """Keep `description` as the running cell's denial, unless it already has one."""
        self.run.denial = self.run.denial or sendable(description)

    def take(self) -> list[dict[str, Any]]:
        """Hand over the outputs so far. They still count towards the limits."""
        taken, self.run.outputs = self.run.outputs, []
        return taken

    def write(self, stream: str, text: str) -> None:
        if self._text_left < 0 or not text:
            return
        text = sendable(text)
        self.detect_denial(text)
        self._text_left -= len(text)
        if self._text_left < 0:
            text = text[: self._text_left] + CUT_SHORT
        outputs = self.run.outputs
        if outputs and outputs[-1].get("name") == stream:
            outputs[-1]["text"] += text
        else:
            outputs.append({"output_type": "stream", "name": stream, "text": text})

    def complain(self, text: str) -> None:
        """Note text on standard error, unless the student's code is what wrote it."""
        if self.by_student or len(self.run.complaint) > MAX_ERROR:
            return
        frame = inspect.currentframe()
        while frame and frame.f_code.co_filename not in self.students_cells:
            frame = frame.f_back
        if frame is None:
            self.run.complaint += sendable(text[:MAX_ERROR])

    def relay(self, stream: str, text: str) -> None:
        """Text from another process, where only its wording tells a warning from a complaint."""
        self.write(stream, text)
        if stream == "stderr" and "warning" not in text.lower():
            self.complain(text)

    def replay(self, output: dict[str, Any]) -> None:
        """In the examiner, show what the student's code printed or drew during a test."""
        match output:
            case {"name": "stdout" | "stderr" as name, "text": str(text)}:
                stream = getattr(sys, name)
                # A test may be capturing it. Otherwise standard error must not count as the test's.
                self.write(name, text) if isinstance(stream, Stream) else stream.write(text)
            case {"data": dict(data)}:
                self.show(data)

    def collect_direct(self) -> None:
        """Take what child processes and C libraries have written, bypassing Python's streams."""
        for descriptor, stream in enumerate(("stdout", "stderr"), 1):
            with suppress(OSError):  # The cell has closed it, or made it a pipe.
                if written := os.pread(descriptor, MAX_TEXT + 1, 0):
                    os.ftruncate(descriptor, 0)
                    self.relay(stream, written.decode(errors="replace"))

    def show(self, data: dict[str, Any], *, result: bool = False) -> None:
        texts = {
            kind: b64encode(content).decode() if isinstance(content, bytes) else sendable(content)
            for kind, content in data.items()
            if isinstance(content, str | bytes)
        }
        if result and self.run.value is None:
            self.run.value = texts.get("text/plain", "")[:MAX_ERROR]
        self._bytes_left -= sum(map(len, texts.values())) + 100
        if self._bytes_left < 0:
            self.write("stdout", CUT_SHORT)
            self._text_left = -1
        else:
            kind = "execute_result" if result else "display_data"
            self.run.outputs.append({"output_type": kind, "data": texts})

    def error(
        self, name: str, message: str, traceback: list[str], outcome: Outcome | None = None
    ) -> None:
        """Show an error. The cell's first one is its outcome."""
        name, message = sendable(name), sendable(message[:MAX_ERROR])
        lines = [sendable(line[: 2 * MAX_ERROR]) for line in traceback[-100:]]
        self.detect_denial(message)
        if not self.run.failed:
            self.run.outcome = outcome or Outcome("failed", name, message)
        self.run.outputs.append(
            {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
        )


class Stream(io.TextIOBase):
    """Standard output or standard error."""

    encoding = "utf-8"

    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name, self._outputs = name, outputs

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.name == "stderr":
            self._outputs.complain(text)
        self._outputs.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need it."""
