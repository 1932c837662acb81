"""This term's shares, bands and sizes in one line of a hidden cell: nbgrader has no course.toml."""

import base64
import zlib
from typing import Self

from pydantic import BaseModel

from autograder.core.term import Term
from w2vgrade.shared.curves import corpus_bands, stored_curves
from w2vgrade.shared.reference import Reference
from w2vgrade.shared.settings import Training
from w2vlab.selfcheck.problem import Sizes, real_sizes


class PackedTerm(BaseModel):
    shares: dict[str, dict[str, float]]
    sizes: Sizes
    grading: Reference | None
    corpora: dict[str, Reference]

    @classmethod
    def of(cls, term: Term) -> Self:
        sizes, grading = real_sizes(Training.of(term).recipe), stored_curves(term).grading
        return cls(shares=term.shares, sizes=sizes, grading=grading, corpora=corpus_bands(term))

    @classmethod
    def read(cls, line: str) -> Self:
        return cls.model_validate_json(zlib.decompress(base64.b64decode(line)))

    @property
    def line(self) -> str:
        return base64.b64encode(zlib.compress(self.model_dump_json().encode())).decode()
