"""From what a TA typed to a decision. It is stored as typed, or refused with the reason."""

import re
import unicodedata
import uuid
from dataclasses import dataclass, replace

from autograder.core.calendar import Calendar
from autograder.core.decisions import ABOUT_THE_ANSWER, YES, Decision, Kind
from autograder.core.record import student_key
from autograder.core.rows import shorten
from autograder.core.rubric import Given, stored_item
from autograder.dates import END_OF_DAY, parse_time
from autograder.store.cases import Case
from autograder.store.gradebook_edits import number_text
from autograder.store.ledger import Ledger
from autograder.store.rubrics import ADDED
from autograder.store.shares import INSTRUCTOR, Shares, todos
from labcheck import LabError
from labcheck.ids import KnownIds, StudentId

MAX_COMMENT, MAX_SENTENCE, MAX_ITEMS, MAX_TAS = 20_000, 500, 40, 50
NEEDS_A_REASON = {Kind.OWNER, Kind.EXCUSED, Kind.NO_FILE, Kind.EXTENSION, Kind.REMOVED, Kind.ERASED}
NEEDS_A_REASON |= {Kind.MEMBERS, Kind.ADJUSTMENT}
_NEEDS_A_FILE = {Kind.MEMBERS, Kind.HANDED_IN, Kind.OWNER, Kind.INSTEAD}


@dataclass(frozen=True)
class Change:
    kind: Kind
    student: str = ""  # their key, or their id
    part: str = ""
    typed: str = ""  # for a mark by items, the points besides them; for an item, its sentence
    seen: str = ""  # the version that the page showed
    reason: str = ""
    upload: str = ""  # whose owner is disputed
    take: str = ""  # the id of a decision in a conflict, in place of anything typed
    ticked: tuple[str, ...] | None = None
    points: str = ""  # of an item, or the total that the page showed for the ticks
    by_student: bool = False  # how the work is shared out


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


def student_entry(ledger: Ledger, case: Case, change: Change) -> Decision:
    kind, reason = change.kind, " ".join(change.reason.split())
    upload = case.latest if kind is Kind.INSTEAD else case.upload
    # A group is decided for whoever handed its work in.
    about = ledger.people.owner[upload.id] if upload and kind is Kind.MEMBERS else case
    entry = Decision(
        kind, student=about.key, student_id=about.student_id, part=change.part, reason=reason
    )
    entry = replace(entry, upload=change.upload or (upload.id if upload else ""))
    if len(reason) > MAX_SENTENCE:
        raise LabError(f"A reason may have {MAX_SENTENCE} characters.")
    if change.take:
        taken = ledger.decisions.entries.get(change.take)
        if not taken or (taken.kind, taken.part) != (kind, change.part):
            raise LabError("That decision is no longer here. Reload this page.")
        return replace(
            entry,
            new=taken.new,
            out_of=taken.out_of,
            items=taken.items,
            reason=reason or taken.reason,
        )
    _refuse_what_cannot_be(ledger, case, change)
    if kind is Kind.MARK:
        return _mark(ledger, case, change, entry)
    if (new := _value(ledger, case, change)) and kind in NEEDS_A_REASON and not reason:
        raise LabError("Give a reason. It is kept in the student's history.")
    return replace(entry, new=new)


def class_entry(ledger: Ledger, change: Change) -> Decision:
    return _item(ledger, change) if change.kind is Kind.ITEM else _shares(ledger, change)


def _refuse_what_cannot_be(ledger: Ledger, case: Case, change: Change) -> None:
    kind = change.kind
    if ledger.is_removed(case) and kind not in (Kind.REMOVED, Kind.ERASED):
        raise LabError("This student has been removed. Reload this page.")
    if kind is Kind.ERASED and change.typed and not ledger.is_removed(case):
        raise LabError("Remove the student first.")
    if kind in _NEEDS_A_FILE and not case.uploads:
        raise LabError("This student has no upload. Reload this page.")
    if kind in ABOUT_THE_ANSWER and not ledger.row_of(case).can_be_marked:
        raise LabError("This student has handed in nothing. Choose “Mark without a file” first.")
    needs_a_part = kind in (Kind.MARK, Kind.EXTRA) or (kind is Kind.PASSED and change.part)
    if needs_a_part and change.part not in ledger.rules.marked:
        raise LabError(f"The assignment has no part {change.part}. Reload this page.")


def _value(ledger: Ledger, case: Case, change: Change) -> str:
    kind, typed, most = change.kind, change.typed.strip(), sum(ledger.rules.points.values())
    match kind:
        case Kind.COMMENT:
            return _comment(ledger, case, change)
        case _ if not typed:
            return ""
        case Kind.PASSED:
            return shorten(typed, MAX_SENTENCE)
        case Kind.EXTRA:
            return number_text(extra) if (extra := parse_mark(typed, most)) else ""
        case Kind.ADJUSTMENT:
            return signed_number(typed, most)
        case Kind.HANDED_IN | Kind.EXTENSION:
            return _moment(ledger.state.rulebook.rules.calendar, kind, typed)
        case Kind.OWNER:
            filed_under = case.uploads[-1].submission.student_id
            return "" if KnownIds([filed_under]).meant_by(typed) else _named(ledger, typed)
        case Kind.MEMBERS:
            named = {_named(ledger, one) for one in re.split(r"[\s,;+]+", typed) if one}
            if (
                sender := ledger.people.owner[case.upload_id]
            ) is not case and sender.stored not in named:
                raise LabError(
                    f"{sender.student_id} handed this in, and so is a member. Give that id too, or alone."
                )
            return " ".join(sorted({sender.stored, *named}))
        case Kind.INSTEAD:
            if not (other := next((one for one in case.uploads if one.id == typed), None)):
                raise LabError("That upload is no longer this student's. Reload this page.")
            if other.submission.digest and not other.marking:
                raise LabError(
                    "That upload has no marks yet. Run `grade` again, and then choose it."
                )
            return "" if other is case.latest else other.id
        case Kind.ERASED:
            return " ".join(case.keys)
    return YES


def _mark(ledger: Ledger, case: Case, change: Change, entry: Decision) -> Decision:
    most, items = ledger.rules.points[change.part], ledger.entries.items(case, change.part)
    if change.ticked is None:
        number, now = parse_mark(change.typed, most), ledger.row_of(case).entry
        given = now.given.get(change.part, Given())
        # To type the number that the items give leaves them ticked.
        if given.lacks(items) or given.total(items, most) != number:
            given = Given(number or 0)
        if number is None:
            return replace(entry, out_of=most)
    else:
        given = Given(float(signed_number(change.typed, most) or 0), tuple({*change.ticked}))
        ticked = sum(item.points for item in items if item.id in change.ticked)
        if given.points > 0 and round(given.points + ticked, 2) > most:
            raise LabError(
                f"With the points besides the items, that is above the maximum of {most:g}."
            )
        if given.lacks(items) or abs(given.total(items, most) - float(change.points or -1)) > 0.011:
            raise LabError(
                "The items have changed since this page showed that total. Look again, and then save."
            )
        # A number alone says nothing of which items the answer has.
        given = Given(given.points) if given.points > 0 and not given.ticked else given
    return replace(
        entry, new=given.stored, out_of=most, items=() if given.ticked is None else tuple(items)
    )


def _comment(ledger: Ledger, case: Case, change: Change) -> str:
    cells = {cell for part in ledger.parts.values() for cell in part.answer_cells}
    if change.part not in cells | {topic.part for topic in ledger.decisions.topics(*case.all_keys)}:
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


def _named(ledger: Ledger, typed: str) -> str:
    if case := ledger.everyone.get(KnownIds(ledger.everyone).meant_by(typed)):
        if ledger.is_removed(case):
            raise LabError(f"{case.student_id} has been removed. Bring them back first.")
        return case.stored
    if ledger.roster.students:
        raise LabError(f"Nobody on the roster has the id {typed[:40]}.")
    student_id = StudentId.typed(typed).text
    return f"{student_key(student_id, ledger.people.by_key)}={student_id}"


def _item(ledger: Ledger, change: Change) -> Decision:
    """Its `part` is the column, and then its id unless it is new. With no sentence, it is removed."""
    (column, _, key), text = change.part.partition(" "), " ".join(change.typed.split())
    if not (most := ledger.rules.points.get(column)):
        raise LabError(f"The assignment has no part {column} with points.")
    lists = [ledger.entries.items(case, column) for case in ledger.cases.values()]
    known = {
        item.id: item
        for items in [*lists, ledger.rubrics.items(ledger.parts[column])]
        for item in items
    }
    if key and key not in known:
        raise LabError("That item has been removed. Reload this page.")
    if not (key or (text and change.points.strip())):
        raise LabError(
            "Give the item its points, such as 1 or -0.5, and a sentence for the student."
        )
    if len(text) > MAX_SENTENCE or (not key and len(known) >= MAX_ITEMS):
        raise LabError(f"A part may have {MAX_ITEMS} items, each of {MAX_SENTENCE} characters.")
    if not text and any(
        key in (row.entry.given.get(column, Given()).ticked or ()) for row in ledger.rows.values()
    ):
        raise LabError("Some answers have this item. Take it from them before you remove it.")
    points = float(signed_number(change.points, most) or 0)
    if key and points == round(known[key].points, 2) and text:
        points = known[key].points  # the page shows it rounded
    elif ledger.rubrics.is_automatic(column, key):
        raise LabError(
            "This is an automatic check. Change its points for everyone, under [shares] in course.toml."
        )
    new = stored_item(points / most, text.encode(errors="replace").decode())
    return Decision(
        Kind.ITEM, new, part=f"{column} {key or ADDED + uuid.uuid4().hex[:7]}", out_of=most
    )


def _shares(ledger: Ledger, change: Change) -> Decision:
    """With no names, the shares end."""
    typed = (" ".join(name.split())[:40] for name in re.split(r"[,;，、\n]", change.typed[:5_000]))
    tas: dict[str, str] = {}
    for name in filter(None, typed):
        tas.setdefault(name.casefold(), name)
    if len(tas) > MAX_TAS:
        raise LabError(f"The work can be shared among {MAX_TAS} TAs.")
    if INSTRUCTOR.casefold() in tas:
        raise LabError(f"“{INSTRUCTOR}” is the share of what TAs pass on. Use that person's name.")
    shares = Shares.among(
        [*tas.values()], "student" if change.by_student else "question", todos(ledger.rows.values())
    )
    return Decision(Kind.SHARES, shares.model_dump_json())
