"""What surrounds the training loop: the progress bar, the checkpoint and the stop button."""

import itertools
import math
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import nn
from tqdm import tqdm

from w2vlab import LabError
from w2vlab._support.curves import LiveCurve, Run
from w2vlab._support.devices import quick_products
from w2vlab._support.run_files import RunFile
from w2vlab._support.student_run import OPENING_STEPS, run_origin
from w2vlab.corpus import Corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.student import own_seed

SAVE_EVERY_SECONDS = 60
READ_TOGETHER = 50  # losses. Reading one makes Python wait until a GPU has caught up
ADVISE_AFTER_SECONDS = 3
SLOW_RUN_SECONDS = 1_800


class Progress:
    """How far a run is. It starts from the checkpoint, if the same code and settings made it."""

    def __init__(
        self,
        model: nn.Module,
        corpus: Corpus,
        recipe: Recipe,
        seed: int,
        nesterov: torch.optim.Optimizer | None,
        checkpoint: str | Path | None,
        device: torch.device,
    ) -> None:
        self.model, self.recipe, self.nesterov = model, recipe, nesterov
        self.seed, self.title = own_seed(seed), f"{corpus.name} on {device}"
        optimizer = "nesterov" if nesterov else "sgd"
        origin = run_origin(model, seed)
        self.run, self.step = Run(corpus.name, origin=origin), 0
        self.unread: list[torch.Tensor] = []
        self.recent, self.random, self.file = list[float](), None, None
        if checkpoint:
            self.file = RunFile(Path(checkpoint), model, corpus, recipe, optimizer, self.seed)
        if self.file and (saved := self.file.resume()):
            model.load_state_dict(saved["weights"])
            if nesterov:
                nesterov.load_state_dict(saved["momentum"])
            self.run, self.step = Run(**saved["run"]), saved["step"]
            self.run.origin = origin  # the id and the code as they are spelled now
            self.recent, self.random = saved["recent"], saved["random"]
            print(f"Going on from step {self.step:,} of {recipe.steps:,}, saved in {checkpoint}.")

    @contextmanager
    def watching(self, shown: bool) -> Iterator[None]:
        # The picture first: one that came after the bar would leave its first line frozen above.
        self.live = LiveCurve(self.recipe.steps, shown)
        self.bar = tqdm(desc=self.title, total=self.recipe.steps, initial=self.step, unit="step",
                        file=sys.stdout, mininterval=0.5, disable=not shown)  # fmt: skip
        size = self.recipe.batch_size * self.recipe.embed_size * self.recipe.num_sampled
        with self.bar, self.live, quick_products(size), _interrupts_deferred() as self.interrupted:
            yield

    def remaining(self, batches: Iterator[Any]) -> Iterator[Any]:
        """The batches that are not trained on yet. Saving and stopping happen between them."""
        if self.random is not None:
            torch.set_rng_state(self.random)
        self.first, last, saved_at = self.step + 1, self.recipe.steps, time.monotonic()
        for batch in itertools.islice(batches, self.step, last) if self.step < last else ():
            self.step += 1
            yield batch
            stopping = self.interrupted.is_set()
            if stopping or self.step == last or time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                self._save()
                saved_at = time.monotonic()
            if stopping:
                raise Interrupted(self.step, self.file.path if self.file else None)

    def record(self, loss: torch.Tensor) -> None:
        """Call this while the gradients are still there."""
        if self.step == self.first:
            self.started, self.advised = time.monotonic(), False
        elif not self.advised and (spent := time.monotonic() - self.started) > ADVISE_AFTER_SECONDS:
            self.advised = True
            seconds = spent / (self.step - self.first) * self.recipe.steps
            _advise(self.model, bool(self.nesterov), seconds)
        self.unread.append(loss.detach().reshape(()))
        self.bar.update()
        is_point = self.step % self.recipe.report_every == 0 or self.step == self.recipe.steps
        if is_point or len(self.unread) == READ_TOGETHER:
            self._read_losses()
        if is_point:
            self.run.steps.append(self.step)
            self.run.losses.append(sum(self.recent) / len(self.recent))
            self.recent.clear()
            self.bar.set_postfix_str(f"loss {self.run.losses[-1]:.2f}", refresh=False)
            self.live.update(self.run)

    def _read_losses(self) -> None:
        losses, self.unread = torch.stack(self.unread).tolist() if self.unread else [], []
        for step, loss in enumerate(losses, self.step - len(losses) + 1):
            if not math.isfinite(loss):
                raise LabError(
                    f"Training stopped at step {step:,}: the loss is {loss} (NaN or infinite). Usual "
                    "causes: log(sigmoid(x)) in place of F.logsigmoid(x), a sum over the batch in place "
                    "of the mean, or too high a learning rate. Build the model again after the fix."
                )
            if self.first == 1 and step <= OPENING_STEPS:
                self.run.opening.append(loss)
        self.recent += losses

    def _save(self) -> None:
        self._read_losses()
        if self.file:
            self.file.save(
                weights=self.model.state_dict(),
                momentum=self.nesterov and self.nesterov.state_dict(),
                random=torch.get_rng_state(),
                run=asdict(self.run),
                step=self.step,
                recent=self.recent,
            )


class Interrupted(KeyboardInterrupt):
    def __init__(self, step: int, checkpoint: str | Path | None) -> None:
        advice = (
            " It is saved. To go on from there, run this cell again. If you restart the kernel, "
            "run all the cells above it first."
        )
        super().__init__(f"Training was stopped at step {step:,}.{advice if checkpoint else ''}")

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _advise(model: nn.Module, nesterov: bool, seconds: float) -> None:
    dense = [
        name
        for name, parameter in model.named_parameters()
        if parameter.grad is not None and not parameter.grad.is_sparse and parameter.numel() > 1e6
    ]
    if seconds < SLOW_RUN_SECONDS or not (dense or nesterov):
        return
    fixes = ["use optimizer='sgd'"] if nesterov else []
    if dense:
        fixes.append(
            f"use only the batch's rows of {' and '.join(dense)}, as in table[ids], and not the whole table"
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
