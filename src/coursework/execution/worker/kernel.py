"""A real Jupyter kernel inside a worker, for another language or environment."""

import os
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

from coursework.execution.channel import sendable
from coursework.execution.job import CellRun, Obstacle, Outcome
from coursework.execution.messages import Kernel
from coursework.execution.worker.outputs import MAX_ERROR, Outputs

_OBSTACLES: dict[str, Obstacle] = {
    "MemoryError": "memory",
    "ModuleNotFoundError": "library",
    "PermissionError": "sandbox",
}


class RealKernel:
    """The kernel shares the worker's sandbox, limits and process group, so interrupts reach it."""

    def __init__(self, kernel: Kernel, seal: Callable[[], None]) -> None:
        home, self._notebook_code = Path.home(), ""
        file, _ = write_connection_file(
            str(home / "kernel.json"), ip=str(home / "k"), transport="ipc", key=b"coursework"
        )
        argv = [
            part.replace("{connection_file}", file).replace("{resource_dir}", kernel.folder)
            for part in kernel.argv
        ]

        def before_start() -> None:
            seal()
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        path = f"{Path(argv[0]).parent}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, **kernel.env}
        environment.pop("PYTHONPATH", None)
        log = home / "kernel.log"
        with log.open("wb") as errors:
            self.process = subprocess.Popen(
                argv, env=environment, stderr=errors, preexec_fn=before_start
            )
        self.client = BlockingKernelClient(connection_file=file)
        self.client.load_connection_file()
        self.client.start_channels(hb=False)
        while not self._is_ready():
            if self.process.poll() is not None:
                last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise RuntimeError(f"{argv[0]} ended at once: {last_words or 'no message'}")
        signal.signal(signal.SIGCHLD, lambda *_: self._leave_if_dead())
        self._leave_if_dead()

    def run(self, source: str) -> CellRun:
        outputs = Outputs()
        self._notebook_code += source
        outputs.notebook_code = self._notebook_code
        outputs.start_detecting_denials()

        def collect(message: dict[str, Any]) -> None:
            kind, content = message["msg_type"], message["content"]
            if kind == "stream":
                outputs.write(content["name"], content["text"])
                if content["name"] == "stderr" and "warning" not in content["text"].lower():
                    outputs.run.unattributed = sendable(content["text"][:MAX_ERROR])
            elif kind in ("display_data", "execute_result"):
                outputs.show(content["data"], result=kind == "execute_result")
            elif kind == "error":
                name, text = content["ename"], content["evalue"]
                outputs.error(name, text, content["traceback"], _outcome(name, text))
            elif kind == "clear_output":
                outputs.clear()

        reply = self.client.execute_interactive(
            source, allow_stdin=False, stop_on_error=False, output_hook=collect
        )["content"]
        if reply["status"] != "ok" and not outputs.run.failed:
            outputs.error(reply.get("ename", "Error"), reply.get("evalue", ""), [])
        return outputs.run

    def _is_ready(self) -> bool:
        try:
            self.client.wait_for_ready(timeout=0.5)
        except RuntimeError:
            return False
        return True

    def _leave_if_dead(self) -> None:
        if self.process.poll() is not None:
            os._exit(1)


def _outcome(name: str, text: str) -> Outcome:
    """A kernel reports an exception only by its name and its message."""
    name, text = sendable(name), sendable(text[:MAX_ERROR])
    exception = "" if name in ("AssertionError", "CheckFailed") else name
    obstacle = _OBSTACLES.get(name, "")
    return Outcome("failed", exception, text, obstacle=obstacle, obstacle_detail=text[:300])
