"""Mark one notebook: each task takes what it needs, has it probed, and judges it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.core.job import Job
from autograder.core.marks import Illustration, Result
from autograder.core.settings import Limits
from autograder.isolation.outcome import Outcome
from autograder.marking import causes
from autograder.marking.task import Task, Work
from autograder.notebook.handout import Handout
from autograder.places import PACKAGE, folder_of
from labcheck import LabError
from labcheck.cells import Cell, read_cells

RETRIES = 3
_MARKING_CODE = [
    *(PACKAGE / folder for folder in ("isolation", "marking", "notebook")),
    *(PACKAGE / "core" / f"{name}.py" for name in ("job", "marks", "reasons")),
]

Runner = Callable[[Job, Limits], Outcome]


@dataclass
class Marker:
    tasks: list[Task]
    runner: Runner  # a sandbox's `run`, or `run_here` for our own answers
    limits: Limits
    handout: Handout
    packages: tuple[str, ...] = ()  # the lab's own: its tasks, and its students' helper

    def fingerprint(self) -> str:
        """Changes whenever the same upload might earn other credit. Pages and LMS readers play no part."""
        facts: list[object] = [
            [(task.facts(), task.seed) for task in self.tasks],
            self.limits.model_dump(),
        ]
        facts += [self.handout.versions, {c: [*v] for c, v in self.handout.released.items()}]
        digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
        for place in [*_MARKING_CODE, *map(folder_of, ("labcheck", *self.packages))]:
            for path in [place] if place.is_file() else sorted(place.rglob("*.py")):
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
        ours = {"labcheck", *self.packages}
        own = {
            n: text for n, text in (modules or {}).items() if ours.isdisjoint(Path(n).parts[:-1])
        }
        outcomes: list[Outcome] = []

        def run(job: Job) -> Outcome:
            program = replace(job.program, files=own | job.program.files)
            outcomes.append(self.run(replace(job, program=program)))
            return outcomes[-1]

        work, result = Work(cells, run, student_id, own, run_without_modules=self.run), Result()
        for task in self.tasks:
            found = task.mark(work, result)
            for outcome in outcomes:
                _doubt_lost_marks(found, outcome)
            outcomes.clear()
            result.add(found)
        result.versions = self.handout.versions_in(content, cells)
        for column, version in result.versions.items():
            mark, today = result.marks.get(column), self.handout.parts[column]
            is_lost = mark and mark.credit < 1 and not (mark.blank or today.guide)
            if mark and is_lost and version != today.version:
                mark.review.append(causes.OTHER_HANDOUT())
        return result

    def explain(self, cells: list[Cell], result: Result) -> list[Illustration]:
        return [shown for task in self.tasks for shown in task.explain(cells, result)]

    def run(self, job: Job) -> Outcome:
        """A statement that hangs or ends the process is dropped, and the rest get another try."""
        statements, timed_out, dropped = list(job.program.statements), False, dict[int, str]()
        job = replace(job, program=replace(job.program, statements=statements))
        for _ in range(RETRIES):
            outcome = self.runner(job, self.limits)
            timed_out = outcome.timed_out = timed_out or outcome.timed_out
            culprit, outcome.dropped = outcome.last_statement, dropped
            if not outcome.stopped or culprit is None or culprit not in range(len(statements)):
                break
            statements[culprit], dropped[culprit] = "pass", outcome.stopped
        return outcome


def _doubt_lost_marks(result: Result, outcome: Outcome) -> None:
    """Neither a busy machine nor an error of ours may settle a mark."""
    for mark in (mark for mark in result.marks.values() if mark.credit < 1):
        if outcome.our_error:
            mark.review = [causes.PROBE_FAILED(evidence=[outcome.our_error])]
        elif outcome.timed_out:
            result.timed_out = True
            mark.review = mark.review or [causes.OUT_OF_TIME()]
