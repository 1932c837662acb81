"""Mark an optional task with no sandbox: for our own answers, and inside plain nbgrader's kernel."""

import importlib
import io
import json
from contextlib import redirect_stderr
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from autograder.core.course import INSTALLED_PACK
from autograder.core.marks import Result
from autograder.core.task import GRADER_SEED, Outcome, Task, Work
from autograder.tasks import TASKS, load_course
from autograder.tasks._optional import OptionalTask
from w2vlab._support.saved import Cell


def mark_here(task: Task, sources: list[str], student_id: str = "") -> Result:
    """`sources` are a notebook's code cells. `# %%` also starts a new one."""
    cells = [Cell("code", part) for source in sources for part in source.split("# %%\n")]
    return task.mark(Work(cells, _run_here, student_id), Result())


def nbgrader_points(
    namespace: dict[str, Any], column: str, out_of: str, shares: dict[str, float]
) -> float:
    """What a hidden test cell returns. It brings its settings, as nbgrader has no course.toml."""
    (task,) = [task for task in TASKS if column in task.columns]
    course = load_course(INSTALLED_PACK)
    settings = course.settings.model_copy(update={"shares": {column: shares}})
    marker = task(replace(course, settings=settings, tasks=(task,)), GRADER_SEED)
    assert isinstance(marker, OptionalTask)
    marker.may_run_notebook = False
    with redirect_stderr(io.StringIO()):  # nbgrader gives 0 to a cell that writes there
        mark = mark_here(marker, namespace["In"]).marks[column]
    for line in [*mark.faults, *filter(None, [mark.review and f"For a TA: {mark.review}"])]:
        print(line)
    return mark.points(float(out_of))


def _run_here(plan: dict[str, Any], ids: np.ndarray) -> Outcome:
    outcome, threads = Outcome(), torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        importlib.import_module(plan["probe"]).observe(
            plan, ids, lambda **message: outcome.messages.update(json.loads(json.dumps(message)))
        )
    finally:
        torch.set_num_threads(threads)
    return outcome
