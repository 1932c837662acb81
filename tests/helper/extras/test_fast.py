import numpy as np
import pytest
import torch
import torch.nn.functional as F
from support import lesson_code

from autograder.cli import main
from w2vgrade.commands.train import train_recipe
from w2vlab import LabError
from w2vlab.corpus import corpus_from_words
from w2vlab.extras import fast
from w2vlab.extras.evaluation import score_similarity
from w2vlab.extras.fast_alike import adjacent_pmi


def two_topics():
    topics = [[f"{stem}{i}" for i in range(40)] for stem in ("été", "ñu")]
    random = np.random.default_rng(0)
    return [str(word) for i in range(100) for word in random.choice(topics[i % 2], 100)]


@pytest.fixture(scope="module")
def vectors():
    return fast.train_fast(fast.load_for_fast("sample"))[0]


def test_the_fast_recipe_learns(vectors):
    assert score_similarity(vectors, "wordsim353")[0] > 0.5
    assert abs(vectors.random_pair_cosines().mean()) < 0.05


def test_lesson_7s_directions_agree_with_autograd():
    torch.manual_seed(0)
    rows, weight = torch.randn(2, fast.BATCH, 8, requires_grad=True), torch.rand(fast.BATCH)
    band, (inputs, outputs) = fast.band_weights(10), rows.view(2, -1, fast.BLOCK, 8)
    noise_scores = inputs.view(-1, fast.NOISE, 8) @ fast.borrow(outputs).mT
    real = (F.softplus(-inputs @ outputs.mT) * band).sum()
    (real + (F.softplus(noise_scores) * fast.borrow(weight).mT).sum()).backward()
    moves = lesson_code(7)["directions"](*rows.detach(), band, weight)
    assert torch.allclose(torch.stack(moves), -rows.grad, atol=1e-4)


def test_tied_directions_agree_with_autograd():
    torch.manual_seed(0)
    rows, weight = torch.randn(fast.BATCH, 8, requires_grad=True), torch.rand(fast.BATCH)
    band = fast.band_weights(10)
    fast.tied_loss(rows, band, weight, 1.5).backward()
    moves = fast.tied_directions(rows.detach(), band, weight, 1.5)
    assert torch.allclose(moves, -rows.grad, atol=1e-4)


@pytest.mark.parametrize("words", ["a b a b c a", "a a", "a b c d e f g h i j k l m n o p q r b a"])
def test_adjacent_words_get_their_positive_pmi(words):
    corpus = corpus_from_words("short", words.split() * 3)
    together = np.zeros((len(corpus.words),) * 2)
    np.add.at(together, (corpus.ids[:-1], corpus.ids[1:]), 1)
    with np.errstate(all="ignore"):
        pmi = np.log((together + together.T) * len(corpus.ids) / np.outer(*[corpus.counts] * 2))
    found, apart = adjacent_pmi(corpus).toarray(), ~np.eye(len(pmi), dtype=bool)
    assert np.allclose(found[apart], np.where(pmi > 0, pmi, 0)[apart], atol=1e-5)
    assert fast.with_likeness(torch.randn(len(pmi), 4), corpus, 0.7).isfinite().all()


def test_whitening_goes_from_centring_to_equal_variances():
    torch.manual_seed(0)
    matrix = torch.randn(500, 4) * torch.tensor([9.0, 3, 1, 1]) + 5
    assert torch.allclose(fast.whiten(matrix, 0), matrix - matrix[1:].mean(0), atol=1e-4)
    covariance = fast.whiten(matrix, 1)[1:].T.cov()
    assert torch.allclose(covariance / covariance[0, 0], torch.eye(4), atol=1e-3)
    assert fast.whiten(torch.randn(3, 16), 0.3).isfinite().all()


@pytest.mark.parametrize("native", [False, True])
def test_a_seed_repeats_its_run_in_either_precision(monkeypatch, native):
    capabilities = {"avx512_bf16": native}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities, raising=False)
    corpus, recipe = corpus_from_words("topics", two_topics()), fast.FastRecipe(embed_size=16)
    first, again, other = (
        fast.train_fast(corpus, recipe, seed=seed, device="cpu", progress=False)[0]
        for seed in (0, 0, 1)
    )
    assert np.array_equal(first.matrix, again.matrix)
    assert not np.array_equal(first.matrix, other.matrix)
    assert all(word.startswith("ñu") for word, _ in first.neighbors("ñu3"))


@pytest.mark.parametrize("effort", [0.25, 1, 3, 4, 10])
def test_effort_is_a_multiple_of_the_default_work(effort):
    recipe = fast.recipe_for_effort(effort)
    assert recipe.effort * recipe.embed_size == effort * fast.FAST.embed_size
    assert (recipe == fast.FAST) == (effort == 1)


@pytest.mark.parametrize(
    ("recipe", "effort"),
    [("fast", 0), ("fast", -1), ("fast", float("nan")), ("fast", float("inf")), ("lecture", 2)],
)
def test_a_bad_effort_is_refused_before_any_work(tmp_path, recipe, effort):
    with pytest.raises(LabError, match="effort"):
        train_recipe(recipe, "no such file", tmp_path / "o", 0, None, effort)
    assert not (tmp_path / "o").exists()


def test_effort_reaches_the_fast_recipe(tmp_path):
    (tmp_path / "a.txt").write_text(" ".join(two_topics()), encoding="utf-8")
    train_recipe("fast", f"{tmp_path}/a.txt", tmp_path, 0, None, effort=4, device="cpu")
    assert (tmp_path / "vectors.bin").read_bytes().startswith(b"80 256\n")
    # Twice as wide and twice as long: 2 x 100,000 words in batches of 2,048.
    assert (tmp_path / "curve.csv").read_text().splitlines()[-1].startswith("98,")


@pytest.mark.parametrize("recipe", ["lecture", "fast"])
def test_the_train_command_on_a_short_text_with_accents(tmp_path, recipe):
    (tmp_path / "a.txt").write_text(" ".join(two_topics()), encoding="utf-8")
    assert (
        main(
            ["train", "--recipe", recipe, "--corpus", f"{tmp_path}/a.txt", "--out", f"{tmp_path}/o"]
        )
        == 0
    )
    gensim = pytest.importorskip("gensim")
    loaded = gensim.models.KeyedVectors.load_word2vec_format(
        tmp_path / "o/vectors.bin", binary=True
    )
    assert all(word.startswith("été") for word, _ in loaded.most_similar("été3", topn=5))
    lines = (tmp_path / "o/curve.csv").read_text().splitlines()
    assert lines[0] == "step,loss"
    assert len(lines) == 41
