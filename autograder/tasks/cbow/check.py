"""The self-check of CBOW, and the short training run that the grader repeats."""

import numpy as np

from w2vlab import LabError
from w2vlab._support.figures import BLUE, ORANGE, new_figure, show
from w2vlab.corpus import load_corpus
from w2vlab.recipes import Recipe
from w2vlab.vectors import WordVectors

from .._checks import crashed, report, shipped_key
from .judge import judge_cbow
from .probe import record_cases, record_training


def check_cbow(model_class: type) -> None:
    """Print what is right and wrong with the class, and raise if anything is wrong."""
    if not isinstance(model_class, type):
        raise LabError("Pass the class itself: check_cbow(CBOW), with no () after CBOW.")
    key = shipped_key(__package__)
    report(judge_cbow(record_cases(model_class, key["cases"]), key))


def train_cbow(model_class: type, seed: int = 0) -> WordVectors:
    """Train the class on the sample, plot its curve over the accepted band, and give its vectors."""
    key = shipped_key(__package__)
    recipe, band = Recipe(**key["recipe"]), key["band"]
    corpus = load_corpus("sample", recipe.vocabulary_size)
    run = record_training(model_class, corpus.ids, recipe, seed)
    if "losses" not in run:
        cause = crashed(run) if "error" in run else "Your class does not train."
        raise LabError(f"{cause}\nPass the self-check above first.")
    figure, axes = new_figure(7, 3.4)
    low, high = np.array(band["low"]), np.array(band["high"])
    axes.fill_between(
        band["steps"], low, high, color=ORANGE, alpha=0.4, lw=0, label="accepted band"
    )
    axes.plot(band["steps"], run["losses"], "o-", color=BLUE, markersize=3, label="yours")
    axes.set(xlabel="training step", ylabel="mean loss", title="Your CBOW (corpus: sample)")
    axes.legend()
    first, last = run["losses"][0], run["losses"][-1]
    show(figure, f"CBOW's loss goes from {first:.2f} to {last:.2f}, over the accepted band.")
    return WordVectors(np.array(run["embedding"]), corpus)
