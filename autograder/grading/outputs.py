"""The files that follow from the rows. Each is either up to date or absent."""

import functools
import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

import nbformat
from tqdm import tqdm

from autograder.core.decisions import FINAL, Decision, Kind
from autograder.core.marks import Illustration
from autograder.core.rows import Row
from autograder.export import pages
from autograder.export.display import formgrader_notebook
from autograder.export.returns import FEEDBACK, write_returns
from autograder.export.returns_marks import Published, Returned
from autograder.export.tables import grade_table, write_csv, write_xlsx
from autograder.intake.lms import recognise
from autograder.store.cases import Case
from autograder.store.ledger import Ledger
from autograder.store.workspace import Workspace, write_text
from w2vlab import LabError
from w2vlab.selfcheck.cells import Cell

_FOR_THE_CLASS = ("return/marks.csv", "grades.csv", "grades.xlsx", "class.html")
_STAMP = "<!-- w2vlab {} -->\n"


def withdraw(workspace: Workspace, ledger: Ledger) -> None:
    """Take away all that would be out of date, before the change is stored."""
    folder = workspace.folder
    try:
        if (archive := folder / "return" / FEEDBACK).exists():
            workspace.cache.mkdir(exist_ok=True)
            archive.replace(workspace.cache / FEEDBACK)  # it may serve again, and is slow to pack
        for path in filter(Path.is_file, (folder / name for name in _FOR_THE_CLASS)):
            path.unlink()
    except PermissionError as error:
        raise LabError(f"Cannot replace {error.filename}. Close it, and try again.") from None
    students = _StudentPages(workspace, ledger)
    for page in (folder / "feedback").glob("*.html"):
        row = ledger.rows.get(page.stem)
        if row and not students.is_current(row):
            page.unlink()
        elif not row and _ending(page).startswith(_STAMP.partition("{")[0]):
            page.unlink()
            shutil.rmtree(folder / "autograded" / page.stem, ignore_errors=True)


def publish(workspace: Workspace, ledger: Ledger) -> Returned:
    folder, rules, rows = workspace.folder, ledger.rules, list(ledger.rows.values())
    write_csv(folder / "grades.csv", table := grade_table(rows, rules))
    write_xlsx(folder / "grades.xlsx", table)
    write_csv(folder / "ignored.csv", [["file", "reason"], *ledger.state.ignored])
    students = _StudentPages(workspace, ledger)
    for row in tqdm(rows, "feedback", unit="student", delay=2):
        if not students.page(row).exists():
            students.write(row)
    lms = recognise([row.submission for row in rows], ledger.roster)
    returned = write_returns(
        folder / "return",
        rows,
        ledger.roster,
        rules,
        lms,
        students.feedback,
        workspace.cache / FEEDBACK,
        functools.partial(_published, ledger),
    )
    overview = pages.class_page(
        rows,
        ledger.state.ignored,
        rules,
        warnings(ledger),
        ledger.state.isolated,
        returned,
        changed_marks(ledger),
        ledger.state.waiting,
    )
    write_text(folder / "class.html", overview)
    return returned


def _published(ledger: Ledger, student_id: str) -> Published:
    history = ledger.history(ledger.cases[student_id])
    finals = [one.new for one in history if one.kind is Kind.TOTAL and one.part == FINAL]
    comments = [one.new for one in history if one.kind is Kind.COMMENT and one.new]
    return Published(tuple(float(one) for one in finals if one != "excused"), tuple(comments))


def illustrations_of(workspace: Workspace, case: Case) -> list[Illustration]:
    marking = case.upload.marking if case.upload else None
    return (workspace.saved_illustrations(marking.name) or []) if marking else []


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


class _StudentPages:
    """A student's page ends with a stamp of all that it was made from."""

    def __init__(self, workspace: Workspace, ledger: Ledger) -> None:
        self.workspace, self.ledger = workspace, ledger
        templates = [
            path.read_bytes() for path in sorted(Path(pages.__file__).parent.glob("templates/*"))
        ]
        rules = ledger.rules
        facts = (
            rules.name,
            rules.points,
            rules.rubric,
            ledger.state.rulebook.assignment,
            templates,
        )
        self._edition = hashlib.sha256(repr(facts).encode()).hexdigest()

    def page(self, row: Row) -> Path:
        return self.workspace.folder / "feedback" / f"{row.student_id}.html"

    def is_current(self, row: Row) -> bool:
        return _ending(self.page(row)) == self._stamp(row)

    def write(self, row: Row) -> None:
        if row.can_be_marked:
            shown = formgrader_notebook(
                self.ledger.notebook, self._cells(row), row.result, row.doubts
            )
            write_text(self._notebook(row), nbformat.v4.writes(shown))
        page = pages.feedback_page(row, self._illustrations(row), self.ledger.rules)
        write_text(self.page(row), page + self._stamp(row))

    def feedback(self, row: Row, ending: str) -> bytes:
        if ending == ".html" and row is self.ledger.rows.get(row.student_id):
            return self.page(row).read_bytes()
        make = pages.feedback_page if ending == ".html" else pages.feedback_notebook
        return make(row, self._illustrations(row), self.ledger.rules).encode()

    def _cells(self, row: Row) -> list[Cell]:
        try:
            return self.workspace.cells(row.submission)
        except LabError as error:  # one damaged file must not hold back the class's marks
            return [Cell("code", f"# {error}")]

    def _illustrations(self, row: Row) -> list[Illustration]:
        member = next(filter(self.ledger.cases.get, (row.student_id, *row.group)))
        return illustrations_of(self.workspace, self.ledger.cases[member])

    def _notebook(self, row: Row) -> Path:
        lab = self.ledger.rules.name
        return self.workspace.folder / "autograded" / row.student_id / lab / f"{lab}.ipynb"

    def _stamp(self, row: Row) -> str:
        upload, files = self.ledger.cases[row.student_id].upload, [self._notebook(row)]
        if upload and upload.marking:
            files.append(self.workspace.cache / f"{upload.marking.name}.illustrations")
            files.append(self.workspace.store / f"{row.submission.digest}.ipynb")
        sizes = [path.exists() and path.stat().st_size for path in files]
        facts = (row, sizes, self.ledger.rules.calendar.deadline(row.student_id), self._edition)
        return _STAMP.format(hashlib.sha256(repr(facts).encode()).hexdigest())


def _ending(page: Path) -> str:
    with page.open("rb") as file:
        file.seek(max(page.stat().st_size - len(_STAMP.format("0" * 64)), 0))
        return file.read().decode(errors="replace")
