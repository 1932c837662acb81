"""An open grading folder, from which every output is made."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import nbformat
from tqdm import tqdm

from autograder.core.calendar import Calendar
from autograder.core.marks import Illustration, Result
from autograder.core.reasons import Reason
from autograder.core.roster import Roster
from autograder.core.rows import Row, make_row
from autograder.core.rules import Rules
from autograder.core.submission import Submission
from autograder.course.course import Course
from autograder.course.sources import assignment
from autograder.export import pages
from autograder.export.display import formgrader_notebook
from autograder.export.returns import write_returns
from autograder.export.returns_marks import Returned
from autograder.export.tables import grade_table, write_csv, write_xlsx
from autograder.grading import batch
from autograder.intake.lms import recognise
from autograder.intake.roster import read_roster
from autograder.marking.marker import Marker
from autograder.store.gradebook import Gradebook
from autograder.store.history import History, settle_format_1
from autograder.store.workspace import Workspace, write_text
from w2vlab import LabError
from w2vlab.files import replacing


@contextmanager
def opened(out: Path, course: Course, marker: Marker) -> Iterator["GradingFolder"]:
    with (
        Workspace(out, course.name).opened() as workspace,
        Gradebook.restored(workspace, course.rules, assignment(course)) as book,
    ):
        settle_format_1(workspace, book)
        yield GradingFolder(course, marker, workspace, book)


@dataclass
class GradingFolder:
    course: Course
    marker: Marker
    workspace: Workspace
    book: Gradebook

    @property
    def history(self) -> History:
        return History(self.workspace, self.book, self._calendar())

    @cached_property
    def rules(self) -> Rules:
        return replace(self.course.rules, calendar=self._calendar())

    def _calendar(self) -> Calendar:
        return self.course.calendar.for_class(s.student_id for s in self.workspace.submissions)

    @cached_property
    def roster(self) -> Roster:
        roster = self.kept_roster()
        roster.recall(self.workspace.submissions)
        return roster

    def kept_roster(self) -> Roster:
        """The roster is kept, so that a rerun without it loses no student and no late penalty."""
        kept = self.workspace.roster_file
        if self.workspace.roster_digest not in ("", _digest_of(kept)):
            raise LabError(f"{kept} is missing or damaged. Grade again with --roster to renew it.")
        return read_roster(kept) if kept.exists() else Roster()

    def keep_roster(self, path: Path) -> None:
        with replacing(self.workspace.roster_file) as scratch:
            shutil.copyfile(path, scratch)
        self.workspace.roster_digest = _digest_of(path)

    def mark(self, todo: list[Submission], jobs: int | None = None) -> None:
        batch.mark_all(todo, self.workspace, self.marker, list(self.course.points), jobs)

    def illustrations(self, submission: Submission) -> list[Illustration]:
        return batch.illustrations(self.workspace, self.marker, submission)

    def rows(self) -> list[Row]:
        """Brings the gradebook's automatic marks and penalties up to date on the way."""
        workspace, book, rules = self.workspace, self.book, self.rules
        results = {s.student_id: workspace.result(s) for s in workspace.submissions}
        across = defaultdict[str, list[Reason]](list)
        for task in self.marker.tasks:
            for student_id, doubts in task.compare(results).items():
                across[student_id] += doubts
        rows = []
        for submission in workspace.submissions:
            key, record = submission.student_id, workspace.records[submission.student_id]
            if submission.file:
                extension = rules.calendar.deadline(key) - rules.calendar.deadline()
                book.record(record.dated(submission), results[key], extension)
            rows.append(
                make_row(submission, results[key], book.entry(key), rules, record, across[key])
            )
            if submission.file:
                book.set_penalty(key, rows[-1].late_penalty)
        return rows

    def store(self) -> None:
        self.book.commit()
        self.workspace.save()

    def publish(self) -> tuple[list[Row], Returned]:
        """The TAs' work is stored first, so that a failure further down loses nothing."""
        workspace, rules, roster = self.workspace, self.rules, self.roster
        folder, rows = workspace.folder, self.rows()
        self.store()
        write_csv(folder / "grades.csv", table := grade_table(rows, rules))
        write_xlsx(folder / "grades.xlsx", table)
        write_csv(folder / "ignored.csv", [["file", "reason"], *workspace.ignored])
        by_id = {row.submission.student_id: row for row in rows}
        for row in tqdm(rows, "feedback", unit="student", delay=2):
            self._write_pages(row)
        for page in (folder / "feedback").glob("*.html"):
            if page.stem not in by_id:
                page.unlink()
                shutil.rmtree(folder / "autograded" / page.stem, ignore_errors=True)
        workspace.save()

        def feedback(student_id: str, ending: str) -> bytes:
            if ending == ".html":
                return (folder / "feedback" / f"{student_id}.html").read_bytes()
            return pages.feedback_notebook(*self._found(by_id[student_id]), rules).encode()

        lms = recognise(workspace.submissions, roster)
        returned = write_returns(folder / "return", rows, roster, rules, lms, feedback)
        overview = pages.class_page(
            rows, workspace.ignored, rules, self.warnings(), workspace.isolated, returned
        )
        write_text(folder / "class.html", overview)
        return rows, returned

    def warnings(self) -> list[str]:
        warnings = list(self.roster.warnings)
        if self.workspace.isolated is False:
            warnings.append(
                "Students' code was NOT isolated: it could read and change the solutions, the marks "
                "and other students' work. On a machine that confines it, grade again with --force."
            )
        known = {submission.student_id for submission in self.workspace.submissions}
        if strays := [key for key in self.rules.calendar.extensions if key not in known]:
            warnings.append(
                f"These extensions in course.toml match no student: {', '.join(strays)}."
            )
        if early := self.course.calendar.early_extensions():
            warnings.append(
                f"These extensions end before the deadline, so they are ignored: {', '.join(early)}."
            )
        return warnings

    def _found(self, row: Row) -> tuple[Row, Result, list[Illustration]]:
        return row, self.workspace.result(row.submission), self.illustrations(row.submission)

    def _write_pages(self, row: Row) -> None:
        """Only if something on them has changed."""
        submission, lab, folder = row.submission, self.course.name, self.workspace.folder
        record, result = (
            self.workspace.records[submission.student_id],
            self.workspace.result(submission),
        )
        files = [folder / "feedback" / f"{submission.student_id}.html"]
        if submission.file:
            files.append(folder / "autograded" / submission.student_id / lab / f"{lab}.ipynb")

        def stamp() -> str:
            sizes = [path.exists() and path.stat().st_size for path in files]
            return hashlib.sha256(repr((row, result, sizes, self._edition)).encode()).hexdigest()

        if record.published != stamp():
            write_text(files[0], pages.feedback_page(*self._found(row), self.rules))
            if submission.file:
                cells = self.workspace.cells(submission)
                shown = formgrader_notebook(self.book.notebook, cells, result, row.doubts)
                write_text(files[1], nbformat.v4.writes(shown))
            record.published = stamp()

    @cached_property
    def _edition(self) -> str:
        templates = map(_digest_of, sorted(Path(pages.__file__).parent.glob("templates/*")))
        facts = (self.workspace.tests, self.rules, self.book.parts, *templates)
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def _digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else ""
