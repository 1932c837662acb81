"""Share the limits of a download, so that no student's upload uses up the others'."""

import os
from collections import defaultdict
from dataclasses import dataclass


@dataclass
class Allowance:
    files: int
    size: float


@dataclass(frozen=True)
class Need:
    """What one file would take."""

    parts: tuple[str, ...]
    size: int  # 0 unless it will be read
    urgency: int  # 2 for a notebook or a zip, 1 for another file that is read, 0 for the rest


def groups(needs: list[Need]) -> list[tuple[str, ...]]:
    """For each file, the folder or file at the level where the work branches: mostly a student."""
    depth = len(os.path.commonprefix([need.parts[:-1] for need in needs if need.urgency == 2]))
    return [need.parts[: depth + 1] for need in needs]


def admitted(needs: list[Need], allowance: Allowance) -> set[int]:
    """The places of the files that fit. Work comes first, and the groups take turns."""
    if len(needs) <= allowance.files and sum(need.size for need in needs) <= allowance.size:
        return set(range(len(needs)))
    used: dict[tuple[str, ...], float] = defaultdict(float)
    turns, group_of = {}, groups(needs)
    for place in sorted(range(len(needs)), key=lambda i: (-needs[i].urgency, len(needs[i].parts))):
        need, group = needs[place], group_of[place]
        used[group] += max(1 / max(allowance.files, 1), need.size / max(allowance.size, 1))
        turns[place] = (not need.urgency, used[group], -need.urgency)
    found, size = set[int](), 0
    for place in sorted(turns, key=turns.__getitem__):
        if len(found) < allowance.files and size + needs[place].size <= allowance.size:
            found.add(place)
            size += needs[place].size
    return found
