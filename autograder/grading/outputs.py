"""The files that follow from the rows. Each is either up to date or absent."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from autograder.core.decisions import FINAL, Decision, Kind
from autograder.core.rows import Row
from autograder.export.class_page import class_page
from autograder.export.returns import feedback_zips, write_returns
from autograder.export.returns_marks import Published, Returned
from autograder.export.tables import grade_table, write_csv, write_xlsx
from autograder.grading.student_pages import StudentPages
from autograder.intake.lms import recognise
from autograder.store.ledger import Ledger
from autograder.store.workspace import Workspace, write_text
from w2vlab import LabError

_FOR_THE_CLASS = ("return/marks.csv", "grades.csv", "grades.xlsx", "class.html")


def withdraw(workspace: Workspace, ledger: Ledger, only: list[str] | None = None) -> None:
    """Take away all that would be out of date, before the change to these students is stored."""
    folder = workspace.folder
    try:
        for archive in feedback_zips(folder / "return"):
            workspace.cache.mkdir(exist_ok=True)
            archive.replace(workspace.cache / archive.name)  # it may serve again
        for path in filter(Path.is_file, (folder / name for name in _FOR_THE_CLASS)):
            path.unlink()
    except PermissionError as error:
        raise LabError(f"Cannot replace {error.filename}. Close it, and try again.") from None
    students = StudentPages(workspace, ledger)
    if only is None:
        students.remove_outdated()
    for key in only or ():
        students.page(key).unlink(missing_ok=True)


def write_marks(workspace: Workspace, ledger: Ledger, students: list[str]) -> None:
    """What is quick to write: grades.csv, and these students' pages."""
    write_csv(
        workspace.folder / "grades.csv", grade_table(list(ledger.rows.values()), ledger.rules)
    )
    StudentPages(workspace, ledger).write_missing(filter(None, map(ledger.rows.get, students)))


def publish(workspace: Workspace, ledger: Ledger, pause: Callable[[], None]) -> Returned:
    folder, rules, rows = workspace.folder, ledger.rules, list(ledger.rows.values())
    write_csv(folder / "grades.csv", table := grade_table(rows, rules))
    write_csv(folder / "ignored.csv", [["file", "reason"], *ledger.state.ignored])
    students = StudentPages(workspace, ledger)
    for row in tqdm(rows, "feedback", unit="student", delay=2):
        pause()
        students.write_missing([row])

    def feedback(row: Row, ending: str) -> bytes:
        pause()
        return students.feedback(row, ending)

    lms = recognise([row.submission for row in rows], ledger.roster)
    returned = write_returns(
        folder / "return",
        rows,
        ledger.roster,
        rules,
        lms,
        feedback,
        workspace.cache,
        functools.partial(_published, ledger),
    )
    write_xlsx(folder / "grades.xlsx", table)
    pause()
    overview = class_page(ledger, warnings(ledger), returned, changed_marks(ledger))
    write_text(folder / "class.html", overview)
    return returned


def is_published(workspace: Workspace) -> bool:
    return (workspace.folder / "class.html").exists()  # it is written last


def _published(ledger: Ledger, student_id: str) -> Published:
    history = ledger.history(ledger.cases[student_id])
    finals = [one.new for one in history if one.kind is Kind.TOTAL and one.part == FINAL]
    comments = [one.new for one in history if one.kind is Kind.COMMENT and one.new]
    return Published(tuple(float(one) for one in finals if one != "excused"), tuple(comments))


def warnings(ledger: Ledger) -> list[str]:
    found, calendar = list(ledger.roster.warnings), ledger.rules.calendar
    if ledger.state.isolated is False:
        found.append(
            "Students' code was NOT isolated: it could read and change the solutions, the marks "
            "and other students' work. On a machine that confines it, grade again with --force."
        )
    if strays := [key for key in calendar.extensions if key not in ledger.everyone]:
        found.append(f"These extensions in course.toml match no student: {', '.join(strays)}.")
    if early := calendar.early_extensions():
        found.append(
            f"These extensions end before the deadline, so they are ignored: {', '.join(early)}."
        )
    return found


def changed_marks(ledger: Ledger) -> list[Decision]:
    """For each student whose mark was once final and is now another: from that one to this."""
    changes = []
    for key in {entry.student for entry in ledger.decisions.entries.values()} - {""}:
        totals = [entry for entry in ledger.decisions.about(key) if entry.kind is Kind.TOTAL]
        now = totals[-1].new if totals and key in ledger.everyone else "no row"
        finals = [entry.new for entry in totals if entry.part == FINAL]
        # A mark that went to review and came back as it was has not changed.
        if others := [final for final in finals if final != now]:
            changes.append(replace(totals[-1], old=others[-1], new=now))
    return sorted(changes, key=lambda entry: entry.order, reverse=True)
