"""Train the start of a student's run again, beside their class. This file goes into the sandbox."""

from dataclasses import replace

import numpy as np
import torch

from autograder.isolation.script import Script
from autograder.tasks.report.observations import Restarted, SavedRun, Start
from autograder.tasks.shared.conditions import pinned_at
from w2vlab.corpus import Corpus
from w2vlab.selfcheck.build import build, lab_conditions
from w2vlab.selfcheck.problem import Problem
from w2vlab.selfcheck.student import as_student
from w2vlab.training import Run, train


def start_again(script: Script, saved: SavedRun, start: Start) -> Run:
    recipe, counts = saved.recipe, saved.counts
    corpus = Corpus("replay", [""] * len(counts), counts, saved.ids, len(counts))
    sizes = (recipe.embed_size, recipe.num_sampled, recipe.batch_size)
    problem = Problem(counts.astype(float), *sizes, start.build_seed)
    with as_student(None):
        names, _ = script.define(pinned_at(problem, script), problem.seed)
    model_class = names[script.job.program.name]
    with as_student(saved.student), lab_conditions(model_class, problem):
        model = build(model_class, problem)
        model.register_forward_pre_hook(lambda *_: script.heartbeat())
        if start.used:
            words = torch.from_numpy(saved.ids[: recipe.batch_size].astype(np.int64))
            model(words, words)
        short = replace(recipe, steps=start.steps)
        return train(
            model,
            corpus,
            short,
            seed=start.seed_argument,
            optimizer=saved.optimizer,
            device="cpu",
            progress=False,
        )


def observe(script: Script) -> None:
    saved, starts = script.job.inputs
    try:
        runs = [start_again(script, saved, start) for start in starts]
    except (Exception, SystemExit):
        return  # the class's own marks say what is wrong with it
    script.send(
        restarted=[
            Restarted(r.opening, r.losses[0], r.origin["makeup"], r.origin["dice"]) for r in runs
        ]
    )
