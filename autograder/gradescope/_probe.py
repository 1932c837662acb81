"""Run the student's own self-check, and send what it prints. This file goes into the sandbox."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from autograder.tasks.word2vec.probe import Job
from w2vlab import LabError
from w2vlab.selfcheck import check_model
from w2vlab.selfcheck.problem import small_problem


def observe(plan: dict[str, Any], ids: np.ndarray, send: Callable[..., None]) -> None:
    def look(model_class: type) -> dict[str, Any]:
        passed = True
        with redirect_stdout(io.StringIO()) as printed:
            try:
                check_model(model_class)
            except LabError:
                passed = False
        return {"passed": passed, "text": printed.getvalue()[-20_000:]}

    job = Job(plan, ids, send)
    send(self_check=job.observe(small_problem(job.seed), look))
