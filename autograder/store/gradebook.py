"""nbgrader's gradebook, which follows from the rows. `gradebook_edits` reads it back."""

import json
from datetime import UTC, datetime, timedelta

from nbgrader import api
from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError

from autograder.core.decisions import Kind
from autograder.core.rows import Row
from autograder.files import OurFiles
from autograder.notebook.parts import box_of, by_column, column_of, points_of
from autograder.store.database import GradebookTable, is_sound, open_gradebook
from autograder.store.gradebook_edits import OUR_TABLE, GradebookRow
from autograder.store.ledger import Ledger
from labcheck import LabError

_CONFIG = """\
import os
from pathlib import Path

c = get_config()
c.CourseDirectory.root = str(Path(__file__).parent)
c.CourseDirectory.db_url = "sqlite:///" + os.path.relpath(Path(__file__).with_name("gradebook.db"))
"""


def write_gradebook(files: OurFiles, ledger: Ledger, only: list[str] | None = None) -> None:
    """All of it takes effect together. `only` names the students who changed since the last time."""
    path, lab = files.folder / "gradebook.db", ledger.rules.name
    if only is None:
        if path.exists() and not is_sound(path):
            files.claim(files.set_aside(path.name, "damaged"))
        files.write("nbgrader_config.py", _CONFIG)
        files.write(f"source/{lab}/{lab}.ipynb", ledger.state.rulebook.assignment)
    try:
        with open_gradebook(files) as book:
            _Gradebook(book, ledger, only).follow()
            book.db.commit()
    except SQLAlchemyError as error:
        raise LabError(f"Cannot write {path}: {getattr(error, 'orig', error)}.") from None


class _Gradebook:
    def __init__(self, book: api.Gradebook, ledger: Ledger, only: list[str] | None) -> None:
        self.book, self.ledger, self.only = book, ledger, only
        book.db.execute(text("PRAGMA secure_delete = ON"))  # an erased student leaves no trace
        if only is None:
            self._describe_assignment()
        stored = book.find_notebook(ledger.rules.name, ledger.rules.name)
        self._assignment_id, self._notebook_id = stored.assignment_id, stored.id
        self._graded = {column_of(cell.name): cell.id for cell in stored.grade_cells}
        self._commented = {cell.name: cell.id for cell in stored.solution_cells}
        self._students = GradebookTable(book, api.Student, "id", among=only)
        self._handed_in = GradebookTable(
            book, api.SubmittedAssignment, "assignment_id", "student_id", among=only
        )
        self._notebooks = GradebookTable(
            book, api.SubmittedNotebook, "notebook_id", "assignment_id", among=self._handed_in.ids
        )
        self._grades, self._comments = (
            GradebookTable(book, model, "cell_id", "notebook_id", among=self._notebooks.ids)
            for model in (api.Grade, api.Comment)
        )

    def follow(self) -> None:
        asked = self.ledger.rows if self.only is None else self.only
        rows = {key: row for key in asked if (row := self.ledger.rows[key]).can_be_marked}
        for (student_id,) in [key for key in self._students.rows if key[0] not in rows]:
            self._forget(student_id)
        for row in rows.values():
            self._record(row)

    def _record(self, row: Row) -> None:
        student_id, moment, ledger = row.student_id, row.submission.submitted_at, self.ledger
        written = GradebookRow.of(ledger, student_id)
        query = f"SELECT written FROM {OUR_TABLE} WHERE id = :id"
        before = self.book.db.execute(text(query), {"id": student_id}).scalar()
        if before and GradebookRow.model_validate_json(before).upload != written.upload:
            self._forget(student_id)  # new ids, so that an open page cannot save to the new upload
        self._students.put(student_id, last_name=row.submission.name or None, first_name=student_id)
        handed_in = self._handed_in.put(
            self._assignment_id,
            student_id,
            timestamp=_utc(datetime.fromisoformat(moment)) if moment else None,
            extension=timedelta(seconds=written.extension_seconds) or None,
        )
        notebook_id = self._notebooks.put(
            self._notebook_id,
            handed_in["id"],
            flagged=row.entry.flagged,
            late_submission_penalty=row.late_penalty,
        )["id"]
        for column, cell_id in self._graded.items():
            mark = row.result.marks.get(column)
            self._grades.put(
                cell_id,
                notebook_id,
                auto_score=mark.points(ledger.rules.points[column]) if mark else None,
                manual_score=row.entry.manual.get(column),
                extra_credit=row.entry.extra.get(column),
                needs_manual_grade=column in row.open_parts,
            )
        for cell, cell_id in self._commented.items():
            comment = ledger.decisions.value(ledger.cases[student_id].topic(Kind.COMMENT, cell))
            self._comments.put(cell_id, notebook_id, manual_comment=comment or None)
        if (stored := written.model_dump_json()) != before:
            self.book.db.execute(
                text(f"REPLACE INTO {OUR_TABLE} VALUES (:id, :written)"),
                {"id": student_id, "written": stored},
            )

    def _forget(self, student_id: str) -> None:
        handed_in = self._handed_in.get(self._assignment_id, student_id).get("id", "")
        notebook_id = self._notebooks.get(self._notebook_id, handed_in).get("id", "")
        for cell_id in self._graded.values():
            self._grades.delete(cell_id, notebook_id)
        for cell_id in self._commented.values():
            self._comments.delete(cell_id, notebook_id)
        self._notebooks.delete(self._notebook_id, handed_in)
        self._handed_in.delete(self._assignment_id, student_id)
        self._students.delete(student_id)
        self.book.db.execute(text(f"DELETE FROM {OUR_TABLE} WHERE id = :id"), {"id": student_id})

    def _describe_assignment(self) -> None:
        """nbgrader's own release step refuses changed cells once there are submissions."""
        book, ledger, lab = self.book, self.ledger, self.ledger.rules.name
        book.update_or_create_assignment(lab, duedate=_utc(ledger.rules.calendar.deadline()))
        kernel = json.dumps(ledger.notebook.metadata.get("kernelspec", {}))
        stored = book.update_or_create_notebook(lab, lab, kernelspec=kernel)
        current = {box_of(cells[0]): cells for cells in by_column(ledger.notebook).values()}
        for name, cells in current.items():
            most = round(sum(map(points_of, cells)), 6)
            book.update_or_create_grade_cell(
                name, lab, lab, max_score=most, cell_type=cells[0].cell_type
            )
        for name in (name for part in ledger.parts.values() for name in part.answer_cells):
            book.update_or_create_solution_cell(name, lab, lab)
        for old in [cell for cell in stored.grade_cells if cell.name not in current]:
            for record in [*old.grades, old]:
                book.db.delete(record)
        book.db.execute(
            text(f"CREATE TABLE IF NOT EXISTS {OUR_TABLE} (id TEXT PRIMARY KEY, written TEXT)")
        )
        book.db.commit()


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
