"""What runs beside a student's class, in the sandbox. It holds no answer and gives no mark."""

import itertools
import math
from collections.abc import Callable
from functools import partial

import numpy as np

from autograder.isolation.script import Script
from labcheck.failures import Failure
from w2vgrade.shared.conditions import look_at_class
from w2vgrade.shared.observations import ShortRun, Trained
from w2vgrade.word2vec.inputs import ClassInputs
from w2vlab.pairs import pair_batches
from w2vlab.selfcheck.build import lab_conditions, students_code
from w2vlab.selfcheck.probe import (
    failure_and_whose,
    find_weights,
    observe_model,
    observe_size,
    observe_trials,
    without_padding,
)
from w2vlab.selfcheck.problem import real_problems
from w2vlab.training import updates


def observe_training(
    model_class: type,
    short_run: ShortRun,
    seed: int,
    heartbeat: Callable[[], None] = lambda: None,
) -> Trained | Failure:
    """Train from weights that we set, so that the curve does not depend on initial values."""
    ids, recipe, problem = short_run.ids, short_run.recipe, short_run.problem(seed)
    with lab_conditions(model_class, problem), without_padding():
        try:
            weights = find_weights(model_class, problem)
            if not weights.inputs:
                return Trained([])
            shape = (2, problem.vocabulary_size, problem.embed_size)
            inputs, outputs = np.random.default_rng(seed).standard_normal(shape)
            weights.load(0.03 * inputs, outputs / recipe.embed_size**0.5, 0 * problem.counts)
            weights.model.zero_grad()
            batches = pair_batches(ids, recipe.window, recipe.batch_size, shuffle=True, seed=seed)
            losses = []
            with updates(weights.model, recipe) as update:
                for center_words, target_words in itertools.islice(batches, recipe.steps):
                    with students_code():
                        loss = weights.model(center_words, target_words)
                        loss = loss.mean() if loss.ndim else loss
                        losses.append(loss.item())
                        if not math.isfinite(losses[-1]):
                            return Trained([], diverged_at=len(losses))
                        loss.backward()
                    update()
                    heartbeat()
            return Trained(
                np.reshape(losses, (-1, recipe.report_every)).mean(1).tolist(),
                weights.inputs.read().round(5).tolist(),
                # Again, at other sizes and after many calls: some losses are right only at first.
                trials=observe_trials(weights, problem),
            )
        except (Exception, SystemExit) as error:
            return failure_and_whose(error)


def observe(script: Script) -> None:
    inputs: ClassInputs = script.job.inputs
    seed, heartbeat = script.job.seed, script.heartbeat
    model = look_at_class(script, lambda cls: observe_model(cls, seed, heartbeat))
    script.send(answer=model)
    if isinstance(model, Failure):
        return
    train = partial(observe_training, short_run=inputs.short_run, seed=seed, heartbeat=heartbeat)
    script.send(training=look_at_class(script, train, inputs.short_run.problem(seed)))
    if not model.faults:
        sizes = {
            name: look_at_class(script, partial(observe_size, problem=problem), problem)
            for name, problem in real_problems(seed, inputs.real_sizes).items()
        }
        script.send(sizes=sizes)
