"""A test cell is run on the student's code. A written answer goes to a TA."""

from nbformat import NotebookNode

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt, Mark, Result
from autograder.core.sources import assignment, column_of, grade_cells, grade_id
from autograder.core.task import Task, Work
from autograder.tasks.word2vec.answer import Notebook
from autograder.tasks.word2vec.retraining import grading_corpus, job_plan


class Questions(Task):
    def __init__(self, course: Course, seed: int) -> None:
        cells = {column_of(grade_id(cell)): cell for cell in grade_cells(assignment(course))}
        self.seed, self.questions = seed, {c: cells[c] for c in cells if c not in course.rubric}

    def facts(self) -> object:
        return {column: cell.source for column, cell in self.questions.items()}

    def mark(self, work: Work, so_far: Result) -> Result:
        return Result({c: self._mark(cell, work, so_far) for c, cell in self.questions.items()})

    def _mark(self, cell: NotebookNode, work: Work, so_far: Result) -> Mark:
        if cell.metadata.nbgrader.get("solution") or cell.cell_type != "code":
            doubt = Doubt("to be marked in the formgrader", Concern.BY_EYE)
            return Mark(0, review=doubt if so_far.attempted else "")
        program = Notebook(work.cells).program_for_test(cell.source)
        outcome = work.run(job_plan(program, self.seed), grading_corpus().ids)
        if outcome.messages.get("test") == {"passed": True}:
            return Mark(1.0)
        doubt_if_stopped = outcome.stopped and Doubt(outcome.stopped, Concern.CANNOT_RUN)
        return Mark(0, ["Your answer did not pass this question's tests."], doubt_if_stopped)
