"""The limits that the kernel holds a job to. `watch.py` polls for the rest."""

import sys

SCRATCH_BYTES = 200_000_000
START_SECONDS = 180  # importing packages from a cold disk is not the student's time


def kernel_limits(memory_mb: int, seconds: float, processes: int | None) -> dict[str, int]:
    """`processes` is only for a job with a user of its own: the TA's would count too."""
    limits = {
        "RLIMIT_CPU": int(seconds) + START_SECONDS,
        "RLIMIT_FSIZE": SCRATCH_BYTES,
        "RLIMIT_CORE": 0,
    }
    if sys.platform != "darwin":  # which refuses it
        limits["RLIMIT_DATA"] = memory_mb << 20
    if processes:
        limits["RLIMIT_NPROC"] = 4 * processes  # threads count too
    return limits


def impose(limits: dict[str, int]) -> None:
    """A limit that is lower already stays."""
    import resource

    for name, value in limits.items():
        _, most = resource.getrlimit(getattr(resource, name))
        lowest = value if most == resource.RLIM_INFINITY else min(value, most)
        resource.setrlimit(getattr(resource, name), (lowest, lowest))
