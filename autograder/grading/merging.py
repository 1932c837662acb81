"""Bring another TA's decisions into a grading folder. The copy is only read."""

from pathlib import Path
from typing import Any

from autograder.core.decisions import RECORDS, Decision
from autograder.core.rows import Row
from autograder.course.course import Course
from autograder.export.summary import print_summary
from autograder.grading import outputs, rulebooks
from autograder.grading.folder import opened
from autograder.store.gradebook_edits import edits_in, read_gradebook
from autograder.store.journal import Journal
from autograder.store.ledger import Ledger
from autograder.store.state import FORMAT_VERSION, State, stored_state
from autograder.store.upgrade import OldFolder
from autograder.store.workspace import Workspace
from w2vlab import LabError


def merge(copy: Path, out: Path, course: Course | None = None) -> list[Row]:
    """Only a folder of an older format needs `course`."""
    if not stored_state(out):
        raise LabError(
            f"Nothing has been graded in {out}. Name your own grading folder with --out."
        )
    stored = stored_state(copy) if copy.is_dir() else None
    if not stored:
        raise LabError(f"{copy} is not a grading folder. If it is a zip, unpack it first.")
    with opened(out, course) as folder:
        theirs = _decisions_in(Workspace(copy), stored, folder.ledger)
        new = [
            entry for entry in theirs if entry.kind not in RECORDS and folder.decisions.add(entry)
        ]
        returned = folder.commit(f"decisions from {copy.resolve().name}")
        ledger, rows = folder.ledger, list(folder.ledger.rows.values())
        print_summary(rows, outputs.warnings(ledger), returned, folder.path)
    disputes = sum(choice.is_dispute for row in rows for choice in row.choices)
    print(f"\nNew decisions: {len(new)}. Matters on which TAs differ, now in review: {disputes}.")
    here = {upload.id for case in ledger.everyone.values() for upload in case.uploads}
    if lacking := sorted(
        {
            e.student
            for e in theirs
            if e.upload and e.upload not in here and not ledger.is_erased(e.student)
        }
    ):
        print(
            f"The copy has uploads that this folder lacks, of {', '.join(lacking)}. Grade that download "
            "here too: the decisions on them are kept, and will then count."
        )
    return rows


def _decisions_in(copy: Workspace, stored: dict[str, Any], ours: Ledger) -> list[Decision]:
    if stored["format_version"] < FORMAT_VERSION:
        return OldFolder(copy, stored).decisions_for(ours.rules)
    state, decisions = State.model_validate(stored), Journal(copy.folder).decisions
    rulebooks.refuse_another_term(state.rulebook.rules, ours.rules, copy.folder)
    both = rulebooks.with_extensions(ours.state.rulebook, state.rulebook)
    for change in rulebooks.extension_changes(ours.state.rulebook, both):
        print(f"Only the copy's course.toml had {change}. Add it to yours, and grade again.")
    contents = read_gradebook(copy.gradebook, state.rulebook.rules.name)
    edits = edits_in(contents, Ledger(state, decisions)) if contents else ()
    return [*decisions.entries.values(), *edits]
