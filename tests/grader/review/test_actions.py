import pytest
from classroom import work

from autograder.review.actions import act, parse_mark
from autograder.store.workspace import result_name
from w2vlab import LabError

A = "900000001"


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
    with pytest.raises(LabError, match="not a mark"), room.opened() as session:
        act(session, A, ("mark", "model", "1"), ("extra", "model", "lots"))
    assert room.act(A, "flag", typed="on") == {A: ("review", "100")}


def test_a_mark_is_kept_when_an_output_cannot_be_written(room):
    room.grade({f"Lab10_{A}.ipynb": work()})
    (room.out / "grades.xlsx").unlink()
    (room.out / "grades.xlsx").mkdir()
    with room.opened() as session:
        assert "NOT up to date" in act(session, A, ("mark", "model", "1"))
    (room.out / "grades.xlsx").rmdir()
    assert room.grade({f"Lab10_{A}.ipynb": work()}) == {A: ("graded", "61")}


def test_the_formgrader_puts_back_any_upload_and_runs_no_code(room):
    room.grade({"Lab10_1.ipynb": work(0.5)})
    room.grade({"Lab10_1.ipynb": work(0, blank=True)})  # it never counted
    room.marked.clear()
    with room.opened() as session:
        (other,) = session.workspace.records["1"].others
    assert room.act("1", "use", result_name(other))["1"][1] == "0" and not room.marked
