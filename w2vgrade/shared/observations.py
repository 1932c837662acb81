"""What a training job is given, and what it records. The grader reads these without torch."""

from dataclasses import dataclass, field

import numpy as np

from w2vlab.recipes import Recipe
from w2vlab.selfcheck.observations import Matrix, TrialSeen
from w2vlab.selfcheck.problem import Problem


@dataclass(frozen=True)
class ShortRun:
    ids: np.ndarray
    recipe: Recipe

    def problem(self, seed: int) -> Problem:
        counts, recipe = np.bincount(self.ids).astype(float), self.recipe
        return Problem(counts, recipe.embed_size, recipe.num_sampled, recipe.batch_size, seed)

    @property
    def steps(self) -> list[int]:
        """Those at which the curve has a point."""
        return list(
            range(self.recipe.report_every, self.recipe.steps + 1, self.recipe.report_every)
        )


@dataclass
class Trained:
    """With no losses, it diverged, or else its matrices were not found."""

    losses: list[float]
    embedding: Matrix = field(default_factory=list)
    diverged_at: int = 0
    trials: dict[str, TrialSeen] = field(default_factory=dict)
