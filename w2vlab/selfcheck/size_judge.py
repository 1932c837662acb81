"""Judge a class at the assignment's real sizes, and the weights that it starts from."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from w2vlab.selfcheck import advice
from w2vlab.selfcheck.findings import Finding
from w2vlab.selfcheck.formula import Evidence, Term, corrections
from w2vlab.selfcheck.judge import Part
from w2vlab.selfcheck.problem import Problem, Sizes, real_problems

# Typical sizes of a starting weight. docs/marks.md has the runs that they were chosen from.
SLOW_START, SPOILED_START = 1.5, 4.0
_TOLERANCE = 5e-3  # float32 loses digits on the chances of rare words


def judge_sizes(seen: dict[str, Any], parts: list[Part], seed: int, sizes: Sizes) -> list[str]:
    """Take credit from the parts that passed only at small sizes. Gives advice that costs none."""
    weights, loss, exact = parts[0], parts[2], all(part.passed for part in parts)
    for name, problem in real_problems(seed, sizes).items():
        one, where = seen[name], advice.at_sizes(problem)
        if not weights.passed or one.get("ours"):
            return []
        if "error" in one or "faults" in one:
            cause = one.get("error") or advice.WEIGHTS[one["faults"][0]]
            fault = advice.REAL_SIZES.format(where=where, cause=cause)
            weights.settle([Finding(fault, "The class fails at the real sizes")], 0.25)
        elif exact and not _is_nce(one, problem):
            fault = advice.REAL_SIZES.format(where=where, cause=advice.NOT_NCE_THERE)
            loss.settle([Finding(fault, "The loss is wrong at the real sizes")], 0.4)
    if not weights.passed:
        return []
    inputs, outputs, bias = map(float, seen["long vectors"]["start"])
    said = advice.large_start(inputs, outputs, bias)
    if max(inputs, outputs, inputs * outputs) > SPOILED_START:
        weights.settle([said], 0.25)
        return []
    scores = inputs * outputs * sizes[1] ** 0.5
    return [said] if max(inputs, outputs) > SLOW_START or max(scores, bias) > 4 else []


def _is_nce(seen: dict[str, Any], problem: Problem) -> bool:
    whole, words = problem.edge_trial, np.array(seen["words"], int)
    trial = replace(
        whole,
        targets=np.searchsorted(words, whole.targets),
        outputs=whole.outputs[words],
        bias=whole.bias[words],
    )
    evidence, k, batch = Evidence(trial, seen), problem.num_sampled, problem.batch_size
    if not (evidence.reaches("inputs") and evidence.reaches("bias")):
        return False
    # Noise that never comes from the last words has been cut off somewhere.
    last = int(0.8 * problem.vocabulary_size)
    unlikely = k * problem.noise_dist[last:].sum() > 25
    if unlikely and not evidence.only_noise[:, words >= last].any():
        return False
    right = ("replacement", "distinct")
    offsets = {n: v[words] for n, v in corrections(problem).items() if n.startswith(right)}
    for one, other in itertools.product(offsets, repeat=2):
        real = Term(one, offsets[one], 1, 1 / batch)
        noise = Term(other, offsets[other], 0, 1 / batch)
        drawn = evidence.noise_counts(real, noise).sum() / batch  # less, where a target is masked
        if 0.9 * k <= drawn <= 1.01 * k and evidence.loss_error(real, noise) < _TOLERANCE:
            return True
    return False
