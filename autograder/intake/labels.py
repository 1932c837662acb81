"""Find what an LMS wrote into the paths of a download, and discard what only looks like it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from autograder.core.roster import Roster
from autograder.intake.listing import Upload
from autograder.intake.lms import systems
from autograder.intake.lms.base import Label, Lms
from autograder.intake.names import DATE, Names, digits
from autograder.intake.sheets import sheets_in
from autograder.intake.uploads import NOTEBOOK_ENDING
from labcheck import LabError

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
    """As far as one path can tell."""
    return next(filter(None, (_filed_by(lms, parts) for lms in systems().values())), None)


def _filed_by(lms: Lms, parts: Parts) -> Filed | None:
    """The outermost label counts, unless the class's folder may be what looks like one."""
    found = None
    for depth, part in enumerate(parts):
        if label := lms.label(parts[depth:]):
            found = Filed(label, parts[:depth])
        if found and (not lms.lookalike or part.lower().endswith(".zip")):
            break
    return found


def file_all(uploads: list[Upload], lab: str, roster: Roster) -> dict[Parts, Filed]:
    """By path, for the files that an LMS did name."""
    work = {
        upload.parts
        for upload in uploads
        if not upload.ignored and NOTEBOOK_ENDING.search(upload.parts[-1])
    }
    readings = []
    for lms in systems().values():
        files = {
            u.parts: one for u in uploads if not u.ignored and (one := _filed_by(lms, u.parts))
        }
        if lms.lookalike and files:
            names = Names(
                [(f.sender, f.label.own) for p, f in files.items() if p in work], lab, roster
            )
            wrong = {*_contradicted(files, names, roster), *_strays(files, work, names)}
            files = {parts: one for parts, one in files.items() if parts not in wrong}
        readings.append(files)
    # A student's own file name may imitate another LMS, so the one with most senders comes first.
    found: dict[Parts, Filed] = {}
    for files in sorted(readings, key=lambda files: -len({one.sender for one in files.values()})):
        found = files | found
    receipts = {found[u.parts].attempt: u.text for u in uploads if u.text and u.parts in found}
    for parts, one in found.items():
        if text := receipts.get(one.attempt):
            label = systems()[one.label.key.system].with_receipt(one.label, text)
            found[parts] = Filed(label, one.outer)
    for upload in (u for u in uploads if u.sheet and u.parts not in found):
        found |= _dated_by(upload, found)
    for parts, one in found.items():
        key, members = systems()[one.label.key.system].group_of(one.label, roster)
        ids = tuple(member.student_id for member in members)
        found[parts] = Filed(replace(one.label, key=key, members=ids), one.outer)
    return found


def _dated_by(sheet: Upload, files: dict[Parts, Filed]) -> dict[Parts, Filed]:
    """The files below a workbook that lies in nobody's folder, with the times that it gives."""
    folder, dated = sheet.parts[:-1], {}
    below = {parts: one for parts, one in files.items() if one.outer[: len(folder)] == folder}
    times: dict[str, dict[str, str]] = {}
    with suppress(LabError):  # then the times are unknown, and that is said
        tables = sheets_in(sheet.sheet)[:1] if below else []
        times = {name: lms.times_in(table) for name, lms in systems().items() for table in tables}
    for parts, one in below.items():
        known = times.get(one.label.key.system, {})
        if time := next(filter(None, map(known.get, one.label.logins)), ""):
            # The time is surer than a label that is only known by its shape.
            dated[parts] = Filed(replace(one.label, time=time, late=False), one.outer)
    return dated


def _strays(files: dict[Parts, Filed], work: set[Parts], names: Names) -> Iterator[Parts]:
    """Such as a student's loss_128_64_a.png or 900000001/run_1_2_b.ipynb. `work` is the notebooks."""
    working: dict[Parts, set[object]] = defaultdict(set)  # by outer folder
    for parts in work & files.keys():
        working[files[parts].outer].add(files[parts].sender)
    few = 2 * len(work & files.keys()) < len(work)
    for parts, one in files.items():
        ids = [names.read(folder).student_id for folder in one.outer]
        personal = any(len(digits(found)) > 6 or names.roster.find(found) for found in ids if found)
        idle = one.sender not in working[one.outer]
        alone = len(working[one.outer]) < 2
        if not one.label.student_id and ((few and idle) or (personal and (few or alone))):
            yield parts


def _contradicted(files: dict[Parts, Filed], names: Names, roster: Roster) -> list[Parts]:
    """Such as ada_20261018_900000004_Lab10.ipynb, or a class's folder named deep_learning_lab_10."""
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
            or bool(DATE.fullmatch(first.serial) or (not ids[user] and roster.find(first.serial)))
        )

    wrong = set(filter(contradicted, labels))
    # One such name among many that hold up is the LMS's own, with something odd inside.
    if 2 * len(wrong) < len(labels):
        wrong = {user for user in wrong if len({label.name for label in labels[user]}) > 1}
    return [parts for parts, one in files.items() if one.label.key.user in wrong]


def _is_notebook(one: Filed) -> bool:
    return bool(NOTEBOOK_ENDING.search(one.label.own[-1]))
