"""Mark one notebook: each task takes what it needs, probes it in the sandbox, and judges it."""

import hashlib
import json
from pathlib import Path
from typing import Any

import w2vlab
from autograder.core.course import PACKAGE, Course
from autograder.core.marks import Exhibit, Result
from autograder.core.submission import Progress
from autograder.core.task import GRADER_SEED, Outcome, Work
from autograder.isolation.sandbox import run_job
from w2vlab import LabError
from w2vlab._support.saved import Cell, read_cells

RETRIES = 3


class Marker:
    def __init__(
        self, course: Course, seed: int = GRADER_SEED, private: tuple[Path, ...] = ()
    ) -> None:
        self.limits, self.seed = course.settings.limits, seed
        self.private = (course.root, course.root / "solutions", *private)
        self.tasks = [task(course, seed) for task in course.tasks]

    def __getattr__(self, name: str) -> Any:
        """What a task holds, such as its reference, can be read here too."""
        for task in vars(self).get("tasks", ()):
            if name in vars(task):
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
            work = Work(read_cells(content), self._run, student_id, modules or {})
        except LabError as error:
            return Result(unreadable=str(error))
        result = Result()
        for task in self.tasks:
            result.add(task.mark(work, result))
        return result

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        return [exhibit for task in self.tasks for exhibit in task.explain(cells, result)]

    def _run(self, plan: dict[str, Any], ids: Any) -> Outcome:
        """A statement that hangs or ends the process is dropped, and the rest get another try."""
        for _ in range(RETRIES):
            outcome = run_job(plan, ids, self.limits, self.private)
            culprit = outcome.messages.get("statement", -1)
            if not (outcome.stopped and culprit in range(len(plan["statements"]))):
                break
            if not plan["name"] and culprit == len(plan["statements"]) - 1:
                break  # dropping the test itself would pass it
            plan["statements"][int(culprit)] = "pass"
        return outcome


def progress(course: Course, content: bytes) -> Progress:
    try:
        cells = read_cells(content)
    except LabError:
        return Progress.UNREADABLE
    return max(task.progress(cells) for task in course.tasks)
