"""The system calls that a job may not make, where no namespace keeps it from the machine."""

import errno
import importlib
import importlib.util
import os
from collections.abc import Callable

_Deny = Callable[..., None]

_NETWORK = ("socket", "connect", "bind", "io_uring_setup")  # io_uring can open sockets too
_OUTLIVES_THE_JOB = (
    *("shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl"),
    *("msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink"),
    *("add_key", "keyctl", "request_key"),
)
_CHANGES_A_PROCESS = (
    *("prlimit64", "sched_setaffinity", "sched_setattr", "sched_setparam", "sched_setscheduler"),
    "migrate_pages",
)
_SENDS_A_SIGNAL = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
# Calls from 424 on have one number on every processor, and an old libseccomp lacks their names.
_PIDFD_SEND_SIGNAL, _OPENAT2, _FCHMODAT2 = 424, 437, 452
_SETXATTRAT, _REMOVEXATTRAT, _FILE_SETATTR = 463, 466, 469
_CHANGES_ATTRIBUTES = (
    *("chmod", "fchmod", "fchmodat", _FCHMODAT2, "chown", "fchown", "lchown", "fchownat"),
    *("setxattr", "lsetxattr", "fsetxattr", _SETXATTRAT, _FILE_SETATTR),
    *("removexattr", "lremovexattr", "fremovexattr", _REMOVEXATTRAT),
    *("utime", "utimes", "futimesat"),
)
_SOCK_DGRAM, _SOCK_RAW, _SOCKET_KIND = 2, 3, 0xF
_F_SETOWN, _F_SETOWN_EX, _FIOSETOWN, _SIOCSPGRP = 8, 15, 0x8901, 0x8902
_FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR = 0x40086602, 0x401C5820
_AN_INT = 0xFFFFFFFF  # the kernel ignores the upper half of such an argument


def missing_package(*others: str) -> str:
    """What to install, if anything."""
    names = [name for name in ("pyseccomp", *others) if not importlib.util.find_spec(name)]
    return f"Its Python packages are missing. Run: pip install {' '.join(names)}" if names else ""


def prepare() -> None:
    """This import starts a program to find libseccomp, so a job must not be the one to make it."""
    importlib.import_module("pyseccomp")


def restrict(*, guard_signals: bool, guard_files: bool) -> None:
    import pyseccomp
    from pyseccomp import MASKED_EQ, NE, Arg

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)

    def deny(call: str | int, *conditions: Arg, error: int = errno.EPERM) -> None:
        """With error 0, the call does nothing and reports success."""
        rules.add_rule(pyseccomp.ERRNO(error), call, *conditions)

    for call in (*_NETWORK, *_OUTLIVES_THE_JOB, "setpriority", "ioprio_set"):
        deny(call)
    for kind in (_SOCK_DGRAM, _SOCK_RAW):  # one of such a pair can send to any named socket
        deny("socketpair", Arg(1, MASKED_EQ, _SOCKET_KIND, kind))
    for call in _CHANGES_A_PROCESS:
        deny(call, Arg(0, NE, 0))
    for call in ("setsid", "setpgid"):  # so all of a job stays in one group, and one kill ends it
        deny(call, error=0)
    if guard_signals:
        _guard_signals(deny)
    if guard_files:
        _guard_files(deny)
    rules.load()


def _guard_signals(deny: _Deny) -> None:
    """A job can then signal only itself."""
    from pyseccomp import MASKED_EQ, NE, Arg

    for call in _SENDS_A_SIGNAL:
        deny(call, Arg(0, NE, os.getpid()))
    deny(_PIDFD_SEND_SIGNAL)
    for command in (_F_SETOWN, _F_SETOWN_EX):
        deny("fcntl", Arg(1, MASKED_EQ, _AN_INT, command))
    for command in (_FIOSETOWN, _SIOCSPGRP):
        deny("ioctl", Arg(1, MASKED_EQ, _AN_INT, command))


def _guard_files(deny: _Deny) -> None:
    """The changes to a file that Landlock does not see, or sees only from Linux 6.2 on."""
    from pyseccomp import EQ, MASKED_EQ, NE, Arg

    # A filter cannot tell whose file it is. These seem to succeed, or shutil.copy would fail.
    for call in _CHANGES_ATTRIBUTES:
        deny(call, error=0)
    deny("utimensat", Arg(2, NE, 0), error=0)
    deny("utimensat", Arg(2, EQ, 0), Arg(1, EQ, 0), error=0)
    deny("utimensat", Arg(2, EQ, 0), Arg(1, NE, 0))  # Path.touch makes its file when this fails
    for command in (_FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR):
        deny("ioctl", Arg(1, MASKED_EQ, _AN_INT, command))
    deny("truncate")
    deny("open_by_handle_at")
    deny(_OPENAT2, error=errno.ENOSYS)
    for call, flags in (("open", 1), ("openat", 2)):
        for not_writing in (os.O_RDONLY, os.O_ACCMODE):
            deny(call, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, not_writing | os.O_TRUNC))
