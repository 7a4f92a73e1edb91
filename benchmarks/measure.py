"""Timing whole processes, as a user would wait for them."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROGRAMS = Path(sys.executable).parent


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak for the whole tree, with shared pages counted once. Only if it was asked for."""
    output: str


def run(folder: Path, program: str, *words: str, memory: bool = False) -> Run:
    environment = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    environment["PYTHONPATH"] = str(Path(__file__).parents[1]) if program == "python" else ""
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    peak = 0.0
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = psutil.Popen(
            [PROGRAMS / program, *words],
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        while memory and process.poll() is None:
            peak = max(peak, _megabytes(process))
            time.sleep(0.25)
        status = process.wait()
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if status:
        raise SystemExit(f"`{program} {' '.join(words)}` failed:\n{output[-3000:]}")
    return Run(seconds, peak, output)


def _megabytes(root: psutil.Process) -> float:
    total = 0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 2**20
