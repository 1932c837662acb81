"""The one way in which a page changes the folder. Each change names the version that the page showed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from autograder.core.decisions import RECORDS, About, Decision, Kind, Topic
from autograder.core.rows import shorten
from autograder.export.returns import Returns
from autograder.grading import gate
from autograder.grading.folder import GradingFolder, NotWritten
from autograder.grading.sending import sent_entries
from autograder.grading.student_pages import digest
from autograder.review.values import Change, class_entry, student_entry
from autograder.store.cases import Case
from autograder.store.doubts import result_of
from autograder.store.ledger import Ledger
from labcheck import LabError

STALE_PAGE = "The upload, its automatic marks or the points have changed. Reload this page."


class Overtaken(LabError):
    """Somebody has decided this since the page showed it. `number` says which change it stops."""

    def __init__(self, ledger: Ledger, topic: Topic, number: int, seen: str) -> None:
        self.number, self.seen, said = number, seen, []
        for one in ledger.decisions.dispute(topic) or ledger.decisions.current(topic)[-1:]:
            what = f"entered “{shorten(one.in_words, 2_000)}”" if one.new else "cleared it"
            when = ledger.rules.calendar.local(datetime.fromisoformat(one.when))
            said.append(f"{one.who} {what} at {when:%Y-%m-%d %H:%M}")
        title = ledger.entries.title(topic.kind, topic.part)
        super().__init__(
            f"Since this page was loaded, {title} has changed: {', and '.join(said) or 'it is empty'}."
        )


class NeedsAgreement(LabError):
    def __init__(self, moves: list[str]) -> None:
        self.moves = moves
        super().__init__("This changes marks that have been given:")


def version(ledger: Ledger, topic: Topic, case: Case | None = None) -> str:
    """Stands for the upload that a page shows, and then for the decisions on this topic."""
    marks = result_of(case.upload).marks.values() if case and case.upload else ()
    shown = [case.upload_id, case.latest and case.latest.id] if case else []
    upload = digest(shown, [mark.credit for mark in marks], ledger.rules.points)
    if topic.kind is Kind.SENT:
        return (
            f"{upload[:8]}.{digest([(one.account, one.now) for one in Returns(ledger).changes()])}"
        )
    return f"{upload[:8]}.{digest([one.id for one in ledger.decisions.current(topic)])[:8]}"


def case_of(ledger: Ledger, change: Change) -> Case | None:
    if change.kind.about in (About.PART, About.CLASS):
        return None
    is_undone = change.kind is Kind.ERASED and not change.typed  # only their key is left
    return Case([change.student], "") if is_undone else ledger.find(change.student)


def topic_of(ledger: Ledger, change: Change) -> Topic:
    if change.kind is Kind.OWNER and change.upload:
        ids = [upload.ids for upload in ledger.state.uploads if change.upload in upload.ids]
        return Topic(change.kind, "", tuple(ids[0] if ids else [change.upload]))
    case = case_of(ledger, change)
    return case.topic(change.kind, change.part) if case else Topic(change.kind, change.part)


def save(
    folder: GradingFolder, who: str, changes: Sequence[Change], agreed: Sequence[str] = ()
) -> str:
    """All of them or none. Returns what kept it from writing the outputs afterwards."""
    ledger = folder.ledger
    entries = [
        one
        for number, change in enumerate(changes)
        for one in _entries(ledger, change, who, number)
    ]
    if {Kind.ITEM, Kind.HELD} & {change.kind for change in changes}:
        columns = {change.part.partition(" ")[0] for change in changes}
        moved = gate.by_todays_items(ledger.after(entries), who)
        entries += [one for one in moved if one.part.partition(" ")[0] in columns]
        if (moves := gate.lines(gate.moves(ledger, ledger.after(entries)))) and moves != list(
            agreed
        ):
            raise NeedsAgreement(moves)
    titles = dict.fromkeys(ledger.entries.title(one.kind, one.part) for one in changes)
    reasons = dict.fromkeys(f": {one.reason}" for one in entries if one.reason)
    try:
        if entries:
            folder.commit(entries, f"{who} changed {', '.join(titles)}{''.join(reasons)}")
    except NotWritten as error:
        if not error.is_kept:
            raise
        return str(error)
    return ""


def _entries(ledger: Ledger, change: Change, who: str, number: int) -> Iterator[Decision]:
    if change.kind in (*RECORDS, Kind.ACCEPTED):
        raise LabError(f"A TA cannot set {change.kind}.")
    case, topic = case_of(ledger, change), topic_of(ledger, change)
    now, current = version(ledger, topic, case), ledger.decisions.current(topic)
    if change.seen.partition(".")[0] != now.partition(".")[0]:
        raise LabError(STALE_PAGE)
    if change.kind is Kind.SENT:
        if change.seen != now:
            raise LabError(
                "Marks have changed since this page was loaded. Reload it, and upload its files again."
            )
        yield from sent_entries(Returns(ledger), who, taken_back=not change.typed)
    elif change.kind is Kind.HELD:
        yield from gate.accepting(ledger, who)  # the list that the TA agrees to is its version
    else:
        entry = student_entry(ledger, case, change) if case else class_entry(ledger, change)
        if current and all(
            (one.in_words, one.new, one.out_of) == (entry.in_words, entry.new, entry.out_of)
            for one in current
        ):
            return
        if change.seen != now:
            raise Overtaken(ledger, topic, number, now)
        if current or entry.new or case and ledger.entries.conflicts(case):
            yield ledger.decisions.following(topic, replace(entry, who=who))
