"""What TAs have entered for one student, and where their decisions conflict."""

from autograder.core.decisions import ABOUT_THE_ANSWER, RECORDS, Decision, Decisions, Kind, Topic
from autograder.core.reasons import Cause, Concern
from autograder.core.rows import Conflict, Entry
from autograder.core.rubric import Given, Item
from autograder.core.rules import Rules
from autograder.notebook.handout import Handout
from autograder.notebook.parts import Part
from autograder.store.cases import Case, Cases, upload_topic
from autograder.store.doubts import result_of
from autograder.store.rubrics import Rubrics, item_topic

_ITEM_DISPUTED = Cause("item_disputed", Concern.CONTRADICTION, "TAs differ on one of its items: {}")
_ITEM_REMOVED = Cause(
    "item_removed", Concern.CONTRADICTION, "one of its items has been removed: {}"
)


class Entries:
    def __init__(
        self, decisions: Decisions, rules: Rules, rubrics: Rubrics, handout: Handout, people: Cases
    ) -> None:
        self._decisions, self._rules, self._rubrics = decisions, rules, rubrics
        self._handout = handout
        parts = handout.parts.values()
        self._column_of = {cell: part.column for part in parts for cell in part.answer_cells}
        # A dispute over an upload holds all whom it may belong to.
        self._disputed = [
            (topic, {case, *(people.by_key.get(one.new.partition("=")[0]) for one in dispute)})
            for case in people.by_id.values()
            for upload in case.uploads
            if (dispute := decisions.dispute(topic := upload_topic(Kind.OWNER, upload)))
        ]

    def part(self, case: Case, column: str) -> Part:
        """As this student's handout had it."""
        versions = result_of(case.upload).versions if case.upload else {}
        return self._handout.part(column, versions.get(column, ""))

    def items(self, case: Case, column: str) -> list[Item]:
        """As they are today."""
        return self._rubrics.items(self.part(case, column))

    def title(self, kind: Kind, part: str) -> str:
        column = self._column_of.get(part, part.partition(" ")[0])
        return kind.wording.format(column or "the whole case")

    def of(self, case: Case) -> Entry:
        def value(kind: Kind, part: str = "") -> str:
            return self._decisions.value(case.topic(kind, part))

        entry = Entry(
            flagged=bool(value(Kind.FLAG)),
            excused=bool(value(Kind.EXCUSED)),
            without_file=bool(value(Kind.NO_FILE)),
            adjustment=float(value(Kind.ADJUSTMENT) or 0),
        )
        topics = self._decisions.topics(*case.all_keys)
        entry.settled = [t.part for t in topics if t.kind is Kind.SETTLED and value(t.kind, t.part)]
        columns = self._rules.marked if case.uploads or entry.without_file else []
        entry.passed_on = {c: note for c in ("", *columns) if (note := value(Kind.PASSED, c))}
        for column in columns:
            entry.items[column] = self.items(case, column)
            if value(Kind.MARK, column):
                self._add_mark(entry, case, column)
            if extra := value(Kind.EXTRA, column):
                entry.extra[column] = float(extra)
        cells = [*self._column_of, *(t.part for t in topics if t.kind is Kind.COMMENT)]
        for cell in dict.fromkeys(cells if columns else ()):
            if comment := value(Kind.COMMENT, cell):
                entry.comments.append(comment)
                entry.comments_on.setdefault(self._column_of.get(cell, ""), []).append(comment)
        return entry

    def conflicts(self, case: Case) -> list[Conflict]:
        decisions, found = self._decisions, []
        for anywhere in decisions.topics(*case.all_keys):
            kind, part = anywhere.kind, anywhere.part
            if kind in (*RECORDS, Kind.ACCEPTED, Kind.OWNER, Kind.ERASED) or (
                kind in (Kind.MARK, Kind.EXTRA) and part not in self._rules.marked
            ):
                continue  # a mark counts again if its part comes back
            if dispute := decisions.dispute(here := case.topic(kind, part)):
                found.append(Conflict(self.title(kind, part), tuple(dispute), True))
            elif kind in ABOUT_THE_ANSWER and not decisions.current(here):
                (last,) = decisions.current(anywhere)[-1].keys
                earlier = {one.new: one for one in decisions.current(Topic(kind, part, (last,)))}
                if any(earlier):
                    found.append(Conflict(self.title(kind, part), tuple(earlier.values()), False))
        for topic in dict.fromkeys(
            topic for topic, claimants in self._disputed if case in claimants
        ):
            found.append(Conflict(Kind.OWNER.wording, tuple(decisions.dispute(topic)), True))
        return found

    def _add_mark(self, entry: Entry, case: Case, column: str) -> None:
        """A mark is worth what it was when it was given, until a change in its items is accepted."""
        current, most = (
            self._decisions.current(case.topic(Kind.MARK, column)),
            self._rules.points[column],
        )
        same = [one for one in current if one.new == current[-1].new]
        given, today = Given.read(same[-1].new), entry.items[column]
        topics = (case.topic(Kind.ACCEPTED, f"{column} {one.id}") for one in same)
        accepted = [one for topic in topics for one in self._decisions.current(topic)]
        then = [one for one in accepted or same if one.out_of == most] or same

        def total(decision: Decision) -> float:
            return given.total(decision.items, decision.out_of or most)

        entry.given[column], entry.marked_by[column] = given, same[-1].who
        entry.manual[column], entry.out_of[column] = (
            given.total(today, most),
            then[-1].out_of or most,
        )
        for item in (item for item in then[-1].items if item.id in (given.ticked or ())):
            topic = item_topic(column, item.id)
            if dispute := self._decisions.dispute(topic):
                sides = " or ".join(f"{one.in_words} ({one.who})" for one in dispute)
                entry.held.setdefault(column, []).append(_ITEM_DISPUTED(sides))
            elif self._decisions.value(topic) and all(item.id != one.id for one in today):
                entry.held.setdefault(column, []).append(_ITEM_REMOVED(item.text))
        if given.lacks(today) or entry.manual[column] not in map(total, then):
            entry.manual[column], entry.items[column] = total(then[-1]), list(then[-1].items)
            if not (given.lacks(today) or column in entry.held) and then[-1].out_of == most:
                entry.outdated.append(column)
