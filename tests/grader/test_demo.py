"""The demo, on a course with no lessons."""

from fixed_term import copy_of_term
from grader.authoring.tiny_lessons import files_in
from support import read_grades

from autograder.course.loading import load_course
from w2vgrade.commands.demo import run_demo


def test_it_shows_further_tasks_and_a_copied_run_and_leaves_the_course_alone(tmp_path):
    term, out = copy_of_term(tmp_path / "term"), tmp_path / "demo"
    before = files_in(term)
    run_demo(load_course(term), out)
    after = files_in(term)
    assert after.pop("dist/Lab10-student.zip")
    assert after == before
    rows = {
        row["name"].removeprefix("synthetic: "): row
        for row in read_grades(out / "grading").values()
    }
    solution, own_loop, slip, other_slip, copier, *_ = rows.values()
    assert [solution[c] for c in ("review", "total", "gradient")] == [
        "posterior: to be marked in the formgrader",
        "120",
        "20",
    ]
    assert [own_loop[c] for c in ("status", "report", "total")] == ["graded", "20", "108"]
    assert float(other_slip["gradient"]) < 20
    assert float(other_slip["report"]) < 20
    assert copier["student_id"] in slip["review"]
    assert slip["student_id"] in copier["review"]
