"""The class as it stands: each row follows from the uploads, the rules and the decisions alone."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property

import nbformat
from nbformat import NotebookNode

from autograder.core.decisions import Decision, Decisions, Kind
from autograder.core.marks import Result
from autograder.core.reasons import Concern
from autograder.core.record import KeptUpload
from autograder.core.roster import Roster
from autograder.core.rows import Row, make_row
from autograder.core.rules import Rules
from autograder.core.submission import Submission
from autograder.notebook.handout import Handout
from autograder.notebook.parts import Part
from autograder.store.cases import Case, Cases, upload_topic
from autograder.store.doubts import Doubts, result_of
from autograder.store.entries import Entries
from autograder.store.rubrics import Rubrics
from autograder.store.state import State
from labcheck import LabError
from labcheck.ids import KnownIds

_NOTED = {
    Kind.EXCUSED: "excused",
    Kind.NO_FILE: "marked without a file",
    Kind.EXTENSION: "extension",
    Kind.ADJUSTMENT: "adjusted",
}


class Ledger:
    """It is made anew whenever the state changes, or a decision reaches beyond one upload.

    `damaged` has the ids of the uploads whose stored files are not what was handed in.
    """

    def __init__(self, state: State, decisions: Decisions, damaged: Collection[str] = ()) -> None:
        self.state, self.decisions, self.damaged = state, decisions, damaged
        self.notebook = _assignment(state.rulebook.assignment)

    def after(self, entries: Iterable[Decision]) -> "Ledger":
        """As it would be with these too. Nothing is stored."""
        decisions = Decisions([*self.decisions.entries.values(), *entries])
        return Ledger(self.state, decisions, self.damaged)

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
    def entries(self) -> Entries:
        return Entries(self.decisions, self.rules, self.rubrics, self.handout, self.people)

    @cached_property
    def doubts(self) -> Doubts:
        return Doubts(self.state, self.decisions, self.rules, self.roster, self.damaged)

    @cached_property
    def roster(self) -> Roster:
        kept = self.state.roster
        roster = replace(kept, students=dict(kept.students), adopted=set(kept.adopted))
        roster.recall(one.uploads[-1].submission for one in self.state.students if one.uploads)
        return roster

    @cached_property
    def people(self) -> Cases:
        size = self.state.rulebook.rules.group_size
        return Cases(self.state.students, self.decisions, self.roster, size)

    @cached_property
    def rules(self) -> Rules:
        """With the extensions that TAs have granted, here or in the LMS."""
        granted = {
            i: self.decisions.value(c.topic(Kind.EXTENSION)) for i, c in self.everyone.items()
        }
        ends = {
            student_id: datetime.fromisoformat(end) for student_id, end in granted.items() if end
        }
        rules = self.state.rulebook.rules
        in_lms = {one.student_id: one.extension for one in self.state.students if one.extension}
        calendar = rules.calendar.for_class(self.everyone).extended(in_lms).extended(ends)
        return replace(rules, calendar=calendar)

    @cached_property
    def erased(self) -> list[Case]:
        """Those whose data is still here, as after a download or a merge that has it."""
        keys = {key for one in self.decisions.current_of(Kind.ERASED) for key in one.new.split()}
        return [case for case in self.people.by_id.values() if keys.intersection(case.keys)]

    @cached_property
    def everyone(self) -> dict[str, Case]:
        """By id, with those who were removed."""
        cases = (case for case in self.people.by_id.values() if case not in self.erased)
        return {case.student_id: case for case in cases if self._has_a_row(case)}

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {key: case for key, case in self.everyone.items() if not self.is_removed(case)}

    @cached_property
    def rows(self) -> dict[str, Row]:
        return {key: self.row_of(case) for key, case in self.cases.items()}

    def renew(self, uploads: Collection[str]) -> list[str]:
        """After decisions on the answers of these uploads. Returns whose rows they are in."""
        cases = [c for c in self.cases.values() if any(one.id in uploads for one in c.uploads)]
        self.rows.update({case.student_id: self.row_of(case) for case in cases})
        return [case.student_id for case in cases]

    def find(self, name: str) -> Case:
        """By key, or by an id as staff may type it."""
        case = self.everyone.get(name) or self.people.by_key.get(name)
        case = case or self.everyone.get(KnownIds(self.everyone).meant_by(name))
        if not case or case in self.erased:
            raise LabError(f"No student in this folder has the id {name[:40]}.")
        return case

    def is_removed(self, case: Case) -> bool:
        topic = case.topic(Kind.REMOVED)
        return bool(self.decisions.value(topic)) and not self.decisions.dispute(topic)

    def history(self, case: Case) -> list[Decision]:
        """All that was entered for the student, and for each of their uploads."""
        topics = self.decisions.topics(*case.all_keys)
        entries = [
            *self.decisions.made_for(*case.keys),
            *(e for t in topics for e in self.decisions.on(t)),
        ]
        return sorted({one.id: one for one in entries}.values(), key=lambda one: one.order)

    def row_of(self, case: Case) -> Row:
        submission, result, upload = Submission(case.student_id, case.name), Result(), case.upload
        if upload:
            submission, result = self._submission(case, upload), result_of(upload)
            submission.notes = submission.notes + upload.notes
        if case.latest and upload is not case.latest:
            # An LMS takes feedback only under the name of its current upload.
            submission.lms = self._submission(case, case.latest).lms or submission.lms
            submission.notes.append(f"a TA chose this upload over {case.latest.submission.file}")
        is_given = bool(
            upload and self.people.owner[upload.id].student_id != upload.submission.student_id
        )
        submission.doubts = self.doubts.of(case, submission, is_given)
        for kind, title in _NOTED.items():
            current = self.decisions.current(case.topic(kind))
            submission.notes += [f"{title}: {one.reason}" for one in current[-1:] if one.new]
        row = make_row(
            submission, result, self.entries.of(case), self.rules, self.entries.conflicts(case)
        )
        row.group, row.is_given = tuple(one.student_id for one in case.group), is_given
        row.work_key = (case.group or [case])[0].key
        return row

    def _has_a_row(self, case: Case) -> bool:
        topics = (one for one in self.decisions.topics(*case.keys) if one.kind is not Kind.TOTAL)
        is_listed = self.roster.find(case.student_id)
        return bool(case.uploads or is_listed or any(map(self.decisions.value, topics)))

    def _submission(self, case: Case, upload: KeptUpload) -> Submission:
        """As this student's, with the time that a TA gave."""
        submission, owner = upload.submission, self.people.owner[upload.id]
        if submission.student_id != owner.student_id:
            submission = self._given(submission, owner)
        if owner is not case:
            # What goes back must reach this member: under the group's key, or else under their own.
            own = [one.submission.lms for one in case.uploads if self.people.owner[one.id] is case]
            shared = submission.lms if submission.lms and submission.lms.group else None
            key = shared or next(filter(None, reversed(own)), None)
            submission = replace(submission, student_id=case.student_id, name=case.name, lms=key)
        handed_in = self.decisions.value(upload_topic(Kind.HANDED_IN, upload))
        return replace(submission, submitted_at=handed_in or submission.submitted_at)

    def _given(self, submission: Submission, owner: Case) -> Submission:
        listed, was_listed = map(self.roster.find, (owner.student_id, submission.student_id))
        moment = listed and listed.submitted_at
        note = f"a TA gave it to this student; it was {submission.student_id}'s"
        return replace(
            submission,
            student_id=owner.student_id,
            name=owner.name,
            submitted_at=self.rules.calendar.local(moment).isoformat()
            if moment
            else submission.submitted_at,
            doubts=[doubt for doubt in submission.doubts if doubt.concern != Concern.IDENTITY],
            notes=[*submission.notes, note],
            lms=None if was_listed else submission.lms,  # or the feedback would reach the other one
        )


@functools.lru_cache(2)
def _assignment(text: str) -> NotebookNode:
    return nbformat.v4.reads(text)
