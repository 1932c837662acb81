"""The released forms of results, rows and pages, which took the whole course."""

from pathlib import Path
from typing import Any

from autograder.core import marks as _marks
from autograder.core import rows as _rows
from autograder.core.course import Course
from autograder.core.sources import assignment
from autograder.export import pages, tables
from autograder.marking import Marker
from autograder.store import gradebook


class Result(_marks.Result):
    def __init__(
        self,
        marks: Any = None,
        unreadable: str = "",
        notes: Any = None,
        class_cell: int | None = None,
        losses: Any = None,
        neighbors: Any = None,
    ) -> None:
        evidence = {"class_cell": class_cell, "losses": losses or [], "neighbors": neighbors or {}}
        super().__init__(marks or {}, unreadable, notes or [], evidence=evidence)


class Gradebook(gradebook.Gradebook):
    def __init__(self, folder: Path, course: Course) -> None:
        super().__init__(folder, course.sheet, assignment(course))
        self.course = course

    def record(self, submission: Any, result: Any) -> None:
        super().record(submission, result)
        self.commit()

    def set_penalty(self, student_id: str, penalty: float) -> None:
        super().set_penalty(student_id, penalty)
        self.commit()

    def forget(self, student_id: str) -> None:
        super().forget(student_id)
        self.commit()


def make_row(submission: Any, result: Any, entry: Any, course: Course) -> _rows.Row:
    return _rows.make_row(submission, result, entry, course.sheet)


def grade_table(rows: Any, course: Course) -> Any:
    return tables.grade_table(rows, course.sheet)


def feedback_page(row: Any, result: Any, cells: Any, course: Course, bands: Any, cache: Any) -> str:
    return pages.feedback_page(row, result, Marker(course).explain(cells, result), course.sheet)


def class_page(rows: Any, ignored: Any, course: Course, warnings: Any) -> str:
    return pages.class_page(rows, ignored, course.sheet, warnings)
