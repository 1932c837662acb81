"""A small problem made from a seed, so that the probe and the judge agree on every number."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from w2vlab import recipes

Sizes = tuple[int, int, int, int]  # of the vocabulary, a vector, the noise and a batch
HUGE_SCORE = 200.0  # exp(200) overflows in float32
DRAW_CALLS = 700


@dataclass(frozen=True)
class Trial:
    """One batch, and the weights to run it with."""

    centers: np.ndarray
    targets: np.ndarray
    inputs: np.ndarray
    outputs: np.ndarray
    bias: np.ndarray

    @cached_property
    def distinct_centers(self) -> np.ndarray:
        return np.unique(self.centers)

    @cached_property
    def inverse_of_centers(self) -> np.ndarray:
        return np.linalg.pinv(self.inputs[self.distinct_centers])


@dataclass(frozen=True)
class Problem:
    counts: np.ndarray
    embed_size: int
    num_sampled: int
    batch_size: int
    seed: int

    @property
    def vocabulary_size(self) -> int:
        return len(self.counts)

    @cached_property
    def noise_dist(self) -> np.ndarray:
        return self.counts**0.75 / (self.counts**0.75).sum()

    def trials(self) -> dict[str, Trial]:
        return dict(self._trials)

    @cached_property
    def _trials(self) -> dict[str, Trial]:
        trials = {f"plain{number}": self.trial(number) for number in range(3)}
        return trials | {"high": self.trial(3, HUGE_SCORE), "low": self.trial(4, -HUGE_SCORE)}

    def trial(self, number: int, shift: float = 0) -> Trial:
        """Has what shortcuts get wrong: UNK, repeated pairs, and a word that is its own target."""
        random = np.random.default_rng([self.seed, number])
        by_count = np.argsort(-self.counts, kind="stable")
        words = 1 + random.choice(self.vocabulary_size - 1, 5, replace=False)
        centers = np.append([0, *words], random.choice(words[1:], self.batch_size - 6))
        targets = np.append(by_count[:3], random.choice(by_count[:40], self.batch_size - 3))
        targets[3], centers[-1], targets[-1] = centers[3], centers[-2], targets[-2]
        return Trial(centers, targets, *self._weights(random, shift))

    @cached_property
    def edge_trial(self) -> Trial:
        """Also has the vocabulary's last word, as a center and as a target."""
        trial = self.trial(0)
        trial.centers[0] = trial.targets[4] = self.vocabulary_size - 1
        return trial

    def rare_target_trial(self) -> Trial:
        """Distinct centers whose target is seldom noise, so noise and target do not mix."""
        random = np.random.default_rng([self.seed, 9])
        rarest = 1 + np.argmin(self.counts[1:])
        others = np.setdiff1d(np.arange(1, self.vocabulary_size), rarest)
        centers = np.resize(random.choice(others, self.embed_size - 2, False), self.batch_size)
        return Trial(centers, np.full(self.batch_size, rarest), *self._weights(random, 0))

    def traced_trial(self) -> Trial:
        """Distinct centers in order, each with a rare target of its own."""
        random = np.random.default_rng([self.seed, 10])
        by_count = np.argsort(-self.counts, kind="stable")
        centers = np.sort(random.choice(by_count[1:30], self.batch_size, False))
        targets = random.choice(by_count[100:], self.batch_size, False)
        return Trial(centers, targets, *self._weights(random, 0))

    def _weights(self, random: np.random.Generator, shift: float) -> list[np.ndarray]:
        shape = (self.vocabulary_size, self.embed_size)
        inputs, outputs = random.normal(0, 0.7 / self.embed_size**0.25, (2, *shape))
        if shift:
            inputs[:, 0], outputs[:, 0] = 1, shift
        return [inputs, outputs, random.uniform(-2.5, -1, self.vocabulary_size)]


@lru_cache(2)
def small_problem(seed: int) -> Problem:
    """No two sizes are equal and the counts are in no order, so mix-ups cannot hide."""
    most, *others = np.round(1e7 / np.arange(1, 308) ** 1.3)
    counts = np.append(most, np.random.default_rng(seed).permutation(others))  # UNK is frequent
    return Problem(counts, embed_size=17, num_sampled=12, batch_size=9, seed=seed)


def real_sizes(recipe_for: Callable[[int], recipes.Recipe] = recipes.recipe_for) -> Sizes:
    recipe = recipe_for(recipes.LONG_CORPUS_WORDS)
    return recipe.vocabulary_size, recipe.embed_size, recipe.num_sampled, recipe.batch_size


@lru_cache(1)
def real_problems(seed: int, sizes: Sizes) -> dict[str, Problem]:
    """All the real sizes at once would take gigabytes, so they are split between two problems."""
    words, width, noise, batch = sizes

    def counts(size: int) -> np.ndarray:
        return np.random.default_rng(seed).permutation(np.ceil(1e6 / np.arange(1, size + 1)))

    return {
        "many words": Problem(counts(max(words, 2 * noise, 50)), 10, noise, 23, seed),
        "long vectors": Problem(counts(width + 89), max(width, 8), 40, max(batch, 8), seed),
    }
