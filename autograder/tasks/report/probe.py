"""Train the start of a student's run again, beside their class. This file goes into the sandbox."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from autograder.tasks.word2vec.probe import Job
from w2vlab._support.curves import Run
from w2vlab._support.student import as_student
from w2vlab.corpus import Corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.build import build, lab_conditions
from w2vlab.selfcheck.problem import Problem
from w2vlab.training import train


def start_again(job: Job, build_seed: int, seed_argument: int, steps: int, used: bool) -> Run:
    """A `used` model has been called once, which moves any generator or counter of its own."""
    recipe = Recipe(**job.plan["recipe"])
    counts = np.array(job.plan["counts"])
    corpus = Corpus("replay", [""] * len(counts), counts, job.ids, len(counts))
    sizes = (recipe.embed_size, recipe.num_sampled, recipe.batch_size)
    problem = Problem(counts.astype(float), *sizes, build_seed)
    with as_student(None):
        model_class = job.define(problem)[0][job.plan["name"]]
    with as_student(job.plan["student"]), lab_conditions(model_class, problem):
        model = build(model_class, problem)
        model.register_forward_pre_hook(lambda *_: job.heartbeat())
        if used:
            words = torch.from_numpy(job.ids[: recipe.batch_size].astype(np.int64))
            model(words, words)
        options = {"optimizer": job.plan["optimizer"], "device": "cpu", "progress": False}
        return train(model, corpus, replace(recipe, steps=steps), seed=seed_argument, **options)


def observe(plan: dict[str, Any], ids: np.ndarray, send: Callable[..., None]) -> None:
    job, replays = Job(plan, ids, send), []
    for start in plan["starts"]:
        try:
            run = start_again(job, **start)
        except (Exception, SystemExit):
            return  # the class's own marks say what is wrong with it
        seen = {key: run.origin[key] for key in ("dice", "makeup")}
        replays.append(seen | {"opening": run.opening, "first_point": run.losses[0]})
    send(replays=replays)
