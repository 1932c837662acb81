"""Compare recorded gradients with a key of expected numbers. The key's formulas are not here."""

import numpy as np

from w2vlab.selfcheck.findings import Finding

from .._checks import Check, Formula, Seen, crashed, formula_behind, mismatch
from .probe import GRADIENTS

PLAIN = ["the smallest problem", "a larger problem"]
_ADD_UP = "`gradient[ids] += rows` keeps only one row for a repeated id. Use `index_add_`."
REPEATED = {
    "a center word that comes twice": _ADD_UP,
    "a target word that comes twice": _ADD_UP,
    "a noise word that comes twice": f"It counts twice. {_ADD_UP}",
    "a target that is also a noise word": "Its row gets both parts. Add them: do not overwrite.",
}
LARGE = {"scores near ±200": "exp(200) overflows. Use torch.sigmoid, which does not."}
AUTOGRAD = (
    "Your function runs autograd. This task is the gradient by hand, so take out .backward(), "
    "torch.autograd and torch.func. To compare with autograd, use another cell."
)
_UNKNOWN = (
    "Go back to step 2 for this gradient. Which scores does this row take part in, and what "
    "multiplies it in each of them?"
)
_SHAPE = "A gradient has the shape of its weights: one row for every word, and 0 for unused words."


def used_autograd(seen: Seen) -> bool:
    return any(case["autograd"] for case in seen.values())


def first_error(seen: Seen) -> Seen | None:
    return next((seen[case] for case in PLAIN if "error" in seen[case]), None)


def judge_gradients(seen: Seen, key: Seen) -> list[Check]:
    """A slip is named once. The later checks ask only for what follows from the same formula."""
    formulas = {name: formula_behind(key, seen, PLAIN, name) for name in GRADIENTS}
    checks = [_judge_one(name, formula, seen, key) for name, formula in formulas.items()]
    if error := first_error(seen):
        checks = [Check(GRADIENTS[0], 0, [crashed(error)]), *map(Check, GRADIENTS[1:])]
    known = {name: formula for name, formula in formulas.items() if formula}
    return [
        *checks,
        _judge_harder("repeated words", REPEATED, known, seen),
        _judge_harder("large scores", LARGE, known, seen),
    ]


def _judge_one(name: str, formula: Formula | None, seen: Seen, key: Seen) -> Check:
    if formula and formula.credit == 1:
        return Check(name, 1.0)
    right = Formula(**key["formulas"][0])
    case = next(case for case in PLAIN if not right.fits(seen, case, name))
    yours, expected = seen[case].get(name), right.results[case][name]
    if yours is None:
        return Check(name, 0, [f"{name} is None: it is not written yet."])
    hint = _SHAPE if np.shape(yours) != np.shape(expected) else _UNKNOWN
    fault = mismatch(
        f"{name} is wrong in {case}.", yours, expected, formula.advice if formula else hint
    )
    return Check(name, formula.credit if formula else 0, [fault])


def _judge_harder(
    title: str, hints: dict[str, str], known: dict[str, Formula], seen: Seen
) -> Check:
    credit, faults = 0.0, dict[str, str]()
    for name, formula in known.items():
        failed = [case for case in hints if not formula.fits(seen, case, name)]
        if not failed:
            credit += formula.credit
            continue
        case, hint = failed[0], hints[failed[0]]
        if "error" in seen[case]:
            faults[case] = Finding(f"With {case}: {crashed(seen[case])}\nHint: {hint}", hint)
        else:
            what = f"{name} goes wrong with {case}."
            if formula.credit < 1:
                what += " (Here `expected` keeps the slip above.)"
            expected = formula.results[case][name]
            faults.setdefault(case, mismatch(what, seen[case][name], expected, hint))
    return Check(title, credit / len(GRADIENTS), list(faults.values()))
