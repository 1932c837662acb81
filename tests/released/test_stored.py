"""What each release stored opens whole, with the same marks."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support import add_written_question, read_grades, replace_in

from autograder.cli import main
from autograder.core.decisions import Kind
from autograder.course.loading import load_course
from autograder.course.markers import marker_of
from autograder.course.sources import assignment
from autograder.export.returns import Returns
from autograder.grading.folder import opened
from autograder.grading.merging import merge
from autograder.grading.pipeline import refresh
from autograder.notebook.parts import grade_cells
from autograder.review.saving import save, version
from autograder.review.values import Change
from w2vlab import LabError

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(commit) for commit in ("360d0af", "9ddb0af"))
FORMAT_3 = Path(__file__).with_name("e27bfb5")  # a synthetic class, with every kind of decision
ONCE_FINAL = [f"9000000{number:02}" for number in (8, 9, 10, 13, 14, 16)]  # and so to be taken back
WORDED = ("review", "notes")


@pytest.mark.parametrize("regrade", [False, True])
@pytest.mark.parametrize(("stored", "settled_total"), [(FORMAT_1, "92.5"), (FORMAT_2, "119.34")])
def test_a_grading_folder_keeps_its_marks_and_its_settled_doubts(
    tmp_path, pack, stored, settled_total, regrade
):
    shutil.copy(stored / "course.toml", pack)
    zipfile.ZipFile(stored / "grading.zip").extractall(out := tmp_path / "grading")
    released = read_grades(out)
    assert [released["900000003"][name] for name in ("status", "total")] == [
        "graded",
        settled_total,
    ]
    (out / "grades.csv").unlink()
    if regrade:
        options = ["--out", str(out), "--course", str(pack)]
        waits = stored == FORMAT_2  # today's checks find faults in its reports
        assert main(["grade", str(stored / "download.zip"), *options]) == (3 if waits else 0)
    else:
        refresh(out, load_course(pack))
    now = read_grades(out)
    assert now.keys() == released.keys()
    for student_id, row in released.items():
        kept = {name: value for name, value in row.items() if name not in WORDED}
        assert {name: now[student_id][name] for name in kept} == kept


@pytest.mark.parametrize(("stored", "parts"), [(FORMAT_1, 4), (FORMAT_2, 7)])
def test_a_handed_in_notebook_keeps_full_marks(pack, stored, parts):
    shutil.copy(stored / "course.toml", pack)
    marks = (
        marker_of(load_course(pack))
        .mark((stored / "Lab10_900000001.ipynb").read_bytes(), "900000001")
        .marks
    )
    marks.pop("posterior", None)  # a written answer
    if fault := marks.get("fault"):  # a new answer to the old version
        assert fault.review.pop().key == "old_version"
    assert [(mark.credit, mark.review) for mark in marks.values()] == [(1, [])] * parts


@pytest.mark.parametrize("name", ["gradient", "posterior", "extra_credit"])
def test_an_instructors_own_question_keeps_a_name_that_the_pack_now_uses(pack, name):
    shutil.copy(FORMAT_1 / "course.toml", pack)
    add_written_question(pack)
    replace_in(pack / "course.toml", "why = 3", f"{name} = 3")
    replace_in(pack / "solutions/Lab10.ipynb", '"grade_id": "why"', f'"grade_id": "{name}"')
    *others, own = grade_cells(assignment(load_course(pack)))
    assert len(others) == 4
    assert own.metadata.nbgrader.points == 3
    assert "It avoids" in own.source


@pytest.mark.parametrize("stored", [FORMAT_1, FORMAT_2])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("deadline = 2026", "deadline = 2027"),
        ("model = 40", "model = 50"),
        ("percent_per_day = 10", "percent_per_day = 5"),
    ],
)
def test_an_old_folder_takes_no_rules_but_its_own(tmp_path, pack, stored, old, new):
    shutil.copy(stored / "course.toml", pack)
    replace_in(pack / "course.toml", old, new)
    zipfile.ZipFile(stored / "grading.zip").extractall(out := tmp_path / "grading")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(LabError, match="that term's course.toml"):
        refresh(out, load_course(pack))
    assert all(path.read_bytes() == content for path, content in before.items())


def test_copies_of_an_old_folder_merge_without_a_dispute(tmp_path, pack):
    shutil.copy(FORMAT_2 / "course.toml", pack)
    for name in ("mine", "theirs"):
        zipfile.ZipFile(FORMAT_2 / "grading.zip").extractall(tmp_path / name)
    with opened(tmp_path / "mine", load_course(pack)) as folder:
        case = folder.ledger.find("900000002")
        seen = version(folder.ledger, case.topic(Kind.MARK, "model"), case)
        save(folder, "Ann", [Change(Kind.MARK, case.key, "model", "30", seen)])
    mine = read_grades(tmp_path / "mine")
    merge(tmp_path / "theirs", tmp_path / "mine")
    assert read_grades(tmp_path / "mine") == mine
    assert mine["900000002"]["status"] == "graded"


@pytest.fixture
def third(tmp_path):
    zipfile.ZipFile(FORMAT_3 / "grading.zip").extractall(tmp_path / "grading")
    return tmp_path / "grading"


@pytest.mark.parametrize("regrade", [False, True])
def test_a_folder_of_format_3_upgrades_whole(third, pack, regrade):
    released, marks = read_grades(third), (third / "return/marks.csv").read_bytes()
    lines = list(map(json.loads, (third / "decisions.jsonl").read_bytes().splitlines()))
    assert {one["kind"] for one in lines} == set(Kind) - {
        Kind.ACCEPTED,
        Kind.HELD,
        Kind.SENT,
        Kind.UPLOAD,
    }
    if regrade:
        shutil.copy(FORMAT_3 / "course.toml", pack)
        shutil.copy(FORMAT_3 / "released.json", pack / "solutions")
        options = ["--out", str(third), "--course", str(pack)]
        assert main(["grade", str(FORMAT_3 / "download.zip"), *options]) == 0
    else:
        refresh(third)
    now = read_grades(third)
    for table in (now, released):
        for row in table.values():
            row["review"], row["notes"] = row["review"].count(";"), row["notes"].count("TA")
    assert now == released
    assert (third / "return/marks.csv").read_bytes() == marks
    with opened(third) as folder:
        assert {one["id"] for one in lines} <= folder.ledger.decisions.entries.keys()
        assert [change.student_id for change in Returns(folder.ledger).changes()] == ONCE_FINAL
        given = [
            one.in_words[:4]
            for one in folder.ledger.history(folder.ledger.find("900000001"))
            if one.items
        ]
        assert given == ["6.5 ", "4 (+", "3 (+"]
        assert folder.workspace.files.others() == []
    assert not any(b"900000011" in path.read_bytes() for path in third.rglob("*") if path.is_file())


def test_a_copy_of_format_3_merges_into_an_upgraded_folder(third, tmp_path):
    copy = shutil.copytree(third, tmp_path / "copy")
    refresh(third)
    upgraded = read_grades(third)
    merge(copy, third)
    assert read_grades(third) == upgraded
