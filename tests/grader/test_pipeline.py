"""The TA's command, from the download to the files that get published."""

import json
import os
import subprocess
import sys
import sysconfig
import time
import zipfile

import nbformat
from fixed_term import fixed_root
from nbgrader.api import Gradebook
from support import copy_of_checkout, notebook_of, read_grades, replace_in, zip_of
from synthetic.students import as_own

from autograder.authoring.preview import with_answer
from autograder.cli import main
from autograder.course.loading import load_course
from autograder.course.sources import assignment
from autograder.grading.pipeline import grade
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import PLAIN, edit

BLANK = (fixed_root() / "notebooks/Lab10.ipynb").read_bytes()


def override(out, student, score, comment):
    with Gradebook(f"sqlite:///{out}/gradebook.db") as book:
        book.find_grade("report_test", "Lab10", "Lab10", student).manual_score = score
        book.find_comment("model", "Lab10", "Lab10", student).manual_comment = comment
        book.db.commit()


def test_a_class_through_regrades_overrides_and_a_new_release(tmp_path, pack, solved, capsys):
    out, download, roster = tmp_path / "out", tmp_path / "lms.zip", tmp_path / "roster.csv"
    files = {
        "Lab10_001.ipynb": nbformat.writes(as_own(solved, "001")),
        "Lab10_002.ipynb": notebook_of(PLAIN),
        "Lab10_003.ipynb": BLANK,
        "Lab10_004.ipynb": BLANK[:900],
    }
    download.write_bytes(zip_of(files))
    roster.write_text(
        "student_id,submitted_at\n001,2026-10-22 08:00\n002,2026-10-21 08:00\n003,\n004,\n005,\n"
    )

    def run(*options, status=0):
        command = ["grade", str(download), "--out", str(out), "--course", str(pack), *options]
        assert main(command) == status
        return {key: (row["status"], row["total"]) for key, row in read_grades(out).items()}

    first = run("--roster", str(roster))
    assert first == {
        "001": ("graded", "90"),
        "002": ("review", "80"),
        "003": ("graded", "0"),
        "004": ("unreadable", ""),
        "005": ("missing", ""),
    }
    assert list(read_grades(out)["001"])[:7] == [
        "student_id",
        "status",
        "total",
        "model",
        "curve",
        "neighbors",
        "report",
    ]
    assert "time is unknown for 2" in capsys.readouterr().out
    page = (out / "feedback/001.html").read_text(encoding="utf-8")
    assert page.count("data:image/") == 4
    assert "Nearest to" in page
    assert "mark_class" not in page
    with Gradebook(f"sqlite:///{out}/gradebook.db") as book:
        notebook = book.find_submission_notebook("Lab10", "Lab10", "001")
        assert (notebook.score, notebook.late_submission_penalty) == (100, 10)

    assert "The Word2Vec class is not written" not in (out / "class.html").read_text(
        encoding="utf-8"
    )
    assert "<code>model</code>" in (out / "feedback/003.html").read_text(encoding="utf-8")

    override(out, "002", 15, "Good plots")
    assert run() == first | {"002": ("graded", "95")}
    assert "0 to mark" in capsys.readouterr().out
    assert "Good plots" in (out / "feedback/002.html").read_text(encoding="utf-8")

    # A fix with other points and a renamed cell, and a download with only one new upload.
    replace_in(pack / "course.toml", "model = 40", "model = 50")
    replace_in(pack / "solutions/Lab10.ipynb", '"grade_id": "tsne"', '"grade_id": "map"')
    download.write_bytes(zip_of({"Lab10_002.ipynb": notebook_of(PLAIN, "1")}))
    assert run(status=3)["001"] == ("graded", "90")
    assert run("--accept") == first | {"001": ("graded", "99"), "002": ("review", "90")}
    assert "EARLIER upload" in read_grades(out)["002"]["review"]

    replace_in(pack / "course.toml", "stall_seconds = 20", "stall_seconds = 21")
    capsys.readouterr()
    run()
    assert "0 unchanged" in capsys.readouterr().out


def test_a_killed_run_goes_on(tmp_path, pack):
    (tmp_path / "in").mkdir()
    for number in (1, 2, 3):
        (tmp_path / f"in/Lab10_00{number}.ipynb").write_bytes(notebook_of(PLAIN, str(number)))
    command = [sys.executable, "-m", "autograder", "grade", "in", "--out", "out", "--jobs", "1"]
    command += ["--course", str(pack)]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None and not list(tmp_path.glob("out/results/*/[!.]*.json")):
            time.sleep(0.05)
        process.kill()
    again = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "2 to mark, 1 unchanged" in again.stdout
    assert [row["total"] for row in read_grades(tmp_path / "out").values()] == ["80"] * 3


def test_students_text_stays_text(tmp_path, course):
    markup = "<script>alert(1)</script>"
    notebook = json.loads(
        notebook_of(edit({"super().__init__()": f"raise ValueError('{markup}')"}))
    )
    output = {
        "data": {"text/html": markup, "text/plain": f"nearest {markup}", "image/png": f'">{markup}'}
    }
    notebook["cells"] += [
        {"cell_type": "markdown", "source": markup},
        {"cell_type": "code", "outputs": [output]},
    ]
    files = {"=1+1;=2<img src=x>/Lab10_001.ipynb": json.dumps(notebook), "@x<img src=x>.txt": ""}
    (tmp_path / "lms.zip").write_bytes(zip_of(files))
    grade(tmp_path / "lms.zip", tmp_path / "out", course)
    for name in ("feedback/001.html", "class.html"):
        page = (tmp_path / "out" / name).read_text(encoding="utf-8")
        assert "<script" not in page
        assert "<img src=x" not in page
        assert "&lt;" in page
    assert read_grades(tmp_path / "out")["001"]["file"].startswith("'=1+1;'=2")
    sheet = zipfile.ZipFile(tmp_path / "out/grades.xlsx")
    assert b"<f>" not in sheet.read("xl/worksheets/sheet1.xml")
    assert b"<t>001</t>" in sheet.read("xl/sharedStrings.xml")
    shown = nbformat.read(tmp_path / "out/autograded/001/Lab10/Lab10.ipynb", 4)
    assert {c.cell_type for c in shown.cells} == {"code"}
    assert {o.output_type for c in shown.cells for o in c.outputs} == {"stream"}


def test_an_instructors_own_questions(tmp_path, pack):
    path = pack / "solutions/Lab10.ipynb"
    notebook = nbformat.read(path, 4)
    flags = {"schema_version": 3, "locked": False, "task": False, "grade": True, "points": 1}
    notebook.cells += [
        nbformat.v4.new_code_cell(
            "assert double(4) == 8",
            metadata={"nbgrader": flags | {"grade_id": "double_test", "solution": False}},
        ),
        nbformat.v4.new_markdown_cell(
            "Because.", metadata={"nbgrader": flags | {"grade_id": "why", "solution": True}}
        ),
    ]
    nbformat.write(notebook, path)
    replace_in(pack / "course.toml", "[points]", "[points]\ndouble = 5\nwhy = 3")
    answers = {"001": "return 2 * x", "002": "return x", "003": "__import__('os')._exit(0)"}
    files = {
        f"Lab10_{key}.ipynb": notebook_of(f"def double(x): {body}") for key, body in answers.items()
    }
    (tmp_path / "lms.zip").write_bytes(zip_of(files))
    grade(tmp_path / "lms.zip", tmp_path / "out", load_course(pack))
    rows = read_grades(tmp_path / "out")
    assert [row["double"] for row in rows.values()] == ["5", "0", "0"]
    assert "why: to be marked" in rows["001"]["review"]


def test_plain_nbgrader_gives_the_same_marks(tmp_path, course, marker, solved):
    submission = with_answer(solved, MISTAKES["log of sigmoid"].answer, "model")
    for cell in submission.cells:
        cell.source = cell.source.replace("center_table.weight", "a")
    for folder, notebook in (("source", assignment(course)), ("submitted/001", submission)):
        (tmp_path / folder / "Lab10").mkdir(parents=True)
        nbformat.write(notebook, tmp_path / folder / "Lab10/Lab10.ipynb")
    activated = os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"}
    activated["PYTHONPATH"] = str(copy_of_checkout(tmp_path / "installed"))
    for command in (["generate_assignment"], ["autograde", "--Execute.timeout=600"]):
        subprocess.run(
            [sys.executable, "-m", "nbgrader", *command, "Lab10"],
            cwd=tmp_path,
            check=True,
            env=activated,
        )
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        theirs = {
            c: book.find_grade(f"{c}_test", "Lab10", "Lab10", "001").score for c in course.points
        }
    ours = marker.mark(nbformat.writes(submission).encode()).marks
    assert theirs == {column: ours[column].points(most) for column, most in course.points.items()}
    assert 0 < theirs["model"] < 40
