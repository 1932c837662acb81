"""Work out which loss formula, right or wrong, explains a set of observed gradients."""

import copy
import functools
import itertools
from dataclasses import dataclass

import numpy as np

from w2vlab.selfcheck.observations import TrialSeen
from w2vlab.selfcheck.problem import Problem, Trial

COUNT_TOLERANCE = 5e-3  # how far from a whole number a recovered noise count may be
RELATIVE_TOLERANCE = 3e-4
_FAINT = 1e-4


def usual_draws(problem: Problem) -> float:
    """How many draws with replacement give `num_sampled` distinct words."""
    return _usual_draws(problem.noise_dist.tobytes(), problem.num_sampled)


@functools.lru_cache(4)
def _usual_draws(chances: bytes, k: int) -> float:
    draws, p = float(k), np.frombuffer(chances)
    for _ in range(50):
        draws *= k / -np.expm1(-draws * p).sum()
    return draws


def corrections(problem: Problem) -> dict[str, np.ndarray]:
    """What might have been subtracted from each word's score."""
    p, k = problem.noise_dist, problem.num_sampled
    draws = usual_draws(problem)
    usual = {"replacement": np.log(k * p), "distinct": np.log(-np.expm1(-k * p))}
    return usual | {
        "distinct, binomial": np.log(1 - (1 - p) ** k),
        "distinct, calibrated": np.log(-np.expm1(-draws * p)),
        "missing": 0 * p,
        "no_k": np.log(p),
        "no_k, distinct": np.log(-np.expm1(-p)),
        "no_p": 0 * p + np.log(k),
        **{f"added, {name}": -values for name, values in usual.items()},
        **{f"no_log, {name}": np.exp(values) for name, values in usual.items()},
    }


@dataclass(frozen=True)
class LossTerm:
    """weight * cross-entropy(sigmoid(score - correction), label), summed over some pairs."""

    correction: str
    offsets: np.ndarray
    label: int
    weight: float
    shift: float = 0  # the part of `offsets` that is the same for every word, in a "shifted" one

    def loss(self, scores: np.ndarray) -> np.ndarray:
        return self.weight * np.logaddexp(0, (1 - 2 * self.label) * (scores - self.offsets))

    def slope(self, scores: np.ndarray) -> np.ndarray:
        sign = 1 - 2 * self.label
        return self.weight * sign * np.exp(-np.logaddexp(0, -sign * (scores - self.offsets)))


class Evidence:
    """One trial and what the model made of it, with a row for each distinct center."""

    def __init__(self, trial: Trial, seen: TrialSeen) -> None:
        centers, rows = np.unique(trial.centers, return_inverse=True)
        self.trial, self.seen, self.loss, self.rows = trial, seen, seen.loss, rows
        self.scores = trial.inputs[centers] @ trial.outputs.T
        if seen.bias is not None:
            self.scores += trial.bias
        self.slopes = np.array(seen.scores, float).reshape(self.scores.shape)
        self.real_pairs = np.zeros_like(self.scores)
        np.add.at(self.real_pairs, (rows, trial.targets), 1)
        # Rounding mixes only one word's own gradients, so a tiny one still shows that it was drawn.
        self.touched = np.abs(self.slopes) > 1e-5 * np.abs(self.slopes).max(0)
        self.is_target = self.real_pairs.any(0)
        self.only_noise = self.touched & (self.real_pairs == 0)

    def without_real_term(self, slopes: np.ndarray, loss: float) -> "Evidence":
        """What is left once each pair's own slope, and their loss, are taken away."""
        rest = copy.copy(self)
        rest.slopes, rest.loss = self.slopes.copy(), self.loss - loss
        np.subtract.at(rest.slopes, (self.rows, self.trial.targets), slopes)
        return rest

    def noise_counts(self, real: LossTerm, noise: LossTerm) -> np.ndarray:
        left = self.slopes - self.real_pairs * real.slope(self.scores)
        unit = noise.slope(self.scores)
        visible = np.abs(unit) > np.where(self.is_target, _FAINT, 1e-30) * abs(noise.weight)
        return np.divide(left, unit, out=np.zeros_like(left), where=visible).round().clip(0)

    def gradient_fits(self, real: LossTerm, noise: LossTerm) -> bool:
        counts, unit = self.noise_counts(real, noise), noise.slope(self.scores)
        parts = self.real_pairs * real.slope(self.scores), counts * unit
        room = COUNT_TOLERANCE * (np.abs(parts[0]) + np.abs(parts[1]))
        room += 1e-4 * np.abs(self.slopes).max()
        # A target may also be noise, with a slope too small to be counted.
        is_faint = self.is_target & (np.abs(unit) <= _FAINT * abs(noise.weight))
        room += is_faint * np.bincount(self.rows)[:, None] * np.abs(unit)
        return bool((np.abs(self.slopes - parts[0] - parts[1]) <= room).all())

    def expected_loss(self, real: LossTerm, noise: LossTerm) -> float:
        noise_loss = self.noise_counts(real, noise) * noise.loss(self.scores)
        return float((self.real_pairs * real.loss(self.scores) + noise_loss).sum())

    def loss_error(self, real: LossTerm, noise: LossTerm) -> float:
        expected = self.expected_loss(real, noise)
        return abs(self.loss - expected) / max(abs(expected), 1e-3)

    def reaches(self, name: str) -> bool:
        """Whether the chain rule carried the scores' gradient on to "inputs" or "bias"."""
        expected = self.slopes @ self.trial.outputs if name == "inputs" else self.slopes.sum(0)
        if (seen := self.seen.inputs if name == "inputs" else self.seen.bias) is None:
            return True
        found = np.array(seen, float).reshape(expected.shape)
        return bool(np.abs(found - expected).max() <= 1e-3 * np.abs(expected).max())


def fit_noise_term(evidence: list[Evidence], problem: Problem) -> LossTerm | None:
    """The noise term under which every noise word was drawn a whole number of times."""
    if not any(one.only_noise.any() for one in evidence):
        return LossTerm("missing", np.zeros(problem.vocabulary_size), 0, 0.0)
    clean = [(one, one.only_noise & ~one.is_target) for one in evidence]
    if not any(places.any() for _, places in clean):
        return None
    words = np.concatenate([places.nonzero()[1] for _, places in clean])
    scores = np.concatenate([one.scores[places] for one, places in clean])
    slopes = np.concatenate([one.slopes[places] for one, places in clean])
    fits = []
    for label, (name, offsets) in itertools.product((0, 1), corrections(problem).items()):
        ratios = slopes / LossTerm(name, offsets[words], label, 1.0).slope(scores)
        smallest = ratios[np.argmin(np.abs(ratios))]
        counts = (ratios / smallest).round()
        weight = float(np.median(ratios / counts))
        error = np.abs(ratios / counts / weight - 1).max()
        if error < COUNT_TOLERANCE and counts.min() >= 1 and np.median(counts) < problem.batch_size:
            fits.append((error, LossTerm(name, offsets, label, weight)))
    best = min(fits, key=lambda fit: fit[0])[1] if fits else None
    # Far below 0 the sigmoid is an exponential, so a large shift looks like a tiny weight.
    if best and abs(best.weight) > 0.1 / (problem.batch_size * problem.num_sampled):
        return best
    return _shifted_term(words, scores, slopes, problem) or best


def _shifted_term(
    words: np.ndarray, scores: np.ndarray, slopes: np.ndarray, problem: Problem
) -> LossTerm | None:
    """A right correction, and one constant for all words: a fixed log Z."""
    weight, known = 1 / problem.batch_size, corrections(problem)
    for name in filter(is_right, known):
        # A word that was drawn once has the smallest slope for its score.
        logits = logit(slopes / weight) - scores + known[name][words]
        shift = -float(np.min(logits, where=np.isfinite(logits), initial=np.inf))
        counts = slopes / LossTerm(name, known[name][words] + shift, 0, weight).slope(scores)
        if (np.abs(counts / counts.round() - 1) < COUNT_TOLERANCE).all():
            return LossTerm("shifted", known[name] + shift, 0, weight, shift)
    return None


def is_right(correction: str) -> bool:
    return correction.startswith(("replacement", "distinct"))


def logit(chances: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.log(chances / (1 - chances))


def fit_real_term(evidence: list[Evidence], problem: Problem, noise: LossTerm) -> LossTerm | None:
    """The real pairs' term that, with this noise term, explains the rest of the gradient."""
    batch, k = problem.batch_size, problem.num_sampled
    sizes = [1 / batch, abs(noise.weight), 1, 1 / (batch * k), k / batch, 1 / (2 * batch)]
    offsets = corrections(problem) | {noise.correction: noise.offsets}
    names = dict.fromkeys([noise.correction, *offsets])
    weights = dict.fromkeys([*sizes, 0.0, *(-size for size in sizes)])  # the likeliest first
    fits = []
    for weight, label, name in itertools.product(weights, (1, 0), names):
        term = LossTerm(name, offsets[name], label, weight)
        if all(one.gradient_fits(term, noise) for one in evidence):
            if all(one.loss_error(term, noise) < RELATIVE_TOLERANCE for one in evidence):
                return term
            fits.append(term)
    return fits[0] if fits else None
