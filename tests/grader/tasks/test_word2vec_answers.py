"""One seed here; `make bench PARTS=answers` runs more."""

import json
from pathlib import Path

import pytest
import torch
from support import class_from, credits, mark_here, told
from synthetic.word2vec import LAYERS, RIGHT

from autograder.tasks.word2vec.mistakes import MISTAKES
from w2vlab import LabError
from w2vlab.selfcheck import check_model

CREDITS = json.loads(Path(__file__).with_name("test_word2vec_credits.json").read_text())
SLOW = {"linear layer over all words", "per pair, distinct"}


@pytest.mark.parametrize("name", [name for name in RIGHT if name not in SLOW])
def test_a_right_answer_gets_full_marks(marker, name):
    result = mark_here(marker.tasks[0], [RIGHT[name]])
    assert credits(result) == [1, 1, 1], result.marks


@pytest.mark.parametrize("name", MISTAKES)
def test_a_wrong_answer_loses_marks_and_is_told_why(marker, name):
    answer, advice = MISTAKES[name].answer, MISTAKES[name].advice
    mark = mark_here(marker.tasks[0], [answer]).marks["model"]
    assert advice in told(mark)
    assert mark.credit == CREDITS[name]


@pytest.mark.parametrize("name", ["sampled softmax", "normalised centers"])
def test_what_is_right_in_a_wrong_answer_is_not_blamed(marker, name):
    mark = mark_here(marker.tasks[0], [MISTAKES[name].answer]).marks["model"]
    assert not any(words in told(mark) for words in ("each pair met", "bias's gradient"))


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
        check_model(class_from(MISTAKES["no correction"].answer))
    assert "correction term is missing" in capsys.readouterr().out
