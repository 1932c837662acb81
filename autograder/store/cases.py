"""Whose each upload is, once TAs have had their say and groups have been joined."""

from collections import Counter
from dataclasses import dataclass, field

from autograder.core.decisions import HOLDS_THE_WORK, About, Decisions, Kind, Topic
from autograder.core.reasons import Cause, Concern, Reason
from autograder.core.record import KeptUpload, StudentRecord, student_key
from autograder.core.roster import Roster
from autograder.core.submission import Progress
from autograder.intake.causes import TOO_LARGE
from labcheck.ids import KnownIds, StudentId

_TWO_GROUPS = Cause("two_groups", Concern.GROUP, "{} is also in another upload, with other members")
_NAMED_BY = Cause("named_by", Concern.GROUP, "the upload of {} names this student as a partner")
_TWO_UPLOADS = Cause("two_uploads", Concern.REPLACED, "the group also handed in {}, which differs")
_LEFT = Cause(
    "left_group", Concern.GROUP, "an earlier upload also named {}, who now has no part in it"
)
_MOVED_FROM = Cause(
    "moved_from",
    Concern.IDENTITY,
    "another upload with this id was {}'s: move this one, if it is too",
)
_SAME_SLIP = Cause(
    "same_slip",
    Concern.IDENTITY,
    "a later upload has the id {}, as this student's had: it may be theirs",
)


@dataclass(eq=False)
class Case:
    """One student's uploads, after TAs have given some away or chosen another."""

    keys: list[str]
    student_id: str
    name: str = ""
    uploads: list[KeptUpload] = field(default_factory=list)  # the one that counts is the last
    latest: KeptUpload | None = None  # the one that would count if no TA had chosen
    group: list["Case"] = field(default_factory=list, repr=False)  # all who share these uploads
    doubts: list[Reason] = field(default_factory=list)  # about that group, or whose the uploads are

    @property
    def key(self) -> str:
        return self.keys[0]

    @property
    def stored(self) -> str:
        """How a decision names this student."""
        return f"{self.key}={self.student_id}"

    @property
    def upload(self) -> KeptUpload | None:
        return self.uploads[-1] if self.uploads else None

    @property
    def upload_id(self) -> str:
        return self.uploads[-1].id if self.uploads else ""

    @property
    def all_keys(self) -> tuple[str, ...]:
        return *self.keys, *(key for upload in self.uploads for key in upload.ids)

    def topic(self, kind: Kind, part: str = "") -> Topic:
        if kind.about is About.UPLOAD:
            upload = self.latest if kind is Kind.INSTEAD else self.upload
            return Topic(kind, part, tuple(upload.ids if upload else self.keys))
        if kind is Kind.MEMBERS:
            return Topic(kind, part, tuple(key for one in self.group or [self] for key in one.keys))
        return Topic(kind, part, self.all_keys if kind in HOLDS_THE_WORK else tuple(self.keys))


def upload_topic(kind: Kind, upload: KeptUpload) -> Topic:
    return Topic(kind, "", tuple(upload.ids))


class Cases:
    """Members of a group get the very same uploads, so what a TA decides on one holds for them all."""

    def __init__(
        self, records: list[StudentRecord], decisions: Decisions, roster: Roster, group_size: int
    ) -> None:
        self._decisions = decisions
        self.by_id = {
            one.student_id: Case([*one.keys], one.student_id, one.name) for one in records
        }
        self.by_key = {key: case for case in self.by_id.values() for key in case.keys}
        self.owner: dict[str, Case] = {}  # by the upload's id
        self._give_out(records, roster)
        self._doubt_wrong_ids(records, roster)
        self._known = KnownIds(self.by_id)
        self._own = {case: case.uploads[-1] for case in self.by_id.values() if case.uploads}
        self._decided = {
            case: self._named(case.topic(Kind.MEMBERS)) for case in [*self.by_id.values()]
        }
        self._decided_with = {one: members for members in self._decided.values() for one in members}
        self._claims = {case: self._members(case, upload) for case, upload in self._own.items()}
        self._join_groups(group_size)
        for case in self.by_id.values():
            case.latest = case.upload
            chosen = decisions.value(case.topic(Kind.INSTEAD))
            case.uploads.sort(key=lambda upload: chosen in upload.ids)
        self.by_id = dict(sorted(self.by_id.items(), key=lambda one: StudentId(one[0]).key))

    def with_id(self, student_id: str, key: str = "") -> Case:
        """Without a roster, a partner or a new owner may have no record yet."""
        if student_id not in self.by_id:
            case = self.by_id[student_id] = Case(
                [key or student_key(student_id, self.by_key)], student_id
            )
            self.by_key[case.key] = case
        return self.by_id[student_id]

    def _named(self, topic: Topic) -> list[Case]:
        pairs = (one.partition("=") for one in self._decisions.value(topic).split())
        return [
            self.by_key.get(key) or self.with_id(student_id or key, key)
            for key, _, student_id in pairs
        ]

    def _give_out(self, records: list[StudentRecord], roster: Roster) -> None:
        given = []
        for record in records:
            for upload in record.uploads:
                filed = self.by_id[record.student_id]
                (owner,) = self._named(upload_topic(Kind.OWNER, upload)) or [filed]
                self.owner[upload.id] = owner
                if owner is filed:
                    owner.uploads.append(upload)
                else:
                    given.append((filed, owner, upload))
        for _, owner, upload in given:  # after the student's own
            owner.uploads.append(upload)
        # An id that is left with no upload and no place on the roster was a wrong name for the owner.
        for filed, owner, _ in given:
            if (
                not (filed.uploads or roster.find(filed.student_id))
                and filed.student_id in self.by_id
            ):
                del self.by_id[filed.student_id]
                owner.keys += filed.keys
                self.by_key |= dict.fromkeys(filed.keys, owner)

    def _doubt_wrong_ids(self, records: list[StudentRecord], roster: Roster) -> None:
        """Whoever has handed in under a wrong id may do so again, and would then have two marks."""
        corrected = {old: one.student_id for one in records for old in one.former_ids}
        for record in records:
            filed = self.by_id.get(record.student_id)
            owners = [self.owner[upload.id] for upload in record.uploads]
            if not filed or filed not in owners:
                continue
            last = max(place for place, owner in enumerate(owners) if owner is filed)
            before = [*owners[:last], self.by_id.get(corrected.get(record.student_id, ""))]
            after = [] if roster.find(record.student_id) else owners[last:]
            for owner in dict.fromkeys([*before, *after]):
                if owner and owner is not filed:
                    filed.doubts.append(_MOVED_FROM(owner.student_id))
                    if owner in before:
                        owner.doubts.append(_SAME_SLIP(filed.student_id, record.uploads[last].id))

    def _members(self, owner: Case, upload: KeptUpload) -> frozenset[Case]:
        """Who a TA has said, or else those whom the upload names and no TA has put elsewhere."""
        if decided := self._decided.get(owner) or self._decided_with.get(owner):
            return frozenset([owner, *decided])
        named = (
            self.with_id(self._known.meant_by(one) or one) for one in upload.submission.partners
        )
        return frozenset([owner, *(one for one in named if one not in self._decided_with)])

    def _join_groups(self, most: int) -> None:
        for case, members in self._claims.items():
            before = {one for upload in case.uploads[:-1] for one in self._members(case, upload)}
            if left := _ids(before - members - self._own.keys()):
                case.doubts.append(_LEFT(" and ".join(left)))
        groups = sorted({one for one in self._claims.values() if len(one) > 1}, key=_ids)
        count = Counter(member for members in groups for member in members)
        for members in groups:
            self._join(members, {member for member in members if count[member] > 1}, most)

    def _join(self, members: frozenset[Case], in_several: set[Case], most: int) -> None:
        cases = sorted(members, key=lambda case: case.student_id)
        senders = [case for case in cases if self._claims.get(case) == members]
        handed_in = [self._own[sender] for sender in senders]
        digests = {upload.submission.digest for upload in handed_in}
        joining = [case for case in cases if case in senders or self._is_free(case, digests)]
        apart, counting = members - {*joining}, self._best(handed_in)
        doubts = [_TWO_GROUPS(one) for one in _ids(in_several | apart)]
        if len(members) > most and senders[0] not in self._decided_with:
            doubts.append(TOO_LARGE(len(members), most))
        for other in (upload.submission for upload in handed_in):
            if other.digest != counting.submission.digest and other.progress == Progress.ANSWERED:
                doubts.append(_TWO_UPLOADS(other.file))
        doubts += [doubt for case in joining for doubt in case.doubts]
        uploads = [one for case in joining for one in case.uploads if one is not counting]
        for case in joining:
            case.uploads, case.doubts = [*uploads, counting], list(doubts)
            case.group = joining if len(joining) > 1 else []
        for case in apart:
            case.doubts.append(_NAMED_BY(senders[0].student_id))

    def _is_free(self, case: Case, digests: set[str]) -> bool:
        """Whether they have handed in no other answer, alone or with others."""
        if not (own := self._own.get(case)):
            return not case.uploads
        is_other = own.submission.digest not in digests and own.submission.progress
        return len(self._claims[case]) == 1 and not (
            is_other or case.group or case in self._decided_with
        )

    def _best(self, uploads: list[KeptUpload]) -> KeptUpload:
        """The latest answer. Of its copies, the first to come, or else one that a TA has marked."""
        latest = max(uploads, key=lambda u: (u.submission.progress or 0, u.submission.submitted_at))

        def rank(upload: KeptUpload) -> tuple[str, bool]:
            decided = {topic.kind for topic in self._decisions.topics(*upload.ids)} - {Kind.UPLOAD}
            return upload.submission.submitted_at or "9", not decided

        return min(
            (one for one in uploads if one.submission.digest == latest.submission.digest), key=rank
        )


def _ids(cases: frozenset[Case] | set[Case]) -> list[str]:
    return sorted(case.student_id for case in cases)
