"""One seed here; `make bench PARTS=answers` runs twenty."""

import json
from pathlib import Path

import pytest
import torch
from support import class_from, credits

from autograder.core.task import GRADER_SEED
from autograder.synthetic.trusted import mark_trusted
from autograder.tasks.word2vec.synthetic import LAYERS, RIGHT, WRONG
from w2vlab import LabError
from w2vlab.selfcheck import check_model

CREDITS = json.loads(Path(__file__).with_name("test_word2vec_credits.json").read_text())
SLOW = {"linear layer over all words", "per pair, distinct"}


@pytest.mark.parametrize("name", [name for name in RIGHT if name not in SLOW])
def test_a_right_answer_gets_full_marks(name):
    result = mark_trusted(RIGHT[name], GRADER_SEED)
    assert credits(result) == [1, 1, 1], result.marks


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_answer_loses_marks_and_is_told_why(name):
    answer, advice = WRONG[name]
    mark = mark_trusted(answer, GRADER_SEED, stop_at_fault=True).marks["model"]
    assert advice in " ".join(mark.faults)
    assert mark.credit == CREDITS[name]


@pytest.mark.parametrize("name", ["sampled softmax", "normalised centers"])
def test_what_is_right_in_a_wrong_answer_is_not_blamed(name):
    mark = mark_trusted(WRONG[name][0], GRADER_SEED, stop_at_fault=True).marks["model"]
    assert not any("each pair met" in fault or "bias's gradient" in fault for fault in mark.faults)


def test_the_self_check_leaves_the_notebook_as_it_was(capsys):
    model_class = class_from(
        f"vocabulary_size, embed_size, num_sampled, noise_dist = 9, 8, 7, 6\n{LAYERS}"
    )
    state = torch.get_rng_state()
    check_model(model_class)
    assert "passes the self-check" in capsys.readouterr().out
    assert model_class.forward.__globals__["vocabulary_size"] == 9
    assert (torch.get_rng_state() == state).all()
    with pytest.raises(LabError):
        check_model(class_from(WRONG["no correction"][0]))
    assert "correction term is missing" in capsys.readouterr().out
