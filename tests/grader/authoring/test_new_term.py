"""A whole new term in a copy, with nothing edited but course.toml."""

import json
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from support import read_grades, release_of, replace_in
from synthetic.students import records_of, with_id

from autograder.authoring.execution import execute
from autograder.course.loading import load_course
from autograder.course.sources import assignment
from autograder.grading.pipeline import grade
from autograder.notebook.parts import grade_id
from w2vgrade.word2vec.reference import regenerate
from w2vlab import LabError

STUDENT = "700000123"
CHANGES = [
    ('"Lab10"', '"Week7"\nterm = "Spring 2027"\ncorpus = "sample"'),
    ("2026-10-21", "2027-03-14"),
    ("Asia/Taipei", "America/New_York"),
    ("model = 40", "model = 55\nposterior = 10"),
    ("[publish]", "[recipe.short]\nembed_size = 24\nsteps = 2000\n[publish]"),
    ("[publish]", "[recipe.long]\nembed_size = 128\n[publish]"),
]


def test_release_hand_in_and_grade(term, tmp_path):
    for old, new in CHANGES:
        replace_in(term / "course.toml", old, new)
    course = load_course(term)
    with pytest.raises(LabError, match="`make reference SEEDS=1`"):
        release_of(course)
    regenerate(course, assignment(course), seeds=1)
    folder, archive = tmp_path / "student", zipfile.ZipFile(release_of(course))
    archive.extractall(folder)
    assert [path.name for path in (term / "notebooks").glob("*.ipynb")] == ["Week7.ipynb"]
    assert not any(b"Lab10" in archive.read(n) for n in archive.namelist() if "/" not in n)
    handout = nbformat.read(folder / "Week7.ipynb", 4)
    text = "\n".join(cell.source for cell in handout.cells)
    for expected in ("Week7, Spring 2027", "2027-03-14 (Sun) 23:59, America/New_York", "**125**"):
        assert expected in text
    assert "after 2,000 steps" in text
    assert "published=True" not in text

    answers = {grade_id(cell): cell.source for cell in assignment(course).cells}
    for cell in handout.cells:
        if "YOUR CODE HERE" in cell.source:
            cell.source = answers[grade_id(cell)]
    done = execute(with_id(handout, STUDENT), folder)
    (curve,) = [record for record in records_of(done) if record["kind"] == "curve"]
    assert curve["steps"][-1] == 2000
    assert "embed_size=24" in json.dumps(done)

    def hand_in():
        (folder / "Week7.ipynb").write_text(json.dumps(done), encoding="utf-8")
        command = [sys.executable, "-m", "w2vlab.handin", "Week7.ipynb", STUDENT]
        environment = os.environ | {"PYTHONUTF8": "1"}
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        return (run.stdout + run.stderr).decode()

    assert "from Bayes' rule to NCE" in hand_in()
    next(cell for cell in done.cells if grade_id(cell) == "posterior").source = "By Bayes' rule."
    assert f"Week7_{STUDENT}.ipynb" in hand_in()

    roster = tmp_path / "roster.csv"
    roster.write_text(f"student_id,submitted_at\n{STUDENT},2027-03-15T03:30:00Z\n")
    grade(folder / f"Week7_{STUDENT}.ipynb", tmp_path / "out", course, roster)
    row = read_grades(tmp_path / "out")[STUDENT]
    assert [row[name] for name in ("status", "total", "model", "report")] == [
        *("review", "115", "55", "20")
    ]
    assert "posterior" in row["review"]
    assert "report" not in row["review"]
