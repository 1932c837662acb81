"""Let a job use `multiprocessing`, with nothing shared outside it. This runs in the sandbox."""

import ctypes
import functools
import mmap
import multiprocessing
import os
import sys
from multiprocessing import heap, synchronize
from typing import Any

_SEMAPHORE_BYTES = 64
_kept: list[mmap.mmap] = []


def allow_workers() -> None:
    """A worker must be a fork, as only that has the functions which the notebook has defined."""
    multiprocessing.set_start_method("fork", force=True)
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # its workers are no forks, so n_jobs runs in turn
    # On Linux, its locks are files in /dev/shm, which every user's programs share.
    if sys.platform == "linux":
        native = synchronize._multiprocessing  # type: ignore[attr-defined]
        native.SemLock = functools.partial(_unnamed_lock, native.SemLock)
        heap.Arena._dir_candidates = []  # type: ignore[attr-defined]


def _unnamed_lock(
    real: Any, kind: int, value: int, maxvalue: int, name: str = "", unlink: bool = True
) -> Any:
    """It takes what SemLock takes."""
    _kept.append(memory := mmap.mmap(-1, _SEMAPHORE_BYTES))
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
    return real._rebuild(address, kind, maxvalue, None)
