"""What a marked task is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from nbformat import NotebookNode

from autograder.core.job import Job
from autograder.core.marks import Illustration, Result
from autograder.core.reasons import Reason
from autograder.core.submission import Progress
from autograder.core.term import Term
from autograder.isolation.outcome import Outcome
from labcheck.cells import Cell

GRADER_SEED = 7  # fixed, so that the same upload always gets the same marks

Files = dict[str, bytes]
RunJob = Callable[[Job], Outcome]


@dataclass
class Work:
    """One handed-in notebook, and the way to run a job on it."""

    cells: list[Cell]
    run: RunJob
    student_id: str = ""
    modules: dict[str, str] = field(default_factory=dict)  # the .py files beside it
    may_run_all_cells: bool = True  # not from inside that notebook's own kernel
    run_without_modules: RunJob | None = None

    @property
    def run_ours(self) -> RunJob:
        """For the solution, which none of the student's files may reach."""
        return self.run_without_modules or self.run


@dataclass(frozen=True)
class WrongAnswer:
    """A known wrong answer. `make preview` shows what it earns, and a test holds it to its advice."""

    answer: str  # the text of the answer cell; `# %%` starts another cell
    advice: str  # words that its feedback must have
    credit: float | None = None  # under the default shares, where a test pins it
    check: str = ""  # the first that it must fail, where a test pins it


@dataclass(frozen=True)
class Section:
    lesson: str  # the notebook's name, without its ending
    number: int
    title: str

    def __str__(self) -> str:
        return f"lesson {int(self.lesson.partition('_')[0])}, section {self.number}: {self.title}"


@dataclass(frozen=True)
class Topic:
    sentence: str  # what a student who passes the check has done
    section: Section


@dataclass(frozen=True)
class SelfChecked:
    passed: bool
    text: str


class Task(ABC):
    columns: ClassVar[dict[str, str]] = {}  # each with what earns it, for the rubric
    shares: ClassVar[dict[str, dict[str, float]]] = {}  # of each check in a column, by default
    topics: ClassVar[dict[str, dict[str, Topic]]] = {}  # of each check; "" if a column has none
    sections: ClassVar[dict[str, Section]] = {}  # by finding, where its check's does not fit
    optional: ClassVar[bool] = False  # on only where course.toml gives its columns points
    by_hand: ClassVar[bool] = False  # it only adds a written question, which a TA marks
    answer_cell: ClassVar[str] = ""  # the id of the cell that holds the answer
    steps: ClassVar[tuple[str, ...]] = ()  # what the student does, for the handout's list
    minutes: ClassVar[int] = 0  # an estimate of how long that takes

    def __init__(self, term: Term, assignment: NotebookNode, seed: int) -> None:
        """`assignment` is the solved notebook, with this term's settings filled in."""
        self.seed = seed

    @abstractmethod
    def mark(self, work: Work, so_far: Result) -> Result:
        """Marks for this task's columns. `so_far` is what the tasks before it found."""

    def explain(self, cells: list[Cell], result: Result) -> list[Illustration]:
        """The evidence to show beside those marks."""
        return []

    @classmethod
    def compare(cls, results: dict[str, Result]) -> dict[str, list[Reason]]:
        """Doubts that only the whole class shows. Both are by student id."""
        return {}

    def self_check(self, work: Work, so_far: Result) -> SelfChecked | None:
        """What a student may see before the deadline. It must use no hidden input."""
        return None

    def facts(self) -> object:
        """What marks depend on besides the code, as JSON. A change in it regrades everyone."""
        return None

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        return Progress.NO_ANSWER

    @classmethod
    def mistakes(cls) -> dict[str, WrongAnswer]:
        return {}

    # The rest is what the task adds to the release.

    @classmethod
    def cells(cls, term: Term) -> list[NotebookNode]:
        """Solved cells for the assignment."""
        return []

    @classmethod
    def placeholders(cls, term: Term) -> dict[str, str]:
        """What {{name}} stands for in the instructor's notebooks."""
        return {}

    @classmethod
    def student_files(cls, term: Term, assignment: NotebookNode, so_far: Files) -> Files:
        """Files for notebooks/, by name. One may take the place of a file in `so_far`."""
        return {}

    @classmethod
    def data_files(cls, term: Term) -> Files:
        """Files that go to students, but stay out of notebooks/ and of git."""
        return {}

    @classmethod
    def inputs(cls, term: Term) -> dict[str, Path]:
        """The instructor's files that it reads, by their path from course.toml."""
        return {}

    @classmethod
    def regenerate(cls, term: Term) -> list[Path]:
        """Remake the reference files that it keeps in its own folder."""
        return []
