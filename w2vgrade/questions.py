"""An instructor's own cells in this lab. The notebook trains for minutes, so it is not run whole."""

from dataclasses import replace

from autograder.core.job import Job
from autograder.core.marks import Result
from autograder.marking.cell_runner import CellRunner
from autograder.marking.questions import Questions
from autograder.marking.task import Work
from autograder.marking.tested import RunOfTests
from autograder.notebook.tests import Test
from labcheck.notebook.answers import Notebook
from labcheck.notebook.picking import Wanted
from labcheck.notebook.program import Program
from w2vgrade.quiz import task as quiz
from w2vgrade.shared import handout
from w2vlab.selfcheck.model_class import MODEL


class _Picking(CellRunner):
    def runs(self, work: Work, wanted: list[Test]) -> list[RunOfTests]:
        """Each test with only the statements that it needs."""
        notebook, runs = Notebook(work.cells, MODEL, work.modules), []
        for test in wanted:
            needed = notebook.program_for_test(test.source)
            program = replace(needed, statements=[*needed.statements, test.source])
            runs.append(RunOfTests(program, {len(needed.statements): test}, is_picked=True))
        return runs

    def job(self, program: Program, probe: str, inputs: object) -> Job:
        return replace(handout.lab_job(probe, program, inputs, self.seed), data=self.data)

    def wanted(self, function: str, cell_id: str) -> Wanted:
        return handout.wanted(function, cell_id, "function")


class LabQuestions(Questions):
    runner_class = _Picking

    def mark(self, work: Work, so_far: Result) -> Result:
        result = super().mark(work, so_far)
        if self.tests.get(quiz.COLUMN) == [] and quiz.is_on_paper(self.handout.parts[quiz.COLUMN]):
            result.marks[quiz.COLUMN] = quiz.unmarked()
        return result
