"""Run a probe in a process of its own, under bubblewrap where there is one."""

import functools
import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from autograder.core.course import PACKAGE, Limits
from autograder.core.task import Outcome
from autograder.isolation import _walls
from autograder.isolation._launch import Files, run_forked, run_fresh
from autograder.isolation._watch import MAX_OBSERVATION_BYTES as MAX_OBSERVATION_BYTES
from autograder.isolation._watch import START_SECONDS, NotStarted
from autograder.isolation._watch import stop_requested as stop_requested
from w2vlab import LabError

SCRATCH_BYTES = 200_000_000
UNPROTECTED = (
    "WARNING: bubblewrap (bwrap) is missing or cannot run here, so submissions are NOT isolated. "
    "Students' code can use the network, and read and change all that you can: the solutions, the "
    "gradebook and other submissions. Only time, memory and process counts are limited."
)
_LIMITS = {
    "RLIMIT_DATA": "memory",
    "RLIMIT_CPU": "processor time",
    "RLIMIT_FSIZE": "the size of a file",
    "RLIMIT_CORE": "core dumps",
    "RLIMIT_NPROC": "processes",
}
_cannot_fork: set[str] = set()  # bubblewraps whose sandbox may not make namespaces of its own


@dataclass(frozen=True)
class Isolation:
    """What a trial of the sandbox found."""

    isolated: bool
    warnings: tuple[str, ...] = ()


@functools.cache
def bubblewrap() -> str | None:
    """The path of a bwrap that works here."""
    program = shutil.which("bwrap")
    return program if program and not _complaint(program) else None


def trial(limits: Limits, private: tuple[Path, ...] = (), run_as: str | None = None) -> Isolation:
    """Run an empty job as a student's would be run."""
    plan = {"probe": "autograder.core.probing", "statements": ["pass"], "files": {}, "seed": 0}
    outcome = run_job(plan, np.zeros(1), limits, private, run_as)
    if outcome.stopped and not outcome.timed_out:
        raise LabError(
            f"Even an empty job was stopped, because {outcome.stopped}. "
            "Raise the [limits] in course.toml."
        )
    warnings = [
        f"The system's limit on {_LIMITS[name]} could not be set ({reason})."
        for name, reason in outcome.messages["limits_not_set"].items()
    ]
    if run_as:
        return Isolation(False, tuple(warnings))
    if not (program := bubblewrap()):
        return Isolation(False, (f"{UNPROTECTED} {_how_to_isolate()}", *warnings))
    if program in _cannot_fork and not _limits_scratch(program):
        warnings.append("The limit on scratch space could not be set: it needs bubblewrap 0.7.")
    return Isolation(True, tuple(warnings))


def run_job(
    plan: dict[str, Any],
    ids: np.ndarray,
    limits: Limits,
    private: tuple[Path, ...] = (),
    run_as: str | None = None,
) -> Outcome:
    """`private` names folders to hide even if they lie inside the Python environment.

    With `run_as`, root runs the job as that user, and without bubblewrap.
    """
    if os.name != "posix":
        raise LabError("Grading needs Linux or macOS. On Windows, use WSL.")
    program = None if run_as else bubblewrap()
    files = _job_files(plan, ids, limits, own_user=bool(program or run_as))
    walls = _command(program, private) if program else []
    if program and program not in _cannot_fork:
        with suppress(NotStarted):
            return _with_our_error(run_forked(files, limits, walls))
    try:
        outcome = run_fresh(files, limits, walls, run_as)
    except (NotStarted, PermissionError) as error:
        cause = f"The sandbox did not start, so nobody was marked:\n{error}"
        raise LabError(f"{cause}\n{_how_to_start(limits, run_as)}") from None
    if program:
        _cannot_fork.add(program)
    return _with_our_error(outcome)


def _with_our_error(outcome: Outcome) -> Outcome:
    if "our_error" in outcome.messages:
        outcome.stopped = "our own measuring code failed"
    return outcome


def _job_files(plan: dict[str, Any], ids: np.ndarray, limits: Limits, own_user: bool) -> Files:
    rlimits = {
        "RLIMIT_DATA": limits.memory_mb << 20,
        "RLIMIT_CPU": int(limits.seconds) + START_SECONDS,
        "RLIMIT_FSIZE": SCRATCH_BYTES,
        "RLIMIT_CORE": 0,
    }
    if own_user:  # otherwise this limit would count the TA's own processes too
        rlimits["RLIMIT_NPROC"] = 4 * limits.processes
    np.save(numbers := io.BytesIO(), ids)
    modules = ("autograder.core.probing", plan["probe"], *plan.get("modules", ()))
    paths = [f"{module.replace('.', '/')}.py" for module in modules]
    return {path: (PACKAGE.parent / path).read_bytes() for path in paths} | {
        "autograder/__init__.py": b"",
        "job.json": json.dumps(plan).encode(),
        "limits.json": json.dumps(rlimits).encode(),
        "ids.npy": numbers.getvalue(),
    }


def _command(program: str, private: tuple[Path, ...] = ()) -> list[str]:
    return [program, *_walls.walls(private, SCRATCH_BYTES if _limits_scratch(program) else None)]


@functools.cache
def _limits_scratch(program: str) -> bool:
    """Ubuntu 22.04's bubblewrap does not know --size."""
    asked = [program, "--size", "1", "--tmpfs", "/tmp", "--version"]
    return subprocess.run(asked, capture_output=True).returncode == 0


def _complaint(program: str) -> str:
    """What bubblewrap says when it cannot build our walls."""
    done = subprocess.run(
        [*_command(program), "true"], capture_output=True, text=True, env=_walls.environment("/tmp")
    )
    return (done.stderr.strip() or f"exit status {done.returncode}") if done.returncode else ""


def _how_to_isolate() -> str:
    if program := shutil.which("bwrap"):
        complaint = _complaint(program)
        return f"It says: {complaint}. {_walls.remedy(complaint)}"
    return "For isolation, grade on Linux, after: sudo apt install bubblewrap"


def _how_to_start(limits: Limits, run_as: str | None) -> str:
    python = os.path.realpath(sys.executable)
    if run_as:
        return f"The user {run_as} must be able to read and run {python} and {sys.prefix}."
    return (
        f"If memory ran out, raise limits.memory_mb in course.toml (it is {limits.memory_mb}). "
        "Otherwise Python or a package lies where the sandbox cannot see it. In the checkout, "
        f"build the environment again: rm -rf .venv && make demo PYTHON={python}"
    )
