"""Labs on other subjects, from `new` to the marks, with neither torch nor this lab's packages."""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from importlib import resources

import nbformat
import pytest
from nbgrader.api import Gradebook
from other_lab import answer, cell, checking, filled_in, write_source
from support import read_grades, replace_in, zip_of

from autograder.cli import main

GUIDE = resources.files("nbgrader") / "docs/source/user_guide"
ALONE = """import sys
sys.modules.update(torch=None, w2vlab=None, w2vgrade=None)
from autograder.cli import main
sys.exit(main())"""
CELLS = [
    cell("# Rivers, in {{ braces }} of its own", kind="markdown"),
    cell("import csv\nrivers = list(csv.reader(open('data/rivers.csv')))"),
    answer("longest", "def longest(rows):", "return max(rows, key=lambda row: int(row[1]))[0]"),
    checking("known", 1, "assert longest(rivers) == 'Nile', 'Compare the lengths as numbers.'"),
    checking("unseen", 3, "", "assert longest(list(csv.reader(open('data/more.csv')))) == 'Rhine'"),
    cell("Why is the Nile's length disputed?", kind="markdown"),
    cell("Its source is.", "why", "markdown", solution=True, grade=True, points=2),
]
RIGHT = "def longest(rows):\n    return sorted(rows, key=lambda row: -int(row[1]))[0][0]"


def w2vlab(folder, *arguments):
    command = [sys.executable, "-c", ALONE, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    path = write_source(tmp_path / "source/Rivers.ipynb", CELLS)
    (path.parent / "data").mkdir()
    (path.parent / "data/rivers.csv").write_text("Nile,6650\nElbe,994\n")
    (path.parent / "data/more.csv").write_text("Rhine,1233\nLoire,1006\n")
    (path.parent / "answers.txt").write_text("For staff.")
    return path


def test_from_new_to_the_marks(tmp_path, source):
    assert "Left out, as the notebook does not name them" in w2vlab(
        tmp_path, "new", "lab", "--from", source
    )
    w2vlab(tmp_path, "release", "--course", "lab/course.toml")
    released = zipfile.ZipFile(tmp_path / "lab/dist/Rivers-student.zip")
    assert released.namelist() == ["Rivers.ipynb", "data/rivers.csv"]

    handout = nbformat.reads(released.read("Rivers.ipynb").decode(), 4)
    notebooks = [
        {"longest": RIGHT},
        {"longest": RIGHT.replace("-int(row[1]))[0]", "row[1])[-1]")},
        {},
    ]
    notebooks.append({"longest": RIGHT, "why": "Nobody agrees where it starts."})
    files = {
        f"Rivers_90000000{number}.ipynb": nbformat.writes(filled_in(handout, **answers))
        for number, answers in enumerate(notebooks, 1)
    }
    (tmp_path / "download.zip").write_bytes(zip_of(files))
    w2vlab(tmp_path, "grade", "download.zip", "--course", "lab/course.toml")
    with (tmp_path / "grading/return/marks.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1:] == [
            ["900000001", "4"],
            ["900000002", "3"],
            ["900000003", "0"],
        ]
    assert read_grades(tmp_path / "grading")["900000004"]["status"] == "review"
    feedback = (tmp_path / "grading/feedback/900000002.html").read_text()
    assert "Compare the lengths as numbers." in feedback
    assert "more.csv" not in feedback

    shutil.copytree(tmp_path / "grading", tmp_path / "copy")
    with Gradebook(f"sqlite:///{tmp_path}/copy/gradebook.db") as book:
        book.find_grade("why", "Rivers", "Rivers", "900000004").manual_score = 1.5
        book.db.commit()
    w2vlab(tmp_path, "merge", "copy")
    assert read_grades(tmp_path / "grading")["900000004"]["total"] == "5.5"

    w2vlab(tmp_path, "gradescope", "--course", "lab/course.toml", "--out", "bundle.zip")
    bundle, root = zipfile.ZipFile(tmp_path / "bundle.zip"), tmp_path / "autograder"
    assert not any(name.startswith(("w2vlab", "w2vgrade")) for name in bundle.namelist())
    bundle.extractall(root / "source")
    (root / "submission").mkdir()
    (root / "submission/Rivers.ipynb").write_text(files["Rivers_900000002.ipynb"])
    (root / "submission_metadata.json").write_text(json.dumps({"users": [{"sid": "900000002"}]}))
    environment = os.environ | {"AUTOGRADER_ROOT": str(root), "VIRTUAL_ENV": sys.prefix}
    subprocess.run(["bash", root / "source/run_autograder"], env=environment, check=True)
    results = json.loads((root / "results/results.json").read_text())
    (shown,) = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert (results["score"], shown["status"]) == (3, "failed")


def test_new_replaces_nothing_and_refuses_what_it_cannot_grade(tmp_path, source, capsys):
    def refusal(notebook, folder="lab"):
        assert main(["new", str(tmp_path / folder), "--from", str(notebook)]) == 1
        return capsys.readouterr().err

    assert "no graded cell" in refusal(write_source(tmp_path / "plain.ipynb", [cell("1")]))
    assert "student's copy" in refusal(GUIDE / "release/ps1/problem1.ipynb")
    assert "--source_with_tests" in refusal(GUIDE / "source/ps1_autotest/problem1.ipynb")
    assert not (tmp_path / "lab").exists()
    (tmp_path / "source/course.toml").write_text("mine")
    assert "Nothing was changed" in refusal(source, "source")


@pytest.mark.parametrize("name", ["problem1", "problem2"])
def test_nbgraders_own_example_gets_the_same_marks_both_ways(tmp_path, name):
    for folder in ("source/ps1", "submitted"):
        shutil.copytree(GUIDE / folder, tmp_path / folder)
    with_alembic = os.environ | {"PATH": f"{sys.prefix}/bin:{os.environ['PATH']}"}
    for step in ("generate_assignment", "autograde"):
        command = [sys.executable, "-m", "nbgrader", step, "ps1", f"--notebook={name}"]
        subprocess.run(command, cwd=tmp_path, env=with_alembic, check=True)
    assert (
        main(["new", str(tmp_path / "lab"), "--from", str(tmp_path / f"source/ps1/{name}.ipynb")])
        == 0
    )
    settings = tmp_path / "lab/course.toml"
    replace_in(settings, settings.read_text().partition("deadline = ")[2][:10], "2015-02-03")
    ours = tmp_path / "grading"
    assert (
        main(["grade", str(tmp_path / "submitted"), "--course", str(settings), "--out", str(ours)])
        == 0
    )

    rows = read_grades(ours)
    assert rows.keys() == {"bitdiddle", "hacker"}
    columns = {"correct_squares": "squares", "squares_invalid_input": "squares"}
    columns |= dict.fromkeys(
        ["correct_sum_of_squares", "sum_of_squares_uses_squares"], "sum_of_squares"
    )
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        for student, row in rows.items():
            points, by_hand = Counter(), set()
            for grade in book.find_submission_notebook(name, "ps1", student).grades:
                column = (
                    "part_e"
                    if grade.name.startswith("cell-")
                    else columns.get(grade.name, grade.name)
                )
                points[column] += grade.score
                by_hand |= {column} if grade.needs_manual_grade else set()
            assert {column: float(row[column]) for column in points} == dict(points)
            assert set(row["review"].partition(":")[0].split("/")) >= by_hand
