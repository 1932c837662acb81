"""A save writes little, and nothing that it leaves is out of date."""

import zipfile

import pytest
from classroom import work

from autograder.core.decisions import Kind
from autograder.review import saving
from autograder.review.serving import Served
from autograder.review.values import Change
from autograder.store.journal import Journal
from w2vlab import LabError

ROSTER = "student_id,name\n" + "".join(f"{key},Synthetic\n" for key in "12345")


@pytest.fixture
def served(room):
    room.grade({f"Lab10_{key}.ipynb": work(text=key) for key in "123"}, ROSTER)
    return Served(room.out)


def save(served, student_id, typed):
    with served.opened() as folder:
        case = folder.ledger.find(student_id)
        seen = saving.version(folder.ledger, case.topic(Kind.MARK, "model"), case)
        return saving.save(folder, "Ann", [Change(Kind.MARK, student_id, "model", typed, seen)])


def files(room):
    paths = [*room.out.glob("feedback/*"), *room.out.glob("return/*.csv"), room.out / "grades.csv"]
    return {path.name: path.read_bytes() for path in paths}


def test_the_slow_files_are_gone_after_a_save_and_come_back_when_asked_for(room, served):
    save(served, "1", "5")
    assert room.rows["1"] == ("graded", "65")
    assert "Total: 65" in room.page("feedback/1.html")
    assert not [*room.out.glob("return/*"), *room.out.glob("*.xlsx"), *room.out.glob("*.html")]
    with served.opened() as folder:
        folder.outputs.publish()
    assert "1,65" in room.page("return/marks.csv")
    quick = files(room)
    room.refresh()
    assert files(room) == quick


def test_a_journal_that_syncs_between_two_saves_is_seen(room, served):
    bo = room.copy_for("Bo")
    save(served, "1", "5")
    bo.act("2", "mark", "model", "0")
    for path in bo.out.glob("decisions*"):
        (room.out / f"Copy of {path.name}").write_bytes(path.read_bytes())
    save(served, "3", "6")
    assert [room.rows[key][1] for key in "123"] == ["65", "60", "66"]


def test_a_run_of_grade_between_two_saves_is_seen(room, served):
    save(served, "1", "5")
    room.grade({"Lab10_4.ipynb": work(0.5)})
    save(served, "4", "0")
    assert [room.rows[key][1] for key in "14"] == ["65", "30"]


def test_a_save_that_fails_is_not_stored_by_the_next(room, served, monkeypatch):
    def full_disk(_):
        raise OSError("No space left")

    save(served, "3", "40")
    with monkeypatch.context() as patch, pytest.raises(LabError, match="Nothing was saved"):
        patch.setattr(Journal, "save", full_disk)
        save(served, "1", "5")
    save(served, "2", "6")
    assert [room.rows[key][1] for key in "12"] == ["100", "66"]


def test_feedback_is_split_at_the_size_that_is_set(room):
    downloaded = {f"Lab10_{key}.ipynb": work(text=key) for key in "12345"}
    room.grade(downloaded, ROSTER)
    size = (room.out / "feedback/1.html").stat().st_size
    room.change("[points]", f"[feedback]\nzip_mb = {2.5 * size / 1e6}\n[points]")
    room.grade(downloaded)
    zips = sorted(room.out.glob("return/*.zip"))
    assert [path.name for path in zips] == [f"feedback-{number}.zip" for number in (1, 2, 3)]
    assert [len(zipfile.ZipFile(path).namelist()) for path in zips] == [2, 2, 1]


def test_a_tas_own_copy_of_the_zip_stays(room, served):
    copies = [room.out / "return" / name for name in ("feedback copy.zip", "feedback-1030.zip")]
    for path in copies:
        path.write_bytes(b"mine")
    save(served, "1", "5")
    room.refresh()
    assert [path.read_bytes() for path in copies] == [b"mine"] * 2
