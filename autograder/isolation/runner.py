"""The first thing that runs in the sandbox: it calls `observe` in the plan's probe."""

import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch


def main(folder: Path) -> None:
    # Messages keep the real stdout. Whatever the student's code prints goes nowhere.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)

    def send(**message: Any) -> None:
        print(json.dumps(message), file=channel, flush=True)

    plan = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    probe, ids = importlib.import_module(plan["probe"]), np.load(folder / "ids.npy")
    for name, text in plan["files"].items():
        Path(name).write_text(text, encoding="utf-8")
    sys.path.append(str(Path.cwd()))
    _make_repeatable(plan["seed"])
    send(started=True)
    probe.observe(plan, ids, send)
    send(done=True)


def _make_repeatable(seed: int) -> None:
    """The same upload must get the same marks, on any machine."""
    torch.set_num_threads(1)
    torch.backends.mps.is_available = lambda: False  # type: ignore[assignment]
    seeds, make_generator = np.random.SeedSequence(seed), np.random.default_rng
    np.random.default_rng = lambda seed=None: make_generator(
        seeds.spawn(1)[0] if seed is None else seed
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    os._exit(0)  # threads and exit hooks of the student's must not keep us waiting
