"""Inputs, and what the solution and each known mistake give for them. A key holds no code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from labcheck.compared.values import Packed, Tolerance, packed, unpacked
from labcheck.failures import Failure, failure_of

RESULT = "result"  # the name of a function's only result


@dataclass
class Call:
    """What a function gave for one input, by the results' names. With a failure, it gave none."""

    results: dict[str, Packed] = field(default_factory=dict)
    failure: Failure | None = None


def call(function: Callable[..., Any], arguments: list[Packed], names: Sequence[str]) -> Call:
    values = unpacked(arguments)
    try:
        given = function(*values)
        if len(names) == 1:
            return Call({names[0]: packed(given)})
        if not isinstance(given, tuple | list) or len(given) != len(names):
            told = f"Your function must end with `return {', '.join(names)}`."
            return Call(failure=Failure(told, wrong_return=True))
        return Call(dict(zip(names, map(packed, given), strict=True)))
    except (Exception, SystemExit) as error:
        return Call(failure=failure_of(error))


@dataclass
class Formula:
    """The solution or a known mistake, as its results for each input."""

    key: str
    hint: str
    credit: float
    results: dict[str, dict[str, Packed]]


@dataclass
class Key:
    inputs: dict[str, list[Packed]]  # by name: the arguments
    results: list[str]  # the names of what the function returns
    formulas: list[Formula]  # the solution's first
    tolerance: Tolerance
    harder: dict[str, dict[str, str]]  # by check: its inputs, each with a hint
    shares: dict[str, float]  # by check, adding up to 1

    @staticmethod
    def read(stored: dict[str, Any]) -> "Key":
        formulas = [Formula(**formula) for formula in stored["formulas"]]
        fields = {**stored, "formulas": formulas, "tolerance": Tolerance(**stored["tolerance"])}
        return Key(**fields)

    @property
    def plain(self) -> list[str]:
        """The inputs that tell which formula an answer has."""
        return [name for name in self.inputs if not any(name in h for h in self.harder.values())]

    def fits(self, formula: Formula, seen: Mapping[str, Call], case: str, result: str) -> bool:
        yours, expected = seen[case].results, formula.results[case]
        has_both = result in yours and result in expected
        return has_both and self.tolerance.agrees(yours[result], expected[result])

    def formula_behind(self, seen: Mapping[str, Call], result: str) -> Formula | None:
        """The first that gives this result for every plain input."""
        fitting = (
            f for f in self.formulas if all(self.fits(f, seen, c, result) for c in self.plain)
        )
        return next(fitting, None)

    def first_error(self, seen: Mapping[str, Call]) -> Failure | None:
        return next(filter(None, (seen[case].failure for case in self.plain)), None)
