"""A look-up costs only its rows, however it is spelled, and no number changes."""

import copy
from contextlib import nullcontext

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

import w2vlab
from w2vlab._support.rows import row_gradients

IDS = torch.tensor([3, 1, 3, 0])
# Each spelling, and whether one's own loop gets a sparse gradient for it too.
ROWS = {
    "table[IDS]": True,
    "table[IDS, :]": True,
    "table[IDS, 1]": True,
    "table[IDS, None, :2]": True,
    "table[IDS.view(2, 2)]": True,
    "table[IDS.view(2, 2), ..., 1:]": True,
    "table[IDS[0]]": True,
    "table[IDS.tolist()]": True,
    "table[IDS.numpy()]": True,
    "table[IDS.int()]": True,
    "table.index_select(0, IDS)": True,
    "torch.index_select(table, dim=-2, index=IDS)": True,
    "table.gather(0, IDS[:, None].repeat(1, 5))": True,
    "F.embedding(IDS, table)": True,
    "F.embedding(IDS, table, sparse=True)": True,
    "F.embedding(IDS, table, padding_idx=3)": True,
    "F.embedding(IDS, table, max_norm=1.0)": True,
    "F.embedding_bag(IDS.view(2, 2), table)": True,
    "table.T[:, IDS.view(2, 2)]": True,
    "table[:, IDS]": False,
    "table.t()[IDS.view(2, 2)]": False,
    "F.embedding(IDS, table.T)": False,
    "bias[IDS]": False,
}
WHOLE = [
    "table[IDS] @ table.T",
    "table[-IDS]",
    "table[IDS, IDS]",
    "table[bias > 0]",
    "table[1:3]",
    "table.gather(0, IDS.new_tensor([[0, 1, 2, 3, 4]]))",
    "F.embedding(IDS, table, scale_grad_by_freq=True)",
    "table[IDS].relu_()",
    "table[IDS].add_(1)",
]


def stepped(code, way):
    torch.manual_seed(0)
    model = nn.ParameterDict({"table": torch.randn(6, 5), "bias": torch.randn(6)})
    model = w2vlab.make_sparse(model) if way == "own loop" else model
    with row_gradients(model) if way == "train" else nullcontext(lambda rate: None) as move_rows:
        found = eval(code, {"IDS": IDS, "F": F, "torch": torch, **model}).clone()
        (found * torch.randn(found.shape)).sin().sum().backward()
        is_dense = any(p.grad is not None and not p.grad.is_sparse for p in model.parameters())
        move_rows(0.5)
    w2vlab.sgd_step(model.parameters(), 0.5)
    return is_dense, [found, *model.parameters()]


@pytest.mark.parametrize("way", ["train", "own loop"])
@pytest.mark.parametrize("code", [*ROWS, *WHOLE])
def test_a_step_is_the_same_and_touches_only_the_rows(code, way):
    is_dense, ours = stepped(code, way)
    for mine, usual in zip(ours, stepped(code, "torch")[1], strict=True):
        assert np.asarray(mine.detach()) == pytest.approx(np.asarray(usual.detach()), abs=1e-6)
    if code in ROWS:
        assert is_dense == (way == "own loop" and not ROWS[code])


def test_a_model_stays_an_ordinary_one(tmp_path):
    model = nn.Embedding(6, 5)
    with row_gradients(model):
        pass
    assert type(model.weight) is nn.Parameter
    w2vlab.make_sparse(model).double()
    torch.save(model.state_dict(), tmp_path / "weights.pt")
    copy.deepcopy(model).load_state_dict(torch.load(tmp_path / "weights.pt", weights_only=True))
    before, optimizer = model.weight.detach().clone(), torch.optim.SGD(model.parameters(), 1.0)
    model(IDS).sum().backward()
    assert model.weight.grad.is_sparse
    optimizer.step()
    assert (before - model.weight)[:, 0].tolist() == pytest.approx([1, 1, 0, 2, 0, 0])
