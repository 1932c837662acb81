"""What the formgrader's templates ask about one student."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from autograder.core.decisions import Decision, Kind, Matter
from autograder.core.marks import Illustration
from autograder.core.rows import Row
from autograder.export.answers import Shown, pieces_of
from autograder.grading.folder import GradingFolder
from autograder.grading.student_pages import illustrations_of
from autograder.notebook.handout import WrittenAnswer
from autograder.notebook.parts import Part
from autograder.store.cases import Case
from autograder.store.gradebook_edits import notebook_id, number_text
from autograder.store.shares import ticket
from w2vlab.selfcheck.cells import Cell


@dataclass
class Student:
    folder: GradingFolder
    case: Case

    @property
    def id(self) -> str:
        return self.case.student_id

    @cached_property
    def row(self) -> Row:
        return self.folder.ledger.rows.get(self.id) or self.folder.ledger.row_of(self.case)

    @property
    def version(self) -> str:
        """Changes with all that a page shows and no save names: the upload, its marks and the points."""
        credits = [mark.credit for mark in self.row.result.marks.values()]
        facts = (self.case.upload_id, self.case.latest, self.folder.ledger.rules.points, credits)
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    @property
    def ticket(self) -> str:
        return ticket(self.row)

    def part(self, column: str) -> Part:
        return self.folder.ledger.part(self.case, column)

    def value(self, kind: str, part: str = "") -> str:
        return self.folder.decisions.value(self.case.matter(Kind(kind), part))

    def mark(self, column: str) -> str:
        """A TA's, as a number."""
        given = self.row.entry.manual.get(column)
        return "" if given is None else number_text(given)

    def in_words(self, entry: Decision, value: str) -> str:
        return self.folder.ledger.in_words(self.case, entry.matter, value)

    def shown(self, kind: str, part: str = "", upload: str = "") -> str:
        matter = Matter(Kind(kind), upload=upload) if upload else self.case.matter(Kind(kind), part)
        return self.folder.decisions.shown(matter)

    @cached_property
    def cells(self) -> list[Cell]:
        return self.folder.workspace.cells(self.row.submission)

    def written(self, column: str) -> WrittenAnswer:
        return self.folder.ledger.handout.answer(self.part(column), self.cells)

    @cached_property
    def code(self) -> dict[str, list[Shown]]:
        """By the id of the answer cell. The outputs are among the illustrations."""
        places = {cell.grade_id: place for place, cell in enumerate(self.cells)}
        places |= {k: n for k, n in self.row.result.answer_cells.items() if n < len(self.cells)}
        return {k: pieces_of([Cell("code", self.cells[n].source)]) for k, n in places.items()}

    @cached_property
    def illustrations(self) -> list[Illustration]:
        return illustrations_of(self.folder.workspace, self.case)

    @property
    def history(self) -> list[Decision]:
        return self.folder.ledger.history(self.case)[::-1]

    @cached_property
    def notebook_id(self) -> str:
        return notebook_id(self.folder.workspace.gradebook, self.folder.ledger.rules.name, self.id)
