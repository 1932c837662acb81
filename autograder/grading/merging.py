"""Bring another TA's decisions into a grading folder. The copy is only read."""

import getpass
from pathlib import Path
from typing import Any

from autograder.core.decisions import Decision, Kind
from autograder.course.course import Course
from autograder.grading import gate, rulebooks
from autograder.grading.folder import opened, read_record
from autograder.grading.summary import finish
from autograder.store.ledger import Ledger
from autograder.store.state import stored_state
from autograder.store.workspace import Workspace
from autograder.upgrades.formats_1_and_2 import OldFolder
from labcheck import LabError

_OF_THAT_COPY = {Kind.RULES, Kind.TOTAL, Kind.HELD}


def merge(copy: Path, out: Path, course: Course | None = None, accept: bool = False) -> None:
    """Only a folder of format 1 or 2 needs `course`. `accept` lets final marks move."""
    if not stored_state(out):
        raise LabError(
            f"Nothing has been graded in {out}. Name your own grading folder with --out."
        )
    stored = stored_state(copy) if copy.is_dir() else None
    if not stored:
        raise LabError(f"{copy} is not a grading folder. If it is a zip, unpack it first.")
    with opened(out, course) as folder:
        ledger, who = folder.ledger, getpass.getuser()
        theirs = {entry.id: entry for entry in _decisions_in(Workspace(copy), stored, ledger)}
        new = [
            e
            for key, e in theirs.items()
            if e.kind not in _OF_THAT_COPY and key not in ledger.decisions.entries
        ]
        held = gate.to_hold(ledger, new)
        # First, so that a write that is cut short lets nothing count that should wait.
        holding = [gate.holding(ledger, held, who)] if held != ledger.decisions.held else []
        folder.commit([*holding, *new], f"decisions from {copy.resolve().name}")
        disputes = sum(
            one.is_dispute for row in folder.ledger.rows.values() for one in row.conflicts
        )
        count = sum(entry.kind is not Kind.UPLOAD for entry in new)
        print(f"New decisions: {count}. Differences between TAs, now in review: {disputes}.")
        if accept:
            folder.accept(who)
        finish(folder, "To apply this, run the same command with --accept (ACCEPT=1 with make).")


def _decisions_in(copy: Workspace, stored: dict[str, Any], ours: Ledger) -> list[Decision]:
    if stored["format_version"] < 3:
        return OldFolder(copy, stored).decisions_for(ours)
    state, journal = read_record(copy, stored)
    rulebooks.refuse_another_term(state.rulebook.rules, ours.rules, copy.folder)
    both = rulebooks.with_extensions(ours.state.rulebook, state.rulebook)
    for change in rulebooks.extension_changes(ours.state.rulebook, both):
        print(f"Only the copy's course.toml had {change}. Add it to yours, and grade again.")
    return list(journal.decisions.entries.values())
