"""Each student's feedback page, and the notebook that nbgrader's own view shows."""

import hashlib
import shutil
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import nbformat

from autograder.core.marks import Illustration
from autograder.core.rows import Row
from autograder.export import pages
from autograder.export.display import formgrader_notebook
from autograder.export.feedback import (
    PartFeedback,
    feedback_notebook,
    feedback_page,
    parts_feedback,
)
from autograder.store.cases import Case
from autograder.store.ledger import Ledger
from autograder.store.workspace import Workspace, write_text
from w2vlab import LabError
from w2vlab.selfcheck.cells import Cell

_STAMP = "<!-- w2vlab {} -->\n"


def illustrations_of(workspace: Workspace, case: Case) -> list[Illustration]:
    marking = case.upload.marking if case.upload else None
    return (workspace.saved_illustrations(marking.name) or []) if marking else []


class StudentPages:
    """A student's page ends with a stamp of all that it was made from."""

    def __init__(self, workspace: Workspace, ledger: Ledger) -> None:
        self.workspace, self.ledger = workspace, ledger

    def page(self, student_id: str) -> Path:
        return self.workspace.folder / "feedback" / f"{student_id}.html"

    def remove_outdated(self) -> None:
        folder = self.workspace.folder
        for page in (folder / "feedback").glob("*.html"):
            row = self.ledger.rows.get(page.stem)
            if row and _ending(page) != self._stamp(row):
                page.unlink()
            elif not row and _ending(page).startswith(_STAMP.partition("{")[0]):
                page.unlink()
                shutil.rmtree(folder / "autograded" / page.stem, ignore_errors=True)

    def write_missing(self, rows: Iterable[Row]) -> None:
        for row in (row for row in rows if not self.page(row.student_id).exists()):
            cells, problem = self._cells(row)
            if row.can_be_marked:
                shown = formgrader_notebook(
                    self.ledger.notebook, problem or cells, row.result, row.doubts
                )
                write_text(self._notebook(row), nbformat.v4.writes(shown))
            page = feedback_page(row, self._parts(row, cells), self.ledger.rules)
            write_text(self.page(row.student_id), page + self._stamp(row))

    def feedback(self, row: Row, ending: str) -> bytes:
        if ending == ".html" and row is self.ledger.rows.get(row.student_id):
            return self.page(row.student_id).read_bytes()
        has_questions = any(part.guide for part in self.ledger.parts.values())
        parts = self._parts(row, self._cells(row)[0] if has_questions else [])
        make = feedback_page if ending == ".html" else feedback_notebook
        return make(row, parts, self.ledger.rules).encode()

    def _cells(self, row: Row) -> tuple[list[Cell], list[Cell]]:
        """The upload's cells, or else one that tells staff why there are none."""
        try:
            return self.workspace.cells(row.submission), []
        except LabError as error:  # one damaged file must not hold back the class's marks
            return [], [Cell("code", f"# {error}")]

    def _parts(self, row: Row, cells: list[Cell]) -> list[PartFeedback]:
        member = next(filter(self.ledger.cases.get, (row.student_id, *row.group)))
        illustrations = illustrations_of(self.workspace, self.ledger.cases[member])
        return parts_feedback(row, self.ledger.rules, illustrations, self.ledger.handout, cells)

    def _notebook(self, row: Row) -> Path:
        lab = self.ledger.rules.name
        return self.workspace.folder / "autograded" / row.student_id / lab / f"{lab}.ipynb"

    @cached_property
    def _edition(self) -> str:
        templates = sorted(Path(pages.__file__).parent.glob("templates/*"))
        rules, rulebook = self.ledger.rules, self.ledger.state.rulebook
        facts = [rules.name, rules.points, rules.rubric, rules.sections, rulebook.released]
        facts += [rulebook.assignment, repr([path.read_bytes() for path in templates])]
        return hashlib.sha256(repr(facts).encode()).hexdigest()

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
