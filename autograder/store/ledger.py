"""The class as it stands: each row follows from the uploads, the rules and the decisions alone."""

import functools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from functools import cached_property

import nbformat
from nbformat import NotebookNode

from autograder.core.decisions import ABOUT_THE_ANSWER, Decision, Decisions, Kind, Matter
from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.core.record import KeptUpload
from autograder.core.roster import Roster
from autograder.core.rows import Choice, Entry, Row, make_row
from autograder.core.rubric import Given
from autograder.core.rules import Rules
from autograder.core.submission import Submission
from autograder.intake.causes import ROSTER_ROW
from autograder.notebook.handout import Handout
from autograder.notebook.parts import Part
from autograder.store.cases import Case, cases_of, owner_of
from autograder.store.rubrics import Rubrics, item_matter
from autograder.store.state import State
from w2vlab import LabError
from w2vlab.selfcheck.ids import KnownIds

NOT_ON_ROSTER = Cause("not_on_roster", Concern.NOT_ON_ROSTER, "the id is not on the roster")
_TIME_BORROWED = Cause(
    "time_borrowed", Concern.LATENESS, "this upload has no hand-in time but that of the one before"
)
_EARNS_LESS = Cause(
    "earns_less",
    Concern.REPLACED,
    "it earns less than the upload that it replaced, and no hand-in time says which is the later",
)
_HAS_OWN_UPLOAD = Cause(
    "has_own_upload", Concern.REPLACED, "a TA gave this upload to the student, who also has {}"
)
_ONE_MEMBERS_EXTENSION = Cause(
    "members_extension", Concern.LATENESS, "an extension covers only some of the group's members"
)
_OTHER_TESTS = Cause(
    "other_tests",
    Concern.CONTRADICTION,
    "it was marked by newer tests than the class: accept those with `grade --accept`",
)
_ITEM_DISPUTED = Cause(
    "item_disputed", Concern.CONTRADICTION, "TAs changed one of its items in different ways"
)
_NOTED = {
    Kind.EXCUSED: "excused",
    Kind.NO_FILE: "marked without a file",
    Kind.EXTENSION: "extension",
    Kind.ADJUSTMENT: "adjusted",
}


class Ledger:
    """It is made anew whenever the state changes, or a decision reaches beyond one upload."""

    def __init__(self, state: State, decisions: Decisions) -> None:
        self.state, self.decisions = state, decisions
        self.notebook = _assignment(state.rulebook.assignment)

    @cached_property
    def handout(self) -> Handout:
        return Handout(self.notebook, self.state.rulebook.released)

    @property
    def parts(self) -> dict[str, Part]:
        return self.handout.parts

    @cached_property
    def rubrics(self) -> Rubrics:
        return Rubrics(self.state.rulebook.rules, self.decisions)

    @cached_property
    def roster(self) -> Roster:
        kept = self.state.roster
        roster = replace(kept, students=dict(kept.students), adopted=set(kept.adopted))
        roster.recall(one.uploads[-1].submission for one in self.state.students if one.uploads)
        return roster

    @cached_property
    def rules(self) -> Rules:
        """With the extensions that TAs have granted, here or in the LMS."""
        granted = {key: self.decisions.value(Matter(Kind.EXTENSION, key)) for key in self.everyone}
        ends = {key: datetime.fromisoformat(end) for key, end in granted.items() if end}
        rules = self.state.rulebook.rules
        in_lms = {one.student_id: one.extension for one in self.state.students if one.extension}
        calendar = rules.calendar.for_class(self.everyone).extended(in_lms).extended(ends)
        return replace(rules, calendar=calendar)

    @cached_property
    def everyone(self) -> dict[str, Case]:
        """With those who were removed."""
        size = self.state.rulebook.rules.group_size
        cases = cases_of(self.state.students, self.decisions, size)
        return {key: case for key, case in cases.items() if self._has_a_row(case)}

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {key: case for key, case in self.everyone.items() if not self.is_removed(key)}

    @cached_property
    def rows(self) -> dict[str, Row]:
        return {key: self.row_of(case) for key, case in self.cases.items()}

    def renew(self, uploads: Collection[str]) -> list[str]:
        """After decisions on the answers of these uploads. Returns whose rows they are in."""
        cases = [c for c in self.cases.values() if any(one.id in uploads for one in c.uploads)]
        self.rows.update({case.student_id: self.row_of(case) for case in cases})
        return [case.student_id for case in cases]

    def part(self, case: Case, column: str) -> Part:
        """As this student's handout had it."""
        versions = result_of(case.upload).versions if case.upload else {}
        return self.handout.part(column, versions.get(column, ""))

    def in_words(self, case: Case, matter: Matter, value: str) -> str:
        """A stored value, for a TA to read."""
        if matter.kind is Kind.MARK and value and matter.part in self.parts:
            items = self.rubrics.items(self.part(case, matter.part))
            return Given.read(value).in_words(items, self.rules.points[matter.part])
        return value

    def find(self, student_id: str) -> Case:
        if student_id in self.everyone:
            return self.everyone[student_id]
        if known := KnownIds(self.everyone).meant_by(student_id):
            return self.everyone[known]
        raise LabError(f"No student in this folder has the id {student_id}.")

    def owner(self, upload: KeptUpload) -> str:
        """Of a group's members, the one whose file it is."""
        return owner_of(upload, self.decisions)

    def is_removed(self, student_id: str) -> bool:
        return self._is_agreed(Matter(Kind.REMOVED, student_id)) or self.is_erased(student_id)

    def is_erased(self, student_id: str) -> bool:
        return self._is_agreed(Matter(Kind.ERASED, student_id))

    def matters(self, case: Case) -> list[Matter]:
        """All that has been decided for the student, and for each of their uploads."""
        found = self.decisions.matters(student=case.student_id)
        return found + [m for one in case.uploads for m in self.decisions.matters(upload=one.id)]

    def history(self, case: Case) -> list[Decision]:
        entries = {one.id: one for one in self.decisions.about(case.student_id)}
        entries |= {
            one.id: one for matter in self.matters(case) for one in self.decisions.on(matter)
        }
        return sorted(entries.values(), key=lambda one: one.order)

    def submission_of(self, case: Case, upload: KeptUpload) -> Submission:
        """As this student's, with the time that a TA gave."""
        submission, owner = upload.submission, self.owner(upload)
        if submission.student_id != owner:
            submission = self._given(submission, self.everyone.get(owner, case))
        if owner != case.student_id:
            submission = self._as_partner(submission, case)
        handed_in = self.decisions.value(Matter(Kind.HANDED_IN, upload=upload.id))
        return replace(submission, submitted_at=handed_in or submission.submitted_at)

    def row_of(self, case: Case) -> Row:
        submission, result = Submission(case.student_id, case.name), Result()
        if upload := case.upload:
            submission, result = self.submission_of(case, upload), result_of(upload)
            if self.decisions.value(case.matter(Kind.MEMBERS)):
                submission.doubts = [d for d in submission.doubts if d.concern != Concern.GROUP]
            submission.doubts = submission.doubts + self._doubts(case, upload)
            submission.notes = submission.notes + upload.notes
            if upload.id != case.latest:
                # An LMS takes feedback only under the name of its current upload.
                latest = next(one for one in case.uploads if one.id == case.latest)
                submission.lms = self.submission_of(case, latest).lms or submission.lms
                submission.notes.append(f"a TA chose this upload over {latest.submission.file}")
        if (listed := self.roster.find(case.student_id)) and listed.problem:
            submission.doubts = [*submission.doubts, ROSTER_ROW(listed.problem)]
        for kind, title in _NOTED.items():
            standing = self.decisions.standing(case.matter(kind))
            submission.notes += [f"{title}: {one.reason}" for one in standing[-1:] if one.new]
        row = make_row(submission, result, self._entry(case), self.rules, self._choices(case))
        row.group = case.group
        return row

    def _has_a_row(self, case: Case) -> bool:
        decided = any(map(self.decisions.value, self.decisions.matters(student=case.student_id)))
        return bool(case.uploads or decided or self.roster.find(case.student_id))

    def _is_agreed(self, matter: Matter) -> bool:
        return bool(self.decisions.value(matter)) and not self.decisions.dispute(matter)

    def _given(self, submission: Submission, case: Case) -> Submission:
        listed, was_listed = map(self.roster.find, (case.student_id, submission.student_id))
        moment = listed and listed.submitted_at
        return replace(
            submission,
            student_id=case.student_id,
            name=case.name,
            submitted_at=self.rules.calendar.local(moment).isoformat()
            if moment
            else submission.submitted_at,
            doubts=[doubt for doubt in submission.doubts if doubt.concern != Concern.IDENTITY],
            notes=[
                *submission.notes,
                f"a TA gave it to this student; it was {submission.student_id}'s",
            ],
            lms=None if was_listed else submission.lms,  # or the feedback would reach the other one
        )

    def _as_partner(self, submission: Submission, case: Case) -> Submission:
        """What goes back must reach this member: under the group's key, or else under their own."""
        own = [one.submission.lms for one in case.uploads if self.owner(one) == case.student_id]
        shared = submission.lms if submission.lms and submission.lms.group else None
        key = shared or next(filter(None, reversed(own)), None)
        return replace(submission, student_id=case.student_id, name=case.name, lms=key)

    def _doubts(self, case: Case, upload: KeptUpload) -> list[Reason]:
        is_given, is_chosen = (
            upload.submission.student_id != self.owner(upload),
            upload.id != case.latest,
        )
        doubts = [d for d in upload.doubts if not (is_given and d.concern == Concern.IDENTITY)]
        if self.roster.students and not self.roster.find(case.student_id):
            doubts.append(NOT_ON_ROSTER())
        doubts += case.doubts
        if self.decisions.value(case.matter(Kind.HANDED_IN)):
            doubts += [doubt for doubt in upload.lateness if doubt.concern != Concern.LATENESS]
        else:
            doubts += upload.lateness + [_TIME_BORROWED()] * upload.time_borrowed
        if case.group and (handed_in := self.submission_of(case, upload).submitted_at):
            moment = datetime.fromisoformat(handed_in)
            if len({self.rules.calendar.late_percent(one, moment) for one in case.group}) > 1:
                doubts.append(_ONE_MEMBERS_EXTENSION())
        for other in () if is_chosen else case.uploads[:-1]:
            if other.id == upload.replaced and self._earned(upload) < self._earned(other):
                doubts.append(_EARNS_LESS())
            if is_given and other.submission.content != upload.submission.content:
                doubts.append(_HAS_OWN_UPLOAD(other.submission.file))
        if upload.marking:
            doubts += upload.marking.class_doubts
            if upload.marking.tests != self.state.rulebook.tests:
                doubts.append(_OTHER_TESTS())
        return doubts

    def _earned(self, upload: KeptUpload) -> float:
        marks, points = result_of(upload).marks, self.rules.points
        return round(sum(marks[c].points(most) for c, most in points.items() if c in marks), 2)

    def _entry(self, case: Case) -> Entry:
        decisions, comments = self.decisions, dict[str, str]()
        entry = Entry(
            flagged=bool(decisions.value(case.matter(Kind.FLAG))),
            excused=bool(decisions.value(case.matter(Kind.EXCUSED))),
            without_file=bool(decisions.value(case.matter(Kind.NO_FILE))),
            adjustment=float(decisions.value(case.matter(Kind.ADJUSTMENT)) or 0),
        )
        can_be_marked = case.uploads or entry.without_file
        for column, most in self.rules.points.items() if can_be_marked else ():
            items = entry.items[column] = self.rubrics.items(self.part(case, column))
            if mark := decisions.value(matter := case.matter(Kind.MARK, column)):
                given = entry.given[column] = Given.read(mark)
                entry.manual[column] = given.total(items, most)
                entry.marked_by[column] = decisions.standing(matter)[-1].who
                ticked = {item_matter(column, key).part for key in given.ticked or ()}
                if ticked & self.rubrics.disputed:
                    entry.held[column] = [_ITEM_DISPUTED()]
                maxima = [one.out_of or 0 for one in decisions.standing(matter) if one.new == mark]
                entry.out_of[column] = most if most in maxima else maxima[-1]
            if extra := decisions.value(case.matter(Kind.EXTRA, column)):
                entry.extra[column] = float(extra)
        for matter in self.matters(case):
            if matter == case.matter(matter.kind, matter.part) and (
                value := decisions.value(matter)
            ):
                if matter.kind is Kind.SETTLED:
                    entry.settled.append(matter.part)
                elif matter.kind is Kind.PASSED and matter.part in ("", *entry.items):
                    entry.passed_on[matter.part] = value
                elif matter.kind is Kind.COMMENT and can_be_marked:
                    comments[matter.part] = value
        part_of = {cell: part.column for part in self.parts.values() for cell in part.answer_cells}
        for cell in filter(comments.get, dict.fromkeys([*part_of, *comments])):
            entry.comments.append(comments[cell])
            entry.comments_on.setdefault(part_of.get(cell, ""), []).append(comments[cell])
        return entry

    def _choices(self, case: Case) -> list[Choice]:
        choices, elsewhere = [], defaultdict[Matter, list[Decision]](list)
        for matter in self.matters(case):
            here = case.matter(matter.kind, matter.part)
            if matter.kind in (Kind.MARK, Kind.EXTRA) and matter.part not in self.rules.points:
                continue  # it counts again if the part comes back
            if matter == here or matter.kind is Kind.OWNER:
                if dispute := self.decisions.dispute(matter):
                    choices.append(self._choice(case, matter, dispute))
            elif matter.kind in ABOUT_THE_ANSWER and not self.decisions.standing(here):
                elsewhere[here] += self.decisions.standing(matter)
        for here, made in elsewhere.items():
            if made and (latest := max(made, key=lambda one: one.order)).new:
                choices.append(self._choice(case, here, [latest]))
        return choices

    def _choice(self, case: Case, matter: Matter, options: list[Decision]) -> Choice:
        words = (self.in_words(case, matter, one.new) for one in options)
        return Choice(matter, tuple(options), tuple(words))


def result_of(upload: KeptUpload) -> Result:
    return upload.marking.result if upload.marking else Result(unreadable=upload.submission.problem)


@functools.lru_cache(2)
def _assignment(text: str) -> NotebookNode:
    return nbformat.v4.reads(text)
