"""Running a notebook's steps in its workers, so that a runaway costs only its own task."""

import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from coursework.errors import NotGradable
from coursework.execution.channel import Broken
from coursework.execution.job import CellRun, Limits, Outcome, Step
from coursework.execution.messages import Ran
from coursework.execution.meter import Runaway, too_much_memory
from coursework.execution.process import WorkerProcess
from coursework.execution.workers import Workers, only_definitions

MAX_OUTPUT = 32 << 20  # characters of output kept for one notebook
_INTERRUPT_SECONDS = 0.5  # for a cell to notice an interrupt


class Supervisor:
    def __init__(self, workers: Workers, limits: Limits) -> None:
        self._workers, self._watch, self._limits = workers, workers.watch, limits

    def run(self, steps: Sequence[Step], done: Mapping[int, CellRun]) -> list[CellRun]:
        """What happened at each step, of which those in `done` have been run already.

        Raises `NotGradable` past the time for a notebook.
        """
        runs, output_left = [], MAX_OUTPUT
        for index, step in enumerate(steps):
            run = done.get(index) or (self._run_step(step) if step.source.strip() else CellRun())
            output_left -= sum(map(_size, run.outputs))
            if output_left < 0 and run.outputs:
                text = "[Left out: the notebook has too much output.]"
                run.outputs = [{"output_type": "stream", "name": "stdout", "text": text}]
            runs.append(run)
            if self._watch.meter.seconds > self._limits.notebook_seconds:
                raise NotGradable(
                    f"It ran for more than {self._limits.notebook_seconds:g} seconds in all: "
                    "read it, or raise c.Coursework.notebook_seconds"
                )
        return runs

    def _run_step(self, step: Step) -> CellRun:
        run = self._attempt(step)
        if step.access:
            self._workers.examiner_history += [] if run.outcome.stopped else [step]
            return run
        history, definitions = self._workers.history, only_definitions(step)
        if not run.outcome.stopped:
            history.append(step)
        elif self._watch.student and self._watch.student.status is not None:
            history += definitions  # The next worker runs these.
            return run
        # A real kernel cannot carry on past a failure, and no worker can past a time-out.
        if run.outcome.stopped or (run.failed and step.carry_on and self._workers.real_kernel):
            for definition in definitions:
                self._run_step(definition)
        return run

    def _attempt(self, step: Step, again: bool = False) -> CellRun:
        """Run a step in its worker, and clear up after it if it runs away."""
        student = self._workers.student()
        examiner = self._watch.examiner if step.access else None
        trouble: Exception | None = None
        try:
            ran = self._watch.run(examiner or student, step)
            if not (examiner and ran.lost):
                if ran.run.outcome.obstacle != "memory":
                    return ran.run
                student.close()
                return _stopped(too_much_memory(self._limits))
        except (Runaway, Broken) as error:
            trouble = error
        runaway = trouble if isinstance(trouble, Runaway) else None
        denial = ""
        if runaway and runaway.kind == "timeout" and not examiner:
            interrupted = self._interrupt(student)
            denial = interrupted.run.denial if interrupted else ""
            is_usable = self._workers.real_kernel or student.is_quiet(self._limits.memory_mb / 2)
            if interrupted and is_usable:
                return replace(_stopped(runaway), denial=denial)
        died, status = student.has_ended(), student.close()
        if examiner and trouble and not self._recall(examiner):
            self._workers.restart_examiner()
        if died and status == -signal.SIGKILL and not again:
            # The system may have killed it, for memory that other programs are using.
            return self._attempt(step, again=True)
        if runaway and runaway.kind == "crash" and self._was_inherited():
            return self._attempt(step, again)
        return replace(_stopped(runaway or _crash(status, died)), denial=denial)

    def _was_inherited(self) -> bool:
        """Whether an earlier cell passes a limit by itself, and had ended before that was seen."""
        before = list(self._workers.history)
        self._workers.student().close()
        return self._workers.history != before

    def _interrupt(self, student: WorkerProcess) -> Ran | None:
        """Interrupt `student` as Jupyter would, and return its reply if one comes in time."""
        student.interrupt()
        self._watch.allow(_INTERRUPT_SECONDS)
        try:
            return student.channel.receive(Ran)
        except (Runaway, Broken):
            return None

    def _recall(self, examiner: WorkerProcess) -> bool:
        """Wait for `examiner` to end a test whose student's worker has just been closed.

        Return False if it has crashed, or ignores SIGINT.
        """
        for _ in range(2):
            self._watch.allow(10 * _INTERRUPT_SECONDS)
            with suppress(Runaway, Broken):
                examiner.channel.receive(Ran)
                return True
            examiner.interrupt()
        return False


def _size(output: dict[str, Any]) -> int:
    texts = [output.get("text", ""), *output.get("data", {}).values(), *output.get("traceback", ())]
    return sum(map(len, texts)) + len(output.get("evalue", "")) + len(output.get("ename", "")) + 100


def _crash(status: int, died: bool) -> Runaway:
    if status < 0 and (died or status != -signal.SIGKILL):
        return Runaway("crash", f"crashed its process ({signal.strsignal(-status)})")
    return Runaway("crash", "ended its process, or broke its link to the grader")


def _stopped(problem: Runaway) -> CellRun:
    message = f"This cell {problem}."
    name = "CellTimeoutError" if problem.kind == "timeout" else "CellCrashError"
    output = {"output_type": "error", "ename": name, "evalue": message, "traceback": [message]}
    return CellRun([output], Outcome(problem.kind, evidence=message))
