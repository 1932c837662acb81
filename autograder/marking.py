"""Mark one notebook: each task takes what it needs, probes it in the sandbox, and judges it."""

import hashlib
import json
from pathlib import Path
from typing import Any

import w2vlab
from autograder.core.course import PACKAGE, Course
from autograder.core.marks import Concern, Doubt, Exhibit, Result
from autograder.core.submission import Progress
from autograder.core.task import GRADER_SEED, Outcome, Work
from autograder.isolation.sandbox import Sandbox
from w2vlab import LabError
from w2vlab._support.saved import Cell, read_cells

RETRIES = 3


class Marker:
    def __init__(
        self, course: Course, seed: int = GRADER_SEED, sandbox: Sandbox | None = None
    ) -> None:
        self.limits, self.seed = course.settings.limits, seed
        self.sandbox = sandbox or Sandbox(course.private)
        self.tasks = [task(course, seed) for task in course.tasks]

    def __getattr__(self, name: str) -> Any:
        """What a task holds, such as its reference, can be read here too."""
        for task in vars(self).get("tasks", ()):
            if not name.startswith("_") and hasattr(task, name):
                return getattr(task, name)
        raise AttributeError(name)

    def fingerprint(self) -> str:
        """Changes whenever the same upload might earn other credit, wherever that code lies."""
        facts = [[task.facts() for task in self.tasks], self.limits.model_dump(), self.seed]
        digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
        for path in sorted([*PACKAGE.rglob("*.py"), *Path(w2vlab.__path__[0]).rglob("*.py")]):
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def mark(
        self, content: bytes, student_id: str = "", modules: dict[str, str] | None = None
    ) -> Result:
        try:
            cells = read_cells(content)
        except LabError as error:
            return Result(unreadable=str(error))
        # Students often hand in their whole folder. The helper in it is not their work.
        own = {n: text for n, text in (modules or {}).items() if "w2vlab" not in Path(n).parts[:-1]}
        outcomes: list[Outcome] = []

        def run(plan: dict[str, Any], ids: Any) -> Outcome:
            outcomes.append(self._run(plan | {"files": own | plan["files"]}, ids))
            return outcomes[-1]

        work, result = Work(cells, run, student_id, own), Result()
        for task in self.tasks:
            found = task.mark(work, result)
            for outcome in outcomes:
                _doubt_lost_marks(found, outcome)
            outcomes.clear()
            result.add(found)
        return result

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        return [exhibit for task in self.tasks for exhibit in task.explain(cells, result)]

    def _run(self, plan: dict[str, Any], ids: Any) -> Outcome:
        """A statement that hangs or ends the process is dropped, and the rest get another try."""
        plan, timed_out = plan | {"statements": list(plan["statements"])}, False
        for _ in range(RETRIES):
            outcome = self.sandbox.run(plan, ids, self.limits)
            timed_out = outcome.timed_out = timed_out or outcome.timed_out
            culprit = outcome.messages.get("statement", -1)
            if not (outcome.stopped and culprit in range(len(plan["statements"]))):
                break
            if not plan["name"] and culprit == len(plan["statements"]) - 1:
                break  # dropping the test itself would pass it
            plan["statements"][int(culprit)] = "pass"
        return outcome


def marker_for_own_code(course: Course) -> Marker:
    """For the solutions and the known mistakes. They are marked even where nothing confines."""
    return Marker(course, sandbox=Sandbox(course.private, unconfined=True))


def _doubt_lost_marks(result: Result, outcome: Outcome) -> None:
    """Neither a busy machine nor an error of ours may settle a mark."""
    for mark in (mark for mark in result.marks.values() if mark.credit < 1):
        if log := outcome.messages.get("our_error"):
            mark.review = Doubt("our own measuring code failed", Concern.OUR_ERROR, str(log))
        elif outcome.timed_out:
            result.provisional = True
            mark.review = mark.review or Doubt("some code ran out of time", Concern.CANNOT_RUN)


def progress(course: Course, content: bytes) -> Progress:
    try:
        cells = read_cells(content)
    except LabError:
        return Progress.UNREADABLE
    return max(task.progress(cells) for task in course.tasks)
