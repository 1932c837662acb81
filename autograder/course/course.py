"""A subject, which is the same every term, and the course that course.toml makes of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from autograder.core.rubric import Item
from autograder.core.rules import Rules
from autograder.core.settings import Settings
from autograder.core.term import Term
from autograder.marking.task import Section, Task

_UNDESCRIBED = "A question that your instructor added to the assignment"


@dataclass(frozen=True)
class Subject:
    title: str
    tasks: tuple[
        type[Task], ...
    ]  # the first one's answer cell shows which notebook is the assignment
    settings: type[Settings] = Settings
    assignment: str = ""  # in solutions/, unless course.toml names another
    lessons: tuple[str, ...] = ()  # the same, without their endings
    environment: dict[str, str] = field(default_factory=dict)  # for a quick run of its notebooks


@dataclass(frozen=True)
class Course(Term):
    subject: Subject
    tasks: tuple[type[Task], ...]  # those that are on
    switched_off: tuple[str, ...]  # the columns of the others

    @classmethod
    def of(
        cls, subject: Subject, settings: Settings, root: Path, file: Path, borrowed: bool = False
    ) -> Self:
        """`settings.points` must have the columns of every task that is on."""
        on = switched_on(subject, settings)
        off = tuple(column for task in subject.tasks if task not in on for column in task.columns)
        columns = [*(column for task in on for column in task.columns), *settings.points]
        points = {column: settings.points[column] for column in columns if column not in off}
        automatic = {column for task in on if not task.by_hand for column in task.columns}
        shares = {
            column: _shares(default, settings.shares.get(column, default))
            for task in on
            for column, default in task.shares.items()
        }
        questions = [column for column in points if column not in automatic]
        return cls(root, file, borrowed, settings, points, questions, shares, subject, on, off)

    @property
    def rubric(self) -> dict[str, str]:
        """What earns each column, as plain text."""
        earns = {column: text for task in self.tasks for column, text in task.columns.items()}
        for column, question in self.settings.questions.items():
            title = question.title + ("" if question.title[-1] in ".?!:" else ":")
            earns[column] = f"{title} {question.description}".strip(": ")
        return {column: earns.get(column, _UNDESCRIBED) for column in self.points}

    @property
    def rules(self) -> Rules:
        lab, slips = self.settings.lab, (one for t in self.tasks for one in t.sections.items())
        return Rules(
            self.name,
            self.points,
            self.rubric,
            self.calendar,
            lab.term,
            lab.group_size,
            {
                c: self._checks(task, c)
                for task in self.tasks
                for c in task.columns
                if not task.by_hand
            },
            {key: self._pointer(section) for key, section in slips},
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


def switched_on(subject: Subject, settings: Settings) -> tuple[type[Task], ...]:
    return tuple(
        task
        for task in subject.tasks
        if not task.optional or any(map(settings.points.get, task.columns))
    )


def _shares(default: dict[str, float], weights: dict[str, float]) -> dict[str, float]:
    return {check: weights.get(check, 0) / sum(weights.values()) for check in default}
