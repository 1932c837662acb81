"""The training loop, for any module whose forward(center_words, target_words) is the loss."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import nn

from w2vlab import LabError
from w2vlab._support.cores import share_cores
from w2vlab._support.curves import Run
from w2vlab._support.devices import on_device, pick_device
from w2vlab._support.progress import Progress
from w2vlab._support.rows import row_gradients
from w2vlab.corpus import Corpus
from w2vlab.pairs import pair_batches
from w2vlab.recipes import Recipe

_SMALL_MODEL = 150_000  # parameters: below this, whole gradients cost less than picking out rows


class FunctionModel(nn.Module):
    """Lets `train` take a plain function together with the layers that it uses."""

    def __init__(self, function: Callable[..., torch.Tensor], *layers: nn.Module) -> None:
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, center_words: torch.Tensor, target_words: torch.Tensor) -> torch.Tensor:
        return self.function(center_words, target_words)


def seed_everything(seed: int = 0) -> None:
    """Call this before building a model to get the same run every time.

    That holds on one computer's CPU. A GPU adds numbers in no fixed order, so its runs differ a little.
    """
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)


@torch.no_grad()
def sgd_step(parameters: Iterable[torch.Tensor], learning_rate: float) -> None:
    """Move the parameters against their gradients, and clear the gradients."""
    share_cores()
    for parameter in parameters:
        gradient, parameter.grad = parameter.grad, None
        if gradient is None:
            continue
        if gradient.is_sparse and gradient.sparse_dim() == 1:
            rows, values = gradient._indices()[0], gradient._values()
            parameter.index_add_(0, rows, values * -learning_rate)
        else:
            parameter.add_(gradient, alpha=-learning_rate)


@contextmanager
def updates(model: nn.Module, recipe: Recipe, nesterov: Any = None) -> Iterator[Callable[[], None]]:
    """Yield the function that applies one step's gradients."""
    parameters = list(model.parameters())

    if nesterov:
        yield lambda: _step_densely(nesterov, parameters)
        return
    # Momentum m adds up to a step 1 / (1 - m) times as long, but would touch every row.
    rate = recipe.learning_rate / (1 - recipe.momentum)
    if sum(map(torch.numel, parameters)) < _SMALL_MODEL:
        yield lambda: sgd_step(parameters, rate)
        return
    with row_gradients(model) as move_rows:

        def update() -> None:
            move_rows(rate)
            sgd_step(parameters, rate)  # for what the model uses whole

        yield update


def _step_densely(optimizer: torch.optim.Optimizer, parameters: list[nn.Parameter]) -> None:
    for parameter in parameters:
        if parameter.grad is not None:
            parameter.grad = parameter.grad.to_dense()
    optimizer.step()
    optimizer.zero_grad()


def train(
    model: nn.Module,
    corpus: Corpus,
    recipe: Recipe | None = None,
    *,
    seed: int = 0,
    optimizer: Literal["sgd", "nesterov"] = "sgd",
    checkpoint: str | Path | None = None,
    device: str | torch.device | None = None,
    progress: bool = True,
) -> Run:
    """Train `model` in place and return its learning curve.

    Only the rows that a batch looks up are updated, whether or not the model says `sparse=True`.
    With a `checkpoint` path, the same call goes on from where an earlier one stopped.
    In the assignment, your student id is mixed into `seed`, so that your run is your own.
    `optimizer="nesterov"` is the lecture's own: the same curve, but dense and far slower.
    """
    recipe = recipe or corpus.recipe
    device = device if isinstance(device, torch.device) else pick_device(device)
    model.to(device).train().zero_grad()
    if not list(model.parameters()):
        raise LabError("The model has no parameters. Use nn.Parameter or nn.Embedding for them.")
    if optimizer not in ("sgd", "nesterov"):
        raise LabError(f"optimizer must be 'sgd' or 'nesterov', not {optimizer!r}.")
    nesterov, rate, momentum = None, recipe.learning_rate, recipe.momentum
    if optimizer == "nesterov":
        nesterov = torch.optim.SGD(model.parameters(), rate, momentum, nesterov=momentum > 0)
    # Not the lesson: the log keeps the curve, the progress bar and the checkpoint.
    log = Progress(model, corpus, recipe, seed, nesterov, checkpoint, device)
    batches = pair_batches(
        corpus.ids, recipe.window, recipe.batch_size, shuffle=recipe.shuffle, seed=log.seed
    )
    seed_everything(log.seed + log.step)
    with log.watching(progress), updates(model, recipe, nesterov) as update:
        for center_words, target_words in log.remaining(on_device(batches, device)):
            loss = model(center_words, target_words)
            if not isinstance(loss, torch.Tensor) or loss.numel() != 1 or not loss.requires_grad:
                raise LabError(
                    "forward must return the batch's mean loss: a tensor with one number, computed "
                    "from the parameters without .item() or .detach()."
                )
            loss.backward()
            log.record(loss)
            update()
    return log.run
