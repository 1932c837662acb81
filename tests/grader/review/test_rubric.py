"""Marking by items, sharing the work out, and what the student and the instructor learn."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest
from classroom import work
from support import add_written_question
from written import COLUMN

from autograder.core.marks import Illustration, Mark, Result
from autograder.core.rows import Entry, make_row
from autograder.core.rubric import Given
from autograder.core.submission import Submission
from autograder.course.sources import handout_of
from autograder.export import understanding
from autograder.export.feedback import feedback_notebook, feedback_page, parts_feedback
from autograder.grading.merging import merge
from autograder.notebook.guides import items_in, notes_in
from autograder.review.class_actions import ItemChange, NeedsAgreement, change_item, deal
from autograder.review.pile import Pile
from autograder.store.rubrics import item_matter
from autograder.store.shares import INSTRUCTOR, Deal, open_pieces, ticket
from w2vlab import LabError
from w2vlab.selfcheck.checks import Check, Finding


def set_item(room, points, text, key="", column=COLUMN, agreed=()):
    with room.opened() as folder:
        shown = folder.decisions.shown(item_matter(column, key))
        change = ItemChange(points=points, text=text, id=key, shown=shown, agreed=agreed)
        key, _ = change_item(folder, room.who, column, change)
        folder.publish()
    return key


def agree_to(room, *change):
    with pytest.raises(NeedsAgreement) as asked:
        set_item(room, *change)
    set_item(room, *change, agreed=asked.value.changes)
    return asked.value.changes


def test_a_guide_as_instructors_type_it():
    guide = (
        "BEGIN SOLUTION\n- 5 points lie on a line\nEND SOLUTION\nBEGIN MARK SCHEME\n### ITEMS\n"
        "- **25%** One. See lesson 3, section 2.\n* 1,5 Points: Two,\n  on two lines.\n"
        "- **-1 pt** A slip.\n- 3 is no item.\nEND MARK SCHEME"
    )
    assert [(i.points, i.text, i.section, i.expected) for i in items_in(guide, 8)] == [
        (2, "One.", "lesson 3, section 2", True),
        (1.5, "Two, on two lines.", "", True),
        (-1, "A slip.", "", False),
    ]
    assert not items_in(
        guide.replace("### ITEMS", ""), 8
    )  # so that no staff note reaches a student
    assert " ".join(notes_in(guide).split()) == "- 5 points lie on a line - 3 is no item."


def test_items_make_the_mark_and_the_feedback(lab):
    lab.grade({"1": "k*2 >= 9*3", "2": "Two", "3": "Three"})
    assert lab.tick("1", [1, 2, 3], "-0,5")["1"] == ("graded", "103.5")
    assert lab.tick("2", [])["2"] == ("graded", "100")
    lab.room.act("3", "mark", COLUMN, "7.5")
    page = lab.room.page("feedback/1.html")
    assert "from Bayes' rule" in page and "k*2 &gt;= 9*3" in page and page.count("✗ Missing") == 5
    assert "See lesson 3, section 4: Why it works." in page and "One word in" not in page
    assert "A full answer has" in lab.room.page("feedback/3.html")
    with pytest.raises(LabError, match="above the maximum"):
        lab.tick("2", range(1, 9), "1")
    # Neither a rerun, nor the same number typed again, turns the ticks into a bare number.
    lab.grade({"2": "Two"})
    lab.room.act("1", "mark", COLUMN, "3.5")
    assert len(lab.room.ledger.rows["1"].entry.given[COLUMN].ticked) == 3
    with closing(sqlite3.connect(lab.room.out / "gradebook.db")) as book, book:
        book.execute("UPDATE grade SET manual_score = 6 WHERE manual_score = 3.5")
    assert lab.room.ledger.rows["1"].entry.given[COLUMN] == Given(6)


def test_a_changed_item_reaches_everyone_who_has_it_once_that_is_agreed(lab):
    room = lab.room
    lab.grade({key: key for key in "123"})
    slip = set_item(room, "-1", "You averaged the noise terms.")
    for key, numbers in {"1": [1, 3, 9], "2": [9], "3": [1]}.items():
        lab.tick(key, numbers)
    assert [room.table[key][COLUMN] for key in "123"] == ["2", "0", "1"]
    with pytest.raises(NeedsAgreement):
        set_item(room, "-2", "Averaged.", slip, agreed=["an older list"])
    assert room.table["1"][COLUMN] == "2"
    changes = agree_to(room, "-2", "Averaged.", slip)
    assert len(changes) == 2 and any(line.endswith("2 → 1") for line in changes)
    assert room.table["1"][COLUMN] == "1" and "Averaged." in room.page("feedback/2.html")
    assert "Averaged" not in room.page("feedback/3.html") and "Final marks that" in room.page()
    with pytest.raises(LabError, match="Some answers have this item"):
        set_item(room, "0", "", slip)


def test_copies_that_differ_on_an_item_or_on_ticks_hold_the_mark_back(lab):
    lab.grade({"1": "One", "2": "Two"})
    lab.tick("1", [1])
    ann, bo, items = lab.room, lab.room.copy_for("Bo"), lab.items("1")
    for room, points, item in [(ann, "2", items[1]), (bo, "3", items[2])]:
        agree_to(room, points, "Priors.", items[0].id)
        room.act("2", "mark", COLUMN, ticked=(item.id,))
    merge(bo.out, ann.out)
    assert [ann.rows[key][0] for key in "12"] == ["review"] * 2
    assert "1 (items 2) (Ann) or 2 (items 3) (Bo)" in ann.table["2"]["review"]
    agree_to(ann, "2", "Priors.", items[0].id)
    (choice,) = ann.ledger.rows["2"].choices
    ann.act("2", "mark", COLUMN, choice.options[1].new)
    assert ann.rows == {"1": ("graded", "102"), "2": ("graded", "102")}


def test_a_mark_whose_item_has_left_the_guide_is_open_again(course):
    entry = Entry(manual={"model": 0}, given={"model": Given(0, ("gone",))}, items={"model": []})
    row = make_row(Submission("1", file="a"), Result(), entry, course.rules)
    assert [reason.key for reason in row.open_parts["model"]] == ["item_gone"]


def test_a_free_text_guide_takes_a_number_or_a_tas_own_items(room):
    add_written_question(room.pack)
    room.grade({f"Lab10_{key}.ipynb": work(text=key) for key in "12"}, "student_id,name\n1,A\n2,B")
    room.act("1", "mark", "why", "2.5")
    first, _ = (set_item(room, "1.5", text, column="why") for text in ("No sum.", "Few words."))
    assert room.act("2", "mark", "why", ticked=(first,))["2"] == ("graded", "101.5")
    assert room.table["1"]["why"] == "2.5" and "✗ Missing" in room.page("feedback/2.html")


@pytest.mark.parametrize("by", ["question", "student"])
def test_shares_are_even_and_stay_as_the_work_is_done(lab, by):
    room = lab.room
    lab.grade({str(number): f"Answer {number % 9}" for number in range(100, 121)})
    with room.opened() as folder:
        deal(folder, "Ann", "Ann, Bo，ann;Cy", by)

    def owners():
        ledger = room.ledger
        dealt, pieces = Deal.of(ledger.decisions), open_pieces(ledger.rows.values())
        return {piece.row.student_id: dealt.owner(piece) for piece in pieces}

    before = owners()
    assert Counter(before.values()) == {"Ann": 7, "Bo": 7, "Cy": 7} and [*before] != sorted(before)
    lab.tick("100", [1])
    room.act("101", "passed", COLUMN, "Is this a proof?")
    lab.grade({"200": "Late"})
    after = owners()
    assert after.pop("200") and after.pop("101") == INSTRUCTOR
    assert after == {key: ta for key, ta in before.items() if key not in ("100", "101")}
    with room.opened() as folder:
        pile, rows = Pile(folder, COLUMN), folder.ledger.rows
        assert pile.twins(ticket(rows["119"])) == [ticket(rows["110"])]
        assert Pile(folder, COLUMN, INSTRUCTOR).open == [ticket(rows["101"])]
    assert "Is this" not in room.page("feedback/101.html")
    assert lab.tick("101", [1, 2])["101"] == ("graded", "102")


def test_the_class_page_shows_what_was_missed_and_a_harsh_marker(lab):
    lab.grade({str(number): f"Answer {number}" for number in range(12)} | {"50": lab.notebook()})
    for number in range(10):
        lab.room.who = "Ann" if number < 5 else "Bo"
        lab.tick(str(number), range(1, 8) if number < 5 else [1])
    ledger = lab.room.ledger
    rates = understanding.pass_rates(list(ledger.rows.values()), ledger.rules)
    assert [(r.passed, r.attempted) for r in rates if r.column == COLUMN] == [
        (0, 10),
        *[(5, 10)] * 6,
        (10, 10),
    ]
    assert {(r.passed, r.attempted) for r in rates if r.column == "model"} == {(13, 13)}
    assert re.search(r"Bo <b[^>]*>marks lower", lab.room.page())


UNSURE, NO_MAP = Finding("unknown_formula", "We cannot tell."), Finding("no_tsne", "No map.")
SLIP = Finding("correction_missing", "No correction.")


@pytest.mark.parametrize(
    ("column", "given", "said", "not_said"),
    [
        ("report", Given(0), ["No map."], ["You earned"]),
        ("report", Given(14), ["No map.", "You earned", "section 4: A map"], []),
        ("report", Given(20), [], ["No map.", "You earned"]),
        ("report", Given(0, ("tsne", "curve")), ["✗ Missing"], ["No map.", "You earned"]),
        ("curve", Given(5), ["A full answer has"], ["✓ We train"]),
        ("model", Given(0, ("weights",)), ["No correction.", "Ask an easier"], ["cannot tell"]),
    ],
)
def test_nothing_automatic_contradicts_a_ta(course, column, given, said, not_said):
    parts = [Check("curve", 1), Check("tsne", 0, [NO_MAP]), Check("neighbors", 1)]
    checks = [Check("weights", 0, [UNSURE], is_unsure=True), Check("loss", 0, [SLIP])]
    marks = {"report": Mark(0.7, [NO_MAP], checks=parts), "curve": Mark(1)}
    marks["model"] = Mark(0, [UNSURE, SLIP], checks=checks)
    lessons = course.settings.publish.model_copy(update={"lessons": None})
    rules = replace(course, settings=course.settings.model_copy(update={"publish": lessons})).rules
    total = given.total(rules.checks[column], rules.points[column])
    entry = Entry(manual={column: total}, given={column: given}, items=rules.checks)
    row = make_row(Submission("1", file="a"), Result(marks), entry, rules)
    table = Illustration("report", "", table=[["Part", "You earned"], ["Curve", "100%"]])
    told = parts_feedback(row, rules, [table], handout_of(course), [])
    told = [one for one in told if one.column == column]
    for page in (feedback_page(row, told, rules), feedback_notebook(row, told, rules)):
        assert all(words in page for words in said)
        assert not any(words in page for words in not_said)
