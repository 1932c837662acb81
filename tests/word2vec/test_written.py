"""The written questions: what students get, what a TA sees, and the model answers' maths."""

import json
import math
import re
from dataclasses import replace

import nbformat
import pytest
import torch
import torch.nn.functional as F
from fixed_term import fixed_root
from support import ROOT

from autograder.authoring.generation import generate
from autograder.authoring.leaks import find_leaks
from autograder.core.marks import Result
from autograder.course.loading import load_course
from autograder.course.sources import assignment, handout_of, source_notebooks
from autograder.marking.questions import Questions
from autograder.marking.task import Work
from autograder.notebook.guides import items_in
from autograder.notebook.parts import grade_id
from labcheck.cells import read_cells

COLUMNS = ["posterior", "large_k", "shifted_pmi", "investigation"]
DATA = torch.tensor([0.5, 0.3, 0.15, 0.05], dtype=torch.float64)
NOISE = torch.tensor([0.4, 0.1, 0.2, 0.3], dtype=torch.float64)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    path = tmp_path_factory.mktemp("written") / "course.toml"
    points = "[points]\n" + "".join(f"{column} = 7\n" for column in COLUMNS)
    text = (fixed_root() / "course.toml").read_text(encoding="utf-8")
    path.write_text(text.replace("[points]", points), encoding="utf-8")
    return replace(load_course(path), root=fixed_root())


@pytest.fixture(scope="module")
def files(course):
    return generate(course)


def test_they_are_off_until_they_have_points(course):
    assert not set(COLUMNS) & set(load_course(fixed_root()).rubric)
    assert course.questions == COLUMNS
    assert "Bayes" in course.rules.rubric["posterior"]


def test_students_get_the_question_and_neither_answer_nor_guide(course, files):
    cells = nbformat.reads(files["Lab10.ipynb"].decode(), 4).cells
    for column in COLUMNS:
        place = [grade_id(cell) for cell in cells].index(column)
        assert cells[place].source == "YOUR ANSWER HERE"
        assert cells[place].metadata.nbgrader.points == 7
        assert cells[place - 1].source.splitlines()[0].endswith("(7 points)")
    assert b"Marking guide" not in files["Lab10.ipynb"]
    assert find_leaks(source_notebooks(course), files) == []


def test_a_ta_gets_every_answer_with_a_guide_that_adds_up(course, files):
    for cell in (cell for cell in assignment(course).cells if grade_id(cell) in COLUMNS):
        items = items_in(cell.source, 100)
        # With eight items, "all" and Enter, no answer needs more than five keys.
        assert sum(item.points for item in items) == 100
        assert len(items) <= 8
    answered = files["Lab10.ipynb"].replace(b"YOUR ANSWER HERE", b"By Bayes' rule, ...")
    marks = (
        Questions(course, assignment(course), 0)
        .mark(Work(read_cells(answered), None), Result())
        .marks
    )
    assert list(marks) == COLUMNS
    assert all(mark.review for mark in marks.values())


def gradient(scores, k, correction):
    """Of the average loss, by autograd."""
    scores = scores.clone().requires_grad_()
    z = scores - correction
    (DATA * F.softplus(-z) + k * NOISE * F.softplus(z)).sum().backward()
    return scores.grad


def test_the_model_answers_agree_with_autograd():
    assert gradient((DATA / 5).log(), 5, NOISE.log()).abs().max() < 1e-12
    assert gradient((DATA / (5 * NOISE)).log(), 5, 0).abs().max() < 1e-12
    scores = torch.tensor([0.3, -1, -2, 0.1], dtype=torch.float64)
    z = scores - (1e7 * NOISE).log()
    loss = (DATA * F.softplus(-z) + 1e7 * NOISE * F.softplus(z)).sum()
    limit = scores.exp().sum() - DATA @ scores + DATA @ NOISE.log()
    assert math.isclose(loss - math.log(1e7), limit, abs_tol=1e-5)
    assert round(100 * 3 * (0.9**2 + 0.09**2 + 0.01**2)) == 245


def test_every_section_that_feedback_points_to_is_in_its_lesson(course):
    headings = {
        f"lesson {int(path.name[:2])}, section {number}: {title}"
        for path in (ROOT / "solutions").glob("0*.ipynb")
        for number, title in re.findall(r'"## (\d+)\. (.*) \(', path.read_text(encoding="utf-8"))
    }
    tasks = course.subject.tasks
    named = [
        topic.section for task in tasks for of in task.topics.values() for topic in of.values()
    ]
    named += [section for task in tasks for section in task.sections.values()]
    named += [
        item.section for cell in assignment(course).cells for item in items_in(cell.source, 1)
    ]
    assert len(named) > 50
    assert set(map(str, named)) <= {*headings, ""}  # no lesson teaches some of an investigation
    for task in (task for task in tasks if not task.by_hand):
        assert {c: [*task.shares.get(c, [""])] for c in task.columns} == {
            column: [*topics] for column, topics in task.topics.items()
        }


def test_the_handout_of_release_e27bfb5_asks_the_same_as_todays():
    handout = handout_of(load_course(fixed_root()))
    stamp = {
        "curve": "69d5604b",
        "model": "c1ecfa57",
        "neighbors": "ae29b3ee",
        "report": "0969975d",
    }
    content = json.dumps({"metadata": {"handout": stamp}}).encode()
    assert handout.versions_in(content, []) == handout.versions
