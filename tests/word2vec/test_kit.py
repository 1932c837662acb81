"""The class kit, without running a lesson. tests/browser/test_slides.py runs them."""

import re

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from support import ROOT

from autograder.authoring.slides import sections_of, slides_of
from labcheck import LabError
from w2vgrade.kit.exercises import exercises_in, worked_answers
from w2vgrade.kit.plans import PLANS
from w2vgrade.kit.ta_sheet import HINTS, ta_sheet

LESSONS = {path.stem: nbformat.read(path, 4) for path in sorted(ROOT.glob("solutions/0*.ipynb"))}


def lesson_with(source, *slides):
    metadata = {"tags": ["slide"], "slides": list(slides)}
    return new_notebook(
        cells=[new_markdown_cell("# L"), new_markdown_cell(source, metadata=metadata)]
    )


def test_a_poll_has_the_lessons_question_and_its_answer_on_the_next_slide():
    poll = {"right": "Up", "wrong": {"Down": "A sign is lost."}}
    _, asked, answer = slides_of(lesson_with("*Predict first: which\nway? Why?*", {"poll": poll}))
    assert "Which way?" in asked.body
    assert "sign" not in asked.body
    assert "A sign is lost" in answer.body
    assert f'"right"><b>{answer.title[-1]}</b><div><p>Up' in answer.body


@pytest.mark.parametrize(
    ("source", "slide", "told"),
    [
        ("$$x$$", {"formulas": [2]}, "it has 1"),
        ("Prose.", {}, "no formula, table or list"),
        ("Prose.", {"poll": {"right": "A", "wrong": {}}}, "Predict first"),
        ("$$x$$", {"titel": "X"}, "titel"),
    ],
)
def test_a_slide_that_no_longer_fits_its_cell_is_refused(source, slide, told):
    with pytest.raises(LabError, match=f"(?s)cell 2.*{told}"):
        slides_of(lesson_with(source, slide))


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan["minutes"])
def test_a_plan_adds_up_and_names_real_sections(plan):
    assert sum(step["minutes"] for step in plan["steps"]) == plan["minutes"]
    for step in (step for step in plan["steps"] if "lesson" in step):
        assert set(step["sections"]) <= sections_of([*LESSONS.values()][step["lesson"] - 1]).keys()


def test_every_exercise_has_a_worked_answer():
    text = "\n".join(cell.source for cell in worked_answers(LESSONS).cells)
    for lesson in LESSONS.values():
        headings = re.findall(r"### Exercise", "\n".join(cell.source for cell in lesson.cells))
        assert [bool(one.answer and one.advice) for one in exercises_in(lesson)] == [True] * len(
            headings
        )
    assert "SOLUTION" not in text
    assert "class Word2Vec(" not in text


def test_the_tas_sheet_quotes_the_self_check():
    sheet = ta_sheet(LESSONS)
    assert (
        "| The correction term is missing for target words. | no correction on targets |" in sheet
    )
    assert all(hint.endswith("?") and hint in sheet for hint in HINTS.values())


def test_students_get_no_notes_and_no_answer_to_a_poll():
    for path in ROOT.glob("notebooks/*.ipynb"):
        assert not any("slide" in str(cell.metadata) for cell in nbformat.read(path, 4).cells)
