import numpy as np
import pytest

from w2vlab.extras import fast
from w2vlab.extras.evaluation import overall, score_analogies, score_similarity
from w2vlab.extras.export import save_projector, save_word2vec

KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
datapath = pytest.importorskip("gensim.test.utils").datapath


@pytest.fixture(scope="module")
def vectors():
    return fast.train_fast(fast.load_for_fast("sample"))[0]


def test_scores_and_analogies_agree_with_gensim(vectors, tmp_path):
    save_word2vec(vectors, tmp_path / "v.bin")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    _, sections = theirs.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)
    kinds = score_analogies(vectors)
    assert [(k.right, k.asked - k.right) for k in kinds] == [
        (len(section["correct"]), len(section["incorrect"])) for section in sections[:-1]
    ]
    assert sum(kind.syntactic for kind in kinds) == 9
    assert overall(kinds).accuracy > 0
    for name, file in [("wordsim353", "wordsim353.tsv"), ("simlex999", "simlex999.txt")]:
        assert score_similarity(vectors, name)[0] == pytest.approx(
            theirs.evaluate_word_pairs(datapath(file))[1][0], abs=1e-4
        )
    expected = theirs.most_similar(["king", "woman"], ["man"], topn=5)
    assert [w for w, _ in vectors.analogy("king", "man", "woman")] == [w for w, _ in expected]


def test_text_and_projector_exports(vectors, tmp_path):
    save_word2vec(vectors, tmp_path / "v.txt", binary=False)
    assert (
        KeyedVectors.load_word2vec_format(tmp_path / "v.txt").vectors == vectors.matrix[1:]
    ).all()
    save_projector(vectors, tmp_path, count=50)
    assert (tmp_path / "metadata.tsv").read_text().split() == vectors.words[1:51]
    assert np.loadtxt(tmp_path / "vectors.tsv") == pytest.approx(vectors.matrix[1:51], abs=1e-4)
