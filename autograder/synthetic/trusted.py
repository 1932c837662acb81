"""Run our own synthetic answers in this process. Never for a student's code: there is no sandbox."""

import functools
import json
from typing import Any

import torch

from autograder.core.marks import Result
from autograder.tasks import load_course
from autograder.tasks.word2vec.answer import Notebook
from autograder.tasks.word2vec.judge import judge_class
from autograder.tasks.word2vec.probe import Job
from autograder.tasks.word2vec.reference import load_bands
from autograder.tasks.word2vec.retraining import grading_corpus, job_plan
from w2vlab._support.saved import Cell


def mark_trusted(answer: str, seed: int, stop_at_fault: bool = False) -> Result:
    """`stop_at_fault` skips the training run once the model check has taken marks."""
    torch.set_num_threads(1)
    cells = [Cell("code", source) for source in answer.split("# %%\n")]
    plan = job_plan(Notebook(cells).model_programs()[0], seed)
    job, band = Job(plan, grading_corpus().ids, send=lambda **_: None), _band()
    seen: dict[str, Any] = {"model": job.observe_model(), "training": {}}
    if seen["model"].get("faults") == []:
        seen["sizes"] = job.observe_sizes()
    if stop_at_fault and (result := judge_class(seen, band, seed)).marks["model"].credit < 1:
        return result
    seen["training"] = job.observe_training()
    return judge_class(json.loads(json.dumps(seen)), band, seed)


@functools.cache
def _band() -> dict[str, Any]:
    return load_bands(load_course())["grading"]
