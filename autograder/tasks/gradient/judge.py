"""Compare recorded gradients with a key of expected numbers. The key's formulas are not here."""

import numpy as np

from w2vlab.selfcheck.checks import Check, Finding
from w2vlab.selfcheck.failures import NOT_FINISHED, Failure, raised

from ..shared.checks import Formula, Key, mismatch
from .record import GRADIENTS, Call

PLAIN = ["the smallest problem", "a larger problem"]
_ADD_UP = "`gradient[ids] += rows` keeps only one row for a repeated id. Use `index_add_`."
REPEATED = {
    "a center word that comes twice": _ADD_UP,
    "a target word that comes twice": _ADD_UP,
    "a noise word that comes twice": f"It counts twice. {_ADD_UP}",
    "a target that is also a noise word": "Its row gets both parts. Add them: do not overwrite.",
}
LARGE = {"scores near ±200": "exp(200) overflows. Use torch.sigmoid, which does not."}
AUTOGRAD = Finding(
    "autograd",
    "Your function runs autograd. This task is the gradient by hand, so take out .backward(), "
    "torch.autograd and torch.func. To compare with autograd, use another cell.",
)
_UNKNOWN = (
    "Go back to step 2 for this gradient. Which scores does this row take part in, and what "
    "multiplies it in each of them?"
)
_SHAPE = "A gradient has the shape of its weights: one row for every word, and 0 for unused words."


def used_autograd(seen: dict[str, Call]) -> bool:
    return any(case.autograd for case in seen.values())


def first_error(seen: dict[str, Call]) -> Failure | None:
    return next((seen[case].failure for case in PLAIN if seen[case].failure), None)


def judge_gradients(seen: dict[str, Call], key: Key) -> list[Check]:
    """A slip is named once. The later checks ask only for what follows from the same formula."""
    formulas = {name: key.formula_behind(seen, PLAIN, name) for name in GRADIENTS}
    checks = [_judge_one(name, formula, seen, key) for name, formula in formulas.items()]
    if error := first_error(seen):
        checks = [Check(GRADIENTS[0], 0, [raised(error)]), *map(Check, GRADIENTS[1:])]
    known = {name: formula for name, formula in formulas.items() if formula}
    return [
        *checks,
        _judge_harder("repeated words", REPEATED, known, seen),
        _judge_harder("large scores", LARGE, known, seen),
    ]


def _judge_one(name: str, formula: Formula | None, seen: dict[str, Call], key: Key) -> Check:
    if formula and formula.credit == 1:
        return Check(name, 1.0)
    right = key.formulas[0]
    case = next(case for case in PLAIN if not right.fits(seen, case, name))
    yours, expected = seen[case].get(name), right.results[case][name]
    if yours is None:
        return Check(name, 0, [Finding("not_written", f"{name} is None: it is not written yet.")])
    what = f"{name} is wrong in {case}."
    if formula:
        return Check(
            name, formula.credit, [mismatch(formula.key, what, yours, expected, formula.advice)]
        )
    if np.shape(yours) != np.shape(expected):
        return Check(name, 0, [mismatch("wrong_shape", what, yours, expected, _SHAPE)])
    check, what = Check(name), f"{name} differs in {case}, and we could not tell why."
    check.cannot_tell(mismatch("unknown_formula", what, yours, expected, _UNKNOWN))
    return check


def _judge_harder(
    title: str, hints: dict[str, str], known: dict[str, Formula], seen: dict[str, Call]
) -> Check:
    credit, faults = 0.0, dict[str, Finding]()
    for name, formula in known.items():
        failed = [case for case in hints if not formula.fits(seen, case, name)]
        if not failed:
            credit += formula.credit
            continue
        case, hint, key = failed[0], hints[failed[0]], title.replace(" ", "_")
        if failure := seen[case].failure:
            faults[case] = Finding(key, f"With {case}: {raised(failure).text}\nHint: {hint}", hint)
        else:
            what = f"{name} goes wrong with {case}."
            if formula.credit < 1:
                what += " (Here `expected` keeps the mistake above.)"
            expected = formula.results[case][name]
            faults.setdefault(case, mismatch(key, what, seen[case].get(name), expected, hint))
    if not known and all(seen[PLAIN[0]].get(name) is None for name in GRADIENTS):
        return Check(title, 0, [NOT_FINISHED] * (not first_error(seen)))
    return Check(title, credit / len(GRADIENTS), list(faults.values()))
