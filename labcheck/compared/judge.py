"""Compare an answer's results with a key. The self-check and the grader both run this."""

from collections.abc import Mapping

from labcheck.checks import Check, Finding
from labcheck.compared.key import RESULT, Call, Formula, Key
from labcheck.compared.values import Packed, shape_of, side_by_side, spelled
from labcheck.failures import NOT_FINISHED, raised

_UNKNOWN = "Work this input out by hand, and print each step of your function beside it."
_SHAPE = "Print the shape after each step, and see where it first goes wrong."
_SHORT = 120  # characters of arguments that are worth showing


def judge_calls(
    seen: Mapping[str, Call], key: Key, if_unknown: str = _UNKNOWN, if_shape: str = _SHAPE
) -> list[Check]:
    """A mistake is named once. The harder checks ask only for what follows from the same formula."""
    formulas = {name: key.formula_behind(seen, name) for name in key.results}
    if error := key.first_error(seen):
        checks = [Check(key.results[0], 0, [raised(error)]), *map(Check, key.results[1:])]
    else:
        checks = [_result(n, f, seen, key, if_unknown, if_shape) for n, f in formulas.items()]
    known = {name: formula for name, formula in formulas.items() if formula}
    return [*checks, *(_harder(title, known, seen, key) for title in key.harder)]


def mismatch(key: str, what: str, yours: Packed, expected: Packed, hint: str) -> Finding:
    return Finding(key, f"{what}\n{side_by_side(yours, expected)}\nHint: {hint}", hint)


def _result(
    name: str, formula: Formula | None, seen: Mapping[str, Call], key: Key, unknown: str, shape: str
) -> Check:
    right = key.formulas[0]
    if formula is right:
        return Check(name, 1.0)
    case = next(case for case in key.plain if not key.fits(right, seen, case, name))
    yours, expected, called = seen[case].results[name], right.results[case][name], _called(name)
    what = f"{called} is wrong for {_described(case, key)}."
    if formula:
        return Check(
            name, formula.credit, [mismatch(formula.key, what, yours, expected, formula.hint)]
        )
    if yours is None:
        text = f"{called} is None: it is not written yet, or `return` is missing."
        return Check(name, 0, [Finding("not_written", text)])
    shapes = shape_of(yours), shape_of(expected)
    if None not in shapes and shapes[0] != shapes[1]:
        return Check(name, 0, [mismatch("wrong_shape", what, yours, expected, shape)])
    check, what = (
        Check(name),
        f"{called} differs for {_described(case, key)}, and we could not tell why.",
    )
    check.cannot_tell(mismatch("unknown_formula", what, yours, expected, unknown))
    return check


def _harder(title: str, known: dict[str, Formula], seen: Mapping[str, Call], key: Key) -> Check:
    credit, faults, hints = 0.0, dict[str, Finding](), key.harder[title]
    for name, formula in known.items():
        failed = [case for case in hints if not key.fits(formula, seen, case, name)]
        if not failed:
            credit += formula.credit
            continue
        case, hint, kind = failed[0], hints[failed[0]], title.replace(" ", "_")
        if failure := seen[case].failure:
            faults[case] = Finding(kind, f"With {case}: {raised(failure).text}\nHint: {hint}", hint)
            continue
        what, expected = (
            f"{_called(name)} goes wrong with {_described(case, key)}.",
            formula.results[case],
        )
        if formula.credit < 1 and expected:
            what += " (Here `expected` keeps the mistake above.)"
        expected = expected or key.formulas[0].results[case]
        faults.setdefault(
            case, mismatch(kind, what, seen[case].results[name], expected[name], hint)
        )
    if not known and all(one is None for one in seen[key.plain[0]].results.values()):
        return Check(title, 0, [] if key.first_error(seen) else [NOT_FINISHED])
    return Check(title, credit / len(key.results), list(faults.values()))


def _called(result: str) -> str:
    return "Your result" if result == RESULT else result


def _described(case: str, key: Key) -> str:
    arguments = ", ".join(map(spelled, key.inputs[case]))
    return f"{case} (`{arguments}`)" if len(arguments) <= _SHORT else case
