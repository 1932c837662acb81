"""Join a new download to the earlier ones, so that it never makes things worse by accident."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from autograder.core.calendar import Calendar
from autograder.core.decisions import Decisions, Kind
from autograder.core.reasons import Cause, Concern
from autograder.core.record import KeptUpload, StudentRecord, student_key, upload_id
from autograder.core.roster import Roster
from autograder.core.submission import Progress, Submission
from autograder.intake.causes import DIFFERENT_ANSWER
from autograder.store.cases import upload_topic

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
_AHEAD = Cause(
    "roster_ahead",
    Concern.MISSING,
    "the roster has a later hand-in, of {}, than the file that we have: download the work again",
)
SAME_FILE = (_ALSO_ANOTHERS, _WAS_ANOTHERS)


class History:
    def __init__(
        self, records: list[StudentRecord], roster: Roster, calendar: Calendar, decisions: Decisions
    ) -> None:
        self.decisions, self.roster, self.calendar = decisions, roster, calendar
        self._records: dict[str, StudentRecord] = {}  # by roster key
        self._taken = {key for record in records for key in record.keys}
        for record in sorted(records, key=lambda one: not one.uploads):
            self._file(record)

    @property
    def records(self) -> list[StudentRecord]:
        return [self._records[key] for key in sorted(self._records)]

    def add(self, new: dict[str, Submission]) -> None:
        """`new` is by roster key. Afterwards there is one record for each student."""
        self._follow_accounts()
        new = self._joined_by_lms_user(new)
        copies = self._follow_renamed_files(new)
        for key, record in self._records.items():
            if record.uploads and key not in new:
                self._keep(record)
        for submission in new.values():
            record = self._record_of(submission.student_id)
            if record.uploads:
                self._choose(record, replace(submission, student_id=record.student_id))
            else:
                record.student_id = submission.student_id
                record.uploads.append(_arrival(record, submission))
        for key, first in copies.items():
            self._records[key].uploads[-1].doubts.append(_WAS_ANOTHERS(first))
        for student in self.roster.students.values():
            record = self._record_of(student.student_id)
            record.name, record.account = (
                student.name,
                self.roster.account(student) or record.account,
            )

    def _file(self, record: StudentRecord) -> None:
        """Today's roster may show that two records are one student's."""
        key = self.roster.key(record.student_id)
        if (first := self._records.setdefault(key, record)) is record:
            return
        if record.uploads:
            self._records[f"{key}/{record.student_id}"] = record
            _add_once(record.uploads[-1].doubts, _ID_GIVEN_AWAY())
        else:
            first.keys, first.extension = (
                first.keys + record.keys,
                first.extension or record.extension,
            )

    def _record_of(self, student_id: str) -> StudentRecord:
        if (key := self.roster.key(student_id)) not in self._records:
            self._records[key] = StudentRecord([student_key(student_id, self._taken)], student_id)
            self._taken.update(self._records[key].keys)
        return self._records[key]

    def _correct_id(self, record: StudentRecord, student_id: str) -> None:
        """The uploads move. So do the keys, unless the old id is that of a student on the roster."""
        owner, old_id = self._record_of(student_id), record.student_id
        for upload in record.uploads:
            submission = upload.submission
            submission.student_id = owner.student_id
            submission.doubts = [
                one for one in submission.doubts if one.concern != Concern.IDENTITY
            ]
            _add_once(upload.ids, upload_id(submission))
            upload.notes.append(f"listed as {old_id} before")
        owner.uploads, record.uploads = record.uploads + owner.uploads, []
        if not self.roster.find(old_id):
            owner.former_ids += [*record.former_ids, old_id]
            owner.keys, owner.extension = (
                record.keys + owner.keys,
                owner.extension or record.extension,
            )
            self._records = {key: one for key, one in self._records.items() if one is not record}

    def _follow_accounts(self) -> None:
        """A new roster has another id for the same user of the LMS."""
        listed = {self.roster.account(one): one for one in self.roster.students.values()}
        for record in (one for one in self.records if one.account in listed.keys() - {""}):
            student_id = listed[record.account].student_id
            is_surer = not (record.uploads and listed[record.account].stand_in)
            if (
                is_surer
                and not self.roster.find(record.student_id)
                and not self._record_of(student_id).uploads
            ):
                self._correct_id(record, student_id)

    def _joined_by_lms_user(self, new: dict[str, Submission]) -> dict[str, Submission]:
        """One LMS user is one row, even if the downloads lead to two ids. The surer id stays."""
        earlier = {key: one for key, one in self._records.items() if one.uploads}
        by_user = {
            user: one for one in earlier.values() if (user := _sender(one.uploads[-1].submission))
        }
        joined = dict(new)
        for key, submission in new.items():
            record = by_user.pop(user, None) if (user := _sender(submission)) else None
            if not record or key in earlier or self.roster.key(record.student_id) in new:
                continue
            if any(doubt.concern == Concern.IDENTITY for doubt in submission.doubts):
                joined[self.roster.key(record.student_id)] = replace(
                    joined.pop(key), student_id=record.student_id
                )
            else:
                self._correct_id(record, submission.student_id)
        return joined

    def _follow_renamed_files(self, new: dict[str, Submission]) -> dict[str, str]:
        """A file that comes again under another id was renamed by a TA, or else copied by a student.

        Returns those that may be copies, each with the id that the file had first.
        """
        copies = {}
        earlier = {key: one for key, one in self._records.items() if one.uploads}
        held = {(key, one.submission.digest) for key in earlier for one in earlier[key].uploads}
        arrived = {
            s.digest: key for key, s in new.items() if s.digest and (key, s.digest) not in held
        }
        last = {key: record.uploads[-1].submission for key, record in earlier.items()}
        last_time = {key for key in earlier if NOT_IN_UPLOAD not in last[key].notes}
        # A download that lacks nobody else is the same one again, not the late work.
        is_complete = all(last[key].digest in arrived for key in last_time - new.keys())
        for old_key in sorted(earlier.keys() - new.keys()):
            record, upload = earlier[old_key], earlier[old_key].uploads[-1]
            key = arrived.pop(upload.submission.digest, "")
            if not key or not _same_sender(upload.submission, new[key]):
                continue
            is_listed, is_again = (
                self.roster.find(record.student_id),
                is_complete and old_key in last_time,
            )
            doubts = {doubt.concern for doubt in upload.submission.doubts}
            is_doubtful = (self.roster.students and not is_listed) or Concern.IDENTITY in doubts
            if not (is_doubtful or (is_again and last_time & new.keys())):
                if upload.submission.progress != Progress.ANSWERED:
                    continue  # many students hand in the same blank
                if is_listed or not is_again:
                    _add_once(upload.doubts, _ALSO_ANOTHERS(new[key].student_id))
                    copies[key] = record.student_id
                    continue
                upload.doubts.append(_WAS_ANOTHERS(record.student_id))
            if key in earlier:  # the owner has a file already, so a TA chooses between the two
                _add_once(earlier[key].uploads[-1].doubts, DIFFERENT_ANSWER(new[key].file))
            self._correct_id(record, new[key].student_id)
        return copies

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
        arrival = _arrival(record, new)
        if seen:
            arrival = KeptUpload(seen.ids, seen.first_key, new, seen.marking)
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
        moment = self.decisions.value(upload_topic(Kind.HANDED_IN, before)) or old.submitted_at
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
            elif self._is_dated_by_roster(new):
                _add_once(upload.doubts, _AHEAD(now))
            elif self._percent(new) != self._percent(old):
                _add_once(upload.doubts, _DATED_AGAIN(before, now))
            moment = moment if order < 0 else old.submitted_at
        upload.submission = replace(
            new,
            submitted_at=moment,
            marked_late=old.marked_late or new.marked_late,
            lms=(new.lms or old.lms) if _same_sender(old, new) else old.lms,
        )

    def _is_dated_by_roster(self, submission: Submission) -> bool:
        """Whether the time may be that of a file which came after the download was made."""
        listed = self.roster.find(submission.student_id)
        return bool(
            listed
            and listed.submitted_at
            and (self.roster.system or NOT_IN_UPLOAD in submission.notes)
        )

    def _is_far(self, submission: Submission) -> bool:
        moment = datetime.fromisoformat(submission.submitted_at)
        return not self.calendar.is_near(submission.student_id, moment)

    def _percent(self, submission: Submission) -> float:
        moment = datetime.fromisoformat(submission.submitted_at)
        return self.calendar.late_percent(submission.student_id, moment)


def _add_once(items: list[Any], item: object) -> None:
    if item not in items:
        items.append(item)


def _sender(submission: Submission) -> tuple[str, str] | None:
    lms = submission.lms
    return (lms.system, lms.user) if lms and lms.user else None


def _arrival(record: StudentRecord, submission: Submission) -> KeptUpload:
    """Another copy of the folder may have got it before the student's id was corrected."""
    as_before = (replace(submission, student_id=one) for one in record.former_ids)
    return KeptUpload(list(map(upload_id, (submission, *as_before))), record.keys[0], submission)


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
