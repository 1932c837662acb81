"""A subject, which is the same every term, and the course that course.toml makes of it."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from nbformat import NotebookNode

from autograder.core.job import Runtime
from autograder.core.rubric import Item
from autograder.core.rules import Rules
from autograder.core.settings import Settings
from autograder.core.term import Term
from autograder.course.assignment_file import find_assignment, read_notebook
from autograder.marking.questions import Questions
from autograder.marking.task import Section, Task
from autograder.notebook.columns import join_tests
from autograder.notebook.parts import by_column, is_test, points_of
from autograder.notebook.tests import Test, add_self_check
from autograder.places import folder_of
from labcheck import LabError


@dataclass(frozen=True)
class Subject:
    """What a lab's package adds to the notebook. It has one as `SUBJECT`, in its module `lab`."""

    title: str = ""
    package: str = ""
    tasks: tuple[type[Task], ...] = (Questions,)  # the first one's answer cell is in the assignment
    settings: type[Settings] = Settings
    assignment: str = ""  # in solutions/, unless course.toml names another
    lessons: tuple[str, ...] = ()  # the same, without their endings
    environment: dict[str, str] = field(default_factory=dict)  # for a quick run of its notebooks
    runtime: Runtime = Runtime()
    student_texts: tuple[str, ...] = ()  # in solutions/student/, besides the usual ones
    conda_packages: tuple[str, ...] = ()  # for Gradescope

    def assignment_path(self, root: Path, settings: Settings) -> Path:
        named, cell = settings.publish.assignment, self.tasks[0].answer_cell
        return find_assignment(root / "solutions", named, self.assignment, cell)

    def read_assignment(self, root: Path, settings: Settings) -> NotebookNode:
        """As the instructor wrote it, with each test's column and each compared question's self-check."""
        notebook = read_notebook(self.assignment_path(root, settings))
        taken = {column for task in self.tasks if not task.optional for column in task.columns}
        join_tests(notebook, {*settings.points, *taken}, taken)
        for cell in notebook.cells:
            add_self_check(cell)
        return notebook


@dataclass(frozen=True)
class Course(Term):
    subject: Subject
    tasks: tuple[type[Task], ...]  # those that are on
    switched_off: tuple[str, ...]  # the columns of the others
    tests: dict[str, list[Test]]  # by column: the instructor's own

    @classmethod
    def of(
        cls, subject: Subject, settings: Settings, root: Path, file: Path, borrowed: bool = False
    ) -> Self:
        """`settings.points` must have the columns of every task that is on."""
        own: dict[str, list[NotebookNode]] = {}
        with suppress(LabError):  # its faults are named once it is needed
            own = by_column(subject.read_assignment(root, settings))
        # An instructor's own question keeps its name, even if an optional task has that name too.
        offered = [t for t in subject.tasks if not (t.optional and own.keys() & t.columns.keys())]
        on = tuple(task for task in offered if is_on(task, settings))
        off = tuple(column for task in offered if task not in on for column in task.columns)
        of_tasks = [column for task in on for column in task.columns]
        known = {
            column: sum(map(points_of, cells)) for column, cells in own.items()
        } | settings.points
        columns = [*of_tasks, *(settings.points if of_tasks else ()), *known]
        points = {column: known[column] for column in columns if column not in off}
        automatic = {column for task in on if not task.by_hand for column in task.columns}
        questions = [column for column in points if column not in automatic]
        tests = {c: [Test.of(one) for one in own.get(c, ()) if is_test(one)] for c in questions}
        shares = {
            column: _shares(default, settings.shares.get(column, default))
            for task in on
            for column, default in task.shares.items()
        }
        for column, cells in (one for one in tests.items() if len(one[1]) > 1):
            weights = {test.id: test.points for test in cells}
            shares[column] = _shares(
                weights, weights if any(weights.values()) else dict.fromkeys(weights, 1)
            )
        return cls(
            root, file, borrowed, settings, points, questions, shares, subject, on, off, tests
        )

    @property
    def packages(self) -> tuple[str, ...]:
        """The lab's own: the one with its tasks, and those that its students get."""
        return tuple(filter(None, [self.subject.package, *self.subject.runtime.packages]))

    @property
    def private(self) -> tuple[Path, ...]:
        """What students' code must not read."""
        package = [folder_of(self.subject.package)] if self.subject.package else []
        return self.root, self.root / "solutions", self.file, *package

    @property
    def rubric(self) -> dict[str, str]:
        """What earns each column, as plain text."""
        earns = {c: "Your answer passes its tests" for c, tests in self.tests.items() if tests}
        earns |= {column: text for task in self.tasks for column, text in task.columns.items()}
        for column, question in self.settings.questions.items():
            title = question.title + ("" if question.title[-1] in ".?!:" else ":")
            earns[column] = f"{title} {question.description}".strip(": ")
        return {column: earns.get(column, "A TA marks your answer") for column in self.points}

    @property
    def rules(self) -> Rules:
        lab, sections = self.settings.lab, (one for t in self.tasks for one in t.sections.items())
        checks = {c: self._checks(t, c) for t in self.tasks for c in t.columns if not t.by_hand}
        for column, tests in (one for one in self.tests.items() if len(one[1]) > 1):
            most, shares = self.points[column], self.shares[column]
            checks[column] = [
                Item(t.id, most * shares[t.id], t.title) for t in tests if shares[t.id]
            ]
        return Rules(
            self.name,
            self.points,
            self.rubric,
            self.calendar,
            lab.term,
            lab.group_size,
            checks,
            {key: self._pointer(section) for key, section in sections},
            self.settings.feedback.zip_mb,
        )

    def _checks(self, task: type[Task], column: str) -> list[Item]:
        items = []
        for check, share in self.shares.get(column, {"": 1}).items():
            topic = task.topics.get(column, {}).get(check)
            text = topic.sentence if topic else check or self.rubric[column]
            pointer = self._pointer(topic.section) if topic else ""
            items.append(Item(check or column, share * self.points[column], text, pointer))
        return [item for item in items if item.points]

    def _pointer(self, section: Section) -> str:
        """Empty if students do not get that lesson."""
        lessons = self.settings.publish.lessons
        is_given = lessons is None or section.lesson in (Path(name).stem for name in lessons)
        return str(section) if is_given else ""


def is_on(task: type[Task], settings: Settings) -> bool:
    return not task.optional or any(map(settings.points.get, task.columns))


def _shares(default: dict[str, float], weights: dict[str, float]) -> dict[str, float]:
    return {check: weights.get(check, 0) / sum(weights.values()) for check in default}
