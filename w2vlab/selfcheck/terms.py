"""Say which term of a wrong loss is the first to go wrong, from a trace of `forward`.

This changes what a student is told, and never the credit.
"""

import numpy as np

from labcheck.checks import Finding
from w2vlab.selfcheck.formula import corrections, is_right
from w2vlab.selfcheck.observations import TraceSeen
from w2vlab.selfcheck.problem import Problem

TARGET, NOISE, BOTH = "target words", "noise words", "target words and noise words"
_NEAR_A_CORRECTION = 0.3  # a sound one need not be in our table
_SCORE = {TARGET: "The target's score", NOISE: "Each noise word's score", BOTH: "Every score"}
_DOT = {
    TARGET: "Multiply the center's vector and the target's output vector, and sum along the vector: "
    "[batch, embed_size] becomes [batch].",
    NOISE: "Take the dot product of each center's vector with each noise word's output vector. "
    "That gives [batch, num_sampled].",
    BOTH: "Look up the center word in the embedding matrix, and the other word in the output matrix. "
    "Multiply the two vectors, and sum along the vector. Use no normalising or activation.",
}
_LOSS = {
    TARGET: "It is -log sigmoid(z), which is -F.logsigmoid(z).",
    NOISE: "Each costs -log sigmoid(-z), which is -F.logsigmoid(-z). Sum these for each pair.",
    BOTH: "A target costs -F.logsigmoid(z), and each noise word -F.logsigmoid(-z). Add these for each pair.",
}
_POWER_TWICE = Finding(
    "power_twice",
    "The 3/4 power is taken twice. noise_dist already has it: use noise_dist as it is given.",
)
_MEAN = Finding(
    "wrong_mean",
    "The last step is wrong. Each pair's loss is right: return their mean over the batch.",
)


class _Term:
    """The target's side of the loss, or the noise words' side."""

    def __init__(self, words: str, trace: TraceSeen, problem: Problem) -> None:
        trial, self.problem, self.label = problem.traced_trial(), problem, int(words == TARGET)
        slopes, side = np.array(trace.slopes), np.zeros_like(trace.slopes, bool)
        if words == TARGET:
            side[np.arange(problem.batch_size), trial.targets] = True
        else:
            side[:, np.setdiff1d(np.arange(problem.vocabulary_size), trial.targets)] = True
        touched = side & (np.abs(slopes) > 1e-5 * np.abs(slopes).max(0))
        self.is_used = bool(np.abs(slopes[side]).max() > 1e-6 * np.abs(slopes).max())
        counted = touched if self.is_used else side
        found = [one for one in trace.logits if counted[one.row, one.word]]
        self.has_dots = len(found) > 0.5 * (touched.sum() if self.is_used else problem.batch_size)
        rows, self.words = np.array([(one.row, one.word) for one in found], int).reshape(-1, 2).T
        self.has_bias = _mostly([abs(one.bias - trial.bias[one.word]) < 1e-3 for one in found])
        self.offsets = np.array([-one.constant for one in found])
        dots = (trial.inputs[trial.centers[rows]] * trial.outputs[self.words]).sum(1)
        signed = (1 - 2 * self.label) * (dots + trial.bias[self.words] - self.offsets)
        times = np.array([one.times for one in found])
        right = times * (1 - 2 * self.label) / (1 + np.exp(-signed)) / problem.batch_size
        self.ratios = slopes[rows, self.words] / right  # 1 for a right term
        self.lacks_log = _one_number(self.ratios * (1 + np.exp(signed))) is not None
        self.losses = np.bincount(rows, times * np.logaddexp(0, signed), problem.batch_size)

    def is_near(self, correction: np.ndarray, room: float = _NEAR_A_CORRECTION) -> bool:
        return _mostly(np.abs(self.offsets - correction[self.words]) < room)

    def is_corrected(self, sign: int = 1) -> bool:
        known = corrections(self.problem)
        return any(self.is_near(sign * known[name]) for name in filter(is_right, known))


def wrong_term(trace: TraceSeen | None, problem: Problem) -> Finding | None:
    """None if all terms are right, or if we cannot tell."""
    if trace is None:
        return None
    terms = {words: _Term(words, trace, problem) for words in (TARGET, NOISE)}
    if words := _those([w for w, term in terms.items() if not term.has_dots]):
        return _finding("dot", words, f"{_SCORE[words]} has a wrong dot product. {_DOT[words]}")
    no_bias = _those([w for w, term in terms.items() if not term.has_bias])
    uncorrected = _those([w for w, term in terms.items() if not term.is_corrected()])
    if trace.uses_exp and (no_bias or uncorrected):
        return None
    if words := no_bias:
        return _finding(
            "score",
            words,
            f"{_SCORE[words]} is wrong. It must be the dot product plus the bias of that same word. "
            "Check the signs, and which words you look the bias up with.",
        )
    if words := uncorrected:
        return _wrong_correction(words, terms, problem)
    return _wrong_loss(terms, trace)


def _wrong_correction(words: str, terms: dict[str, _Term], problem: Problem) -> Finding:
    twice = problem.noise_dist**0.75
    counts = [problem.num_sampled * p for p in (twice, twice / twice.sum())]
    for count in (*counts, *(-np.expm1(-one) for one in counts)):
        if terms[NOISE].is_near(np.log(count), 1e-3):
            return _POWER_TWICE
    first = terms[TARGET if words == BOTH else words]
    if first.is_corrected(sign=-1) and _mostly(first.ratios < 0):
        told = "has the wrong sign. z is score - correction, and -z is -(score - correction)."
        return _finding("score", words, f"{_SCORE[words]} {told}")
    if words != BOTH and not first.is_used and not first.offsets.any():
        return _finding(
            "score", words, f"{_SCORE[words]} never reaches the loss. Use it in its logit z."
        )
    return _finding(
        "correction",
        words,
        f"The correction for {words} is wrong. Subtract log E(w) from each word's score, with that "
        "word's own correction: E(w) = k P(w) with replacement, or 1 - exp(-k P(w)) for distinct words.",
    )


def _wrong_loss(terms: dict[str, _Term], trace: TraceSeen) -> Finding | None:
    scales = {words: _one_number(term.ratios) for words, term in terms.items()}
    wrong = _those([w for w, scale in scales.items() if scale is None or abs(scale - 1) > 2e-3])
    if not wrong:
        return None
    each_pair = terms[TARGET].losses + terms[NOISE].losses
    if wrong == BOTH and any(
        _mostly(np.isclose(np.abs(p), each_pair, 1e-4)) for p in trace.per_pair
    ):
        return _MEAN
    if words := _those([w for w, term in terms.items() if not term.is_used]):
        told = f"The loss of the {words} is missing, or detached. {_LOSS[words]}"
        return _finding("loss", words, told)
    if words := _those([w for w, term in terms.items() if term.lacks_log]):
        told = f"The loss of the {words} has a sigmoid with no log. {_LOSS[words]}"
        return _finding("log", words, told)
    if wrong == BOTH and any(scales.values()):
        return None  # one slip in adding up, or two in the terms
    told = f"The loss of the {wrong} is wrong, though the logits z are right. {_LOSS[wrong]}"
    return _finding("loss", wrong, told)


def _one_number(values: np.ndarray) -> float | None:
    usual = float(np.quantile(values, 0.5, method="nearest")) if len(values) else 0
    return usual if _mostly(np.abs(values - usual) < 2e-3 * abs(usual)) else None


def _those(sides: list[str]) -> str:
    return BOTH if len(sides) == 2 else "".join(sides)


def _mostly(facts: np.ndarray | list[bool]) -> bool:
    """A target may have been drawn as noise too, so one or two pairs prove nothing."""
    return bool(2 * np.sum(facts) > len(facts))


def _finding(step: str, words: str, text: str) -> Finding:
    side = {TARGET: "target", NOISE: "noise", BOTH: "both"}[words]
    return Finding(f"{step}_of_{side}", text)
