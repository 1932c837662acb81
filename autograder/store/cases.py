"""Whose each upload is, once TAs have had their say and groups have been joined."""

from collections import Counter
from dataclasses import dataclass, field

from autograder.core.decisions import Decisions, Kind, Matter
from autograder.core.reasons import Cause, Concern, Reason
from autograder.core.record import KeptUpload, StudentRecord
from autograder.core.submission import Progress
from autograder.intake.causes import TOO_LARGE
from w2vlab.selfcheck.ids import KnownIds, StudentId

_TWO_GROUPS = Cause("two_groups", Concern.GROUP, "{} is also in another upload, with other members")
_NAMED_BY = Cause("named_by", Concern.GROUP, "the upload of {} names this student as a partner")
_TWO_UPLOADS = Cause("two_uploads", Concern.REPLACED, "the group also handed in {}, which differs")
_LEFT = Cause(
    "left_group", Concern.GROUP, "an earlier upload also named {}, who now has no part in it"
)


@dataclass
class Case:
    """One student's uploads, after TAs have given some away or chosen another."""

    student_id: str
    name: str = ""
    uploads: list[KeptUpload] = field(default_factory=list)  # the one that counts is the last
    latest: str = ""  # the id of the one that would count if no TA had chosen
    group: tuple[str, ...] = ()  # every member, where several share these uploads
    doubts: list[Reason] = field(default_factory=list)  # about that group

    @property
    def upload(self) -> KeptUpload | None:
        return self.uploads[-1] if self.uploads else None

    @property
    def upload_id(self) -> str:
        return self.uploads[-1].id if self.uploads else ""

    def matter(self, kind: Kind, part: str = "") -> Matter:
        upload = self.latest if kind is Kind.INSTEAD else self.upload_id
        return Matter.of(kind, self.student_id, upload, part)


def owner_of(upload: KeptUpload, decisions: Decisions) -> str:
    return decisions.value(Matter(Kind.OWNER, upload=upload.id)) or upload.submission.student_id


def cases_of(
    records: list[StudentRecord], decisions: Decisions, group_size: int
) -> dict[str, Case]:
    cases = {one.student_id: Case(one.student_id, one.name) for one in records}
    owners = [(owner_of(upload, decisions), upload) for one in records for upload in one.uploads]
    # An upload that a TA gave to a student comes after that student's own.
    for owner, upload in sorted(owners, key=lambda one: one[0] != one[1].submission.student_id):
        cases.setdefault(owner, Case(owner)).uploads.append(upload)
    _Groups(cases, decisions).join(group_size)
    for case in (case for case in cases.values() if case.uploads):
        case.latest = case.upload_id
        chosen = decisions.value(case.matter(Kind.INSTEAD))
        case.uploads.sort(key=lambda upload: upload.id == chosen)
    return dict(sorted(cases.items(), key=lambda one: StudentId(one[0]).key))


class _Groups:
    """Members get the very same uploads, so what a TA decides on one holds for them all."""

    def __init__(self, cases: dict[str, Case], decisions: Decisions) -> None:
        self.cases, self.decisions, self.known = cases, decisions, KnownIds(cases)
        self.own = {key: case.uploads[-1] for key, case in cases.items() if case.uploads}
        self.claims = {key: self._members(key, upload) for key, upload in self.own.items()}

    def join(self, most: int) -> None:
        for key, members in self.claims.items():
            before = {m for one in self.cases[key].uploads[:-1] for m in self._members(key, one)}
            if (left := sorted(before - {*members} - self.own.keys())) and not self._decided(
                self.own[key]
            ):
                self.cases[key].doubts.append(_LEFT(" and ".join(left)))
        groups = sorted({members for members in self.claims.values() if len(members) > 1})
        count = Counter(member for members in groups for member in members)
        for members in groups:
            self._join(members, [member for member in members if count[member] > 1], most)

    def _join(self, members: tuple[str, ...], in_several: list[str], most: int) -> None:
        senders = [member for member in members if self.claims.get(member) == members]
        digests = {self.own[sender].submission.digest for sender in senders}
        cases = [self.cases.setdefault(member, Case(member)) for member in members]
        joining = [
            case for case in cases if case.student_id in senders or self._is_free(case, digests)
        ]
        apart = [case for case in cases if case not in joining]
        counting = self._best([self.own[sender] for sender in senders])
        doubts = [_TWO_GROUPS(one) for one in sorted({*in_several, *(c.student_id for c in apart)})]
        if len(members) > most and not self._decided(counting):
            doubts.append(TOO_LARGE(len(members), most))
        for other in (self.own[sender].submission for sender in senders):
            if other.digest != counting.submission.digest and other.progress == Progress.ANSWERED:
                doubts.append(_TWO_UPLOADS(other.file))
        doubts += [doubt for case in joining for doubt in case.doubts]
        uploads = [one for case in joining for one in case.uploads if one is not counting]
        for case in joining:
            case.uploads, case.doubts = [*uploads, counting], list(doubts)
            case.group = tuple(one.student_id for one in joining) if len(joining) > 1 else ()
        for case in apart:
            case.doubts.append(_NAMED_BY(senders[0]))

    def _is_free(self, case: Case, digests: set[str]) -> bool:
        """Whether they have handed in no other answer, alone or with others."""
        if not (own := self.own.get(case.student_id)):
            return not case.uploads
        is_other = own.submission.digest not in digests and own.submission.progress
        return len(self.claims[case.student_id]) == 1 and not (
            is_other or case.group or self._decided(own)
        )

    def _best(self, uploads: list[KeptUpload]) -> KeptUpload:
        """The latest answer. Of its copies, the first to come, or else one that a TA has marked."""
        latest = max(uploads, key=lambda u: (u.submission.progress or 0, u.submission.submitted_at))
        return min(
            (one for one in uploads if one.submission.digest == latest.submission.digest),
            key=lambda u: (
                u.submission.submitted_at or "9",
                not self.decisions.matters(upload=u.id),
            ),
        )

    def _members(self, owner: str, upload: KeptUpload) -> tuple[str, ...]:
        named = StudentId(self._decided(upload)).members or upload.submission.partners
        return tuple(sorted({owner, *(self.known.meant_by(one) or one for one in named)}))

    def _decided(self, upload: KeptUpload) -> str:
        return self.decisions.value(Matter(Kind.MEMBERS, upload=upload.id))
