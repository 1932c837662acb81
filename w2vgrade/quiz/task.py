"""The part that holds the paper check's marks."""

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_markdown_cell

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Cause, Concern
from autograder.core.term import Term
from autograder.marking.task import Task, Work
from autograder.notebook.parts import Part

COLUMN = "quiz"
_ON_PAPER = Cause("on_paper", Concern.BY_EYE, "to be marked from the paper")
_CELL = """## Task {{task}}, on paper: a five-minute check ({{points}} points)

There is nothing to write here. After the deadline, everyone gets a page in class, with four
short questions about their own notebook: a line of the class, what that line is for, the learning curve,
and one logit to work out by hand. You need only a pen.

### BEGIN MARK SCHEME
### ITEMS
- **25%** (1) You find the correction term in the class. See lesson 3, section 6: The loss for a batch.
- **25%** (2) You know what the loss is without it. See lesson 3, section 6: The loss for a batch.
- **25%** (3) You know why the loss starts high. See lesson 4, section 4: Why the loss starts so high.
- **25%** (4) You work out a logit. See lesson 3, section 2: Ask an easier question.

Mark the paper against `quiz/key.html` in the grading folder. Nothing in the notebook counts here.
### END MARK SCHEME"""


def is_on_paper(part: Part) -> bool:
    """An instructor's own question of this name has a cell for its answer."""
    return part.cell not in part.answer_cells


def unmarked() -> Mark:
    """However blank the notebook is, it cannot show what is on the paper."""
    return Mark(0, review=[_ON_PAPER()])


class PaperCheck(Task):
    optional = by_hand = True
    minutes, steps = 5, ("answer four questions about your notebook, on paper in class",)
    columns = {COLUMN: "On paper: you explain your own class and curve, and work out a logit"}

    def mark(self, work: Work, so_far: Result) -> Result:
        return Result()  # `LabQuestions` sends it to a TA

    @classmethod
    def cells(cls, term: Term) -> list[NotebookNode]:
        flags = {"grade": False, "solution": False, "task": True, "locked": True}
        nbgrader = flags | {"grade_id": COLUMN, "points": 0, "schema_version": 3}
        return [new_markdown_cell(_CELL, id=COLUMN, metadata=from_dict({"nbgrader": nbgrader}))]
