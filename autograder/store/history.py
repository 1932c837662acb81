"""Join a new download to the earlier ones, so that it never makes things worse by accident."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from autograder.core.calendar import Calendar
from autograder.core.decisions import Decisions, Kind, Matter
from autograder.core.reasons import Cause, Concern
from autograder.core.record import KeptUpload, StudentRecord
from autograder.core.roster import Roster
from autograder.core.submission import Progress, Submission
from autograder.intake.causes import DIFFERENT_ANSWER

NOT_IN_UPLOAD = "not in the latest upload; kept from an earlier one"
_ID_GIVEN_AWAY = Cause(
    "id_given_away", Concern.IDENTITY, "the roster now gives this id to another row"
)
_TWO_SENDERS = Cause(
    "two_senders", Concern.IDENTITY, "another LMS user handed in the same file with this id: {}"
)
_REPLACES_ANOTHERS = Cause(
    "replaces_anothers", Concern.IDENTITY, "it replaces {}, which another LMS user handed in"
)
_ALSO_ANOTHERS = Cause("also_anothers", Concern.IDENTITY, "the same file is now also {}'s")
_PASSED_OVER = Cause(
    "passed_over", Concern.REPLACED, "a later download has {} ({}); the marks are still for {}"
)
_DATED_AGAIN = Cause(
    "dated_again",
    Concern.LATENESS,
    "the same file was dated {} before, and is now dated {}; the first counts",
)
_WAS_ANOTHERS = Cause("was_anothers", Concern.IDENTITY, "the same file was graded as {}'s before")


class History:
    def __init__(
        self, records: list[StudentRecord], roster: Roster, calendar: Calendar, decisions: Decisions
    ) -> None:
        self.decisions = decisions
        self.records, self.roster, self.calendar = records, roster, calendar
        self.new_ids: dict[str, str] = {}  # of the students whose id has changed, by the old one

    def add(self, new: dict[str, Submission]) -> None:
        """`new` is by roster key. Afterwards `records` has one for each student."""
        roster, earlier = self.roster, [record for record in self.records if record.uploads]
        new = self._joined_by_lms_user(earlier, new)
        self._follow_renamed_files(earlier, new)
        merged: dict[str, StudentRecord] = {}
        for record in earlier:
            key = roster.key(record.student_id)
            if key in merged:  # two rows that only today's roster shows to be one student's
                key = f"{key}/{record.student_id}"
                _add_once(record.uploads[-1].doubts, _ID_GIVEN_AWAY())
            merged[key] = record
            if key in new:
                self._choose(record, replace(new[key], student_id=record.student_id))
            else:
                self._keep(record)
        for key in new.keys() - merged.keys():
            merged[key] = StudentRecord(new[key].student_id, uploads=[KeptUpload.of(new[key])])
        # Those with no upload stay, in case a TA has decided something about them.
        for record in (record for record in self.records if not record.uploads):
            known = merged.setdefault(roster.key(record.student_id), record)
            known.extension = known.extension or record.extension
            if known.student_id != record.student_id:
                self.new_ids[record.student_id] = known.student_id
        for key, student in roster.students.items():
            merged.setdefault(key, StudentRecord(student.student_id)).name = student.name
        self.records = [merged[key] for key in sorted(merged)]

    def _joined_by_lms_user(
        self, earlier: list[StudentRecord], new: dict[str, Submission]
    ) -> dict[str, Submission]:
        """One LMS user is one row, even if the downloads lead to two ids. The surer id stays."""
        by_user = {user: one for one in earlier if (user := _sender(one.uploads[-1].submission))}
        taken, joined = {self.roster.key(one.student_id) for one in earlier}, dict(new)
        for key, submission in new.items():
            record = by_user.pop(user, None) if (user := _sender(submission)) else None
            if not record or key in taken or self.roster.key(record.student_id) in new:
                continue
            if any(doubt.concern == Concern.IDENTITY for doubt in submission.doubts):
                joined[self.roster.key(record.student_id)] = joined.pop(key)
            else:
                self.new_ids[record.student_id] = submission.student_id
                _give(record, submission.student_id)
        return joined

    def _follow_renamed_files(
        self, earlier: list[StudentRecord], new: dict[str, Submission]
    ) -> None:
        """A file that comes again under another id was renamed by a TA, or else copied by a student."""
        key_of = self.roster.key
        by_key = {key_of(record.student_id): record for record in earlier}
        held = {
            (key, one.submission.digest) for key, record in by_key.items() for one in record.uploads
        }
        arrived = {
            s.digest: key for key, s in new.items() if s.digest and (key, s.digest) not in held
        }
        last_time = {
            key
            for key, one in by_key.items()
            if NOT_IN_UPLOAD not in one.uploads[-1].submission.notes
        }
        gone = [by_key[key] for key in by_key.keys() - new.keys()]
        # A download that lacks nobody else is the same one again, not the late work.
        is_complete = all(
            by_key[key].uploads[-1].submission.digest in arrived for key in last_time - new.keys()
        )
        for record in sorted(gone, key=lambda one: one.student_id):
            upload, old_key = record.uploads[-1], key_of(record.student_id)
            key = arrived.pop(upload.submission.digest, "")
            if not key or not _same_sender(upload.submission, new[key]):
                continue
            is_listed = bool(self.roster.find(record.student_id))
            is_doubtful = (bool(self.roster.students) and not is_listed) or any(
                doubt.concern == Concern.IDENTITY for doubt in upload.submission.doubts
            )
            is_proved = is_doubtful or (
                is_complete and old_key in last_time and bool(last_time & new.keys())
            )
            if not is_proved and upload.submission.progress != Progress.ANSWERED:
                continue  # many students hand in the same blank
            if not is_proved and (is_listed or not is_complete or old_key not in last_time):
                _add_once(upload.doubts, _ALSO_ANOTHERS(new[key].student_id))
                new[key].doubts.append(_WAS_ANOTHERS(record.student_id))
                continue
            if not is_proved:
                upload.doubts.append(_WAS_ANOTHERS(record.student_id))
            _give(record, by_key[key].student_id if key in by_key else new[key].student_id)
            if key in by_key:  # the owner has a row, so a TA chooses between the two files
                by_key[key].uploads[:0] = record.uploads
                _add_once(by_key[key].uploads[-1].doubts, DIFFERENT_ANSWER(new[key].file))
                earlier.remove(record)

    def _keep(self, record: StudentRecord) -> None:
        upload = record.uploads[-1]
        listed = (student := self.roster.find(record.student_id)) and student.submitted_at
        moment = self.calendar.local(listed).isoformat() if listed else ""
        notes = list(dict.fromkeys([*upload.submission.notes, NOT_IN_UPLOAD]))
        self._again(upload, replace(upload.submission, submitted_at=moment, notes=notes))

    def _choose(self, record: StudentRecord, new: Submission) -> None:
        upload = record.uploads[-1]
        old = upload.submission
        same_sender = _same_sender(old, new)
        if new.content == old.content:
            if not same_sender:
                _add_once(upload.doubts, _TWO_SENDERS(new.file))
            self._again(upload, new)
            return
        order = _order(new.submitted_at, old.submitted_at)
        seen = next((one for one in record.uploads if one.submission.content == new.content), None)
        # A roster has one time for each student, so it dates an old download like the newest.
        if seen and (order <= 0 or seen.submission.submitted_at == new.submitted_at):
            if order == 0 and new.progress == old.progress:
                _add_once(
                    upload.notes,
                    f"a later download has the replaced {new.file} again; it does not count",
                )
            return
        arrival = KeptUpload(seen.id, new, seen.marking) if seen else KeptUpload.of(new)
        record.uploads = [one for one in record.uploads if one is not seen]
        if (new.progress or 0) >= (old.progress or 0) and order >= 0:
            self._replace(upload, arrival, surely_later=order > 0 and not seen)
            record.uploads.append(arrival)
            return
        why = "was handed in earlier" if order < 0 else new.problem or "has less of an answer"
        passed_over = _PASSED_OVER(new.file, why, old.file)
        if same_sender and (order < 0 or new.progress == Progress.NOT_A_NOTEBOOK):
            upload.notes.append(passed_over.text)
        else:
            upload.doubts.append(passed_over)
        record.uploads.insert(-1, arrival)
        if same_sender and order >= 0:
            old.lms = (
                new.lms or old.lms
            )  # an LMS takes feedback only under its current upload's name

    def _replace(self, before: KeptUpload, upload: KeptUpload, surely_later: bool) -> None:
        old, new = before.submission, upload.submission
        upload.notes.append(f"replaces {_named(old)}")
        if not surely_later:
            upload.replaced = before.id
        if not _same_sender(old, new):
            upload.doubts.append(_REPLACES_ANOTHERS(old.file))
        # A roster that was not renewed gives the new upload the old one's time.
        moment = self.decisions.value(Matter(Kind.HANDED_IN, upload=before.id)) or old.submitted_at
        if moment and new.submitted_at in ("", old.submitted_at):
            new.submitted_at = moment
            upload.time_borrowed = bool(self.calendar.late.percent_per_day)

    def _again(self, upload: KeptUpload, new: Submission) -> None:
        """The same file keeps its hand-in time, unless a download shows that it came earlier."""
        old = upload.submission
        moment = new.submitted_at or old.submitted_at
        order = _order(new.submitted_at, old.submitted_at)
        if order and (upload.time_borrowed or self._is_far(old)):
            upload.time_borrowed = False
        elif order:
            before, now = _shown(old.submitted_at), _shown(moment)
            if order < 0:
                upload.notes.append(
                    f"the same file was dated {before} before, and is now dated {now}"
                )
            elif self._percent(new) != self._percent(old):
                _add_once(upload.doubts, _DATED_AGAIN(before, now))
            moment = moment if order < 0 else old.submitted_at
        upload.submission = replace(
            new,
            submitted_at=moment,
            marked_late=old.marked_late or new.marked_late,
            lms=(new.lms or old.lms) if _same_sender(old, new) else old.lms,
        )

    def _is_far(self, submission: Submission) -> bool:
        moment = datetime.fromisoformat(submission.submitted_at)
        return not self.calendar.is_near(submission.student_id, moment)

    def _percent(self, submission: Submission) -> float:
        moment = datetime.fromisoformat(submission.submitted_at)
        return self.calendar.late_percent(submission.student_id, moment)


def _give(record: StudentRecord, student_id: str) -> None:
    record.uploads[-1].notes.append(f"listed as {record.student_id} before")
    record.student_id, record.name = student_id, ""
    for submission in (upload.submission for upload in record.uploads):
        submission.student_id = student_id
        submission.doubts = [
            doubt for doubt in submission.doubts if doubt.concern != Concern.IDENTITY
        ]


def _add_once(items: list[Any], item: object) -> None:
    if item not in items:
        items.append(item)


def _sender(submission: Submission) -> tuple[str, str] | None:
    lms = submission.lms
    return (lms.system, lms.user) if lms and lms.user else None


def _same_sender(old: Submission, new: Submission) -> bool:
    one, other = _sender(old), _sender(new)
    return not (one and other) or one == other or one[0] != other[0]


def _order(first: str, second: str) -> int:
    """1 if the first time is the later, -1 if it is the earlier, and else 0."""
    if not (first and second):
        return 0
    one, other = datetime.fromisoformat(first), datetime.fromisoformat(second)
    return (one > other) - (one < other)


def _shown(moment: str) -> str:
    return moment[:16].replace("T", " ")


def _named(submission: Submission) -> str:
    moment = submission.submitted_at
    return f"{submission.file} of {_shown(moment)}" if moment else submission.file
