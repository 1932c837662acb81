"""Marks for `model`, `curve` and `neighbors`: pure functions of what the probe observed."""

from typing import Any

import numpy as np

from autograder.core.marks import Concern, Doubt, Mark, Result
from autograder.tasks.word2vec import retraining
from autograder.tasks.word2vec.retraining import GRADING, grading_corpus
from w2vlab import LabError
from w2vlab.selfcheck.findings import Finding
from w2vlab.selfcheck.judge import judge_model, judge_trials
from w2vlab.selfcheck.problem import Problem

CLASS_COLUMNS = ("model", "curve", "neighbors")
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, LabError)


def no_class_marks(fault: str, review: str = "") -> Result:
    not_run = ["This needs a Word2Vec class that runs. See `model`."]
    doubt = review and Doubt(review, Concern.CANNOT_RUN)
    marks = {column: Mark(0, [*not_run], doubt) for column in CLASS_COLUMNS}
    return _result(marks | {"model": Mark(0, [fault], doubt)})


def _result(marks: dict[str, Mark]) -> Result:
    return Result(marks, evidence={"losses": [], "neighbors": {}, "class_cell": None})


def judge_class(seen: dict[str, Any], band: dict[str, Any], seed: int, stopped: str = "") -> Result:
    """`seen` comes from the student's process, so it may be anything."""
    if "model" not in seen:
        fault = f"We had to stop your class, because {stopped}."
        return no_class_marks(fault, f"the class was stopped: {stopped}")
    try:
        with np.errstate(all="ignore"):
            return _judge(seen, band, seed, stopped)
    except _MALFORMED:
        fault = "Your class interfered with our measurements."
        return no_class_marks(fault, "the probe's observations are malformed")


def _judge(seen: dict[str, Any], band: dict[str, Any], seed: int, stopped: str) -> Result:
    parts = judge_model(seen["model"], seed)
    if "error" in seen["model"]:
        return no_class_marks(parts[0].faults[0], "the class raised an error")

    training = seen.get("training", {})
    if "trials" in training and all(part.passed for part in parts):
        counts = grading_corpus().counts.astype(float)
        problem = Problem(counts, GRADING.embed_size, GRADING.num_sampled, GRADING.batch_size, seed)
        parts[2:] = judge_trials(training["trials"], problem, distinct=None)
        for part in parts:
            part.faults = [
                Finding(f"At other sizes, after training: {fault}", Finding(fault).kind)
                for fault in part.faults
            ]
    credit = round(sum(part.share * part.credit for part in parts), 6)
    result = _result({"model": Mark(credit, [fault for part in parts for fault in part.faults])})

    if "losses" in training:
        result.evidence["losses"] = [float(loss) for loss in training["losses"]]
        result.evidence["neighbors"] = retraining.neighbor_lists(training["embedding"])
        result.marks["curve"] = retraining.judge_curve(result.losses, band)
        result.marks["neighbors"] = retraining.judge_neighbors(result.neighbors, band["neighbors"])
        for mark in result.marks.values():
            if credit == 1 and mark.credit < 1:
                mark.review = Doubt(
                    "the loss is exact, yet training fell short", Concern.CONTRADICTION
                )
        return result
    if "training" not in seen:
        mark = Mark(
            0,
            [f"We had to stop training, because {stopped}."],
            Doubt(f"training: {stopped}", Concern.CANNOT_RUN),
        )
    elif "error" in training:
        fault = f"Your class raised an error in our training run. {str(training['error'])[:700]}"
        mark = Mark(0, [fault], Doubt("the class raised an error in training", Concern.CANNOT_RUN))
    elif "diverged_at" in training:
        step = int(training["diverged_at"])
        mark = Mark(0, [f"In our training run, the loss became NaN or infinite at step {step}."])
    else:
        mark = Mark(0, ["We could not train your class. Mend the fault under `model` first."])
    result.marks |= {"curve": mark, "neighbors": mark}
    return result
