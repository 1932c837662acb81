"""Outside tasks/ and the commands, the grader knows no subject."""

from pathlib import Path

from support import notebook_of, read_grades, run_python, zip_of

GRADE = f"""
import sys
from pathlib import Path
sys.path.append({str(Path(__file__).parent)!r})
sys.modules.update(dict.fromkeys(["autograder.tasks", "w2vlab.corpus", "w2vlab.recipes"]))
from toy_lab import ARITHMETIC, write_course
from autograder.course.loading import read_course
from autograder.grading.pipeline import grade
write_course(Path())
grade(Path("download.zip"), Path("grading"), read_course(Path(), ARITHMETIC))
"""


def test_a_lab_with_no_corpus_is_graded_from_the_zip_to_the_table(tmp_path):
    answers = ["x + x", "abs(x) * 2", "x +"]
    files = {
        f"Lab1_90000000{number}.ipynb": notebook_of(f"def double(x):\n    return {answer}")
        for number, answer in enumerate(answers, 1)
    }
    (tmp_path / "download.zip").write_bytes(zip_of(files))
    run_python(tmp_path, "-c", GRADE)
    rows = [(row["status"], row["double"]) for row in read_grades(tmp_path / "grading").values()]
    assert rows == [("graded", "8"), ("graded", "6"), ("review", "0")]
    assert "double(-8) is wrong." in (tmp_path / "grading/feedback/900000002.html").read_text()
