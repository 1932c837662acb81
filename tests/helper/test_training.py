import os
import signal
from collections import Counter
from dataclasses import replace
from itertools import groupby

import nbclient
import nbformat
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import class_from, lesson_code

from autograder.course.sources import assignment
from w2vgrade.shared.handout import defined_in
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.reference import build_model, reference_class, solution_in
from w2vgrade.word2vec.samplers import PLAIN
from w2vlab import LabError
from w2vlab._support.checkpoints import load_checkpoint, save_checkpoint
from w2vlab.noise import draw_noise
from w2vlab.pairs import pair_batches
from w2vlab.training import train

LESSON_2 = lesson_code(2)


@pytest.fixture
def short(corpus):
    return replace(corpus.recipe, steps=60, report_every=25)


def all_pairs(*arguments, **options):
    batches = pair_batches(*arguments, **options)
    return [pair for c, t in batches for pair in zip(c.tolist(), t.tolist(), strict=True)]


@given(st.integers(2, 40), st.integers(1, 9), st.integers(1, 3), st.booleans())
def test_batches_hold_lesson_2s_pairs_for_each_epoch(length, batch_size, epochs, shuffle):
    expected = LESSON_2["skip_gram_pairs"](list(range(length)), 1) * epochs
    found = all_pairs(np.arange(length), 1, batch_size, epochs, shuffle)
    assert sorted(found) == sorted(expected) if shuffle else found == expected


def test_the_window_is_random_and_crosses_internal_chunks():
    length = 70_000
    offsets = Counter(t - c for c, t in all_pairs(np.arange(length), 4, 4_096, epochs=1))
    assert offsets[1] == offsets[-1] == length - 1
    assert [offsets[d] / length for d in (2, 3, 4, 5)] == pytest.approx(
        [0.75, 0.5, 0.25, 0], abs=0.01
    )


def test_draw_noise_matches_multinomial_even_when_one_word_dominates():
    torch.manual_seed(0)
    chances = torch.tensor([0.8, 0.1, 0.0, 0.05, 0.03, 0.02])
    ours = torch.stack([draw_noise(chances, 3) for _ in range(5_000)])
    theirs = torch.multinomial(chances.expand(5_000, -1), 3)
    assert all(len(set(row)) == 3 for row in ours.tolist())
    assert (ours.flatten().bincount() - theirs.flatten().bincount()).abs().max() < 200


def test_nesterov_and_plain_sgd_give_the_same_curve(course, corpus):
    recipe, model_class = (
        replace(corpus.recipe, steps=1_500, report_every=250),
        reference_class(assignment(course)),
    )
    sgd, nesterov = (
        train(build_model(model_class, corpus, 0), corpus, recipe, optimizer=name).losses
        for name in ("sgd", "nesterov")
    )
    assert sgd == pytest.approx(nesterov, rel=0.01)
    assert sgd[-1] < sgd[0] / 2


def test_lesson_4s_layers_agree_with_the_solution(course, corpus, short):
    lesson = lesson_code(4)["make_model"](corpus.counts, short)
    source = solution_in(assignment(course))
    for distinct, with_replacement in [
        ("-torch.expm1(-num_sampled * noise_dist)", "num_sampled * noise_dist"),
        ("self.noise_dist, self.num_sampled)", "self.noise_dist, self.num_sampled, True)"),
    ]:
        source = source.replace(distinct, with_replacement)
    solution = build_model(defined_in(source, "Word2Vec"), corpus, 0)
    for ours, theirs in zip(lesson.parameters(), solution.parameters(), strict=True):
        ours.data.copy_(theirs.data)
    one_step = replace(short, steps=1)  # over many steps, rounding errors grow
    ours, theirs = (train(model, corpus, one_step).losses for model in (lesson, solution))
    assert ours == pytest.approx(theirs, 1e-5)
    torch.testing.assert_close(list(lesson.parameters()), list(solution.parameters()))


@pytest.mark.parametrize("optimizer", ["sgd", "nesterov"])
def test_an_interrupted_run_resumes_exactly(corpus, short, tmp_path, optimizer):
    def fresh():
        return build_model(class_from(PLAIN), corpus, 0)

    options, calls = {"optimizer": optimizer, "checkpoint": tmp_path / "run.pt"}, []

    def interrupt_at_33(*_):
        calls.append(1)
        if len(calls) == 33:
            os.kill(os.getpid(), signal.SIGINT)

    model = fresh()
    model.register_forward_hook(interrupt_at_33)
    with pytest.raises(KeyboardInterrupt, match="step 33"):
        train(model, corpus, short, **options)
    whole = train(fresh(), corpus, short, optimizer=optimizer)
    assert whole.steps == [25, 50, 60]
    assert train(fresh(), corpus, short, **options) == whole


def test_a_changed_class_does_not_resume_and_the_old_run_is_kept(corpus, short, tmp_path, capsys):
    answers = (PLAIN, MISTAKES["no correction"].answer)
    runs = [
        train(build_model(class_from(a), corpus, 0), corpus, short, checkpoint=tmp_path / "run.pt")
        for a in answers
    ]
    assert runs[0] != runs[1]
    assert "The model changed" in capsys.readouterr().out
    assert load_checkpoint(tmp_path / "run.previous.pt")["run"]["losses"] == runs[0].losses


@pytest.mark.parametrize(
    ("name", "message"), [("loss negated", "NaN"), ("no reduction", "one number")]
)
def test_a_broken_loss_stops_with_advice(corpus, name, message):
    with pytest.raises(LabError, match=message):
        train(build_model(class_from(MISTAKES[name].answer), corpus, 0), corpus)


def test_slow_dense_gradients_are_named_at_once(corpus, short, monkeypatch, capsys):
    monkeypatch.setattr("w2vlab._support.progress.ADVISE_AFTER_SECONDS", 0)
    monkeypatch.setattr("w2vlab._support.progress.SLOW_RUN_SECONDS", 0)
    whole = PLAIN.replace("h @ self.u[noise].T", "(h @ self.u.T)[:, noise]")
    wide = class_from(whole)(500, 2_048, 4, torch.ones(500) / 500)
    train(wide, corpus, replace(short, steps=3))
    assert capsys.readouterr().out.count("the batch's rows of u, as in") == 1


def test_checkpoints_run_no_code_and_carry_a_version(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    save_checkpoint(tmp_path / "trap.pt", weights=Trap())
    with pytest.raises(LabError, match="not a w2vlab checkpoint"):
        load_checkpoint(tmp_path / "trap.pt")
    assert not (tmp_path / "ran").exists()
    torch.save({"format_version": 2}, tmp_path / "new.pt")
    with pytest.raises(LabError, match="newer"):
        load_checkpoint(tmp_path / "new.pt")
    torch.save({"format_version": 1, "words": ["é"]}, tmp_path / "first.pt")
    assert load_checkpoint(tmp_path / "first.pt") == {"words": ["é"]}


def test_a_notebook_shows_one_progress_bar():
    cell = """
import dataclasses, torch, w2vlab
layer, corpus = torch.nn.Embedding(60, 2), w2vlab.load_corpus("sample", 60)
model = w2vlab.FunctionModel(lambda centers, _: layer(centers).square().mean(), layer)
run = w2vlab.train(model, corpus, dataclasses.replace(corpus.recipe, steps=3))
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    outputs = nbclient.execute(notebook, coalesce_streams=False).cells[0].outputs
    # Jupyter joins neighbouring pieces of text, and a picture between them would cut the bar in two.
    assert [kind for kind, _ in groupby(o.output_type for o in outputs)] == [
        "display_data",
        "stream",
    ]
