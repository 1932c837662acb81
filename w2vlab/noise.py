"""The noise distribution, and how to draw from it quickly. Lesson 3 explains both."""

import numpy as np
import torch

from w2vlab import LabError


def noise_distribution(counts: np.ndarray, power: float = 0.75) -> torch.Tensor:
    """P_noise(w): each word's count to the given power, scaled to sum to 1."""
    weights = np.asarray(counts, np.float64) ** power
    return torch.tensor(weights / weights.sum(), dtype=torch.float32)


def draw_noise(noise_dist: torch.Tensor, k: int, replacement: bool = False) -> torch.Tensor:
    """Draw k words as `torch.multinomial` does, but faster. Without `replacement` they are distinct."""
    if noise_dist.is_cuda:  # there it is quick, and nothing has to wait for a copy
        return torch.multinomial(noise_dist, k, replacement)
    # Otherwise on the CPU: torch.multinomial on Apple's MPS has returned impossible ids.
    chances = noise_dist.cpu()
    running_total = chances.cumsum(0, dtype=torch.float64)
    points = torch.rand(2 * k, dtype=torch.float64) * running_total[-1]
    draws = torch.searchsorted(running_total, points, right=True)
    if replacement:
        return draws[:k].to(noise_dist.device)
    # Drawing with replacement and skipping repeats is drawing without replacement.
    words = torch.from_numpy(np.fromiter(dict.fromkeys(draws.tolist()), np.int64)[:k])
    if len(words) < k:
        if k > chances.count_nonzero():
            raise LabError(f"Cannot draw {k} distinct noise words from so small a vocabulary.")
        rest = torch.multinomial(chances.index_fill(0, words, 0), k - len(words))
        words = torch.cat([words, rest])
    return words.to(noise_dist.device)
