"""Whole terms with two TAs and an LMS. Every kind of decision has a move, and none may be lost.

W2VLAB_TERMS=1000 plays more of them, and W2VLAB_FIRST_TERM=500 others.
"""

import html
import os
import random
import re
from dataclasses import dataclass, replace

import pytest
from grader.export import lms_imports as imports
from grader.grading.test_groups import allow_pairs, by
from grader.intake import lms_downloads as lms
from grader.intake.lms_downloads import ADA, BO, CY, LAYOUTS, TIME, Person

from autograder.core.decisions import RECORDS, About, Kind
from autograder.grading.folder import opened
from autograder.review import views
from autograder.review.saving import NeedsAgreement
from w2vlab import LabError

DI = Person("900000004", "Di", "Model", "dmodel", 70415)
MISTYPED = replace(CY, student_id="900000033")  # as the first roster has them
PEOPLE = [ADA, BO, CY, DI]
SYSTEMS = ["moodle", "canvas", "blackboard", "brightspace", "ilias", "eeclass"]
FOREIGN = [
    "roster.csv",
    "uploads/a.txt",
    "feedback/mine.html",
    "return/feedback-1030.zip",
    "a.jsonl",
]
FIRST, TERMS = int(os.environ.get("W2VLAB_FIRST_TERM", 0)), int(os.environ.get("W2VLAB_TERMS", 12))
STEPS = 25
ONCE_FAILED = [160]  # one copy got an upload before an id was corrected, and the other after


@dataclass(frozen=True)
class Made:
    """A decision as its TA understood it."""

    kind: Kind
    about: object  # a student's login, or an upload's number
    value: str
    replaces: frozenset  # the numbers of those that its page had shown


def typing(kind, part, *values):
    return lambda term, room, student: room.on_page(student, kind, part, term.random.choice(values))


def mark(term, room, student):
    if term.random.random() < 0.5:
        return room.on_page(student, "mark", "report", term.random.choice(["5", "15", ""]))
    items = room.ledger.entries.items(room.ledger.cases[student], "curve")
    return room.on_page(student, "mark", "curve", ticked=tuple(item.id for item in items))


def item(term, room, student):
    added = [one.id for one in room.ledger.rubrics.items(room.ledger.parts["curve"])[1:2]]
    points = term.random.choice(["-1", "-2", "-3"])
    return room.on_page("", "item", " ".join(["curve", *added]), "A mistake.", points=points)


def settle(term, room, student):
    doubts = [(key, one.key) for key, row in room.ledger.rows.items() for one in row.doubts]
    return doubts and room.on_page(
        *(chosen := term.random.choice(doubts))[:1], "settled", chosen[1], "yes"
    )


def instead(term, room, student):
    uploads = room.ledger.cases[student].uploads
    return uploads and room.on_page(student, "instead", "", term.random.choice(uploads).id)


def erase(term, room, student):
    room.act(student, "removed", typed="yes")
    term.erased.add(term.person(student).login)
    return room.on_page(student, "erased", typed="yes")


def accept(term, room, student):
    return room.on_page("", "held")


MOVES = {
    Kind.MARK: mark,
    Kind.EXTRA: typing("extra", "model", "1", "2", ""),
    Kind.COMMENT: typing("comment", "model", "Good", "Poor", ""),
    Kind.SETTLED: settle,
    Kind.HANDED_IN: typing("handed_in", "", "2026-10-21 09:00", "2026-10-23 09:00"),
    Kind.OWNER: lambda term, room, key: room.on_page(
        key, "owner", "", term.random.choice([*room.rows])
    ),
    Kind.INSTEAD: instead,
    Kind.ACCEPTED: accept,
    Kind.FLAG: typing("flag", "", "yes", ""),
    Kind.PASSED: typing("passed", "", "Copied?", ""),
    Kind.EXCUSED: typing("excused", "", "yes", ""),
    Kind.NO_FILE: typing("no_file", "", "yes", ""),
    Kind.EXTENSION: typing("extension", "", "2026-10-30", ""),
    Kind.MEMBERS: lambda term, room, key: room.on_page(key, "members", "", key),
    Kind.ADJUSTMENT: typing("adjustment", "", "-5", "3", ""),
    Kind.REMOVED: typing("removed", "", "yes"),
    Kind.ERASED: erase,
    Kind.ITEM: item,
    Kind.SHARES: lambda term, room, _: room.on_page("", "deal", "", "Ann, Bo"),
    Kind.SENT: lambda term, room, _: term.send(),
    Kind.HELD: accept,
}
# Where grades.csv shows that a decision counts, and what it calls a conflict over it.
SHOWN = {
    Kind.MARK: lambda row, value: row["report"] == value or not row["total"],
    Kind.EXTRA: lambda row, value: row["extra credit"] == value or not row["total"],
    Kind.COMMENT: lambda row, value: value in row["comments"],
    Kind.HANDED_IN: lambda row, value: row["submitted_at"].startswith(value.replace(" ", "T")),
    Kind.FLAG: lambda row, value: "flagged" in row["review"],
    Kind.PASSED: lambda row, value: value in row["review"],
    Kind.EXCUSED: lambda row, value: "excused" in row["notes"] and not row["total"],
    Kind.NO_FILE: lambda row, value: "without a file" in row["notes"],
    Kind.EXTENSION: lambda row, value: row["late_penalty"] in ("", "0"),
    Kind.ADJUSTMENT: lambda row, value: row["own adjustment"] == value or not row["total"],
    Kind.MEMBERS: lambda row, value: not row["group members"],
    Kind.REMOVED: lambda row, value: False,
}


def upload_number(row):
    return (found := re.search(r"\((\d+)\)\.ipynb", row["file"])) and int(found[1])


class Term:
    def __init__(self, room, number):
        self.random, self.system = random.Random(number), SYSTEMS[number % len(SYSTEMS)]
        self.is_synced, self.people = number // len(SYSTEMS) % 2, [ADA, BO, MISTYPED, DI]
        self.latest = {
            "aexample": (1, True),
            "cspecimen": (2, False),
        }  # its number, and if a pair's
        self.made, self.erased, self.holds, self.tabs, self.foreign = [], set(), {}, [], set()
        self.grade(allow_pairs(room))
        self.rooms = [room, room.copy_for("Bo")]
        self.known = {one.who: set() for one in self.rooms}  # the numbers of the decisions
        self.entries = {one.who: set() for one in self.rooms}

    def person(self, student_id):
        return next(one for one in (*PEOPLE, MISTYPED) if one.student_id == student_id)

    def grade(self, room, **options):
        files, times = {}, {person: {TIME: "-"} for person in self.people}
        for person in (one for one in self.people if one.login in self.latest):
            number, is_pair = self.latest[person.login]
            ids = (ADA.student_id, BO.student_id) if is_pair else ()
            path = LAYOUTS[self.system](person, f"Lab10 ({number}).ipynb", min(number // 3, 2))
            files[path] = by(*ids, credit=1 - number % 4 / 10, text=f"{person.login} {number}")
            times[person] = {TIME: f"2{1 + min(number // 3, 2)} October 2026, 9:{number:02} PM"}
        roster = lms.EXPORTS[self.system](self.people)
        if self.system == "moodle":
            roster = lms.moodle_worksheet(self.people, with_ids=True, cells=times)
        room.grade(files, roster, **options)

    def decide(self, room, kind=None):
        kind = kind or self.random.choice(
            [*MOVES, *[Kind.MARK] * 5, *[Kind.SENT, Kind.ITEM, Kind.SETTLED] * 2]
        )
        student = self.random.choice([*room.rows])
        if (kind in (Kind.REMOVED, Kind.ERASED) and student != DI.student_id) or not (
            change := MOVES[kind](self, room, student)
        ):
            return
        row, made = room.table.get(student), None
        if row and kind in SHOWN and not change.ticked:
            about = upload_number(row) if kind.about is About.UPLOAD else self.person(student).login
            # A question, a flag and a group are shared with whoever has had a part in the work.
            is_shared = kind in (Kind.FLAG, Kind.PASSED, Kind.MEMBERS)
            seen = (n for n in self.known[room.who] if is_shared or self.made[n].about == about)
            replaces = frozenset(n for n in seen if self.made[n].kind is kind)
            made = about and Made(kind, about, change.typed, replaces)
        self.tabs.append((room, change, made))
        if self.random.random() < 0.85:
            self.save_a_tab(room, -1)

    def save_a_tab(self, _, number=0):
        """The oldest by default, which may be stale."""
        if self.tabs:
            room, change, made = self.tabs.pop(number)
            before = len(room.ledger.decisions.entries)
            try:
                room.save(change)
            except NeedsAgreement as asked:
                assert len(room.ledger.decisions.entries) == before
                room.save(change, agreed=asked.moves)
            except LabError:
                assert len(room.ledger.decisions.entries) == before
                return
            if made and len(room.ledger.decisions.entries) > before:
                self.known[room.who].add(len(self.made))
                self.made.append(made)

    def hand_in(self, room):
        login = self.random.choice(PEOPLE).login
        number = 1 + max(number for number, _ in self.latest.values())
        self.latest[login] = number, login in ("aexample", "bsample") and self.random.random() < 0.6
        self.grade(room)

    def correct_the_id(self, room):
        self.people = PEOPLE
        self.grade(room)

    def bring_in(self, room):
        (other,) = (one for one in self.rooms if one is not room)
        before = room.rows
        after = room.sync(other) if self.is_synced else room.merge(other)
        self.known[room.who] |= self.known[other.who]
        for key, (status, _) in () if self.is_synced else before.items():
            assert (
                status not in ("graded", "excused")
                or after[key] == before[key]
                or after[key][0] == "review"
            )

    def change_a_setting(self, room):
        self.grade(room)
        before, text = room.rows, (room.pack / "course.toml").read_text()
        room.change("percent_per_day = 10", "percent_per_day = 25")
        self.grade(room)
        assert all(room.rows[key] == row for key, row in before.items() if row[0] == "graded")
        (room.pack / "course.toml").write_text(text)
        self.grade(room, accept=True)

    def add_a_file(self, room):
        path = room.out / self.random.choice(FOREIGN)
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
        self.foreign.add(path)

    def send(self):
        """Ann does as the class page says."""
        ann = self.rooms[0]
        ann.refresh()
        if (marks := self.in_marks_file(ann)) and self.random.random() < 0.8:
            self.holds |= marks
            ann.sent()
        if self.random.random() < 0.5:
            for student_id, _, should_have in self.on_class_page(ann):
                if should_have == "–":
                    del self.holds[self.account(student_id)]
            ann.sent(taken_back=True)

    def account(self, student_id):
        return student_id if self.system in ("ilias", "eeclass") else self.person(student_id).login

    def in_marks_file(self, room):
        path, read = (
            room.out / "return/marks.csv",
            getattr(imports, f"{self.system}_marks", imports.plain_marks),
        )
        marks = read(path.read_bytes(), [MISTYPED, *PEOPLE]) if path.exists() else {}
        return {
            self.account(p.student_id): m if isinstance(m, str) else f"{m:g}"
            for p, (m, _) in marks.items()
        }

    def on_class_page(self, room):
        row = r'<tr><td>(\d+)</td><td class="number">(.*?)</td><td class="number"><b>(.*?)</b>'
        return re.findall(row, room.page())

    def step(self):
        room, tables = self.random.choice(self.rooms), [one.table for one in self.rooms]
        others = [self.hand_in, self.bring_in] * 3 + [self.save_a_tab, self.grade, self.add_a_file]
        others += [self.correct_the_id, self.change_a_setting]
        self.random.choice([*[self.decide] * 14, *others])(room)
        for one, table in zip(self.rooms, tables, strict=True):
            self.check_that_nothing_is_lost(one)
            self.check_that_each_move_has_an_entry(one, table)
        self.check_the_lms()
        assert all(path.read_text() == "mine" for path in self.foreign)

    def check_that_nothing_is_lost(self, room):
        ledger, rows = room.ledger, room.table.values()
        entries = {key for key, one in ledger.decisions.entries.items() if one.who != "w2vlab"}
        assert self.erased or self.entries[room.who] <= entries
        self.entries[room.who] = entries
        known = self.known[room.who]
        for number in known - {n for one in known for n in self.made[one].replaces}:
            made = self.made[number]
            for row in rows if made.value and not ledger.decisions.held else ():
                if made.about in (upload_number(row), self.person(row["student_id"]).login):
                    title = made.kind.wording.partition("{")[0]
                    assert (
                        SHOWN[made.kind](row, made.value) or f"differ on {title}" in row["review"]
                    ), (made, row)
        assert not ledger.decisions.held or "Waiting to be accepted" in room.page()

    def check_that_each_move_has_an_entry(self, room, before):
        ledger = room.ledger
        for key, row in room.table.items():
            outcome = row["total"] if row["status"] == "graded" else row["status"]
            totals = ledger.decisions.current(ledger.cases[key].topic(Kind.TOTAL))
            assert {one.new for one in totals} == {outcome} or (outcome == "missing" and not totals)
            if (
                key in before
                and before[key]["status"] == "graded"
                and before[key]["total"] != outcome
            ):
                assert before[key]["total"] in [
                    one.new for one in ledger.history(ledger.cases[key])
                ]

    def check_the_pages(self, room):
        visit = views.Visit("", "", room.who, "", False)
        with opened(room.out) as folder:
            queue, sent = views.queue_view(folder, visit), views.class_view(folder, visit)
            assert ("are waiting" in queue) == ("Waiting to be accepted" in sent)
            for student_id, row in folder.ledger.rows.items():
                assert f": {row.status}, total" in views.student_view(folder, visit, student_id)

    def check_the_lms(self):
        ann = self.rooms[0]
        if "The LMS has" not in html.unescape(ann.page()) and not self.holds:
            return
        said = self.in_marks_file(ann) if self.holds or self.on_class_page(ann) else {}
        for student_id, has, _ in self.on_class_page(ann):
            said[self.account(student_id)] = has
        erased = {*self.erased, *(one.student_id for one in PEOPLE if one.login in self.erased)}
        assert {k: v for k, v in said.items() if v != "nothing" and k not in erased} == {
            k: v for k, v in self.holds.items() if k not in erased
        }


def test_every_kind_of_decision_has_a_move():
    assert MOVES.keys() == set(Kind) - RECORDS


@pytest.mark.parametrize("number", sorted({*range(FIRST, FIRST + TERMS), *ONCE_FAILED}))
def test_a_term(room, number):
    term = Term(room, number)
    for _ in range(STEPS):
        term.step()
    for one in term.rooms:
        term.check_the_pages(one)
