"""All the checks that a student gets, in order."""

from contextlib import nullcontext

import torch

from labcheck.checks import Check, Finding
from labcheck.failures import Failure
from w2vlab.selfcheck import advice
from w2vlab.selfcheck.gpu import gpu_on_cpu
from w2vlab.selfcheck.judge import judge_model
from w2vlab.selfcheck.placement import placement_faults
from w2vlab.selfcheck.probe import observe_model, observe_size
from w2vlab.selfcheck.problem import real_problems, real_sizes
from w2vlab.selfcheck.size_judge import judge_sizes


def all_checks(model_class: type, seed: int) -> tuple[list[Check], list[Finding]]:
    """The checks, and advice that fails none of them."""
    on_gpu, sizes, notes = Check("gpu", title="Ready for a GPU (no marks)"), real_sizes(), []
    # Without a GPU, asking for one must fail here as it would in training.
    has_gpu = torch.cuda.is_available() or torch.backends.mps.is_available()
    with gpu_on_cpu() if has_gpu else nullcontext():
        checks = judge_model(observe_model(model_class, seed), seed)
        if checks[0].passed:
            problems = real_problems(seed, sizes).items()
            seen = {name: observe_size(model_class, problem) for name, problem in problems}
            notes = judge_sizes(seen, checks, seed, sizes)
            notes += [
                advice.our_error(one)
                for one in seen.values()
                if isinstance(one, Failure) and one.ours
            ]
    if all(check.passed for check in checks):
        on_gpu.settle(placement_faults(model_class, seed))
    if on_gpu.faults == [advice.FLOAT64]:  # it trains everywhere else, so it may be handed in
        on_gpu = Check("gpu", 1.0, title="Ready for an NVIDIA GPU, but not for a Mac's (no marks)")
        notes.append(advice.FLOAT64)
    return [*checks, on_gpu], notes
