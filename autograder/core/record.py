"""What the grading folder keeps of one student's uploads."""

import hashlib
import itertools
import json
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime

from autograder.core.marks import Result
from autograder.core.reasons import Reason
from autograder.core.submission import Submission
from labcheck.ids import StudentId


def student_key(student_id: str, taken: Container[str] = ()) -> str:
    """The key for a student who is first seen under this id. Every copy of a folder finds the same."""
    spellings = (StudentId(student_id).key + "#" * count for count in itertools.count())
    keys = (hashlib.sha256(one.encode()).hexdigest()[:12] for one in spellings)
    return next(key for key in keys if key not in taken)


def upload_id(submission: Submission) -> str:
    """Two TAs who grade the same download get the same."""
    facts = [submission.student_id, submission.content]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:20]


@dataclass
class Marking:
    """The automatic marks that count. They stay as they are until a change is accepted."""

    result: Result  # without its evidence, which is in the cache
    marker_hash: str  # of what marked it
    name: str  # of its files in the cache
    class_doubts: list[Reason] = field(default_factory=list)  # from comparing it with the class


@dataclass
class KeptUpload:
    ids: list[str]  # what decisions name it by: one for each student id that it has come under
    first_key: str  # of the student whose it was at first
    submission: Submission
    marking: Marking | None = None
    doubts: list[Reason] = field(default_factory=list)  # from comparing it with the others
    notes: list[str] = field(default_factory=list)
    time_borrowed: bool = False  # it has no time but that of the upload it replaced
    lateness: list[Reason] = field(default_factory=list)  # why its penalty is unsure
    replaced: str = ""  # the id of that upload, if no time says which is the later

    @property
    def id(self) -> str:
        return self.ids[0]


@dataclass
class StudentRecord:
    """As the downloads have it, before any decision of a TA's."""

    keys: list[str]  # their own, and then those of other rows that have turned out to be theirs
    student_id: str
    name: str = ""
    uploads: list[KeptUpload] = field(default_factory=list)  # the one that counts is the last
    extension: datetime | None = None  # the longest that the LMS has shown
    former_ids: list[str] = field(default_factory=list)  # before they were corrected
    account: str = ""  # the LMS's number or login for them, where the roster has shown one
