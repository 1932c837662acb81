"""Marks for `model`, `curve` and `neighbors`: pure functions of what the probe observed."""

import functools
import traceback
from typing import Any

import numpy as np

from autograder.core.marks import Concern, Doubt, Mark, Result
from autograder.tasks.word2vec import retraining
from autograder.tasks.word2vec.retraining import GRADING, grading_corpus
from w2vlab import LabError
from w2vlab.selfcheck.findings import Finding
from w2vlab.selfcheck.judge import SHARES, Part, judge_model, judge_trials
from w2vlab.selfcheck.problem import Problem, Sizes, real_sizes
from w2vlab.selfcheck.size_judge import judge_sizes

CLASS_COLUMNS = ("model", "curve", "neighbors")
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, LabError)


def no_class_marks(fault: str, review: str = "") -> Result:
    not_run = ["This needs a Word2Vec class that runs. See `model`."]
    doubt = Doubt(review, Concern.CANNOT_RUN) if review and type(review) is str else review
    marks = {column: Mark(0, [*not_run], doubt) for column in CLASS_COLUMNS}
    return _result(marks | {"model": Mark(0, [fault], doubt)})


def _result(marks: dict[str, Mark]) -> Result:
    return Result(marks, evidence={"losses": [], "neighbors": {}, "class_cell": None})


def judge_class(
    seen: dict[str, Any],
    band: dict[str, Any],
    seed: int,
    stopped: str = "",
    shares: dict[str, float] = SHARES,
    sizes: Sizes | None = None,
) -> Result:
    """`seen` comes from the student's process, so it may be anything."""
    if "model" not in seen:
        fault = f"We had to stop your class, because {stopped}."
        return no_class_marks(fault, f"the class was stopped: {stopped}")
    try:
        with np.errstate(all="ignore"):
            return _judge(seen, band, seed, stopped, shares, sizes or real_sizes())
    except _MALFORMED:
        fault = "We could not read our own measurements of your class. A TA will look at it."
        doubt = Doubt(
            "we could not read our measurements", Concern.OUR_ERROR, traceback.format_exc()
        )
        return no_class_marks(fault, doubt)


def _judge(
    seen: dict[str, Any],
    band: dict[str, Any],
    seed: int,
    stopped: str,
    shares: dict[str, float],
    sizes: Sizes,
) -> Result:
    parts, training = judge_model(seen["model"], seed), seen.get("training", {})
    if "error" in seen["model"]:
        return no_class_marks(
            *_blame(seen["model"], parts[0].faults[0], "the class raised an error")
        )

    if "trials" in training and all(part.passed for part in parts):
        parts[2:] = judge_trials(training["trials"], _training_problem(seed), distinct=None)
        for part in parts:
            part.faults = [
                Finding(f"At other sizes, after training: {fault}", Finding(fault).kind)
                for fault in part.faults
            ]
    exact = all(part.passed for part in parts)
    tips, doubt = _at_real_sizes(seen, parts, seed, stopped, sizes)
    credit = round(sum(shares[part.key] * part.credit for part in parts), 6)
    result = _result({"model": Mark(credit, [f for part in parts for f in part.faults], doubt)})
    result.evidence["tips"] = tips

    if "losses" not in training:
        mark = _untrained(seen, stopped)
        result.marks |= {"curve": mark, "neighbors": mark}
    else:
        result.evidence["losses"] = [float(loss) for loss in training["losses"]]
        result.evidence["neighbors"] = retraining.neighbor_lists(training["embedding"])
        result.marks["curve"] = retraining.judge_curve(result.losses, band)
        result.marks["neighbors"] = retraining.judge_neighbors(result.neighbors, band["neighbors"])
    for mark in (result.marks["curve"], result.marks["neighbors"]):
        if exact and mark.credit < 1 and not mark.review:
            mark.review = Doubt("the loss is exact, yet training fell short", Concern.CONTRADICTION)
    return result


def _at_real_sizes(
    seen: dict[str, Any], parts: list[Part], seed: int, stopped: str, sizes: Sizes
) -> tuple[list[str], str]:
    """Advice, and a doubt if the class could not be measured there."""
    if "no_matrix" in seen["model"]["faults"]:
        text = "the class does not take our sizes, so it cannot be measured"
        return [], Doubt(text, Concern.CANNOT_RUN)
    if not parts[0].passed:
        return [], ""
    if "sizes" not in seen:
        text = f"the class was stopped before it was tried at the real sizes: {stopped}"
        return [], stopped and Doubt(text, Concern.CANNOT_RUN)
    for one in seen["sizes"].values():
        if one.get("ours") or one.get("out_of_memory") or one.get("missing_module"):
            return [], _blame(one, "", "the class ran out of memory at the real sizes")[1]
    return judge_sizes(seen["sizes"], parts, seed, sizes), ""


def _untrained(seen: dict[str, Any], stopped: str) -> Mark:
    if (training := seen.get("training")) is None:
        doubt = Doubt(f"training: {stopped}", Concern.CANNOT_RUN)
        return Mark(0, [f"We had to stop training, because {stopped}."], doubt)
    if "error" in training:
        fault = f"Your class raised an error in our training run. {str(training['error'])[:700]}"
        fault, doubt = _blame(training, fault, "the class raised an error in training")
        return Mark(0, [fault], doubt)
    if "diverged_at" in training:
        step = int(training["diverged_at"])
        return Mark(0, [f"In our training run, the loss became NaN or infinite at step {step}."])
    return Mark(0, ["We could not train your class. Mend the fault under `model` first."])


def _blame(seen: dict[str, Any], fault: str, doubt: str) -> tuple[str, Doubt]:
    """What the student and the TA are told of an error: these two, unless it is not the class's."""
    error = str(seen["error"])[:700]
    if module := str(seen.get("missing_module") or "")[:100]:
        fault = (
            f"Your class needs the module {module}, which the grading machine does not have. If it "
            "is a file of your own, it must be handed in beside the notebook. A TA will look at it."
        )
        doubt = f"the class needs the module {module}, which is not installed or handed in"
        return Finding(fault, "The class needs a missing module"), Doubt(
            doubt, Concern.CANNOT_RUN, error
        )
    if seen.get("ours"):
        fault = "Our own code could not measure your class. A TA will look at it."
        return fault, Doubt("our own measuring code failed", Concern.OUR_ERROR, error)
    return fault, Doubt(doubt, Concern.CANNOT_RUN, error)


@functools.lru_cache(2)
def _training_problem(seed: int) -> Problem:
    counts = grading_corpus().counts.astype(float)
    return Problem(counts, GRADING.embed_size, GRADING.num_sampled, GRADING.batch_size, seed)
