"""Where to train, and with which kernels."""

import functools
import itertools
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch
import torch.nn.functional as F

from w2vlab import LabError
from w2vlab._support.settings import SETTINGS_FILE, setting

_COPIED_TOGETHER = 500  # batches
_LARGE_PRODUCT = 1 << 24  # multiplications; below this, oneDNN costs more than it saves


def pick_device(wanted: str | None = None) -> torch.device:
    """The device that is wanted or set, or else a GPU. If that does not work, the CPU."""
    name = (wanted or setting("device") or "auto").strip().lower()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if _mps_is_faster() else "cpu"
    if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", name):
        raise LabError(f"The device must be auto, cpu, cuda or mps, not {name!r}.")
    if name != "cpu":
        try:
            _try_one_step(name)
        except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
            reason = str(error).strip().partition("\n")[0][:120]
            print(
                f"The GPU ({name}) does not work here, so training uses the CPU. To choose the "
                f"CPU yourself, write device = cpu in {SETTINGS_FILE}. torch said: {reason}"
            )
            name = "cpu"
    return torch.device(name)


def on_device(batches: Iterator[Any], device: torch.device) -> Iterator[Any]:
    """Each copy to a GPU makes Python wait, so many batches go together."""
    while device.type != "cpu" and (group := list(itertools.islice(batches, _COPIED_TOGETHER))):
        yield from zip(
            *(torch.stack(side).to(device) for side in zip(*group, strict=True)), strict=True
        )
    yield from batches


@functools.cache
def _mps_is_faster() -> bool:
    """Apple's GPU needs long for each call, so with batches as small as ours it often loses."""
    with suppress(RuntimeError):
        return torch.backends.mps.is_available() and _step_seconds("mps") < _step_seconds("cpu")
    return False


@torch.enable_grad()
def _step_seconds(device: str) -> float:
    """For the work of one step at the lecture's sizes."""
    table, times = torch.full((2_000, 512), 0.01, device=device), []
    for _ in range(12):
        start, ids = time.perf_counter(), torch.arange(768).to(device)
        rows = table[ids].requires_grad_()
        (slopes,) = torch.autograd.grad(F.softplus(rows[:512] @ rows[512:].T).sum(1).mean(), rows)
        table.index_add_(0, ids, slopes * 0)[0, 0].item()
        times.append(time.perf_counter() - start)
    return min(times)


@torch.enable_grad()
def _try_one_step(device: str) -> None:
    """torch also reports cards that it has no kernels for, and MPS may lack sparse gradients."""
    table, row = torch.ones(2, 2).to(device).requires_grad_(), torch.tensor([0]).to(device)
    first, second = (F.embedding(row, table, sparse=True) for _ in range(2))
    (gradient,) = torch.autograd.grad((first @ second.T).sum(), table)
    table.detach().index_add_(0, gradient._indices()[0], gradient._values()).cpu()


@contextmanager
def quick_products(multiplications: int) -> Iterator[None]:
    """Multiply large matrices with oneDNN, since torch's usual library ignores AMD's AVX-512."""
    switch = getattr(torch.backends.mkldnn, "matmul", None)  # older torch has none
    wide = torch.backends.cpu.get_cpu_capability() == "AVX512"
    if large := multiplications >= _LARGE_PRODUCT:
        # Once glibc has freed so large a block, it reuses smaller ones instead of mapping new pages.
        torch.empty(30_000_000, dtype=torch.uint8)
    if not (switch and wide and large):
        yield
        return
    # The one way to oneDNN is to allow it less precision. Only a CPU with AMX takes the offer.
    before, switch.fp32_precision = switch.fp32_precision, "bf16"
    try:
        fine = torch.full((256, 256), 1 + 2**-20)
        if not torch.equal(fine @ torch.eye(256), fine):
            switch.fp32_precision = before
        yield
    finally:
        switch.fp32_precision = before
