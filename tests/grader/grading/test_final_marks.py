"""A final mark moves only when somebody has asked for that."""

import shutil

import pytest
from classroom import work
from support import add_written_question

from autograder.marking.marker import Marker
from w2vlab import LabError

A, B = "900000001", "900000002"
FILES = {f"{A}/Lab10.ipynb": work(), f"{A}/timestamp.txt": "2026-10-23 10:00"}
ANOTHER = {f"{B}/Lab10.ipynb": work(0.5), f"{B}/timestamp.txt": "2026-10-21 10:00"}
EXTENSION = ('# "111000001"', f'"{A}"')


def test_the_formgrader_needs_no_course(room):
    room.change(*EXTENSION)
    room.grade(FILES | ANOTHER)
    shutil.rmtree(room.pack)
    room.out = shutil.move(room.out, room.folder / "elsewhere")
    assert room.act(B, "comment", "model", "Good")[A] == ("graded", "100")


@pytest.mark.parametrize("accept", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [("deadline = 2026", "deadline = 2027"), ('"Lab10"', '"Lab11"'), ("Fall 2026", "Fall 2027")],
)
def test_another_term_is_refused(room, old, new, accept):
    room.change("[lab]", '[lab]\nterm = "Fall 2026"')
    before = room.grade(FILES)
    room.change(old, new)
    with pytest.raises(LabError, match="folder of its own"):
        room.grade(ANOTHER, accept=accept)
    assert room.rows == before


def test_a_mistyped_year_can_be_corrected(room):
    room.change("deadline = 2026", "deadline = 2025")
    room.grade(FILES)
    room.change("deadline = 2025", "deadline = 2026")
    assert room.grade(FILES, accept=True) == {A: ("graded", "80")}


def test_a_new_extension_applies_at_once_and_a_missing_one_takes_nothing_away(room, capsys):
    room.grade(FILES)
    room.change(*EXTENSION)
    assert room.grade(FILES) == {A: ("graded", "100")}
    assert f"the extension of {A}: none → 2026-10-24" in capsys.readouterr().out
    room.change(*reversed(EXTENSION))
    assert room.grade(FILES) == {A: ("graded", "100")}
    assert room.grade(FILES, accept=True) == {A: ("graded", "80")}


def test_an_extension_outlives_a_course_that_lacks_it_until_the_work_comes(room):
    room.change(*EXTENSION)
    room.grade(ANOTHER)
    room.change(*reversed(EXTENSION))
    room.grade(ANOTHER)
    assert room.grade(FILES)[A] == ("graded", "100")


@pytest.mark.parametrize(
    ("old", "new", "listed", "after"),
    [
        ("percent_per_day = 10", "percent_per_day = 20", "80 of 100 → 60 of 100", "60"),
        ("deadline = 2026-10-21", "deadline = 2026-10-28", "80 of 100 → 100 of 100", "100"),
        ("model = 40", "model = 50", "80 of 100 → 88 of 110", "88"),
    ],
)
def test_a_changed_setting_is_listed_and_waits(room, old, new, listed, after):
    room.grade(FILES)
    room.change(old, new)
    assert room.grade(FILES | ANOTHER) == {A: ("graded", "80"), B: ("graded", "50")}
    assert f"{A}: {listed}" in room.waiting
    assert listed in room.page()
    room.sent()
    assert room.grade(FILES, accept=True)[A] == ("graded", after)
    assert not room.waiting
    assert room.changes()[A] == ("80", after)
    last = room.ledger.history(room.ledger.cases[A])[-1]
    assert last.new == after
    assert old.split()[0] in last.reason


def test_times_that_a_new_setting_brings_wait_too(room):
    files = {f"Lab10_{A}.ipynb": work()}
    room.change("deadline = 2026", "deadline = 2020")  # the zip is made today
    room.grade(files)
    room.change("trust_zip_times = false", "trust_zip_times = true")
    assert room.grade(files) == room.grade(files) == {A: ("graded", "100")}
    assert room.grade(files, accept=True)[A] != ("graded", "100")


def test_a_newer_grader_waits_and_so_does_the_work_that_only_it_has_marked(room, monkeypatch):
    room.grade(ANOTHER)
    monkeypatch.setattr(Marker, "fingerprint", lambda _: "newer")
    room.leniency = 0.1
    assert room.grade(FILES) == {A: ("review", "80"), B: ("graded", "50")}
    assert room.grade(FILES, accept=True) == {A: ("graded", "80"), B: ("graded", "60")}


def test_marking_again_moves_nothing_unasked(room):
    room.grade(ANOTHER)
    room.leniency = 0.1
    assert room.grade(ANOTHER, force=True) == {B: ("graded", "50")}
    assert room.grade(ANOTHER, accept=True) == {B: ("graded", "60")}


def test_a_tas_mark_reopens_when_its_maximum_changes(room):
    room.grade(ANOTHER)
    room.act(B, "mark", "report", "20")
    room.change("report = 20", "report = 40")
    assert room.grade(ANOTHER) == {B: ("graded", "60")}
    assert room.grade(ANOTHER, accept=True) == {B: ("review", "60")}
    assert "20 was out of 20" in room.table[B]["review"]
    assert room.act(B, "mark", "report", "20") == {B: ("graded", "60")}


def test_a_question_can_be_added_switched_off_and_brought_back(room):
    room.grade(ANOTHER)
    without = {
        path: path.read_bytes()
        for path in (room.pack / "course.toml", room.pack / "solutions/Lab10.ipynb")
    }
    add_written_question(room.pack)
    assert room.grade(ANOTHER, accept=True) == {B: ("review", "50")}
    assert room.act(B, "mark", "why", "2,5") == {B: ("graded", "52.5")}
    for path, content in without.items():
        path.write_bytes(content)
    assert room.grade(ANOTHER) == {B: ("graded", "52.5")}
    assert room.grade(ANOTHER, accept=True) == {B: ("graded", "50")}
    add_written_question(room.pack)
    assert room.grade(ANOTHER, accept=True) == {B: ("graded", "52.5")}
