"""The process that forks each job. `worker.py` is its other half, in the grader.

It never reads a job or its output, so its memory holds nothing of any student's.
"""

import ctypes
import gc
import json
import os
import pickle
import shutil
import signal
import socket
import sys
import traceback
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder.isolation import rlimits, runner
from autograder.isolation.mechanism import Mechanism, call_libc

IMPORT, RUN, STOP, DONE = b"i", b"r", b"s", b"."
_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER


def main(setup: Path) -> NoReturn:
    """`setup` is the grader's own file, written before any job and out of every job's reach."""
    mechanism, code, scratch, preload = pickle.loads(setup.read_bytes())
    mechanism.prepare()
    if sys.platform == "linux":
        call_libc("prctl", _ADOPT_ORPHANS, ctypes.c_ulong(1), 0, 0, 0)
    control = socket.socket(fileno=0)
    with suppress(ConnectionError):
        while (message := socket.recv_fds(control, 1, 2))[0]:
            request, descriptors, *_ = message
            if request == IMPORT:
                runner.load(preload)
                gc.freeze()  # so that a fork's collector copies none of these pages
            elif child := mechanism.fork():
                _wait_and_end(child, control, descriptors)
            else:
                control.detach()
                _run_job(mechanism, code, scratch, *descriptors)
            control.sendall(DONE)
    for folder in (scratch, code):  # a grader that was killed cannot do this itself
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _wait_and_end(child: int, control: socket.socket, descriptors: list[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
    with suppress(ConnectionError):
        control.recv(1)  # STOP, or nothing if the grader has gone
    for kill in (os.kill, os.killpg):
        with suppress(OSError):
            kill(child, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _run_job(mechanism: Mechanism, code: Path, scratch: Path, job: int, output: int) -> NoReturn:
    try:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.setsid()
        os.chdir(scratch)
        mechanism.confine(code, scratch)
        with os.fdopen(job, "rb") as file, zipfile.ZipFile(file) as archive:
            archive.extractall(folder := scratch / ".job")
        os.closerange(3, 1024)
        start = json.loads((folder / "start.json").read_bytes())
        rlimits.impose(start["limits"])
        mechanism.start(start["module"], code, folder)
    except BaseException:
        traceback.print_exc()
    os._exit(1)
