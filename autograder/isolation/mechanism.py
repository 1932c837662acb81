"""The interface of a way to confine a job. The base class itself confines nothing.

The grader starts a parent process, and the parent forks each job. A mechanism can step in at each
of those three places.
"""

import ctypes
import importlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from autograder.isolation.view import View

_CAPABILITY_VERSION = 0x20080522


@dataclass(frozen=True)
class Mechanism:
    view: View
    user: str | None = None  # root runs the job as this user

    name: ClassVar[str] = "nothing"
    # The parent imports the slow packages once for all its jobs, unless a fork would break Apple's libraries.
    shares_imports: ClassVar[bool] = sys.platform != "darwin"
    parent_is_wrapped: ClassVar[bool] = False  # the wrapper's process stays, above the parent's

    # In the grader.

    @property
    def has_own_user(self) -> bool:
        return bool(self.user)

    def obstacle(self) -> str:
        """Why it cannot be used on this machine, if that is known without trying."""
        return ""

    def remedy(self, complaint: str) -> str:
        """What a TA can do about a failed trial."""
        return ""

    def wrapper(self, code: Path) -> list[str]:
        """The command that goes before the parent's. `code` holds the parent's modules."""
        return []

    def places(self, code: Path, scratch: Path) -> tuple[Path, Path]:
        """Those two folders as a job sees them."""
        return code, scratch

    # In the parent.

    def prepare(self) -> None:
        """Called once, before the first job."""

    def fork(self) -> int:
        return os.fork()

    # In the job's process, before it has any of a student's code.

    def confine(self, code: Path, scratch: Path) -> None:
        if self.user:
            import pwd

            account = pwd.getpwnam(self.user)
            os.chown(scratch, account.pw_uid, account.pw_gid)
            os.setgroups([])
            os.setgid(account.pw_gid)
            os.setuid(account.pw_uid)

    def start(self, module: str, code: Path, job: Path) -> None:
        """Call `main(job)` in that module."""
        importlib.import_module(module).main(job)


def python_command(view: View, code: Path, module: str, argument: str) -> list[str]:
    """A new Python that calls `main` in one of the modules under `code`."""
    script = (
        "import sys; from pathlib import Path; sys.path.insert(0, sys.argv.pop(1)); "
        f"from {module} import main; main(Path(sys.argv.pop()))"
    )
    return [view.python, "-sPB", "-c", script, str(code), argument]


def call_libc(name: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def keep_capabilities(mask: int) -> None:
    """Give up all of Linux's capabilities, except those in the mask that this process has."""
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    call_libc("capget", header, sets)
    kept = sets[0] & mask
    call_libc("capset", header, (ctypes.c_uint32 * 6)(kept, kept))
