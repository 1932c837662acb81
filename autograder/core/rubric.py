"""The items that a part is marked by, and a mark that is made of them."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Item:
    id: str
    points: float
    text: str  # one sentence for the student, in Markdown
    section: str = ""  # of the lesson that explains it
    expected: bool = True  # a full answer has it; otherwise it is a mistake or a partial result


@dataclass(frozen=True)
class Given:
    """A TA's mark. It is stored as "7.5", or as "[a1,b2] 0.5" if items were ticked."""

    points: float = 0  # besides those of the items
    ticked: tuple[str, ...] | None = None  # None for a mark that was only typed

    @classmethod
    def read(cls, stored: str) -> Self:
        if found := re.fullmatch(r"\[(.*)\] (\S+)", stored):
            return cls(float(found[2]), tuple(filter(None, found[1].split(","))))
        return cls(float(stored))

    @property
    def stored(self) -> str:
        ticks = "" if self.ticked is None else f"[{','.join(sorted(self.ticked))}] "
        return f"{ticks}{self.points:.10g}"

    def total(self, items: Iterable[Item], most: float) -> float:
        """Items never take a mark below 0 or above the maximum."""
        if self.ticked is None:
            return self.points
        earned = sum(item.points for item in items if item.id in self.ticked) + self.points
        return round(min(max(earned, 0), most), 2)

    def lacks(self, items: Iterable[Item]) -> bool:
        """Whether it rests on an item that is no longer among these."""
        return bool({*(self.ticked or ())} - {item.id for item in items})

    def in_words(self, items: Sequence[Item], most: float) -> str:
        if self.ticked is None:
            return self.stored
        pieces = [f"{round(i.points, 2):+g} {i.text}" for i in items if i.id in self.ticked]
        pieces += [f"{self.points:+g} besides the items"] if self.points else []
        return f"{self.total(items, most):g} ({' '.join(pieces) or 'no item'})"


def stored_item(share: float, text: str) -> str:
    """With its share of the part's points, so that those can change. An empty text removes it."""
    return json.dumps([round(share, 8), text], ensure_ascii=False)


def read_item(stored: str) -> tuple[float, str]:
    share, text = json.loads(stored)
    return share, text
