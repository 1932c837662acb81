"""Whatever would move a final mark is listed first, and waits: settings, items and merges alike."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from autograder.core.decisions import Decision, Kind, Topic
from autograder.core.rows import Row
from autograder.store.ledger import Ledger
from labcheck import LabError

HOW_TO_ACCEPT = "To apply this, run `w2vlab grade` with --accept (ACCEPT=1 with make)."


class Waiting(LabError):
    """The command has done all else, and has left a change for somebody to accept."""

    exit_status = 3


def moves(old: Ledger, new: Ledger) -> dict[str, str]:
    """By student: how a final mark, or a mark that a TA has given, would change."""
    found, were, are = {}, sum(old.rules.points.values()), sum(new.rules.points.values())
    for student_id, before in old.rows.items():
        if not (after := new.rows.get(student_id)):
            found[student_id] = f"{_shown(before, were)} → no row"
            continue
        given = [column for column in before.entry.manual if column not in before.open_parts]
        is_touched = any(
            c in after.open_parts or after.entry.manual.get(c) != before.entry.manual[c]
            for c in given
        )
        differs = (before.outcome, before.entry.scores) != (after.outcome, after.entry.scores)
        if (
            is_touched
            or (before.is_final and differs)
            or (before.status == "graded" and were != are)
        ):
            found[student_id] = (
                f"{_shown(before, were)} → {_shown(after, are)}{_details(before, after)}"
            )
    return found


def lines(found: dict[str, str]) -> list[str]:
    return [f"{student_id}: {move}" for student_id, move in found.items()]


def waiting(ledger: Ledger) -> list[str]:
    """What a merge or a changed item would do, once it is accepted."""
    if not (entries := accepting(ledger, "")):
        return []
    return lines(moves(ledger, ledger.after(entries))) or [
        "decisions from a merge, which move no mark now"
    ]


def accepting(ledger: Ledger, who: str) -> list[Decision]:
    """The entries that let all of that count."""
    released = [holding(ledger, (), who)] if ledger.decisions.held else []
    return [*released, *by_todays_items(ledger.after(released) if released else ledger, who)]


def by_todays_items(ledger: Ledger, who: str) -> Iterator[Decision]:
    for case in {case.upload_id or case.key: case for case in ledger.cases.values()}.values():
        for column in ledger.rows[case.student_id].entry.outdated:
            mark = ledger.decisions.current(case.topic(Kind.MARK, column))[-1]
            topic, items = (
                case.topic(Kind.ACCEPTED, f"{column} {mark.id}"),
                ledger.entries.items(case, column),
            )
            entry = Decision(
                Kind.ACCEPTED,
                mark.new,
                part=topic.part,
                who=who,
                out_of=ledger.rules.points[column],
            )
            entry = replace(
                entry,
                student=case.key,
                student_id=case.student_id,
                upload=case.upload_id,
                items=tuple(items),
            )
            yield ledger.decisions.following(topic, entry)


def holding(ledger: Ledger, ids: Iterable[str], who: str) -> Decision:
    return ledger.decisions.following(
        Topic(Kind.HELD), Decision(Kind.HELD, " ".join(sorted(ids)), who=who)
    )


def to_hold(ledger: Ledger, new: list[Decision]) -> set[str]:
    """The ids of the merged decisions that must wait. One that sends a student to review need not."""
    waited = [
        ledger.decisions.entries[key]
        for key in ledger.decisions.held & ledger.decisions.entries.keys()
    ]
    free, held = [*new, *waited], set[str]()
    while True:
        after = ledger.after([*new, holding(ledger, held, "")])
        moved = [
            student_id
            for student_id in moves(ledger, after)
            if (student_id not in after.rows or after.rows[student_id].status != "review")
            and (
                ledger.rows[student_id].is_final
                or ledger.cases[student_id].key in {k for c in after.erased for k in c.keys}
            )
        ]
        if not (moved and free):
            return held
        cases = [
            side.everyone[one] for side in (ledger, after) for one in moved if one in side.everyone
        ]
        keys = {key for case in cases for one in case.group or [case] for key in one.all_keys}
        theirs = [
            one for one in free if one.kind is not Kind.SENT and keys & {one.student, one.upload}
        ]
        held |= {one.id for one in theirs or free}
        free = [one for one in free if one.id not in held]


def _shown(row: Row, most: float) -> str:
    total = "no total" if row.total is None else f"{row.total:g} of {most:g}"
    return total if row.status == "graded" else f"{total}, {row.status}"


def _details(before: Row, after: Row) -> str:
    old, new = (row.entry.scores | {"late penalty": row.late_penalty} for row in (before, after))
    details = [
        f"{c} {old.get(c, 0):g} → {new.get(c, 0):g}" for c in old | new if old.get(c) != new.get(c)
    ]
    details += [
        f"{column} reopens" for column in after.open_parts if column not in before.open_parts
    ]
    return f" ({', '.join(details)})" if details else ""
