"""What goes back to the LMS, for the rows that are final, and how that differs from what it holds."""

from collections import Counter
from dataclasses import dataclass, field, replace

from autograder.core.decisions import Decision, Kind, Topic
from autograder.core.roster import Roster, Student
from autograder.core.rows import Row
from autograder.core.submission import LmsKey
from autograder.export.marks_file import Address, MarksFile
from autograder.intake.lms import recognise
from autograder.store.ledger import Ledger

_NOT_FINAL = {
    "review": "in review",
    "unreadable": "the upload is unreadable",
    "missing": "nothing was handed in",
}


@dataclass(frozen=True)
class Change:
    """A mark that the LMS does not hold yet, or one that it holds and must not."""

    account: str
    student_id: str
    was: str  # empty if nothing was sent
    now: str  # empty if marks.csv has none, so that `was` must be taken back by hand
    why: str


@dataclass
class Returns:
    """It writes nothing, so that it can be asked at any time."""

    ledger: Ledger
    left_out: list[tuple[str, str]] = field(default_factory=list)  # a student's id, and why

    def __post_init__(self) -> None:
        ledger, roster = self.ledger, self.ledger.roster
        self.lms = lms = recognise([row.submission for row in ledger.rows.values()], roster)
        final = self._addresses(roster)
        self.file = MarksFile(self._with_one_mark_for_a_group(final), ledger, lms, self.left_out)
        self.feedback = self._feedback_paths(final)
        # Both are by the account in the LMS. Only the first are in marks.csv.
        self.marks = {
            self._account(one): (one.row, self.file.mark(one.row)) for one in self.file.written
        }
        self.finals = {self._account(one): (one.row, self.file.mark(one.row)) for one in final}
        self.warnings = self.file.warnings
        if lms.late_policy and any(address.row.late_penalty for address in final):
            self.warnings.append(
                f"The marks already have the late penalty taken off. If {lms.title} has one too "
                f"({lms.late_policy}), switch it off, or lateness counts twice."
            )

    def account(self, student_id: str) -> str:
        """What a mark is sent under. An LMS that imports none gets it by the id."""
        roster = self.ledger.roster
        listed = roster.find(student_id) if self.lms.export else None
        return (listed and roster.account(listed)) or student_id

    def changes(self) -> list[Change]:
        """Compared with what TAs have recorded as uploaded."""
        ledger, held = self.ledger, dict[str, list[Decision]]()
        for entry in ledger.decisions.current_of(Kind.SENT):
            held.setdefault(entry.part, []).append(entry)
        found, why_not = [], dict(self.left_out)
        for account in {**held, **self.marks}:
            sent = held.get(account, [])
            row, mark = self.finals.get(account, (None, ""))
            if (were := {one.new for one in sent} or {""}) != {mark} and (
                account in self.marks or any(were)
            ):
                student_id = row.student_id if row else sent[-1].student_id
                was, now = " or ".join(sorted(were - {""})), mark if account in self.marks else ""
                why = (
                    self._last_reason(student_id)
                    if now
                    else why_not.get(student_id, "they have no row")
                )
                found.append(Change(account, student_id, was, now, why))
        return sorted(found, key=lambda change: (not change.was, change.student_id))

    def sent(self, account: str, mark: str, who: str, reason: str = "") -> Decision:
        """The entry which says that the LMS holds this mark, or none."""
        ledger, topic = self.ledger, Topic(Kind.SENT, account)
        entry = Decision(Kind.SENT, mark, part=account, who=who, reason=reason)
        if account in self.finals:
            case = ledger.cases[self.finals[account][0].student_id]
            entry = replace(entry, student=case.key, student_id=case.student_id)
        elif before := ledger.decisions.current(topic):
            entry = replace(entry, student=before[-1].student, student_id=before[-1].student_id)
        return ledger.decisions.following(topic, entry)

    def _account(self, address: Address) -> str:
        return self.account(
            address.listed.student_id if address.listed and self.lms.export else address.student_id
        )

    def _last_reason(self, student_id: str) -> str:
        totals = self.ledger.decisions.current(self.ledger.cases[student_id].topic(Kind.TOTAL))
        return totals[-1].reason if totals else ""

    def _addresses(self, roster: Roster) -> list[Address]:
        """The final rows that lead to one person each, whom no other final row leads to."""
        lms, rows = self.lms, self.ledger.rows.values()
        numbers = {student: number for number, student in roster.lms_numbers.items()}
        # In a group assignment, a file under a participant's number would reach some group.
        by_group = any(row.submission.lms and row.submission.lms.group for row in rows)
        found = []
        for row in rows:
            key, why = lms.key(row.submission), _NOT_FINAL.get(row.status, "")
            if row.status == "excused" and not lms.excused:
                why = f"excused, which {lms.title} cannot import: {lms.how_to_excuse}"
            listed = roster.find(row.student_id)
            if not (why or (key and key.group)):
                filed = roster.with_key(key) if key else None
                listed = roster.entry(replace(row.submission, lms=key)) or filed
                number = (
                    numbers.get(listed.student_id, "")
                    if listed and roster.system == lms.system
                    else ""
                )
                if (filed and filed is not listed) or (
                    key and key.user.isdigit() and number not in ("", key.user)
                ):
                    why = f"{lms.title} and the roster differ on whose upload it is"
                if number and not (key and key.user) and not by_group:
                    key = LmsKey(lms.system, number)
            if why:
                self.left_out.append((row.student_id, why))
            else:
                found.append(Address(row, key, listed))
        counts = Counter(claim for address in found for claim in address.claims)
        twice = [one for one in found if any(counts[claim] > 1 for claim in one.claims)]
        self.left_out += [(one.student_id, "another row is the same person's") for one in twice]
        return [one for one in found if one not in twice]

    def _with_one_mark_for_a_group(self, final: list[Address]) -> list[Address]:
        kept, rows, lms = [], self.ledger.rows, self.lms
        for address in final:
            outcomes = {rows[one].outcome for one in address.row.group if one in rows}
            if lms.group_setting and address.key and address.key.group and len(outcomes) > 1:
                why = (
                    f"no mark: the group's marks differ, and {lms.title} would give one of them to all. "
                    f'Switch on "{lms.group_setting}", and type them in'
                )
                self.left_out.append((address.student_id, why))
            else:
                kept.append(address)
        return kept

    def _feedback_paths(self, final: list[Address]) -> dict[str, Row]:
        paths = {}
        for row, key in ((one.row, one.key) for one in final if one.row.status == "graded"):
            if path := self.lms.feedback_path(key, Student(row.student_id, row.submission.name)):
                paths[path] = row.for_the_group() if key and key.group and row.group else row
            else:
                why = f"no feedback file: they have no upload that {self.lms.title} named. Send it yourself"
                self.left_out.append((row.student_id, why))
        return paths
