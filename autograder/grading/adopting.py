"""Decide whether today's rules and marks take the place of the folder's. Nothing final moves unasked."""

import getpass
from dataclasses import dataclass

from autograder.core.decisions import US
from autograder.core.marks import Result
from autograder.core.reasons import Concern
from autograder.core.record import KeptUpload, Marking
from autograder.grading import rulebooks
from autograder.grading.folder import GradingFolder
from autograder.store.cases import Case
from autograder.store.ledger import Ledger
from autograder.store.state import State

_HOW_TO_ACCEPT = "To apply this, run the same command with --accept (ACCEPT=1 with make)."


@dataclass
class Adoption:
    applied: list[str]
    moved: list[str]
    waiting: list[str]

    @property
    def why(self) -> str:
        """For the history of a mark that has moved."""
        return "; ".join(self.applied) or "marked again, or a new download or roster"

    def print(self) -> None:
        for title, lines in {
            "Applied to the folder's rules:": self.applied,
            "Final marks that have changed, as you accepted:": self.moved,
            f"NOT applied, because final marks would change. {_HOW_TO_ACCEPT}": self.waiting,
        }.items():
            if lines:
                print("\n  ".join([f"\n{title}", *lines]))


def adopt(
    folder: GradingFolder, kept: State, proposed: State, markings: dict[str, Marking], accept: bool
) -> Adoption:
    """Both states have the new download: `kept` under the folder's rules, `proposed` under today's."""
    old, today, marked_before = folder.state.rulebook, proposed.rulebook, set[str]()
    for upload in _uploads(kept):
        new = markings.get(upload.id)
        if new and upload.marking:
            _spare_from_retirement(new.result, upload.marking.result)
        if upload.marking:
            marked_before.add(upload.id)
            upload.marking.class_doubts = new.class_doubts if new else upload.marking.class_doubts
        else:
            upload.marking = new
    for upload in _uploads(proposed):
        upload.marking = markings.get(upload.id, upload.marking)
    before, after = Ledger(kept, folder.decisions), Ledger(proposed, folder.decisions)
    final = [
        key for key, case in before.cases.items() if _was_marked(case, marked_before, folder.ledger)
    ]
    moves = rulebooks.moves(before, after, final)
    if moves and not accept:
        staying = {upload.id for key in moves for upload in before.cases[key].uploads}
        for upload in _uploads(kept) if today.tests == old.tests else ():
            if upload.id not in staying:
                upload.marking = markings.get(upload.id, upload.marking)
        kept.waiting = [*rulebooks.rule_changes(kept.rulebook, today), *moves.values()]
        folder.state = kept
    else:
        # An extension that this course.toml lacks may be missing only from this TA's copy of it.
        proposed.rulebook = today if accept else rulebooks.with_extensions(today, old)
        proposed.waiting = rulebooks.extension_changes(proposed.rulebook, today)
        folder.state = proposed
    applied = [] if folder.is_new else rulebooks.rule_changes(old, folder.state.rulebook)
    for change in applied or (["taken from course.toml"] if folder.is_new else []):
        folder.note_rules(change, getpass.getuser() if accept else US)
    return Adoption(applied, list(moves.values()) if accept else [], folder.state.waiting)


def _spare_from_retirement(new: Result, old: Result) -> None:
    """Work that was marked before its task was replaced is not doubted for that."""
    for column in new.marks.keys() & old.marks.keys():
        if not old.marks[column].has(Concern.RETIRED):
            mark = new.marks[column]
            mark.review = [reason for reason in mark.review if reason.concern != Concern.RETIRED]


def _was_marked(case: Case, marked_before: set[str], earlier: Ledger) -> bool:
    """A TA's marks count too, where there is no file or it cannot be read."""
    by_hand = case.student_id in earlier.rows and earlier.rows[case.student_id].entry.manual
    return case.upload_id in marked_before or bool(by_hand)


def _uploads(state: State) -> list[KeptUpload]:
    return [upload for record in state.students for upload in record.uploads]
