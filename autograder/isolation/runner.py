"""The first thing that runs in the sandbox: it calls `observe` in the job's probe."""

import functools
import importlib
import os
import pickle
import sys
import traceback
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any


@functools.cache
def load(preload: tuple[str, ...]) -> Any:
    """Import what any job may need, and give the shell."""
    for module in ("numpy.random", "pydantic_core", "labcheck.compared", *preload):
        importlib.import_module(module)
    return importlib.import_module("labcheck.notebook.shell").Shell.started()


def encoded(message: dict[str, Any]) -> bytes:
    """A job sends some 200,000 numbers, which `json` spells ten times more slowly."""
    from pydantic_core import to_json

    return to_json(message, inf_nan_mode="constants")


def main(folder: Path) -> None:
    """Run the job in this folder, and end the process."""
    from autograder.isolation.script import Script
    from autograder.isolation.workers import allow_workers

    sys.path.insert(0, str(folder))
    job = pickle.loads((folder / "job.pickle").read_bytes())  # the grader wrote it
    (folder / "job.pickle").unlink()
    shell, probe = load(job.runtime.preload), importlib.import_module(job.probe)
    lab = job.runtime.module and importlib.import_module(job.runtime.module)
    os.environ.update(job.environment)
    _write_files(
        {name: text.encode(errors="replace") for name, text in job.program.files.items()} | job.data
    )
    _seed_new_generators(job.seed)
    allow_workers()
    # Messages keep the real stdout. Whatever the student's code prints goes nowhere.
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)

    def send(**message: Any) -> None:
        channel.write(encoded(message) + b"\n")
        channel.flush()

    send(started=True)
    try:
        with lab.conditions(job) if lab else nullcontext():
            probe.observe(Script(job, send, shell.execute))
    except BaseException:
        send(our_error=traceback.format_exc()[-3000:].encode(errors="replace").decode())
    send(done=True)
    os._exit(0)  # threads and exit hooks of the student's must not keep us waiting


def _write_files(files: dict[str, bytes]) -> None:
    """The student's modules and the lab's data. Every folder with a module can be imported from."""
    folders = [Path.cwd()]
    for name, content in files.items():
        if (path := Path(name).resolve()).is_relative_to(folders[0]):
            with suppress(OSError, ValueError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                folders += [path.parent] if path.suffix == ".py" else []
    # As in Jupyter, the notebook's folder comes after the standard library, before the packages.
    packages = [place for place, entry in enumerate(sys.path) if entry.endswith("-packages")]
    sys.path.insert(min(packages, default=len(sys.path)), str(folders[0]))
    sys.path += map(str, dict.fromkeys(folders[1:]))


def _seed_new_generators(seed: int) -> None:
    """The same upload must get the same marks, on any machine."""
    import numpy as np

    seeds, make_generator = np.random.SeedSequence(seed), np.random.default_rng
    np.random.default_rng = lambda seed=None: make_generator(
        seeds.spawn(1)[0] if seed is None else seed
    )
