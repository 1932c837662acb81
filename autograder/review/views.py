"""The pages: the queue, the class, one student, one part, and one answer to it."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from jinja2 import ChoiceLoader, PackageLoader

from autograder.core.decisions import Kind
from autograder.core.reasons import Concern
from autograder.export.answers import pictures_of, pieces_of
from autograder.export.class_page import by_reason
from autograder.export.pages import TEMPLATES
from autograder.export.understanding import means
from autograder.grading.folder import GradingFolder
from autograder.review.answers import EVERYONE, Answers
from autograder.review.saving import case_of, topic_of, version
from autograder.review.student import StudentView
from autograder.review.values import Change
from autograder.store.rubrics import item_topic
from autograder.store.shares import INSTRUCTOR, Shares, shuffled, todos
from labcheck.ids import StudentId

_TEMPLATES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("autograder.review"), PackageLoader("autograder.export")])
)
_SETTLE = {
    Concern.IDENTITY: "It is this student's work",
    Concern.NOT_ON_ROSTER: "Keep this row",
    Concern.GROUP: "Keep the group as it is",
    Concern.LATENESS: "Keep the penalty as it is",
    Concern.MISSING: "Go on without that file",
    Concern.REPLACED: "Keep this upload",
    Concern.SHARED_RUN: "I have looked, and the marks stand",
}


def without_ids(text: str) -> str:
    return re.sub(r"\b\w*\d{5}\w*", "(hidden)", text)


_TEMPLATES.globals |= {
    "settle_labels": _SETTLE,
    "pieces_of": pieces_of,
    "pictures_of": pictures_of,
    "without_ids": without_ids,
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
        return Shares.of(folder.ledger.decisions).share_of(self.asked_share or self.who) or EVERYONE


def queue_view(folder: GradingFolder, visit: Visit) -> str:
    ledger, shares, share = folder.ledger, Shares.of(folder.ledger.decisions), visit.share(folder)
    rows = list(ledger.rows.values())
    works, work = list(shuffled(rows).values()), todos(rows)
    own = [todo for todo in work if share in (EVERYONE, shares.owner(todo))]
    # A written answer that only waits for its mark is counted, and its student is not named.
    named = [
        t.row for t in own if t.is_passed_on or not t.column or not ledger.parts[t.column].guide
    ]
    return _render(
        "students.html",
        folder,
        visit,
        rows=rows,
        removed=[
            ledger.row_of(case) for key, case in ledger.everyone.items() if key not in ledger.cases
        ],
        erased=[one for one in ledger.decisions.current_of(Kind.ERASED) if one.new],
        is_waiting=ledger.state.waiting
        or ledger.decisions.held
        or any(row.entry.outdated for row in rows),
        shares=shares,
        left=Counter(map(shares.owner, work)),
        marked=Counter(who.casefold() for row in works for who in row.entry.marked_by.values()),
        parts_left=Counter(
            t.column for t in own if t.column and (share != EVERYONE or not t.is_passed_on)
        ),
        queue=by_reason({row.student_id: row for row in named}.values()),
        means=means(works, ledger.rules),
    )


def class_view(folder: GradingFolder, visit: Visit) -> str:
    return _render(
        "returning.html", folder, visit, layout="review.html", **folder.outputs.publish()
    )


def student_view(folder: GradingFolder, visit: Visit, student_id: str) -> str:
    ledger, shares, share = folder.ledger, Shares.of(folder.ledger.decisions), visit.share(folder)
    student = StudentView(folder, ledger.find(student_id))
    waiting = {
        t.row.student_id
        for t in todos(ledger.rows.values())
        if share in (EVERYONE, shares.owner(t))
    }
    keys = {key: StudentId(key).key for key in waiting - {student.id, *student.row.group}}
    return _render(
        "student.html",
        folder,
        visit,
        student=student,
        queue=sorted(keys, key=lambda key: (keys[key] < StudentId(student.id).key, keys[key])),
        order=sorted(
            ledger.rules.marked,
            key=lambda c: (c not in student.row.open_parts, not ledger.parts[c].written),
        ),
        is_removed=ledger.is_removed(student.case),
    )


def question_view(folder: GradingFolder, visit: Visit, column: str) -> str:
    answers, ledger = Answers(folder, column, visit.share(folder)), folder.ledger
    part, all_means = ledger.parts[column], means(list(answers.rows.values()), ledger.rules)
    own = [one for one in all_means if one.column == column]
    return _render(
        "question.html",
        folder,
        visit,
        answers=answers,
        part=part,
        items=ledger.rubrics.items(part),
        means=own,
    )


def answer_view(folder: GradingFolder, visit: Visit, column: str, key: str) -> str:
    answers = Answers(folder, column, visit.share(folder))
    student = answers.student(key)
    part, items = student.part(column), folder.ledger.entries.items(student.case, column)
    return _render(
        "answer.html", folder, visit, answers=answers, student=student, part=part, items=items
    )


def _render(name: str, folder: GradingFolder, visit: Visit, **context: Any) -> str:
    ledger = folder.ledger

    def change(kind: str, student: str = "", part: str = "", **more: str) -> dict[str, str]:
        """What a control sends, apart from what is typed into it."""
        asked = Change(Kind(kind), student, part, upload=more.get("upload", ""))
        seen = version(ledger, topic_of(ledger, asked), case_of(ledger, asked))
        return {"kind": kind, "student": student, "part": part, "seen": seen, **more}

    return _TEMPLATES.get_template(name).render(
        {"course": ledger.rules, "parts": ledger.parts, "visit": visit, "base": visit.base},
        share=visit.share(folder),
        change=change,
        title_of=ledger.entries.title,
        item_dispute=lambda column, key: ledger.decisions.dispute(item_topic(column, key)),
        **context,
    )
