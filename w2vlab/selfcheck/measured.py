"""Read each word's correction off the gradients, for a class whose correction is in no table of ours.

With distinct noise words there is no exact formula. A class may use the number of draws that this
very call took, as TensorFlow does, or estimate each word's chance by simulation. Both are sound.
"""

import numpy as np

from w2vlab.selfcheck.formula import COUNT_TOLERANCE, Evidence, LossTerm, logit, usual_draws
from w2vlab.selfcheck.problem import Problem

_NAME = "distinct, measured"
_MOST_TRIES = 1.35  # times the usual number of draws; a right mean of three calls stays far below
# In the logarithm of a simulated chance: all words' mean error, their spread, and a frequent word's.
_MOST_BIAS, _MOST_SPREAD, _MOST_IF_FREQUENT = 0.05, 0.25, 0.1


def measured_terms(
    evidence: list[Evidence], problem: Problem, words: np.ndarray | None = None
) -> list[tuple[LossTerm, LossTerm]] | None:
    """Each batch's real and noise term, if they are NCE's with a sound correction.

    `words` says which the columns are, unless they are the whole vocabulary.
    """
    p = problem.noise_dist if words is None else problem.noise_dist[words]
    usual = usual_draws(problem)
    expected = np.log(-np.expm1(-usual * p))
    found = [_likeliest_offsets(one, expected, p, problem.batch_size) for one in evidence]
    if any(offsets is None for offsets in found):
        return None
    used = [
        (one.touched.any(0), offsets)
        for one, offsets in zip(evidence, found, strict=True)
        if offsets is not None
    ]
    tries = [_tries(offsets[seen], p[seen]) for seen, offsets in used]
    if all(tries):
        room = _MOST_TRIES if len(tries) > 1 else 2 * _MOST_TRIES
        is_sound = min(tries) > 0.99 * problem.num_sampled and np.mean(tries) < room * usual
    else:
        errors = np.concatenate([(offsets - expected)[seen] for seen, offsets in used])
        frequent = np.concatenate([expected[seen] > np.log(0.3) for seen, _ in used])
        is_sound = (
            abs(errors.mean()) < _MOST_BIAS + (words is not None) * errors.var()
            and errors.std()
            < _MOST_SPREAD * (1 if words is None else 4)  # rarer words, larger errors
            and np.abs(errors[frequent]).max(initial=0) < _MOST_IF_FREQUENT
        )
    weight = 1 / problem.batch_size
    terms = [(LossTerm(_NAME, c, 1, weight), LossTerm(_NAME, c, 0, weight)) for _, c in used]
    return terms if is_sound else None


def _likeliest_offsets(
    one: Evidence, expected: np.ndarray, p: np.ndarray, batch_size: int
) -> np.ndarray | None:
    """A word may fit several. Those that agree with the other words' number of draws are taken."""
    if (offsets := _offsets(one, expected, batch_size)) is None:
        return None
    seen = one.touched.any(0)
    with np.errstate(all="ignore"):
        tries = _median_tries(offsets[seen], np.log1p(-p[seen]))
        again = _offsets(one, np.log(-np.expm1(tries * np.log1p(-p))), batch_size)
    return again if again is not None and _tries(again[seen], p[seen]) else offsets


def _offsets(one: Evidence, expected: np.ndarray, batch_size: int) -> np.ndarray | None:
    """With m real pairs and n draws, batch_size * slope = (m + n) * sigmoid(z) - m."""
    offsets, pairs = expected.copy(), np.bincount(one.rows)
    for word in np.flatnonzero(one.touched.any(0)):
        scores, real = one.scores[:, word], one.real_pairs[:, word]
        total, row = batch_size * one.slopes[:, word] + real, np.abs(one.slopes[:, word]).argmax()
        draws = np.arange(pairs[row] + 1)
        with np.errstate(all="ignore"):
            tried = scores[row] - logit(total[row] / (real[row] + draws))
            counts = total * (1 + np.exp(tried[:, None] - scores))
        is_whole = np.abs(counts - counts.round()) < COUNT_TOLERANCE * np.maximum(counts, 4)
        fits = (is_whole & (counts.round() >= real) & (counts.round() <= real + pairs)).all(1)
        if not fits.any():
            return None
        offsets[word] = min(tried[fits], key=lambda offset: abs(offset - expected[word]))
    return offsets


def _median_tries(offsets: np.ndarray, per_draw: np.ndarray) -> float:
    """An offset of 0 or more is the logarithm of no chance, and says nothing."""
    known = (np.log1p(-np.exp(offsets)) / per_draw)[offsets < 0]
    return float(np.median(known)) if known.size else 0


def _tries(offsets: np.ndarray, p: np.ndarray) -> float:
    """The one number of draws under which 1 - (1 - P)^tries gives them all, or else 0."""
    with np.errstate(all="ignore"):
        for per_draw in (np.log1p(-p), -p):
            tries = _median_tries(offsets, per_draw)
            if np.abs(np.log(-np.expm1(tries * per_draw)) - offsets).max() < 0.02:
                return tries
    return 0
