"""A TA's marks cannot be lost, and the run ends whatever happens to one student."""

import sqlite3
import subprocess
import time
import zipfile
from contextlib import closing

import pytest
from classroom import work
from support import ROOT

from autograder.course.loading import load_course
from autograder.grading.pipeline import refresh
from autograder.review.saving import save
from autograder.store.workspace import Workspace
from w2vlab import LabError

A, B = "900000001", "900000002"
FIRST, LATE_ONLY = {f"Lab10_{A}.ipynb": work()}, {f"Lab10_{B}.ipynb": work(0.5)}
ROSTER = f"student_id\n{A}\n{B}\n"


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def drop_rows(path):
    with closing(sqlite3.connect(path)) as database, database:
        for table in ("grade", "comment", "submitted_notebook", "submitted_assignment", "student"):
            database.execute(f"DELETE FROM {table}")


DAMAGE = {"half": halve, "empty": lambda path: path.write_bytes(b""), "gone": lambda p: p.unlink()}


@pytest.fixture
def marked(room):
    room.grade(FIRST, ROSTER)
    for change in [("mark", "report", "7"), ("extra", "model", "2"), ("comment", "model", "Good")]:
        room.act(A, *change)
    return room


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        *(
            (name, how)
            for name in ("gradebook.db", "state.json", "decisions*.jsonl")
            for how in DAMAGE.values()
        ),
        ("gradebook.db", drop_rows),
        ("backup/state.json", halve),
        ("results/*/*.json", halve),
        ("results/*/*.illustrations", halve),
        (f"feedback/{A}.html", halve),
    ],
)
def test_what_is_damaged_is_restored_or_rebuilt(marked, name, damage):
    page = marked.page(f"feedback/{A}.html")
    damage(next(marked.out.glob(name)))
    assert marked.grade(LATE_ONLY) == {A: ("graded", "89"), B: ("graded", "50")}
    assert marked.table[A]["comments"] == "Good"
    assert marked.page(f"feedback/{A}.html") == page


@pytest.mark.parametrize(
    "names",
    [
        ["state.json", "backup/state.json"],
        ["decisions*.jsonl", "backup/decisions*.jsonl", "gradebook.db"],
    ],
)
@pytest.mark.parametrize("damage", [DAMAGE["empty"], DAMAGE["gone"]])
def test_what_cannot_be_restored_is_named_and_nothing_is_overwritten(marked, names, damage):
    table = marked.table
    for name in names:
        damage(next(marked.out.glob(name)))
    with pytest.raises(LabError, match=f"{names[0][:5]}.* is missing or damaged"):
        marked.grade(LATE_ONLY)
    assert marked.table == table


def test_a_damaged_upload_is_named_and_then_mended_from_its_download(marked):
    page = marked.page(f"feedback/{A}.html")
    halve(next(marked.out.glob("uploads/*.ipynb")))
    assert marked.refresh()[A] == ("review", "89")
    assert "damaged, or has not synced" in marked.table[A]["review"]
    assert marked.page(f"feedback/{A}.html") == page
    assert not (marked.out / "return/feedback.zip").exists()
    assert marked.grade(LATE_ONLY, force=True) == {A: ("review", "89"), B: ("graded", "50")}
    assert marked.grade(FIRST, force=True)[A] == ("graded", "89")


def test_a_released_folder_without_its_gradebook_is_refused(tmp_path, pack):
    zipfile.ZipFile(ROOT / "tests/released/360d0af/grading.zip").extractall(tmp_path / "old")
    table = (tmp_path / "old/grades.csv").read_bytes()
    (tmp_path / "old/gradebook.db").write_bytes(b"")
    with pytest.raises(LabError, match="gradebook.db is missing or damaged"):
        refresh(tmp_path / "old", load_course(pack))
    assert (tmp_path / "old/grades.csv").read_bytes() == table


def test_two_runs_cannot_share_a_folder(room):
    with Workspace(room.out).locked(), pytest.raises(LabError, match="Another grading"):
        room.grade(FIRST)
    assert room.grade(FIRST) == {A: ("graded", "100")}


def test_an_error_of_ours_costs_one_row_and_is_not_final(room, monkeypatch):
    mark = room.mark
    with monkeypatch.context() as patch:
        patch.setattr(room, "mark", lambda c, key, m: 1 / 0 if key == A else mark(c, key, m))
        assert room.grade(FIRST | LATE_ONLY) == {A: ("review", "0"), B: ("graded", "50")}
    assert "the grader itself failed" in room.table[A]["review"]
    assert "ZeroDivisionError" in (room.out / f"logs/{A}.log").read_text()
    assert room.grade(FIRST | LATE_ONLY)[A] == ("graded", "100")


def test_a_notebook_at_its_limit_holds_up_nobody_and_runs_once(room, monkeypatch):
    room.change("seconds = 600", "seconds = 1")
    mark, seen = room.mark, []

    def slow(content, student_id, modules):
        result = mark(content, student_id, modules)
        if student_id == A and not seen:
            while not (room.out / "class.html").exists():
                time.sleep(0.02)
            seen.append(room.act(B, "mark", "model", "1"))
        result.timed_out = student_id == A
        return result

    monkeypatch.setattr(room, "mark", slow)
    assert room.grade(FIRST | LATE_ONLY, jobs=1)[B] == ("graded", "31")
    assert seen == [{A: ("review", "0"), B: ("graded", "31")}]
    assert "ran into the time limit" in room.table[A]["notes"]
    room.grade(FIRST | LATE_ONLY)
    assert room.marked == [A, B]
    room.grade(FIRST, students=[A])
    assert room.marked == [A, B, A]


@pytest.mark.parametrize(
    ("options", "again"), [({}, []), ({"students": [B]}, [B]), ({"force": True}, [A, B])]
)
def test_regrading_on_request(room, options, again):
    room.grade(FIRST | LATE_ONLY)
    written = (room.out / f"feedback/{A}.html").stat().st_mtime_ns
    room.marked.clear()
    room.grade(FIRST | LATE_ONLY, **options)
    assert sorted(room.marked) == again
    assert (room.out / f"feedback/{A}.html").stat().st_mtime_ns == written
    with pytest.raises(LabError, match="has the id 7"):
        room.grade(FIRST, students=["7"])


def test_the_gradebook_is_a_third_copy_of_the_decisions(marked):
    for path in marked.out.rglob("decisions*.jsonl"):
        path.unlink()
    assert marked.grade(LATE_ONLY)[A] == ("graded", "89")
    assert marked.table[A]["comments"] == "Good"


def test_a_folder_with_other_files_is_refused_untouched(room):
    for name in ("feedback/lab9.html", "roster.csv"):
        (room.out / name).parent.mkdir(parents=True, exist_ok=True)
        (room.out / name).write_text("mine")
    with pytest.raises(LabError, match="not a grading folder.*feedback, roster.csv"):
        room.grade(FIRST, ROSTER)
    assert {path.name for path in room.out.rglob("*")} == {"feedback", "lab9.html", "roster.csv"}


def test_a_file_that_a_ta_adds_later_stays(marked):
    (marked.out / "feedback/lab9.html").write_text("mine")
    marked.grade(LATE_ONLY)
    assert marked.page("feedback/lab9.html") == "mine"


def test_git_ignores_the_folder(marked):
    subprocess.run(["git", "init", "-q"], cwd=marked.folder, check=True)
    command = ["git", "status", "--porcelain", "-uall", "out"]
    assert subprocess.check_output(command, cwd=marked.folder) == b""


@pytest.mark.parametrize(
    "failing", ["autograder.store.journal.append", "autograder.grading.outputs.as_csv"]
)
def test_a_full_disk_says_whether_the_mark_is_saved_and_leaves_nothing_stale(
    marked, monkeypatch, failing
):
    def full(*_):
        raise OSError(28, "No space left on device")

    change = marked.on_page(A, "mark", "report", "1")
    with monkeypatch.context() as patch, marked.opened() as folder:
        patch.setattr(failing, full)
        try:
            said = save(folder, "Ann", [change])
        except LabError as error:
            said = str(error)
    is_saved = "decisions are saved" in said
    assert f"{marked.out}: No space left" in said
    assert is_saved == ("csv" in failing)
    assert not list(marked.out.glob("return/*"))
    assert marked.grade(FIRST)[A] == ("graded", "83" if is_saved else "89")
