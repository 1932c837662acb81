"""A test cell is run on the student's code. A written answer goes to a TA."""

import re

from nbformat import NotebookNode

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt, Mark, Result
from autograder.core.sources import assignment, column_of, grade_cells, grade_id
from autograder.core.submission import Progress
from autograder.core.task import Task, Work
from autograder.tasks.word2vec.answer import Notebook
from autograder.tasks.word2vec.retraining import grading_corpus, job_plan
from w2vlab._support.saved import Cell

_STUB_LINES = {"YOUR ANSWER HERE", "# YOUR CODE HERE", "raise NotImplementedError()", ""}
_NOT_HANDED_OUT = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS).*?END \1", re.DOTALL)


class Questions(Task):
    def __init__(self, course: Course, seed: int) -> None:
        notebook = assignment(course)
        cells = {column_of(grade_id(cell)): cell for cell in grade_cells(notebook)}
        self.seed, self.questions = seed, {c: cells[c] for c in cells if c in course.questions}
        self.handout_lines = _STUB_LINES.union(*map(_handed_out, notebook.cells))

    def facts(self) -> object:
        return {column: cell.source for column, cell in self.questions.items()}

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        texts = [cell.source for cell in cells if cell.is_answer and cell.kind == "markdown"]
        written = any(
            _lines(text) - _STUB_LINES and "YOUR ANSWER HERE" not in text for text in texts
        )
        return Progress.OTHER_CLASS if written else Progress.NO_CLASS

    def mark(self, work: Work, so_far: Result) -> Result:
        return Result({c: self._mark(cell, work, so_far) for c, cell in self.questions.items()})

    def _mark(self, cell: NotebookNode, work: Work, so_far: Result) -> Mark:
        if cell.metadata.nbgrader.get("solution") or cell.cell_type != "code":
            # An answer may stand in any cell, so only the untouched handout is sure to have none.
            if so_far.attempted or any(_lines(c.source) - self.handout_lines for c in work.cells):
                return Mark(0, review=Doubt("to be marked in the formgrader", Concern.BY_EYE))
            return Mark(0, ["This question is not answered."])
        program = Notebook(work.cells, work.modules).program_for_test(cell.source)
        outcome = work.run(job_plan(program, self.seed), grading_corpus().ids)
        if outcome.messages.get("test") == {"passed": True}:
            return Mark(1.0)
        # If the student's own statements failed, picking them out may be to blame.
        cause = outcome.stopped or outcome.messages.get("before_test")
        doubt = Doubt(f"the answer could not be run: {cause}"[:500], Concern.CANNOT_RUN)
        return Mark(0, ["Your answer did not pass this question's tests."], doubt if cause else "")


def _handed_out(cell: NotebookNode) -> set[str]:
    public, hidden = _NOT_HANDED_OUT.subn("", cell.source)
    is_answer = cell.metadata.get("nbgrader", {}).get("solution")
    return set() if is_answer and not hidden else _lines(public)


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()}
