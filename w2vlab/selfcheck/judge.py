"""Turn the probe's observations into credit and advice. Credit needs proof: it starts at 0."""

from typing import Any

import numpy as np

from w2vlab.selfcheck import advice
from w2vlab.selfcheck.checks import Check
from w2vlab.selfcheck.draws import noise_counts, noise_faults
from w2vlab.selfcheck.failures import Failure
from w2vlab.selfcheck.formula import (
    RELATIVE_TOLERANCE,
    Evidence,
    Term,
    fit_noise_term,
    fit_real_term,
)
from w2vlab.selfcheck.observations import ModelSeen, TrialSeen
from w2vlab.selfcheck.problem import Problem, small_problem

SHARES = {"weights": 0.2, "noise_words": 0.2, "loss": 0.35, "gradients": 0.15, "large_scores": 0.1}


def judge_model(seen: ModelSeen | Failure, seed: int) -> list[Check]:
    weights, noise = _check("weights"), _check("noise_words")
    problem = small_problem(seed)
    if isinstance(seen, Failure):
        weights.faults = [advice.crashed(seen, problem)]
        return [weights, noise, *_trial_checks()]
    if not seen.trials:
        fatal = min(set(advice.FATAL) & set(seen.faults), key=advice.FATAL.index)
        weights.faults = [advice.WEIGHTS[fatal]]
        weights.credit = 0.0 if fatal in ("no_matrix", "nothing_learns") else 0.5
        return [weights, noise, *_trial_checks()]
    weights.settle([advice.WEIGHTS[fault] for fault in seen.faults], 0.25)
    counts = noise_counts(seen.draws, problem)
    noise.settle(noise_faults(counts, problem), 0.25 if counts.any() else 0)
    if not counts.any():
        return [weights, noise, *_trial_checks()]
    distinct = bool(counts.max() < 1.5) if noise.passed else None
    loss, *others = judge_trials(seen.trials, problem, distinct)
    if noise.passed and loss.passed and _avoids_targets(seen.trials, problem):
        noise.settle([advice.TARGETS_AVOIDED], 0.25)
    return [weights, noise, loss, *others]


def _avoids_targets(seen: dict[str, TrialSeen], problem: Problem) -> bool:
    """The trials' targets are so frequent that a right sampler is sure to draw some of them."""
    evidence = [Evidence(trial, seen[name]) for name, trial in problem.trials().items()]
    return not any(one.only_noise[:, one.trial.targets].any() for one in evidence)


def _trial_checks() -> list[Check]:
    return [_check("loss"), _check("gradients"), _check("large_scores")]


def _check(key: str) -> Check:
    return Check(key, title=key.replace("_", " ").capitalize())


def judge_trials(
    seen: dict[str, TrialSeen], problem: Problem, distinct: bool | None
) -> list[Check]:
    """`distinct` says how the noise was drawn, where that is known."""
    loss, gradients, stability = checks = _trial_checks()
    evidence = {name: Evidence(trial, seen[name]) for name, trial in problem.trials().items()}
    huge = [evidence.pop("high"), evidence.pop("low")]
    plain = list(evidence.values())
    if not all(map(_finite, plain)):
        loss.faults = [advice.NOT_FINITE]
        return checks

    lost = [name for name in ("inputs", "bias") if not all(one.reaches(name) for one in plain)]
    # The scores' gradient is read through the centers' vectors. If those are off, so is the bias.
    faults = [advice.GRADIENTS[name] for name in lost[:1]]
    if any(not one.seen.other_inputs < 1e-9 for one in plain):
        faults.append(advice.GRADIENTS["other_inputs"])
    gradients.settle(faults)

    noise = fit_noise_term(plain, problem)
    real = fit_real_term(plain, problem, noise) if noise else None
    if not (real and noise):
        loss.faults = [advice.BROADCAST if _targets_mixed(plain) else advice.UNKNOWN_FORMULA]
        return checks
    faults = advice.formula_faults(real, noise, problem, distinct)
    worst = max(plain, key=lambda one: one.loss_error(real, noise))
    if not worst.loss_error(real, noise) < RELATIVE_TOLERANCE:
        loss.faults = [advice.wrong_value(worst.loss, worst.expected_loss(real, noise)), *faults]
        return checks
    loss.settle(faults, 0.4 if len(faults) == 1 else 0.2)
    stability.settle([] if all(_holds(one, real, noise) for one in huge) else [advice.OVERFLOW])
    return checks


def _finite(one: Evidence) -> bool:
    numbers: list[Any] = [one.loss, one.slopes, one.seen.inputs, one.seen.bias or 0]
    return all(np.isfinite(part).all() for part in numbers)


def _holds(one: Evidence, real: Term, noise: Term) -> bool:
    if not _finite(one):
        return False
    return one.gradient_fits(real, noise) and one.loss_error(real, noise) < RELATIVE_TOLERANCE


def _targets_mixed(evidence: list[Evidence]) -> bool:
    """Whether every center was scored against every target, or with every target's offset."""
    return all(one.touched[:, one.trial.targets].all() for one in evidence)
