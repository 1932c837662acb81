"""What the formgrader's templates ask about one student."""

from dataclasses import dataclass
from functools import cached_property

from autograder.core.decisions import Decision, Kind
from autograder.core.marks import Illustration, Mark
from autograder.core.rows import Row
from autograder.core.rubric import Given
from autograder.export.answers import Shown, pieces_of
from autograder.grading.folder import GradingFolder
from autograder.grading.student_pages import illustrations_of
from autograder.notebook.handout import WrittenAnswer
from autograder.notebook.parts import Part
from autograder.store.cases import Case
from autograder.store.gradebook_edits import notebook_id
from labcheck.cells import Cell


@dataclass
class StudentView:
    folder: GradingFolder
    case: Case

    @property
    def id(self) -> str:
        return self.case.student_id

    @cached_property
    def row(self) -> Row:
        return self.folder.ledger.rows.get(self.id) or self.folder.ledger.row_of(self.case)

    def part(self, column: str) -> Part:
        return self.folder.ledger.entries.part(self.case, column)

    def last(self, kind: str, part: str = "") -> Decision:
        current = self.folder.ledger.decisions.current(self.case.topic(Kind(kind), part))
        return current[-1] if current else Decision(Kind(kind))

    def starting_mark(self, column: str) -> tuple[Given, dict[str, float]]:
        """A TA's mark, or else the automatic one. Also what each item takes from its free points."""
        today, entry = self.folder.ledger.entries.items(self.case, column), self.row.entry
        items = {item.id: item.points for item in today}
        if given := entry.given.get(column):
            given = Given(entry.manual[column]) if given.lacks(today) else given
            # The first tick takes the place of a mark that was only typed.
            return given, dict.fromkeys(items, given.points) if given.ticked is None else {}
        mark = self.row.result.marks.get(column, Mark())
        credits = {check.key: check.credit for check in mark.checks}
        credits = credits or {item.id: mark.credit for item in today if item.expected}
        ticked = tuple(key for key in items if credits.get(key) == 1)
        rest = mark.points(self.folder.ledger.rules.points[column]) - sum(
            items[key] for key in ticked
        )
        partial = {key: credits.get(key, 0) * items[key] for key in items if key not in ticked}
        return Given(round(rest, 2), ticked), partial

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
        return illustrations_of(self.folder.workspace, self.case) or []

    @property
    def history(self) -> list[tuple[Decision, str]]:
        """The latest first, each with the value that it took the place of."""
        known, history = self.folder.ledger.decisions.entries, self.folder.ledger.history(self.case)
        return [
            (e, " or ".join(known[k].in_words for k in e.follows if k in known))
            for e in reversed(history)
        ]

    @cached_property
    def notebook_id(self) -> str:
        return notebook_id(self.folder.workspace.gradebook, self.folder.ledger.rules.name, self.id)
