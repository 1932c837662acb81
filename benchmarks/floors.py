"""What a student's class costs by itself, which no change of ours can take away.

Each function is a process of its own, and prints its seconds last.
"""

import itertools
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

from benchmarks.baselines import lesson_function
from tests.synthetic.word2vec import RIGHT
from w2vgrade.shared.retraining import GRADING
from w2vlab import load_corpus, noise_distribution, pair_batches, sgd_step
from w2vlab._support.devices import quick_products
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.model_class import HANDOUT_IMPORTS
from w2vlab.selfcheck.problem import DRAW_CALLS, small_problem

STEPS = 1_000


def graded_calls(*styles: str) -> None:
    """One core's time in a class's forward and backward, for all the calls that grading makes."""
    torch.set_num_threads(1)
    small = small_problem(0)
    sizes = (small.vocabulary_size, small.embed_size, small.num_sampled, small.batch_size)
    runs = [
        (Recipe(*sizes, steps=1, report_every=1), DRAW_CALLS),
        (GRADING, GRADING.steps),
    ]
    seconds = 0.0
    for style, (recipe, calls) in itertools.product(styles, runs):
        namespace: dict[str, Any] = {}
        exec(HANDOUT_IMPORTS + RIGHT[style], namespace)
        corpus = load_corpus("sample", recipe.vocabulary_size)
        model = namespace["Word2Vec"](
            len(corpus.words),
            recipe.embed_size,
            recipe.num_sampled,
            noise_distribution(corpus.counts),
        )
        batches = pair_batches(corpus.ids, recipe.window, recipe.batch_size, shuffle=True)
        seconds += sum(in_class for in_class, _ in _steps(model, batches, calls))
    print(seconds / len(styles))


def lecture_step(path: str) -> None:
    """A step of lesson 4's plain model: its products, the rest of the model, and the loop."""
    corpus = load_corpus(path)
    recipe = corpus.recipe
    model = lesson_function("make_model")(corpus.counts, recipe)
    batches = pair_batches(corpus.ids, recipe.window, recipe.batch_size, shuffle=recipe.shuffle)
    centers = torch.randn(recipe.batch_size, recipe.embed_size)
    noise, times = torch.randn(recipe.num_sampled, recipe.embed_size), []
    with quick_products(recipe.batch_size * recipe.embed_size * recipe.num_sampled):
        for in_class, in_loop in _steps(model, batches, STEPS):
            start = time.perf_counter()
            scores = centers @ noise.T
            _gradients = scores @ noise, scores.T @ centers
            products = time.perf_counter() - start
            times.append((products, in_class - products, in_loop))
    print(*np.mean(times, 0))


def _steps(model: nn.Module, batches: Iterator[Any], count: int) -> Iterator[tuple[float, float]]:
    """Each training step's seconds in the model, and outside it."""
    parameters = list(model.parameters())
    for _ in range(count):
        start, batch = time.perf_counter(), next(batches)
        entered = time.perf_counter()
        model(*batch).backward()
        in_class = time.perf_counter() - entered
        sgd_step(parameters, 1.0)
        yield in_class, time.perf_counter() - start - in_class


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
