"""Keep nbgrader's gradebook up to date, without ever touching what a TA entered."""

import json
import os
import sysconfig
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from unittest import mock

import nbformat
from nbformat import NotebookNode
from nbgrader import api, utils

from autograder.core.course import Sheet
from autograder.core.marks import Result
from autograder.core.rows import Entry
from autograder.core.sources import column_of, grade_cells, grade_id
from autograder.core.submission import Submission
from autograder.store.workspace import write_text
from w2vlab import LabError
from w2vlab._support.files import replacing

CONFIG = """\
from pathlib import Path

c = get_config()
c.CourseDirectory.root = str(Path(__file__).parent)
"""


class Gradebook:
    def __init__(self, folder: Path, sheet: Sheet, notebook: NotebookNode) -> None:
        self.lab, self.calendar, self.notebook = sheet.name, sheet.calendar, notebook
        self.book = api.Gradebook(_database(folder))
        self.cells = [cell for cell in self.notebook.cells if grade_id(cell)]
        self._describe_assignment()
        write_text(folder / "nbgrader_config.py", CONFIG)
        source = folder / "source" / self.lab / f"{self.lab}.ipynb"
        write_text(source, nbformat.writes(self.notebook))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.book.close()

    def _describe_assignment(self) -> None:
        """nbgrader's own release step refuses changed cells once there are submissions."""
        book, lab = self.book, self.lab
        book.update_or_create_assignment(lab, duedate=_utc(self.calendar.deadline()))
        kernel = json.dumps(self.notebook.metadata.get("kernelspec", {}))
        stored = book.update_or_create_notebook(lab, lab, kernelspec=kernel)
        current = {grade_id(cell) for cell in grade_cells(self.notebook)}
        for cell in self.cells:
            name, kind = grade_id(cell), cell.cell_type
            if name in current:
                points = cell.metadata.nbgrader.points
                book.update_or_create_grade_cell(name, lab, lab, max_score=points, cell_type=kind)
            if utils.is_solution(cell):
                book.update_or_create_solution_cell(name, lab, lab)
        for old in [cell for cell in stored.grade_cells if cell.name not in current]:
            if any(grade.manual_score is not None or grade.extra_credit for grade in old.grades):
                raise LabError(
                    f"The graded cell {old.name} has left the assignment, but has manual marks. "
                    "Give the cell its old id back, or clear those marks in the formgrader first."
                )
            for record in [*old.grades, old]:
                book.db.delete(record)
        book.db.commit()

    def record(self, submission: Submission, result: Result) -> None:
        """Replace every automatic mark, so that none outlives the upload that earned it."""
        book, student_id = self.book, submission.student_id
        book.update_or_create_student(student_id)
        moment = submission.submitted_at and _utc(datetime.fromisoformat(submission.submitted_at))
        with book.db.no_autoflush:  # or nbgrader warns, three times for each new student
            handed_in = book.update_or_create_submission(
                self.lab, student_id, timestamp=moment or None
            )
        handed_in.extension = (
            self.calendar.deadline(student_id) - self.calendar.deadline()
        ) or None
        notebook = handed_in.notebooks[0]
        grades = {grade.name: grade for grade in notebook.grades}
        for cell in notebook.notebook.grade_cells:
            if cell.name not in grades:
                grades[cell.name] = api.Grade(cell=cell, notebook=notebook)
                book.db.add(grades[cell.name])
            grade, mark = grades[cell.name], result.marks.get(column_of(cell.name))
            grade.auto_score = mark.points(cell.max_score) if mark else None
            grade.needs_manual_grade = grade.manual_score is None and (
                not mark or bool(mark.review)
            )
        commented = {comment.name for comment in notebook.comments}
        for cell in notebook.notebook.solution_cells:
            if cell.name not in commented:
                book.db.add(api.Comment(cell=cell, notebook=notebook))
        book.db.commit()

    def set_penalty(self, student_id: str, penalty: float) -> None:
        notebook = self.book.find_submission_notebook(self.lab, self.lab, student_id)
        notebook.late_submission_penalty = penalty
        self.book.db.commit()

    def forget(self, student_id: str) -> None:
        if any(student.id == student_id for student in self.book.students):
            self.book.remove_student(student_id)

    def entry(self, student_id: str) -> Entry:
        try:
            notebook = self.book.find_submission_notebook(self.lab, self.lab, student_id)
        except api.MissingEntry:
            return Entry()
        entry = Entry(flagged=bool(notebook.flagged))
        for grade in notebook.grades:
            column = column_of(grade.name)
            if grade.manual_score is not None:
                entry.manual[column] = grade.manual_score
            if grade.manual_score is not None or grade.auto_score is not None:
                entry.scores[column] = round(grade.score, 2)
        order = {grade_id(cell): place for place, cell in enumerate(self.cells)}
        comments = sorted(notebook.comments, key=lambda comment: order.get(comment.name, -1))
        entry.comments = [c.manual_comment for c in comments if (c.manual_comment or "").strip()]
        return entry


def _database(folder: Path) -> str:
    """Made under another name first: nbgrader cannot open a database that is half created."""
    path = folder / "gradebook.db"
    if not path.exists():
        with replacing(path) as scratch, mock.patch.dict(os.environ, nbgrader_environment()):
            api.Gradebook(f"sqlite:///{scratch}").close()
    return f"sqlite:///{path}"


def nbgrader_environment() -> dict[str, str]:
    """nbgrader runs `alembic` by name, and nobody has activated our environment."""
    folders = [sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)]
    return {**os.environ, "PATH": os.pathsep.join(folders)}


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
