"""A later download never makes things worse by accident."""

import pytest
from classroom import work

from autograder.core.reasons import Concern

A, B = "900000001", "900000002"
FILE = f"{A}/Lab10_{A}.ipynb"
ON_TIME, LATE = "2026-10-21 10:00", "2026-10-23 10:00"


def dated(content, moment):
    return {FILE: content, f"{A}/timestamp.txt": moment}


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ({f"{A}/answer.pdf": b"%PDF"}, "graded"),
        ({FILE: work(0, blank=True)}, "review"),
        ({FILE: work()[:30]}, "review"),
    ],
)
def test_less_than_an_answer_displaces_nothing(room, later, status):
    room.grade({FILE: work()})
    assert room.grade(later) == {A: (status, "100")}
    row = room.table[A]
    assert next(iter(later)) in row["notes"] + row["review"]
    assert room.grade(later) == {A: (status, "100")}
    assert room.table[A] == row


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (LATE, None, ("graded", "80")),
        (LATE, ON_TIME, ("graded", "100")),
        (ON_TIME, "2026-10-21 11:00", ("graded", "100")),
        (ON_TIME, LATE, ("review", "100")),
    ],
)
def test_the_same_file_keeps_its_earliest_time(room, first, second, expected):
    room.grade(dated(work(), first))
    assert room.grade(dated(work(), second) if second else {FILE: work()}) == {A: expected}


def test_a_new_upload_without_a_time_does_not_lose_the_penalty_unseen(room):
    room.grade(dated(work(0.5), LATE))
    assert room.grade({FILE: work()}) == {A: ("review", "80")}
    assert room.act(A, "handed_in", "", "2026-10-24 10:00") == {A: ("graded", "70")}
    assert room.grade({FILE: work()}) == {A: ("graded", "70")}


def test_a_new_upload_does_not_take_its_time_from_an_old_roster_unseen(room):
    room.grade({FILE: work(0.5)}, f"student_id,submitted_at\n{A},{ON_TIME}")
    assert room.grade({FILE: work()}) == {A: ("review", "100")}
    assert [doubt.concern for doubt in room.doubts(A)] == [Concern.LATENESS]
    assert room.grade({FILE: work()}, f"student_id,submitted_at\n{A},{LATE}") == {
        A: ("graded", "80")
    }


def test_a_correction_counts_and_the_old_download_does_not_undo_it(room):
    room.grade({FILE: work(0.5)})
    assert room.grade({FILE: work()}) == {A: ("graded", "100")}
    assert f"replaces {FILE}" in room.table[A]["notes"]
    assert room.grade({FILE: work(0.5)}) == {A: ("graded", "100")}


@pytest.mark.parametrize(
    ("moment", "expected"), [("2026-10-21 11:00", "50"), ("2026-10-21 09:00", "100")]
)
def test_times_decide_between_two_answers(room, moment, expected):
    room.grade(dated(work(), ON_TIME))
    assert room.grade(dated(work(0.5), moment)) == {A: ("graded", expected)}


def test_without_times_a_worse_answer_goes_to_a_ta_who_can_take_the_other(room):
    room.grade({FILE: work()})
    assert room.grade({FILE: work(0.5)}) == {A: ("review", "50")}
    assert room.act(A, "instead", typed=room.ledger.cases[A].uploads[0].id) == {
        A: ("graded", "100")
    }
    assert room.grade({FILE: work(0.5)}) == {A: ("graded", "100")}


def test_a_tas_mark_for_an_earlier_upload_is_held_until_a_ta_takes_or_drops_it(room):
    room.grade({FILE: work(0.5)})
    room.act(A, "mark", "model", "10")
    assert room.grade({FILE: work()}) == {A: ("review", "100")}
    assert "EARLIER upload, and is held back: 10 (Ann)" in room.table[A]["review"]
    assert room.act(A, "mark", "model", "10") == {A: ("graded", "70")}
    assert room.grade({FILE: work()}) == {A: ("graded", "70")}
    assert room.grade({FILE: work(text="again")}) == {A: ("review", "100")}
    assert room.act(A, "mark", "model", "") == {A: ("graded", "100")}


def test_a_comment_on_an_earlier_upload_does_not_reach_the_student(room):
    room.grade({FILE: work(0, blank=True)})
    room.act(A, "comment", "model", "This is the empty handout")
    assert room.grade({FILE: work()}) == {A: ("review", "100")}
    assert "empty handout" in room.table[A]["review"]
    assert not room.table[A]["comments"]
    assert "empty handout" not in room.page(f"feedback/{A}.html")
    assert room.act(A, "comment", "model", "") == {A: ("graded", "100")}


def test_two_answers_without_times_are_compared_by_their_points(room):
    room.grade({FILE: work(neighbors=0.7)})
    assert room.grade({FILE: work(model=0.79)}) == {A: ("review", "91.6")}


def test_a_doubt_is_settled_by_its_own_action_and_for_that_upload_only(room):
    misnamed = f"{A}/Lab10_{B}.ipynb"
    roster = f"student_id\n{A}\n{B}\n"
    room.grade({misnamed: work()}, roster)
    assert room.act(A, "comment", "model", "Nice work")[A] == ("review", "100")
    (doubt,) = room.doubts(A)
    assert doubt.concern == Concern.IDENTITY
    assert room.act(A, "settled", doubt.key, "yes")[A] == ("graded", "100")
    assert room.grade({misnamed: work()})[A] == ("graded", "100")
    assert room.act(A, "settled", doubt.key)[A] == ("review", "100")
    room.act(A, "settled", doubt.key, "yes")
    assert room.grade({misnamed: work(text="new")})[A] == ("review", "100")


def test_a_renamed_file_moves_to_its_owner_with_the_tas_marks(room):
    (unknown,) = room.grade({"homework.ipynb": work()})
    room.act(unknown, "mark", "model", "1")
    assert room.grade({FILE: work()}) == {A: ("graded", "61")}
    assert unknown in room.table[A]["notes"]
    assert [page.stem for page in (room.out / "feedback").iterdir()] == [A]


@pytest.mark.parametrize(
    ("others", "status"), [({f"Lab10_{B}.ipynb": work(0.5)}, "graded"), ({}, "review")]
)
def test_a_mistyped_id_that_is_corrected_leaves_one_row(room, others, status):
    room.grade({"Lab10_900000010.ipynb": work()} | others)
    rows = room.grade({f"Lab10_{A}.ipynb": work()} | others)
    assert rows[A] == (status, "100")
    assert len(rows) == 1 + len(others)
    again = room.grade({"Lab10_900000010.ipynb": work(0.25)})
    assert (again[A][0], again["900000010"][0]) == ("review", "review")


def test_a_late_copy_of_anothers_file_takes_nothing_from_them(room):
    room.grade({f"Lab10_{A}.ipynb": work(), "Lab10_900000003.ipynb": work(0.5)})
    rows = room.grade({f"Lab10_{B}.ipynb": work()})
    assert rows[A] == rows[B] == ("review", "100")


def test_an_lms_user_keeps_one_row_and_its_marks_when_the_roster_names_them(room):
    files = {"Ada Example_70412_assignsubmission_file/Lab10.ipynb": work()}
    (first,) = room.grade(files)
    assert room.act(first, "mark", "model", "30") == {first: ("review", "90")}
    roster = f"Identifier,Full name,ID number\nParticipant 70412,Ada Example,{A}\n"
    assert room.grade(files, roster) == {A: ("graded", "90")}
