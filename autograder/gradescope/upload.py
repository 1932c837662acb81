"""One student's upload, read by the rules that hold for an LMS's download."""

import functools
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.core.reasons import Cause, Concern
from autograder.core.roster import Roster, Student
from autograder.core.submission import Submission
from autograder.course.course import Course
from autograder.course.markers import progress_in
from autograder.intake.causes import TOO_LARGE
from autograder.intake.choice import Intake
from autograder.intake.groups import find_partners, ids_typed_in
from autograder.intake.identity import Identifier
from autograder.intake.listing import Upload
from autograder.intake.uploads import Unpacker
from labcheck import LabError
from labcheck.ids import StudentId

_NOT_ADDED = Cause(
    "not_added", Concern.GROUP, "the notebook also names {}: add them to the group in Gradescope"
)
_NO_ID = "000000000"  # only so that intake takes all the files as one student's


@dataclass
class HandedIn:
    submission: Submission  # with no `digest` if no notebook could be had; `problem` says why
    content: bytes = b""
    modules: dict[str, str] = field(default_factory=dict)


def read_upload(folder: Path, store: Path, course: Course, known_ids: list[str]) -> HandedIn:
    """`known_ids` are Gradescope's: one, or a group's, or none."""
    nobody = next(iter(known_ids), "")
    try:
        found = Unpacker(store, course.settings.limits).unpack(folder, store)
    except LabError as error:
        problem = str(error) if folder.exists() else "nothing was uploaded"
        return HandedIn(Submission(nobody, problem=problem))
    # Only Gradescope dates a submission, so a time file in it counts for nothing.
    uploads = [upload for upload in found if not (upload.ignored or upload.text)]
    if not uploads:
        return HandedIn(Submission(nobody, problem="there is no notebook (.ipynb) in it"))

    progress = functools.cache(progress_in(course))
    notebooks = [upload for upload in uploads if upload.digest]
    notebooks.sort(key=lambda upload: -progress(_content(store, upload.digest)))
    claimed = _claimed_id(notebooks, store, course.name)
    student_id = next((i for i in known_ids if StudentId(i).matches(claimed)), nobody or claimed)

    owner = student_id or _NO_ID
    filed = [replace(upload, parts=(owner, *upload.parts)) for upload in uploads]
    roster = Roster({owner.casefold(): Student(owner)})
    intake = Intake(filed, store, course.name, course.calendar, roster, progress)
    best = max(intake.submissions.values(), key=lambda one: one.progress or 0)
    submission = replace(
        best, student_id=student_id, file=best.file.partition("/")[2], submitted_at=""
    )
    submission.marked_late = False
    if not known_ids:
        source = "so it was taken from the upload" if claimed else "and nor has the upload"
        submission.notes.append(f"Gradescope has no usable student id, {source}")
    if not submission.digest:
        return HandedIn(submission)
    _check_group(submission, known_ids, _content(store, submission.digest), course)
    modules = {
        name: (store / f"{digest}.py").read_text(encoding="utf-8-sig", errors="replace")
        for name, digest in submission.modules.items()
    }
    return HandedIn(submission, _content(store, submission.digest), modules)


def _check_group(
    submission: Submission, known_ids: list[str], content: bytes, course: Course
) -> None:
    """Gradescope itself gives the mark to each of its `users`, and to nobody else."""
    submission.partners, submission.signed = [], ""
    submission.doubts = [doubt for doubt in submission.doubts if doubt.concern != Concern.GROUP]
    typed, most = ids_typed_in(content), course.settings.lab.group_size
    find_partners(submission, Roster(), known_ids, typed, (), most)
    if (size := len(submission.partners) + 1) > most:
        submission.doubts.append(TOO_LARGE(size, most))
    elif size > len(known_ids) > 0:
        submission.doubts.append(_NOT_ADDED(" and ".join(submission.partners)))


def _content(store: Path, digest: str) -> bytes:
    return (store / f"{digest}.ipynb").read_bytes()


def _claimed_id(notebooks: list[Upload], store: Path, lab: str) -> str:
    """From a file's name, or else from the line that the student filled in."""
    identifier = Identifier(notebooks, lab, Roster())
    for upload in notebooks:
        if (owner := identifier.owner(upload)) and not owner.doubt:
            return owner.student_id
    typed = (ids_typed_in(_content(store, upload.digest)).members for upload in notebooks)
    return next((ids[0] for ids in typed if ids), "")
