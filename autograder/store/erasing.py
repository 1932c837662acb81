"""Erase students for good. Only their ids stay, so that no download or copy brings them back."""

from dataclasses import replace

from autograder.core.decisions import Kind
from autograder.core.record import KeptUpload
from autograder.core.roster import Roster, Student
from autograder.store.journal import Journal
from autograder.store.ledger import Ledger
from autograder.store.state import State, save_state
from autograder.store.workspace import Workspace


def erase_students(workspace: Workspace, state: State, journal: Journal) -> bool:
    """Whether there are any."""
    ledger = Ledger(state, journal.decisions)
    tombstones = {
        one.student for one in journal.decisions.entries.values() if one.kind is Kind.ERASED
    }
    erased = {key for key in tombstones if ledger.is_erased(key)}
    if not erased:
        return False
    cases = [ledger.everyone[key] for key in erased & ledger.everyone.keys()]
    # A partner's mark still rests on a group's work.
    shared = {case.upload_id for key, case in ledger.everyone.items() if key not in erased}
    theirs = [one for case in cases for one in case.uploads if ledger.owner(one) in erased]
    uploads = {upload.id for upload in theirs} - shared
    words = erased | {upload.submission.file for upload in theirs}
    for record in state.students:
        record.uploads = [upload for upload in record.uploads if upload.id not in uploads]
        if record.student_id in erased:
            record.name = ""
    state.ignored = [
        line for line in state.ignored if not any(word in " ".join(line) for word in words)
    ]
    state.waiting = [line for line in state.waiting if line.partition(":")[0] not in erased]
    state.roster = _without(
        state.roster, [one for key in erased if (one := ledger.roster.find(key))]
    )
    save_state(workspace.folder, state)
    kept = [upload for record in state.students for upload in record.uploads]
    ids = {upload.id for upload in kept}
    journal.erase(
        lambda entry: (
            entry.upload in uploads
            or (
                entry.student in erased
                and entry.kind is not Kind.ERASED
                and entry.upload not in ids
            )
        )
    )
    _sweep(workspace, kept, erased)
    return True


def _without(roster: Roster, students: list[Student]) -> Roster:
    rows = {student.cells for student in students}
    left = {key: one for key, one in roster.students.items() if one.cells not in rows}
    ids = {one.student_id for one in left.values()}
    return replace(
        roster,
        students=left,
        lms_numbers={number: key for number, key in roster.lms_numbers.items() if key in ids},
        table=replace(
            roster.table, rows=tuple(row for row in roster.table.rows if row not in rows), lines=()
        ),
    )


def _sweep(workspace: Workspace, kept: list[KeptUpload], erased: set[str]) -> None:
    """Delete every stored file that no remaining upload needs."""
    digests = {
        digest
        for one in kept
        for digest in (one.submission.digest, *one.submission.modules.values())
    }
    names = {upload.marking.name for upload in kept if upload.marking}
    folder = workspace.folder
    unneeded = [path for path in workspace.store.glob("*") if path.stem not in digests]
    unneeded += [p for p in workspace.cache.glob("*/*") if f"{p.parent.name}/{p.stem}" not in names]
    unneeded += [*workspace.cache.glob("*.zip"), *folder.glob("*.damaged-*"), folder / "roster.csv"]
    for path in [*unneeded, *(folder / "logs" / f"{key}.log" for key in erased)]:
        path.unlink(missing_ok=True)
