import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from support import lesson_code

from autograder.cli import main
from w2vlab.extras import fast
from w2vlab.extras.evaluation import score_vectors


@pytest.fixture(scope="module")
def vectors():
    return fast.train_fast(fast.load_for_fast("sample"))[0]


def test_the_fast_recipe_learns(vectors):
    assert score_vectors(vectors)["wordsim353"] > 0.3
    assert abs(vectors.random_pair_cosines().mean()) < 0.05


def test_block_directions_agree_with_autograd_and_lesson_7():
    torch.manual_seed(0)
    rows, weight = torch.randn(2, fast.BATCH, 8, requires_grad=True), torch.rand(fast.BATCH)
    band, moves = fast.band_weights(10), torch.empty(2, fast.BATCH, 8)
    fast.block_loss(rows, band, weight).backward()
    fast.block_directions(rows.detach(), band, weight, moves)
    assert torch.allclose(moves, -rows.grad, atol=1e-4)
    lesson = lesson_code(7)["directions"](*rows.detach(), band, weight)
    assert torch.allclose(moves, torch.stack(lesson), atol=1e-4)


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
