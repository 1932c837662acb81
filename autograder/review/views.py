"""The three pages: the class, one student, and one question for the whole class."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jinja2 import ChoiceLoader, PackageLoader

from autograder.core.decisions import Decision, Kind, Matter
from autograder.core.marks import Illustration
from autograder.core.reasons import Concern
from autograder.core.rows import Row
from autograder.export.pages import TEMPLATES
from autograder.grading.folder import GradingFolder
from autograder.grading.outputs import illustrations_of
from autograder.store.cases import Case
from autograder.store.gradebook_edits import notebook_id
from autograder.store.ledger import Ledger
from w2vlab import LabError
from w2vlab.selfcheck.ids import StudentId

_TEMPLATES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("autograder.review"), PackageLoader("autograder.export")])
)
_SETTLE = {
    Concern.IDENTITY: "It is this student's work",
    Concern.NOT_ON_ROSTER: "Keep this row",
    Concern.GROUP: "Keep the group as it is",
    Concern.LATENESS: "Keep the penalty as it is",
    Concern.REPLACED: "Keep this upload",
    Concern.SHARED_RUN: "I have looked, and the marks stand",
}
_MAX_CODE = 20_000


def version_of(ledger: Ledger, case: Case) -> str:
    """Changes with all that a page shows and no save names: the upload, its marks and the points."""
    marks = case.upload and case.upload.marking and case.upload.marking.result.marks
    facts = (
        case.upload_id,
        case.latest,
        ledger.rules.points,
        [mark.credit for mark in (marks or {}).values()],
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


@dataclass
class Student:
    """What the templates ask about one student."""

    folder: GradingFolder
    case: Case

    @property
    def id(self) -> str:
        return self.case.student_id

    @cached_property
    def row(self) -> Row:
        return self.folder.ledger.rows.get(self.id) or self.folder.ledger.row_of(self.case)

    @property
    def version(self) -> str:
        return version_of(self.folder.ledger, self.case)

    def value(self, kind: str, part: str = "") -> str:
        return self.folder.decisions.value(self.case.matter(Kind(kind), part))

    def shown(self, kind: str, part: str = "", upload: str = "") -> str:
        matter = Matter(Kind(kind), upload=upload) if upload else self.case.matter(Kind(kind), part)
        return self.folder.decisions.shown(matter)

    @cached_property
    def answers(self) -> dict[str, str]:
        """By the id of the answer cell."""
        cells = self.folder.workspace.cells(self.row.submission)
        places = {
            cell.grade_id: place for place, cell in enumerate(cells)
        } | self.row.result.answer_cells
        return {name: cells[place].source[:_MAX_CODE] for name, place in places.items()}

    @cached_property
    def illustrations(self) -> list[Illustration]:
        return illustrations_of(self.folder.workspace, self.case)

    @property
    def history(self) -> list[Decision]:
        return self.folder.ledger.history(self.case)[::-1]

    @cached_property
    def notebook_id(self) -> str:
        return notebook_id(self.folder.workspace.gradebook, self.folder.ledger.rules.name, self.id)


def class_view(folder: GradingFolder, **context: Any) -> str:
    ledger = folder.ledger
    removed = [
        Student(folder, case) for key, case in ledger.everyone.items() if key not in ledger.cases
    ]
    return _render(
        "students.html", folder, rows=list(ledger.rows.values()), removed=removed, **context
    )


def student_view(folder: GradingFolder, student_id: str, **context: Any) -> str:
    ledger = folder.ledger
    student = Student(folder, ledger.find(student_id))
    in_turn = sorted(
        ledger.rows.values(),
        key=lambda row: StudentId(row.student_id).key < StudentId(student.id).key,
    )
    queue = [
        row
        for row in in_turn
        if row.review and row.student_id not in (student.id, *student.case.group)
    ]
    order = sorted(
        ledger.rules.points,
        key=lambda c: (c not in student.row.open_parts, not ledger.parts[c].written),
    )
    is_removed = ledger.is_removed(student.id)
    return _render(
        "student.html",
        folder,
        student=student,
        queue=queue,
        order=order,
        is_removed=is_removed,
        **context,
    )


def question_view(folder: GradingFolder, column: str, **context: Any) -> str:
    ledger = folder.ledger
    if not (part := ledger.parts.get(column)):
        raise LabError(f"The assignment has no part {column}.")
    rows = [row for row in ledger.rows.values() if row.can_be_marked and row.status != "excused"]
    # An automatic part is listed only where it is open: its pictures are heavy.
    rows = [row for row in rows if part.guide or column in row.open_parts]
    rows.sort(key=lambda row: column not in row.open_parts)
    students = [Student(folder, ledger.cases[row.student_id]) for row in rows]
    return _render("question.html", folder, part=part, students=students, **context)


def _render(name: str, folder: GradingFolder, **context: Any) -> str:
    return _TEMPLATES.get_template(name).render(
        course=folder.ledger.rules,
        parts=folder.ledger.parts,
        settle_labels=_SETTLE,
        LATENESS=Concern.LATENESS,
        **context,
    )
