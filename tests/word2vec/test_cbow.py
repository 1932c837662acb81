import dataclasses
import json

import pytest
from optional_tasks import course_with, task_of
from support import mark_here, told
from synthetic.cbow import RIGHT

from autograder.core.reasons import Concern
from labcheck.compared.key import Key
from w2vgrade.cbow import reference
from w2vgrade.cbow.judge import judge_cbow
from w2vgrade.cbow.mistakes import MISTAKES
from w2vgrade.cbow.record import record_cases
from w2vgrade.cbow.task import Cbow
from w2vgrade.shared.handout import defined_in
from w2vlab import LabError


def exact_checks(answer):
    key = Key.read(Cbow.self_check_key()["key"])
    return judge_cbow(record_cases(defined_in(answer, "CBOW"), key.inputs), key)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_class_earns_everything(name):
    found = mark_here(task_of(Cbow), [RIGHT[name]]).marks["cbow"]
    assert (found.credit, found.faults, found.review) == (1, [], [])


@pytest.mark.parametrize("name", MISTAKES)
def test_a_slip_is_named_under_its_own_check(name):
    mistake = MISTAKES[name]
    first = next(one for one in exact_checks(mistake.answer) if one.credit < 1)
    assert first.key == mistake.check
    assert mistake.advice in told(first)


def test_one_slip_keeps_part_of_the_marks_and_shows_its_evidence():
    task = task_of(Cbow)
    result = mark_here(task, [MISTAKES["noise averaged"].answer])
    credits = {check.key: check.credit for check in result.marks["cbow"].checks}
    assert (credits["weights"], credits["loss"], credits["curve"]) == (1, 0.4, 0.25)
    assert not result.marks["cbow"].review
    table, curve, neighbors = task.explain([], result)
    assert ["loss", "30%", "40%"] in table.table
    assert curve.picture.startswith("data:image/png")
    assert neighbors.table[1][0].startswith("one, two")


def test_a_class_that_is_exact_only_at_small_sizes_goes_to_a_ta():
    answer = RIGHT["two embeddings"].replace(")).mean()", ")).mean() / (len(h) < 99)")
    found = mark_here(task_of(Cbow), [answer]).marks["cbow"]
    assert (found.credit, found.review[0].concern) == (0.6, Concern.CONTRADICTION)
    assert "NaN or infinite at step 1" in found.faults[0].text


def test_a_changed_solution_or_recipe_makes_the_curve_stale(monkeypatch):
    solution = Cbow.solution()
    assert reference.load_band(solution + "\n# a comment changes no curve").runs == 6
    with pytest.raises(LabError, match="stale.*make reference"):
        reference.load_band(solution.replace(".mean(1)", ".sum(1)"))
    with pytest.raises(LabError, match="stale"):  # only the brackets differ
        reference.load_band(
            solution.replace("return (", "return ").replace(")).mean()", ").mean()")
        )
    monkeypatch.setattr(reference, "RECIPE", dataclasses.replace(reference.RECIPE, window=3))
    with pytest.raises(LabError, match="stale"):
        task_of(Cbow)


def test_regenerating_makes_a_fresh_curve(monkeypatch, tmp_path):
    short = dataclasses.replace(reference.RECIPE, steps=20, report_every=10)
    monkeypatch.setattr(reference, "RECIPE", short)
    monkeypatch.setattr(reference, "BAND_FILE", tmp_path / "band.json")
    (path,) = Cbow.regenerate(course_with(Cbow))
    band = reference.load_band(Cbow.solution())
    assert band.low == json.loads(path.read_text())["low"]
    assert band.steps == [10, 20]
    assert 3.5 < band.low[0] < band.high[0] < 4.2  # it starts at 6 log 2
