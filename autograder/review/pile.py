"""One part's answers, in the order in which TAs mark them."""

import hashlib
from functools import cached_property

from autograder.core.decisions import Kind
from autograder.core.rows import Row
from autograder.export.answers import pieces_of
from autograder.grading.folder import GradingFolder
from autograder.review.student import Student
from autograder.store.shares import Deal, Piece, shuffled
from w2vlab import LabError

EVERYONE = "*"


class Pile:
    def __init__(self, folder: GradingFolder, column: str, share: str = EVERYONE) -> None:
        if column not in folder.ledger.parts:
            raise LabError(f"The assignment has no part {column}.")
        self.folder, self.column, self.share = folder, column, share
        self.deal, self.rows = Deal.of(folder.decisions), shuffled(folder.ledger.rows.values())

    @cached_property
    def open(self) -> list[str]:
        """The tickets in this share. What was passed on is only in the instructor's."""
        pieces = {
            t: Piece(r, self.column) for t, r in self.rows.items() if self.column in r.open_parts
        }
        if self.share == EVERYONE:
            return [ticket for ticket, piece in pieces.items() if not piece.is_passed_on]
        return [ticket for ticket, piece in pieces.items() if self.deal.owner(piece) == self.share]

    def after(self, ticket: str, busy: set[str]) -> str:
        """The next that is open, round to the start. Those that are `busy` come last."""
        others = (one for one in self.open if one != ticket)
        return min(others, key=lambda one: (one in busy, one < ticket, one), default="")

    def student(self, ticket: str) -> Student:
        if ticket not in self.rows:
            raise LabError("That answer is no longer here. Go back to the list.")
        return Student(self.folder, self.folder.ledger.cases[self.rows[ticket].student_id])

    def twins(self, ticket: str) -> list[str]:
        """The other answers that are the same, letter for letter, and that nobody has touched."""
        if not self.folder.ledger.parts[self.column].guide or not (own := self._print(ticket)):
            return []
        untouched = (t for t, row in self.rows.items() if t != ticket and self._is_untouched(row))
        return [other for other in untouched if self._print(other) == own]

    def _is_untouched(self, row: Row) -> bool:
        column, entry = self.column, row.entry
        is_touched = column in entry.manual or column in entry.comments_on or entry.passed_on
        has_choice = any(choice.matter.kind in (Kind.MARK, Kind.COMMENT) for choice in row.choices)
        return column in row.open_parts and not (is_touched or has_choice)

    def _print(self, ticket: str) -> str:
        """Empty where the page does not show all that there is."""
        row, known = self.rows[ticket], self.folder.answer_prints
        key = row.submission.digest, self.column
        if key not in known:
            student = self.student(ticket)
            try:
                answer, version = student.written(self.column), student.part(self.column).version
            except LabError:  # one damaged upload must not hide the others
                return ""
            pieces = pieces_of([*answer.cells, *answer.elsewhere])
            facts = [version, answer.other_question, [(p.kind, p.content.strip()) for p in pieces]]
            is_whole = answer.cells and all(piece.kind != "notice" for piece in pieces)
            known[key] = hashlib.sha256(repr(facts).encode()).hexdigest() if is_whole else ""
        return "" if row.submission.enclosed else known[key]
