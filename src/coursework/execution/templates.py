"""Running a notebook's opening cells once, and forking each submission's workers from there.

Real notebooks open by importing, loading data and fitting something. A template is a worker that
has run just those given cells, as they were released, and has then become a fork server. The
examiners have a template of their own, forked from that one, which has compiled the tests too.
"""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from coursework.course.files import Files
from coursework.execution import messages
from coursework.execution.channel import Broken, Channel
from coursework.execution.job import CellRun, Job, Limits, Script, Step
from coursework.execution.meter import Runaway
from coursework.execution.process import ForkServerLink, ForkServerProcess, WorkerProcess
from coursework.execution.scratch import Scratch
from coursework.execution.watch import Watch

_MOST_TEMPLATES = 12


@dataclass(frozen=True)
class Template:
    server: ForkServerLink
    runs: list[CellRun]
    """What happened at each of the opening cells that it has run."""


class Templates:
    """The templates of one fork server. Any thread may ask for one."""

    def __init__(self, server: ForkServerProcess, folder: Path) -> None:
        self.allowed = False
        """Whether the sandbox lets a template fork workers."""
        self._root, self._folder = Template(server, []), folder
        self._made: dict[object, Template | None] = {}
        self._lock = threading.Lock()

    def opened(self, job: Job, script: Script, data: Files, count: int) -> Template:
        """One that has run `count` opening cells or, if that could change a mark, none of them.

        Even that one is worth having, since its forks have less to compile and to confine.
        """
        cells, files = script.opening[:count], data if count else {}
        key = cells, job.data_id, replace(job.limits, cell_seconds=None)
        make = partial(self._make, self._root, job.limits, script.given, cells, files)
        return self._once(key, make) or (self.opened(job, script, {}, 0) if cells else self._root)

    def for_examiners(self, job: Job, script: Script, data: Files) -> Template:
        """One that has compiled the tests of the first job that asks. It forks no student."""
        parent = self.opened(job, script, data, len(script.opening))
        tests = [step for step in script.steps if step.access]
        make = partial(self._make, parent, job.limits, tests, (), {})
        return (parent is not self._root and self._once(parent.server, make)) or parent

    def stop(self) -> None:
        for template in filter(None, reversed(list(self._made.values()))):
            template.server.stop()

    def close(self) -> None:
        for template in filter(None, reversed(self._made.values())):
            template.server.close()

    def _once(self, key: object, make: Callable[[], Template | None]) -> Template | None:
        with self._lock:
            if self.allowed and key not in self._made and len(self._made) < _MOST_TEMPLATES:
                self._made[key] = make()
            return self._made.get(key)

    def _make(
        self,
        parent: Template,
        limits: Limits,
        ahead: Sequence[Step],
        cells: Sequence[Step],
        data: Files,
    ) -> Template | None:
        """Fork a template that runs `cells` beside `data`, and then compiles those `ahead`."""
        with ExitStack() as undo, suppress(Runaway, Broken):
            folder = undo.enter_context(Scratch(self._folder, data))
            watch = Watch(limits, folder.path)
            watch.student = worker = WorkerProcess(parent.server, folder.path, watch.wait, True)
            undo.callback(worker.close)
            worker.settle(messages.Settle(os.fsencode(folder.path), 0, limits, template=True))
            runs = list(parent.runs)
            for cell in cells:
                runs.append(watch.run(worker, cell).run)
                if runs[-1].failed:
                    return None
            watch.allow(60)
            worker.channel.send(messages.ServeForks(list(ahead)))
            if not worker.channel.receive(messages.Ready).fault:
                undo.pop_all()  # The fork server ends it, and removes its folder.
                return Template(ForkServerLink(Channel(worker.channel.socket)), runs)
        return None
