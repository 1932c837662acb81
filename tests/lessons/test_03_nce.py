import numpy as np
import pytest
import torch

import w2vlab

SIGNATURES = {
    "logits": "logits(s, p, k)",
    "pair_loss": "pair_loss(t, n)",
    "log_expected_count": "log_expected_count(p, k)",
}
SLIPS = [
    ("logits", "s - p.log()", "k is missing"),
    ("logits", "s - k * p.log()", "belongs inside"),
    ("logits", "s + (k * p).log()", "Subtract"),
    ("logits", "s - k * p", "log is missing"),
    ("logits", "(s - (k * p).log()).sigmoid()", "That is Q"),
    ("logits", "s - (4 * p).log()", "Use the argument"),
    ("logits", "s - (k * noise_dist).log()", "input of the sigmoid"),
    ("pair_loss", "F.logsigmoid(t) + F.logsigmoid(-n).sum()", "minus the log"),
    ("pair_loss", "F.softplus(-t) + F.softplus(n).mean()", "not take their mean"),
    ("pair_loss", "F.softplus(-t) + F.softplus(-n).sum()", "sigmoid(-z)"),
    ("pair_loss", "F.softplus(n).sum()", "Add the target's"),
    ("pair_loss", "(F.softplus(-t) + F.softplus(n)).sum()", "counts once"),
    ("pair_loss", "F.softplus(-t) + F.softplus(n)", "one number"),
    ("pair_loss", "-t.sigmoid().log() - (1 - n.sigmoid()).log().sum()", "Use F.logsigmoid"),
    ("log_expected_count", "(k * p).log()", "with replacement"),
    ("log_expected_count", "-torch.expm1(-k * p)", "Return its log"),
    ("log_expected_count", "torch.expm1(k * p).log()", "with a minus sign"),
    ("log_expected_count", "torch.expm1(-k * p).log()", "Check the signs"),
    ("log_expected_count", "(-torch.expm1(-4 * p)).log()", "Use the argument"),
    ("log_expected_count", "(1 - torch.exp(-k * p)).log()", "Use expm1"),
]
BATCH_SLIPS = [
    ("- log_count[", "- 0 * log_count[", "this is negative sampling"),
    ("- log_count[target_words]", "", "target's score needs"),
    ("- log_count[noise_words]", "", "noise words' scores need"),
    ("- log_count[", "+ log_count[", "You added it"),
    ("how_many * noise_dist", "noise_dist", "k is missing"),
    ("len(noise_words)", "len(noise_scores)", "not the number of pairs"),
    ("len(noise_words)", "k", "an earlier cell"),
    ("len(noise_words)", "3", "Check each tensor's shape"),
    (".sum(1)", ".mean(1)", "mean only over the batch"),
    (".mean()", ".sum()", "not the sum"),
    (".sum(1)", ".sum()", "each row"),
    ("(-noise_z)", "(noise_z)", "sigmoid(-z)"),
    ("return each", "return -each", "minus the log"),
    (".mean()", "", "Return their mean"),
    ("F.logsigmoid(target_z)", "target_z.sigmoid().log()", "Use F.logsigmoid"),
    ("log_count[noise_words]", "log_count", "by id"),
]


def columns(cell):
    """The numbers of the five-word table that this cell printed."""
    return np.array([line.split()[1:] for line in cell.printed.splitlines()[1:6]], float).T


@pytest.mark.parametrize(("exercise", "answer", "advice"), SLIPS)
def test_each_slip_gets_its_hint(lesson, exercise, answer, advice):
    assert advice in lesson.hint(exercise, f"def {SIGNATURES[exercise]}: return {answer}")


@pytest.mark.parametrize(("old", "new", "advice"), BATCH_SLIPS)
def test_each_slip_in_the_batchs_loss_gets_its_hint(lesson, old, new, advice):
    assert advice in lesson.hint("batch_loss", lesson.edited("batch_loss", old, new))


def test_every_exercise_has_slips(lesson):
    assert set(lesson.exercises) == {"batch_loss", *(exercise for exercise, *_ in SLIPS)}


@pytest.mark.parametrize(
    "cell",
    ["F.one_hot", "counted=real", "fraction=", "formula=weight", "by_nce =", "by_sampling ="],
)
def test_each_formula_agrees_with_its_experiment(lesson, cell):
    experiment, formula, *_ = columns(lesson.cell(cell))
    assert experiment == pytest.approx(formula, abs=0.005)


def test_the_picture_shows_the_share_that_the_text_works_out(lesson):
    assert "the 13%" in lesson.cell("real_or_noise").shown[0]["text/plain"]


def test_only_nce_normalises_itself(lesson):
    assert lesson["by_nce"].exp().sum() == pytest.approx(1, abs=0.001)
    assert lesson["by_sampling"].exp().sum() > 1.5


def test_negative_sampling_puts_water_above_the(lesson):
    the, _, water, *_ = lesson["by_sampling"]
    assert water > the


def test_nce_nears_the_softmax_as_k_grows(lesson):
    gaps = lesson["gaps"]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 0.01


def test_the_power_favours_rare_words_as_the_helper_does(lesson):
    counts, flattened, change = lesson["counts"], lesson["flattened"], lesson["change"]
    assert change[1] < 0.5
    assert change[-1] > 2
    assert torch.allclose(flattened.float(), w2vlab.noise_distribution(counts.numpy()))


def test_the_count_of_distinct_words_lies_a_little_above_the_formula(lesson):
    counted, formula = lesson["counted"][1:300], lesson["formula"][1:300]
    assert counted.max() <= 1 < 3 < lesson["big_k"] * lesson["flattened"][1]
    assert (counted > formula).float().mean() > 2 / 3
    assert 1 < counted.sum() / formula.sum() < 1.3


def test_wide_vectors_factorise_the_shifted_pmi_matrix(lesson):
    assert lesson["seen"].sum() > 1_000
    assert lesson["error"][100] < 0.02
    assert lesson["error"][4] > 0.3


def test_a_bias_absorbs_the_correction(lesson):
    assert (lesson["with_bias"] - lesson["nce"]).abs().max() < 1e-6
    assert (lesson["without_bias"] - lesson["nce"]).abs().max() > 0.5


def test_tables_fit_a_phone(lesson):
    assert not lesson.wide_tables()


def test_it_runs_on_a_text_that_is_not_english(run_lesson, foreign_corpus):
    assert run_lesson("03", foreign_corpus)["error"][100] < 0.02
