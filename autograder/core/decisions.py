"""What TAs decide. A decision is never changed: a later one names those that it follows."""

import hashlib
import json
import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import UTC, datetime
from enum import Enum, StrEnum, auto
from typing import Self

from autograder.core.rubric import Given, Item, read_item

US = "w2vlab"  # in place of a TA's name
YES = "yes"


class About(Enum):
    STUDENT = auto()  # it stays through a resubmission, and through a corrected id
    UPLOAD = auto()  # it goes where the upload goes, and a resubmission holds it back
    PART = auto()
    CLASS = auto()


class Kind(StrEnum):
    """Each has the value that is stored, what it is about, and what a TA calls it."""

    MARK = "mark", About.UPLOAD, "the mark for {}"
    EXTRA = "extra", About.UPLOAD, "the extra credit for {}"
    COMMENT = "comment", About.UPLOAD, "the comment on {}"
    SETTLED = "settled", About.UPLOAD, "a settled doubt"
    HANDED_IN = "handed_in", About.UPLOAD, "the hand-in time"
    OWNER = "owner", About.UPLOAD, "whose upload it is"
    INSTEAD = "instead", About.UPLOAD, "which upload counts"
    ACCEPTED = "accepted", About.UPLOAD, "the mark for {}, by its changed items"
    FLAG = "flag", About.STUDENT, "the flag"
    PASSED = "passed", About.STUDENT, "the question to the instructor about {}"
    EXCUSED = "excused", About.STUDENT, "the excuse"
    NO_FILE = "no_file", About.STUDENT, "marking without a file"
    EXTENSION = "extension", About.STUDENT, "the extension"
    MEMBERS = "members", About.STUDENT, "who is in the group"
    ADJUSTMENT = "adjustment", About.STUDENT, "the adjustment"
    REMOVED = "removed", About.STUDENT, "the removal"
    ERASED = "erased", About.STUDENT, "the erasure"
    ITEM = "item", About.PART, "an item of {}"
    SHARES = "deal", About.CLASS, "who marks what"
    SENT = "sent", About.CLASS, "the mark in the LMS"
    HELD = "held", About.CLASS, "the merged decisions that wait"
    RULES = "rules", About.CLASS, "the rules"
    UPLOAD = "upload", About.UPLOAD, "an upload"
    TOTAL = "total", About.STUDENT, "the total"

    about: About
    wording: str

    def __new__(cls, value: str, about: About = About.CLASS, wording: str = "") -> Self:
        kind = str.__new__(cls, value)
        kind._value_, kind.about, kind.wording = value, about, wording
        return kind


RECORDS = {Kind.RULES, Kind.UPLOAD, Kind.TOTAL}  # these say what happened, and decide nothing
HOLDS_THE_WORK = {Kind.FLAG, Kind.PASSED}  # also for whoever shares the upload, or is given it
ABOUT_THE_ANSWER = {Kind.MARK, Kind.EXTRA, Kind.COMMENT}


@dataclass(frozen=True)
class Topic:
    """One thing to decide, such as the mark for one part of one upload."""

    kind: Kind
    part: str = ""  # a column, an answer cell, a doubt's key, or a column and an item's id
    keys: tuple[str, ...] = ("",)  # of the student or the upload


@dataclass(frozen=True)
class Decision:
    kind: Kind
    new: str = ""  # empty where a decision is taken back
    _: KW_ONLY
    student: str = ""  # their key
    student_id: str = ""  # at the time, for people to read
    upload: str = ""
    part: str = ""
    who: str = US
    reason: str = ""
    out_of: float | None = None  # the part's points at the time
    items: tuple[Item, ...] = ()  # and its items, for a mark that ticks some
    follows: tuple[str, ...] = ()
    when: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="microseconds"))
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def keys(self) -> tuple[str, ...]:
        """Those under which it is found."""
        if self.kind.about is About.UPLOAD:
            return (self.upload or self.student,)
        if self.kind in HOLDS_THE_WORK and self.upload:
            return self.student, self.upload
        return (self.student if self.kind.about is About.STUDENT else "",)

    @property
    def order(self) -> tuple[str, str]:
        return self.when, self.id

    @property
    def in_words(self) -> str:
        """Its value as it was given, whatever has changed since."""
        match self.kind:
            case Kind.MARK | Kind.ACCEPTED if self.new:
                return Given.read(self.new).in_words(self.items, self.out_of or 0)
            case Kind.ITEM if self.new:
                share, text = read_item(self.new)
                return f"{round(share * (self.out_of or 0), 2):+g} {text}" if text else "removed"
            case Kind.OWNER | Kind.MEMBERS:
                return ", ".join(one.partition("=")[2] for one in self.new.split())
            case Kind.EXTENSION | Kind.HANDED_IN:
                return self.new[:16].replace("T", " ")
        return self.new

    def with_shared_id(self) -> Self:
        """With an id that is the same in every copy of the folder that makes this entry."""
        facts = [self.kind, self.keys, self.student_id, self.part, self.new, self.follows]
        return replace(self, id=hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32])


class Decisions:
    """What counts does not depend on the order in which they were added, or on any clock."""

    def __init__(self, entries: Iterable[Decision] = ()) -> None:
        self.entries = {entry.id: entry for entry in entries}
        self._index()

    def add(self, entry: Decision) -> bool:
        """Returns whether it is new."""
        if entry.id in self.entries:
            return False
        self.entries[entry.id] = entry
        if entry.kind is Kind.HELD:
            self._index()
        elif entry.id not in self.held:
            self._file(entry)
        return True

    def following(self, topic: Topic, entry: Decision) -> Decision:
        """The entry, in the place of all that is current on its topic."""
        return replace(entry, follows=tuple(one.id for one in self.current(topic)))

    def on(self, topic: Topic) -> list[Decision]:
        """All that was ever decided on it, the oldest first."""
        found = {
            one.id: one
            for key in topic.keys
            for one in self._on.get(key, {}).get((topic.kind, topic.part), ())
        }
        return sorted(found.values(), key=lambda one: one.order)

    def current(self, topic: Topic) -> list[Decision]:
        """Those that nothing follows. There are several if TAs did not see each other's."""
        return [one for one in self.on(topic) if one.id not in self._followed]

    def current_of(self, kind: Kind) -> list[Decision]:
        return [one for one in self._of_kind[kind] if one.id not in self._followed]

    def value(self, topic: Topic) -> str:
        """In a dispute, the latest stands in until a TA has chosen."""
        current = self.current(topic)
        return current[-1].new if current else ""

    def dispute(self, topic: Topic) -> list[Decision]:
        """One for each different value, if there are several."""
        different = list({one.new: one for one in self.current(topic)}.values())
        return different if len(different) > 1 else []

    def topics(self, *keys: str) -> list[Topic]:
        """Whatever has been decided under these keys."""
        found = {pair for key in keys for pair in self._on.get(key, ())}
        return [Topic(kind, part, keys) for kind, part in sorted(found)]

    def made_for(self, *students: str) -> list[Decision]:
        return [one for key in students for one in self._made_for.get(key, ())]

    def _index(self) -> None:
        self._followed = set[str]()
        self._on = defaultdict[str, dict[tuple[Kind, str], list[Decision]]](dict)
        self._of_kind = defaultdict[Kind, list[Decision]](list)
        self._made_for = defaultdict[str, list[Decision]](list)
        for entry in (one for one in self.entries.values() if one.kind is Kind.HELD):
            self._file(entry)
        # What a merge holds back is kept, and counts for nothing.
        self.held = {key for one in self.current_of(Kind.HELD) for key in one.new.split()}
        for entry in self.entries.values():
            if entry.kind is not Kind.HELD and entry.id not in self.held:
                self._file(entry)

    def _file(self, entry: Decision) -> None:
        self._followed.update(entry.follows)
        self._of_kind[entry.kind].append(entry)
        self._made_for[entry.student].append(entry)
        for key in entry.keys:
            self._on[key].setdefault((entry.kind, entry.part), []).append(entry)
