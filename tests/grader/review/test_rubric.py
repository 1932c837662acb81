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

from autograder.core.decisions import Kind
from autograder.core.marks import Illustration, Mark, Result
from autograder.core.rows import Entry, make_row
from autograder.core.rubric import Given
from autograder.core.submission import Submission
from autograder.course.sources import handout_of
from autograder.export import understanding
from autograder.export.feedback import feedback_notebook, feedback_page, parts_feedback
from autograder.notebook.guides import items_in, notes_in
from autograder.review.answers import Answers
from autograder.review.saving import NeedsAgreement
from autograder.store.shares import INSTRUCTOR, Shares, todos
from labcheck.checks import Check, Finding
from w2vlab import LabError


def item_change(room, points, text, key="", column=COLUMN):
    return room.on_page("", "item", f"{column} {key}".strip(), text, points=points)


def set_item(room, *change, **more):
    room.save(item_change(room, *change, **more))
    return room.ledger.decisions.current_of(Kind.ITEM)[-1].part.split()[1]


def agree_to(room, *change):
    return room.agree_to(item_change(room, *change))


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
    assert "from Bayes' rule" in page
    assert "k*2 &gt;= 9*3" in page
    assert page.count("A full answer also has") == 5
    assert "See lesson 3, section 4: Why it works." in page
    assert "One word in" not in page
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
        room.save(item_change(room, "-2", "Averaged.", slip), agreed=["an older list"])
    assert room.table["1"][COLUMN] == "2"
    changes = agree_to(room, "-2", "Averaged.", slip)
    assert changes == ["1: 102 of 110 → 101 of 110 (posterior 2 → 1)"]
    assert room.table["1"][COLUMN] == "1"
    assert "Averaged." in room.page("feedback/2.html")
    assert "Averaged" not in room.page("feedback/3.html")
    with pytest.raises(LabError, match="Some answers have this item"):
        set_item(room, "0", "", slip)


def test_copies_that_differ_on_an_item_or_on_ticks_hold_the_mark_back(lab):
    lab.grade({"1": "One", "2": "Two"})
    lab.tick("1", [1])
    ann, bo, items = lab.room, lab.room.copy_for("Bo"), lab.items("1")
    for room, points, item in [(ann, "2", items[1]), (bo, "3", items[2])]:
        agree_to(room, points, "Priors.", items[0].id)
        room.act("2", "mark", COLUMN, ticked=(item.id,))
    ann.merge(bo)
    assert [ann.rows[key][0] for key in "12"] == ["review"] * 2
    assert "+2 Priors. (Ann) or +3 Priors. (Bo)" in ann.table["1"]["review"]
    assert (
        "1 (+1 (a) You derive the posterior.) (Ann) or 2 (+2 (b) You show"
        in ann.table["2"]["review"]
    )
    agree_to(ann, "2", "Priors.", items[0].id)
    (conflict,) = ann.ledger.rows["2"].conflicts
    ann.act("2", "mark", COLUMN, take=conflict.options[1].id)
    assert ann.rows == {"1": ("graded", "102"), "2": ("graded", "102")}


@pytest.mark.parametrize("bring", ["merge", "sync"])
def test_an_item_that_a_copy_changed_moves_a_final_mark_only_once_accepted(lab, bring):
    lab.grade({"1": "One", "2": "Two"})
    ann, bo, item = lab.room, lab.room.copy_for("Bo"), lab.items("1")[0]
    lab.tick("1", [1])
    agree_to(bo, "3", "Priors.", item.id)
    assert getattr(ann, bring)(bo)["1"] == ("graded", "101")
    assert "1: 101 of 110 → 103 of 110" in ann.waiting
    assert "Priors." not in ann.page("feedback/1.html")
    assert ann.agree_to(ann.on_page("", "held")) == ["1: 101 of 110 → 103 of 110 (posterior 1 → 3)"]
    assert ann.refresh()["1"] == ("graded", "103")
    assert not ann.waiting
    history = [one.in_words for one in ann.ledger.history(ann.ledger.cases["1"]) if one.items]
    assert history == [f"1 (+1 {item.text})", "3 (+3 Priors.)"]


def test_an_item_that_one_copy_removed_and_the_other_ticked_is_named(lab):
    lab.grade({"1": "One"})
    key = set_item(lab.room, "-1", "You averaged.")
    ann, bo = lab.room, lab.room.copy_for("Bo")
    lab.tick("1", [1, 3, 9])
    set_item(bo, "", "", key)
    assert ann.merge(bo)["1"] == ("review", "102")
    assert "has been removed: You averaged." in ann.table["1"]["review"]


def test_all_who_fail_one_check_lose_the_same(room):
    room.grade({f"Lab10_{key}.ipynb": work(text=key) for key in "12"}, "student_id\n1\n2")
    with pytest.raises(LabError, match=r"\[shares\]"):
        set_item(room, "1", "The loss.", "loss", "model")


def test_a_total_that_the_page_did_not_show_is_not_stored(lab):
    lab.grade({"1": "One"})
    item = lab.items("1")[0]
    stale = lab.room.on_page("1", "mark", COLUMN, ticked=(item.id,))
    agree_to(lab.room, "3", "Priors.", item.id)
    with pytest.raises(LabError, match="items have changed"):
        lab.room.save(stale)


def test_a_free_text_guide_takes_a_number_or_a_tas_own_items(room):
    add_written_question(room.pack)
    room.grade({f"Lab10_{key}.ipynb": work(text=key) for key in "12"}, "student_id,name\n1,A\n2,B")
    room.act("1", "mark", "why", "2.5")
    first, _ = (set_item(room, "1.5", text, column="why") for text in ("No sum.", "Few words."))
    assert room.act("2", "mark", "why", ticked=(first,))["2"] == ("graded", "101.5")
    assert room.table["1"]["why"] == "2.5"
    assert "A full answer also has" in room.page("feedback/2.html")


@pytest.mark.parametrize("by", ["question", "student"])
def test_shares_are_even_and_stay_as_the_work_is_done(lab, by):
    room = lab.room
    lab.grade({str(number): f"Answer {number % 9}" for number in range(100, 121)})
    room.act("", "deal", "", "Ann, Bo，ann;Cy", by_student=by == "student")

    def owners():
        ledger = room.ledger
        dealt, pieces = Shares.of(ledger.decisions), todos(ledger.rows.values())
        return {piece.row.student_id: dealt.owner(piece) for piece in pieces}

    before = owners()
    assert Counter(before.values()) == {"Ann": 7, "Bo": 7, "Cy": 7}
    assert [*before] != sorted(before)
    lab.tick("100", [1])
    room.act("101", "passed", COLUMN, "Is this a proof?")
    lab.grade({"200": "Late"})
    after = owners()
    assert after.pop("200")
    assert after.pop("101") == INSTRUCTOR
    assert after == {key: ta for key, ta in before.items() if key not in ("100", "101")}
    with room.opened() as folder:
        pile, rows = Answers(folder, COLUMN), folder.ledger.rows
        assert pile.twins(rows["119"].work_key) == [rows["110"].work_key]
        for share in ("Ann", "Bo", "Cy"):
            own = Answers(folder, COLUMN, share)
            assert {*own.twins(rows["119"].work_key)} <= {*own.open}
        assert Answers(folder, COLUMN, INSTRUCTOR).open == [rows["101"].work_key]
    assert "Is this" not in room.page("feedback/101.html")
    assert lab.tick("101", [1, 2])["101"] == ("review", "102")
    assert room.act("101", "passed", COLUMN)["101"] == ("graded", "102")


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
        ("report", Given(0), ["No map.", "Your TA's mark counts"], []),
        ("report", Given(16), ["No map.", "You earned", "Your TA's mark counts"], []),
        ("report", Given(14), ["No map.", "You earned", "section 4: A map"], []),
        ("report", Given(20), [], ["No map.", "You earned"]),
        (
            "report",
            Given(0, ("tsne", "curve")),
            ["A full answer also has"],
            ["No map.", "You earned"],
        ),
        ("curve", Given(5), ["A full answer has all"], ["✓ We train"]),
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
