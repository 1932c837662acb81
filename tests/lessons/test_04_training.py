import numpy as np
import pytest
import torch

import w2vlab

SIGNATURES = {
    "pair_scores": "pair_scores(c, t, bias)",
    "parameter_count": "parameter_count(V, d)",
    "plain_rate": "plain_rate(rate, m)",
}
SLIPS = [
    ("pair_scores", "c @ t.T + bias", "every center against every target"),
    ("pair_scores", "(c * t).sum(1)", "Add the bias"),
    ("pair_scores", "(c * t).sum() + bias", "whole batch"),
    ("pair_scores", "(c * t).mean(1) + bias", "not a mean"),
    ("pair_scores", "(c * t).sum(1, keepdim=True) + bias", "Do not keep"),
    ("pair_scores", "(v * u).sum(1) + b", "entry by entry"),
    ("parameter_count", "2 * V * d", "also has a bias"),
    ("parameter_count", "2 * V * d + d", "not for each dimension"),
    ("parameter_count", "V * d + V", "two matrices."),
    ("parameter_count", "V * d", "two matrices, and a bias"),
    ("parameter_count", "2 * V * (d + 1)", "not trained"),
    ("parameter_count", "V * 1025", "both arguments"),
    ("plain_rate", "rate * (1 + m)", "whole series"),
    ("plain_rate", "rate * (1 - m)", "must grow"),
    ("plain_rate", "1 / (1 - m)", "Multiply the learning rate"),
    ("plain_rate", "rate / 0.9", "Use the argument"),
]
U_TABLE = "self.u = nn.Embedding(vocabulary_size, embed_size, sparse=True)"
SCORER_SLIPS = [
    ("self.u", "self.output", "Name the three"),
    ("vocabulary_size, 1,", "vocabulary_size, embed_size,", "one number"),
    ("Embedding(vocabulary_size,", "Embedding(5000,", "from the arguments"),
    (U_TABLE, "self.u = self.v", "a new nn.Embedding"),
    ("nn.init.xavier_uniform_(self.v.weight)", "", "starts too large"),
    ("nn.init.xavier_uniform_", "nn.init.zeros_", "random"),
    ("nn.init.zeros_(self.b.weight)", "", "zeros_"),
    ("+ self.b(target_words)[:, 0]", "+ 0 * self.b(target_words)[:, 0]", "Add the bias of the t"),
    ("self.b(target_words)", "self.b(center_words)", "not of the center"),
    ("self.u(", "self.v(", "noise words use self.u"),
    ("        rows =", "        self.v, self.u = self.u, self.v\n        rows =", "swapped"),
    ("self.b(target_words)[:, 0]", "self.b(target_words)", "Make it [batch]"),
    ("+ self.b(noise_words)[:, 0]", "", "each noise word"),
    ("self.b(noise_words)[:, 0]", "self.b(noise_words)", "remove its last dimension"),
    ("target_scores, noise_scores", "target_scores, noise_scores.T", "one row for each pair"),
    ("return target_scores, noise_scores", "", "return two tensors"),
    (", sparse=True", "", "sparse=True"),
    ("self.v(center_words)", "self.v.weight[center_words]", "by calling a table"),
]


@pytest.mark.parametrize(("exercise", "answer", "advice"), SLIPS)
def test_each_slip_gets_its_hint(lesson, exercise, answer, advice):
    assert advice in lesson.hint(exercise, f"def {SIGNATURES[exercise]}: return {answer}")


@pytest.mark.parametrize(("old", "new", "advice"), SCORER_SLIPS)
def test_each_slip_in_the_class_gets_its_hint(lesson, old, new, advice):
    assert advice in lesson.hint("scorer", lesson.edited("scorer", old, new))


def test_every_exercise_has_slips(lesson):
    assert set(lesson.exercises) == {"scorer", *(exercise for exercise, *_ in SLIPS)}


def test_the_target_is_pulled_and_the_noise_is_pushed(lesson):
    start, *_, end = (torch.cosine_similarity(step[1:], step[:1]) for step in lesson["path"])
    assert (end - start).sign().tolist() == [1, -1, -1]


def test_a_word_is_seldom_its_own_neighbour(lesson):
    assert lesson["own_neighbour"] < 0.03


def test_trunc_normal_does_not_cut_at_two_deviations(lesson):
    assert lesson["largest"] / 0.04 > 3


def test_normalising_removes_nearly_all_of_the_untrained_loss(lesson):
    zero, constant, frequency = lesson["untrained"].values()
    assert zero - constant > 20 * (constant - frequency) > 0


def test_the_loss_falls_fast_only_while_z_falls(lesson):
    (losses, zs), *normalised = lesson["curves"].values()
    assert zs[0] == pytest.approx(2_000, rel=0.05)
    assert zs[-1] < 2
    assert np.corrcoef(losses, zs)[0, 1] > 0.9
    for others, their_zs in normalised:
        assert max(others) < losses[0] / 10
        assert max(their_zs) < 2


def test_both_kinds_of_momentum_add_up_to_the_larger_rate(lesson):
    _, ordinary, nesterov = lesson["kinds"].T.tolist()
    assert ordinary == pytest.approx([1, 0.1, 0.01, 0.001], abs=1e-6)
    assert nesterov == pytest.approx([1.1, 0.01, 0.001, 0.0001], abs=1e-6)


def test_plain_sgd_follows_nesterov(lesson):
    assert lesson["runs"]["sgd"].losses == pytest.approx(
        lesson["runs"]["nesterov"].losses, rel=0.01
    )


def test_only_dense_gradients_grow_with_the_vocabulary(lesson):
    dense, sparse = lesson["stored"].T
    assert (dense / torch.tensor(lesson["sizes"])).tolist() == pytest.approx([2 * 128 + 1] * 5)
    assert sparse.max() < 1.05 * sparse.min() < dense[-1] / 100
    assert torch.allclose(*lesson["loss_after"].T)


def test_scoring_each_center_once_gives_the_same_loss_and_gradients(lesson):
    assert lesson["rows"]["each center once"] < 0.7 * lesson["rows"]["every pair"]
    results = []
    for make in (lesson["make_model"], lesson["make_fast_model"]):
        model = make(lesson["corpus"].counts, lesson["recipe"])
        loss = model(*lesson["batch"])
        loss.backward()
        results.append([loss, *(weight.grad.to_dense() for weight in model.parameters())])
    torch.testing.assert_close(*results)


def test_the_trained_model_knows_which_words_go_together(lesson):
    assert lesson["final_loss"]["true pairs"] + 0.2 < lesson["final_loss"]["mixed pairs"]


def test_the_vectors_are_kept_for_the_next_lesson(lesson):
    path = lesson.folder / "checkpoints/lesson4-vectors.pt"
    assert w2vlab.load_vectors(path, lesson["corpus"]).words == lesson["corpus"].words


def test_tables_fit_a_phone(lesson):
    assert not lesson.wide_tables()


def test_it_runs_on_a_text_that_is_not_english(run_lesson, foreign_corpus):
    foreign = run_lesson("04", foreign_corpus)
    assert foreign["run"].corpus == foreign_corpus.name
    assert np.isfinite([*foreign["untrained"].values(), *foreign["final_loss"].values()]).all()
