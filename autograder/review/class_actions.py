"""What a TA can decide for the whole class: a part's items, and who marks what."""

import re
import uuid

from pydantic import BaseModel

from autograder.core.decisions import Decision, Decisions, Kind
from autograder.grading.folder import GradingFolder
from autograder.review.actions import Overtaken, signed_number, store
from autograder.store.ledger import Ledger
from autograder.store.rubrics import ADDED, item_matter, read_item, stored_item
from autograder.store.shares import INSTRUCTOR, By, Deal, open_pieces, shuffled
from w2vlab import LabError

MAX_ITEMS, MAX_SENTENCE, MAX_TAS = 40, 500, 50


class ItemChange(BaseModel):
    points: str
    text: str  # empty to remove it
    id: str = ""  # empty for a new one
    shown: str = ""
    agreed: tuple[str, ...] = ()  # the list of changes that the TA has seen


class NeedsAgreement(LabError):
    def __init__(self, changes: list[str]) -> None:
        self.changes = changes
        super().__init__("This changes marks or feedback that have been given:")


def change_item(
    folder: GradingFolder, who: str, column: str, change: ItemChange
) -> tuple[str, str]:
    """Returns the item's id, and what `store` does."""
    ledger, text = folder.ledger, " ".join(change.text.split())
    if not (most := ledger.rules.points.get(column)):
        raise LabError(f"The assignment has no part {column} with points.")
    lists = [ledger.rubrics.items(ledger.parts[column])]
    lists += [row.entry.items.get(column, []) for row in ledger.rows.values()]
    known = {item.id: item for items in lists for item in items}
    if change.id and change.id not in known:
        raise LabError("That item has been removed. Reload this page.")
    if not change.id and not (text and change.points.strip()):
        raise LabError(
            "Give the item its points, such as 1 or -0.5, and a sentence for the student."
        )
    if len(text) > MAX_SENTENCE or (not change.id and len(known) >= MAX_ITEMS):
        raise LabError(f"A part may have {MAX_ITEMS} items, each of {MAX_SENTENCE} characters.")
    points = float(signed_number(change.points, most) or 0)
    if change.id and points == round(known[change.id].points, 2):
        points = known[change.id].points  # the page shows it rounded
    key = change.id or ADDED + uuid.uuid4().hex[:7]
    matter = item_matter(column, key)
    if change.shown != ledger.decisions.shown(matter):
        raise Overtaken(ledger, matter, lambda stored: stored and read_item(stored)[1])
    new = stored_item(points / most, text.encode(errors="replace").decode())
    entry = Decision(Kind.ITEM, "", part=matter.part, new=new, who=who)
    if changes := _effects(ledger, entry, column, key) if change.id else []:
        if not text:
            raise LabError("Some answers have this item. Take it from them before you remove it.")
        if list(change.agreed) != changes:
            raise NeedsAgreement(changes)
    return key, store(folder, [entry])


def _effects(ledger: Ledger, entry: Decision, column: str, key: str) -> list[str]:
    """A line for each answer that has the item, by its number in the shuffled order."""
    trial = Decisions(ledger.decisions.entries.values())
    trial.decide(entry)
    after, lines = Ledger(ledger.state, trial), []
    for number, row in enumerate(shuffled(ledger.rows.values()).values(), 1):
        if (given := row.entry.given.get(column)) and key in (given.ticked or ()):
            old = row.entry.manual[column]
            new = after.row_of(after.cases[row.student_id]).entry.manual[column]
            effect = f"{old:g} → {new:g}" if new != old else f"stays {old:g}, with the new item"
            lines.append(f"Answer {number}: {effect}")
    return lines


def deal(folder: GradingFolder, who: str, names: str, by: By) -> str:
    """With no names, the shares end."""
    typed = [" ".join(name.split())[:40] for name in re.split(r"[,;，、\n]", names[:5_000])]
    tas = [
        name
        for n, name in enumerate(typed)
        if name and name.casefold() not in map(str.casefold, typed[:n])
    ]
    if len(tas) > MAX_TAS:
        raise LabError(f"The work can be shared among {MAX_TAS} TAs.")
    if INSTRUCTOR.casefold() in map(str.casefold, tas):
        raise LabError(f"“{INSTRUCTOR}” is the share of what TAs pass on. Use that person's name.")
    new = Deal.among(tas, by, open_pieces(folder.ledger.rows.values()))
    return store(folder, [Decision(Kind.DEAL, "", new=new.model_dump_json(), who=who)])
