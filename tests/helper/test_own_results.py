"""The record_* calls take what a student would pass, or say what to pass."""

import numpy as np
import pytest
import torch
from matplotlib import pyplot

import w2vlab
from w2vlab import LabError, own_results
from w2vlab._support.curves import Run


@pytest.fixture(scope="module")
def vectors():
    corpus = w2vlab.load_corpus("sample")
    return w2vlab.WordVectors(np.random.default_rng(0).normal(size=(len(corpus.words), 8)), corpus)


@pytest.fixture
def saved(monkeypatch):
    results = []
    for name in ("show", "show_output"):
        monkeypatch.setattr(own_results, name, lambda *shown: results.append(shown[-1]))
    return results


def test_neighbours_in_any_natural_form(vectors, saved):
    pairs = vectors.neighbors("two")
    words, cosines = zip(*pairs, strict=True)
    ids = [vectors.id_of(word) for word in words]
    row = torch.zeros(len(vectors.words)).index_put((torch.tensor(ids),), torch.tensor(cosines))
    forms = [
        words,
        pairs,
        dict(pairs),
        [(c, w) for w, c in pairs],
        ", ".join(words),
        ids,
        row.topk(5),
    ]
    forms += [
        np.array(ids),
        torch.tensor([ids]),
        list(torch.tensor(ids)),
        zip(ids, cosines, strict=True),
    ]
    for form in forms:
        w2vlab.record_neighbors(vectors, "two", form)
    w2vlab.record_neighbors(vectors, vectors.id_of("two"), ids)
    assert {(r["word"], *r["nearest"], r["by_cosine"]) for r in saved} == {("two", *words, True)}


@pytest.mark.parametrize(
    "form", [lambda f, a: f, lambda f, a: a, lambda f, a: (f, a), lambda f, a: pyplot]
)
def test_a_map_in_any_natural_form(vectors, saved, form):
    figure, axes = pyplot.subplots()
    axes.annotate("two", (0, 0))
    w2vlab.record_map(form(figure, axes), vectors)
    assert saved[0]["words"] == 1


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (lambda v: w2vlab.record_neighbors(v, "two", [0.9, 0.8]), "words or their ids"),
        (lambda v: w2vlab.record_neighbors(v, "two", None), "a list of the nearest"),
        (lambda v: w2vlab.record_neighbors("two", v, ["one"]), "WordVectors"),
        (lambda v: w2vlab.record_neighbors(v, ["one", "six", "ten"], "two"), "one word first"),
        (lambda v: w2vlab.record_map(None, v), "in place of plt.show"),
        (lambda v: w2vlab.record_map(pyplot, v.matrix), "WordVectors"),
        (lambda v: w2vlab.record_curve(Run("sample"), None, None), "plot_curve"),
        (lambda v: w2vlab.record_curve([1.0], v, None), "in this order"),
    ],
)
def test_anything_else_is_told_what_to_pass(vectors, call, told):
    with pytest.raises(LabError, match=told):
        call(vectors)


def test_too_little_for_the_report_is_said_at_once(vectors, capsys):
    w2vlab.record_neighbors(vectors, "two", vectors.neighbors("two", 3))
    w2vlab.record_map(pyplot.subplots(), vectors)
    printed = capsys.readouterr().out
    assert ("needs 5 neighbours" in printed, "report needs 50" in printed) == (True, True)
