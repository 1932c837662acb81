"""What runs beside a student's class. It records numbers; it holds no answer and gives no mark.

In the sandbox this file is run on its own, so it imports nothing from `autograder`.
"""

import itertools
import json
import linecache
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from w2vlab.pairs import pair_batches
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.build import lab_conditions, settings
from w2vlab.selfcheck.probe import (
    Observations,
    describe_error,
    find_weights,
    observe_model,
    observe_trials,
)
from w2vlab.selfcheck.problem import Problem, small_problem
from w2vlab.selfcheck.spellings import setting_named
from w2vlab.training import sgd_step

# The handout's imports, for notebooks whose first cells were deleted.
HANDOUT_IMPORTS = """
import math, random, numpy as np, torch, torch.nn.functional as F
from torch import nn
from w2vlab.noise import draw_noise, noise_distribution
"""


def training_problem(ids: np.ndarray, recipe: Recipe, seed: int) -> Problem:
    counts = np.bincount(ids).astype(float)
    return Problem(counts, recipe.embed_size, recipe.num_sampled, recipe.batch_size, seed)


def observe_training(
    model_class: type,
    ids: np.ndarray,
    recipe: Recipe,
    seed: int,
    heartbeat: Callable[[], None] = lambda: None,
) -> Observations:
    """Train from weights that we set, so that the curve does not depend on initial values."""
    problem = training_problem(ids, recipe, seed)
    with lab_conditions(model_class, problem):
        try:
            weights = find_weights(model_class, problem)
            if not weights.inputs:
                return {}
            shape = (2, problem.vocabulary_size, problem.embed_size)
            inputs, outputs = np.random.default_rng(seed).standard_normal(shape)
            weights.load(0.03 * inputs, outputs / recipe.embed_size**0.5, 0 * problem.counts)
            weights.model.zero_grad()
            batches = pair_batches(ids, recipe.window, recipe.batch_size, shuffle=True, seed=seed)
            losses = []
            for center_words, target_words in itertools.islice(batches, recipe.steps):
                loss = weights.model(center_words, target_words).mean()
                losses.append(loss.item())
                if not np.isfinite(losses[-1]):
                    return {"diverged_at": len(losses)}
                loss.backward()
                sgd_step(weights.model.parameters(), recipe.learning_rate / (1 - recipe.momentum))
                heartbeat()
            return {
                "losses": np.reshape(losses, (-1, recipe.report_every)).mean(1).tolist(),
                "embedding": weights.inputs.read().round(5).tolist(),
                # Again, at other sizes and after many calls: some losses are right only at first.
                "trials": observe_trials(weights, problem),
            }
        except (Exception, SystemExit) as error:
            return describe_error(error)


class Job:
    """One program from a notebook. `send` takes each message for the grader."""

    def __init__(self, plan: dict[str, Any], ids: np.ndarray, send: Callable[..., None]) -> None:
        self.plan, self.ids, self.send, self.seed = plan, ids, send, plan["seed"]
        self.last_beat = 0.0

    def heartbeat(self) -> None:
        if time.monotonic() - self.last_beat > 0.2:
            self.send()
            self.last_beat = time.monotonic()

    def define(self, problem: Problem) -> tuple[dict[str, Any], list[Observations | None]]:
        """Run the statements, with the settings held at the problem's values throughout."""
        values = settings(problem)
        pinned = {name: values[str(setting_named(name))] for name in self.plan["settings"]}
        namespace: dict[str, Any] = {"__name__": "__main__"}
        exec(HANDOUT_IMPORTS, namespace)
        torch.manual_seed(problem.seed)
        np.random.seed(problem.seed)
        namespace["random"].seed(problem.seed)
        errors: list[Observations | None] = []
        for number, source in enumerate(self.plan["statements"]):
            self.send(statement=number)
            namespace.update(pinned)
            label = f"<cell {number}>"
            linecache.cache[label] = (len(source), None, source.splitlines(True), label)
            try:
                exec(compile(source, label, "exec"), namespace)
                errors.append(None)
            except BaseException as error:
                errors.append(describe_error(error))
        self.send(statement=None)
        return namespace | pinned, errors

    def observe(self, problem: Problem, look: Callable[[type], Observations]) -> Observations:
        namespace, errors = self.define(problem)
        model_class = namespace.get(self.plan["name"])
        seen = look(model_class) if isinstance(model_class, type) else {"error": "NameError"}
        first_error = next(filter(None, errors), None)
        return (
            first_error if first_error and seen.get("error", "").startswith("NameError") else seen
        )

    def observe_model(self) -> Observations:
        problem = small_problem(self.seed)
        return self.observe(problem, lambda cls: observe_model(cls, self.seed, self.heartbeat))

    def observe_training(self) -> Observations:
        arguments = (self.ids, Recipe(**self.plan["recipe"]), self.seed)
        problem = training_problem(*arguments)
        return self.observe(problem, lambda cls: observe_training(cls, *arguments, self.heartbeat))


def main(folder: Path) -> None:
    # Messages keep the real stdout. Whatever the student's code prints goes nowhere.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)

    def send(**message: Any) -> None:
        print(json.dumps(message), file=channel, flush=True)

    plan = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    job = Job(plan, np.load(folder / "ids.npy"), send)
    for name, text in plan["files"].items():
        Path(name).write_text(text, encoding="utf-8")
    sys.path.append(str(Path.cwd()))
    _make_repeatable(job.seed)
    send(started=True)
    if plan["name"]:
        send(model=job.observe_model())
        send(training=job.observe_training())
    else:
        _, errors = job.define(small_problem(job.seed))
        send(test={"passed": errors[-1] is None})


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
