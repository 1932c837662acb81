"""What TAs decide. A decision is never changed: a later one names those that it follows."""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property

US = "w2vlab"  # in place of a TA's name
YES = "yes"
FINAL = "final"  # the `part` of an entry about a total that may be published


class Kind(StrEnum):
    """The values are stored."""

    MARK = "mark"
    EXTRA = "extra"
    COMMENT = "comment"
    SETTLED = "settled"
    HANDED_IN = "handed_in"
    OWNER = "owner"
    INSTEAD = "instead"  # another upload counts in this one's place
    FLAG = "flag"
    EXCUSED = "excused"
    NO_FILE = "no_file"  # marks may be given, although nothing was handed in
    EXTENSION = "extension"
    MEMBERS = "members"  # of the group that made an upload
    ADJUSTMENT = "adjustment"  # points for one member alone
    REMOVED = "removed"
    ERASED = "erased"
    PASSED = "passed"  # to the instructor, with a note: one part, or the whole case
    # These belong to no student.
    ITEM = "item"
    DEAL = "deal"  # how the queue is shared out
    # These decide nothing. They record why a mark changed.
    RULES = "rules"
    TOTAL = "total"


ABOUT_THE_STUDENT = {
    Kind.FLAG,
    Kind.EXCUSED,
    Kind.NO_FILE,
    Kind.EXTENSION,
    Kind.ADJUSTMENT,
    Kind.REMOVED,
    Kind.ERASED,
}
ABOUT_THE_ANSWER = {Kind.MARK, Kind.EXTRA, Kind.COMMENT}
ABOUT_THE_CLASS = {Kind.ITEM, Kind.DEAL}
RECORDS = {Kind.RULES, Kind.TOTAL}
_TITLES = {
    Kind.MARK: "the mark for {}",
    Kind.EXTRA: "the extra credit for {}",
    Kind.COMMENT: "the comment on {}",
    Kind.SETTLED: "a settled doubt",
    Kind.HANDED_IN: "the hand-in time",
    Kind.OWNER: "whose upload it is",
    Kind.INSTEAD: "which upload counts",
    Kind.FLAG: "the flag",
    Kind.EXCUSED: "the excuse",
    Kind.NO_FILE: "marking without a file",
    Kind.EXTENSION: "the extension",
    Kind.MEMBERS: "who is in the group",
    Kind.ADJUSTMENT: "the adjustment",
    Kind.REMOVED: "the removal",
    Kind.ERASED: "the erasure",
    Kind.PASSED: "passing {} to the instructor",
    Kind.ITEM: "an item of {}",
    Kind.DEAL: "the shares",
    Kind.RULES: "the rules",
    Kind.TOTAL: "the total",
}


@dataclass(frozen=True)
class Matter:
    """One thing to decide. It belongs to an upload, whoever owns that, or else to a student."""

    kind: Kind
    student: str = ""
    upload: str = ""
    part: str = ""  # a column, an answer cell, a doubt's key, or a column and an item's id

    @classmethod
    def of(cls, kind: Kind, student: str, upload: str = "", part: str = "") -> "Matter":
        if upload and kind not in ABOUT_THE_STUDENT:
            return cls(kind, upload=upload, part=part)
        return cls(kind, student=student, part=part)

    @property
    def title(self) -> str:
        return _TITLES[self.kind].format(self.part.partition(" ")[0] or "the case")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Decision:
    kind: Kind
    student: str
    upload: str = ""
    part: str = ""
    old: str = ""
    new: str = ""  # empty where a decision is taken back
    who: str = US
    reason: str = ""
    out_of: float | None = None  # for a mark: the part's points at the time
    follows: tuple[str, ...] = ()
    when: str = field(default_factory=now)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @cached_property
    def matter(self) -> Matter:
        return Matter.of(self.kind, self.student, self.upload, self.part)

    @property
    def order(self) -> tuple[str, str]:
        return self.when, self.id


class Decisions:
    """What stands does not depend on the order in which they were added, or on any clock."""

    def __init__(self, entries: Iterable[Decision] = ()) -> None:
        self.entries: dict[str, Decision] = {}
        self._followed: set[str] = set()
        self._on = defaultdict[Matter, list[Decision]](list)
        self._matters = defaultdict[tuple[str, str], dict[Matter, None]](dict)
        self._history = defaultdict[str, list[Decision]](list)
        for entry in entries:
            self.add(entry)

    def add(self, entry: Decision) -> bool:
        """Whether it is new."""
        if entry.id in self.entries:
            return False
        self.entries[entry.id] = entry
        self._history[entry.student].append(entry)
        if entry.kind not in RECORDS:
            matter = entry.matter
            self._followed.update(entry.follows)
            self._on[matter].append(entry)
            self._matters[matter.student, matter.upload][matter] = None
        return True

    def decide(self, entry: Decision) -> Decision:
        """Add it in the place of all that stands on its matter."""
        follows = tuple(one.id for one in self.standing(entry.matter))
        self.add(made := replace(entry, old=self.value(entry.matter), follows=follows))
        return made

    def standing(self, matter: Matter) -> list[Decision]:
        """The oldest first. There are several if TAs decided without seeing each other's."""
        found = (one for one in self._on.get(matter, ()) if one.id not in self._followed)
        return sorted(found, key=lambda one: one.order)

    def value(self, matter: Matter) -> str:
        """In a dispute, the latest stands in until a TA has chosen."""
        standing = self.standing(matter)
        return standing[-1].new if standing else ""

    def dispute(self, matter: Matter) -> list[Decision]:
        """One for each different value, if there are several."""
        different = list({one.new: one for one in self.standing(matter)}.values())
        return different if len(different) > 1 else []

    def shown(self, matter: Matter) -> str:
        """What a page that is up to date says of it. A save must name this."""
        dispute = self.dispute(matter)
        return json.dumps([one.new for one in dispute]) if dispute else self.value(matter)

    def matters(self, student: str = "", upload: str = "") -> list[Matter]:
        """Those of one student, or else of one upload."""
        return sorted(self._matters.get((student, upload), ()), key=lambda m: (m.kind, m.part))

    def about(self, student: str) -> list[Decision]:
        """All that was entered under this id, in the journal's order."""
        return self._history.get(student, [])

    def on(self, matter: Matter) -> list[Decision]:
        return self._on.get(matter, [])
