"""What the grading folder remembers about one student, besides their current upload."""

from dataclasses import dataclass, field, replace

from autograder.core.reasons import Reason
from autograder.core.submission import Submission


@dataclass
class ByHand:
    """All that a TA has typed into the gradebook for one student, by cell id."""

    marks: dict[str, float] = field(default_factory=dict)
    extra: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    flagged: bool = False

    def __bool__(self) -> bool:
        return bool(self.marks or self.extra or self.comments or self.flagged)


@dataclass
class StudentRecord:
    by_hand: ByHand = field(default_factory=ByHand)  # a copy, in case the gradebook is lost
    others: list[Submission] = field(default_factory=list)  # replaced, or never put in its place
    result: str = ""  # the name of the cached result
    published: str = ""  # a digest of what the student's pages were last made from
    # The rest is about the current upload, and goes when another replaces it.
    doubts: list[Reason] = field(default_factory=list)  # from comparing it with the others
    notes: list[str] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)  # the keys of those that a TA has settled
    handed_in: str = ""  # the time that a TA gave
    time_borrowed: bool = False  # it has no time but that of the upload it replaced
    credit_before: float | None = None  # of the upload it replaced, if their order is unknown

    def dated(self, submission: Submission) -> Submission:
        return replace(submission, submitted_at=self.handed_in or submission.submitted_at)
