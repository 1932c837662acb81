"""The first thing that runs in the sandbox: it calls `observe` in the plan's probe."""

import functools
import importlib
import json
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any


@functools.cache
def load() -> Any:
    """Import what every job needs, and give the shell."""
    for module in (
        "torch",
        "numpy.ma",
        "numpy.random",
        "pydantic_core",
        "w2vlab.noise",
        "w2vlab.selfcheck.probe",
        "w2vlab.selfcheck.gpu",
    ):
        importlib.import_module(module)
    return importlib.import_module("autograder.isolation.shell").Shell.started()


def main(folder: Path) -> None:
    """Run the job in this folder, and end the process."""
    shell = load()
    import numpy as np
    from pydantic_core import to_json

    from w2vlab.selfcheck.gpu import gpu_on_cpu_for

    sys.modules["autograder"].__path__.append(str(folder / "autograder"))
    plan = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    probe, ids = importlib.import_module(plan["probe"]), np.load(folder / "ids.npy")
    importlib.import_module("autograder.core.probing").Script.execute = shell.execute
    _write_modules(plan["files"])
    _make_repeatable(plan["seed"])

    # Messages keep the real stdout. Whatever the student's code prints goes nowhere.
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)

    def send(**message: Any) -> None:
        # A job sends some 200,000 numbers, which `json` spells ten times more slowly.
        channel.write(to_json(message, inf_nan_mode="constants") + b"\n")
        channel.flush()

    send(started=True)
    try:
        with gpu_on_cpu_for([*plan["statements"], *plan["files"].values()]):
            probe.observe(plan, ids, send)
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
