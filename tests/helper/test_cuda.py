"""Training on a card. The tests that need one run wherever CUDA is present."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from support import class_from

import w2vlab
from w2vgrade.word2vec.reference import build_model
from w2vgrade.word2vec.samplers import PLAIN, edit
from w2vlab._support.devices import on_device
from w2vlab.extras import fast

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA here")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]
BUFFERED = edit(
    {", self.p = num_sampled, noise_dist": " = num_sampled; self.register_buffer('p', noise_dist)"},
    PLAIN,
)


def test_batches_that_are_copied_together_are_all_there(corpus):
    batches = list(islice(w2vlab.pair_batches(corpus.ids, 2, 8), 501))
    moved = list(on_device(iter(batches), torch.device("meta")))
    assert [(c.shape, t.shape, c.is_meta) for c, t in moved] == [((8,), (8,), True)] * 501


@pytest.mark.parametrize("device", DEVICES)
def test_blocks_made_on_a_device_are_runs_of_the_subsampled_text(device):
    ids, keep = np.arange(50_000, dtype=np.int32), np.tile(np.float32([0, 1, 1, 0.5]), 12_500)
    batches = fast.block_batches_on(torch.device(device), ids, keep, 0)
    words = torch.stack(list(islice(batches, 14))).cpu()
    assert words.unique().numel() == 14 * fast.BATCH
    assert (words % 4).flatten().bincount().div(words.numel()).tolist() == pytest.approx(
        [0, 0.4, 0.4, 0.2], abs=0.01
    )
    steps = words.view(-1, fast.BLOCK).diff()
    assert ((steps > 0) & (steps <= 3)).float().mean() > 0.99


@needs_cuda
def test_both_recipes_learn_on_the_card_as_on_the_cpu(corpus, tmp_path):
    recipe, ends = replace(corpus.recipe, steps=600), {}
    for device in ("cpu", "cuda"):
        model = build_model(class_from(BUFFERED), corpus, 0)
        run = w2vlab.train(model, corpus, recipe, device=device, checkpoint=tmp_path / device)
        ends[device] = run.losses[-1], fast.train_fast(corpus, device=device)[1].losses[-1]
    assert ends["cuda"] == pytest.approx(ends["cpu"], rel=0.1)
    noise = w2vlab.draw_noise(w2vlab.noise_distribution(corpus.counts).cuda(), 20)
    assert (noise.is_cuda, noise.unique().numel()) == (True, 20)
    w2vlab.check_model(class_from(BUFFERED))
