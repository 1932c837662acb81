"""From the files of a download to one submission for each student."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.course import Course
from autograder.identity import Identifier, Owner, copy_number, lms_number, marked_late
from autograder.program import Notebook
from autograder.roster import Roster
from autograder.times import parse_time
from autograder.uploads import NOTEBOOK_ENDING, Upload
from w2vlab import LabError
from w2vlab._support.saved import read_cells

NOT_A_NOTEBOOK, NO_CLASS, BLANK, UNREADABLE, OTHER_CLASS, ANSWERED = range(6)


@dataclass
class Submission:
    student_id: str
    name: str = ""
    file: str = ""  # empty for a student on the roster who handed in nothing
    digest: str = ""
    problem: str = ""
    submitted_at: str = ""
    marked_late: bool = False
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Manual marks that a TA gave before this upload replaced an earlier one.
    earlier_marks: dict[str, float] = field(default_factory=dict)


class Intake:
    """`submissions` is keyed by roster key. `ignored` has a path and a reason for every other file."""

    def __init__(self, uploads: list[Upload], store: Path, course: Course, roster: Roster) -> None:
        self.store, self.course, self.roster = store, course, roster
        self.submissions: dict[str, Submission] = {}
        self.ignored = [(upload.path, upload.ignored) for upload in uploads if upload.ignored]
        self.time_files = {upload.parts[:-1]: upload for upload in uploads if upload.text}
        identifier = Identifier(uploads, course.name, roster)
        by_student: dict[str, list[tuple[Upload, Owner]]] = defaultdict(list)
        for upload in uploads:
            if not upload.ignored and (owner := identifier.owner(upload) or self._unnamed(upload)):
                by_student[roster.key(owner.student_id)].append((upload, owner))
        for key, files in by_student.items():
            self.submissions[key] = self._choose(files)

    def _unnamed(self, upload: Upload) -> Owner | None:
        """Work without an id still gets a row. Handouts and stray files do not."""
        if self._content(upload) < UNREADABLE:
            reason = upload.problem or "it has no written Word2Vec class"
            self.ignored.append((upload.path, f"no student id in its path, and {reason}"))
            return None
        label = hashlib.sha256(upload.path.encode()).hexdigest()[:6]
        return Owner(f"unknown-{label}", "no student id in the file's path")

    def _content(self, upload: Upload) -> int:
        if not upload.digest:
            name = upload.parts[-1].lower()
            maybe_work = NOTEBOOK_ENDING.search(name) or name.endswith(".zip")
            return UNREADABLE if maybe_work else NOT_A_NOTEBOOK
        try:
            cells = read_cells((self.store / f"{upload.digest}.ipynb").read_bytes())
        except LabError:
            return UNREADABLE
        notebook = Notebook(cells)
        programs = notebook.model_programs()
        if notebook.syntax_error() or any(not p.blank and p.name == "Word2Vec" for p in programs):
            return ANSWERED
        if any(not program.blank for program in programs):
            return OTHER_CLASS
        return BLANK if programs else NO_CLASS

    def _choose(self, files: list[tuple[Upload, Owner]]) -> Submission:
        """The rule that docs/grading.md states."""
        contents = [self._content(upload) if len(files) > 1 else ANSWERED for upload, _ in files]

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
            moment, time_problem = self.course.local(student.submitted_at), ""
        listed = student.student_id if student else ""
        submission = Submission(
            student_id=listed if len(listed) >= len(owner.student_id) else owner.student_id,
            name=student.name if student else "",
            file=upload.path,
            digest=upload.digest,
            problem=upload.problem,
            submitted_at=moment.isoformat() if moment else "",
            marked_late=marked_late(upload),
            doubts=[doubt for doubt in (owner.doubt, time_problem) if doubt],
        )
        others = [index for index in range(len(files)) if index != best]
        for index in others:
            reason = files[index][0].problem or "another file was chosen"
            self.ignored.append(
                (files[index][0].path, f"{reason}; {submission.student_id} has {upload.path}")
            )
        rivals = [files[index][0].path for index in others if contents[index] > NOT_A_NOTEBOOK]
        if rivals:
            submission.notes.append(
                f"{len(rivals) + 1} files; chose this over {', '.join(rivals[:5])}"
            )
        # Two students' folders with one id: somebody may have typed another's.
        strangers = [
            files[index][0]
            for index in others
            if contents[index] == ANSWERED
            and files[index][0].digest != upload.digest
            and self._sender(files[index][0]) != self._sender(upload)
        ]
        if strangers:
            submission.doubts.append(f"a different answer with this id is in {strangers[0].path}")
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
                    return self.course.local(parse_time(time_file.text)), ""
                except ValueError as error:
                    return None, f"{time_file.path}: {error}"
        trusted = self.course.settings.late.trust_zip_times and upload.zip_time
        return (self.course.local(trusted) if trusted else None), ""
