"""The training loop, for any module whose forward(center_words, target_words) is the loss."""

import math
import random
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import nn

from w2vlab import LabError
from w2vlab._support.curves import Run
from w2vlab._support.devices import pick_device
from w2vlab._support.progress import Progress
from w2vlab.corpus import Corpus
from w2vlab.pairs import pair_batches
from w2vlab.recipes import Recipe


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
    for parameter in parameters:
        gradient, parameter.grad = parameter.grad, None
        if gradient is None:
            continue
        if gradient.is_sparse and gradient.sparse_dim() == 1:
            rows, values = gradient._indices()[0], gradient._values()
            parameter.index_add_(0, rows, values * -learning_rate)
        else:
            parameter.add_(gradient, alpha=-learning_rate)


def make_update(model: nn.Module, recipe: Recipe, optimizer: str) -> tuple[Callable, Any]:
    """A function that applies the gradients, and the torch optimizer behind it, if any."""
    parameters = list(model.parameters())
    if not parameters:
        raise LabError("The model has no parameters. Use nn.Parameter or nn.Embedding for them.")
    if optimizer == "sgd":
        # Momentum m adds up to a step 1 / (1 - m) times as long, but would touch every row.
        return lambda: sgd_step(parameters, recipe.learning_rate / (1 - recipe.momentum)), None
    if optimizer != "nesterov":
        raise LabError(f"optimizer must be 'sgd' or 'nesterov', not {optimizer!r}.")
    nesterov = torch.optim.SGD(
        parameters, recipe.learning_rate, recipe.momentum, nesterov=recipe.momentum > 0
    )

    def update() -> None:
        for parameter in parameters:
            if parameter.grad is not None:
                parameter.grad = parameter.grad.to_dense()
        nesterov.step()
        nesterov.zero_grad()

    return update, nesterov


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

    With a `checkpoint` path, the same call goes on from where an earlier one stopped.
    In the assignment, your student id is mixed into `seed`, so that your run is your own.
    `optimizer="nesterov"` is the lecture's own: the same curve, but dense and far slower.
    """
    recipe = recipe or corpus.recipe
    device = device if isinstance(device, torch.device) else pick_device(device)
    model.to(device).train().zero_grad()
    update, nesterov = make_update(model, recipe, optimizer)
    # Not the lesson: the log keeps the curve, the progress bar and the checkpoint.
    log = Progress(model, corpus, recipe, seed, nesterov, checkpoint, device)
    batches = pair_batches(
        corpus.ids, recipe.window, recipe.batch_size, shuffle=recipe.shuffle, seed=log.seed
    )
    seed_everything(log.seed + log.step)
    with log.watching(progress):
        for center_words, target_words in log.remaining(batches):
            loss = model(center_words.to(device), target_words.to(device))
            _check(loss, log.step)
            loss.backward()
            log.record(loss.item())
            update()
    return log.run


def _check(loss: object, step: int) -> None:
    if not isinstance(loss, torch.Tensor) or loss.numel() != 1 or not loss.requires_grad:
        raise LabError(
            "forward must return the batch's mean loss: a tensor with one number, computed "
            "from the parameters without .item() or .detach()."
        )
    if not math.isfinite(value := loss.item()):
        raise LabError(
            f"Training stopped at step {step:,}: the loss is {value} (NaN or infinite). Usual "
            "causes: log(sigmoid(x)) in place of F.logsigmoid(x), a sum over the batch in place "
            "of the mean, or too high a learning rate. Build the model again after the fix."
        )
