"""Keep nbgrader's gradebook up to date, without ever losing what a TA entered."""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

import nbformat
from nbformat import NotebookNode
from nbgrader import api

from autograder.core.marks import Result
from autograder.core.record import ByHand
from autograder.core.rows import Entry
from autograder.core.rules import Rules
from autograder.core.submission import Submission
from autograder.notebook.parts import column_of, grade_cells, grade_id, parts_of
from autograder.store.database import GradebookTable, Record, is_sound, open_gradebook
from autograder.store.state import set_aside
from autograder.store.workspace import Workspace, write_text
from w2vlab import LabError

CONFIG = """\
from pathlib import Path

c = get_config()
c.CourseDirectory.root = str(Path(__file__).parent)
"""


class Gradebook:
    def __init__(self, folder: Path, rules: Rules, notebook: NotebookNode) -> None:
        self.lab, self.calendar, self.notebook = rules.name, rules.calendar, notebook
        self.parts, self.book = parts_of(notebook), open_gradebook(folder / "gradebook.db")
        try:
            self._describe_assignment()
        except BaseException:
            self.book.close()
            raise
        self._students = GradebookTable(self.book, api.Student, "id")
        self._handed_in = GradebookTable(
            self.book, api.SubmittedAssignment, "assignment_id", "student_id"
        )
        self._notebooks = GradebookTable(
            self.book, api.SubmittedNotebook, "notebook_id", "assignment_id"
        )
        self._grades = GradebookTable(self.book, api.Grade, "cell_id", "notebook_id")
        self._comments = GradebookTable(self.book, api.Comment, "cell_id", "notebook_id")
        write_text(folder / "nbgrader_config.py", CONFIG)
        source = folder / "source" / self.lab / f"{self.lab}.ipynb"
        write_text(source, nbformat.writes(self.notebook))

    @classmethod
    def restored(cls, workspace: Workspace, rules: Rules, notebook: NotebookNode) -> Self:
        """The folder's gradebook, with whatever it has lost put back from the workspace's copy."""
        path = workspace.folder / "gradebook.db"
        if not is_sound(path):
            if workspace.format_version == 1:
                raise LabError(
                    f"{path} is missing or damaged, and this folder is too old to have a copy of its "
                    "manual marks. Nothing was changed. Put it back from your own backup, or grade "
                    "into a new folder with --out; grades.csv here still has the marks to type in."
                )
            set_aside(path)
        book, records = cls(workspace.folder, rules, notebook), workspace.records
        lost = [key for key, record in records.items() if record.by_hand and not book.id_of(key)]
        for student_id in lost:
            book.write_by_hand(student_id, records[student_id].by_hand)
        if lost:
            book.commit()
            print(
                f"{path} had lost the TAs' work on {len(lost)} students. It is restored.",
                file=sys.stderr,
            )
        for submission in workspace.submissions:
            records[submission.student_id].by_hand = book.by_hand(submission.student_id)
        return book

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if not error:
            self.commit()
        self.book.close()

    def commit(self) -> None:
        self.book.db.commit()

    def record(self, submission: Submission, result: Result, extension: timedelta) -> None:
        """Replace every automatic mark, so that none outlives the upload that earned it."""
        student_id, moment = submission.student_id, submission.submitted_at
        notebook_id = self._notebook(student_id)["id"]
        self._students.put(student_id, last_name=submission.name or None, first_name=student_id)
        self._handed_in.put(
            self._assignment_id,
            student_id,
            timestamp=_utc(datetime.fromisoformat(moment)) if moment else None,
            extension=extension or None,
        )
        for name, (cell_id, most) in self._graded.items():
            mark = result.marks.get(column_of(name))
            by_hand = self._grades.get(cell_id, notebook_id).get("manual_score") is not None
            self._grades.put(
                cell_id,
                notebook_id,
                auto_score=mark.points(most) if mark else None,
                needs_manual_grade=not by_hand and (not mark or bool(mark.review)),
            )
        for cell_id in self._commented.values():
            self._comments.put(cell_id, notebook_id)

    def set_penalty(self, student_id: str, penalty: float) -> None:
        self._notebook(student_id, late_submission_penalty=penalty)

    def forget(self, student_id: str) -> None:
        notebook_id = self.id_of(student_id)
        for cell_id, _ in self._graded.values():
            self._grades.delete(cell_id, notebook_id)
        for cell_id in self._commented.values():
            self._comments.delete(cell_id, notebook_id)
        self._notebooks.delete(self._notebook_id, self._found(student_id).get("assignment_id", ""))
        self._handed_in.delete(self._assignment_id, student_id)
        self._students.delete(student_id)

    def id_of(self, student_id: str) -> str:
        """What nbgrader calls the student's notebook, or "" if it has none."""
        return self._found(student_id).get("id", "")

    def by_hand(self, student_id: str) -> ByHand:
        notebook_id = self.id_of(student_id)
        typed = ByHand(flagged=bool(self._found(student_id).get("flagged")))
        for name, (cell_id, _) in self._graded.items():
            grade = self._grades.get(cell_id, notebook_id)
            if grade.get("manual_score") is not None:
                typed.marks[name] = grade["manual_score"]
            if grade.get("extra_credit"):
                typed.extra[name] = grade["extra_credit"]
        for name, cell_id in self._commented.items():
            comment = self._comments.get(cell_id, notebook_id).get("manual_comment") or ""
            if comment.strip():
                typed.comments[name] = comment
        return typed

    def write_by_hand(self, student_id: str, typed: ByHand) -> None:
        for name in (typed.marks | typed.extra).keys() - self._graded.keys():
            raise _has_left(name)
        for name in typed.comments.keys() - self._commented.keys():
            self._commented[name] = self.book.add_solution_cell(name, self.lab, self.lab).id
        notebook_id = self._notebook(student_id, flagged=typed.flagged)["id"]
        for name, (cell_id, _) in self._graded.items():
            mark, extra = typed.marks.get(name), typed.extra.get(name)
            self._grades.put(cell_id, notebook_id, manual_score=mark, extra_credit=extra)
        for name, cell_id in self._commented.items():
            self._comments.put(cell_id, notebook_id, manual_comment=typed.comments.get(name))

    def entry(self, student_id: str) -> Entry:
        typed, notebook_id = self.by_hand(student_id), self.id_of(student_id)
        entry = Entry(flagged=typed.flagged)
        entry.manual = {column_of(name): mark for name, mark in typed.marks.items()}
        entry.extra = {column_of(name): extra for name, extra in typed.extra.items()}
        for name, (cell_id, _) in self._graded.items():
            score = typed.marks.get(name, self._grades.get(cell_id, notebook_id).get("auto_score"))
            if score is not None:
                entry.scores[column_of(name)] = round(score + typed.extra.get(name, 0), 2)
        part_of = {name: part.column for part in self.parts.values() for name in part.answer_cells}
        for name in filter(typed.comments.get, dict.fromkeys([*part_of, *typed.comments])):
            entry.comments.append(typed.comments[name])
            entry.comments_on.setdefault(part_of.get(name, ""), []).append(typed.comments[name])
        return entry

    def _found(self, student_id: str) -> Record:
        handed_in = self._handed_in.get(self._assignment_id, student_id)
        return self._notebooks.get(self._notebook_id, handed_in.get("id", ""))

    def _notebook(self, student_id: str, **values: object) -> Record:
        self._students.put(student_id)
        handed_in = self._handed_in.put(self._assignment_id, student_id)
        return self._notebooks.put(self._notebook_id, handed_in["id"], **values)

    def _describe_assignment(self) -> None:
        """nbgrader's own release step refuses changed cells once there are submissions."""
        book, lab = self.book, self.lab
        book.update_or_create_assignment(lab, duedate=_utc(self.calendar.deadline()))
        kernel = json.dumps(self.notebook.metadata.get("kernelspec", {}))
        stored = book.update_or_create_notebook(lab, lab, kernelspec=kernel)
        for cell in grade_cells(self.notebook):
            points, kind = cell.metadata.nbgrader.points, cell.cell_type
            book.update_or_create_grade_cell(
                grade_id(cell), lab, lab, max_score=points, cell_type=kind
            )
        for name in (name for part in self.parts.values() for name in part.answer_cells):
            book.update_or_create_solution_cell(name, lab, lab)
        current = {part.cell for part in self.parts.values()}
        for old in [cell for cell in stored.grade_cells if cell.name not in current]:
            if any(grade.manual_score is not None or grade.extra_credit for grade in old.grades):
                raise _has_left(old.name)
            for record in [*old.grades, old]:
                book.db.delete(record)
        book.db.commit()
        self._assignment_id, self._notebook_id = stored.assignment_id, stored.id
        self._graded = {cell.name: (cell.id, cell.max_score) for cell in stored.grade_cells}
        self._commented = {cell.name: cell.id for cell in stored.solution_cells}


def _has_left(cell: str) -> LabError:
    return LabError(
        f"The graded cell {cell} has left the assignment, but has manual marks. "
        "Give the cell its old id back, or clear those marks in the formgrader first."
    )


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
