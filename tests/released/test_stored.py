"""What 360d0af stored opens whole, with the same marks."""

import shutil
import zipfile
from pathlib import Path

import pytest
from support import add_written_question, read_grades, replace_in

from autograder.cli import main, make_parser
from autograder.core.sources import assignment, grade_cells
from autograder.pipeline import refresh
from autograder.tasks import load_course

STORED = Path(__file__).with_name("360d0af")
KEPT = ["status", "total", "model", "curve", "neighbors", "report", "late_penalty", "comments"]


def marks_in(folder):
    return {key: [row[name] for name in KEPT] for key, row in read_grades(folder).items()}


@pytest.mark.parametrize("regrade", [False, True])
def test_a_grading_folder_keeps_its_marks_and_its_settled_doubts(tmp_path, pack, regrade):
    shutil.copy(STORED / "course.toml", pack)
    zipfile.ZipFile(STORED / "grading.zip").extractall(tmp_path)
    released = marks_in(tmp_path)
    assert released["900000003"][:2] == ["graded", "92.5"]
    (tmp_path / "grades.csv").unlink()
    if regrade:
        options = ["--out", str(tmp_path), "--course", str(pack)]
        assert main(["grade", str(STORED / "download.zip"), *options]) == 0
    else:
        refresh(tmp_path, load_course(pack))
    assert marks_in(tmp_path) == released


def test_a_handed_in_notebook_keeps_full_marks(marker):
    marks = marker.mark((STORED / "Lab10_900000001.ipynb").read_bytes(), "900000001").marks
    assert [(mark.credit, mark.review) for mark in marks.values()] == [(1, "")] * 4


def test_the_argparse_form_still_runs_a_command(tmp_path, pack):
    arguments = make_parser().parse_args(["start", str(tmp_path), "--course", str(pack)])
    arguments.run(arguments)
    assert (tmp_path / "README.md").exists()
    given = make_parser().parse_args(["grade", "a.zip", "--jobs", "2"])
    assert (given.submissions, given.out, given.jobs) == (Path("a.zip"), Path("grading"), 2)


@pytest.mark.parametrize("name", ["gradient", "posterior", "extra_credit"])
def test_an_instructors_own_question_keeps_a_name_that_the_pack_now_uses(pack, name):
    shutil.copy(STORED / "course.toml", pack)
    add_written_question(pack)
    replace_in(pack / "course.toml", "why = 3", f"{name} = 3")
    replace_in(pack / "solutions/Lab10.ipynb", '"grade_id": "why"', f'"grade_id": "{name}"')
    *others, own = grade_cells(assignment(load_course(pack)))
    assert len(others) == 4 and own.metadata.nbgrader.points == 3 and "It avoids" in own.source
