"""The TA's one command: from a download to the gradebook, grades.csv and feedback."""

import functools
import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

import nbformat
import psutil
from tqdm import tqdm

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt
from autograder.core.rows import Row, make_row
from autograder.core.sources import assignment
from autograder.core.submission import Submission
from autograder.export import pages
from autograder.export.display import formgrader_notebook
from autograder.export.tables import grade_table, write_csv, write_xlsx
from autograder.intake.choice import Intake
from autograder.intake.roster import Roster, read_roster
from autograder.intake.uploads import Unpacker
from autograder.isolation import sandbox
from autograder.marking import Marker, progress
from autograder.store.gradebook import Gradebook
from autograder.store.workspace import Workspace, write_text
from w2vlab import LabError

NOT_IN_UPLOAD = "not in the latest upload; kept from an earlier one"
NOT_ON_ROSTER = Doubt("the id is not on the roster", Concern.NOT_ON_ROSTER)


def grade(
    source: Path,
    out: Path,
    course: Course,
    roster_file: Path | None = None,
    jobs: int | None = None,
) -> list[Row]:
    if source.resolve() == out.resolve():
        raise LabError("The output folder must not be the submissions folder itself.")
    marker = Marker(course, private=(source, out))
    with (
        Workspace(out, course.name).opened() as workspace,
        Gradebook(workspace.folder, course.sheet, assignment(course)) as book,
    ):
        roster = _roster(roster_file, workspace)
        uploads = Unpacker(workspace.store, course.settings.limits).unpack(source, skip=out)
        answered = functools.partial(progress, course)
        intake = Intake(
            uploads,
            workspace.store,
            course.name,
            course.calendar,
            roster,
            answered,
        )
        if not intake.submissions:
            reasons = "".join(f"\n  {path}: {reason}" for path, reason in intake.ignored[:20])
            raise LabError(f"{source} has no submission.{reasons}")
        workspace.submissions = _merged(workspace.submissions, intake.submissions, roster, book)
        workspace.ignored, workspace.tests = intake.ignored, marker.fingerprint()
        workspace.save()
        if not sandbox.bubblewrap():
            print(sandbox.UNPROTECTED, flush=True)
        _mark_all(workspace, marker, jobs or _default_jobs())
        return _publish(workspace, book, course, roster.warnings)


def refresh(out: Path, course: Course) -> list[Row]:
    """Rewrite the CSV and the pages from the gradebook, without marking anything."""
    with (
        Workspace(out, course.name).opened() as workspace,
        Gradebook(workspace.folder, course.sheet, assignment(course)) as book,
    ):
        return _publish(workspace, book, course, [])


def _roster(given: Path | None, workspace: Workspace) -> Roster:
    """The roster is kept, so that a rerun without it loses no student and no late penalty."""
    kept = workspace.folder / "roster.csv"
    if given:
        roster = read_roster(given)
        write_text(kept, given.read_text(encoding="utf-8-sig"))
        return roster
    return read_roster(kept) if kept.exists() else Roster()


def _merged(
    earlier: list[Submission], new: dict[str, Submission], roster: Roster, book: Gradebook
) -> list[Submission]:
    merged = dict(new)
    digests = {submission.digest for submission in new.values() if submission.digest}
    for old in earlier:
        key, entry = roster.key(old.student_id), book.entry(old.student_id)
        if not old.file:
            continue
        if current := new.get(key):
            current.student_id = old.student_id  # the gradebook knows this spelling
            same = current.digest == old.digest
            current.earlier_marks = old.earlier_marks if same else entry.manual
        elif old.doubts and old.digest in digests and not (entry.manual or entry.comments):
            book.forget(old.student_id)  # the TA has renamed the file to its real owner
        else:
            merged[key] = replace(old, notes=list(dict.fromkeys([*old.notes, NOT_IN_UPLOAD])))
            if (student := roster.find(key)) and student.submitted_at:
                merged[key].submitted_at = book.calendar.local(student.submitted_at).isoformat()
    for key, submission in merged.items():
        submission.doubts = [
            doubt for doubt in submission.doubts if doubt.concern != Concern.NOT_ON_ROSTER
        ]
        if roster.students and key not in roster.students:
            submission.doubts.append(NOT_ON_ROSTER)
    for key, student in roster.students.items():
        merged.setdefault(key, Submission(student.student_id, student.name))
    return [merged[key] for key in sorted(merged)]


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // 1_000_000_000))


def _mark_all(workspace: Workspace, marker: Marker, jobs: int) -> None:
    digests = dict.fromkeys(s.digest for s in workspace.submissions if s.digest)
    todo = [digest for digest in digests if not workspace.result_file(digest).exists()]
    print(f"{len(todo)} to mark, {len(digests) - len(todo)} unchanged.", flush=True)

    def mark(digest: str) -> None:
        workspace.save_result(digest, marker.mark(workspace.upload(digest)))

    # Threads are enough: each one only waits for a sandbox.
    pool = ThreadPoolExecutor(jobs)
    try:
        finished = as_completed([pool.submit(mark, digest) for digest in todo])
        for future in tqdm(finished, "marking", len(todo), unit="notebook", disable=not todo):
            future.result()
    finally:
        sandbox.stop_requested.set()
        pool.shutdown(cancel_futures=True)
        sandbox.stop_requested.clear()


def _publish(
    workspace: Workspace, book: Gradebook, course: Course, warnings: list[str]
) -> list[Row]:
    folder, marker, rows = workspace.folder, Marker(course), []
    for submission in tqdm(workspace.submissions, "feedback", unit="student", delay=2):
        student_id = submission.student_id
        result, cells = workspace.result(submission), workspace.cells(submission)
        if submission.file:
            book.record(submission, result)
            notebook = nbformat.writes(formgrader_notebook(book.notebook, cells, result))
            write_text(
                folder / "autograded" / student_id / course.name / f"{course.name}.ipynb", notebook
            )
        row = make_row(submission, result, book.entry(student_id), course.sheet)
        if submission.file:
            book.set_penalty(student_id, row.late_penalty)
        page = pages.feedback_page(row, result, marker.explain(cells, result), course.sheet)
        write_text(folder / "feedback" / f"{student_id}.html", page)
        rows.append(row)
    _remove_leftovers(folder, {row.submission.student_id for row in rows})

    warnings = [*warnings, *_warnings(rows, course)]
    write_text(
        folder / "class.html", pages.class_page(rows, workspace.ignored, course.sheet, warnings)
    )
    write_csv(folder / "ignored.csv", [["file", "reason"], *workspace.ignored])
    write_xlsx(folder / "grades.xlsx", grade_table(rows, course.sheet))
    write_csv(folder / "grades.csv", grade_table(rows, course.sheet))
    _print_summary(rows, warnings, workspace)
    return rows


def _remove_leftovers(folder: Path, student_ids: set[str]) -> None:
    for page in (folder / "feedback").glob("*.html"):
        if page.stem not in student_ids:
            page.unlink()
            shutil.rmtree(folder / "autograded" / page.stem, ignore_errors=True)


def _warnings(rows: list[Row], course: Course) -> list[str]:
    warnings = [] if sandbox.bubblewrap() else [sandbox.UNPROTECTED]
    if unknown := sum(
        bool(row.submission.file) and not row.submission.submitted_at for row in rows
    ):
        warnings.append(
            f"The hand-in time is unknown for {unknown} of {len(rows)} students, so they have no late "
            "penalty. A roster with a submitted_at column gives the times."
        )
    known = {row.submission.student_id.casefold() for row in rows}
    if strays := [key for key in course.settings.extensions if key.strip().casefold() not in known]:
        warnings.append(f"These extensions in course.toml match no student: {', '.join(strays)}.")
    return warnings


def _print_summary(rows: list[Row], warnings: list[str], workspace: Workspace) -> None:
    counts = Counter(row.status for row in rows)
    print(
        f"\n{len(rows)} students: " + ", ".join(f"{n} {s}" for s, n in counts.most_common()) + "."
    )
    lines = [
        f"  {row.submission.student_id} ({row.status}): {'; '.join([*row.review, *row.notes])}"
        for row in rows
        if row.review or row.notes
    ]
    for line in [
        *lines[:30],
        *["  ... the rest are on the class page."] * (len(lines) > 30),
        *warnings,
    ]:
        print("".join(character if character.isprintable() else "?" for character in line))
    folder = Path(os.path.relpath(workspace.folder))
    print(f"Marks:    {folder / 'grades.csv'}")
    print(f"Class:    {folder / 'class.html'}")
    print(f"Feedback: {folder / 'feedback'}")
    print(f"Ignored:  {folder / 'ignored.csv'} ({len(workspace.ignored)} files)")
