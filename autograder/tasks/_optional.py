"""What the optional tasks share: the way from a notebook's answer to a mark."""

import ast
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar

import nbformat
import numpy as np

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt, Exhibit, Mark, Result
from autograder.core.program import Notebook, Program, Wanted
from autograder.core.sources import grade_id
from autograder.core.submission import Progress
from autograder.core.task import Task, Work
from autograder.tasks import _handout
from autograder.tasks._checks import Check, Seen, crashed
from autograder.tasks.word2vec.answer import WANTED
from w2vlab import LabError
from w2vlab._support.saved import Cell

_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, LabError)


@dataclass
class Verdict:
    """What one answer earned. A check that is not listed earned nothing."""

    checks: list[Check] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    evidence: dict[str, Any] = field(default_factory=dict)
    fault: str = ""  # why nothing could be checked
    cells: dict[str, int] = field(default_factory=dict)  # where the answers were, by cell id
    stopped: bool = False

    @property
    def is_full(self) -> bool:
        return bool(self.checks) and all(check.credit == 1 for check in self.checks)

    @property
    def cannot_run(self) -> bool:
        return any(doubt.concern == Concern.CANNOT_RUN for doubt in self.doubts)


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
    may_run_notebook = True  # for a second opinion; not from inside that notebook's own kernel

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
        notebook = Notebook(work.cells, what, work.modules)
        programs = notebook.model_programs()
        verdicts: list[Verdict] = []
        for program in _written(notebook, programs):
            verdict = mark(program)
            if not verdicts and self.may_run_notebook:
                verdict = self._with_second_opinions(verdict, notebook, program, mark)
            verdicts.append(replace(verdict, cells={what.cell_id: program.cell}))
            if verdict.is_full:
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
        elif error and best.checks and not best.is_full:
            best.doubts += verdicts[-1].doubts  # the broken version may be the one that was meant
        return best

    def _with_second_opinions(
        self,
        best: Verdict,
        notebook: Notebook,
        program: Program,
        mark: Callable[[Program], Verdict],
    ) -> Verdict:
        """Picking statements is a shortcut, so it alone never decides that marks are lost."""
        if best.is_full or best.stopped:
            return best
        for in_order in notebook.second_opinions(program, best.cannot_run):
            other = mark(in_order)
            if self.credit(other) > self.credit(best):
                best = other
                if not best.is_full:
                    why = "the mark depends on which cells run"
                    best.doubts.append(Doubt(why, Concern.CONTRADICTION))
            elif other.stopped:
                best.doubts += other.doubts
            if other.stopped or not other.cannot_run:
                break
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
            verdict.stopped = True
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
        notebooks = (Notebook(cells, what) for what in cls.answers)
        answered = any(_written(notebook, notebook.model_programs()) for notebook in notebooks)
        return Progress.OTHER_CLASS if answered else Progress.NO_CLASS

    @classmethod
    def solution(cls, cell_id: str = "") -> str:
        cells = {grade_id(cell): cell for cell in _handout.solved_cells(cls.answer_cell)}
        return cells[cell_id or cls.answer_cell].source

    @classmethod
    def cells(cls, course: Course) -> list[nbformat.NotebookNode]:
        column = cls.answer_cell
        return _handout.filled_cells(column, course.points[column], course.shares(column))

    @classmethod
    def student_files(cls, course: Course) -> dict[str, bytes]:
        return _handout.self_check_files(cls.answer_cell, cls.self_check_key())


def _written(notebook: Notebook, programs: list[Program]) -> list[Program]:
    """A class whose whole body is the handout's placeholder is blank too."""
    stubs = {
        statement.source
        for statement in notebook.binders.get(notebook.wanted.name, [])
        if [type(line) for line in getattr(statement.node, "body", [])] == [ast.Raise]
    }
    return [p for p in programs if not (p.blank or p.statements[-1] in stubs)]
