"""From the files of a download to one submission for each student."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from autograder.core.course import Calendar
from autograder.core.marks import Concern, Doubt
from autograder.core.submission import Progress, Submission
from autograder.core.times import parse_time
from autograder.intake.identity import (
    Identifier,
    Owner,
    copy_number,
    lms_key,
    lms_number,
    marked_late,
)
from autograder.intake.roster import Roster
from autograder.intake.uploads import NOTEBOOK_ENDING, Upload


class Intake:
    """`submissions` is keyed by roster key. `ignored` has a path and a reason for every other file."""

    def __init__(
        self,
        uploads: list[Upload],
        store: Path,
        lab: str,
        calendar: Calendar,
        roster: Roster,
        progress: Callable[[bytes], Progress],
    ) -> None:
        self.store, self.calendar, self.roster, self.progress = store, calendar, roster, progress
        self.submissions: dict[str, Submission] = {}
        self.ignored = [(upload.path, upload.ignored) for upload in uploads if upload.ignored]
        self.time_files = {upload.parts[:-1]: upload for upload in uploads if upload.text}
        identifier = Identifier(uploads, lab, roster)
        by_student: dict[str, list[tuple[Upload, Owner]]] = defaultdict(list)
        for upload in uploads:
            if not upload.ignored and (owner := identifier.owner(upload) or self._unnamed(upload)):
                by_student[roster.key(owner.student_id)].append((upload, owner))
        for key, files in by_student.items():
            self.submissions[key] = self._choose(files)

    def _unnamed(self, upload: Upload) -> Owner | None:
        """Work without an id still gets a row. Handouts and stray files do not."""
        if self._content(upload) < Progress.UNREADABLE:
            reason = upload.problem or "it has no written answer"
            self.ignored.append((upload.path, f"no student id in its path, and {reason}"))
            return None
        label = hashlib.sha256(upload.path.encode()).hexdigest()[:6]
        return Owner(f"unknown-{label}", "no student id in the file's path")

    def _content(self, upload: Upload) -> Progress:
        if not upload.digest:
            name = upload.parts[-1].lower()
            maybe_work = NOTEBOOK_ENDING.search(name) or name.endswith(".zip")
            return Progress.UNREADABLE if maybe_work else Progress.NOT_A_NOTEBOOK
        return self.progress((self.store / f"{upload.digest}.ipynb").read_bytes())

    def _choose(self, files: list[tuple[Upload, Owner]]) -> Submission:
        """The rule that docs/grading.md states."""
        contents = [self._content(upload) for upload, _ in files]

        def rank(index: int) -> tuple[object, ...]:
            upload, owner = files[index]
            moment = self._file_time(upload)[0]
            when = moment.timestamp() if moment else 0
            return (
                contents[index],
                not owner.doubt,
                when,
                owner.named_in_file,
                copy_number(upload),
                index,
            )

        best = max(range(len(files)), key=rank)
        upload, owner = files[best]
        student = self.roster.find(owner.student_id)
        moment, time_problem = self._file_time(upload)
        if student and student.submitted_at:
            moment, time_problem = self.calendar.local(student.submitted_at), ""
        listed = student.student_id if student else ""
        doubts = [Doubt(owner.doubt, Concern.IDENTITY), Doubt(time_problem, Concern.LATENESS)]
        submission = Submission(
            student_id=listed if len(listed) >= len(owner.student_id) else owner.student_id,
            name=student.name if student else "",
            file=upload.path,
            digest=upload.digest,
            problem=upload.problem,
            submitted_at=moment.isoformat() if moment else "",
            marked_late=marked_late(upload),
            doubts=[doubt for doubt in doubts if doubt],
            lms=lms_key(upload),
            progress=contents[best],
        )
        others = [index for index in range(len(files)) if index != best]
        for index in others:
            reason = files[index][0].problem or "another file was chosen"
            self.ignored.append(
                (files[index][0].path, f"{reason}; {submission.student_id} has {upload.path}")
            )
        rivals = [
            files[index][0].path for index in others if contents[index] > Progress.NOT_A_NOTEBOOK
        ]
        if rivals:
            submission.notes.append(
                f"{len(rivals) + 1} files; chose this over {', '.join(rivals[:5])}"
            )
        # Two students' folders with one id: somebody may have typed another's.
        strangers = [
            files[index][0]
            for index in others
            if contents[index] == Progress.ANSWERED
            and files[index][0].digest != upload.digest
            and self._sender(files[index][0]) != self._sender(upload)
        ]
        if strangers:
            submission.doubts.append(
                Doubt(
                    f"a different answer with this id is in {strangers[0].path}", Concern.IDENTITY
                )
            )
        return submission

    def _sender(self, upload: Upload) -> object:
        return lms_number(upload) or upload.parts[:-1][:2]

    def _file_time(self, upload: Upload) -> tuple[datetime | None, str]:
        """The hand-in time, or why a time file could not be used."""
        for depth in range(1, len(upload.parts)):
            if upload.parts[depth - 1].lower().endswith(".zip"):
                break  # what is inside a student's own zip proves nothing
            if time_file := self.time_files.get(upload.parts[:depth]):
                try:
                    return self.calendar.local(parse_time(time_file.text)), ""
                except ValueError as error:
                    return None, f"{time_file.path}: {error}"
        trusted = self.calendar.late.trust_zip_times and upload.zip_time
        return (self.calendar.local(trusted) if trusted else None), ""
