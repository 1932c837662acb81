import re

import numpy as np
import pytest

import w2vlab
from w2vlab._support.word_groups import same_group_cosines

COSINE = "a @ b / np.linalg.norm(a) / np.linalg.norm(b)"
SHARED = "len(set(first) & set(second))"
COSINES = "matrix @ matrix[query] / (lengths * lengths[query])"
SLIPS = [
    ("cosine", COSINE, "a @ b", "dot product. Divide"),
    ("cosine", "(a) /", "(a) *", "brackets"),
    ("cosine", " / np.linalg.norm(b)", "", "length of b"),
    ("cosine", " / np.linalg.norm(a)", "", "length of a"),
    ("cosine", COSINE, "a @ b / (a @ a) / (b @ b)", "squared"),
    ("cosine", COSINE, "a @ b / (np.linalg.norm(a) + np.linalg.norm(b))", "Do not add"),
    ("cosine", "a @ b", "a * b", "products apart"),
    ("cosine", "a @ b", "1 - a @ b", "distance"),
    ("cosine", "a @ b", "abs(a @ b)", "sign"),
    ("top_k", "(words[i], cosines[i])", "words[i]", "with its cosine"),
    ("top_k", "(words[i], cosines[i])", "(i, cosines[i])", "ids"),
    ("top_k", '(word, "UNK")', '("UNK",)', "word itself"),
    ("top_k", '(word, "UNK")', "(word,)", "Leave out UNK"),
    ("top_k", "kept[:k]", "order[1 : k + 1]", "Leave out UNK"),
    ("top_k", "in order if", "in order[:k] if", "Leave out first"),
    ("top_k", "(-cosines)", "(cosines)", "farthest"),
    ("top_k", "kept[:k]", "kept[:k][::-1]", "nearest word first"),
    ("top_k", COSINES, "matrix @ matrix[query]", "dot products"),
    ("top_k", " * lengths[query]", "", "own row"),
    ("top_k", "lengths * ", "", "each other row"),
    ("top_k", COSINES, "-np.linalg.norm(matrix - matrix[query], axis=1)", "not the distance"),
    ("top_k", "kept[:k]]", "kept[:k] if cosines[i] > 0]", "whatever their cosine"),
    ("top_k", "kept[:k]", "kept[:2]", "whatever their cosine"),
    ("top_k", "    lengths =", "    matrix /= 2\n    lengths =", "changes matrix"),
    ("top_k", "axis=1", "axis=0", "its own length"),
    ("share_kept", SHARED, "sum(a == b for a, b in zip(first, second))", "order"),
    ("share_kept", " / len(first)", "", "a count"),
    ("share_kept", "return ", "return 100 * ", "percentage"),
    ("share_kept", "&", "-", "lost"),
    ("share_kept", "len(first)", "len({*first, *second})", "all the different"),
    ("share_kept", "len(first)", "len(second)", "not the second"),
]


@pytest.mark.parametrize(("exercise", "old", "new", "hint"), SLIPS)
def test_a_slip_is_refused_with_its_own_hint(lesson, exercise, old, new, hint):
    assert hint in lesson.hint(exercise, lesson.edited(exercise, old, new))


def test_the_main_exercise_takes_another_right_answer_and_shows_a_wrong_one(lesson):
    with_dicts = """
        def nearest_words(matrix, words, word, k):
            unit = dict(zip(words, F.normalize(torch.tensor(matrix))))
            cosines = {w: unit[w] @ unit[word] for w in words[1:] if w != word}
            return sorted(cosines.items(), key=lambda item: -item[1])[:k]
    """
    assert "Correct" in lesson.attempt("top_k", with_dicts)
    verdict = lesson.attempt("top_k", lesson.edited("top_k", '(word, "UNK")', "(word,)"))
    assert re.search(r"\['UNK', 0.96\] +≠ \['dog', 0.9231\]", verdict)


def test_the_exercise_agrees_with_the_helper(lesson):
    vectors = lesson["vectors"]
    found = lesson["nearest_words"](vectors.matrix, vectors.words, "three", 5)
    assert dict(found) == pytest.approx(dict(vectors.neighbors("three")), abs=1e-5)


def test_related_pairs_stand_out_only_without_the_shared_part(lesson):
    def medians(name):
        return np.median(lesson[name].random_pair_cosines()), np.median(
            same_group_cosines(lesson[name])
        )

    unrelated, related = medians("short")
    assert unrelated > 0.9
    assert abs(related - unrelated) < 0.05
    assert np.linalg.norm(lesson["mean"]) > 4 * np.median(lesson["centred"].lengths)
    for name in ("centred", "normalised"):
        unrelated, related = medians(name)
        assert abs(unrelated) < 0.1
        assert related > 0.25
    centred = lesson["centred"]
    assert centred.similarity("three", "four") > 0.7 > 0.4 > centred.similarity("music", "river")


def test_frequent_words_have_stable_lists_and_long_vectors(lesson):
    stays, lengths = np.transpose(list(lesson["stability"].values()))
    assert stays[0] > 0.45
    assert stays[-1] < 0.05
    assert lengths[0] > 3 * lengths[-1]
    assert "south" in dict(lesson["vectors"].neighbors("north"))


def test_the_groups_form_as_training_goes_on(lesson):
    scores = [w2vlab.group_score(vectors, "grammar") for vectors in lesson["snapshots"].values()]
    assert scores == sorted(scores)
    assert scores[0] < 3
    assert scores[-1] > 35
    assert f"group score {scores[-1]:.0f}%" in lesson.cell("maps_over_time").shown[0]["text/plain"]


def test_tsne_hides_sizes_and_distances_and_loses_neighbours(lesson):
    def ratios(points):
        groups = points.reshape(3, -1, 2)
        widths = groups.std(1).mean(1)
        gaps = np.linalg.norm(np.diff(groups.mean(1), axis=0), axis=1)
        return widths.max() / widths.min(), gaps.max() / gaps.min()

    truth, *maps = lesson["maps"].values()
    assert ratios(truth) == pytest.approx((40, 7), rel=0.2)
    assert all(max(ratios(points)) < 3 for points in maps)
    assert not np.allclose(*maps, atol=1)
    assert 0.25 < lesson["kept"] < 0.8


def test_tables_fit_a_phone(lesson):
    assert not lesson.wide_tables()


def test_it_says_whose_vectors_it_uses(lesson, tmp_path, monkeypatch, capsys):
    cell = lesson.cell("load_vectors")
    monkeypatch.chdir(tmp_path)
    exec(cell.source, dict(cell.names))
    assert "this lesson's short run" in capsys.readouterr().out
    corpus = w2vlab.load_corpus()
    matrix = np.random.default_rng(0).normal(size=(len(corpus.words), 3))
    w2vlab.save_vectors(w2vlab.WordVectors(matrix, corpus), "checkpoints/lesson4-vectors.pt")
    exec(cell.source, names := dict(cell.names))
    assert "your vectors from lesson 4" in capsys.readouterr().out
    assert names["vectors"].matrix.shape[1] == 3


def test_it_runs_on_a_text_that_is_not_english(run_lesson, foreign_corpus):
    lesson = run_lesson("05", foreign_corpus)
    assert "three, north, rock" in " ".join(lesson.cell("load_vectors").printed.split())
    assert len(lesson.cell("load_vectors").shown) == 2
