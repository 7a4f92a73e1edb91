"""Life inside a worker: run the supervisor's steps, and answer the other worker's calls."""

import os
import select
import signal
import socket
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from coursework.execution import messages
from coursework.execution.bridge.codec import CodecError
from coursework.execution.bridge.examiner import Examiner
from coursework.execution.bridge.link import MESSAGES, Link, WorkerLost
from coursework.execution.bridge.randomness import Randomness
from coursework.execution.bridge.student_link import StudentLink
from coursework.execution.channel import Broken, Channel, decoder, sendable
from coursework.execution.job import CellRun, Step
from coursework.execution.messages import Ran, Ready
from coursework.execution.worker.guard import Guard
from coursework.execution.worker.shell import Shell, interruptible

if TYPE_CHECKING:
    from coursework.execution.worker.kernel import RealKernel


class Worker:
    """The student's worker or, once it is connected as such, the examiner."""

    def __init__(
        self, supervisor: Channel, guard: Guard, order: messages.Settle, seal: Callable[[], None]
    ) -> None:
        self.supervisor, self.guard, self.order, self.seal = supervisor, guard, order, seal
        self.pid = os.getpid()
        self.shell = Shell.instance()
        self.link: Link | None = None
        self.examiner: Examiner | None = None
        self.kernel: RealKernel | None = None
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self.shell.start_loop()

    def serve(self) -> None:
        """Returns only in a template, when the supervisor asks it to become a fork server."""
        while True:
            waiting = [self.supervisor.socket]
            if self.link and not self.link.lost:
                waiting.append(self.link.channel.socket)
            if self.supervisor.socket in select.select(waiting, [], [])[0]:
                message = self.supervisor.receive_any(messages.ToWorker)
                if isinstance(message, messages.ServeForks):
                    for step in message.ahead:
                        self.shell.prepare(step)
                    return
                reply = self._obey(message)
                if os.getpid() != self.pid:  # The cell forked, and this is the copy.
                    os._exit(0)
                self.supervisor.send(reply)
            elif self.link:
                self._answer(self.link)

    def _obey(self, message: messages.ToWorker) -> Ran | Ready:
        match message:
            case messages.Run(step):
                return self._run(step)
            case messages.Connect(examiner):
                return self._connect(examiner)
        return self._start_kernel()

    def _answer(self, link: Link) -> None:
        """Answer a call that arrives between this worker's own steps."""
        if isinstance(link, StudentLink):
            self.shell.in_loop(link.serve_test)
            return
        try:
            with interruptible():
                link.serve()
            link.require_confirmation("a student's cell used an object of an earlier test")
        except (Broken, CodecError, WorkerLost, KeyboardInterrupt, TypeError, ValueError):
            link.lost = True
            link.channel.socket.close()

    def _connect(self, as_examiner: bool) -> Ready:
        channel = Channel(socket.socket(fileno=self.supervisor.receive_descriptor()))
        if not as_examiner:
            self.link = StudentLink(channel, self.shell)
            return Ready()
        if not self.examiner:
            folder = self.order.students_folder
            visited = Path(os.fsdecode(folder)) if folder else None
            self.examiner = Examiner(self.shell.user_ns, self.shell.outputs.replay, visited)
        self.examiner.connect(channel)
        self.link = self.examiner.link
        return Ready()

    def _start_kernel(self) -> Ready:
        """Start a real kernel and connect to it. That is the worker's last connection."""
        from coursework.execution.worker import kernel

        assert self.order.kernel
        try:
            self.kernel = kernel.RealKernel(self.order.kernel, self.seal)
            self.seal()
        except Exception as error:
            return Ready(sendable(str(error)))
        return Ready()

    def _run(self, step: Step) -> Ran:
        if self.kernel:
            return Ran(self.kernel.run(step.source))
        if self.examiner and step.access:
            run = None
            self.shell.outputs.start(by_student=False, figures=False)
            if not self.examiner.link.lost:
                with suppress(WorkerLost):
                    run = self.examiner.examine(step, lambda: self.shell.run(step))
            # A test cannot pass without the student's worker, even if it catches every exception.
            lost = run is None or self.examiner.link.lost
            return Ran(run or CellRun(), lost)
        with self.guard.around_given_cell() if step.guarded else nullcontext():
            return Ran(self.shell.run(step))


def warm_messages() -> None:
    """In the fork server, make once what every worker needs to read its messages."""
    for kinds in (messages.Settle, messages.ToWorker, MESSAGES):
        decoder(kinds)
    Randomness().changes()
