"""In the sandbox: define a student's answer, and hand it to its task's probe."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.tasks.word2vec.probe import Job
from w2vlab.selfcheck.problem import small_problem


def observe(plan: dict[str, Any], ids: np.ndarray, send: Callable[..., None]) -> None:
    record = importlib.import_module(plan["recorder"]).record
    job = Job(plan, ids, send)
    namespace, errors = job.define(small_problem(job.seed))
    if callable(answer := namespace.get(plan["name"])):
        for message in record(answer, plan["inputs"], ids, job.heartbeat):
            send(**message)
    else:
        missing = {"error": f"NameError: {plan['name']} is not a class or a function"}
        send(undefined=next(filter(None, reversed(errors)), missing))
