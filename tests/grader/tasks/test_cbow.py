import dataclasses
import json

import pytest
from optional_tasks import course_with, task_of

from autograder.core.marks import Concern
from autograder.tasks._trusted import mark_here
from autograder.tasks.cbow import reference
from autograder.tasks.cbow.judge import judge_cbow
from autograder.tasks.cbow.probe import record_cases
from autograder.tasks.cbow.synthetic import RIGHT, WRONG
from autograder.tasks.cbow.task import Cbow
from autograder.tasks.word2vec.probe import HANDOUT_IMPORTS
from w2vlab import LabError


def exact_checks(answer):
    namespace, key = {"__name__": "answer"}, Cbow.self_check_key()
    exec(HANDOUT_IMPORTS + answer, namespace)
    return judge_cbow(record_cases(namespace["CBOW"], key["cases"]), key)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_class_earns_everything(name):
    found = mark_here(task_of(Cbow), [RIGHT[name]]).marks["cbow"]
    assert (found.credit, found.faults, found.review) == (1, [], "")


@pytest.mark.parametrize("name", WRONG)
def test_a_slip_is_named_under_its_own_check(name):
    answer, check, hint = WRONG[name]
    first = next(one for one in exact_checks(answer) if one.credit < 1)
    assert first.name == check
    assert hint in " ".join(first.faults)


def test_one_slip_keeps_part_of_the_marks_and_shows_its_evidence():
    task = task_of(Cbow)
    result = mark_here(task, [WRONG["noise averaged"][0]])
    credits = result.evidence["cbow"]["checks"]
    assert (credits["weights"], credits["loss"], credits["curve"]) == (1, 0.4, 0.25)
    assert not result.marks["cbow"].review
    table, curve, neighbors = task.explain([], result)
    assert ["loss", "30%", "40%"] in table.table
    assert curve.picture.startswith("data:image/png") and neighbors.table[1][0].startswith(
        "one, two"
    )


def test_a_class_that_is_exact_only_at_small_sizes_goes_to_a_ta():
    answer = RIGHT["two embeddings"].replace(")).mean()", ")).mean() / (len(h) < 99)")
    found = mark_here(task_of(Cbow), [answer]).marks["cbow"]
    assert (found.credit, found.review.concern) == (0.6, Concern.CONTRADICTION)
    assert "NaN or infinite at step 1" in found.faults[0]


def test_a_changed_solution_or_recipe_makes_the_curve_stale(monkeypatch):
    solution = Cbow.solution()
    assert reference.load_band(solution + "\n# a comment changes no curve")["runs"] == 6
    with pytest.raises(LabError, match="stale.*make reference"):
        reference.load_band(solution.replace(".mean(1)", ".sum(1)"))
    monkeypatch.setattr(reference, "RECIPE", dataclasses.replace(reference.RECIPE, window=3))
    with pytest.raises(LabError, match="stale"):
        task_of(Cbow)


def test_regenerating_makes_a_fresh_curve(monkeypatch, tmp_path):
    short = dataclasses.replace(reference.RECIPE, steps=20, report_every=10)
    monkeypatch.setattr(reference, "RECIPE", short)
    monkeypatch.setattr(reference, "BAND_FILE", tmp_path / "band.json")
    (path,) = Cbow.regenerate(course_with(Cbow))
    band = reference.load_band(Cbow.solution())
    assert band == json.loads(path.read_text()) and band["steps"] == [10, 20]
    assert 3.5 < band["low"][0] < band["high"][0] < 4.2  # it starts at 6 log 2
