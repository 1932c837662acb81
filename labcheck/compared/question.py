"""What an instructor writes, and the key that is made from it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from labcheck import LabError
from labcheck.compared.key import RESULT, Call, Formula, Key, call
from labcheck.compared.values import Packed, Tolerance, packed


@dataclass(frozen=True)
class Mistake:
    """A wrong function. An answer that gives its results gets the hint, and this share of the points."""

    function: Callable[..., Any]
    hint: str
    credit: float = 0.5
    key: str = ""


@dataclass(frozen=True)
class Question:
    solution: Callable[..., Any]
    inputs: Callable[[Any], dict[str, Any]]  # from a NumPy generator: the arguments, by a name
    _: KW_ONLY
    tolerance: float = 1e-6
    near_zero: float = 1e-12
    mistakes: Sequence[Mistake] = ()
    results: Sequence[str] = (RESULT,)
    harder: dict[str, dict[str, str]] = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)

    def key(self, seed: int) -> Key:
        """Raises a LabError if the question cannot tell right from wrong."""
        from numpy.random import default_rng

        drawn = self.inputs(default_rng(seed)) if callable(self.inputs) else None
        if not isinstance(drawn, dict):
            raise LabError(
                "`inputs` must be a function of `random` that returns {name: arguments}."
            )
        inputs = {str(name): _arguments(name, given) for name, given in drawn.items()}
        tolerance = Tolerance(self.tolerance, self.near_zero)
        key = Key(inputs, list(self.results), [], tolerance, self.harder, self._shares())
        if unknown := [
            name for cases in self.harder.values() for name in cases if name not in inputs
        ]:
            raise LabError(f"`harder` names {unknown[0]!r}, which is none of the inputs.")
        if not key.plain:
            raise LabError("At least one of the inputs must not be under `harder`.")
        for number, one in enumerate([Mistake(self.solution, "", 1.0, "right"), *self.mistakes]):
            seen = {name: call(one.function, given, self.results) for name, given in inputs.items()}
            _refuse_unfit(one, seen, key)
            results = {name: found.results for name, found in seen.items()}
            key.formulas.append(
                Formula(one.key or f"mistake-{number}", one.hint, one.credit, results)
            )
        return key

    def _shares(self) -> dict[str, float]:
        checks = [*self.results, *self.harder]
        weights = self.shares or dict.fromkeys(checks, 1.0)
        if weights.keys() != set(checks) or min(weights.values()) < 0 or not any(weights.values()):
            raise LabError(f"`shares` needs a weight for each of these: {', '.join(checks)}.")
        return {check: weights[check] / sum(weights.values()) for check in checks}


def _arguments(name: str, given: Any) -> list[Packed]:
    arguments = given if isinstance(given, tuple) else (given,)
    try:
        if any(hasattr(one, "to_numpy") for one in arguments):
            raise TypeError("a table of pandas cannot be passed on. Give a dict or an array")
        return list(map(packed, arguments))
    except TypeError as error:
        raise LabError(f"In the input {name!r}, {error}.") from None


def _refuse_unfit(one: Mistake, seen: dict[str, Call], key: Key) -> None:
    who = f"The mistake with the hint {one.hint!r}" if key.formulas else "The solution"
    for name in key.plain if key.formulas else key.inputs:
        if failure := seen[name].failure:
            raise LabError(f"{who} fails on the input {name!r}. {failure.error}")
    if not key.formulas:
        return
    if not 0 <= one.credit < 1:
        raise LabError(f"{who} needs a credit from 0 to below 1: it is a share of the points.")
    if all(key.formula_behind(seen, result) is key.formulas[0] for result in key.results):
        raise LabError(
            f"{who} agrees with the solution on every input that is not under `harder`. "
            "Add an input that shows it, or lower the tolerance."
        )
