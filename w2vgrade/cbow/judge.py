"""Compare a recorded loss and its gradients with a key of expected numbers."""

from labcheck.checks import Check, Finding
from labcheck.compared.judge import mismatch
from labcheck.compared.key import Call, Formula, Key
from labcheck.failures import Failure, raised
from w2vlab.selfcheck import advice

from .record import CbowSeen

PLAIN = ["four context words", "two context words"]
LARGE = ["scores near +200", "scores near -200"]
_WRONG_WORDS = (
    "The matrices are read with the wrong words. Look up context_words in the "
    "embedding matrix, and both target_words and noise_words in the output matrix."
)
_OWN_ADVICE = {
    "shared": "Context words and target words share one matrix. CBOW needs two separate ones.",
    "one_matrix": "Only one matrix gets a gradient. CBOW needs an embedding matrix and an output "
    "matrix, both stored on self as nn.Parameter or nn.Embedding.",
    "swapped": _WRONG_WORDS,
    "noise_in_inputs": _WRONG_WORDS,
    "extra": "More is trained than two matrices. Remove the extra layers.",
}
_WEIGHTS = {
    key: Finding(key, _OWN_ADVICE.get(key, usual.text)) for key, usual in advice.WEIGHTS.items()
}
_BIAS = Finding(
    "bias", "A bias is trained. This model has none: the score is the dot product alone."
)
_UNKNOWN = Finding(
    "unknown_formula",
    "We could not tell why. Compare your code with the formula, term by term, and print your "
    "shapes. h is "
    "[batch, embed_size], the targets' scores are [batch], and the noise scores are [batch, k].",
)
_GRADIENT = Finding(
    "wrong_gradient", "Remove any .detach(), .data, padding_idx or scale_grad_by_freq."
)


def judge_cbow(seen: CbowSeen | Failure, key: Key) -> list[Check]:
    """A mistake is named once. The later checks ask only for what follows from the same formula."""
    weights, loss, gradients, large = checks = [
        Check(name) for name in ("weights", "loss", "gradients", "large scores")
    ]
    if isinstance(seen, Failure):
        weights.faults = [raised(seen)]
        return checks
    if not seen.cases:
        weights.faults = [_WEIGHTS[next(name for name in advice.FATAL if name in seen.faults)]]
        return checks
    weights.faults = [_WEIGHTS[name] for name in seen.faults if name != "no_bias"]
    if "no_bias" not in seen.faults:  # a fault in skip-gram, and right here
        weights.faults.append(_BIAS)
    weights.credit = 0.25 if weights.faults else 1.0

    cases, right = seen.cases, key.formulas[0]
    formula = key.formula_behind(cases, "loss")
    loss.faults = _first_miss(
        cases,
        key,
        PLAIN,
        ["loss"],
        right,
        Finding(formula.key, formula.hint) if formula else _UNKNOWN,
    )
    if not formula and not key.first_error(cases):
        loss.cannot_tell(loss.faults[0])
    if formula:
        matrices = ["embedding", "output"]
        loss.credit = formula.credit
        gradients.faults = _first_miss(cases, key, PLAIN, matrices, formula, _GRADIENT)
        gradients.credit = 0.0 if gradients.faults else formula.credit
        examined = ["loss"] if gradients.faults else ["loss", *matrices]
        large.faults = _first_miss(cases, key, LARGE, examined, formula, advice.OVERFLOW)
        large.credit = 0.0 if large.faults else formula.credit
    return checks


def _first_miss(
    seen: dict[str, Call],
    key: Key,
    cases: list[str],
    results: list[str],
    formula: Formula,
    hint: Finding,
) -> list[Finding]:
    for case in cases:
        if failure := seen[case].failure:
            return [raised(failure).within(f"With {case}")]
        for name in (name for name in results if not key.fits(formula, seen, case, name)):
            what = "The loss" if name == "loss" else f"The {name} matrix's gradient"
            yours, expected = seen[case].results[name], formula.results[case][name]
            return [mismatch(hint.key, f"{what} is wrong with {case}.", yours, expected, hint.text)]
    return []
