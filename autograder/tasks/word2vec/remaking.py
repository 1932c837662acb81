"""Say which reference curves must be made again, what that costs, and how to pay less."""

import math
import time
from collections.abc import Callable

from autograder.core.course import Course
from autograder.core.references import word_count
from w2vlab.recipes import Recipe

_WARM_UP, _TIMED_STEPS = 3, 20


def stale_message(
    course: Course,
    corpora: list[str],
    seeds: int,
    grading: list[Recipe],
    model_class: Callable[[], type],
) -> str:
    """`grading` has one recipe for each run of the grading band, if that is stale too."""
    lines = [
        "The reference curves are stale: the solution, the corpus or a hyperparameter has changed "
        "since they were made. Regenerate them (without make: `w2vlab reference --corpus --seeds`):"
    ]
    for corpus in dict.fromkeys([*["sample"] * bool(grading), *corpora]):
        is_own = course.corpus_file and corpus == course.corpus_name
        source = course.settings.lab.corpus if is_own else corpus
        source = f'"{source}"' if " " in source else source
        command = "make reference" + f" CORPUS={source}" * (corpus != "sample")
        one = _seconds(model_class, course.recipe(word_count(course, corpus)))
        runs, seconds = seeds, seeds * one
        if with_grading := grading and corpus == "sample":
            runs += len(grading)
            seconds += len(grading) * _seconds(model_class, grading[0])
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


def _seconds(model_class: Callable[[], type], recipe: Recipe) -> float:
    """One run on this machine, from a few steps on made-up words. It needs no download."""
    import torch

    from w2vlab.training import sgd_step

    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # as the references are made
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
    finally:
        torch.set_num_threads(threads)


def _spoken(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    if seconds < 90:
        return ", about a minute here" if seconds > 40 else ", under a minute here"
    amount = f"{seconds / 60:.0f} minutes" if seconds < 5_400 else f"{seconds / 3_600:.1f} hours"
    return f", about {amount} here"
