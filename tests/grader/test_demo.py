"""The demo, on a course with no lessons."""

from fixed_term import copy_of_term
from grader.authoring.tiny_lessons import files_in
from support import read_grades

from autograder.commands.demo import run_demo
from autograder.tasks import load_course


def test_it_shows_an_extra_task_and_a_copied_run_and_leaves_the_course_alone(tmp_path):
    term, out = copy_of_term(tmp_path / "term"), tmp_path / "demo"
    before = files_in(term)
    run_demo(load_course(term), out)
    after = files_in(term)
    assert after.pop("dist/Lab10-student.zip") and after == before
    rows = {
        row["name"].removeprefix("synthetic: "): row
        for row in read_grades(out / "grading").values()
    }
    assert [rows["the solution"][c] for c in ("status", "total", "gradient")] == [
        "graded",
        "120",
        "20",
    ]
    (slip,) = [row for name, row in rows.items() if name.startswith("gradient task")]
    assert float(slip["gradient"]) < 20 and slip["model"] == "40"
    lender, copier = rows["a run that was passed on"], list(rows.values())[-1]
    assert copier["student_id"] in lender["review"] and lender["student_id"] in copier["review"]
    assert lender["total"] == copier["total"] == "120"
    doubted = [name for name, row in rows.items() if row["status"] == "review"]
    assert doubted == ["right with plots of its own", *list(rows)[-2:]]
