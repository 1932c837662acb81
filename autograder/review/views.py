"""The pages: the class, one student, one part, and one answer to it."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from jinja2 import ChoiceLoader, PackageLoader

from autograder.core.marks import Mark
from autograder.core.reasons import Concern
from autograder.core.rows import Row
from autograder.core.rubric import Given
from autograder.export.answers import pictures_of, pieces_of
from autograder.export.class_page import by_reason
from autograder.export.pages import TEMPLATES
from autograder.export.understanding import means
from autograder.grading.folder import GradingFolder
from autograder.review.pile import EVERYONE, Pile
from autograder.review.student import Student
from autograder.store.rubrics import item_matter
from autograder.store.shares import INSTRUCTOR, Deal, open_pieces, shuffled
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
_TEMPLATES.globals |= {
    "settle_labels": _SETTLE,
    "pieces_of": pieces_of,
    "pictures_of": pictures_of,
    "without_ids": lambda text: re.sub(r"\b\w*\d{5}\w*", "(hidden)", text),
    "LATENESS": Concern.LATENESS,
    "EVERYONE": EVERYONE,
    "INSTRUCTOR": INSTRUCTOR,
}


@dataclass(frozen=True)
class Visit:
    """Who is asking, and how they want to see things."""

    base: str
    xsrf: str
    who: str
    asked_share: str = ""
    shows_names: bool = False

    def share(self, folder: GradingFolder) -> str:
        """By default a TA's own."""
        return Deal.of(folder.decisions).share_of(self.asked_share or self.who) or EVERYONE


def class_view(folder: GradingFolder, visit: Visit) -> str:
    ledger, deal, share = folder.ledger, Deal.of(folder.decisions), visit.share(folder)
    rows = list(ledger.rows.values())
    works, pieces = list(shuffled(rows).values()), open_pieces(rows)
    own = [piece for piece in pieces if share in (EVERYONE, deal.owner(piece))]
    # A written answer that only waits for its mark is counted, and its student is not named.
    named = {
        p.row.student_id: p.row
        for p in own
        if p.is_passed_on or not p.column or not ledger.parts[p.column].guide
    }
    marked = Counter(who.casefold() for row in works for who in row.entry.marked_by.values())
    removed = [case for key, case in ledger.everyone.items() if key not in ledger.cases]
    return _render(
        "students.html",
        folder,
        visit,
        rows=rows,
        removed=[Student(folder, case) for case in removed],
        deal=deal,
        left=Counter(map(deal.owner, pieces)),
        marked=marked,
        parts_left=Counter(
            p.column for p in own if p.column and (share != EVERYONE or not p.is_passed_on)
        ),
        queue=by_reason(named.values()),
        means=means(works, ledger.rules),
    )


def student_view(folder: GradingFolder, visit: Visit, student_id: str) -> str:
    ledger, deal, share = folder.ledger, Deal.of(folder.decisions), visit.share(folder)
    student = Student(folder, ledger.find(student_id))
    pieces = open_pieces(ledger.rows.values())
    waiting = {p.row.student_id for p in pieces if share in (EVERYONE, deal.owner(p))}
    keys = {key: StudentId(key).key for key in waiting - {student.id, *student.case.group}}
    here = StudentId(student.id).key
    order = sorted(
        ledger.rules.points,
        key=lambda c: (c not in student.row.open_parts, not ledger.parts[c].written),
    )
    return _render(
        "student.html",
        folder,
        visit,
        student=student,
        queue=sorted(keys, key=lambda key: (keys[key] < here, keys[key])),
        order=order,
        is_removed=ledger.is_removed(student.id),
    )


def question_view(folder: GradingFolder, visit: Visit, column: str) -> str:
    pile, ledger = Pile(folder, column, visit.share(folder)), folder.ledger
    return _render(
        "question.html",
        folder,
        visit,
        pile=pile,
        part=ledger.parts[column],
        items=ledger.rubrics.items(ledger.parts[column]),
        means=[
            one for one in means(list(pile.rows.values()), ledger.rules) if one.column == column
        ],
    )


def answer_view(folder: GradingFolder, visit: Visit, column: str, ticket: str) -> str:
    pile = Pile(folder, column, visit.share(folder))
    student = pile.student(ticket)
    given, stands_for = _starting_mark(student.row, column, folder.ledger.rules.points[column])
    return _render(
        "answer.html",
        folder,
        visit,
        pile=pile,
        student=student,
        number=list(pile.rows).index(ticket) + 1,
        part=student.part(column),
        items=student.row.entry.items[column],
        given=given,
        stands_for=stands_for,
        twins=pile.twins(ticket),
    )


def _starting_mark(row: Row, column: str, most: float) -> tuple[Given, dict[str, float]]:
    """A TA's mark, or else the automatic one. Also what each item takes from its free points."""
    items = {item.id: item.points for item in row.entry.items[column]}
    if given := row.entry.given.get(column):
        # The first tick takes the place of a mark that was only typed.
        return given, dict.fromkeys(items, given.points) if given.ticked is None else {}
    mark = row.result.marks.get(column, Mark())
    credits = {check.key: check.credit for check in mark.checks} or dict.fromkeys(
        items, mark.credit
    )
    ticked = tuple(key for key in items if credits.get(key) == 1)
    rest = mark.points(most) - sum(items[key] for key in ticked)
    partial = {key: credits.get(key, 0) * items[key] for key in items if key not in ticked}
    return Given(round(rest, 2), ticked), partial


def _render(name: str, folder: GradingFolder, visit: Visit, **context: Any) -> str:
    ledger = folder.ledger
    return _TEMPLATES.get_template(name).render(
        course=ledger.rules,
        parts=ledger.parts,
        visit=visit,
        base=visit.base,
        share=visit.share(folder),
        shown_item=lambda column, key: ledger.decisions.shown(item_matter(column, key)),
        disputed=ledger.rubrics.disputed,
        **context,
    )
