"""Mistakes that are not a sum of sigmoid terms. Each is named only where its own numbers fit."""

import itertools

import numpy as np

from labcheck.checks import Finding
from w2vlab.selfcheck import advice
from w2vlab.selfcheck.formula import RELATIVE_TOLERANCE, Evidence, LossTerm


def is_softmax(evidence: list[Evidence]) -> bool:
    """Adding one number to all of a center's scores changes nothing."""
    return all(
        (np.abs(one.slopes.sum(1)) < 1e-3 * np.abs(one.slopes).sum(1)).all() for one in evidence
    )


def broadcast(evidence: list[Evidence], noise: LossTerm) -> Finding | None:
    """A [batch, 1] part of the target's logit, which makes a square of the [batch] rest."""
    parts = {"correction": (0, 1), "bias": (1, 0), "bias and correction": (1, 1)}
    for part, as_column in parts.items():
        if all(_fits_square(one, noise, *as_column) for one in evidence):
            return advice.shapes_broadcast(part)
    if all(one.touched[:, one.trial.targets].all() for one in evidence):
        return advice.BROADCAST
    return None


def by_a_constant(yours: list[float], expected: list[float]) -> bool:
    """Whether one number, added or multiplied, turns the expected losses into those seen."""
    pairs = itertools.pairwise(zip(yours, expected, strict=True))
    gaps = np.array([(a - b - (c - d), a - b * c / (d or 1)) for (a, b), (c, d) in pairs])
    return bool((np.abs(gaps) < 1e-5 * np.abs(yours).max()).all(0).any())


def _fits_square(
    one: Evidence, noise: LossTerm, bias_in_column: int, correction_in_column: int
) -> bool:
    targets = one.trial.targets
    column = (
        bias_in_column * one.trial.bias[targets] - correction_in_column * noise.offsets[targets]
    )
    row = one.scores[one.rows, targets] - noise.offsets[targets] - column
    square = LossTerm("", np.zeros(1), 1, 1 / len(targets) ** 2)
    logits = column[:, None] + row
    rest = one.without_real_term(square.slope(logits).sum(0), float(square.loss(logits).sum()))
    nothing = LossTerm("", noise.offsets, 1, 0.0)
    return (
        rest.gradient_fits(nothing, noise) and rest.loss_error(nothing, noise) < RELATIVE_TOLERANCE
    )
