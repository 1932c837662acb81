"""An open grading folder. Every change to it goes through `commit`."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.core.decisions import ABOUT_THE_ANSWER, US, Decision, Kind
from autograder.course.course import Course
from autograder.course.markers import marker_of
from autograder.export.returns import Returns
from autograder.grading import gate
from autograder.grading.batch import compare, illustrate
from autograder.grading.outputs import Outputs
from autograder.grading.rulebooks import rulebook_of
from autograder.store.cases import Case
from autograder.store.erasing import erase_students
from autograder.store.gradebook import write_gradebook
from autograder.store.gradebook_edits import edits_in, read_gradebook
from autograder.store.journal import Journal
from autograder.store.ledger import Ledger
from autograder.store.state import FORMAT_VERSION, State, save_state, stored_state
from autograder.store.workspace import Workspace
from autograder.upgrades import format_3
from autograder.upgrades.formats_1_and_2 import OldFolder
from labcheck import LabError

_STAY_IN_THEIR_ROWS = {*ABOUT_THE_ANSWER, Kind.SETTLED, Kind.HANDED_IN}


class NotWritten(LabError):
    """A write has failed, as on a full disk."""

    def __init__(self, folder: Path, error: Exception, is_kept: bool) -> None:
        self.is_kept = is_kept
        fate = (
            "The decisions are saved, but the files to upload are not"
            if is_kept
            else "Nothing was saved"
        )
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        super().__init__(f"Cannot write to {folder}: {cause}. {fate}. Mend that, and try again.")


@contextmanager
def opened(out: Path | Workspace, course: Course | None = None) -> Iterator["GradingFolder"]:
    """`course` gives its rules to a folder that has none: a new one, or one of format 1 or 2."""
    workspace = out if isinstance(out, Workspace) else Workspace(out)
    if not course and not stored_state(workspace.folder):
        raise LabError(f"Nothing has been graded in {out}. Run `make grade` first.")
    with workspace.locked():
        yield GradingFolder(workspace, course)


def needs_course(out: Path) -> bool:
    stored = stored_state(out)
    return stored is not None and stored["format_version"] < 3


def read_record(workspace: Workspace, stored: dict[str, Any]) -> tuple[State, Journal]:
    """With what older journals and nbgrader's tools have added. Nothing is written."""
    is_current = stored["format_version"] == FORMAT_VERSION
    state = State.model_validate(stored) if is_current else format_3.state_from(stored)
    journal = Journal(workspace.files)
    decisions = journal.decisions
    if journal.older.keys() - decisions.entries.keys():
        for entry in format_3.decisions_from(
            journal.older.values(), state, decisions.entries.keys()
        ):
            decisions.add(entry)
    contents = read_gradebook(workspace.gradebook, state.rulebook.rules.name)
    if not (decisions.entries or contents):
        raise LabError(
            f"The journal of {workspace.folder} (decisions-….jsonl) is missing or damaged, and has no good "
            "copy. Nothing was changed. Put it back from your own backup, or from another TA's copy."
        )
    for entry in list(edits_in(contents, Ledger(state, decisions))) if contents else ():
        decisions.add(entry)
    return state, journal


class GradingFolder:
    def __init__(self, workspace: Workspace, course: Course | None = None) -> None:
        self.workspace, self.path = workspace, workspace.folder
        workspace.files.read_lists()
        stored = stored_state(self.path)
        self.is_new, self.is_stale = stored is None, False  # stale: it is not what the disk has
        version = stored["format_version"] if stored else FORMAT_VERSION
        if stored and version >= 3:
            self.state, self.journal = read_record(workspace, stored)
        elif not course:
            raise LabError(
                f"{self.path} is from an older w2vlab. Open it with `make formgrader` first."
            )
        else:
            self.state, self.journal = State(rulebook=rulebook_of(course)), Journal(workspace.files)
        if stored and version < 3 and course:
            self._take_old_folder(OldFolder(workspace, stored), course)
        self._renew()
        if stored and not workspace.files.is_ours("state.json"):
            format_3.list_files(workspace.files, self.ledger, has_roster=version < 3)
        if version < FORMAT_VERSION:
            self.commit(self._finals_as_sent(), "the upgrade")

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.workspace, self.ledger)

    def writes(self, name: str) -> bool:
        """Whether a commit may change this file. The other journals are other copies'."""
        return name in ("state.json", "gradebook.db", *self.journal.own)

    def commit(
        self, entries: Collection[Decision] = (), why: str = "another copy, or the gradebook"
    ) -> None:
        """Whatever stops this, no decision is lost and no output is left that is out of date."""
        self.is_stale = True
        for entry in entries:
            self.journal.decisions.add(entry)
        try:
            if entries and all(one.upload and one.kind in _STAY_IN_THEIR_ROWS for one in entries):
                self._store_rows(self.ledger.renew({entry.upload for entry in entries}), why)
            else:
                self._store_all(why)
            cases = (self.ledger.people.by_key.get(entry.student) for entry in entries)
            # A TA is waiting, so the other files are made when they are asked for.
            self.outputs.write_marks({one.student_id for c in cases if c for one in c.group or [c]})
        except (LabError, OSError) as error:
            raise NotWritten(self.path, error, self.journal.has_saved(entries)) from None
        self.is_stale = False

    def accept(self, who: str) -> None:
        """Let all that a merge or a changed item has left waiting count."""
        if moved := gate.waiting(self.ledger):
            self.commit(
                gate.accepting(self.ledger, who), f"{who} accepted a merge or a changed item"
            )
            print("\n  ".join(["\nFinal marks that have changed, as you accepted:", *moved]))

    def note_rules(self, change: str, who: str = US) -> None:
        self.journal.decisions.add(Decision(Kind.RULES, change, who=who))

    def _renew(self) -> None:
        damaged = {
            one.id for one in self.state.uploads if self.workspace.is_damaged(one.submission)
        }
        self.ledger = Ledger(self.state, self.journal.decisions, damaged)

    def _store_rows(self, students: list[str], why: str) -> None:
        for student_id in students:
            self._note_total(self.ledger.cases[student_id], why)
        self.outputs.withdraw(students)
        self.journal.save()
        write_gradebook(self.workspace.files, self.ledger, students)

    def _store_all(self, why: str) -> None:
        self._renew()
        for case in self.ledger.everyone.values():
            self._note_total(case, self._note_uploads(case) or why)
        self.outputs.withdraw()
        self.journal.save()
        save_state(self.workspace.files, self.state)
        if self.journal.decisions.current_of(Kind.ERASED):
            erase_students(self.workspace, self.ledger, self.journal)
            self._renew()
        write_gradebook(self.workspace.files, self.ledger)

    def _note_uploads(self, case: Case) -> str:
        """Other copies learn from these entries what they lack. Returns a word on the last new one."""
        said = ""
        for upload in (one for one in case.uploads if self.ledger.people.owner[one.id] is case):
            entry = Decision(
                Kind.UPLOAD, upload.submission.file, student=case.key, upload=upload.id
            )
            entry = replace(entry, student_id=case.student_id)
            known = self.journal.decisions.on(replace(case.topic(Kind.UPLOAD), keys=(upload.id,)))
            if all(one.student_id != case.student_id for one in known):
                self.journal.decisions.add(entry.with_shared_id())
                said = "" if known else f"upload {upload.submission.file}"
        return said

    def _note_total(self, case: Case, why: str) -> None:
        decisions, topic, row = (
            self.journal.decisions,
            case.topic(Kind.TOTAL),
            self.ledger.rows.get(case.student_id),
        )
        outcome = row.outcome if row else "removed"
        if ({one.new for one in decisions.current(topic)} or {"missing"}) != {outcome}:
            entry = Decision(
                Kind.TOTAL, outcome, student=case.key, student_id=case.student_id, reason=why
            )
            decisions.add(decisions.following(topic, entry))

    def _finals_as_sent(self) -> list[Decision]:
        """Earlier formats did not record what was uploaded, so each student's last final mark is taken."""
        returns, reason, entries = Returns(self.ledger), "final when the folder was upgraded", []
        marks = {account: mark for account, (_, mark) in returns.finals.items()}
        for case in self.ledger.everyone.values():
            totals = [one.new for one in self.journal.decisions.on(case.topic(Kind.TOTAL))]
            account, finals = (
                returns.account(case.student_id),
                [one for one in totals if one[-1].isdigit()],
            )
            if mark := marks.get(account) or "".join(finals[-1:]):
                entry = Decision(
                    Kind.SENT, mark, student=case.key, student_id=case.student_id, part=account
                )
                entries.append(replace(entry, reason=reason).with_shared_id())
        return entries

    def _take_old_folder(self, old: OldFolder, course: Course) -> None:
        self.state, decisions = old.upgrade(
            rulebook_of(course), lambda ledger, results: compare(course, ledger, results)
        )
        with suppress(LabError):  # with stale references, the next `grade` draws them
            marker = marker_of(course)
            for upload in self.state.uploads:
                if upload.marking:
                    illustrate(self.workspace, marker, upload.submission, upload.marking.name)
        for decision in decisions:
            self.journal.decisions.add(decision)
        self.note_rules(f"taken from {course.file.name}, which gives the folder's totals")
