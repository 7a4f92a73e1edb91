"""The fork server. It imports the libraries once, then forks a worker whenever the grader asks.

Whatever this process has held, a student's code can find in memory. So it is told where a worker's
folder is and which limits apply, and never a cell, a name or a mark.
"""

import fcntl
import gc
import importlib
import os
import resource
import signal
import socket
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import psutil

from coursework.execution import messages
from coursework.execution.channel import Broken, Channel, sendable
from coursework.execution.job import Limits
from coursework.execution.scratch import remove_folder

if TYPE_CHECKING:
    from coursework.execution.sandbox.confinement import Sandbox
    from coursework.execution.worker.serve import Worker


class ForkServer:
    def __init__(self, grader: Channel) -> None:
        self.grader = grader
        self.workers: set[int] = set()
        self.templates: set[int] = set()
        self.opened = 0
        self.sandbox: Sandbox | None = None
        self.folder = Path.cwd()
        self.seeded: set[str] = set()
        """In a template, the random generators that its cells have seeded."""
        self.fonts: dict[int, str] = {}
        """In a template, the font files that it has open, by their descriptors."""

    def serve(self) -> None:
        """Answer the grader until it goes, however it goes, and then leave no worker behind."""
        try:
            while True:
                match self.grader.receive_any(messages.ToForkServer):
                    case messages.Prepare() as order:
                        self.prepare(order)
                        self.grader.send(int(not self.sandbox or self.sandbox.allows_templates))
                    case messages.StartWorker(template):
                        self.grader.send(self.start_worker(template))
                    case messages.EndWorker(pid):
                        self.grader.send(self.end_worker(pid))
        except Broken:
            pass
        finally:
            for pid in self.templates & self.workers:  # Each ends its own workers first.
                with suppress(psutil.Error):
                    _wait_for_end(pid)
            for pid in list(self.workers):
                self.end_worker(pid)

    def warm_up(self) -> None:
        sys.path.remove(str(Path.cwd()))
        gc.set_threshold(20_000)  # An import or a figure would set off dozens of collections.
        from coursework.execution.worker import file_access, serve, shell  # noqa: F401

        shell.warm_shell()
        serve.warm_messages()
        with suppress(Exception):  # `prepare` reports that, if a sandbox is wanted.
            importlib.import_module("coursework.execution.sandbox.seccomp")
        _freeze()

    def prepare(self, order: messages.Prepare) -> None:
        """Build the sandbox, and import the public libraries that the notebooks will."""
        from coursework.execution.worker.guard import Guard
        from coursework.execution.worker.shell import Shell

        for name in order.modules:
            with suppress(Exception):  # The notebook's own import will report the problem.
                importlib.import_module(name)
        self.guard = Guard(Shell.instance())
        readable, secrets = (list(map(os.fsdecode, p)) for p in (order.readable, order.secrets))
        if order.sandbox != "none":
            from coursework.execution.sandbox.confinement import LandlockSandbox, UserSandbox

            if order.sandbox == "user":
                self.sandbox = UserSandbox(secrets)
            else:
                self.sandbox = LandlockSandbox(readable, [*secrets, str(self.folder)])
        _freeze()

    def start_worker(self, template: bool) -> int:
        """Fork a worker, which takes its orders from the socket that follows the request."""
        end = self.grader.receive_descriptor()
        self.opened += 1
        pid = os.fork()
        if pid == 0:
            self.become_worker(end)
        os.close(end)
        os.setpgid(pid, pid)
        self.workers.add(pid)
        self.templates |= {pid} if template else set()
        return pid

    def end_worker(self, pid: int) -> int:
        """End a worker and everything that it started. Returns the worker's exit status."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        with suppress(ProcessLookupError):  # Only without seccomp can it have left its group.
            os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-pid, 0)
        self.workers.remove(pid)
        return status

    def become_worker(self, end: int) -> NoReturn:
        from coursework.execution.bridge.randomness import reseed
        from coursework.execution.worker.file_access import FileAccessMonitor
        from coursework.execution.worker.serve import Worker

        try:
            self.grader.socket.close()
            supervisor = Channel(socket.socket(fileno=end))
            order = supervisor.receive(messages.Settle)
            try:
                _reopen(self.fonts)
                listener, seal = self.confine(order)
                reseed(order.seed, keep=self.seeded)
                worker = Worker(supervisor, self.guard, order, seal)
                if not order.kernel:
                    seal()
                if order.monitoring and not order.kernel:
                    outputs = worker.shell.outputs
                    outputs.start_detecting_denials()
                    FileAccessMonitor(outputs, order.monitoring, bool(self.sandbox)).install()
            except Exception:
                supervisor.send(messages.Ready(sendable(traceback.format_exc().splitlines()[-1])))
            else:
                supervisor.send(messages.Ready(listener=listener is not None), listener)
                if listener is not None:
                    os.close(listener)
                self.become_template(worker) if order.template else worker.serve()
        finally:
            os._exit(0)

    def confine(self, order: messages.Settle) -> tuple[int | None, Callable[[], None]]:
        """Enter the sandbox. Returns any seccomp listener, and what forbids further connections."""
        folder = Path(os.fsdecode(order.folder))
        also = Path(os.fsdecode(order.students_folder)) if order.students_folder else None
        _settle_in(folder, order.limits)
        if order.template and self.sandbox:
            self.sandbox.enter_template(self.folder)
        if order.template or not self.sandbox:
            return None, lambda: None
        listener = self.sandbox.enter(folder, also, self.opened, order.kernel)
        return listener, self.sandbox.forbid_connections

    def become_template(self, worker: "Worker") -> None:
        """Run the opening cells and then, if that can change no mark, fork workers from here."""
        from coursework.execution.worker.opening import OpeningWatch

        watch = OpeningWatch(worker.shell.user_ns)
        worker.serve()
        worker.supervisor.send(messages.Ready(obstacle := watch.obstacle()))
        if not obstacle:
            worker.shell.close_loop()
            self.grader, self.fonts = worker.supervisor, watch.fonts
            self.seeded |= watch.seeded
            self.workers, self.templates = set(), set()
            _freeze()
            self.serve()


def _freeze() -> None:
    """Exempt all that is here from collection, which would copy the pages that forks share."""
    gc.collect()
    gc.freeze()


def _wait_for_end(pid: int, seconds: float = 2) -> None:
    deadline = time.monotonic() + seconds
    while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
        time.sleep(0.002)


def _reopen(files: dict[int, str]) -> None:
    """Give this process a position of its own in each file, which forks would otherwise share."""
    for descriptor, path in files.items():
        with suppress(OSError):  # Matplotlib has closed it since.
            if os.path.samestat(os.fstat(descriptor), Path(path).stat()):
                own = os.open(path, os.O_RDONLY)
                os.lseek(own, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
                os.dup2(own, descriptor, inheritable=False)
                os.close(own)


def _settle_in(folder: Path, limits: Limits) -> None:
    for standard in (1, 2):  # `Outputs.collect_direct` reads these. Input is already empty.
        with tempfile.TemporaryFile("a+b", dir=folder) as file:
            os.dup2(file.fileno(), standard)
            fcntl.fcntl(standard, fcntl.F_SETFL, os.O_APPEND)
    os.chdir(folder / "work")
    if "" not in sys.path:
        sys.path.insert(0, "")
    tempfile.tempdir = str(folder)
    os.environ.update(HOME=str(folder), TMPDIR=str(folder), PWD=str(folder / "work"))
    os.environ.pop("MPLCONFIGDIR", None)
    with suppress(OSError):  # When the machine runs out of memory, Linux is to end a worker first.
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    memory, disk = limits.memory_mb << 20, limits.disk_mb << 20
    for name, limit in {"CORE": 0, "DATA": memory, "FSIZE": disk, "NOFILE": 1024}.items():
        with suppress(ValueError, OSError):  # The system's own limit is already lower.
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))


if __name__ == "__main__":
    server = ForkServer(Channel(socket.socket(fileno=int(sys.argv.pop()))))
    try:
        server.warm_up()
        server.serve()
    finally:
        remove_folder(server.folder)
    os._exit(0)
