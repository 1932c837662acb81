"""Judge the noise words that a model drew over many calls."""

import functools
import itertools

import numpy as np

from labcheck.checks import Finding
from w2vlab.selfcheck.observations import Matrix
from w2vlab.selfcheck.problem import Problem

# With 16 groups of words, a right sampler passes this chi-square in all but 1 run in 10^10.
CHI_SQUARE_LIMIT = 85
_GROUP_STARTS = [0, 1, 2, 3, 4, 6, 9, 13, 19, 28, 42, 63, 95, 140, 200, 260]
UNCOUNTABLE = Finding(
    "noise_uncountable",
    "We could not count your noise words, because we count them through the loss.",
)
NO_NOISE = Finding(
    "no_noise", "No noise word gets a gradient. Draw num_sampled words and score them in forward."
)
_EVERY_WORD = Finding(
    "every_word",
    "Every word gets a gradient, as in a softmax or with a penalty on the weights. "
    "NCE scores only the target and num_sampled noise words.",
)
_SAME_NOISE = Finding(
    "same_noise",
    "The same noise words come back call after call. Draw new ones inside forward, "
    "at random, and do not set a seed there.",
)
FEW_OUTCOMES = Finding(
    "noise_few_outcomes",
    "The same sets of noise words come back now and then. We could not tell whether your way of "
    "drawing is meant to do that. torch.multinomial does not.",
)


def noise_counts(entries: Matrix, problem: Problem) -> np.ndarray:
    """How often each word was noise, as [call, watched center, word]. Not yet rounded."""
    table = np.array(entries, float).reshape(-1, 4)
    calls, rows, words = table[:, :3].astype(int).T
    slopes = np.zeros((min(calls.max(initial=0), 10_000) + 1, 2, problem.vocabulary_size))
    slopes[calls, rows, words] = np.abs(table[:, 3])
    slopes[:, :, problem.rare_target_trial().targets] = 0
    # The weights never change, so a word's smallest gradient is that of a single draw.
    return slopes / np.where(slopes > 0, slopes, np.inf).min(0)


def are_distinct(counts: np.ndarray, problem: Problem) -> bool:
    """The frequent words are so frequent that draws with replacement often repeat one."""
    return bool((np.count_nonzero(counts, 2) == problem.num_sampled).mean() > 0.9)


def noise_faults(counts: np.ndarray, problem: Problem) -> list[Finding]:
    if (np.abs(counts - counts.round()) > 0.05).sum() <= 0.05 * np.count_nonzero(counts):
        return _count_faults(counts.round(), problem)
    # A loss that mixes its noise words shows which were drawn, but not how often.
    if _count_faults(np.sign(counts), problem):
        return [UNCOUNTABLE]
    return []


def _count_faults(counts: np.ndarray, problem: Problem) -> list[Finding]:
    k, totals = problem.num_sampled, counts.sum(2)
    if not totals.any():
        return [NO_NOISE]
    if np.median(totals) > 0.95 * problem.vocabulary_size:
        return [_EVERY_WORD]
    for side in (0, 1):
        drawn_sets = [row.tobytes() for row in counts[:, side]]
        if len(set(drawn_sets)) < 0.9 * len(drawn_sets):
            # Systematic sampling has few outcomes too, but they come in a random order.
            steps = list(itertools.pairwise(drawn_sets))
            is_stuck = sum(before == after for before, after in steps) > 0.2 * len(steps)
            is_a_cycle = len(set(steps)) == len(dict(steps))
            return [_SAME_NOISE if is_stuck or is_a_cycle else FEW_OUTCOMES]
    # The rare target is not counted, so a call that draws it falls short by one. A wrong
    # distribution makes that common, so it is named first unless most calls are off.
    share_right = (totals == k).mean()
    faults = _distribution_faults(counts, problem) if share_right > 0.5 else []
    if not faults and share_right < 0.95:
        low, high = np.percentile(totals, [5, 95]).astype(int)
        drawn = low if low == high else f"{low} to {high}"
        return [
            Finding(
                "noise_count",
                f"With num_sampled = {k}, each pair met {drawn} noise words. It must meet {k}.",
                "The number of noise words is wrong",
            )
        ]
    return faults


def _distribution_faults(counts: np.ndarray, problem: Problem) -> list[Finding]:
    expected = len(counts) * _expected_counts(problem, distinct=counts.max() <= 1)
    order = np.argsort(-problem.counts)
    order = order[~np.isin(order, problem.rare_target_trial().targets)]
    wanted = np.add.reduceat(expected[order], _GROUP_STARTS)
    found = np.add.reduceat(counts.sum(0)[:, order], _GROUP_STARTS, axis=1)
    if ((found - wanted) ** 2 / wanted).sum(1).max() > CHI_SQUARE_LIMIT:
        return [
            Finding(
                "noise_distribution",
                f"The noise words do not follow noise_dist: in {len(counts):,} calls, the ten likeliest "
                f"words came {counts[:, 0, order[:10]].sum():,.0f} times, where about "
                f"{expected[order[:10]].sum():,.0f} is right. Draw from noise_dist as it is given: "
                "it already has the 3/4 power.",
                "The noise words do not follow noise_dist",
            )
        ]
    return []


def _expected_counts(problem: Problem, distinct: bool) -> np.ndarray:
    p, k = problem.noise_dist, problem.num_sampled
    return _distinct_counts(tuple(p), k) if distinct else k * p


@functools.lru_cache(2)
def _distinct_counts(p: tuple[float, ...], k: int) -> np.ndarray:
    # Distinct draws have no closed form. The k first arrivals of a race are such a draw.
    arrivals = np.random.default_rng(0).standard_exponential((20_000, len(p)), np.float32)
    arrivals = arrivals / np.array(p)
    return np.bincount(np.argpartition(arrivals, k)[:, :k].ravel(), minlength=len(p)) / 20_000
