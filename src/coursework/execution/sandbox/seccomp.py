"""seccomp: which system calls a process may make. It covers what Landlock does not.

Calls are allowed by name, so one that a later kernel adds is refused until it is listed here.
Among those left out: every network socket, `setsid` and `setpgid` (so one signal ends the whole
worker), `ptrace`, System V and `memfd` memory (which escape the limits), `io_uring`, and changes to
extended attributes, namespaces and other processes' priorities.
"""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, NOTIFY, TRACE, Arg

from coursework.execution.sandbox.libc import call

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile splice
    copy_file_range open openat creat close close_range dup dup2 dup3 pipe pipe2 flock fsync
    fdatasync ftruncate truncate fadvise64 readahead stat fstat lstat newfstatat statx statfs
    fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir
    mkdir mkdirat rmdir unlink unlinkat symlink symlinkat
    mknod mknodat umask flistxattr brk mmap munmap mremap mprotect madvise msync mincore membarrier
    get_mempolicy futex futex_waitv set_robust_list set_tid_address rseq arch_prctl prctl fork vfork
    execve execveat exit exit_group wait4 waitid rt_sigaction rt_sigprocmask
    rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack pause alarm getitimer
    setitimer timer_create timer_settime timer_gettime timer_delete timerfd_create timerfd_settime
    timerfd_gettime nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    restart_syscall poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait
    epoll_pwait epoll_pwait2 eventfd eventfd2 signalfd signalfd4 getpid getppid gettid getuid
    geteuid getgid getegid getgroups getresuid getresgid setresuid setresgid getpgrp getpgid getsid
    getrlimit setrlimit getrusage getpriority getrandom getcpu uname sysinfo capget sched_yield
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min bind listen accept accept4 connect shutdown getsockname getpeername
    getsockopt setsockopt sendto recvfrom sendmsg recvmsg seccomp
"""
_NEW_NAMESPACES = 0x7E020000
_SET_DUMPABLE = 4
_INT = 0xFFFFFFFF  # The kernel reads only the low half of an `int` argument.
_IOCTLS = "TCGETS TIOCGWINSZ TIOCGPGRP FIONBIO FIONREAD FIOCLEX FIONCLEX"
_FCNTLS = "F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW"
_SET_FILTER, _ALL_THREADS, _NEW_LISTENER = 1, 1, 8

ATTRIBUTES = ("chmod", "fchmod", "fchmodat", "utimensat", "chown", "fchown", "lchown", "fchownat")
MOVES = ("rename", "renameat", "renameat2", "link", "linkat")
SIGNALS = ("kill", "tkill", "tgkill")
"""The three kinds of call that the broker can judge."""


def number(name: str) -> int:
    """The number of a system call here, which is negative if there is no such call."""
    return int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name))


class _Filter(pyseccomp.SyscallFilter):
    def on(self, action: int, names: str, *conditions: Arg) -> None:
        for name in names.split():
            if number(name) >= 0:
                self.add_rule(action, name, *conditions)

    def allow_values(self, name: str, position: int, values: Iterable[int]) -> None:
        for value in values:
            self.on(ALLOW, name, Arg(position, MASKED_EQ, _INT, value))

    def program(self) -> bytes:
        with tempfile.TemporaryFile() as file:
            self.export_bpf(file)
            file.seek(0)
            return file.read()


@cache
def worker_filter(brokered: tuple[str, ...], traced: bool = False) -> bytes:
    """The calls that a worker may make. The `brokered` ones wait on a listener, or for a tracer."""
    rules = _Filter(ERRNO(errno.ENOSYS))
    with suppress(OSError):  # As a tree, which the kernel loads quicker. libseccomp 2.4 cannot.
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)
    rules.on(ALLOW, _ALLOWED)
    to_broker = TRACE(0) if traced else NOTIFY
    for name in (*ATTRIBUTES, *MOVES, *SIGNALS):
        rules.on(to_broker if name in brokered else ALLOW, name)
    rules.on(ALLOW, "clone", Arg(0, MASKED_EQ, _NEW_NAMESPACES, 0))
    rules.on(ALLOW, "prlimit64 sched_setaffinity", Arg(0, EQ, 0))  # its own, never another's
    rules.on(ERRNO(errno.EPERM), "prlimit64 sched_setaffinity", Arg(0, NE, 0))
    rules.allow_values("ioctl", 1, (getattr(termios, name) for name in _IOCTLS.split()))
    rules.allow_values("fcntl", 1, (getattr(fcntl, name) for name in _FCNTLS.split()))
    # Only local streams: a datagram socket could send to any address without connecting.
    local_stream = Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    rules.on(ALLOW, "socket socketpair", *local_stream)
    for family in (socket.AF_INET, socket.AF_INET6):
        rules.on(ERRNO(errno.EACCES), "socket", Arg(0, EQ, family))
    # ZeroMQ lists the network's interfaces, and survives only this refusal.
    rules.on(ERRNO(errno.ENOTSUP), "socket", Arg(0, EQ, socket.AF_NETLINK))
    rules.on(ERRNO(errno.ENOTSUP), "fallocate listxattr llistxattr getxattr lgetxattr fgetxattr")
    rules.on(ERRNO(errno.ENOTSUP), "setxattr lsetxattr fsetxattr")
    rules.on(ERRNO(0), "setsid setpgid")  # Report success, and stay in the worker's group.
    rules.on(ERRNO(0), "sched_setscheduler sched_setparam")  # ZeroMQ aborts if these fail.
    return rules.program()


@cache
def no_connecting_filter() -> bytes:
    """Refuses `connect`. It is loaded last, since a worker must first connect to a real kernel."""
    rules = _Filter(ALLOW)
    rules.on(ERRNO(errno.EACCES), "connect")
    # A process that is not dumpable hides its open files from the meter.
    rules.on(ERRNO(errno.EPERM), "prctl", Arg(0, MASKED_EQ, _INT, _SET_DUMPABLE))
    return rules.program()


def no_network_filter() -> bytes:
    """Refuses only the network's sockets, for a template."""
    rules = _Filter(ALLOW)
    for family in (socket.AF_INET, socket.AF_INET6):
        rules.on(ERRNO(errno.EACCES), "socket", Arg(0, EQ, family))
    return rules.program()


@cache
def no_truncating_filter() -> bytes:
    """Refuses to truncate a file that is not open for writing, as Landlock does from Linux 6.2."""
    rules = _Filter(ALLOW)
    refuse = ERRNO(errno.EPERM)
    rules.on(refuse, "truncate")
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            rules.on(
                refuse, name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
            )
    return rules.program()


def load(program: bytes, flags: int = _ALL_THREADS) -> int:
    """Add a filter to this process. It can never be removed."""
    code = ctypes.create_string_buffer(program, len(program))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    return call("syscall", _SECCOMP, _SET_FILTER, flags, header)


def load_with_listener(program: bytes) -> int:
    """Add a filter, and return the descriptor on which its brokered calls arrive."""
    return load(program, _NEW_LISTENER)


def can_listen() -> bool:
    """Whether a listener can be had. WSL 2 and some containers already hold the only one."""
    try:
        os.close(load_with_listener(_Filter(ALLOW).program()))
    except OSError:
        return False
    return True


_SECCOMP = number("seccomp")
