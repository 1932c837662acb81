"""What a TA can do to one student's row. Each is done as typed, or refused with the reason."""

import re
import unicodedata
from dataclasses import dataclass

from autograder.core.submission import Submission
from autograder.core.times import parse_time
from autograder.session import Session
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

    session: Session
    submission: Submission

    def __post_init__(self) -> None:
        self.docket = self.session.workspace.dockets[self.submission.student_id]
        if not self.submission.file:
            raise LabError("This student has handed in nothing, so there is nothing to mark.")

    def mark(self, column: str, typed: str) -> None:
        self._set(self.docket.by_hand.marks, column, typed, self._points(column))

    def extra(self, column: str, typed: str) -> None:
        self._points(column)
        self._set(
            self.docket.by_hand.extra, column, typed, sum(self.session.course.points.values())
        )

    def comment(self, cell: str, typed: str) -> None:
        if not any(cell in part.answer_cells for part in self.session.book.parts.values()):
            raise LabError(f"The assignment has no answer cell {cell}. Reload this page.")
        if len(typed) > MAX_COMMENT:
            raise LabError(f"A comment may have {MAX_COMMENT:,} characters.")
        self.docket.by_hand.comments[cell] = typed

    def flag(self, _: str, typed: str) -> None:
        self.docket.by_hand.flagged = bool(typed)

    def settle(self, doubt: str, _: str) -> None:
        self.docket.settled.append(doubt)

    def reopen(self, doubt: str, _: str) -> None:
        self.docket.settled = [settled for settled in self.docket.settled if settled != doubt]

    def date(self, doubt: str, typed: str) -> None:
        """Give the hand-in time, which settles `doubt` if there is one."""
        try:
            moment = self.session.course.local(parse_time(typed)) if typed.strip() else None
        except ValueError as error:
            raise LabError(f"{error}.") from None
        self.docket.handed_in = moment.isoformat() if moment else ""
        self.docket.settled += [doubt] * bool(doubt and moment)

    def use(self, name: str, _: str) -> None:
        """Count another of the student's uploads in place of the current one."""
        session, workspace = self.session, self.session.workspace
        other = next((o for o in self.docket.others if o.digest and result_name(o) == name), None)
        if not other:
            raise LabError("That upload is no longer one of the others. Reload this page.")
        if not workspace.saved_result(name):
            raise LabError("That upload has no marks yet. Run `grade` again, and then choose it.")
        chosen = session.history.switch(self.submission, other)
        chosen.lms = self.submission.lms
        workspace.submissions[workspace.submissions.index(self.submission)] = chosen
        workspace.dockets[chosen.student_id].result = name

    def _points(self, column: str) -> float:
        if column not in self.session.course.points:
            raise LabError(f"The assignment has no part {column}. Reload this page.")
        return self.session.course.points[column]

    def _set(self, numbers: dict[str, float], column: str, typed: str, most: float) -> None:
        cell, number = self.session.book.parts[column].cell, parse_mark(typed, most)
        numbers.pop(cell, None)
        if number is not None:
            numbers[cell] = number
        self.submission.earlier_marks.pop(column, None)  # the TA has now seen this upload


NAMES = ("mark", "extra", "comment", "flag", "settle", "reopen", "date", "use")


def act(session: Session, student_id: str, *changes: tuple[str, str, str]) -> str:
    """Store all of the changes or none, then rewrite the outputs. Returns what kept it from that."""
    actions = Actions(session, session.workspace.find(student_id))
    for action, name, typed in changes:
        if action not in NAMES:
            raise LabError(f"There is no action {action}.")
        getattr(actions, action)(name, typed)
    session.book.write_by_hand(actions.submission.student_id, actions.docket.by_hand)
    session.store()
    try:
        session.publish()
    except (LabError, OSError) as error:
        return f"Saved, but the output files are NOT up to date: {error}"
    return ""
