"""The three optional tasks together: in the release, in a student's Python, and in the sandbox."""

import base64
import json
import subprocess
import sys
import zlib

import nbformat
import pytest
from optional_tasks import course_with
from support import notebook_of

from autograder.authoring.generation import generate
from autograder.authoring.layout import helper_files
from autograder.authoring.leaks import find_leaks
from autograder.core.reasons import Concern
from autograder.core.submission import Progress
from autograder.course.markers import marker_of
from autograder.course.sources import assignment, source_notebooks
from labcheck.cells import read_cells
from w2vgrade.cbow.task import Cbow
from w2vgrade.fault.catalogue import faults
from w2vgrade.fault.task import FindTheFault
from w2vgrade.gradient.mistakes import MISTAKES
from w2vgrade.gradient.task import Gradient

TASKS = (Gradient, FindTheFault, Cbow)
COLUMNS = ("gradient", "fault", "cbow")
SOLUTIONS = [*(task.solution() for task in TASKS), FindTheFault.solution("fault_mend")]


@pytest.fixture(scope="module")
def full():
    return course_with(*TASKS)


@pytest.fixture(scope="module")
def released(full):
    return generate(full) | helper_files(full)


def marks(course, content, student_id="111000001"):
    result = marker_of(course).mark(content, student_id)
    return [result.marks[column] for column in COLUMNS]


def test_they_are_off_by_default(course):
    assert not set(TASKS) & set(course.tasks)
    assert "w2vlab_tasks." not in nbformat.writes(assignment(course))


def test_the_cells_print_the_courses_points_and_shares():
    course = course_with(FindTheFault, shares={"test": 3, "mend": 1})
    assert "10 (test 75%, mend 25%)" in FindTheFault.cells(course)[0].source


def test_the_release_holds_no_answer(full, released):
    assert find_leaks(source_notebooks(full), released) == []
    shipped = b"".join(data for name, data in released.items() if name.startswith("w2vlab_tasks/"))
    for words in ["softplus(", "sigmoid(z", "index_add_("]:
        assert words.encode() not in shipped
    assert not any(fault.name.encode() in shipped for fault in faults())
    key = json.loads(released["w2vlab_tasks/fault/key.json"])
    assert set(key) == {"classes", "seed", "checksum"}
    assert len(key["classes"]) == len(faults())
    unpacked = [zlib.decompress(base64.b64decode(text)).decode() for text in key["classes"]]
    assert unpacked == [fault.faulty_class for fault in faults()]
    assert not any(
        fault.right_class in text or fault.name in text for fault in faults() for text in unpacked
    )


def test_the_blank_earns_nothing_and_needs_no_review(full, released):
    blank = released[f"{full.name}.ipynb"]
    assert [(mark.credit, mark.review) for mark in marks(full, blank)] == [(0, [])] * 3
    assert {task.progress(read_cells(blank)) for task in TASKS} == {Progress.NO_ANSWER}


def test_the_solutions_earn_everything_in_the_sandbox(full):
    content = notebook_of('student_id = "111000001"', *SOLUTIONS)
    assert [(m.credit, m.faults, m.review) for m in marks(full, content)] == [(1, [], [])] * 3
    assert {task.progress(read_cells(content)) for task in TASKS} == {Progress.OTHER_ANSWER}


def test_an_answer_may_come_from_the_students_own_module(full):
    modules = {"mine.py": f"import torch\n{Gradient.solution()}"}
    result = marker_of(full).mark(
        notebook_of("from mine import nce_gradients"), "111000001", modules
    )
    assert (result.marks["gradient"].credit, result.marks["gradient"].review) == (1, [])


def test_autograd_and_a_test_that_ends_python_go_to_a_ta_from_the_sandbox(full):
    quits = "def test_word2vec(cls):\n    import os\n    os._exit(0)"
    content = notebook_of(
        'student_id = "111000001"', MISTAKES["autograd: backward"].answer, quits, SOLUTIONS[3]
    )
    gradient, fault, _ = marks(full, content)
    assert (gradient.credit, gradient.review[0].concern) == (0, Concern.BY_EYE)
    assert (fault.credit, fault.review[0].concern) == (0.4, Concern.CANNOT_RUN)


def test_the_hidden_cell_gives_plain_nbgrader_partial_credit(monkeypatch, tmp_path, capsys):
    course = course_with(Gradient, shares={"d_bias": 1, "repeated words": 3})
    (cell,) = [cell for cell in assignment(course).cells if cell.id == "gradient-test"]
    monkeypatch.chdir(tmp_path)
    namespace = {"In": ["", MISTAKES["+= drops repeated targets"].answer]}
    exec(cell.source.replace("\nnbgrader_points(", "\npoints = nbgrader_points("), namespace)
    printed = capsys.readouterr()
    assert namespace["points"] == 7.5
    assert "index_add_" in printed.out
    assert not printed.err  # nbgrader would give 0


STUDENT = """
import sys
sys.modules["autograder"] = sys.modules["nbgrader"] = None
import torch, torch.nn.functional as F
from torch import nn
from w2vlab import LabError
from w2vlab_tasks.cbow.check import check_cbow
from w2vlab_tasks.fault.check import check_fault, my_class
from w2vlab_tasks.gradient.check import check_gradients

def attempt(check, *arguments):
    print("=====")
    try:
        check(*arguments)
    except LabError as error:
        print("RAISED", error)

Faulty = my_class("111000001")
{solutions}
attempt(check_gradients, nce_gradients)
attempt(check_cbow, CBOW)
attempt(check_fault, "111000001", test_word2vec, Mended)
attempt(check_fault, "111000001", test_word2vec, Faulty)
attempt(check_fault, "111000001", lambda cls: None)
attempt(my_class, "")
{slip}
attempt(check_gradients, nce_gradients)
"""


def test_the_self_checks_work_from_the_zip_alone(released, tmp_path):
    for name, content in released.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    script = STUDENT.format(
        solutions="\n".join(SOLUTIONS), slip=MISTAKES["sum over the batch"].answer
    )
    done = subprocess.run(
        [sys.executable, "-Xutf8", "-c", script],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    shown, *passing, unmended, idle, no_id, slip = done.stdout.split("=====")
    assert any(fault.faulty_class.splitlines()[0] in shown for fault in faults())
    assert "def " in shown
    assert all("passes the self-check" in printed for printed in passing)
    assert "✗ mend" in unmended
    assert "expected:" in unmended
    assert not any(fault.method in unmended for fault in faults())
    assert "lets the faulty class pass" in idle
    assert "Type it at the top" in no_id
    assert "def " not in no_id
    assert all(words in slip for words in ("yours:", "expected:", "you have its sum", "RAISED"))
