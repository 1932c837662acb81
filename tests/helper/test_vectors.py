import numpy as np
import pytest

from w2vlab import LabError
from w2vlab.extras import fast
from w2vlab.vectors import WordVectors


@pytest.fixture(scope="module")
def vectors():
    return fast.train_fast(fast.load_for_fast("sample"))[0]


def test_neighbors_leave_out_the_query_and_unk(corpus):
    matrix = np.random.default_rng(0).normal(size=(500, 8))
    matrix[0] = matrix[7] = matrix[9] = matrix[1]
    found = WordVectors(matrix, corpus).neighbors(" The", 2)
    assert {word for word, _ in found} == {corpus.words[7], corpus.words[9]}


def test_an_unknown_word_gets_close_spellings(vectors):
    with pytest.raises(LabError, match="Close spellings: france"):
        vectors.neighbors("frannce")
