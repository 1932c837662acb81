"""What one step costs: by how the class is spelled, on a busy computer, and on each device."""

import sys
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import torch

from autograder.course.loading import load_course
from autograder.course.sources import assignment
from benchmarks.baselines import lesson_function
from benchmarks.measure import measure
from w2vgrade.shared.handout import defined_in
from w2vgrade.word2vec.reference import build_model, solution_in
from w2vgrade.word2vec.samplers import PLAIN
from w2vlab import load_corpus, train
from w2vlab.extras import train_fast

SECONDS = 4
DENSE = "the lecture's dense step"
SOLUTION, NO_SPARSE, INDEXED = "the solution", "with no sparse=True", "indexed parameters"
LESSON = "lesson 4's plain model"


def spellings(options: Namespace) -> None:
    """Each kind of class, and then both recipes, beside the dense step on the same device."""
    source = options.corpus or "text8"
    for device in ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]:
        found = {k: _step(source, k, device) for k in (DENSE, SOLUTION, NO_SPARSE, INDEXED, LESSON)}
        for kind, seconds in found.items():
            print(
                f"{device}, {kind}: {1000 * seconds:.2f} ms, {found[DENSE] / seconds:.0f} times as fast "
                f"as dense, {seconds / found[SOLUTION]:.2f} times the solution's time"
            )
        corpus, start = load_corpus(source), time.perf_counter()
        train_fast(corpus, device=device, progress=False)
        fast, dense = time.perf_counter() - start, found[DENSE] * corpus.recipe.steps
        print(
            f"{device}, the whole fast recipe: {fast:.1f} s, {dense / fast:.0f} times as fast as a dense run"
        )
    if not torch.cuda.is_available():
        print("There is no CUDA here, so no GPU is measured.")


def busy(options: Namespace) -> None:
    for source in ("sample", options.corpus or "text8"):
        alone = _step(source, SOLUTION, "cpu")
        start = time.time() + 15  # so that both have loaded before either trains
        with ThreadPoolExecutor(2) as pool:
            both = max(pool.map(_step, *([one] * 2 for one in (source, SOLUTION, "cpu", start))))
        print(
            f"{source}: {1000 * alone:.2f} ms alone, "
            f"{1000 * both:.2f} ms beside another ({both / alone:.2f} times)"
        )


def _step(*arguments: object) -> float:
    return float(measure("-m", "benchmarks.steps", *arguments).last_line)


def _time_steps(source: str, kind: str, device: str, start: str = "0") -> float:
    corpus, solution = load_corpus(source), solution_in(assignment(load_course()))
    code = {SOLUTION: solution, NO_SPARSE: solution.replace(", sparse=True", "")}
    buffered = PLAIN.replace(
        ", self.p = num_sampled, noise_dist",
        " = num_sampled; self.register_buffer('p', noise_dist)",
    )
    if kind == LESSON:
        model = lesson_function("make_model")(corpus.counts, corpus.recipe)
    else:
        model = build_model(defined_in(code.get(kind, buffered), "Word2Vec"), corpus, 0)
    times: list[float] = []

    def note(*_: object) -> None:
        times.append(time.perf_counter())
        if len(times) > 10 and times[-1] - times[5] > SECONDS:
            raise TimeoutError

    model.register_forward_pre_hook(note)
    time.sleep(max(float(start) - time.time(), 0))
    with suppress(TimeoutError):
        train(
            model,
            corpus,
            optimizer="nesterov" if kind == DENSE else "sgd",
            device=device,
            progress=False,
        )
    return (times[-1] - times[5]) / (len(times) - 6)


if __name__ == "__main__":
    print(_time_steps(*sys.argv[1:]))
