"""The self-check of CBOW, and the short training run that the grader repeats."""

import numpy as np

from labcheck.checks import report
from labcheck.compared.key import Key
from labcheck.failures import Failure, raised
from w2vlab import LabError, show
from w2vlab.corpus import load_corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.bands import Band
from w2vlab.vectors import WordVectors

from ..shared.checks import shipped_key
from ..shared.observations import ShortRun
from .judge import judge_cbow
from .record import record_cases, record_training


def check_cbow(model_class: type) -> None:
    """Print what is right and wrong with the class, and raise if anything is wrong."""
    if not isinstance(model_class, type):
        raise LabError("Pass the class itself: check_cbow(CBOW), with no () after CBOW.")
    key = Key.read(shipped_key(__package__)["key"])
    report(judge_cbow(record_cases(model_class, key.inputs), key))


def train_cbow(model_class: type, seed: int = 0) -> WordVectors:
    """Train the class on the sample, plot its curve over the accepted band, and give its vectors."""
    key = shipped_key(__package__)
    recipe, band = Recipe(**key["recipe"]), Band(**key["band"])
    corpus = load_corpus("sample", recipe.vocabulary_size)
    run = record_training(model_class, ShortRun(corpus.ids, recipe), seed)
    if isinstance(run, Failure) or not run.losses:
        cause = raised(run).text if isinstance(run, Failure) else "Your class does not train."
        raise LabError(f"{cause}\nPass the self-check above first.")
    figure, _ = band.draw("Your CBOW (corpus: sample)", band.steps, run.losses)
    first, last = run.losses[0], run.losses[-1]
    show(figure, f"CBOW's loss goes from {first:.2f} to {last:.2f}, over the accepted band.")
    return WordVectors(np.array(run.embedding), corpus)
