"""The training loop, for any module whose forward(center_words, target_words) is the loss."""

import itertools
import math
import random
import signal
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from w2vlab import LabError
from w2vlab._support.checkpoints import code_fingerprint, load_checkpoint, save_checkpoint
from w2vlab.corpus import Corpus
from w2vlab.pairs import pair_batches
from w2vlab.plots import LiveCurve
from w2vlab.recipes import Recipe

SAVE_EVERY_SECONDS = 60
ADVISE_AFTER_SECONDS = 3
SLOW_RUN_SECONDS = 1_800


@dataclass
class Run:
    """A learning curve: losses[i] is the mean loss of the steps that end at steps[i]."""

    corpus: str
    steps: list[int] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)

    def __repr__(self) -> str:
        end = f"loss {self.losses[-1]:.2f} at step {self.steps[-1]:,}" if self.steps else "empty"
        return f"Run on {self.corpus}: {end}"


class FunctionModel(nn.Module):
    """Lets `train` take a plain function together with the layers that it uses."""

    def __init__(self, function: Callable[..., torch.Tensor], *layers: nn.Module) -> None:
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, center_words: torch.Tensor, target_words: torch.Tensor) -> torch.Tensor:
        return self.function(center_words, target_words)


def seed_everything(seed: int = 0) -> None:
    """Call this before building a model to get the same run every time."""
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)


def pick_device() -> torch.device:
    """An NVIDIA GPU, or else an Apple GPU that can do sparse gradients, or else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    if torch.backends.mps.is_available():
        with suppress(RuntimeError, NotImplementedError):
            table, row = nn.Embedding(2, 2, sparse=True).to("mps"), torch.tensor([0]).to("mps")
            (table(row) + table(row)).sum().backward()
            sgd_step(table.parameters(), 1.0)
            return torch.device("mps")
    return torch.device("cpu")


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
    `optimizer="nesterov"` is the lecture's own: the same curve, but dense and far slower.
    """
    recipe = recipe or corpus.recipe
    device = device or pick_device()
    model.to(device).train().zero_grad()
    update, nesterov = make_update(model, recipe, optimizer)
    seed_everything(seed)
    run, done, recent = Run(corpus.name), 0, []
    identity = {
        "model": code_fingerprint(model),
        "corpus": zlib.crc32(corpus.counts.tobytes()),
        "recipe": asdict(recipe) | {"steps": None},  # asking for more steps continues a run
        "optimizer": optimizer,
        "seed": seed,
    }
    if checkpoint and (saved := _resumable(Path(checkpoint), identity, recipe.steps)):
        model.load_state_dict(saved.pop("weights"))
        if nesterov:
            nesterov.load_state_dict(saved["momentum"])
        run, done, recent = Run(**saved["run"]), saved["step"], saved["recent"]
        seed_everything(seed + done)
        torch.set_rng_state(saved["random"])
        print(f"Going on from step {done:,} of {recipe.steps:,}, saved in {checkpoint}.")

    def save(step: int) -> None:
        if checkpoint:
            save_checkpoint(
                checkpoint,
                identity=identity,
                weights=model.state_dict(),
                momentum=nesterov and nesterov.state_dict(),
                random=torch.get_rng_state(),
                run=asdict(run),
                step=step,
                recent=recent,
            )

    batches = pair_batches(
        corpus.ids, recipe.window, recipe.batch_size, shuffle=recipe.shuffle, seed=seed
    )
    remaining = itertools.islice(batches, done, recipe.steps) if done < recipe.steps else ()
    bar = tqdm(desc=f"{corpus.name} on {device}", total=recipe.steps, initial=done, unit="step",
               file=sys.stdout, mininterval=0.5, disable=not progress)  # fmt: skip
    advised = False
    with bar, LiveCurve(recipe.steps, progress) as live, _interrupts_deferred() as interrupted:
        for step, (center_words, target_words) in enumerate(remaining, done + 1):
            loss = model(center_words.to(device), target_words.to(device))
            recent.append(_checked_value(loss, step))
            loss.backward()
            now = time.monotonic()
            if step == done + 1:
                started = saved_at = now
            elif not advised and now - started > ADVISE_AFTER_SECONDS:
                advised = True
                _advise(model, optimizer, (now - started) / (step - done - 1) * recipe.steps)
            update()
            bar.update()
            if step % recipe.report_every == 0 or step == recipe.steps:
                run.steps.append(step)
                run.losses.append(sum(recent) / len(recent))
                recent.clear()
                bar.set_postfix_str(f"loss {run.losses[-1]:.2f}", refresh=False)
                live.update(run)
            stopping = interrupted.is_set()
            if stopping or step == recipe.steps or now - saved_at > SAVE_EVERY_SECONDS:
                save(step)
                saved_at = now
            if stopping:
                raise Interrupted(step, checkpoint)
    return run


class Interrupted(KeyboardInterrupt):
    def __init__(self, step: int, checkpoint: str | Path | None) -> None:
        advice = " Run the same code again to go on from there." if checkpoint else ""
        super().__init__(f"Training was stopped at step {step:,}.{advice}")

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _resumable(path: Path, identity: dict[str, Any], steps: int) -> dict[str, Any] | None:
    if not path.exists():
        return None
    saved = load_checkpoint(path)
    changed = [key for key in identity if saved.get("identity", {}).get(key) != identity[key]]
    if not changed and saved["step"] <= steps:
        return saved
    previous = path.replace(path.with_suffix(f".previous{path.suffix}"))
    what = " and ".join(changed) or "number of steps"
    print(f"The {what} changed, so training starts again. The old run is now {previous}.")
    return None


def _checked_value(loss: object, step: int) -> float:
    if not isinstance(loss, torch.Tensor) or loss.numel() != 1 or not loss.requires_grad:
        raise LabError(
            "forward must return the batch's mean loss: a tensor with one number, computed "
            "from the parameters without .item() or .detach()."
        )
    value = loss.item()
    if not math.isfinite(value):
        raise LabError(
            f"Training stopped at step {step:,}: the loss is {value} (NaN or infinite). Usual "
            "causes: log(sigmoid(x)) in place of F.logsigmoid(x), a sum over the batch in place "
            "of the mean, or too high a learning rate. Build the model again after the fix."
        )
    return value


def _advise(model: nn.Module, optimizer: str, seconds: float) -> None:
    dense = [
        name
        for name, parameter in model.named_parameters()
        if parameter.grad is not None and not parameter.grad.is_sparse and parameter.numel() > 1e6
    ]
    if seconds < SLOW_RUN_SECONDS or not (dense or optimizer == "nesterov"):
        return
    fixes = ["use optimizer='sgd'"] if optimizer == "nesterov" else []
    if dense:
        fixes.append(
            f"look up the rows of {' and '.join(dense)} with nn.Embedding(..., sparse=True) "
            "or F.embedding(..., sparse=True)"
        )
    tqdm.write(
        f"This run will take about {seconds / 3600:.1f} hours, because dense gradients rewrite "
        f"every word's vector at every step. To make it minutes, stop it and {', and '.join(fixes)}."
    )


@contextmanager
def _interrupts_deferred() -> Iterator[threading.Event]:
    """Let the current step finish, so that the saved weights are never half updated."""
    asked = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield asked
        return

    def remember(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    previous = signal.signal(signal.SIGINT, remember)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, previous)
