"""What a TA can do to one student's row. Each is done as typed, or refused with the reason."""

import re
import unicodedata
from dataclasses import dataclass

from autograder.core.submission import Submission
from autograder.dates import parse_time
from autograder.grading.folder import GradingFolder
from autograder.store.workspace import result_name
from w2vlab import LabError

MAX_COMMENT = 20_000


def parse_mark(typed: str, most: float) -> float | None:
    """None for an empty box. Two decimals at most, so that 1,000 is never read as 1."""
    text = unicodedata.normalize("NFKC", typed).strip()
    if not text:
        return None
    if not re.fullmatch(r"[0-9]+([.,][0-9]{1,2})?|[.,][0-9]{1,2}", text):
        raise LabError(
            f"“{text[:20]}” is not a mark. Type a number from 0 to {most:g}, with two decimals at most."
        )
    if (mark := float(text.replace(",", "."))) > most:
        raise LabError(f"{text[:20]} is above the maximum of {most:g}.")
    return mark


@dataclass
class Actions:
    """Each method takes the name of the box or button, and what was typed."""

    folder: GradingFolder
    submission: Submission

    def __post_init__(self) -> None:
        self.record = self.folder.workspace.records[self.submission.student_id]
        if not self.submission.file:
            raise LabError("This student has handed in nothing, so there is nothing to mark.")

    def mark(self, column: str, typed: str) -> None:
        self._set(self.record.by_hand.marks, column, typed, self._points(column))

    def extra(self, column: str, typed: str) -> None:
        self._points(column)
        self._set(self.record.by_hand.extra, column, typed, sum(self.folder.course.points.values()))

    def comment(self, cell: str, typed: str) -> None:
        if not any(cell in part.answer_cells for part in self.folder.book.parts.values()):
            raise LabError(f"The assignment has no answer cell {cell}. Reload this page.")
        if len(typed) > MAX_COMMENT:
            raise LabError(f"A comment may have {MAX_COMMENT:,} characters.")
        self.record.by_hand.comments[cell] = typed

    def flag(self, _: str, typed: str) -> None:
        self.record.by_hand.flagged = bool(typed)

    def settle(self, doubt: str, _: str) -> None:
        self.record.settled.append(doubt)

    def reopen(self, doubt: str, _: str) -> None:
        self.record.settled = [settled for settled in self.record.settled if settled != doubt]

    def date(self, doubt: str, typed: str) -> None:
        """Give the hand-in time, which settles `doubt` if there is one."""
        try:
            moment = self.folder.course.calendar.local(parse_time(typed)) if typed.strip() else None
        except ValueError as error:
            raise LabError(f"{error}.") from None
        self.record.handed_in = moment.isoformat() if moment else ""
        if doubt and moment:
            self.record.settled.append(doubt)

    def use(self, name: str, _: str) -> None:
        """Count another of the student's uploads in place of the current one."""
        folder, workspace = self.folder, self.folder.workspace
        other = next((o for o in self.record.others if o.digest and result_name(o) == name), None)
        if not other:
            raise LabError("That upload is no longer one of the others. Reload this page.")
        if not workspace.saved_result(name):
            raise LabError("That upload has no marks yet. Run `grade` again, and then choose it.")
        chosen = folder.history.switch(self.submission, other)
        chosen.lms = self.submission.lms
        workspace.submissions[workspace.submissions.index(self.submission)] = chosen
        workspace.records[chosen.student_id].result = name

    def _points(self, column: str) -> float:
        if column not in self.folder.course.points:
            raise LabError(f"The assignment has no part {column}. Reload this page.")
        return self.folder.course.points[column]

    def _set(self, numbers: dict[str, float], column: str, typed: str, most: float) -> None:
        cell, number = self.folder.book.parts[column].cell, parse_mark(typed, most)
        numbers.pop(cell, None)
        if number is not None:
            numbers[cell] = number
        self.submission.earlier_marks.pop(column, None)  # the TA has now seen this upload


NAMES = ("mark", "extra", "comment", "flag", "settle", "reopen", "date", "use")


def act(folder: GradingFolder, student_id: str, *changes: tuple[str, str, str]) -> str:
    """Store all of the changes or none, then rewrite the outputs. Returns what kept it from that."""
    actions = Actions(folder, folder.workspace.find(student_id))
    for action, name, typed in changes:
        if action not in NAMES:
            raise LabError(f"There is no action {action}.")
        getattr(actions, action)(name, typed)
    folder.book.write_by_hand(actions.submission.student_id, actions.record.by_hand)
    folder.store()
    try:
        folder.publish()
    except (LabError, OSError) as error:
        return f"Saved, but the output files are NOT up to date: {error}"
    return ""
