"""Putting a freshly forked worker in its sandbox."""

import os
import signal
import stat
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

from coursework.execution.messages import Kernel
from coursework.execution.sandbox import landlock, semaphores
from coursework.execution.sandbox.libc import call, prctl
from coursework.execution.sandbox.paths import allowed_paths, installation

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 36, 38
_FIRST_USER = 40000  # Far above real accounts, and below the 65,536 that containers map.


class Sandbox:
    """What both kinds of confinement share. Made once, in the fork server."""

    def __init__(self) -> None:
        prctl(_SET_CHILD_SUBREAPER, 1)  # Orphans come to the fork server, which waits for them.
        prctl(_SET_NO_NEW_PRIVS, 1)  # Landlock and seccomp require it, and workers inherit it.

    def enter(
        self, folder: Path, also: Path | None, number: int, kernel: Kernel | None
    ) -> int | None:
        """Confine this process, the fork server's `number`th worker, to `folder` and `also`.

        Returns the seccomp listener that `broker.answer` must serve, if there is one.
        """
        listener = self._restrict(folder, also, number, kernel)
        prctl(_SET_PDEATHSIG, signal.SIGKILL)
        return listener

    def _restrict(
        self, folder: Path, also: Path | None, number: int, kernel: Kernel | None
    ) -> int | None:
        raise NotImplementedError

    def forbid_connections(self) -> None:
        """Refuse connections to Unix sockets too, once any real kernel has been connected to."""

    @property
    def allows_templates(self) -> bool:
        """Whether a process that is confined by `enter_template` can fork workers."""
        return False

    def enter_template(self, scratch: Path) -> None:
        """Confine a template, which runs only the instructor's released cells, to `scratch`.

        A sandbox can only be narrowed, so this one is wide enough for each fork to enter its own.
        """
        raise NotImplementedError


class LandlockSandbox(Sandbox):
    """Landlock for files and signals, and seccomp for the rest."""

    def __init__(self, readable: Sequence[str], secrets: Sequence[str]) -> None:
        from coursework.execution.sandbox import seccomp, tracer

        super().__init__()
        self._seccomp = seccomp
        self._tracer = None if seccomp.can_listen() else tracer
        self._readable, self._secrets = readable, secrets
        self._allowed, self._in_template = allowed_paths(readable, secrets), False
        abi = landlock.version()
        signals = seccomp.SIGNALS if abi < landlock.SCOPES_SIGNALS else ()
        moves = seccomp.MOVES if abi < landlock.COVERS_MOVING else ()
        brokered = (*seccomp.ATTRIBUTES, *moves, *signals)
        self._filter = seccomp.worker_filter(brokered, traced=bool(self._tracer))
        covered = abi >= landlock.COVERS_TRUNCATING
        self._no_truncating = b"" if covered else seccomp.no_truncating_filter()
        self._no_connecting = seccomp.no_connecting_filter()

    def _restrict(
        self, folder: Path, also: Path | None, number: int, kernel: Kernel | None
    ) -> int | None:
        allowed = self._allowed
        if kernel:
            program = Path(kernel.argv[0])
            homes = installation(program.parent.parent) + installation(program.resolve().parents[1])
            allowed = allowed_paths([*self._readable, kernel.folder, *homes], self._secrets)
        _drop_capabilities()
        if self._tracer:
            self._tracer.start(folder)
        own = {str(path): landlock.WRITE for path in (folder, also) if path}
        landlock.restrict(allowed | own, check=not self._in_template)
        semaphores.install()
        if self._no_truncating:
            self._seccomp.load(self._no_truncating)
        if self._tracer:
            self._seccomp.load(self._filter)
            return None
        return self._seccomp.load_with_listener(self._filter)

    def forbid_connections(self) -> None:
        if not self._in_template:  # A template has done so, and its forks inherit that.
            self._seccomp.load(self._no_connecting)

    @property
    def allows_templates(self) -> bool:
        return self._tracer is None  # A tracer has to start outside every sandbox.

    def enter_template(self, scratch: Path) -> None:
        prctl(_SET_CHILD_SUBREAPER, 1)
        if self._in_template:  # It was forked from another, whose sandbox it has.
            return
        _drop_capabilities()
        # The secrets stay hidden from the forks, so a few broad rules do for them, and are quicker.
        for_forks = allowed_paths(self._readable, [str(scratch)], hide_shipped=False)
        # Each fork has a /proc/self of its own.
        landlock.restrict(self._allowed | {str(scratch): landlock.WRITE, "/proc": landlock.READ})
        self._seccomp.load(self._seccomp.no_network_filter())
        self.forbid_connections()
        self._allowed, self._in_template = for_forks, True


class UserSandbox(Sandbox):
    """A user of its own for each worker, for root on a throw-away machine without Landlock.

    Files are protected only by their modes. seccomp adds the rest, where the system has it.
    """

    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__()
        self._secrets = secrets
        self._seccomp: ModuleType | None = None
        with suppress(ImportError, RuntimeError):  # There is no libseccomp.
            self._seccomp = import_module("coursework.execution.sandbox.seccomp")

    def _restrict(
        self, folder: Path, also: Path | None, number: int, kernel: Kernel | None
    ) -> int | None:
        user = _FIRST_USER + number % 20000
        for path in (folder, *folder.rglob("*")):
            found = path.lstat()
            # An earlier worker in this folder may have made a hard link to one of root's files.
            if found.st_uid or found.st_nlink == 1 or stat.S_ISDIR(found.st_mode):
                os.chown(path, user, user, follow_symlinks=False)
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        os.umask(0o077)
        for secret in self._secrets:
            if os.access(secret, os.R_OK) or os.access(secret, os.X_OK):
                raise PermissionError(f"{secret} is open to every user")
        if not os.access(os.__file__, os.R_OK):
            raise PermissionError(f"only root can read the Python in {sys.base_prefix}")
        if self._seccomp:
            with suppress(OSError):
                self._seccomp.load(self._seccomp.worker_filter(()))
        return None

    def forbid_connections(self) -> None:
        if self._seccomp:
            with suppress(OSError):
                self._seccomp.load(self._seccomp.no_connecting_filter())


def _drop_capabilities() -> None:
    call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))
