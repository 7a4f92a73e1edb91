"""A notebook's workers: the examiner, and the student's, which is replaced when it has to end."""

import os
import socket
from contextlib import ExitStack
from dataclasses import replace

from coursework.execution import messages
from coursework.execution.channel import Broken
from coursework.execution.job import ExecutionFault, Job, Script, Step
from coursework.execution.kernels import find_kernel
from coursework.execution.meter import Runaway
from coursework.execution.process import ForkServerLink, WorkerProcess
from coursework.execution.scratch import Scratch
from coursework.execution.watch import Watch

_START_SECONDS = 60  # for a worker or a real kernel to start


class Workers:
    def __init__(self, job: Job, script: Script, folder: Scratch, server: ForkServerLink) -> None:
        """`server` forks the student's workers."""
        self._job, self._script, self._folder, self._server = job, script, folder, server
        self._end = ExitStack()
        self._kernel = None if script.kernel is None else find_kernel(script.kernel)
        if script.kernel is not None and not self._kernel:
            raise ExecutionFault(f"There is no Jupyter kernel {script.kernel!r} here: install it.")
        self.watch = Watch(job.limits, folder.path)
        self.history: list[Step] = []
        """What a fresh student's worker repeats."""
        self.examiner_history: list[Step] = []
        """What a fresh examiner repeats."""
        self._examiner_origin: tuple[Scratch, ForkServerLink] | None = None

    def close(self) -> None:
        self._end.close()

    @property
    def real_kernel(self) -> bool:
        return self._kernel is not None

    def start_examiner(self, folder: Scratch, server: ForkServerLink) -> None:
        """Start the examiner in the directory `folder`, as a fork of `server`."""
        self._examiner_origin = folder, server
        visits = self._script.shares_directory
        self.watch.examiner = self._start(folder, server)
        self._settle(self.watch.examiner, os.fsencode(self._folder.path) if visits else None)

    def restart_examiner(self) -> None:
        """Replace an examiner that has crashed or hung. The student's worker must be closed."""
        assert self.watch.examiner and self._examiner_origin
        self.watch.examiner.close()
        self.start_examiner(*self._examiner_origin)
        try:
            for step in self.examiner_history:
                self.student()
                self.watch.run(self.watch.examiner, replace(step, figures=False))
        except (Runaway, Broken):
            raise ExecutionFault(
                "A test crashed or hung in the grader's own process: read the submission."
            ) from None

    def student(self) -> WorkerProcess:
        """The student's worker: a fresh one, brought up to date, if the last has been closed."""
        watch = self.watch
        while watch.student is None or watch.student.status is not None:
            if watch.meter.disk_full:
                self._folder.start_afresh()
                watch.meter.disk_full = False
            watch.student = self._start(self._folder, self._server)
            self._settle(watch.student)
            self._repeat_history(watch.student)
        return watch.student

    def _repeat_history(self, worker: WorkerProcess) -> None:
        """A step that passes a limit now ends this worker, and is cut down for the next."""
        for index, step in enumerate(self.history):
            try:
                self.watch.run(worker, replace(step, figures=False))
                self.watch.check_now()
            except (Runaway, Broken):
                worker.close()
                self.history[index : index + 1] = only_definitions(step)
                return

    def _start(self, folder: Scratch, server: ForkServerLink) -> WorkerProcess:
        worker = WorkerProcess(server, folder.path, self.watch.wait)
        self._end.callback(worker.close)
        return worker

    def _settle(self, worker: WorkerProcess, students_folder: bytes | None = None) -> None:
        job, examiner = self._job, self.watch.examiner
        self.watch.allow(_START_SECONDS)
        folder = os.fsencode(worker.folder)
        order = messages.Settle(folder, job.seed, job.limits, self._kernel, students_folder)
        if worker is not examiner:
            order.monitoring = messages.Monitoring(job.private_data, job.records_opened_files)
        try:
            worker.settle(order)
            if examiner and worker is not examiner:
                for side, end in zip((examiner, worker), socket.socketpair(), strict=True):
                    with end:
                        side.channel.send(messages.Connect(side is examiner), end.fileno())
                    side.channel.receive(messages.Ready)
        except (Runaway, Broken) as trouble:
            raise ExecutionFault(f"The grader could not start a process ({trouble}).") from None


def only_definitions(step: Step) -> list[Step]:
    """A step for each of a cell's imports, functions and constants."""
    return [replace(step, source=text, definitions=()) for text in step.definitions]
