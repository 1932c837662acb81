"""What a marked task is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from autograder.core.marks import Doubt, Exhibit, Result
from autograder.core.submission import Progress
from w2vlab._support.saved import Cell

if TYPE_CHECKING:
    from nbformat import NotebookNode

    from autograder.core.course import Course

GRADER_SEED = 7  # fixed, so that the same upload always gets the same marks


@dataclass
class Outcome:
    messages: dict[str, Any] = field(default_factory=dict)  # the latest of each kind
    stopped: str = ""  # why we ended the process, if we did
    timed_out: bool = False  # so a less busy machine might have finished


@dataclass
class Work:
    """One handed-in notebook. `run(plan, ids)` runs the plan's probe on it in the sandbox."""

    cells: list[Cell]
    run: Callable[[dict[str, Any], Any], Outcome]
    student_id: str = ""
    modules: dict[str, str] = field(default_factory=dict)  # the .py files beside it


class Task(ABC):
    columns: ClassVar[dict[str, str]] = {}  # each with what earns it, for the rubric
    shares: ClassVar[dict[str, dict[str, float]]] = {}  # of each check in a column, by default
    optional: ClassVar[bool] = False  # on only where course.toml gives its columns points
    by_hand: ClassVar[bool] = False  # it only adds a written question, which a TA marks
    answer_cell: ClassVar[str] = ""  # the id of the cell that holds the answer

    def __init__(self, course: "Course", seed: int) -> None:
        self.seed = seed

    @abstractmethod
    def mark(self, work: Work, so_far: Result) -> Result:
        """Marks for this task's columns. `so_far` is what the tasks before it found."""

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        """The evidence to show beside those marks."""
        return []

    def compare(self, results: dict[str, Result]) -> dict[str, list[Doubt]]:
        """Doubts that only the whole class shows. Both are by student id."""
        return {}

    def facts(self) -> object:
        """What marks depend on besides the code. A change in it regrades everyone."""
        return None

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        return Progress.NO_CLASS

    @classmethod
    def cells(cls, course: "Course") -> list["NotebookNode"]:
        """Solved cells that the assignment gains when this task is on."""
        return []

    @classmethod
    def student_files(cls, course: "Course") -> dict[str, bytes]:
        """Files that the students' zip gains when this task is on."""
        return {}

    @classmethod
    def regenerate(cls, course: "Course") -> list[Path]:
        """Remake the reference files that this task keeps for itself."""
        return []

    @classmethod
    def mistakes(cls) -> dict[str, str]:
        """Known wrong answers by name, each as the text of `answer_cell`."""
        return {}
