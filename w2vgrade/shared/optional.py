"""What the optional tasks share: one column, which is made of checks."""

from abc import abstractmethod
from typing import Any, ClassVar

from nbformat import NotebookNode

from autograder.core.marks import Illustration, Result
from autograder.core.reasons import Reason
from autograder.core.submission import Progress
from autograder.core.term import Term
from autograder.marking.answer import Answer
from autograder.marking.task import Files, Task
from autograder.marking.unexplained import mark_of
from autograder.notebook.parts import grade_id
from labcheck.cells import Cell
from labcheck.checks import Check
from labcheck.notebook.answers import Notebook
from w2vgrade.shared import student_files


class OptionalTask(Task):
    """Its column is named as its folder and its `answer_cell` are."""

    optional = True
    answers: ClassVar[tuple[Answer, ...]]

    def __init__(self, term: Term, assignment: NotebookNode, seed: int) -> None:
        self.seed, self.check_shares = seed, term.shares[self.answer_cell]

    @classmethod
    @abstractmethod
    def self_check_key(cls) -> dict[str, Any]:
        """The inputs and the expected numbers that students get."""

    def result_of(self, checks: list[Check], reasons: list[Reason], **evidence: Any) -> Result:
        """A check that is not listed earned nothing."""
        mark = mark_of(checks, self.check_shares)
        mark.review = reasons or mark.review
        return Result({self.answer_cell: mark}, evidence={self.answer_cell: evidence})

    def explain(self, cells: list[Cell], result: Result) -> list[Illustration]:
        credits = {check.key: check.credit for check in result.marks[self.answer_cell].checks}
        if not credits:
            return []
        rows = [
            [n, f"{s:.0%}", f"{credits.get(n, 0):.0%}"] for n, s in self.check_shares.items() if s
        ]
        header = ["Check", "Share of the points", "Of that, you earned"]
        return [Illustration(self.answer_cell, "Check by check", table=[header, *rows])]

    def facts(self) -> object:
        return self.check_shares

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        """An optional task alone ranks above a blank, and below a file with the main class."""
        notebooks = (Notebook(cells, answer.wanted) for answer in cls.answers)
        answered = any(
            not program.blank for notebook in notebooks for program in notebook.programs()
        )
        return Progress.OTHER_ANSWER if answered else Progress.NO_ANSWER

    @classmethod
    def solution(cls, cell_id: str = "") -> str:
        cells = {grade_id(cell): cell for cell in student_files.solved_cells(cls.answer_cell)}
        return cells[cell_id or cls.answer_cell].source

    @classmethod
    def cells(cls, term: Term) -> list[NotebookNode]:
        column = cls.answer_cell
        return student_files.filled_cells(column, term.points[column], term.shares[column])

    @classmethod
    def student_files(cls, term: Term, assignment: NotebookNode, so_far: Files) -> Files:
        return student_files.self_check_files(cls.answer_cell, cls.self_check_key())
