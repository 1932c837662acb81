"""What the optional tasks share: their cells and files, and the way from an answer to a mark."""

import ast
import json
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import nbformat
import numpy as np

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt, Exhibit, Mark, Result
from autograder.core.program import Notebook, Program, Wanted
from autograder.core.submission import Progress
from autograder.core.task import Task, Work
from autograder.tasks._checks import Check, Seen, crashed
from autograder.tasks.word2vec.answer import WANTED
from w2vlab import LabError
from w2vlab._support.saved import Cell

STUDENT_PACKAGE = "w2vlab_tasks"  # mirrors this folder, so that relative imports hold in both
SELF_CHECK_SEED = 2013  # not the grader's, whose inputs a student never sees
_FOLDER = Path(__file__).parent
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, LabError)


@dataclass
class Verdict:
    """What one answer earned. A check that is not listed earned nothing."""

    checks: list[Check] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    evidence: dict[str, Any] = field(default_factory=dict)
    fault: str = ""  # why nothing could be checked
    cells: dict[str, int] = field(default_factory=dict)  # where the answers were, by cell id


def wanted(name: str, cell_id: str, *provided: str) -> Wanted:
    """The handout's imports and settings are at hand, as they are for the main class."""
    given = WANTED.provided | set(provided)
    return replace(WANTED, name=name, cell_id=cell_id, provided=given, looks_alike=lambda _: False)


def unmarked(fault: str, why: str) -> Verdict:
    return Verdict(doubts=[Doubt(why, Concern.CANNOT_RUN)], fault=fault)


class OptionalTask(Task):
    """One column, named as the task's folder and its `answer_cell` are."""

    optional = True
    answers: ClassVar[tuple[Wanted, ...]]

    def __init__(self, course: Course, seed: int) -> None:
        self.seed, self._shares = seed, course.shares(self.answer_cell)

    @abstractmethod
    def verdict(self, work: Work) -> Verdict: ...

    @classmethod
    @abstractmethod
    def self_check_key(cls) -> Seen:
        """The inputs and the expected numbers that students get."""

    def mark(self, work: Work, so_far: Result) -> Result:
        verdict, column = self.verdict(work), self.answer_cell
        counted = [check for check in verdict.checks if self._shares[check.name]]
        faults = [*filter(None, [verdict.fault]), *(f for check in counted for f in check.faults)]
        mark = Mark(self.credit(verdict), faults)
        if doubts := verdict.doubts:
            evidence = [line for doubt in doubts for line in doubt.evidence]
            mark.review = Doubt(", and ".join(dict.fromkeys(doubts)), doubts[0].concern, *evidence)
        credits = {check.name: check.credit for check in verdict.checks}
        return Result(
            {column: mark},
            answer_cells=verdict.cells,
            evidence={column: verdict.evidence | {"checks": credits}},
            attempted=bool(verdict.cells),
        )

    def credit(self, verdict: Verdict) -> float:
        return round(sum(self._shares[check.name] * check.credit for check in verdict.checks), 6)

    def best_answer(self, work: Work, what: Wanted, mark: Callable[[Program], Verdict]) -> Verdict:
        """Of the notebook's versions of one answer, the last first."""
        notebook = Notebook(work.cells, what)
        programs = notebook.model_programs()
        verdicts = []
        for program in filter(_is_written, programs):
            verdicts.append(replace(mark(program), cells={what.cell_id: program.cell}))
            if verdicts[-1].checks and all(check.credit == 1 for check in verdicts[-1].checks):
                break
        if error := notebook.syntax_error():
            why = f"syntax error in {what.name}"
            verdicts.append(unmarked(f"{what.name} has a syntax error: {error}", why))
        if not verdicts:
            if programs:
                return Verdict(fault=f"{what.name} is not written: it is still the handout's stub.")
            return unmarked(f"We found no {what.name} in your notebook.", f"no {what.name}")
        best = max(verdicts, key=self.credit)
        if best is not verdicts[0]:
            why = f"an earlier version of {what.name} beat the last one"
            best.doubts.append(Doubt(why, Concern.CONTRADICTION))
        elif error and best.checks and any(check.credit < 1 for check in best.checks):
            best.doubts += verdicts[-1].doubts  # the broken version may be the one that was meant
        return best

    def probe(
        self,
        work: Work,
        program: Program,
        inputs: Seen,
        judge: Callable[[Seen], Verdict],
        ids: np.ndarray | None = None,
    ) -> Verdict:
        """Record numbers in the sandbox, and judge them out here. They may be anything."""
        recorder = f"{__package__}.{self.answer_cell}.probe"
        plan = asdict(program) | {
            "probe": f"{__package__}._probing",
            "modules": [recorder, f"{__package__}._checks", f"{__package__}.word2vec.probe"],
            "recorder": recorder,
            "seed": self.seed,
            "inputs": inputs,
        }
        outcome = work.run(plan, np.zeros(0, int) if ids is None else ids)
        seen = outcome.messages
        try:
            if "undefined" in seen:
                return unmarked(crashed(seen["undefined"]), f"{program.name} raised an error")
            with np.errstate(all="ignore"):
                verdict = judge(seen) if "answer" in seen or not outcome.stopped else Verdict()
        except _MALFORMED:
            fault = f"{program.name} interfered with our measurements."
            return unmarked(fault, "the probe's observations are malformed")
        if outcome.stopped:
            verdict.fault = f"We had to stop {program.name}, because {outcome.stopped}."
            why = f"{program.name} was stopped: {outcome.stopped}"
            verdict.doubts.append(Doubt(why, Concern.CANNOT_RUN))
        return verdict

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        credits = result.evidence.get(self.answer_cell, {}).get("checks")
        if not credits:
            return []
        rows = [[n, f"{s:.0%}", f"{credits.get(n, 0):.0%}"] for n, s in self._shares.items() if s]
        header = ["Check", "Share of the points", "Of that, you earned"]
        return [Exhibit(self.answer_cell, "Check by check", table=[header, *rows])]

    def facts(self) -> object:
        return self._shares

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        """An extra task alone ranks above a blank, and below a file with the main class."""
        programs = [p for what in cls.answers for p in Notebook(cells, what).model_programs()]
        return Progress.OTHER_CLASS if any(map(_is_written, programs)) else Progress.NO_CLASS

    @classmethod
    def solved_cells(cls) -> list[nbformat.NotebookNode]:
        """Without the first, which stands in for the assignment above them."""
        return nbformat.read(_FOLDER / cls.answer_cell / "cells.ipynb", as_version=4).cells[1:]

    @classmethod
    def solution(cls, cell_id: str = "") -> str:
        cells = {c.metadata.get("nbgrader", {}).get("grade_id"): c for c in cls.solved_cells()}
        return cells[cell_id or cls.answer_cell].source

    @classmethod
    def cells(cls, course: Course) -> list[nbformat.NotebookNode]:
        points, shares = course.points[cls.answer_cell], course.shares(cls.answer_cell)
        parts = ", ".join(f"{name} {share:.0%}" for name, share in shares.items() if share)
        cells = cls.solved_cells()
        for cell in cells:
            cell.source = cell.source.replace("{{marks}}", f"{points:g} ({parts})")
            cell.source = cell.source.replace('"{{weights}}"', repr(shares))
        return cells

    @classmethod
    def student_files(cls, course: Course | None = None) -> dict[str, bytes]:
        folder = cls.answer_cell
        shipped = ["_checks.py", *(f"{folder}/{name}.py" for name in ("probe", "judge", "check"))]
        files = {name: (_FOLDER / name).read_bytes() for name in shipped} | {
            "__init__.py": b'"""Self-checks for the extra tasks. You need not read them."""\n',
            f"{folder}/__init__.py": (_FOLDER / folder / "__init__.py").read_bytes(),
            f"{folder}/key.json": json.dumps(_rounded(cls.self_check_key())).encode(),
        }
        return {f"{STUDENT_PACKAGE}/{name}": content for name, content in files.items()}


def _is_written(program: Program) -> bool:
    """A class whose whole body is the handout's placeholder is blank too."""
    *_, last = ast.parse("\n".join(program.statements)).body
    body = last.body if isinstance(last, ast.ClassDef) and last.name == program.name else []
    return not (program.blank or [type(line) for line in body] == [ast.Raise])


def _rounded(value: Any) -> Any:
    """So that the release is the same file on every machine."""
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 7) + 0.0 if isinstance(value, float) else value
