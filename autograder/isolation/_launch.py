"""Two ways to start a job: a new Python, or a fork of one that has already imported torch."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

import w2vlab
from autograder.core.course import Limits
from autograder.core.task import Outcome
from autograder.isolation._walls import environment
from autograder.isolation._watch import START_SECONDS, NotStarted, descendants, watch
from w2vlab import LabError

Files = dict[str, bytes]  # one job, by relative path
_INSIDE = ["runner.py", "_shell.py", "_parent.py"]


def run_fresh(files: Files, limits: Limits, walls: list[str], run_as: str | None) -> Outcome:
    """`walls` is the bubblewrap command, or empty."""
    with tempfile.TemporaryDirectory(prefix="w2vlab-", ignore_cleanup_errors=True) as temporary:
        job, scratch = Path(temporary, "job"), Path(temporary, "scratch")
        scratch.mkdir(0o700)
        _copy_our_code(job)
        for name, content in files.items():
            (job / name).parent.mkdir(parents=True, exist_ok=True)
            (job / name).write_bytes(content)
        user, group = _hand_over(run_as, job, scratch) if run_as else (None, None)
        prefix = [*walls, "--die-with-parent", *_showing(job)] if walls else []
        folder = "/job" if walls else str(job)
        with subprocess.Popen(
            [*prefix, *_python(folder, "runner.main(pathlib.Path(sys.path[0]))")],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=scratch,
            env=environment("/tmp" if walls else str(scratch)),
            start_new_session=True,
            user=user,
            group=group,
            extra_groups=[] if run_as else None,
        ) as process:
            assert process.stdout
            known = {psutil.Process(process.pid)}

            def family() -> list[psutil.Process]:
                known.update(descendants(process.pid))
                return list(known)

            try:
                return watch(process.stdout.fileno(), family, limits)
            finally:
                # Under bubblewrap the first kill ends them all. The rest is for where there is none.
                members = family()
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                for member in members:
                    with suppress(psutil.Error):
                        member.kill()


def run_forked(files: Files, limits: Limits, walls: list[str]) -> Outcome:
    parent = _Parent.borrow(walls)
    try:
        outcome = parent.run(files, limits)
    except BaseException:
        parent.close()
        raise
    _Parent.idle.append(parent)
    return outcome


class _Parent:
    """A sandboxed Python that forks one job at a time. `_parent.py` is its other half."""

    idle: list["_Parent"] = []
    _choosing = threading.Lock()

    @classmethod
    def borrow(cls, walls: list[str]) -> "_Parent":
        with cls._choosing:
            while cls.idle:
                parent = cls.idle.pop()
                if parent.walls == walls and parent.process.poll() is None:
                    return parent
                parent.close()
        return cls(walls)

    def __init__(self, walls: list[str]) -> None:
        self.walls, self.folder = walls, Path(tempfile.mkdtemp(prefix="w2vlab-"))
        _copy_our_code(self.folder)
        self.control, theirs = socket.socketpair()
        self.control.settimeout(START_SECONDS)
        # These powers hold only inside its own user namespace, and each fork gives them up.
        powers = ["--unshare-user", "--uid", "0", "--gid", "0", "--as-pid-1"]
        for power in ("CAP_SYS_ADMIN", "CAP_SETFCAP"):
            powers += ["--cap-add", power]
        with theirs:
            self.process = subprocess.Popen(
                [*walls, *powers, *_showing(self.folder), *_python("/job", "_parent.serve()")],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment("/tmp"),
                start_new_session=True,
            )

    def run(self, files: Files, limits: Limits) -> Outcome:
        ours, theirs = os.pipe()
        try:
            with os.fdopen(theirs, "wb") as output, tempfile.TemporaryFile() as job:
                with zipfile.ZipFile(job, "w") as archive:
                    for name, content in files.items():
                        archive.writestr(name, content)
                job.flush()
                try:
                    socket.send_fds(self.control, [b"j"], [job.fileno(), output.fileno()])
                except OSError as error:
                    raise NotStarted(str(error)) from None
            outcome = watch(ours, lambda: descendants(self.process.pid)[1:], limits)
        finally:
            os.close(ours)
        self.control.sendall(b"k")
        if not self.control.recv(1):  # it answers once every process of the job is gone
            raise OSError("the sandbox's parent process has ended")
        return outcome

    def close(self) -> None:
        for member in descendants(self.process.pid)[:1]:
            with suppress(psutil.Error):
                member.kill()
        self.control.close()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


@atexit.register
def close_parents() -> None:
    while _Parent.idle:
        _Parent.idle.pop().close()


def _copy_our_code(folder: Path) -> None:
    shutil.copytree(Path(w2vlab.__file__).parent, folder / "w2vlab")
    for name in _INSIDE:
        shutil.copy(Path(__file__).with_name(name), folder)


def _showing(folder: Path) -> list[str]:
    return ["--ro-bind", str(folder), "/job", "--remount-ro", "/"]


def _python(folder: str, call: str) -> list[str]:
    module = call.partition(".")[0]
    code = f"import pathlib, sys; sys.path.insert(0, sys.argv.pop()); import {module}; {call}"
    return [sys.executable, "-sPB", "-c", code, folder]


def _hand_over(user: str, job: Path, scratch: Path) -> tuple[int, int]:
    """Let that user read the job and write the scratch folder."""
    import pwd

    try:
        account = pwd.getpwnam(user)
        os.chown(scratch, account.pw_uid, account.pw_gid)
    except (KeyError, PermissionError):
        raise LabError(f"To mark as {user!r}, that user must exist and we must be root.") from None
    job.parent.chmod(0o711)
    for path in [job, *job.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
    return account.pw_uid, account.pw_gid
