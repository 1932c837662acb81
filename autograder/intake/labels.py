"""Find what an LMS wrote into the paths of a download, and discard what only looks like it."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.core.lms import Label
from autograder.core.roster import Roster
from autograder.intake.lms import systems
from autograder.intake.names import Names
from autograder.intake.uploads import NOTEBOOK_ENDING, Upload

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Filed:
    """A file as an LMS filed it."""

    label: Label
    outer: Parts  # the folders above the part that the LMS named

    @property
    def sender(self) -> tuple[str, str]:
        return self.label.key.system, self.label.key.user

    @property
    def attempt(self) -> tuple[object, ...]:
        return self.outer, self.sender, self.label.time


def filed(parts: Parts) -> Filed | None:
    """The outermost label counts, since a student names everything below it."""
    found = None
    for depth, part in enumerate(parts):
        labels = (lms.label(parts[depth:]) for lms in systems().values())
        if label := next(filter(None, labels), None):
            found = Filed(label, parts[:depth])
            if not systems()[label.key.system].lookalike:
                break
        if found and part.lower().endswith(".zip"):
            break
        if found and found.label.student_id and found.label.student_id in parts[-1]:
            break
    return found


def file_all(uploads: list[Upload], lab: str, roster: Roster) -> dict[Parts, Filed]:
    """By path, for the files that an LMS did name."""
    found = {u.parts: one for u in uploads if not u.ignored and (one := filed(u.parts))}
    by_system: dict[str, dict[Parts, Filed]] = defaultdict(dict)
    for parts, one in found.items():
        by_system[one.label.key.system][parts] = one
    for system, files in by_system.items():
        for parts in _lookalikes(files, lab, roster) if systems()[system].lookalike else ():
            del found[parts]
    receipts = {found[u.parts].attempt: u.text for u in uploads if u.text and u.parts in found}
    for parts, one in found.items():
        if text := receipts.get(one.attempt):
            label = systems()[one.label.key.system].with_receipt(one.label, text)
            found[parts] = Filed(label, one.outer)
    return found


def _lookalikes(files: dict[Parts, Filed], lab: str, roster: Roster) -> list[Parts]:
    """Such as ada_20261018_900000004_Lab10.ipynb, or a class's folder named deep_learning_lab_10."""
    own = [(one.sender, one.label.own) for one in files.values() if _is_notebook(one)]
    names = Names(list(own), lab, roster)
    labels: dict[str, list[Label]] = defaultdict(list)
    ids: dict[str, set[str]] = defaultdict(set)
    for one in files.values():
        labels[one.label.key.user].append(one.label)
        if _is_notebook(one):
            read = (names.read(part).student_id.casefold() for part in one.label.own)
            ids[one.label.key.user].update(filter(None, read))

    def contradicted(user: str) -> bool:
        first = labels[user][0]
        if roster.with_key(first.key) or any(map(roster.with_login, first.logins)):
            return False
        if first.student_id:
            return len(ids[user]) > 1 and not roster.find(user)
        if any(label.late for label in labels[user]):
            return False
        return (
            len({label.name for label in labels[user]}) > 1
            or bool(names.lab.search(first.name))
            or len(ids[user]) > (1 if len(labels) == 1 else 2)
            or user in ids[user]
            or (not ids[user] and any(map(roster.find, first.key.prefix.split("_")[2:-1])))
            and not first.logins
        )

    wrong = set(filter(contradicted, labels))
    # One such name among many that hold up is the LMS's own, with something odd inside.
    if 2 * len(wrong) < len(labels):
        wrong = {user for user in wrong if len({label.name for label in labels[user]}) > 1}
    return [parts for parts, one in files.items() if one.label.key.user in wrong]


def _is_notebook(one: Filed) -> bool:
    return bool(NOTEBOOK_ENDING.search(one.label.own[-1]))
