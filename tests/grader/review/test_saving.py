import pytest
from classroom import work

from autograder.review.saving import Overtaken, save
from autograder.review.values import parse_mark
from autograder.store.workspace import Workspace
from w2vlab import LabError

A, B, C = "900000001", "900000002", "900000003"
ROSTER = f"student_id,name\n{A},Synthetic One\n{B},Synthetic Two\n"


@pytest.mark.parametrize(
    ("typed", "mark"),
    [
        ("12,5", 12.5),
        (" 12.25 ", 12.25),
        ("１２．５", 12.5),
        (".5", 0.5),
        ("0", 0),
        ("20", 20),
        ("", None),
    ],
)
def test_a_mark_is_read_as_typed(typed, mark):
    assert parse_mark(typed, 20) == mark


@pytest.mark.parametrize(
    "typed", ["300", "20.01", "-1", "1,000", "1e1", "nan", "12/20", "1 2", "ten"]
)
def test_anything_else_is_refused(typed):
    with pytest.raises(LabError):
        parse_mark(typed, 20)


def test_changes_are_stored_together_or_not_at_all(room):
    room.grade({f"Lab10_{A}.ipynb": work()})
    with pytest.raises(LabError, match="not a mark"):
        room.save(room.on_page(A, "mark", "model", "1"), room.on_page(A, "extra", "model", "lots"))
    assert room.act(A, "flag", typed="on") == {A: ("review", "100")}


def test_a_mark_is_kept_when_an_output_cannot_be_written(room):
    room.grade({f"Lab10_{A}.ipynb": work()})
    (room.out / "grades.csv").unlink()
    (room.out / "grades.csv").mkdir()
    change = room.on_page(A, "mark", "model", "1")
    with room.opened() as folder:
        assert "decisions are saved, but" in save(folder, "Ann", [change])
    (room.out / "grades.csv").rmdir()
    assert room.grade({f"Lab10_{A}.ipynb": work()}) == {A: ("graded", "61")}


def test_the_formgrader_puts_back_any_upload_and_runs_no_code(room):
    room.grade({"Lab10_1.ipynb": work(0.5)})
    room.grade({"Lab10_1.ipynb": work(0, blank=True)})  # it never counted
    room.marked.clear()
    other, counting = room.ledger.cases["1"].uploads
    assert room.act("1", "instead", typed=other.id)["1"][1] == "0"
    assert not room.marked
    assert room.act("1", "instead", typed=counting.id)["1"][1] == "50"


@pytest.mark.parametrize(
    ("kind", "first", "second"), [("mark", "18", "0"), ("comment", "Good", "Bad")]
)
def test_a_save_from_an_old_page_is_refused_with_the_other_value(room, kind, first, second):
    room.grade({f"Lab10_{A}.ipynb": work()})
    stale = room.on_page(A, kind, "model", second)
    room.act(A, kind, "model", first)
    table, room.who = room.table, "Bo"
    with pytest.raises(Overtaken, match=f"Ann entered “{first}”"):
        room.save(stale)
    assert room.table == table
    room.act(A, kind, "model", second)
    before, last = (one for one in room.ledger.history(room.ledger.cases[A]) if one.kind == kind)
    assert (last.who, last.follows, last.new) == ("Bo", (before.id,), second)


@pytest.mark.parametrize(
    ("student", "kind", "typed", "rows"),
    [
        (A, "excused", "yes", {A: ("excused", ""), B: ("missing", "")}),
        (B, "excused", "yes", {A: ("graded", "80"), B: ("excused", "")}),
        (A, "extension", "2026-10-23", {A: ("graded", "100"), B: ("missing", "")}),
        (B, "no_file", "yes", {A: ("graded", "80"), B: ("review", "0")}),
        (A, "removed", "yes", {B: ("missing", "")}),
    ],
)
def test_what_every_term_brings_needs_a_reason_and_can_be_undone(room, student, kind, typed, rows):
    files = {f"{A}/Lab10.ipynb": work(), f"{A}/timestamp.txt": "2026-10-23 10:00"}
    before = room.grade(files, ROSTER)
    with pytest.raises(LabError, match="Give a reason"):
        room.act(student, kind, typed=typed, reason=" ")
    assert (
        room.act(student, kind, typed=typed, reason="a doctor's note") == rows == room.grade(files)
    )
    assert {page.stem for page in room.out.glob("feedback/*")} == rows.keys()
    assert "doctor" not in "".join(page.read_text() for page in room.out.glob("feedback/*"))
    assert room.act(student, kind) == before


def test_marks_without_a_file_go_back_and_are_held_if_a_file_comes(room):
    room.grade({f"Lab10_{A}.ipynb": work()}, ROSTER)
    with pytest.raises(LabError, match="handed in nothing"):
        room.act(B, "mark", "model", "10")
    room.act(B, "no_file", typed="yes")
    for column in ("model", "curve", "neighbors", "report"):
        room.act(B, "mark", column, "10")
    assert room.rows[B] == ("graded", "40")
    assert f"{B},40" in room.page("return/marks.csv")
    assert room.grade({f"Lab10_{B}.ipynb": work()})[B] == ("review", "100")


def test_an_upload_goes_to_another_student_with_its_marks_and_comes_back(room):
    files = {f"Lab10_{C}.ipynb": work()}
    room.grade(files, ROSTER)
    before = room.act(C, "mark", "model", "30")
    with pytest.raises(LabError, match="Nobody on the roster"):
        room.act(C, "owner", typed="900000009")
    given = {A: ("graded", "90"), B: ("missing", "")}
    assert room.act(C, "owner", typed=A) == given == room.grade(files)
    assert room.table[A]["name"] == "Synthetic One"
    assert not (room.out / f"feedback/{C}.html").exists()
    assert room.act(A, "owner") == before


def test_an_upload_that_is_given_to_a_student_who_has_one_asks_which_counts(room):
    room.grade({f"Lab10_{A}.ipynb": work(0.5), f"Lab10_{B}.ipynb": work()}, ROSTER)
    assert room.act(B, "owner", typed=A) == {A: ("review", "100"), B: ("missing", "")}
    assert room.act(A, "instead", typed=room.ledger.cases[A].uploads[0].id)[A] == ("graded", "50")


@pytest.mark.parametrize("roster", [None, ROSTER])
def test_a_resubmission_under_the_same_wrong_id_holds_both_rows(room, roster):
    room.grade({f"Lab10_{C}.ipynb": work(0.5)}, roster)
    assert room.act(C, "owner", typed=A)[A] == ("graded", "50")
    rows = room.grade({f"Lab10_{C}.ipynb": work()}, roster)
    assert (rows[A], rows[C]) == (("review", "50"), ("review", "100"))
    assert C not in room.act(C, "owner", typed=A)


def test_to_move_the_latest_upload_leaves_no_final_mark_under_the_wrong_id(room):
    for credit in (0.5, 1):
        room.grade({f"Lab10_{C}.ipynb": work(credit)})
    assert room.act(C, "owner", typed=A) == {A: ("graded", "100"), C: ("review", "50")}


def test_an_erased_student_leaves_no_trace_and_does_not_come_back(room):
    files = {f"Lab10_{A}.ipynb": work(text="my own words"), f"Lab10_{B}.ipynb": work(0.5)}
    room.grade(files, ROSTER)
    room.act(A, "comment", "model", "about this student")
    other, key = room.copy_for("Bo"), room.ledger.cases[A].key
    with Workspace(room.out).files.scratch() as scratch:
        left_by_a_kill = scratch.with_name("left")
    left_by_a_kill.write_text(room.page("grades.csv"))
    with pytest.raises(LabError, match="Remove the student first"):
        room.act(A, "erased", typed="yes")
    room.act(A, "removed", typed="yes")
    room.act(A, "erased", typed="yes")
    for step in (
        lambda: None,
        lambda: room.grade(files, ROSTER),
        lambda: room.merge(other),
    ):
        step()
        stored = b"".join(path.read_bytes() for path in room.out.rglob("*") if path.is_file())
        assert not any(
            words in stored
            for words in (A.encode(), b"my own words", b"about this student", b"Synthetic One")
        )
        assert room.rows == {B: ("graded", "50")}
    room.act(key, "erased")
    assert room.grade(files, ROSTER)[A] == ("graded", "100")
