"""The sizes and settings to train with."""

import math
from dataclasses import dataclass, fields, replace

from w2vlab import LabError
from w2vlab._support.settings import overrides


@dataclass(frozen=True)
class Recipe:
    """Make a changed copy with `dataclasses.replace(recipe, steps=1000)`."""

    vocabulary_size: int
    embed_size: int
    num_sampled: int
    batch_size: int
    steps: int
    report_every: int  # each point of the curve is the mean loss of this many steps
    window: int = 2
    learning_rate: float = 1.0
    momentum: float = 0.1
    shuffle: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is int and (not isinstance(value, int) or value < 1):
                raise LabError(f"{field.name} must be a whole number, 1 or more, not {value!r}.")
        if not (0 < self.learning_rate < math.inf and 0 <= self.momentum < 1):
            raise LabError("learning_rate must be above 0, and momentum from 0 to just below 1.")


# The settings of the Word2Vec lab by Shan-Hung Wu and DataLab (NTHU), made for text8.
LECTURE = Recipe(
    vocabulary_size=50_000,
    embed_size=512,
    num_sampled=256,
    batch_size=512,
    steps=80_000,
    report_every=2_000,
)

# For short texts such as the sample, which cannot fill 50,000 vectors with meaning.
SMALL = Recipe(
    vocabulary_size=5_000,
    embed_size=64,
    num_sampled=32,
    batch_size=256,
    steps=8_000,
    report_every=200,
    shuffle=True,
)

LONG_CORPUS_WORDS = 5_000_000


def recipe_for(word_count: int) -> Recipe:
    """The recipe that suits a text of this length, with this term's changes from w2vlab.ini."""
    if word_count >= LONG_CORPUS_WORDS:
        return replace(LECTURE, **overrides("recipe.long", Recipe))
    return replace(SMALL, **overrides("recipe.short", Recipe))
