"""The executor that runs jobs on this machine, in workers from one fork server."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterable
from contextlib import ExitStack, closing
from copy import deepcopy
from itertools import takewhile
from pathlib import Path
from types import TracebackType

from coursework.course.files import Files
from coursework.errors import CourseworkError
from coursework.execution.job import CellRun, ExecutionFault, Job, Script
from coursework.execution.messages import Prepare, SandboxKind
from coursework.execution.process import ForkServerProcess
from coursework.execution.sandbox import obstacle
from coursework.execution.scratch import Scratch, remove_folder
from coursework.execution.supervisor import Supervisor
from coursework.execution.templates import Templates
from coursework.execution.workers import Workers

# Large libraries that are safe to import before a fork.
_PRELOADED = {
    *("pandas", "scipy", "sklearn", "seaborn", "statsmodels", "sympy", "networkx"),
    *("pytest", "nose"),
}
_WITH_PANDAS = ("pandas.plotting._matplotlib", "coursework.execution.bridge.pandas_forms")
_NEVER_READ = (".ipynb", ".pdf", "timestamp.txt", "submission_secret.txt")  # by opening cells


class LocalExecutor:
    """Workers cannot read the `secrets`. Besides installed software, they can read `readable`."""

    def __init__(
        self, sandbox: SandboxKind, secrets: Iterable[Path] = (), readable: Iterable[Path] = ()
    ) -> None:
        if sandbox == "landlock" and (cause := obstacle()):
            raise CourseworkError(
                f"Students' code cannot be confined on this system, because {cause}: grade on "
                "a recent Linux, or use --no-sandbox on a machine that you can throw away."
            )
        self.sandbox, self.capacity = sandbox, _cores()
        self.folder = Path(tempfile.mkdtemp(prefix="coursework-")).resolve()
        self.folder.chmod(0o711 if sandbox == "user" else 0o700)
        self._unsent: Prepare | None = Prepare(
            sandbox, list(map(os.fsencode, readable)), list(map(os.fsencode, secrets)), []
        )
        self._data: dict[str, Files] = {}
        self._lock = threading.Lock()
        self._server = ForkServerProcess(self.folder)
        self._templates = Templates(self._server, self.folder)

    def load(self, data: Files, modules: Iterable[str]) -> str:
        """Modules that are named before the first job are imported once, for all workers."""
        with self._lock:
            if self._unsent:
                large = {name for name in modules if name.partition(".")[0] in _PRELOADED}
                large.update(_WITH_PANDAS if "pandas" in large else ())
                self._unsent.modules = sorted(large.union(self._unsent.modules))
            self._data[data_id := str(len(self._data))] = data
        return data_id

    def run(self, job: Job) -> list[list[CellRun]]:
        with self._lock:
            if self._unsent:
                self._templates.allowed = bool(self._server.ask(self._unsent))
                self._unsent = None
        with ExitStack() as cleanup:
            folder, test_directory = self._make_directories(job, cleanup)
            all_runs = [self._run_script(job, s, folder, test_directory) for s in job.scripts]
            no_space = any(run.outcome.obstacle == "disk" for runs in all_runs for run in runs)
            if no_space and shutil.disk_usage(self.folder).free < job.limits.disk_mb << 20:
                raise ExecutionFault(
                    f"The disk of {self.folder.parent} is full: free it and grade again."
                )
        return all_runs

    def stop(self) -> None:
        self._templates.stop()
        self._server.stop()

    def _make_directories(self, job: Job, cleanup: ExitStack) -> tuple[Scratch, Scratch | None]:
        """Return the directories of the student's worker and of any examiner, for `job`.

        A test that runs in the student's directory finds a link to each private file there, which
        the sandbox keeps the student's code from following.
        """
        data, private = self._data[job.data_id], job.private_data
        test_directory, links = None, {}
        if any(step.access for script in job.scripts for step in script.steps):
            test_data = {name: data[name] for name in (*job.examiner_data, *private)}
            test_directory = Scratch(self.folder, test_data)
            cleanup.callback(remove_folder, test_directory.path)
            if any(s.shares_directory for s in job.scripts) and not job.shares_private_data:
                links = {name: test_directory.path / "work" / name for name in private}
        names = [*job.student_data, *(private if job.shares_private_data else ())]
        directory = Scratch(self.folder, {name: data[name] for name in names}, job.files, links)
        cleanup.enter_context(directory)
        if test_directory:  # `StudentFiles` relies on its copies being the newer ones.
            test_directory.start_afresh()
        return directory, test_directory

    def _run_script(
        self, job: Job, script: Script, folder: Scratch, test_directory: Scratch | None
    ) -> list[CellRun]:
        """Run one notebook. Each worker starts from a template if it can, and skips its cells."""
        given = {name: self._data[job.data_id][name] for name in job.examiner_data}
        own = [index for index, step in enumerate(script.steps) if not step.access]
        unedited = list(takewhile(lambda index: script.steps[index].opening, own))
        count = len(unedited) if _starts_as_released(job, script) else 0
        students = self._templates.opened(job, script, given, count)
        done = dict(zip(unedited, deepcopy(students.runs), strict=False))
        server = students.server if script.kernel is None else self._server
        with closing(Workers(job, script, folder, server)) as workers:
            if test_directory and len(own) < len(script.steps):
                examiners = self._templates.for_examiners(job, script, given)
                workers.start_examiner(test_directory, examiners.server)
                steps = enumerate(script.steps if examiners.runs else [])
                done |= {index: CellRun() for index, s in steps if s.access and s.opening}
            runs = Supervisor(workers, job.limits).run(script.steps, done)
        changed = [name for name in folder.changed_data() if name in given][:3]
        for step, run in zip(script.steps, runs, strict=True):
            run.stale_files = changed if step.access and not step.access.files else []
        return runs

    def __enter__(self) -> "LocalExecutor":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._templates.close()
        self._server.close()
        remove_folder(self.folder)


def _starts_as_released(job: Job, script: Script) -> bool:
    """Whether opening cells would find just the given files in the student's folder."""
    unread = all(name.endswith(_NEVER_READ) for name in job.files)
    untouched = script is job.scripts[0] and set(job.student_data) == set(job.examiner_data)
    return unread and untouched and script.kernel is None and not job.records_opened_files


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
