"""Let a job use `multiprocessing`, with nothing shared outside it. This runs in the sandbox."""

import ctypes
import mmap
import multiprocessing
import sys
from multiprocessing import heap, synchronize
from typing import Any

_SEMAPHORE_BYTES = 64
_kept: list[mmap.mmap] = []


def allow_workers() -> None:
    """A worker must be a fork, as only that has the functions which the notebook has defined."""
    multiprocessing.set_start_method("fork", force=True)
    if (
        sys.platform == "linux"
    ):  # there its locks are files in /dev/shm, which every user's programs share
        real = synchronize._multiprocessing.SemLock  # type: ignore[attr-defined]
        synchronize._multiprocessing.SemLock = lambda *how: _unnamed_lock(real, *how[:3])  # type: ignore[attr-defined]
        heap.Arena._dir_candidates = []  # type: ignore[attr-defined]


def _unnamed_lock(real: Any, kind: int, value: int, most: int) -> Any:
    _kept.append(memory := mmap.mmap(-1, _SEMAPHORE_BYTES))
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
    return real._rebuild(address, kind, most, None)
