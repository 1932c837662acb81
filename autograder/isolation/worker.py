"""The grader's handle on a parent process, which runs one job at a time."""

import atexit
import json
import os
import pickle
import select
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.core.job import Runtime
from autograder.core.settings import Limits
from autograder.isolation import parent, runner
from autograder.isolation.mechanism import Mechanism, python_command
from autograder.isolation.other_user import let_all_read
from autograder.isolation.outcome import Outcome
from autograder.isolation.rlimits import START_SECONDS, kernel_limits
from autograder.isolation.watch import NotStarted, descendants, watch
from autograder.places import PACKAGE, folder_of

Files = dict[str, bytes]  # one job, by relative path

idle: list["Worker"] = []
_choosing = threading.Lock()


def run(
    mechanism: Mechanism, module: str, files: Files, limits: Limits, runtime: Runtime
) -> Outcome:
    """Call `main` in one of this package's modules, confined, on a folder of these files."""
    worker = _borrow(mechanism, runtime)
    try:
        outcome = worker.run(module, files, limits)
    except BaseException:
        worker.close()
        raise
    idle.append(worker)
    return outcome


@atexit.register
def close_all() -> None:
    while idle:
        idle.pop().close()


def _borrow(mechanism: Mechanism, runtime: Runtime) -> "Worker":
    with _choosing:
        while idle:
            worker = idle.pop()
            if (worker.mechanism, worker.runtime) == (
                mechanism,
                runtime,
            ) and worker.process.poll() is None:
                return worker
            worker.close()
    return Worker(mechanism, runtime)


class Worker:
    def __init__(self, mechanism: Mechanism, runtime: Runtime) -> None:
        self.mechanism, self.runtime, self.has_imported = mechanism, runtime, False
        self.folder = Path(tempfile.mkdtemp(prefix="w2vlab-")).resolve()
        self.scratch, self.log = self.folder / "scratch", self.folder / "log"
        self.scratch.mkdir(0o700)
        code = self.folder / "code"
        its_code, its_scratch = mechanism.places(code, self.scratch)
        _copy_our_code(code, runtime)
        (code / "setup").write_bytes(
            pickle.dumps((mechanism, its_code, its_scratch, runtime.preload))
        )
        if mechanism.user:
            self.folder.chmod(0o711)
            let_all_read(code)
        python = python_command(mechanism.view, its_code, parent.__name__, f"{its_code}/setup")
        self.control, theirs = socket.socketpair()
        self.control.settimeout(START_SECONDS)
        with theirs, self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [*mechanism.wrapper(code), *python],
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                cwd=code,
                env=mechanism.view.environment(its_scratch),
                start_new_session=True,
            )

    def run(self, module: str, files: Files, limits: Limits) -> Outcome:
        if module == runner.__name__ and self.mechanism.shares_imports and not self.has_imported:
            self._ask(parent.IMPORT)
            self._wait()
            self.has_imported = True
            self._empty_scratch()
        own_user = self.mechanism.has_own_user
        start = {
            "module": module,
            "limits": kernel_limits(
                limits.memory_mb, limits.seconds, limits.processes if own_user else None
            ),
        }
        ours, theirs = os.pipe()
        try:
            with os.fdopen(theirs, "wb") as output, tempfile.TemporaryFile() as job:
                with zipfile.ZipFile(job, "w") as archive:
                    for name, content in (files | {"start.json": json.dumps(start)}).items():
                        archive.writestr(name, content)
                job.flush()
                self._ask(parent.RUN, job.fileno(), output.fileno())
            outcome = watch(ours, self._job_processes, self.scratch, limits)
        except NotStarted as error:
            raise NotStarted(str(error) or self._complaint()) from None
        finally:
            os.close(ours)
        self._end_job()
        self._empty_scratch()
        return outcome

    def close(self) -> None:
        self.control.close()
        _kill(descendants(self.process.pid))
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.process.kill()
        self.process.wait()
        _remove(self.folder)

    def _job_processes(self) -> list[psutil.Process]:
        family = descendants(self.process.pid)
        return family[1:] if self.mechanism.parent_is_wrapped else family

    def _end_job(self) -> None:
        """The parent answers once every process of the job is gone."""
        self.control.sendall(parent.STOP)
        end = time.monotonic() + START_SECONDS
        while not select.select([self.control], [], [], 0.2)[0] and time.monotonic() < end:
            _kill(self._job_processes())  # where nothing confines, one can leave the job's group
        if not self.control.recv(1):
            raise OSError("the sandbox's parent process has ended")

    def _ask(self, request: bytes, *descriptors: int) -> None:
        try:
            socket.send_fds(self.control, [request], descriptors)
        except OSError:
            raise NotStarted(self._complaint()) from None

    def _wait(self) -> None:
        with suppress(OSError):
            if self.control.recv(1):
                return
        raise NotStarted(self._complaint())

    def _complaint(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        return self.log.read_text(errors="replace")[-2000:].strip() or "It ended without a word."

    def _empty_scratch(self) -> None:
        _remove(self.scratch)
        self.scratch.mkdir(0o700)


def _copy_our_code(folder: Path, runtime: Runtime) -> None:
    """What students get, this package and what it imports. None holds an answer."""
    for package in ("labcheck", *runtime.packages):
        shutil.copytree(folder_of(package), folder / package)
    shutil.copytree(Path(__file__).parent, folder / "autograder" / "isolation")
    (folder / "autograder" / "core").mkdir()
    shutil.copy(PACKAGE / "core" / "job.py", folder / "autograder" / "core")
    shutil.copy(PACKAGE / "places.py", folder / "autograder")
    (folder / "autograder" / "__init__.py").touch()


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # a job can make a folder that is locked, or very deep
        for command in (["/bin/chmod", "-R", "u+rwx"], ["/bin/rm", "-rf"]):
            subprocess.run([*command, folder], capture_output=True)
