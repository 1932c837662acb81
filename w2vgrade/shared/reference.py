"""A band that the solution gave, with a stamp of all that it was made from."""

import ast
import hashlib
from dataclasses import dataclass

from w2vlab.recipes import Recipe
from w2vlab.selfcheck.bands import Band
from w2vlab.selfcheck.digests import tree_text


@dataclass(frozen=True)
class Reference(Band):
    runs: int = 0
    made_from: str = ""  # its stamp; the lecture's published curve has none
    # Of the grader's own short runs: the lowest neighbour score.
    neighbors: float = 0.0
    # Of a run as students make it: the corpus's length, and the recipe if it is not the helper's.
    words: int = 0
    bytes: int | None = None
    recipe: Recipe | None = None

    @classmethod
    def of(cls, steps: list[int], curves: list[list[float]], made_from: str) -> "Reference":
        band = Band.around(steps, curves)
        return cls(band.steps, band.low, band.high, len(curves), made_from)


def stamp(code: list[ast.stmt], *facts: object) -> str:
    """Comments and layout change no curve, so they leave it as it is."""
    return "tree " + hashlib.sha256(repr((tree_text(code), *facts)).encode()).hexdigest()[:16]
