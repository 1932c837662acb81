"""Erase students for good. Only their keys stay, so that no download or copy brings them back."""

import re
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any

from autograder.core.decisions import About, Decision, Kind
from autograder.core.roster import Roster
from autograder.store.journal import Journal
from autograder.store.ledger import Ledger
from autograder.store.state import STATE_FILES, State, save_state
from autograder.store.workspace import Busy, Workspace, stored_names

_MOST_BYTES = 50_000_000  # of a file that is searched for the student


def erase_students(workspace: Workspace, ledger: Ledger, journal: Journal) -> None:
    """The state is saved last, so a run that is killed leaves the next one all that it needs."""
    state, erased = ledger.state, ledger.erased
    keys = {key for one in ledger.decisions.current_of(Kind.ERASED) for key in one.new.split()}
    keys |= {key for case in erased for key in case.keys}
    # A partner's mark still rests on a group's work.
    needed = {
        u.id
        for c in ledger.everyone.values()
        for u in c.uploads
        if u is c.upload or ledger.people.owner[u.id] is c
    }
    theirs = [
        u for u in state.uploads if ledger.people.owner[u.id] in erased and u.id not in needed
    ]
    gone = {key for upload in theirs for key in upload.ids}
    here = {key for upload in state.uploads for key in upload.ids} - gone
    ids = {case.student_id for case in erased} | {upload.submission.student_id for upload in theirs}
    words = (ids - ledger.everyone.keys()) | {upload.submission.file for upload in theirs}
    mention = re.compile(
        "|".join(rf"(?<![^\W_]){re.escape(w)}(?![^\W_])" for w in words if len(w) > 4) or "(?!)"
    )

    def scrubbed(entry: Decision) -> Decision | None:
        if entry.kind is Kind.ERASED:
            return replace(entry, student_id="")
        is_shared = entry.upload in here and entry.upload in entry.keys
        if entry.kind is Kind.OWNER and (owner := entry.new.partition("=")[0]) in keys:
            return replace(
                entry, new=f"{owner}=", student_id="", reason=""
            )  # or the file would go back
        if entry.upload in gone and entry.kind.about is About.UPLOAD:
            return None
        if entry.student in keys:
            return (
                replace(entry, student_id="") if is_shared or entry.kind is Kind.MEMBERS else None
            )
        return (
            replace(entry, new=mention.sub("(erased)", entry.new))
            if entry.kind is Kind.RULES
            else entry
        )

    entries = list(ledger.decisions.entries.values())
    if (kept := list(filter(None, map(scrubbed, entries)))) != entries or journal.older:
        journal.rewrite(kept)
    if not (
        theirs
        or any(keys.intersection(r.keys) and (r.name or not r.uploads) for r in state.students)
    ):
        return
    for record in state.students:
        record.uploads = [upload for upload in record.uploads if upload.id not in gone]
        record.name = "" if keys.intersection(record.keys) else record.name
    state.students = [one for one in state.students if one.uploads or keys.isdisjoint(one.keys)]
    state.roster = _without(state.roster, ledger.roster, ids - ledger.everyone.keys())
    _drop_mentions(state, mention)
    _sweep(workspace, state, mention)
    save_state(workspace.files, state)


def _without(roster: Roster, known: Roster, ids: set[str]) -> Roster:
    rows = {student.cells for student in map(known.find, ids) if student}
    left = {key: one for key, one in roster.students.items() if one.cells not in rows}
    listed = {one.student_id for one in left.values()}
    numbers = {number: one for number, one in roster.lms_numbers.items() if one in listed}
    table = replace(
        roster.table, rows=tuple(row for row in roster.table.rows if row not in rows), lines=()
    )
    return replace(roster, students=left, lms_numbers=numbers, table=table)


def _drop_mentions(state: State, mention: re.Pattern[str]) -> None:
    def scrub(value: Any) -> Any:
        if isinstance(value, str):
            return mention.sub("(erased)", value)
        return replace(value, text=scrub(value.text), evidence=tuple(map(scrub, value.evidence)))

    state.ignored = [line for line in state.ignored if not mention.search(" ".join(line))]
    state.waiting = [line for line in state.waiting if not mention.search(line)]
    for student_id in list(
        filter(mention.search, extensions := state.rulebook.rules.calendar.extensions)
    ):
        del extensions[student_id]
    for upload in state.uploads:
        class_doubts = upload.marking.class_doubts if upload.marking else []
        for said in (upload.notes, upload.doubts, upload.submission.doubts, class_doubts):
            said[:] = map(scrub, said)


def _sweep(workspace: Workspace, state: State, mention: re.Pattern[str]) -> None:
    """Delete our files that nobody needs or that name the student. Name those that are not ours."""
    files, needed = (
        workspace.files,
        {name for upload in state.uploads for name in stored_names(upload)},
    )

    def names_them(name: str) -> bool:
        path = files.folder / name
        is_searched = path.is_file() and path.stat().st_size < _MOST_BYTES
        return bool(
            mention.search(name)
            or (is_searched and mention.search(path.read_text(errors="replace")))
        )

    is_record = {*STATE_FILES, *needed, "gradebook.db"}
    files.remove(
        *(
            n
            for n in files.names()
            if n not in is_record and not n.endswith(".jsonl") and names_them(n)
        )
    )
    # A run of `grade` has files that are not in the state yet. It calls this again as it ends.
    with suppress(Busy), workspace.locked("marking", seconds=0):
        files.remove(*{*files.names("uploads/"), *files.names("results/")} - needed)
        files.clear_scratch()
        files.drop_names_of_the_gone()
    if others := list(filter(names_them, files.others())):
        print(
            f"These files name an erased student, and are not ours to delete: {', '.join(others)}",
            file=sys.stderr,
        )
