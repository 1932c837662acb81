"""An open grading folder. Every change to it goes through `commit` or `save`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.core.decisions import ABOUT_THE_ANSWER, FINAL, US, Decision, Decisions, Kind
from autograder.core.marks import Result
from autograder.core.reasons import Reason
from autograder.course.course import Course
from autograder.course.markers import marker_of
from autograder.export.returns_marks import Returned
from autograder.grading import outputs
from autograder.grading.batch import illustrate
from autograder.grading.rulebooks import rulebook_of
from autograder.marking.marker import class_doubts
from autograder.store.erasing import erase_students
from autograder.store.gradebook import write_gradebook
from autograder.store.gradebook_edits import edits_in, read_gradebook
from autograder.store.journal import Journal
from autograder.store.ledger import Ledger
from autograder.store.state import FORMAT_VERSION, State, save_state, stored_state
from autograder.store.upgrade import OldFolder
from autograder.store.workspace import Workspace
from w2vlab import LabError

_STAY_IN_THEIR_ROWS = {*ABOUT_THE_ANSWER, Kind.SETTLED, Kind.PASSED, Kind.HANDED_IN}


@contextmanager
def opened(out: Path, course: Course | None = None) -> Iterator["GradingFolder"]:
    """`course` gives its rules to a folder that has none: a new one, or one of an older format."""
    workspace = Workspace(out)
    if not course and not stored_state(out):
        raise LabError(f"Nothing has been graded in {out}. Run `make grade` first.")
    with workspace.locked():
        yield GradingFolder(workspace, course)


def needs_course(out: Path) -> bool:
    stored = stored_state(out)
    return stored is not None and stored["format_version"] < FORMAT_VERSION


class GradingFolder:
    def __init__(self, workspace: Workspace, course: Course | None = None) -> None:
        self.workspace, self.path = workspace, workspace.folder
        stored, self.journal = stored_state(self.path), Journal(self.path)
        self.is_new, self.has_edits = stored is None, False
        self.is_half_stored = False  # a save has failed, so this is not what the disk has
        self.answer_prints: dict[tuple[str, str], str] = {}  # kept for the formgrader: slow to find
        if stored and stored["format_version"] == FORMAT_VERSION:
            self.state = State.model_validate(stored)
            self._take_gradebook_edits()
        elif not course:
            raise LabError(
                f"{self.path} is from an older w2vlab. Open it with `make formgrader` first."
            )
        elif stored:
            self._upgrade(OldFolder(workspace, stored), course)
        else:
            self.state = State(rulebook=rulebook_of(course))
        self.ledger = Ledger(self.state, self.decisions)

    @property
    def decisions(self) -> Decisions:
        return self.journal.decisions

    def note_rules(self, change: str, who: str = US) -> None:
        self.decisions.add(Decision(Kind.RULES, "", new=change, who=who))

    def note_totals(self, why: str = "") -> None:
        """Bring the rows up to date, and enter each mark that differs from its last entry."""
        self.ledger = Ledger(self.state, self.decisions)
        for key in self.ledger.everyone:
            self._note_total(key, why)

    def commit(self, why: str = "") -> Returned:
        """Whatever stops this, no decision is lost and no output is left that is out of date."""
        self._store_all(why)
        return self.publish()

    def save(self, made: list[Decision], why: str) -> None:
        """As `commit`, for a TA who waits: the files that take long are left to `publish`."""
        self.is_half_stored = True
        if all(entry.upload and entry.kind in _STAY_IN_THEIR_ROWS for entry in made):
            students = self.ledger.renew({entry.upload for entry in made})
            for key in students:
                self._note_total(key, why)
            outputs.withdraw(self.workspace, self.ledger, students)
            self.journal.save()
            write_gradebook(self.workspace.gradebook, self.ledger, students)
            outputs.write_marks(self.workspace, self.ledger, students)
        else:
            self._store_all(why)
            outputs.write_marks(self.workspace, self.ledger, [entry.student for entry in made])
        self.is_half_stored = False

    def publish(self, pause: Callable[[], None] = lambda: None) -> Returned:
        """`pause` is called between students. It may raise, to stop the work."""
        return outputs.publish(self.workspace, self.ledger, pause)

    def _store_all(self, why: str) -> None:
        self.note_totals(why)
        outputs.withdraw(self.workspace, self.ledger)
        self.journal.save()
        save_state(self.path, self.state)
        if erase_students(self.workspace, self.state, self.journal):
            self.ledger = Ledger(self.state, self.decisions)
        write_gradebook(self.workspace.gradebook, self.ledger)

    def _note_total(self, key: str, why: str) -> None:
        case, row = self.ledger.everyone[key], self.ledger.rows.get(key)
        totals = [entry for entry in self.decisions.about(key) if entry.kind is Kind.TOTAL]
        old, new = totals[-1].new if totals else "missing", row.outcome if row else "removed"
        if new == old or self.ledger.is_erased(key):
            return
        if case.upload and (not totals or totals[-1].upload != case.upload_id):
            why = f"upload {case.upload.submission.file}"
        final = FINAL if row and row.is_final else ""
        self.decisions.add(Decision(Kind.TOTAL, key, case.upload_id, final, old, new, reason=why))

    def _take_gradebook_edits(self) -> None:
        contents = read_gradebook(self.workspace.gradebook, self.state.rulebook.rules.name)
        if not (self.decisions.entries or contents):
            raise LabError(
                f"{self.journal.paths[0]} is missing or damaged, and it has no good copy. Nothing was "
                "changed. Put it back from your own backup, or from another TA's copy of the folder."
            )
        edits = list(edits_in(contents, Ledger(self.state, self.decisions))) if contents else []
        if sum(map(self.decisions.add, edits)):
            self.has_edits = True
            self.note_totals("an entry in the gradebook")

    def _upgrade(self, old: OldFolder, course: Course) -> None:
        def compare(results: dict[str, Result]) -> dict[str, list[Reason]]:
            return class_doubts(course.tasks, results)

        self.state, decisions = old.upgrade(rulebook_of(course), compare)
        with suppress(LabError):  # with stale references, the next `grade` draws them
            marker = marker_of(course)
            for upload in (upload for record in self.state.students for upload in record.uploads):
                if upload.marking:
                    illustrate(self.workspace, marker, upload.submission, upload.marking.name)
        for decision in decisions:
            self.decisions.add(decision)
        self.note_rules(f"taken from {course.file.name}, which gives the folder's totals")
        self.commit()
