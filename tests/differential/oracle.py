"""The oracle: the result of each cell of a notebook in a new, unmodified Jupyter kernel."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import zmq
from jupyter_client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

REPLY_TIMEOUT_SECONDS = 120
RECONNECT_INTERVAL_MILLISECONDS = 5


class Oracle:
    """A context manager that owns a kernel server and runs notebooks through it."""

    def __enter__(self):
        # A short path, since that of a Unix socket is limited to about 100 bytes.
        self.directory = TemporaryDirectory(prefix="oracle")
        environment = os.environ | {
            "IPYTHONDIR": self.directory.name,  # No user profile or startup script.
            "OPENBLAS_NUM_THREADS": "1",  # No thread pool before a fork.
            "PYDEVD_DISABLE_FILE_VALIDATION": "1",
        }
        environment.pop("PYTEST_CURRENT_TEST", None)  # ipykernel behaves differently with it.
        self.server = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("kernel_server.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
            bufsize=1,
        )
        self.context = zmq.Context()
        self.context.setsockopt(zmq.RECONNECT_IVL, RECONNECT_INTERVAL_MILLISECONDS)
        return self

    def __exit__(self, *exception_info):
        self.context.destroy(linger=0)
        self.server.communicate()
        self.directory.cleanup()

    def run_cells(self, sources):
        """Run all `sources` in order. Return the error of each, or None if it raised none."""
        with self._start_kernel() as client:
            return [_execute_cell(client, source) for source in sources]

    @contextmanager
    def _start_kernel(self):
        """Yield a client of a new kernel that has an empty working directory."""
        with TemporaryDirectory(dir=self.directory.name) as directory_name:
            directory = Path(directory_name)
            (directory / "work").mkdir()
            connection_file, _ = write_connection_file(
                str(directory / "kernel.json"), transport="ipc", ip=str(directory / "socket")
            )
            print(connection_file, file=self.server.stdin)
            if not self.server.stdout.readline():
                raise RuntimeError(f"the kernel server exited with status {self.server.wait()}")
            client = BlockingKernelClient(connection_file=connection_file, context=self.context)
            client.load_connection_file()
            try:
                yield client
            finally:
                client.shell_channel.close()
                print("terminate", file=self.server.stdin)


def _execute_cell(client, source):
    """Return the exception that `source` raises in the kernel of `client` as text, or None."""
    client.execute(source, allow_stdin=False, stop_on_error=False)
    reply = client.get_shell_msg(timeout=REPLY_TIMEOUT_SECONDS)["content"]
    return None if reply["status"] == "ok" else f"{reply['ename']}: {reply['evalue']}"
