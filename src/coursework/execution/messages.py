"""What the supervisor says to the fork server and to the workers, and what they reply.

Paths travel as bytes, since a path need not be valid text.
"""

from typing import Literal

from msgspec import Struct

from coursework.execution.job import CellRun, Limits, Step

SandboxKind = Literal["landlock", "user", "none"]
"""Landlock with seccomp; an unprivileged user, for root where Landlock is missing; or nothing."""


class Prepare(Struct, tag=True):
    """Build the sandbox, and import these libraries. The reply is 1 if templates can be used."""

    sandbox: SandboxKind
    readable: list[bytes]
    secrets: list[bytes]
    modules: list[str]


class StartWorker(Struct, tag=True):
    """Fork a worker on the socket that follows. The reply is its process id."""

    template: bool = False


class EndWorker(Struct, tag=True):
    """End a worker and all that it started. The reply is its exit status."""

    pid: int


ToForkServer = Prepare | StartWorker | EndWorker


class Kernel(Struct):
    """How to start a real Jupyter kernel on this machine."""

    argv: list[str]
    env: dict[str, str]
    folder: str


class Monitoring(Struct):
    """The options of a student's worker's `FileAccessMonitor`."""

    private_files: list[str]
    records_opened_files: bool


class Settle(Struct):
    """A new worker's first message: enter the sandbox. The reply is `Ready`."""

    folder: bytes
    seed: int
    limits: Limits
    kernel: Kernel | None = None
    students_folder: bytes | None = None
    """For an examiner whose tests use the student's files."""
    template: bool = False
    monitoring: Monitoring | None = None


class Ready(Struct):
    fault: str = ""
    listener: bool = False
    """A seccomp listener follows, on which the worker's system calls wait to be judged."""


class StartKernel(Struct, tag=True):
    """Start the real kernel that `Settle` named. The reply is `Ready`."""


class Connect(Struct, tag=True):
    """Join the other worker on the socket that follows. The reply is `Ready`."""

    examiner: bool


class Run(Struct, tag=True):
    """Run a step. The reply is `Ran`."""

    step: Step


class ServeForks(Struct, tag=True):
    """Have a template become a fork server. The reply is `Ready`, with a fault if it must not."""

    ahead: list[Step]
    """To compile first. Only a template that will fork examiners alone is given any test."""


ToWorker = StartKernel | Connect | Run | ServeForks


class Ran(Struct):
    run: CellRun
    lost: bool = False
    """From the examiner: the student's worker died or sent nonsense."""
