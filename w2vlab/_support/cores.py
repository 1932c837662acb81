"""Use no more threads than there are free cores.

torch's threads spin while they wait for each other. So when two notebooks train on the same cores,
each waits for a thread that the other keeps from running, and a step takes 200 times as long.
"""

import functools
import time
from contextlib import suppress
from pathlib import Path

import psutil  # every Jupyter kernel has it
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

_LOOK_EVERY_SECONDS = 0.25
_GROUPS = Path("/sys/fs/cgroup")


class _Share:
    def __init__(self) -> None:
        self.looked_at = self.by_others = 0.0
        self.wanted = self.given = 0

    def __call__(self, *_: object) -> None:
        """A training loop calls this at every step. On a free computer it changes nothing."""
        seconds = time.monotonic() - self.looked_at
        if seconds < _LOOK_EVERY_SECONDS:
            return
        if torch.get_num_threads() != self.given:  # the user's own choice is the most that we use
            self.wanted = self.given = torch.get_num_threads()
        is_first, self.looked_at = not self.looked_at, time.monotonic()
        if self.wanted > 1:
            cores, before = _our_cores(), self.by_others
            self.by_others = _busy_seconds(cores) - time.process_time()
            free = len(cores) - (0 if is_first else (self.by_others - before) / seconds)
            threads = max(1, min(self.wanted, round(free), int(_quota() or self.wanted)))
            if threads != self.given:
                torch.set_num_threads(threads)
                self.given = threads


share_cores = _Share()
register_optimizer_step_post_hook(share_cores)


def _our_cores() -> list[int]:
    process = psutil.Process()
    return (
        process.cpu_affinity()
        if hasattr(process, "cpu_affinity")
        else list(range(psutil.cpu_count() or 1))
    )


def _busy_seconds(cores: list[int]) -> float:
    times = psutil.cpu_times(percpu=True)
    return sum(times[core].user + times[core].system for core in cores if core < len(times))


@functools.cache
def _quota() -> float | None:
    """How many cores' worth of time a container on Linux may use, whatever number it sees."""
    folders, quotas = [_GROUPS, _GROUPS / "cpu"], []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            own = Path(line.split(":", 2)[2].lstrip("/"))
            folders += [top / one for top in folders[:2] for one in (own, *own.parents)]
    for folder in folders:
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
                quotas += [max(quota / period, 1)] if quota > 0 else []
    return min(quotas, default=None)
