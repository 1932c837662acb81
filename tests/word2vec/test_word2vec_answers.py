"""One seed here; `make bench PARTS=answers` runs more."""

import json
from pathlib import Path

import pytest
import torch
from support import class_from, credits, mark_here, told
from synthetic import unseen
from synthetic.word2vec import LAYERS, RIGHT

from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import edit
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


def test_a_misspelled_forward_is_not_called_unfinished():
    with pytest.raises(LabError, match="no method `forward`"):
        check_model(class_from(RIGHT["with replacement"].replace("def forward", "def foward")))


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


@pytest.mark.parametrize(
    ("name", "lost"),
    [("padding_idx", "gradients"), ("a fixed log Z", "loss"), ("correction broadcast", "loss")],
)
def test_a_named_slip_costs_only_its_own_check_and_is_final(marker, name, lost):
    result = mark_here(marker.tasks[0], [MISTAKES[name].answer])
    assert [check.key for check in result.marks["model"].checks if check.credit < 1] == [lost]
    assert not any(mark.review for mark in result.marks.values())


@pytest.mark.parametrize("name", ["correction in base 10", "shared matrix", "detached noise rows"])
def test_what_cannot_be_explained_or_measured_goes_to_a_ta(marker, name):
    mark = mark_here(marker.tasks[0], [MISTAKES[name].answer]).marks["model"]
    assert mark.review[0].evidence
    assert "could not" in told(mark)


def test_the_self_check_says_when_it_cannot_tell_and_warns_of_float64(capsys):
    with pytest.raises(LabError, match="could not tell"):
        check_model(class_from(unseen.RIGHT["systematic sampling, E = kP"]))
    assert "? Noise words" in capsys.readouterr().out
    buffer = {
        "self.k, self.p = num_sampled, noise_dist": "self.k = num_sampled\n"
        "        self.register_buffer('p', noise_dist.double())"
    }
    check_model(class_from(edit(buffer)))
    assert "Apple's GPUs have no float64" in capsys.readouterr().out


@pytest.mark.parametrize("name", [*unseen.RIGHT, *unseen.WRONG])
def test_a_class_written_without_sight_of_the_judge(marker, name):
    result = mark_here(marker.tasks[0], [(unseen.RIGHT | unseen.WRONG)[name]])
    if "systematic" in name.lower():  # sound, but like no way of drawing that we can prove
        assert result.marks["model"].review
    else:
        assert result.is_full == (name in unseen.RIGHT), result.marks
