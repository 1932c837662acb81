"""What runs beside a student's class. It records numbers; it holds no answer and gives no mark.

It goes into the sandbox, where the only other staff module is `core.probing`.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from autograder.core.probing import Script
from w2vlab.pairs import pair_batches
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.build import lab_conditions, settings, students_code
from w2vlab.selfcheck.probe import (
    Observations,
    describe_failure,
    find_weights,
    observe_model,
    observe_size,
    observe_trials,
)
from w2vlab.selfcheck.problem import Problem, real_problems, small_problem
from w2vlab.selfcheck.spellings import setting_named
from w2vlab.training import sgd_step

# The handout's imports, for notebooks whose first cells were deleted.
HANDOUT_IMPORTS = """
import math, random, numpy as np, torch, torch.nn.functional as F, w2vlab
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
            losses, parameters = [], list(weights.model.parameters())
            for center_words, target_words in itertools.islice(batches, recipe.steps):
                with students_code():
                    loss = weights.model(center_words, target_words)
                    loss = loss.mean() if loss.ndim else loss
                    losses.append(loss.item())
                    if not math.isfinite(losses[-1]):
                        return {"diverged_at": len(losses)}
                    loss.backward()
                sgd_step(parameters, recipe.learning_rate / (1 - recipe.momentum))
                heartbeat()
            return {
                "losses": np.reshape(losses, (-1, recipe.report_every)).mean(1).tolist(),
                "embedding": weights.inputs.read().round(5).tolist(),
                # Again, at other sizes and after many calls: some losses are right only at first.
                "trials": observe_trials(weights, problem),
            }
        except (Exception, SystemExit) as error:
            return describe_failure(error)


class Job(Script):
    _kept: tuple[dict[str, Any], list[Observations | None]] | None = None

    def define(self, problem: Problem) -> tuple[dict[str, Any], list[Observations | None]]:
        """Run the statements, with the settings held at the problem's values throughout."""
        if self._kept:
            return self._kept
        values = settings(problem) if self.plan["settings"] else {}
        pinned = {name: values[str(setting_named(name))] for name in self.plan["settings"]}
        namespace: dict[str, Any] = {"__name__": "__main__"}
        exec(HANDOUT_IMPORTS, namespace)
        torch.manual_seed(problem.seed)
        np.random.seed(problem.seed)
        namespace["random"].seed(problem.seed)
        errors = self.run(namespace, pinned)
        if self.plan.get("as_written"):
            self._kept = namespace, errors
        return namespace, errors

    def observe(self, problem: Problem, look: Callable[[type], Observations]) -> Observations:
        namespace, errors = self.define(problem)
        model_class = namespace.get(self.plan["name"])
        missing = {"error": f"NameError: there is no class {self.plan['name']}"}
        seen = look(model_class) if isinstance(model_class, type) else missing
        first_error = next(filter(None, errors), None)
        return (
            first_error if first_error and seen.get("error", "").startswith("NameError") else seen
        )

    def observe_sizes(self) -> Observations:
        return {
            name: self.observe(problem, functools.partial(observe_size, problem=problem))
            for name, problem in real_problems(self.seed, tuple(self.plan["sizes"])).items()
        }

    def observe_model(self) -> Observations:
        problem = small_problem(self.seed)
        return self.observe(problem, lambda cls: observe_model(cls, self.seed, self.heartbeat))

    def observe_training(self) -> Observations:
        arguments = (self.ids, Recipe(**self.plan["recipe"]), self.seed)
        problem = training_problem(*arguments)
        return self.observe(problem, lambda cls: observe_training(cls, *arguments, self.heartbeat))


def observe(plan: dict[str, Any], ids: np.ndarray, send: Callable[..., None]) -> None:
    job = Job(plan, ids, send)
    if plan["name"]:
        send(model=(model := job.observe_model()))
        if "error" not in model:
            send(training=job.observe_training())
        if model.get("faults") == []:
            send(sizes=job.observe_sizes())
    else:
        _, errors = job.define(small_problem(job.seed))
        failed = [error["error"] for error in errors[:-1] if error and not error["unanswered"]]
        send(test={"passed": errors[-1] is None}, before_test="".join(failed[:1]))
