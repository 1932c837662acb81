"""Say which reference curves must be made again, what that costs, and how to pay less."""

import math
import time
from collections.abc import Callable

from autograder.core.term import Term
from w2vgrade.shared.curves import recipe_on
from w2vgrade.shared.retraining import GRADING
from w2vgrade.shared.settings import Training
from w2vgrade.shared.threads import one_thread
from w2vlab.recipes import Recipe

_WARM_UP, _TIMED_STEPS = 3, 20


def stale_message(
    term: Term,
    corpora: list[str],
    seeds: int,
    grading_runs: int,
    model_class: Callable[[], type],
) -> str:
    """`grading_runs` are those of the grading band, if that is stale too."""
    lines = [
        "The reference curves are stale: the solution, the corpus or a hyperparameter has changed "
        "since they were made. Regenerate them (without make: `w2vlab reference --corpus --seeds`):"
    ]
    training = Training.of(term)
    for corpus in dict.fromkeys(["sample", *corpora] if grading_runs else corpora):
        is_own = training.corpus_file and corpus == training.corpus_name
        source = training.corpus_setting if is_own else corpus
        source = f'"{source}"' if " " in source else source
        command = "make reference" if corpus == "sample" else f"make reference CORPUS={source}"
        one = _seconds(model_class, recipe_on(term, corpus))
        runs, seconds = seeds, seeds * one
        if with_grading := grading_runs and corpus == "sample":
            runs += grading_runs
            seconds += grading_runs * _seconds(model_class, GRADING)
        lines.append(f"  `{command}`: {runs} runs{_spoken(seconds)}.")
        if not with_grading:
            lines.append(
                f"    Cheaper: `{command} SEEDS=1`, one run{_spoken(one)}. That is enough: "
                "the report's margin is far wider than the gap between two seeds."
            )
        if corpus != "sample":
            lines.append(
                '    Or write corpus = "sample" in course.toml. '
                f"A curve on {corpus} is then marked by a TA."
            )
    return "\n".join(lines)


@one_thread()  # as the references are made
def _seconds(model_class: Callable[[], type], recipe: Recipe) -> float:
    """One run on this machine, from a few steps on made-up words. It needs no download."""
    import torch

    from w2vlab.training import sgd_step

    try:
        zipf = 1 / torch.arange(1, recipe.vocabulary_size + 1)
        sizes = (recipe.vocabulary_size, recipe.embed_size, recipe.num_sampled)
        model, starts = model_class()(*sizes, zipf / zipf.sum()), []
        batch = torch.multinomial(zipf, 2 * recipe.batch_size, replacement=True).view(2, -1)
        for _ in range(_WARM_UP + _TIMED_STEPS):
            starts.append(time.process_time())
            model(*batch).backward()
            sgd_step(model.parameters(), 0.0)
        return (time.process_time() - starts[_WARM_UP]) / _TIMED_STEPS * recipe.steps
    except Exception:  # a solution that cannot train is named when the curves are made
        return math.nan


def _spoken(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    if seconds < 90:
        return ", about a minute here" if seconds > 40 else ", under a minute here"
    amount = f"{seconds / 60:.0f} minutes" if seconds < 5_400 else f"{seconds / 3_600:.1f} hours"
    return f", about {amount} here"
