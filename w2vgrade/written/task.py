"""Each question is two cells of cells.ipynb: the question, and the model answer with its guide."""

from pathlib import Path

import nbformat

from autograder.core.marks import Result
from autograder.core.term import Term
from autograder.marking.task import Task, Work


class _Written(Task):
    optional = by_hand = True
    minutes = 25

    def mark(self, work: Work, so_far: Result) -> Result:
        return Result()  # `Questions` sends every written answer to a TA

    @classmethod
    def cells(cls, term: Term) -> list[nbformat.NotebookNode]:
        (column,) = cls.columns
        notebook = nbformat.read(Path(__file__).with_name("cells.ipynb"), as_version=4)
        question, answer = (cell for cell in notebook.cells if cell.id.startswith(column))
        question.source = question.source.replace("{{points}}", f"{term.points[column]:g}")
        return [question, answer]


class Posterior(_Written):
    steps = ("derive NCE from Bayes' rule, in writing",)
    columns = {
        "posterior": "From Bayes' rule to NCE: you derive the loss, and say what a wrong correction does"
    }


class LargeK(_Written):
    steps = ("work out what more noise words buy, in writing",)
    columns = {
        "large_k": "Many noise words: you find the limit of NCE's loss, and the noise with the least variance"
    }


class ShiftedPmi(_Written):
    steps = ("find what negative sampling learns, in writing",)
    columns = {
        "shifted_pmi": "What negative sampling learns: you find the score that it converges to"
    }


class Investigation(_Written):
    minutes = 60
    steps = ("investigate a question of your own",)
    columns = {
        "investigation": "An investigation: you predict, test with a control and seeds, and name a limit"
    }


WRITTEN = (Posterior, LargeK, ShiftedPmi, Investigation)
