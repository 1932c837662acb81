"""Why a TA must look. Code decides on a reason's key or concern, never on its sentence."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Concern(StrEnum):
    BY_EYE = "by eye"  # no program can mark it
    CANNOT_RUN = "cannot run"
    CONTRADICTION = "contradiction"
    OUR_ERROR = "our error"
    IDENTITY = "identity"
    NOT_ON_ROSTER = "not on roster"
    GROUP = "group"
    LATENESS = "lateness"
    MISSING = "missing"  # a file should be here, and is not
    REPLACED = "replaced"
    RETIRED = "retired"  # it answers an old version of a task; a mark already given stands
    SHARED_RUN = "shared run"


@dataclass(frozen=True)
class Reason:
    key: str  # what a TA's decision about it is stored under
    concern: Concern
    text: str
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cause:
    """One kind of reason. Its `name` is stored, so it never changes; its wording may."""

    name: str
    concern: Concern
    wording: str  # with {} for each thing that the reason is about

    def __call__(self, *about: object, evidence: Iterable[str] = ()) -> Reason:
        key = ":".join([self.name, *map(str, about)])
        return Reason(key, self.concern, self.wording.format(*about), tuple(evidence))

    def gave(self, reason: Reason) -> bool:
        return reason.key.partition(":")[0] == self.name
