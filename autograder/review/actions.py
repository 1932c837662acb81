"""What a TA can decide about one student. Each is stored as typed, or refused with the reason."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.core.calendar import Calendar
from autograder.core.decisions import (
    ABOUT_THE_ANSWER,
    ABOUT_THE_CLASS,
    ABOUT_THE_STUDENT,
    RECORDS,
    YES,
    Decision,
    Kind,
    Matter,
)
from autograder.core.record import KeptUpload
from autograder.core.rows import Row, shorten
from autograder.core.rubric import Given
from autograder.dates import END_OF_DAY, parse_time
from autograder.grading.folder import GradingFolder
from autograder.store.cases import Case
from autograder.store.gradebook_edits import number_text
from autograder.store.ledger import Ledger
from w2vlab import LabError
from w2vlab.selfcheck.ids import KnownIds, StudentId

MAX_COMMENT, MAX_REASON = 20_000, 500
NEEDS_A_REASON = {Kind.OWNER, Kind.EXCUSED, Kind.NO_FILE, Kind.EXTENSION, Kind.REMOVED, Kind.ERASED}
NEEDS_A_REASON |= {Kind.MEMBERS, Kind.ADJUSTMENT}
_NEEDS_A_FILE = {Kind.MEMBERS, Kind.HANDED_IN, Kind.OWNER, Kind.INSTEAD}


@dataclass(frozen=True)
class Change:
    kind: Kind
    part: str = ""
    typed: str = ""
    shown: str = ""  # the value that the TA's page had
    reason: str = ""
    upload: str = ""  # for OWNER: one that does not count, in place of the one that does
    ticked: tuple[str, ...] | None = None  # for a MARK by items; `typed` is then its adjustment


class Overtaken(LabError):
    """The value has changed since the page showed it."""

    def __init__(self, ledger: Ledger, matter: Matter, in_words: Callable[[str], str]) -> None:
        decisions, calendar = ledger.decisions, ledger.rules.calendar
        self.kind, self.shown = matter.kind, decisions.shown(matter)
        value = in_words(decisions.value(matter))
        self.value = value.partition(" ")[0] if matter.kind is Kind.MARK else value  # for its box
        given = []
        for one in decisions.dispute(matter) or decisions.standing(matter)[-1:]:
            what = f"entered “{shorten(in_words(one.new), 2_000)}”" if one.new else "cleared it"
            when = calendar.local(datetime.fromisoformat(one.when))
            given.append(f"{one.who} {what} at {when:%Y-%m-%d %H:%M}")
        now = ", and ".join(given) or "it is empty"
        super().__init__(f"Since this page was loaded, {matter.title} has changed: {now}.")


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


def signed_number(typed: str, most: float) -> str:
    text = unicodedata.normalize("NFKC", typed).strip().replace("−", "-")
    size = parse_mark(text[1:] if text.startswith(("+", "-")) else text, most)
    return number_text(-size if text.startswith("-") else size) if size else ""


def act(folder: GradingFolder, who: str, student_id: str, *changes: Change) -> str:
    case = folder.ledger.find(student_id)
    return store(folder, decisions_for(folder.ledger, case, changes, who))


def store(folder: GradingFolder, wanted: list[Decision]) -> str:
    """All of them or none. Returns what kept it from rewriting the outputs afterwards."""
    if not (made := [folder.decisions.decide(entry) for entry in wanted]):
        return ""
    titles = dict.fromkeys(entry.matter.title for entry in made)
    try:
        folder.save(made, f"{made[0].who} changed {', '.join(titles)}")
    except (LabError, OSError) as error:
        if not all(map(folder.journal.has_saved, made)):
            raise
        return f"Saved, but the output files could not be made, so none is there to upload: {error}"
    return ""


def decisions_for(
    ledger: Ledger, case: Case, changes: Iterable[Change], who: str
) -> list[Decision]:
    return [entry for change in changes for entry in _decisions_for(ledger, case, change, who)]


def _decisions_for(ledger: Ledger, case: Case, change: Change, who: str) -> Iterator[Decision]:
    kind, decisions = change.kind, ledger.decisions
    new, part = _value(ledger, case, change), "" if kind is Kind.HANDED_IN else change.part
    upload = "" if kind in ABOUT_THE_STUDENT else case.matter(kind).upload
    if kind is Kind.OWNER:
        upload = _upload(case, change.upload or upload).id
    out_of = ledger.rules.points[part] if kind is Kind.MARK else None
    reason = " ".join(change.reason.split())
    entry = Decision(
        kind, case.student_id, upload, part, new=new, who=who, reason=reason, out_of=out_of
    )
    standing = decisions.standing(entry.matter)
    if kind is Kind.MARK and new and decisions.value(case.matter(Kind.PASSED, part)):
        yield Decision(Kind.PASSED, case.student_id, upload, part, who=who, reason="it is marked")
    if standing and all((one.new, one.out_of) == (new, out_of) for one in standing):
        return
    if change.shown != decisions.shown(entry.matter):
        raise Overtaken(ledger, entry.matter, lambda one: ledger.in_words(case, entry.matter, one))
    if kind in NEEDS_A_REASON and new and not reason and not decisions.dispute(entry.matter):
        raise LabError("Give a reason. It is kept in the student's history.")
    if len(reason) > MAX_REASON:
        raise LabError(f"A reason may have {MAX_REASON} characters.")
    yield entry
    if kind is Kind.HANDED_IN and new and change.part:  # the time was given for this doubt
        yield replace(entry, kind=Kind.SETTLED, part=change.part, new=YES, id=f"{entry.id}+")


def _value(ledger: Ledger, case: Case, change: Change) -> str:
    kind, typed = change.kind, change.typed.strip()
    if kind in RECORDS | ABOUT_THE_CLASS:
        raise LabError(f"A TA cannot set {kind}.")
    if ledger.is_removed(case.student_id) and kind not in (Kind.REMOVED, Kind.ERASED):
        raise LabError("This student has been removed. Reload this page.")
    if kind in _NEEDS_A_FILE and not case.uploads:
        raise LabError("This student has no upload. Reload this page.")
    if kind in ABOUT_THE_ANSWER and not ledger.rows[case.student_id].can_be_marked:
        raise LabError("This student has handed in nothing. Choose “Mark without a file” first.")
    needs_a_part = kind in (Kind.MARK, Kind.EXTRA) or (kind is Kind.PASSED and change.part)
    if needs_a_part and change.part not in ledger.parts:
        raise LabError(f"The assignment has no part {change.part}. Reload this page.")
    match kind:
        case Kind.MARK:
            return _mark(ledger.rows[case.student_id], ledger.rules.points[change.part], change)
        case Kind.PASSED:
            return shorten(typed, MAX_REASON)
        case Kind.EXTRA:
            extra = parse_mark(typed, sum(ledger.rules.points.values()))
            return number_text(extra) if extra else ""
        case Kind.COMMENT:
            return _comment(ledger, case, change)
        case Kind.HANDED_IN | Kind.EXTENSION if typed:
            return _moment(ledger.state.rulebook.rules.calendar, kind, typed)
        case Kind.OWNER if typed:
            return _owner(ledger, _upload(case, change.upload or case.upload_id), typed)
        case Kind.MEMBERS if typed:
            return _members(ledger, case, typed)
        case Kind.ADJUSTMENT if typed:
            return signed_number(typed, sum(ledger.rules.points.values()))
        case Kind.INSTEAD if typed:
            other = _upload(case, typed)
            if other.submission.digest and not other.marking:
                raise LabError(
                    "That upload has no marks yet. Run `grade` again, and then choose it."
                )
            return "" if other.id == case.latest else other.id
        case Kind.ERASED if typed and not ledger.is_removed(case.student_id):
            raise LabError("Remove the student first.")
    return YES if typed else ""


def _mark(row: Row, most: float, change: Change) -> str:
    """To type the number that the items give leaves them ticked."""
    entry, column = row.entry, change.part
    if change.typed.startswith("[") and any(
        change.typed == one.new for choice in row.choices for one in choice.options
    ):
        return change.typed
    if change.ticked is None:
        if (number := parse_mark(change.typed, most)) is None:
            return ""
        kept = entry.given.get(column) if number == entry.manual.get(column) else None
        return (kept if kept and not kept.lacks(entry.items[column]) else Given(number)).stored
    given = Given(float(signed_number(change.typed, most) or 0), tuple({*change.ticked}))
    if given.lacks(entry.items[column]):
        raise LabError("One of these items has been removed. Reload this page.")
    total = given.points + sum(
        item.points for item in entry.items[column] if item.id in change.ticked
    )
    if given.points > 0 and round(total, 2) > most:
        raise LabError(f"With the adjustment, that is above the maximum of {most:g}.")
    # A number alone says nothing of which items the answer has.
    return (Given(given.points) if given.points > 0 and not given.ticked else given).stored


def _comment(ledger: Ledger, case: Case, change: Change) -> str:
    cells = {cell for part in ledger.parts.values() for cell in part.answer_cells}
    if change.part not in cells | {matter.part for matter in ledger.matters(case)}:
        raise LabError(f"The assignment has no answer cell {change.part}. Reload this page.")
    if len(change.typed) > MAX_COMMENT:
        raise LabError(f"A comment may have {MAX_COMMENT:,} characters.")
    text = change.typed.replace("\r\n", "\n").encode(errors="replace").decode()
    return text if text.strip() else ""


def _moment(calendar: Calendar, kind: Kind, typed: str) -> str:
    try:
        moment = calendar.local(
            parse_time(typed, default_time=END_OF_DAY if kind is Kind.EXTENSION else None)
        )
    except ValueError as error:
        raise LabError(f"{error}.") from None
    if kind is Kind.EXTENSION and moment <= calendar.deadline():
        raise LabError(
            f"An extension must end after the deadline, {calendar.deadline():%Y-%m-%d %H:%M}."
        )
    return moment.isoformat()


def _owner(ledger: Ledger, upload: KeptUpload, typed: str) -> str:
    filed_under = upload.submission.student_id
    owner = KnownIds([*ledger.everyone, filed_under]).meant_by(typed)
    if not owner and ledger.roster.students:
        raise LabError(f"Nobody on the roster has the id {typed[:40]}.")
    if ledger.is_removed(owner):
        raise LabError(f"{owner} has been removed. Bring them back first.")
    return "" if owner == filed_under else owner or StudentId.typed(typed).text


def _members(ledger: Ledger, case: Case, typed: str) -> str:
    """Whoever handed it in is always one of them."""
    known, members = KnownIds(ledger.everyone), {ledger.owner(case.uploads[-1])}
    for one in filter(None, re.split(r"[\s,;+]+", typed)):
        if not known.meant_by(one) and ledger.roster.students:
            raise LabError(f"Nobody on the roster has the id {one[:40]}.")
        members.add(known.meant_by(one) or StudentId.typed(one).text)
    return StudentId.of_group(members).text


def _upload(case: Case, upload_id: str) -> KeptUpload:
    for upload in case.uploads:
        if upload.id == upload_id:
            return upload
    raise LabError("That upload is no longer this student's. Reload this page.")
