"""Turn the probe's observations into credit and advice. Credit needs proof: it starts at 0."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from w2vlab.selfcheck import advice
from w2vlab.selfcheck.draws import noise_counts, noise_faults
from w2vlab.selfcheck.formula import (
    RELATIVE_TOLERANCE,
    Evidence,
    Term,
    fit_noise_term,
    fit_real_term,
)
from w2vlab.selfcheck.problem import Problem, small_problem

SHARES = {"weights": 0.2, "noise_words": 0.2, "loss": 0.35, "gradients": 0.15, "large_scores": 0.1}


@dataclass
class Part:
    name: str
    share: float  # of the model's points
    credit: float = 0.0  # from 0 to 1
    faults: list[str] = field(default_factory=list)
    key: str = ""  # its name in course.toml

    @property
    def passed(self) -> bool:
        return self.credit == 1

    def settle(self, faults: list[str], credit_if_wrong: float = 0.0) -> None:
        self.faults, self.credit = faults, credit_if_wrong if faults else 1.0


def judge_model(seen: dict[str, Any], seed: int) -> list[Part]:
    weights, noise = _part("weights"), _part("noise_words")
    problem = small_problem(seed)
    if "error" in seen:
        weights.faults = [advice.crashed(seen, problem)]
        return [weights, noise, *_trial_parts()]
    faults = [advice.WEIGHTS[fault] for fault in seen["faults"]]
    if "trials" not in seen:
        known = [fault for fault in advice.FATAL if fault in seen["faults"]]
        weights.faults = [advice.WEIGHTS[known[0]]]
        weights.credit = 0.0 if known[0] in ("no_matrix", "nothing_learns") else 0.5
        return [weights, noise, *_trial_parts()]
    weights.settle(faults, 0.25)
    counts = noise_counts(seen["draws"], problem)
    noise.settle(noise_faults(counts, problem), 0.25 * bool(counts.any()))
    if not counts.any():
        return [weights, noise, *_trial_parts()]
    distinct = bool(counts.max() < 1.5) if noise.passed else None
    loss, *others = judge_trials(seen["trials"], problem, distinct)
    if noise.passed and loss.passed and _avoids_targets(seen["trials"], problem):
        noise.settle([advice.TARGETS_AVOIDED], 0.25)
    return [weights, noise, loss, *others]


def _avoids_targets(seen: dict[str, Any], problem: Problem) -> bool:
    """The trials' targets are so frequent that a right sampler is sure to draw some of them."""
    evidence = [Evidence(trial, seen[name]) for name, trial in problem.trials().items()]
    return not any(one.only_noise[:, one.trial.targets].any() for one in evidence)


def _trial_parts() -> list[Part]:
    return [_part("loss"), _part("gradients"), _part("large_scores")]


def _part(key: str) -> Part:
    return Part(key.replace("_", " ").capitalize(), SHARES[key], key=key)


def judge_trials(seen: dict[str, Any], problem: Problem, distinct: bool | None) -> list[Part]:
    """`distinct` says how the noise was drawn, where that is known."""
    loss, gradients, stability = parts = _trial_parts()
    evidence = {name: Evidence(trial, seen[name]) for name, trial in problem.trials().items()}
    huge = [evidence.pop("high"), evidence.pop("low")]
    plain = list(evidence.values())
    if not all(map(_finite, plain)):
        loss.faults = [advice.NOT_FINITE]
        return parts

    lost = [name for name in ("inputs", "bias") if not all(one.reaches(name) for one in plain)]
    # The scores' gradient is read through the centers' vectors. If those are off, so is the bias.
    faults = [advice.GRADIENTS[name] for name in lost[:1]]
    if any(not one.seen["other_inputs"] < 1e-9 for one in plain):
        faults.append(advice.GRADIENTS["other_inputs"])
    gradients.settle(faults)

    noise = fit_noise_term(plain, problem)
    real = fit_real_term(plain, problem, noise) if noise else None
    if not (real and noise):
        loss.faults = [advice.BROADCAST if _targets_mixed(plain) else advice.UNKNOWN_FORMULA]
        return parts
    faults = advice.formula_faults(real, noise, problem, distinct)
    worst = max(plain, key=lambda one: one.loss_error(real, noise))
    if not worst.loss_error(real, noise) < RELATIVE_TOLERANCE:
        loss.faults = [advice.wrong_value(worst.loss, worst.expected_loss(real, noise)), *faults]
        return parts
    loss.settle(faults, 0.4 if len(faults) == 1 else 0.2)
    stability.settle([] if all(_holds(one, real, noise) for one in huge) else [advice.OVERFLOW])
    return parts


def _finite(one: Evidence) -> bool:
    numbers = [one.loss, one.slopes, one.seen["inputs"], one.seen["bias"] or 0]
    return all(np.isfinite(part).all() for part in numbers)


def _holds(one: Evidence, real: Term, noise: Term) -> bool:
    if not _finite(one):
        return False
    return one.gradient_fits(real, noise) and one.loss_error(real, noise) < RELATIVE_TOLERANCE


def _targets_mixed(evidence: list[Evidence]) -> bool:
    """Whether every center was scored against every target, or with every target's offset."""
    return all(one.touched[:, one.trial.targets].all() for one in evidence)
