"""Each student's feedback page, and the notebook that nbgrader's own view shows."""

import functools
import hashlib
from pathlib import Path

import nbformat

from autograder import export
from autograder.core.marks import Illustration
from autograder.core.rows import Row
from autograder.export.display import formgrader_notebook
from autograder.export.feedback import (
    PartFeedback,
    feedback_notebook,
    feedback_page,
    parts_feedback,
)
from autograder.store.cases import Case
from autograder.store.doubts import DAMAGED
from autograder.store.ledger import Ledger
from autograder.store.workspace import Workspace
from labcheck.cells import Cell


def illustrations_of(workspace: Workspace, case: Case) -> list[Illustration] | None:
    """None if they have been lost."""
    marking = case.upload.marking if case.upload else None
    return workspace.saved_illustrations(marking.name) if marking else []


def digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


class StudentPages:
    def __init__(self, workspace: Workspace, ledger: Ledger) -> None:
        self.workspace, self.files, self.ledger = workspace, workspace.files, ledger
        # A page that was made before its upload was damaged is as good as it was.
        self._undamaged = Ledger(ledger.state, ledger.decisions) if ledger.damaged else ledger

    def names(self, student_id: str) -> list[str]:
        lab = self.ledger.rules.name
        return [f"feedback/{student_id}.html", f"autograded/{student_id}/{lab}/{lab}.ipynb"]

    def source(self, student_id: str) -> str:
        """Stands for all that the student's files are made from."""
        upload, row = self.ledger.cases[student_id].upload, self._undamaged.rows[student_id]
        deadline = self.ledger.rules.calendar.deadline(student_id)
        return digest(
            row, upload and upload.marking and upload.marking.name, deadline, self._edition
        )

    def remove_outdated(self) -> None:
        sources = {name: self.source(one) for one in self.ledger.rows for name in self.names(one)}
        names = [*self.files.names("feedback/"), *self.files.names("autograded/")]
        self.files.remove(
            *(one for one in names if not self.files.is_made_from(one, sources.get(one, "?")))
        )

    def write(self, row: Row) -> None:
        (page, notebook), source = self.names(row.student_id), self.source(row.student_id)
        wanted = [page, notebook] if row.can_be_marked else [page]
        if DAMAGED() in row.doubts or all(self.files.is_made_from(name, source) for name in wanted):
            return
        case, cells = self.ledger.cases[row.student_id], self.workspace.cells(row.submission)
        illustrations = illustrations_of(self.workspace, case)
        if illustrations is None or case.upload_id in self.ledger.damaged:
            source = ""  # so that it is made again once they are back
        if row.can_be_marked:
            shown = formgrader_notebook(self.ledger.notebook, cells, row.result, row.doubts)
            self.files.write(notebook, nbformat.v4.writes(shown), source)
        self.files.write(
            page, feedback_page(row, self._parts(row, cells), self.ledger.rules), source
        )

    def feedback(self, row: Row, ending: str) -> bytes:
        """`ending` is ".html" or ".ipynb"."""
        if ending == ".html" and row is self.ledger.rows.get(row.student_id):
            return (self.files.folder / self.names(row.student_id)[0]).read_bytes()
        has_questions = any(part.guide for part in self.ledger.parts.values())
        parts = self._parts(row, self.workspace.cells(row.submission) if has_questions else [])
        make = feedback_page if ending == ".html" else feedback_notebook
        return make(row, parts, self.ledger.rules).encode()

    def _parts(self, row: Row, cells: list[Cell]) -> list[PartFeedback]:
        member = next(filter(self.ledger.cases.get, (row.student_id, *row.group)))
        illustrations = illustrations_of(self.workspace, self.ledger.cases[member]) or []
        return parts_feedback(row, self.ledger.rules, illustrations, self.ledger.handout, cells)

    @functools.cached_property
    def _edition(self) -> str:
        rules, rulebook = self.ledger.rules, self.ledger.state.rulebook
        facts = [rules.name, rules.points, rules.rubric, rules.sections, rulebook.released]
        return digest(facts, rulebook.assignment, _our_code())


@functools.cache
def _our_code() -> str:
    paths = sorted(Path(export.__file__).parent.rglob("*"))
    return digest([path.read_bytes() for path in paths if path.suffix in (".py", ".html", ".md")])
