import itertools

import ipywidgets
import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from support import lesson_code

from autograder.cli import main
from w2vlab import LabError, fast
from w2vlab.checks import check
from w2vlab.evaluation import score_analogies, score_vectors
from w2vlab.explorer import explore, neighbor_map
from w2vlab.export import save_projector, save_word2vec
from w2vlab.plots import tsne_figure
from w2vlab.vectors import WordVectors


@pytest.fixture(scope="module")
def vectors():
    return fast.train_fast(fast.load_for_fast("sample"))[0]


def test_the_fast_recipe_learns(vectors):
    assert score_vectors(vectors)["wordsim353"] > 0.3
    assert abs(vectors.random_pair_cosines().mean()) < 0.05


def test_neighbors_leave_out_the_query_and_unk(corpus):
    matrix = np.random.default_rng(0).normal(size=(500, 8))
    matrix[0] = matrix[7] = matrix[9] = matrix[1]
    found = WordVectors(matrix, corpus).neighbors(" The", 2)
    assert {word for word, _ in found} == {corpus.words[7], corpus.words[9]}


def test_an_unknown_word_gets_close_spellings(vectors):
    with pytest.raises(LabError, match="Close spellings: france"):
        vectors.neighbors("frannce")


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


def test_block_directions_agree_with_autograd_and_lesson_7():
    torch.manual_seed(0)
    rows, weight = torch.randn(2, fast.BATCH, 8, requires_grad=True), torch.rand(fast.BATCH)
    band, moves = fast.band_weights(10), torch.empty(2, fast.BATCH, 8)
    fast.block_loss(rows, band, weight).backward()
    fast.block_directions(rows.detach(), band, weight, moves)
    assert torch.allclose(moves, -rows.grad, atol=1e-4)
    lesson = lesson_code(7)["directions"](*rows.detach(), band, weight)
    assert torch.allclose(moves, torch.stack(lesson), atol=1e-4)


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


@pytest.mark.parametrize("recipe", ["lecture", "fast"])
def test_the_train_command_on_a_short_text_with_accents(tmp_path, recipe):
    topics = [[f"{stem}{i}" for i in range(40)] for stem in ("été", "ñu")]
    random = np.random.default_rng(0)
    words = [word for i in range(100) for word in random.choice(topics[i % 2], 100)]
    (tmp_path / "a.txt").write_text(" ".join(words), encoding="utf-8")
    assert (
        main(
            ["train", "--recipe", recipe, "--corpus", f"{tmp_path}/a.txt", "--out", f"{tmp_path}/o"]
        )
        == 0
    )
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "o/vectors.bin", binary=True)
    assert all(word.startswith("été") for word, _ in loaded.most_similar("été3", topn=5))
    lines = (tmp_path / "o/curve.csv").read_text().splitlines()
    assert lines[0] == "step,loss" and len(lines) == 41


def test_tsne_labels_do_not_overlap(vectors):
    figure = tsne_figure(vectors)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 400 and "corpus: sample" in figure.axes[0].get_title()
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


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


def unanswered():
    raise NotImplementedError


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (lambda: torch.tensor([1.0, 2.0]), "Correct"),
        (lambda: (1, 2.5), "largest difference: 0.5"),
        (lambda: [2, 1], "Hint: reversed"),
        (lambda: [[1, 2]], "shape is (1, 2)"),
        (lambda: [1, float("nan")], "Not yet"),
        (lambda: None, "returned None"),
        (lambda: 1 / 0, "ZeroDivisionError"),
        (unanswered, "Not answered"),
    ],
)
def test_exercise_checks_say_what_is_wrong_and_never_raise(capsys, answer, verdict):
    check(answer, [1, 2], hints=[([2, 1], "reversed")])
    assert verdict in capsys.readouterr().out
