"""What the probe of the Word2Vec class is given."""

from dataclasses import dataclass

from w2vgrade.shared.observations import ShortRun
from w2vlab.selfcheck.problem import Sizes


@dataclass(frozen=True)
class ClassInputs:
    short_run: ShortRun
    real_sizes: Sizes
