"""A fork server that starts an unmodified IPython kernel for each request.

A forked kernel has the state of a new process, without the cost of importing the libraries again.
This script imports nothing from `coursework`. Each line on stdin is the path of a connection file.
The reply on stdout is the process id of the kernel, and the next line on stdin terminates it.
"""

import gc
import importlib
import os
import signal
import sys
from pathlib import Path

from ipykernel.kernelapp import IPKernelApp

PRELOADED_MODULES = [
    "ipykernel.debugger",
    "IPython.core.completerlib",
    "IPython.extensions.storemagic",
    "numpy.testing",
    "pandas",
    "pytest",
    "scipy.optimize",
    "scipy.sparse",
    "scipy.stats",
    "unittest.mock",
]
KERNEL_OPTIONS = ["--HistoryManager.enabled=False", "--InteractiveShell.xmode=Minimal"]


def run_kernel(connection_file):
    """Run a kernel in the directory `work` next to `connection_file`. Never return."""
    try:
        null_descriptor = os.open(os.devnull, os.O_RDWR)
        os.dup2(null_descriptor, sys.stdin.fileno())
        os.dup2(null_descriptor, sys.stdout.fileno())
        os.chdir(connection_file.parent / "work")
        IPKernelApp.launch_instance(["-f", str(connection_file), *KERNEL_OPTIONS])
    finally:
        os._exit(1)


def serve_requests():
    """Fork one kernel at a time until stdin is closed."""
    for module_name in PRELOADED_MODULES:
        importlib.import_module(module_name)
    gc.freeze()
    while request := sys.stdin.readline():
        process_id = os.fork()
        if process_id == 0:
            run_kernel(Path(request.strip()))
        try:
            print(process_id, flush=True)
            sys.stdin.readline()
        finally:
            os.kill(process_id, signal.SIGKILL)
            os.waitpid(process_id, 0)


if __name__ == "__main__":
    serve_requests()
