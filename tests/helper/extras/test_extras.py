import ipywidgets
import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from support import lesson_code

from w2vlab import LabError
from w2vlab.extras import fast
from w2vlab.extras.evaluation import score_analogies, score_vectors
from w2vlab.extras.explorer import explore, neighbor_map
from w2vlab.extras.export import save_projector, save_word2vec


@pytest.fixture(scope="module")
def vectors():
    return fast.train_fast(fast.load_for_fast("sample"))[0]


def test_scores_and_analogies_agree_with_gensim(vectors, tmp_path):
    save_word2vec(vectors, tmp_path / "v.bin")
    theirs, ours = (
        KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True),
        score_vectors(vectors),
    )
    _, sections = theirs.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)
    kinds = score_analogies(vectors)
    assert [(k.right, k.asked - k.right) for k in kinds] == [
        (len(section["correct"]), len(section["incorrect"])) for section in sections[:-1]
    ]
    assert sum(kind.syntactic for kind in kinds) == 9 and ours["analogy"] > 0
    for name, file in [("wordsim353", "wordsim353.tsv"), ("simlex999", "simlex999.txt")]:
        assert ours[name] == pytest.approx(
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


def test_lesson_6s_tree_is_a_distribution_and_windows_stay_in_a_story():
    lesson = lesson_code(6)
    layer = lesson["HierarchicalSoftmax"](np.array([0, 50, 20, 15, 10, 4]))
    torch.nn.init.normal_(layer.table.weight, std=0.3)
    h = torch.randn(1, 60)
    assert sum((-layer(h, torch.tensor([w]))).exp().item() for w in range(6)) == pytest.approx(
        1, 1e-5
    )
    windows = lesson["story_windows"](["aaaaaa", "bb", "bbxbbb"], {"a": 1, "b": 2})
    assert windows.tolist() == [[1] * 5, [1] * 5, [2] * 5]


def test_the_explorer_reads_words_and_analogies(vectors):
    best = vectors.analogy("king", "man", "woman")[0][0]
    for query in ("King - man + woman", "king+woman−man"):
        assert neighbor_map(vectors, query).data[0].hovertext[0].startswith(f"{best}: cosine")
    with pytest.raises(LabError, match="Type one word"):
        neighbor_map(vectors, "king man")


def test_the_explorer_draws_without_capturing_output(vectors, monkeypatch):
    # Captured output makes nbclient answer the kernel mid-cell, which can hang `make site`.
    area, box = ipywidgets.Output(), ipywidgets.Text("france")
    monkeypatch.setattr(ipywidgets, "Output", lambda: area)
    monkeypatch.setattr(ipywidgets, "Text", lambda *_, **__: box)
    monkeypatch.setattr("plotly.io.renderers.default", "plotly_mimetype")
    explore(vectors, "france")
    assert "france →" in str(area.outputs)
    box.value = "frannce"
    assert "Close spellings" in str(area.outputs)
