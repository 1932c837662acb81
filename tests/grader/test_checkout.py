"""Nothing depends on the name or place of the checkout, or on where a module lies in it."""

import nbformat
import pytest
from support import ROOT, copy_of_checkout, run_python

from autograder.authoring.lessons import helper_digest
from autograder.authoring.manifest import Manifest
from autograder.course.loading import load_course

RELEASE = """
import sys
from autograder.authoring.release import release
from autograder.course.markers import marker_of
from autograder.course.loading import load_course
print(release(load_course(), marker_of(load_course()).mark, open(sys.argv[1], "rb").read()))
"""
FINGERPRINT = """
from autograder.course.markers import marker_of
from autograder.course.loading import load_course
print(marker_of(load_course()).fingerprint())
"""


@pytest.mark.parametrize("name", ["pack", "mes cours/été"])
def test_a_release_from_any_folder(tmp_path, solved, name):
    checkout = copy_of_checkout(tmp_path / name)
    nbformat.write(solved, tmp_path / "solved.ipynb")
    assert str(checkout / "dist") in run_python(checkout, "-c", RELEASE, tmp_path / "solved.ipynb")


def test_a_change_of_the_marking_code_regrades_and_no_other_does(tmp_path, marker):
    checkout = copy_of_checkout(tmp_path)
    for name in ("export/feedback.py", "intake/lms/moodle.py", "review/views.py"):
        with (checkout / "autograder" / name).open("a") as file:
            file.write("EDITED = True\n")
    assert run_python(checkout, "-c", FINGERPRINT).strip() == marker.fingerprint()
    (checkout / "w2vgrade/word2vec/moved_here.py").write_text("SHARE = 1")
    assert run_python(checkout, "-c", FINGERPRINT).strip() != marker.fingerprint()


def test_importing_the_grader_leaves_the_environment_alone():
    script = "import os; os.environ['PATH'] = 'x'; import autograder.grading.pipeline"
    assert run_python(ROOT, "-c", f"{script}; print(os.environ['PATH'])") == "x\n"


def test_a_fresh_clones_first_release_finds_the_helper_unchanged():
    """If this fails, run `make release`."""
    course = load_course(ROOT)
    recorded = {run.helper for run in Manifest.read(course).lessons_run.values()}
    assert recorded == {helper_digest(course)}
