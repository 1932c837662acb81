"""Decide whether today's rules and automatic marks take the place of the folder's."""

import getpass

from autograder.core.decisions import US
from autograder.core.marks import Result
from autograder.core.reasons import Concern
from autograder.core.record import Marking
from autograder.grading import gate, rulebooks
from autograder.grading.folder import GradingFolder
from autograder.store.ledger import Ledger
from autograder.store.state import State


def adopt(
    folder: GradingFolder, kept: State, proposed: State, markings: dict[str, Marking], accept: bool
) -> None:
    """Both states have the new download: `kept` under the folder's rules, `proposed` under today's."""
    old, today, decisions = folder.state.rulebook, proposed.rulebook, folder.journal.decisions
    # A TA's marks count too, where there is no file or it cannot be read.
    marked_before = {upload.id for upload in kept.uploads if upload.marking}
    by_hand = {student_id for student_id, row in folder.ledger.rows.items() if row.entry.manual}
    for upload in kept.uploads:
        if (new := markings.get(upload.id)) and upload.marking:
            _spare_from_retirement(new.result, upload.marking.result)
            upload.marking.class_doubts = new.class_doubts
        upload.marking = upload.marking or new
    for upload in proposed.uploads:
        upload.marking = markings.get(upload.id, upload.marking)
    before = Ledger(kept, decisions)
    moves = {
        student_id: move
        for student_id, move in gate.moves(before, Ledger(proposed, decisions)).items()
        if before.cases[student_id].upload_id in marked_before or student_id in by_hand
    }
    if moves and not accept:
        staying = {upload.id for student_id in moves for upload in before.cases[student_id].uploads}
        for upload in kept.uploads if today.marker_hash == old.marker_hash else ():
            if upload.id not in staying:
                upload.marking = markings.get(upload.id, upload.marking)
        kept.waiting = [*rulebooks.rule_changes(kept.rulebook, today), *gate.lines(moves)]
        folder.state = kept
    else:
        # An extension that this course.toml lacks may be missing only from this TA's copy of it.
        proposed.rulebook = today if accept else rulebooks.with_extensions(today, old)
        proposed.waiting = rulebooks.extension_changes(proposed.rulebook, today)
        folder.state = proposed
    applied = [] if folder.is_new else rulebooks.rule_changes(old, folder.state.rulebook)
    for change in ["taken from course.toml"] if folder.is_new else applied:
        folder.note_rules(change, getpass.getuser() if accept else US)
    folder.commit(why="; ".join(applied) or "marked again, or a new download or roster")
    moved = gate.lines(moves) if accept else []
    for title, lines in {
        "Applied to the folder's rules:": applied,
        "Final marks that have changed, as you accepted:": moved,
    }.items():
        if lines:
            print("\n  ".join([f"\n{title}", *lines]))


def _spare_from_retirement(new: Result, old: Result) -> None:
    """Work that was marked before its task was replaced is not doubted for that."""
    for column in new.marks.keys() & old.marks.keys():
        if not old.marks[column].has(Concern.RETIRED):
            mark = new.marks[column]
            mark.review = [reason for reason in mark.review if reason.concern != Concern.RETIRED]
