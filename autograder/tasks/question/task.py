"""A test cell is run on the student's code. A written answer goes to a TA."""

from contextlib import suppress

from nbformat import NotebookNode
from pydantic import ValidationError

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Cause, Concern
from autograder.core.submission import Progress
from autograder.core.term import Term
from autograder.course.released import read_released
from autograder.isolation.assertions import Tested
from autograder.marking.task import Task, Work
from autograder.notebook.handout import Handout
from autograder.notebook.parts import column_of, grade_cells, grade_id
from autograder.tasks.shared.handout import job_for
from w2vlab.selfcheck.cells import Cell
from w2vlab.selfcheck.checks import Finding
from w2vlab.selfcheck.model_class import MODEL
from w2vlab.selfcheck.notebook.answers import Notebook

_FOR_A_TA = Cause("written_answer", Concern.BY_EYE, "to be marked in the formgrader")
_NOT_RUN = Cause("answer_not_run", Concern.CANNOT_RUN, "the answer could not be run: {}")


class Questions(Task):
    def __init__(self, term: Term, assignment: NotebookNode, seed: int) -> None:
        cells = {column_of(grade_id(cell)): cell for cell in grade_cells(assignment)}
        self.seed, self.questions = seed, {c: cells[c] for c in cells if c in term.questions}
        self.handout = Handout(assignment, read_released(term))

    def facts(self) -> object:
        return {column: cell.source for column, cell in self.questions.items()}

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        texts = [cell.source for cell in cells if cell.is_answer and cell.kind == "markdown"]
        written = any(text.strip() and "YOUR ANSWER HERE" not in text for text in texts)
        return Progress.OTHER_CLASS if written else Progress.NO_CLASS

    def mark(self, work: Work, so_far: Result) -> Result:
        return Result({c: self._mark(cell, work) for c, cell in self.questions.items()})

    def _mark(self, cell: NotebookNode, work: Work) -> Mark:
        if cell.metadata.nbgrader.get("solution") or cell.cell_type != "code":
            if not self.handout.is_blank(column_of(grade_id(cell)), work.cells):
                return Mark(0, review=[_FOR_A_TA()])
            fault = Finding("not_answered", "This question is not answered.")
            return Mark(0, [fault], blank=True)
        program = Notebook(work.cells, MODEL, work.modules).program_for_test(cell.source)
        outcome = work.run(job_for(program, "question.probe", cell.source, self.seed))
        tested = Tested(passed=False)
        with suppress(ValidationError):
            tested = outcome.read("test", Tested) or tested
        if tested.passed:
            return Mark(1.0)
        # If the student's own statements failed, picking them out may be to blame.
        cause = outcome.stopped or tested.error_before
        fault = Finding("failed_tests", "Your answer did not pass this question's tests.")
        return Mark(0, [fault], [_NOT_RUN(cause[:470])] if cause else [])
