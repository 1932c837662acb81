"""What the grading folder keeps of one student's uploads."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime

from autograder.core.marks import Result
from autograder.core.reasons import Reason
from autograder.core.submission import Submission


@dataclass
class Marking:
    """The automatic marks that count. They stay as they are until a change is accepted."""

    result: Result  # without its evidence, which is in the cache
    tests: str  # the fingerprint of what marked it
    name: str  # of its files in the cache
    class_doubts: list[Reason] = field(default_factory=list)  # from comparing it with the class


@dataclass
class KeptUpload:
    id: str  # what decisions name it by; it stays when the upload goes to another student
    submission: Submission
    marking: Marking | None = None
    doubts: list[Reason] = field(default_factory=list)  # from comparing it with the others
    notes: list[str] = field(default_factory=list)
    time_borrowed: bool = False  # it has no time but that of the upload it replaced
    lateness: list[Reason] = field(default_factory=list)  # why its penalty is unsure
    replaced: str = ""  # the id of that upload, if no time says which is the later

    @classmethod
    def of(cls, submission: Submission) -> "KeptUpload":
        """Two TAs who grade the same download get the same id."""
        facts = [submission.student_id, submission.content]
        return cls(hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:20], submission)


@dataclass
class StudentRecord:
    """As the downloads have it, before any decision of a TA's."""

    student_id: str
    name: str = ""
    uploads: list[KeptUpload] = field(default_factory=list)  # the one that counts is the last
    extension: datetime | None = None  # the longest that the LMS has shown
