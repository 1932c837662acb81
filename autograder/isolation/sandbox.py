"""Run the probe in a process of its own, under bubblewrap where there is one."""

import functools
import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import w2vlab
from autograder.core.course import INSTALLED_PACK, PACKAGE, Limits
from autograder.core.task import Outcome
from w2vlab import LabError

MAX_OBSERVATION_BYTES = 40_000_000
SCRATCH_BYTES = 200_000_000
START_SECONDS = 180  # importing torch from a cold disk is not the student's time
UNPROTECTED = (
    "WARNING: bubblewrap (bwrap) is missing or cannot run here, so submissions are NOT isolated. "
    "Students' code can use the network, and read and change all that you can: the solutions, the "
    "gradebook and other submissions. Only time, memory and process counts are limited. "
    "For isolation, grade on Linux with bubblewrap installed."
)
_SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]

# Limits are set here, not in preexec_fn, which is unsafe in a program with threads.
_START = """
import json, resource, runpy, sys
for name, value in json.loads(sys.argv.pop()).items():
    try:
        resource.setrlimit(getattr(resource, name), (value, value))
    except (ValueError, OSError):
        pass
del sys.argv[0]
sys.path.insert(0, sys.argv[0])
sys.argv.append(sys.argv[0])
runpy.run_path(sys.argv[0] + "/runner.py", run_name="__main__")
"""

stop_requested = threading.Event()


@functools.cache
def bubblewrap() -> str | None:
    """The path of a bwrap that works here."""
    program = shutil.which("bwrap")
    if not program:
        return None
    trial = [program, "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return program if subprocess.run(trial, capture_output=True).returncode == 0 else None


def run_job(
    plan: dict[str, Any], ids: np.ndarray, limits: Limits, private: tuple[Path, ...] = ()
) -> Outcome:
    """`private` names folders to hide even if they lie inside the Python environment."""
    if os.name != "posix":
        raise LabError("Grading needs Linux or macOS. On Windows, use WSL.")
    with tempfile.TemporaryDirectory(prefix="w2vlab-") as temporary:
        job, scratch = Path(temporary, "job"), Path(temporary, "scratch")
        scratch.mkdir()
        shutil.copytree(Path(w2vlab.__file__).parent, job / "w2vlab")
        shutil.copy(Path(__file__).with_name("runner.py"), job)
        for module in ("autograder.core.probing", plan["probe"], *plan.get("modules", ())):
            path = Path(*module.split(".")).with_suffix(".py")
            (job / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PACKAGE.parent / path, job / path)
        (job / "autograder" / "__init__.py").touch()
        (job / "job.json").write_text(json.dumps(plan), encoding="utf-8")
        np.save(job / "ids.npy", ids)
        rlimits = {
            "RLIMIT_DATA": limits.memory_mb << 20,
            "RLIMIT_CPU": int(limits.seconds) + START_SECONDS,
            "RLIMIT_FSIZE": SCRATCH_BYTES,
            "RLIMIT_CORE": 0,
        }
        prefix, job_inside, home = [], str(job), str(scratch)
        if program := bubblewrap():
            prefix, job_inside, home = [program, *_walls(job, private)], "/job", "/tmp"
            # Outside a user namespace this limit would count the TA's own processes too.
            rlimits["RLIMIT_NPROC"] = 4 * limits.processes
        command = [*prefix, sys.executable, "-sPB", "-c", _START, job_inside, json.dumps(rlimits)]
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=scratch,
            env=_environment(home),
            start_new_session=True,
        ) as process:
            return _watch(process, limits)


def _walls(job: Path, private: tuple[Path, ...]) -> list[str]:
    visible = [*_SYSTEM, *sorted({sys.prefix, sys.base_prefix, str(Path(np.__file__).parents[1])})]
    options = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    options += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    options += ["--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp", "--chdir", "/tmp"]
    # Mounted from the outside in, so that a Python inside a hidden checkout still shows.
    mounts = [(path, ["--ro-bind-try", path, path]) for path in visible]
    for secret in {PACKAGE, INSTALLED_PACK, INSTALLED_PACK / "solutions", *private}:
        for path in visible:
            if secret.exists() and Path(path).resolve() in secret.resolve().parents:
                inside = str(path / secret.resolve().relative_to(Path(path).resolve()))
                cover = (
                    ["--tmpfs", inside] if secret.is_dir() else ["--ro-bind", "/dev/null", inside]
                )
                mounts.append((inside, cover))
    mounts = sorted(dict(reversed(mounts)).items())
    options += [option for _, mount in mounts for option in mount]
    options += [
        o for path, mount in mounts if mount[0] == "--tmpfs" for o in ("--remount-ro", path)
    ]
    return [*options, "--ro-bind", str(job), "/job", "--remount-ro", "/"]


def _environment(home: str) -> dict[str, str]:
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    passed_on = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "LD_LIBRARY_PATH"]
    return {
        **{name: os.environ[name] for name in passed_on if name in os.environ},
        **one_thread,
        "PATH": "/usr/bin:/bin",
        "HOME": home,
        "TMPDIR": home,
        "USER": "student",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "CUDA_VISIBLE_DEVICES": "",
        "MPLBACKEND": "Agg",
    }


def _watch(process: "subprocess.Popen[bytes]", limits: Limits) -> Outcome:
    assert process.stdout
    outcome, received, unread = Outcome(), bytearray(), 0
    began = heard = time.monotonic()
    family = {psutil.Process(process.pid)}
    try:
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            checked = 0.0
            while not (outcome.stopped or "done" in outcome.messages):
                if stop_requested.is_set():
                    raise KeyboardInterrupt
                if selector.select(0.1):
                    if not (chunk := os.read(process.stdout.fileno(), 1 << 20)):
                        outcome.stopped = "it ended the Python process"
                    received += chunk
                    if b"\n" in chunk:
                        end, heard = received.rindex(b"\n") + 1, time.monotonic()
                        _read_messages(received[unread:end], outcome)
                        unread = end
                now = time.monotonic()
                if "started" not in outcome.messages:
                    if outcome.stopped or now - began > START_SECONDS:
                        details = received[-2000:].decode(errors="replace")
                        raise LabError(
                            f"The sandbox did not start, so nobody was marked:\n{details}"
                        )
                elif len(received) > MAX_OBSERVATION_BYTES:
                    outcome.stopped = "it sent too much output"
                elif now - heard > limits.stall_seconds:
                    outcome.stopped = f"one step took more than {limits.stall_seconds:g} seconds"
                elif now - began > limits.seconds:
                    outcome.stopped = f"it took more than {limits.seconds:g} seconds"
                elif now - checked > 0.1 and not outcome.stopped:
                    checked, outcome.stopped = now, _overuse(family, process.pid, limits)
    finally:
        # Under bubblewrap the first kill ends them all. The rest is for where there is none.
        _overuse(family, process.pid, limits)
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
    return outcome


def _read_messages(lines: bytearray, outcome: Outcome) -> None:
    for line in lines.splitlines():
        with suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(line), dict):
                outcome.messages |= message


def _overuse(family: set[psutil.Process], leader: int, limits: Limits) -> str:
    """Also adds the leader's descendants to `family`."""
    with suppress(psutil.Error):
        family.update(psutil.Process(leader).children(recursive=True))
    memory = []
    for member in list(family):
        try:
            memory.append(member.memory_info().rss)
        except psutil.Error:
            family.discard(member)
    if len(memory) > limits.processes + 2:  # bubblewrap itself is two
        return f"it started more than {limits.processes} processes"
    if sum(memory) > limits.memory_mb << 20:
        return f"it used more than {limits.memory_mb} MB of memory"
    return ""
