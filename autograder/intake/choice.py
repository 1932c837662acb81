"""From the files of a download to one submission for each student."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograder.core.calendar import Calendar
from autograder.core.reasons import Reason
from autograder.core.roster import Roster
from autograder.core.submission import Progress, Submission
from autograder.dates import parse_time
from autograder.intake import causes
from autograder.intake.groups import find_partners, ids_typed_in
from autograder.intake.identity import Identifier, Owner, copy_number
from autograder.intake.labels import Filed
from autograder.intake.listing import Upload
from autograder.intake.modules import Modules
from autograder.intake.names import COPY, stem
from autograder.intake.uploads import NOTEBOOK_ENDING, TIME_FILE
from labcheck.ids import StudentId

_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".pages", ".tex", ".png", ".jpg", ".jpeg", ".heic")


@dataclass(frozen=True)
class _File:
    upload: Upload
    owner: Owner
    filed: Filed | None
    progress: Progress
    moment: datetime | None
    time_problem: Reason | None

    @property
    def rank(self) -> tuple[object, ...]:
        """The rule that docs/lms.md states."""
        when = self.moment.timestamp() if self.moment else 0
        named, copy = self.owner.named_in_file, copy_number(self.upload)
        return self.progress, not self.owner.doubt, when, named, copy

    @property
    def sender(self) -> object:
        return self.filed.sender if self.filed else self.upload.parts[:-1][:2]

    @property
    def original_name(self) -> str:
        """Without a copy's number."""
        name = self.filed.label.own[-1] if self.filed else self.upload.path
        return COPY.sub("", stem(name)).casefold()


class Intake:
    """`submissions` is keyed by roster key. `ignored` has a path and a reason for every other file.

    Where the roster knows a student only by a login, it takes the id that their file gives.
    `earlier` is what the grading folder holds already.
    """

    def __init__(
        self,
        uploads: list[Upload],
        store: Path,
        lab: str,
        calendar: Calendar,
        roster: Roster,
        progress: Callable[[bytes], Progress],
        earlier: Sequence[Submission] = (),
        group_size: int = 1,
    ) -> None:
        self.group_size = group_size
        self.store, self.calendar, self.roster, self.progress = store, calendar, roster, progress
        self.submissions: dict[str, Submission] = {}
        self.ignored = [(upload.path, upload.ignored) for upload in uploads if upload.ignored]
        self.time_files = {
            upload.parts[:-1]: upload
            for upload in uploads
            if upload.text and upload.parts[-1].lower() == TIME_FILE
        }
        self.identifier = Identifier(uploads, lab, roster, earlier)
        owned = [
            (upload, self.identifier.owner(upload) or self._unnamed(upload))
            for upload in uploads
            if not upload.ignored
        ]
        self.modules = Modules(owned, self.identifier)
        self.imported: dict[str, str] = {}  # a module's path -> whose notebook may import it
        by_student: dict[str, list[_File]] = defaultdict(list)
        for upload, owner in owned:
            if owner:
                filed = self.identifier.filed.get(upload.parts)
                file = _File(
                    upload, owner, filed, self._content(upload), *self._time(upload, filed)
                )
                by_student[roster.key(owner.student_id)].append(file)
        for key, files in by_student.items():
            self.submissions[key] = self._choose(files)
        self.ignored = [
            (path, f"a module of {self.imported[path]}" if path in self.imported else reason)
            for path, reason in self.ignored
        ]

    def _unnamed(self, upload: Upload) -> Owner | None:
        """Work without an id still gets a row. Handouts and stray files do not."""
        if self._content(upload) < Progress.UNREADABLE:
            reason = upload.problem or "it has no written answer"
            self.ignored.append((upload.path, f"no student id in its path, and {reason}"))
            return None
        label = hashlib.sha256(upload.path.encode()).hexdigest()[:6]
        return Owner(f"unknown-{label}", causes.NO_ID())

    def _content(self, upload: Upload) -> Progress:
        if not upload.digest:
            name = upload.parts[-1].lower()
            maybe_work = NOTEBOOK_ENDING.search(name) or name.endswith(".zip")
            return Progress.UNREADABLE if maybe_work else Progress.NOT_A_NOTEBOOK
        return self.progress(self._read(upload))

    def _read(self, upload: Upload) -> bytes:
        return (self.store / f"{upload.digest}.ipynb").read_bytes()

    def _choose(self, files: list[_File]) -> Submission:
        best = max(reversed(files), key=lambda file: file.rank)
        upload, owner = best.upload, best.owner
        student = self.roster.find(owner.student_id)
        moment, time_problem = best.moment, best.time_problem
        if student and student.submitted_at:
            moment, time_problem = self.calendar.local(student.submitted_at), None
        listed = student.student_id if student else ""
        doubts = [owner.doubt, time_problem]
        submission = Submission(
            student_id=listed if len(listed) >= len(owner.student_id) else owner.student_id,
            name=student.name if student else "",
            file=upload.path,
            digest=upload.digest,
            problem=upload.problem,
            submitted_at=moment.isoformat() if moment else "",
            marked_late=bool(best.filed and best.filed.label.late),
            doubts=[doubt for doubt in doubts if doubt],
            lms=self.identifier.senders[best.filed.sender].label.key if best.filed else None,
            progress=best.progress,
        )
        if best.filed and submission.lms and submission.lms.user:
            submission.lms = replace(submission.lms, prefix=best.filed.label.key.prefix)
        zone = best.filed.label.zone if best.filed else ""
        if moment and moment is best.moment and zone not in ("", moment.tzname()):
            submission.notes.append(
                f"the LMS's receipt is in {zone}, but its time was read as {self.calendar.zone}"
            )
        if upload.digest:
            modules = self.modules.beside(upload, submission.student_id)
            submission.modules = {name: module.module for name, module in modules.items()}
            self.imported |= {module.path: submission.student_id for module in modules.values()}
        members = best.filed.label.members if best.filed else ()
        typed = ids_typed_in(self._read(upload)) if upload.digest else StudentId("")
        find_partners(submission, self.roster, members, typed, owner.named, self.group_size)
        self._pass_over([file for file in files if file is not best], best, submission)
        return submission

    def _pass_over(self, others: list[_File], best: _File, submission: Submission) -> None:
        for file in others:
            reason = file.upload.problem or "another file was chosen"
            self.ignored.append(
                (file.upload.path, f"{reason}; {submission.student_id} has {best.upload.path}")
            )
        paths = (file.upload.path for file in others)
        submission.enclosed = [path for path in paths if path.lower().endswith(_DOCUMENTS)][:10]
        if rivals := [file.upload.path for file in others if file.progress]:
            submission.notes.append(
                f"{len(rivals) + 1} files; chose this over {', '.join(rivals[:5])}"
            )
        answers = [
            file
            for file in others
            if file.progress == Progress.ANSWERED
            and file.upload.digest != best.upload.digest
            and not _superseded(file, best)
        ]
        if answers:
            first, *more = (file.upload.path for file in answers[:5])
            submission.doubts.append(causes.DIFFERENT_ANSWER(first, evidence=more))

    def _time(self, upload: Upload, filed: Filed | None) -> tuple[datetime | None, Reason | None]:
        """The hand-in time, or why the one that came with the file could not be used."""
        written, source = filed.label.time if filed else "", "the time in its name"
        folders = filed.outer if filed and written else upload.parts[:-1]
        for depth, folder in enumerate(folders, 1):
            if folder.lower().endswith(".zip"):
                break  # what is inside a student's own zip proves nothing
            if time_file := self.time_files.get(folders[:depth]):
                written, source = time_file.text, time_file.path
                break
        try:
            if written:
                return self.calendar.local(parse_time(written, near=self.calendar.deadline())), None
        except ValueError as error:
            return None, causes.UNREADABLE_TIME(source, error)
        trusted = self.calendar.late.trust_zip_times and upload.zip_time
        return (self.calendar.local(trusted) if trusted else None), None


def _superseded(file: _File, best: _File) -> bool:
    """Whether the same person sent both, and something says that `best` is the one they meant."""
    if file.sender != best.sender or file.owner.doubt:
        return False
    if file.moment and best.moment and file.moment < best.moment and file.filed:
        return True
    if file.original_name == best.original_name:
        return copy_number(file.upload) < copy_number(best.upload)
    # Handing in makes a copy with the id in its name, and some students upload both.
    own_folder = file.filed or file.owner.student_id in "/".join(file.upload.parts[:-1])
    return bool(own_folder) and best.owner.named_in_file and not file.owner.named_in_file
