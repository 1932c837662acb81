"""The three pages: the class, one student, and one question for the whole class."""

from typing import Any

from jinja2 import ChoiceLoader, PackageLoader

from autograder.core.marks import Concern
from autograder.core.parts import Part
from autograder.core.rows import Row
from autograder.export.pages import TEMPLATES
from autograder.session import Session
from autograder.store.workspace import result_name
from w2vlab import LabError

_TEMPLATES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("autograder.desk"), PackageLoader("autograder.export")])
)
_SETTLE = {
    Concern.IDENTITY: "It is this student's work",
    Concern.NOT_ON_ROSTER: "Keep this row",
    Concern.LATENESS: "Keep the penalty as it is",
    Concern.REPLACED: "Keep this upload",
    Concern.SHARED_RUN: "I have looked, and the marks stand",
}
_MAX_CODE = 20_000


def class_view(session: Session, **context: Any) -> str:
    return _render("students.html", session, rows=session.rows(), **context)


def student_view(session: Session, student_id: str, **context: Any) -> str:
    submission, rows = session.workspace.find(student_id), session.rows()
    place = session.workspace.submissions.index(submission)
    queue = [row for row in rows[place + 1 :] + rows[:place] if row.review]
    parts, is_open = session.book.parts, rows[place].open_parts.__contains__
    order = sorted(session.course.points, key=lambda c: (not is_open(c), not parts[c].written))
    return _render(
        "student.html",
        session,
        student=_student(session, rows[place], list(parts.values())),
        queue=queue,
        order=order,
        **context,
    )


def question_view(session: Session, column: str, **context: Any) -> str:
    if not (part := session.book.parts.get(column)):
        raise LabError(f"The assignment has no part {column}.")
    rows = [row for row in session.rows() if row.submission.file]
    # An automatic part is listed only where it is open: its pictures are heavy.
    rows = [row for row in rows if part.guide or column in row.open_parts]
    rows.sort(key=lambda row: column not in row.open_parts)
    students = [_student(session, row, [part]) for row in rows]
    return _render("question.html", session, part=part, students=students, **context)


def _student(session: Session, row: Row, parts: list[Part]) -> dict[str, Any]:
    workspace, submission = session.workspace, row.submission
    result, cells = workspace.result(submission), workspace.cells(submission)
    places = {cell.grade_id: place for place, cell in enumerate(cells)} | result.answer_cells
    wanted = {name for part in parts for name in part.answer_cells} & places.keys()
    columns = {part.column for part in parts}
    return {
        "row": row,
        "id": submission.student_id,
        "upload": result_name(submission),
        "result": result,
        "docket": workspace.dockets[submission.student_id],
        "answers": {name: cells[places[name]].source[:_MAX_CODE] for name in wanted},
        "exhibits": [one for one in session.exhibits(submission) if one.column in columns],
        "notebook_id": session.book.id_of(submission.student_id),
    }


def _render(name: str, session: Session, **context: Any) -> str:
    return _TEMPLATES.get_template(name).render(
        course=session.course.sheet,
        parts=session.book.parts,
        settle_labels=_SETTLE,
        LATENESS=Concern.LATENESS,
        result_name=result_name,
        **context,
    )
