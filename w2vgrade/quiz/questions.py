"""One student's four questions, and their answers. The same id and notebook give the same."""

import hashlib
import math
import random
from contextlib import suppress
from dataclasses import dataclass

from labcheck.cells import Cell
from labcheck.ids import StudentId
from w2vgrade.quiz.listing import Listing, listing_of
from w2vlab.selfcheck.report import MALFORMED, results_in

# For a student whose own class cannot be used.
GIVEN = """\
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.v = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.u = nn.Parameter(0.02 * torch.randn(vocabulary_size, embed_size))
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.register_buffer("p", noise_dist)
    def forward(self, c, t):
        n = torch.multinomial(self.p, self.k, True)
        a = self.b - torch.log(self.k * self.p)
        x = (self.v[c] * self.u[t]).sum(1) + a[t]
        y = self.v[c] @ self.u[n].T + a[n]
        return (-F.logsigmoid(x) - F.logsigmoid(-y).sum(1)).mean()
"""
# The first of each is right.
_WITHOUT_IT = [
    "It would still train, as negative sampling, but exp(score) is no probability.",
    "It would stay the same, because the term is on both sides and so cancels out.",
    "It would become the full softmax, which has a sum over the whole vocabulary.",
    "It would have no gradient, because the noise words enter only through that term.",
]
_HIGH_START = [
    "The scores are far too high, so the noise words are taken for real.",
    "The scores are far too low, so the real target is taken for noise.",
    "The first batches hold the rarest words, which are hard to predict.",
    "The learning rate is largest at the start, and it multiplies the loss.",
]


@dataclass(frozen=True)
class Choice:
    options: list[str]
    right: str  # its letter


@dataclass(frozen=True)
class Logit:
    v: tuple[int, ...]
    u: tuple[int, ...]
    bias: int
    k: int
    chance: float

    @property
    def logarithms(self) -> dict[float, float]:
        """More than are needed, so that the table does not show which is."""
        numbers = {self.chance, self.k, round(self.k * self.chance, 6), 0.5, 2}
        return {number: round(math.log(number), 1) for number in sorted(numbers)}

    @property
    def score(self) -> int:
        return sum(a * b for a, b in zip(self.v, self.u, strict=True)) + self.bias

    @property
    def answer(self) -> float:
        return round(self.score - self.logarithms[round(self.k * self.chance, 6)], 1)


@dataclass(frozen=True)
class Quiz:
    student_id: str
    name: str
    listing: Listing
    is_own: bool
    without_it: Choice
    losses: list[float]  # of their own curve, if that falls as the question says
    high_start: Choice
    logit: Logit

    @property
    def code(self) -> str:
        """On the page and in the key, which may have been printed before and after a resubmission."""
        return hashlib.sha256(repr((self.listing, self.logit)).encode()).hexdigest()[:4].upper()


def quiz_for(student_id: str, name: str, own: Listing | None, cells: list[Cell]) -> Quiz:
    draw, listing = random.Random(StudentId(student_id).key), own or listing_of([GIVEN])
    assert listing
    choices = _shuffled(_WITHOUT_IT, draw), _shuffled(_HIGH_START, draw)
    v, u = (tuple(draw.choices([-3, -2, -1, 1, 2, 3], k=2)) for _ in range(2))
    k, count = draw.choice([10, 20, 50, 100]), draw.choice([0.1, 0.2, 0.3, 0.4, 3, 4, 5])
    logit = Logit(v, u, draw.choice([-4, -3, -2, -1, 1, 2]), k, round(count / k, 6))
    losses = _losses(cells) if own else []  # a wrong class's curve may fall for another reason
    return Quiz(student_id, name, listing, bool(own), choices[0], losses, choices[1], logit)


def _shuffled(options: list[str], draw: random.Random) -> Choice:
    order = draw.sample(options, len(options))
    return Choice(order, "ABCD"[order.index(options[0])])


def _losses(cells: list[Cell]) -> list[float]:
    for record in reversed(results_in(cells)):
        with suppress(*MALFORMED):
            losses = [float(loss) for loss in record["losses"][:500]]
            if all(0 < loss < 1e6 for loss in losses) and losses[0] > 5 * losses[-1]:
                return losses
    return []
