"""The batches, and autograd's gradients of the right loss and of each known mistake. Staff only."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from labcheck.compared.key import Key
from labcheck.compared.question import Mistake, Question
from w2vgrade.gradient.record import GRADIENTS
from w2vgrade.shared.checks import TOLERANCE

_PLAIN = ["the smallest problem", "a larger problem"]
_ADD_UP = "`gradient[ids] += rows` keeps only one row for a repeated id. Use `index_add_`."
_REPEATED = {
    "a center word that comes twice": _ADD_UP,
    "a target word that comes twice": _ADD_UP,
    "a noise word that comes twice": f"It counts twice. {_ADD_UP}",
    "a target that is also a noise word": "Its row gets both parts. Add them: do not overwrite.",
}
_LARGE = {"scores near ±200": "exp(200) overflows. Use torch.sigmoid, which does not."}
_Term = Callable[[torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class _Loss:
    """With its defaults, NCE. A mistake in a derivation is the true gradient of some other loss."""

    key: str = ""
    advice: str = ""
    credit: float = 0.5
    target: _Term = lambda z: F.softplus(-z)
    noise: _Term = F.softplus
    over_batch: _Term = torch.mean
    correction: int = -1
    bias_in_logit: bool = True
    order: tuple[int, ...] = (0, 1, 2)

    def gradients(self, *arguments: torch.Tensor) -> list[torch.Tensor]:
        *weights, log_count = (values.double().requires_grad_() for values in arguments[:4])
        (embedding, output, bias), (centers, targets, noise) = weights, arguments[4:]
        shift = (bias if self.bias_in_logit else bias - bias.detach()) + self.correction * log_count
        z = embedding[centers] @ output.T + shift
        losses = self.target(z[range(len(z)), targets]) + self.noise(z[:, noise]).sum(1)
        found = torch.autograd.grad(self.over_batch(losses), weights)
        return [found[place] for place in self.order]


_TARGET, _NOISE = "Check step 1 for the target:", "Check step 1 for the noise words:"
_MISTAKES = [
    _Loss(
        "sum_over_batch",
        "The loss is the mean over the batch, and you have its sum.",
        over_batch=torch.sum,
    ),
    _Loss(
        "signs_reversed",
        "Every sign is reversed. Return the gradient itself, not the step against it.",
        over_batch=lambda losses: -losses.mean(),
    ),
    _Loss(
        "target_sign", f"{_TARGET} its slope has the wrong sign.", target=lambda z: -F.softplus(-z)
    ),
    _Loss("target_as_noise", f"{_TARGET} it has the slope of a noise word.", target=F.softplus),
    _Loss(
        "target_input",
        f"{_TARGET} its sigmoid has the wrong input.",
        target=lambda z: -F.softplus(z),
    ),
    _Loss(
        "noise_sign", f"{_NOISE} their slope has the wrong sign.", noise=lambda z: -F.softplus(z)
    ),
    _Loss(
        "noise_as_target",
        f"{_NOISE} they have the slope of a target.",
        noise=lambda z: F.softplus(-z),
    ),
    _Loss(
        "noise_input",
        f"{_NOISE} their sigmoid has the wrong input.",
        noise=lambda z: -F.softplus(-z),
    ),
    _Loss(
        "no_log",
        "You differentiated the sigmoid, and forgot the log around it.",
        target=lambda z: -z.sigmoid(),
        noise=torch.sigmoid,
    ),
    _Loss(
        "noise_averaged",
        "The noise words are averaged. The loss sums over them.",
        noise=lambda z: F.softplus(z) / z.shape[1],
    ),
    _Loss("no_correction", "The logits lack the correction term, `log_count`.", correction=0),
    _Loss(
        "correction_added", "The correction term is added to the logits. Subtract it.", correction=1
    ),
    _Loss("no_bias", "The logits lack the bias.", bias_in_logit=False),
    _Loss(
        "results_swapped",
        "The order is d_embedding, d_output, d_bias. Two are swapped.",
        order=(1, 0, 2),
    ),
    _Loss("no_noise_part", "The noise words' part is missing.", credit=0.25, noise=lambda z: 0 * z),
    _Loss("no_target_part", "The targets' part is missing.", credit=0.25, target=lambda z: 0 * z),
]


def make_key(seed: int, small: tuple[int, ...], large: tuple[int, ...]) -> Key:
    """Each problem's sizes are (vocabulary, width, batch, noise words)."""
    return Question(
        _Loss().gradients,
        lambda random: _inputs(random, small, large),
        tolerance=TOLERANCE.relative,
        near_zero=TOLERANCE.near_zero,
        mistakes=[Mistake(one.gradients, one.advice, one.credit, one.key) for one in _MISTAKES],
        results=GRADIENTS,
        harder={"repeated words": _REPEATED, "large scores": _LARGE},
    ).key(seed)


def _inputs(
    random: np.random.Generator, small: tuple[int, ...], large: tuple[int, ...]
) -> dict[str, Any]:
    cases = {name: _case(random, *large) for name in [*_PLAIN, *_REPEATED, *_LARGE]}
    cases[_PLAIN[0]] = _case(random, *small)
    center, target, noise, both = (cases[name] for name in _REPEATED)
    center["center_words"][-1] = center["center_words"][0]
    target["target_words"][-1] = target["target_words"][0]
    noise["noise_words"][-1] = noise["noise_words"][0]
    both["noise_words"][1] = both["target_words"][-1]
    (huge,) = (cases[name] for name in _LARGE)
    for place, word in enumerate(huge["target_words"] + huge["noise_words"]):
        huge["bias"][word] = 200.0 * (-1) ** place
    return {name: tuple(map(torch.tensor, case.values())) for name, case in cases.items()}


def _case(random: np.random.Generator, size: int, width: int, batch: int, k: int) -> dict[str, Any]:
    """The function's arguments, in order. No row of either matrix is used twice."""
    words = random.permutation(size).tolist()
    embedding, output = random.normal(0, 0.8 / width**0.25, (2, size, width)).round(2).tolist()
    return {
        "embedding": embedding,
        "output": output,
        "bias": random.uniform(-1.5, -0.5, size).round(2).tolist(),
        "log_count": random.uniform(-2, -0.3, size).round(2).tolist(),
        "center_words": [0, *(1 + random.permutation(size - 1))[: batch - 1].tolist()],
        "target_words": words[:batch],
        "noise_words": words[batch : batch + k],
    }
