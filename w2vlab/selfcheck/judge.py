"""Turn the probe's observations into credit and advice. Credit needs proof: it starts at 0."""

from typing import Any

import numpy as np

from labcheck.checks import Check, Finding
from labcheck.failures import Failure
from w2vlab.selfcheck import advice
from w2vlab.selfcheck.draws import (
    FEW_OUTCOMES,
    NO_NOISE,
    UNCOUNTABLE,
    are_distinct,
    noise_counts,
    noise_faults,
)
from w2vlab.selfcheck.formula import (
    RELATIVE_TOLERANCE,
    Evidence,
    LossTerm,
    corrections,
    fit_noise_term,
    fit_real_term,
)
from w2vlab.selfcheck.measured import measured_terms
from w2vlab.selfcheck.observations import ModelSeen, TrialSeen
from w2vlab.selfcheck.problem import Problem, small_problem
from w2vlab.selfcheck.slips import broadcast, by_a_constant, is_softmax
from w2vlab.selfcheck.terms import wrong_term

SHARES = {"weights": 0.2, "noise_words": 0.2, "loss": 0.35, "gradients": 0.15, "large_scores": 0.1}
_WITH_ANOTHER_CALLS_CORRECTION = 0.01  # at huge scores, no gradient shows the call's own
_DERIVED = [NO_NOISE, advice.GRADIENTS["inputs"], advice.GRADIENTS["bias"]]


@np.errstate(all="ignore")  # a wrong class gives infinities, which are no news to the student
def judge_model(seen: ModelSeen | Failure, seed: int) -> list[Check]:
    checks = _with_credit(seen, seed)
    if isinstance(seen, ModelSeen) and not checks[2].passed:
        _name_the_term(checks, wrong_term(seen.trace, small_problem(seed)))
    return checks


def _name_the_term(checks: list[Check], named: Finding | None) -> None:
    """The other checks see through the loss, so they blame nothing while it is unexplained."""
    _, noise, loss, gradients, _ = checks
    is_explained = loss.credit > 0
    if loss.faults == [advice.NOT_FINITE] and noise.faults:
        noise.faults = [named or advice.NOT_FINITE]
    if loss.for_a_ta and not any(fault is advice.PADDING for fault in gradients.faults):
        gradients.faults = []
    if not named or (is_explained and not named.key.startswith(("dot_", "score_"))):
        return
    if [fault.key for fault in loss.faults] in (
        ["shapes_broadcast"],
        ["correction_in_bias"],
        ["softmax"],
    ):
        return
    if loss.faults or noise.faults:
        loss.faults, loss.is_unsure = [named], False
    if loss.for_a_ta:
        loss.for_a_ta = Finding(loss.for_a_ta.key, f"{named.text} A TA decides what that costs.")
    if noise.is_unsure:
        noise.faults, noise.is_unsure = [], False
    for check in checks:
        if not check.credit or check is gradients:
            check.faults = [named if f in _DERIVED else f for f in check.faults]


def _with_credit(seen: ModelSeen | Failure, seed: int) -> list[Check]:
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
        return [weights, noise, *_without_noise(seen.trials, problem)]

    distinct = are_distinct(counts, problem) if noise.passed else None
    loss, gradients, stability = judge_trials(seen.trials, problem, distinct)
    if noise.passed and loss.passed and _avoids_targets(seen.trials, problem):
        noise.settle([advice.TARGETS_AVOIDED], 0.25)
    # The words are counted by their gradients. An unexplained loss may give a drawn word none.
    if noise.faults and (loss.is_unsure or UNCOUNTABLE in noise.faults):
        noise.measured = f"Counted by their gradients alone: {noise.faults[0].text}"
        noise.cannot_tell(UNCOUNTABLE)
    elif FEW_OUTCOMES in noise.faults:
        noise.cannot_tell(FEW_OUTCOMES)
    if seen.has_padding:
        gradients.settle([advice.PADDING, *gradients.faults])
    if seen.bias_follows_noise and [fault.key for fault in loss.faults] == ["correction_missing"]:
        loss.cannot_tell(advice.CORRECTION_IN_BIAS)
    return [weights, noise, loss, gradients, stability]


def _without_noise(seen: dict[str, TrialSeen], problem: Problem) -> list[Check]:
    """If the loss is the targets' term alone, that explains all. Otherwise nothing was measured."""
    checks = _trial_checks()
    if judge_trials(seen, problem, None)[0].credit:
        for check in checks:
            check.faults = [NO_NOISE]
    return checks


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
    if real and noise:
        _judge_formula(
            loss, plain, real, noise, advice.formula_faults(real, noise, problem, distinct)
        )
        is_exact = not any(fault.key.endswith("_value") for fault in loss.faults)
        holds = all(
            _holds(one, real, noise, RELATIVE_TOLERANCE if is_exact else np.inf) for one in huge
        )
    elif distinct is not False and (terms := _sound_terms(plain, problem)):
        loss.settle([])
        holds = all(_holds(one, *terms[0], _WITH_ANOTHER_CALLS_CORRECTION) for one in huge)
    elif slip := advice.SOFTMAX if is_softmax(plain) else noise and broadcast(plain, noise):
        loss.settle([slip], 0.0 if slip is advice.SOFTMAX else 0.4)
        if slip.key == "shapes_broadcast" and lost == ["bias"]:  # the same slip, seen again
            gradients.settle(faults[1:])
        holds = all(map(_finite, huge))
    else:
        loss.cannot_tell(advice.UNKNOWN_FORMULA)
        loss.measured = _numbers(plain[0], problem)
        return checks
    stability.settle([] if holds else [advice.OVERFLOW])
    return checks


def _judge_formula(
    loss: Check, plain: list[Evidence], real: LossTerm, noise: LossTerm, faults: list[Finding]
) -> None:
    """These terms explain the gradients. They must explain the loss's value too."""
    worst = max(plain, key=lambda one: one.loss_error(real, noise))
    if worst.loss_error(real, noise) < RELATIVE_TOLERANCE:
        loss.settle(faults, 0.4 if len(faults) == 1 else 0.2)
        return
    expected = [one.expected_loss(real, noise) for one in plain]
    is_explained = by_a_constant([one.loss for one in plain], expected)
    said = advice.wrong_value(worst.loss, worst.expected_loss(real, noise), is_explained)
    if is_explained:
        loss.settle([said, *faults])
    else:
        loss.cannot_tell(said)


def _sound_terms(plain: list[Evidence], problem: Problem) -> list[tuple[LossTerm, LossTerm]] | None:
    terms = measured_terms(plain, problem) or []
    errors = [one.loss_error(*pair) for one, pair in zip(plain, terms, strict=False)]
    return terms if terms and max(errors) < RELATIVE_TOLERANCE else None


def _numbers(one: Evidence, problem: Problem) -> str:
    """For a TA: each target's slope, beside that of NCE."""
    real = LossTerm("", corrections(problem)["distinct"], 1, 1 / problem.batch_size)
    places = one.real_pairs.nonzero()
    rows = {
        "The class": one.slopes,
        "NCE, unless drawn as noise too": one.real_pairs * real.slope(one.scores),
    }
    lines = [f"{name}: {np.array2string(row[places], precision=4)}" for name, row in rows.items()]
    met = one.touched.any(0) & ~one.is_target
    heading = f"One batch of {problem.batch_size}, with k = {problem.num_sampled}: the loss is {one.loss:.4f}"
    heading += f", and {met.sum()} words besides the targets get a gradient."
    return "\n".join([heading, "The slope of each real pair's score:", *lines])


def _finite(one: Evidence) -> bool:
    numbers: list[Any] = [one.loss, one.slopes, one.seen.inputs, one.seen.bias or 0]
    return all(np.isfinite(part).all() for part in numbers)


def _holds(one: Evidence, real: LossTerm, noise: LossTerm, tolerance: float) -> bool:
    if not _finite(one):
        return False
    return one.gradient_fits(real, noise) and one.loss_error(real, noise) < tolerance
