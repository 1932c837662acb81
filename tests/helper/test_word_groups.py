import numpy as np
import pytest

from w2vlab import WordVectors, group_score, known_words
from w2vlab._support.word_groups import GROUPS, same_group_cosines
from w2vlab.corpus import corpus_from_words


def one_direction_for_each(groups):
    corpus = corpus_from_words("toy", [word for group in groups for word in group])
    rows = [np.eye(len(groups))[n] for n, group in enumerate(groups) for _ in group]
    return WordVectors(np.array([rows[0], *rows]), corpus)  # UNK lies in the first group


def test_no_word_is_in_two_groups():
    words = [word for kind in GROUPS.values() for group in kind.values() for word in group]
    assert len(words) == len(set(words))


def test_perfect_groups_score_100_and_random_vectors_near_0():
    vectors = one_direction_for_each(list(GROUPS["topic"].values()))
    assert group_score(vectors, "topic") == 100
    assert same_group_cosines(vectors) == pytest.approx(1)
    corpus = corpus_from_words("toy", vectors.words[1:])
    random = np.random.default_rng(0).normal(size=vectors.matrix.shape)
    assert group_score(WordVectors(random, corpus), "topic") < 10


def test_single_letters_do_not_make_a_text_english():
    vectors = one_direction_for_each([GROUPS["grammar"]["letters"], ["le", "la", "les", "un"]])
    assert np.isnan(group_score(vectors, "grammar"))
    assert not len(same_group_cosines(vectors))


def test_skipped_words_are_named_once(capsys):
    vectors = one_direction_for_each([["cat", "dog"]])
    assert known_words(vectors, "yak cat yak emu") == ["cat"]
    assert " ".join(capsys.readouterr().out.split()).endswith("of toy: yak, emu.")
    assert known_words(vectors, ["dog"]) == ["dog"]
    assert not capsys.readouterr().out
