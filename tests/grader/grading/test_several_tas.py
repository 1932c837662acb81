"""Copies of one folder, and nbgrader's own tools."""

import shutil

import pytest
from classroom import work
from nbgrader.api import Gradebook

from autograder.cli import main
from autograder.grading.merging import merge
from w2vlab import LabError

A, B = "900000001", "900000002"
FILES = {f"Lab10_{A}.ipynb": work(), f"Lab10_{B}.ipynb": work(0.5)}


@pytest.fixture
def both(room):
    room.grade(FILES)
    return room, room.copy_for("Bo")


def with_nbgrader(room, student, score):
    with Gradebook(f"sqlite:///{room.out}/gradebook.db") as book:
        book.find_grade("report_test", "Lab10", "Lab10", student).manual_score = score
        book.db.commit()


def test_merging_in_any_order_and_any_number_of_times(both):
    ann, bo = both
    ann.act(A, "mark", "report", "1")
    bo.act(B, "mark", "report", "2")
    with_nbgrader(bo, B, 3)
    untouched = {path: path.read_bytes() for path in bo.out.rglob("*") if path.is_file()}
    assert main(["merge", str(bo.out), "--out", str(ann.out)]) == 3
    assert ann.rows[B] == ("graded", "50")
    assert main(["merge", str(bo.out), "--out", str(ann.out), "--accept"]) == 0
    assert all(path.read_bytes() == content for path, content in untouched.items())
    for copy, out in [(ann, bo), (bo, ann), (bo, ann)]:
        out.merge(copy, accept=True)
    assert ann.table == bo.table
    assert ann.rows == {A: ("graded", "81"), B: ("graded", "43")}


def test_two_different_decisions_go_to_review_until_one_ta_chooses(both):
    ann, bo = both
    for room, mark in [(ann, "18"), (bo, "12")]:
        room.act(A, "mark", "report", mark)
        room.act(B, "mark", "report", "5")
    merge(bo.out, ann.out)
    assert ann.rows[A][0] == "review"
    assert "18 (Ann) or 12 (Bo)" in ann.table[A]["review"]
    assert ann.rows[B] == ("graded", "45")
    assert A not in ann.page("return/marks.csv")
    ann.act(A, "mark", "report", "12")
    merge(bo.out, ann.out)
    bo.merge(ann, accept=True)
    assert ann.rows[A] == bo.rows[A] == ("graded", "92")


def test_decisions_on_an_upload_that_only_the_copy_has_wait_for_it(both, capsys):
    ann, bo = both
    late = {"Lab10_900000003.ipynb": work(0.2)}
    bo.grade(late)
    bo.act("900000003", "mark", "report", "20")
    merge(bo.out, ann.out)
    assert "download here: 900000003" in capsys.readouterr().out
    assert ann.grade(late)["900000003"] == ("graded", "36")


def test_only_a_copy_of_this_term_is_merged(room, tmp_path):
    room.change("[lab]", '[lab]\nterm = "Fall 2026"')
    room.grade(FILES)
    ours, room.out = room.out, tmp_path / "next"
    room.change("Fall 2026", "Fall 2027")
    room.grade(FILES)
    for copy, words in [(room.out, "folder of its own"), (tmp_path, "not a grading folder")]:
        with pytest.raises(LabError, match=words):
            merge(copy, ours)


def test_another_tas_gradebook_adds_their_marks_and_takes_none_away(both):
    ann, bo = both
    ann.act(A, "mark", "report", "1")
    bo.act(B, "mark", "report", "2")
    shutil.copy(bo.out / "gradebook.db", ann.out)
    assert ann.grade(FILES) == {A: ("graded", "81"), B: ("graded", "42")}


def test_an_old_gradebook_undoes_nothing(room):
    room.grade(FILES)
    room.act(A, "mark", "report", "1")
    old = room.copy_for("earlier")
    room.act(A, "mark", "report", "2")
    shutil.copy(old.out / "gradebook.db", room.out)
    assert room.grade(FILES)[A] == ("graded", "82")


def test_an_edit_with_nbgraders_tools_becomes_an_entry_and_a_gap_does_not(room):
    room.grade(FILES)
    room.act(A, "mark", "report", "1")
    with_nbgrader(room, A, 7)
    assert room.grade(FILES)[A] == ("graded", "87")
    edit = next(one for one in room.ledger.history(room.ledger.cases[A]) if one.new == "7")
    assert (edit.who, room.ledger.decisions.entries[edit.follows[0]].new) == (
        "nbgrader's tools",
        "1",
    )
    with_nbgrader(room, A, None)
    assert room.grade(FILES)[A] == ("graded", "87")
