"""The first thing that runs in the sandbox: it calls `observe` in the job's probe."""

import functools
import importlib
import os
import pickle
import pkgutil
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from w2vlab import selfcheck


@functools.cache
def load() -> Any:
    """Import what any job may need, and give the shell."""
    checks = [
        module.name for module in pkgutil.iter_modules(selfcheck.__path__, "w2vlab.selfcheck.")
    ]
    for module in ("torch", "numpy.ma", "numpy.random", "pydantic_core", *checks):
        importlib.import_module(module)
    return importlib.import_module("autograder.isolation.shell").Shell.started()


def encoded(message: dict[str, Any]) -> bytes:
    """A job sends some 200,000 numbers, which `json` spells ten times more slowly."""
    from pydantic_core import to_json

    return to_json(message, inf_nan_mode="constants")


def main(folder: Path) -> None:
    """Run the job in this folder, and end the process."""
    shell = load()
    from autograder.isolation.script import Script
    from w2vlab.selfcheck.gpu import gpu_on_cpu_for

    sys.path.append(str(folder))
    sys.modules["autograder"].__path__.append(str(folder / "autograder"))
    job = pickle.loads((folder / "job.pickle").read_bytes())  # the grader wrote it
    probe, program = importlib.import_module(job.probe), job.program
    os.environ.update(job.environment)
    _write_modules(program.files)
    _make_repeatable(job.seed)
    # Messages keep the real stdout. Whatever the student's code prints goes nowhere.
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)

    def send(**message: Any) -> None:
        channel.write(encoded(message) + b"\n")
        channel.flush()

    send(started=True)
    try:
        with gpu_on_cpu_for([*program.statements, *program.files.values()]):
            probe.observe(Script(job, send, shell.execute))
    except BaseException:
        send(our_error=traceback.format_exc()[-3000:].encode(errors="replace").decode())
    send(done=True)
    os._exit(0)  # threads and exit hooks of the student's must not keep us waiting


def _write_modules(files: dict[str, str]) -> None:
    """The student's own. Each one's folder can be imported from, wherever it lay at home."""
    folders = [Path.cwd()]
    for name, text in files.items():
        if (path := Path(name).resolve()).is_relative_to(folders[0]):
            with suppress(OSError, ValueError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
                folders.append(path.parent)
    # As in Jupyter, the notebook's folder comes after the standard library, before the packages.
    packages = [place for place, entry in enumerate(sys.path) if entry.endswith("-packages")]
    sys.path.insert(min(packages, default=len(sys.path)), str(folders[0]))
    sys.path += map(str, dict.fromkeys(folders[1:]))


def _make_repeatable(seed: int) -> None:
    """The same upload must get the same marks, on any machine."""
    import numpy as np
    import torch

    torch.set_num_threads(1)
    torch.backends.mps.is_available = lambda: False  # type: ignore[assignment]
    seeds, make_generator = np.random.SeedSequence(seed), np.random.default_rng
    np.random.default_rng = lambda seed=None: make_generator(
        seeds.spawn(1)[0] if seed is None else seed
    )
