"""One part's answers, in the order in which TAs mark them."""

from functools import cached_property

from autograder.core.rows import Row
from autograder.export.answers import pieces_of
from autograder.grading.folder import GradingFolder
from autograder.grading.student_pages import digest
from autograder.review.student import StudentView
from autograder.store.shares import Shares, Todo, shuffled
from labcheck import LabError

EVERYONE = "*"
_digests: dict[tuple[str, str, str], str] = {}  # of answers, which are slow to find


class Answers:
    def __init__(self, folder: GradingFolder, column: str, share: str = EVERYONE) -> None:
        if column not in folder.ledger.rules.marked:
            raise LabError(f"The assignment has no part {column}.")
        self.folder, self.column, self.share = folder, column, share
        self.rows = shuffled(folder.ledger.rows.values())

    @cached_property
    def open(self) -> list[str]:
        """The keys in this share. What was passed on is only in the instructor's."""
        shares, rows = Shares.of(self.folder.ledger.decisions), self.rows.values()
        work = [
            Todo(r, self.column)
            for r in rows
            if self.column in r.open_parts and r.status != "unreadable"
        ]
        if self.share == EVERYONE:
            return [todo.row.work_key for todo in work if not todo.is_passed_on]
        return [todo.row.work_key for todo in work if shares.owner(todo) == self.share]

    def after(self, key: str, busy: set[str]) -> str:
        """The next that is open, round to the start. Those that are `busy` come last."""
        others = (one for one in self.open if one != key)
        return min(others, key=lambda one: (one in busy, one < key, one), default="")

    def student(self, key: str) -> StudentView:
        if key not in self.rows:
            raise LabError("That answer is no longer here. Go back to the list.")
        return StudentView(self.folder, self.folder.ledger.cases[self.rows[key].student_id])

    def twins(self, key: str) -> list[str]:
        """The others in this share that are the same, letter for letter, and that nobody has touched."""
        if not self.folder.ledger.parts[self.column].guide or not (own := self._digest(key)):
            return []
        untouched = (one for one in self.open if one != key and self._is_untouched(self.rows[one]))
        return [other for other in untouched if self._digest(other) == own]

    def _is_untouched(self, row: Row) -> bool:
        entry = row.entry
        return not (
            self.column in {*entry.manual, *entry.comments_on} or entry.passed_on or row.conflicts
        )

    def _digest(self, key: str) -> str:
        """Empty where the page does not show all that there is."""
        student = self.student(key)
        name = student.row.submission.digest, self.column, student.part(self.column).version
        if name not in _digests and student.cells:
            answer = student.written(self.column)
            pieces = pieces_of([*answer.cells, *answer.elsewhere])
            is_whole = answer.cells and all(piece.kind != "notice" for piece in pieces)
            facts = [
                name[2],
                answer.other_question,
                [(one.kind, one.content.strip()) for one in pieces],
            ]
            _digests[name] = digest(facts) if is_whole else ""
        return "" if student.row.submission.enclosed else _digests.get(name, "")
