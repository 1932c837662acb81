"""What the probe records of a Word2Vec class, and the judge reads. Numbers and names only."""

from dataclasses import dataclass, field
from typing import Literal

NO_RETURN = "forward returns nothing. Add `return` before the mean loss, in its last line"
Matrix = list[list[float]]
WeightFault = Literal[
    "no_matrix",
    "nothing_learns",
    "shared",
    "frozen",
    "one_matrix",
    "swapped",
    "noise_in_inputs",
    "extra",
    "no_bias",
    "unregistered",
    "start",
    "not_scalar",
]


@dataclass
class TrialSeen:
    """One batch's loss, and its gradients."""

    loss: float
    scores: Matrix  # a row for each distinct center, and a column for each word
    inputs: Matrix  # of those centers' vectors
    bias: list[float] | None
    other_inputs: float = 0.0  # the largest, among the vectors of all other words


@dataclass
class Logit:
    """The last number in `forward` that holds one pair's dot product, and what else it holds."""

    row: int
    word: int
    times: int  # that it stands in its tensor
    bias: float
    constant: float


@dataclass
class TraceSeen:
    """What `forward` computes on the way to one batch's loss."""

    logits: list[Logit]
    slopes: Matrix  # a row for each center, and a column for each word
    per_pair: Matrix  # the last tensors with one number for each pair of the batch
    uses_exp: bool  # then it may be right with no logit, as in exp(s) / (exp(s) + E)


@dataclass
class ModelSeen:
    """The class on the small problem. Some faults leave nothing else to record."""

    faults: list[WeightFault]
    draws: Matrix = field(default_factory=list)  # rows of [call, center's row, word, gradient]
    trials: dict[str, TrialSeen] = field(default_factory=dict)
    has_padding: bool = False  # it gives a word's id as padding_idx, and was measured without that
    bias_follows_noise: bool = False  # at its start, it falls as a word's chance grows
    trace: TraceSeen | None = None


@dataclass
class SizeSeen:
    """The class on one batch at a real size, unless it has faults there."""

    faults: list[WeightFault]
    start: tuple[float, float, float] = (0, 0, 0)  # typical weights: inputs, outputs and bias
    words: list[int] = field(default_factory=list)  # those that got a gradient
    trial: TrialSeen | None = None  # with a column for each of those words
