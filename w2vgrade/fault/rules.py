"""The four numbers that a student's id gives their class. With them, no other class is their answer."""

import random
import re
from dataclasses import dataclass

from labcheck.ids import StudentId

HEADING = "# Your numbers:"


@dataclass(frozen=True)
class Specification:
    """With the defaults, the task as version 1.1 set it for everyone."""

    added: int = 0
    stop_word: int = -1
    scale: float = 1.0
    shift: float = 0.0

    @classmethod
    def of(cls, student_id: str) -> "Specification":
        choose = random.Random(seed_of(student_id)).randrange
        shift = (choose(20) + 1) / 10 * (-1) ** choose(2)
        return cls(1 + choose(40), 10 + choose(40), (11 + choose(40)) / 10, shift)

    def __str__(self) -> str:
        return f"{HEADING} a = {self.added}, stop = {self.stop_word}, t = {self.scale}, m = {self.shift}"

    def written_into(self, source: str) -> str:
        """A class of the catalogue, with one more line at the top of each method."""
        if self == Specification():
            return source
        first_lines = {
            "noise_dist": f"counts = counts + {self.added}",
            "pairs": f"ids = [word for word in ids if word != {self.stop_word}]",
            "loss": f"embedding = {self.scale} * self.embedding",
            "neighbors": f"embedding = self.embedding {'+' if self.shift < 0 else '-'} {abs(self.shift)}",
        }
        start, *methods = re.split(r"(?m)^(?=    def (?!__init__))", source)
        for place, method in enumerate(methods):
            header, _, body = method.partition("\n")
            line = first_lines[header.split()[1].partition("(")[0]]
            methods[place] = (
                f"{header}\n        {line}\n{body.replace('self.embedding', 'embedding')}"
            )
        return "".join([start, *methods])

    def given_to(self, model_class: type) -> type:
        """The staff's own answer reads them from there."""
        model_class._rules = self  # type: ignore[attr-defined]
        return model_class


def seed_of(student_id: str) -> int:
    """The same for every way of writing one id: its case, leading zeros, or an LMS's prefix."""
    numbers = (StudentId(member).number for member in StudentId.typed(student_id).members)
    return StudentId.of_group(numbers).seed()
