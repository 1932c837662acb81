"""Judge a class at the assignment's real sizes, and the weights that it starts from."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labcheck.checks import Check, Finding
from labcheck.failures import Failure
from w2vlab.selfcheck import advice
from w2vlab.selfcheck.formula import Evidence, LossTerm, corrections, is_right
from w2vlab.selfcheck.measured import measured_terms
from w2vlab.selfcheck.observations import SizeSeen, TrialSeen
from w2vlab.selfcheck.problem import Problem, Sizes, real_problems

# Typical sizes of a starting weight. docs/marks.md has the runs that they were chosen from.
SLOW_START, SPOILED_START = 1.5, 4.0
_TOLERANCE = 5e-3  # float32 loses digits on the chances of rare words


def judge_sizes(
    seen: dict[str, SizeSeen | Failure], checks: list[Check], seed: int, sizes: Sizes
) -> list[Finding]:
    """Take credit from the checks that passed only at small sizes. Gives advice that costs none."""
    weights, loss, exact = checks[0], checks[2], all(check.passed for check in checks)
    start = (0.0, 0.0, 0.0)
    for name, problem in real_problems(seed, sizes).items():
        one = seen[name]
        if isinstance(one, Failure) and one.ours:
            return []
        if isinstance(one, Failure) or not one.trial:
            cause = one.error if isinstance(one, Failure) else advice.WEIGHTS[one.faults[0]].text
            text, title = advice.at_real_sizes(problem, cause), "The class fails at the real sizes"
            weights.settle([Finding("fails_at_real_sizes", text, title)], 0.25)
            return []
        if exact and not _is_nce(one.trial, np.array(one.words, int), problem):
            text = advice.at_real_sizes(
                problem, "the loss or the noise words are not those of NCE."
            )
            fault = Finding("wrong_at_real_sizes", text, "The loss is wrong at the real sizes")
            loss.settle([fault], 0.4)
            loss.for_a_ta = fault  # we saw that it differs there, but not why
        if name == "long vectors":
            start = one.start
    inputs, outputs, bias = start
    said = advice.large_start(inputs, outputs, bias)
    if max(inputs, outputs, inputs * outputs) > SPOILED_START:
        weights.settle([said], 0.25)
        return []
    scores = inputs * outputs * sizes[1] ** 0.5
    return [said] if max(inputs, outputs) > SLOW_START or max(scores, bias) > 4 else []


def _is_nce(seen: TrialSeen, words: np.ndarray, problem: Problem) -> bool:
    whole = problem.edge_trial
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
    offsets = {n: v[words] for n, v in corrections(problem).items() if is_right(n)}

    def candidates() -> Iterator[tuple[LossTerm, LossTerm]]:
        for one, other in itertools.product(offsets, repeat=2):
            yield (
                LossTerm(one, offsets[one], 1, 1 / batch),
                LossTerm(other, offsets[other], 0, 1 / batch),
            )
        yield from measured_terms([evidence], problem, words) or ()

    for real, noise in candidates():
        drawn = evidence.noise_counts(real, noise).sum() / batch  # less, where a target is masked
        if 0.9 * k <= drawn <= 1.01 * k and evidence.loss_error(real, noise) < _TOLERANCE:
            return True
    return False
