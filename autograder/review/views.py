"""The three pages: the class, one student, and one question for the whole class."""

from typing import Any

from jinja2 import ChoiceLoader, PackageLoader

from autograder.core.reasons import Concern
from autograder.core.rows import Row
from autograder.export.pages import TEMPLATES
from autograder.grading.folder import GradingFolder
from autograder.notebook.parts import Part
from autograder.store.workspace import result_name
from w2vlab import LabError

_TEMPLATES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("autograder.review"), PackageLoader("autograder.export")])
)
_SETTLE = {
    Concern.IDENTITY: "It is this student's work",
    Concern.NOT_ON_ROSTER: "Keep this row",
    Concern.LATENESS: "Keep the penalty as it is",
    Concern.REPLACED: "Keep this upload",
    Concern.SHARED_RUN: "I have looked, and the marks stand",
}
_MAX_CODE = 20_000


def class_view(folder: GradingFolder, **context: Any) -> str:
    return _render("students.html", folder, rows=folder.rows(), **context)


def student_view(folder: GradingFolder, student_id: str, **context: Any) -> str:
    submission, rows = folder.workspace.find(student_id), folder.rows()
    place = folder.workspace.submissions.index(submission)
    queue = [row for row in rows[place + 1 :] + rows[:place] if row.review]
    parts, is_open = folder.book.parts, rows[place].open_parts.__contains__
    order = sorted(folder.course.points, key=lambda c: (not is_open(c), not parts[c].written))
    return _render(
        "student.html",
        folder,
        student=_student(folder, rows[place], list(parts.values())),
        queue=queue,
        order=order,
        **context,
    )


def question_view(folder: GradingFolder, column: str, **context: Any) -> str:
    if not (part := folder.book.parts.get(column)):
        raise LabError(f"The assignment has no part {column}.")
    rows = [row for row in folder.rows() if row.submission.file]
    # An automatic part is listed only where it is open: its pictures are heavy.
    rows = [row for row in rows if part.guide or column in row.open_parts]
    rows.sort(key=lambda row: column not in row.open_parts)
    students = [_student(folder, row, [part]) for row in rows]
    return _render("question.html", folder, part=part, students=students, **context)


def _student(folder: GradingFolder, row: Row, parts: list[Part]) -> dict[str, Any]:
    workspace, submission = folder.workspace, row.submission
    result, cells = workspace.result(submission), workspace.cells(submission)
    places = {cell.grade_id: place for place, cell in enumerate(cells)} | result.answer_cells
    wanted = {name for part in parts for name in part.answer_cells} & places.keys()
    columns = {part.column for part in parts}
    return {
        "row": row,
        "id": submission.student_id,
        "upload": result_name(submission),
        "result": result,
        "record": workspace.records[submission.student_id],
        "answers": {name: cells[places[name]].source[:_MAX_CODE] for name in wanted},
        "illustrations": [one for one in folder.illustrations(submission) if one.column in columns],
        "notebook_id": folder.book.id_of(submission.student_id),
    }


def _render(name: str, folder: GradingFolder, **context: Any) -> str:
    return _TEMPLATES.get_template(name).render(
        course=folder.rules,
        parts=folder.book.parts,
        settle_labels=_SETTLE,
        LATENESS=Concern.LATENESS,
        result_name=result_name,
        **context,
    )
