"""The output folder of a grading run. Every write is atomic, so a run can be killed at any time."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from autograder.core.marks import Illustration, Result
from autograder.core.record import StudentRecord
from autograder.core.submission import Progress, Submission
from autograder.store.state import FORMAT_VERSION, State, load_state, save_state
from autograder.store.upgrade import upgraded_result
from w2vlab import LabError
from w2vlab.files import replacing
from w2vlab.selfcheck.cells import Cell, read_cells
from w2vlab.selfcheck.ids import KnownIds

_ILLUSTRATIONS = TypeAdapter(list[Illustration])
_RESULT = TypeAdapter(Result)
_DAMAGED = (OSError, ValueError, TypeError, LookupError, AttributeError)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def result_name(submission: Submission) -> str:
    """Differs whenever anything that is marked does."""
    marked = [submission.digest, submission.student_id, sorted(submission.modules.items())]
    return hashlib.sha256(json.dumps(marked).encode()).hexdigest()


class Workspace:
    def __init__(self, folder: Path, lab: str) -> None:
        self.folder, self.lab = folder.resolve(), lab
        self.store, self.state_file = self.folder / "uploads", self.folder / "state.json"
        self.roster_file = self.folder / "roster.csv"
        self.submissions: list[Submission] = []
        self.records = defaultdict[str, StudentRecord](StudentRecord)
        self.ignored: list[tuple[str, str]] = []
        self.isolated: bool | None = None
        self.format_version, self.tests, self.roster_digest = FORMAT_VERSION, "", ""

    @contextmanager
    def opened(self) -> Iterator["Workspace"]:
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise LabError(f"Another grading run is using {self.folder}. Wait for it.") from None
        try:
            if state := load_state(self.folder):
                if state.lab != self.lab:
                    raise LabError(
                        f"{self.folder} holds the marks of {state.lab}, but course.toml says "
                        f"{self.lab}. Choose another output folder."
                    )
                self._take(state)
            yield self
        finally:
            lock.release()

    def _take(self, state: State) -> None:
        self.format_version, self.tests = state.format_version, state.tests
        self.submissions, self.ignored = state.submissions, state.ignored
        self.records = defaultdict(StudentRecord, state.records)
        self.roster_digest, self.isolated = state.roster_digest, state.isolated

    def save(self) -> None:
        state = State(
            format_version=self.format_version,
            lab=self.lab,
            tests=self.tests,
            submissions=self.submissions,
            ignored=self.ignored,
            dockets=self.records,
            roster_digest=self.roster_digest,
            isolated=self.isolated,
        )
        save_state(self.folder, state)

    def find(self, student_id: str) -> Submission:
        by_id = {submission.student_id: submission for submission in self.submissions}
        if known := KnownIds(by_id).meant_by(student_id):
            return by_id[known]
        raise LabError(f"No student in {self.folder} has the id {student_id}.")

    def note_isolation(self, isolated: bool, marked: list[Submission]) -> None:
        """The class counts as isolated only while every result that it has was made so."""
        names = set(map(result_name, marked))
        all_anew = all(result_name(one) in names for one in self.submissions if one.digest)
        self.isolated = isolated and (all_anew or self.isolated is not False)

    def progress(self, tests: str) -> dict[str, Progress]:
        """What is known of each upload already, by digest."""
        known = self.submissions if tests == self.tests else []
        return {one.digest: one.progress for one in known if one.progress is not None}

    def upload(self, digest: str) -> bytes:
        return self._stored(digest, ".ipynb")

    def modules(self, submission: Submission) -> dict[str, str]:
        stored = {name: self._stored(one, ".py") for name, one in submission.modules.items()}
        return {name: text.decode("utf-8-sig", "replace") for name, text in stored.items()}

    def cells(self, submission: Submission) -> list[Cell]:
        content = self.upload(submission.digest) if submission.digest else b""
        with suppress(LabError):
            return read_cells(content)
        return []

    def result_file(self, digest: str) -> Path:
        return self.folder / "results" / self.tests[:16] / f"{digest}.json"

    def save_result(self, digest: str, result: Result) -> None:
        self.result_file(digest).with_suffix(".illustrations").unlink(missing_ok=True)
        write_text(self.result_file(digest), _RESULT.dump_json(result).decode())

    def cached(self, submission: Submission) -> Result | None:
        """None if it has not been marked, or if the cache is damaged."""
        if not submission.digest:
            return Result(unreadable=submission.problem)
        return self.saved_result(self.records[submission.student_id].result)

    def saved_result(self, name: str) -> Result | None:
        with suppress(*_DAMAGED):
            return _RESULT.validate_python(
                upgraded_result(json.loads(self.result_file(name).read_bytes()))
            )
        return None

    def result(self, submission: Submission) -> Result:
        if result := self.cached(submission):
            return result
        raise LabError(
            f"{self._result_of(submission)} is missing or damaged, as after a run that did not "
            "finish. Run the same `grade` command again: it makes that file anew."
        )

    def illustrations(
        self, submission: Submission, make: Callable[[], list[Illustration]]
    ) -> list[Illustration]:
        """Cached, because figures are slow to draw."""
        if not submission.digest:
            return []
        path = self._result_of(submission).with_suffix(".illustrations")
        with suppress(*_DAMAGED):
            return _ILLUSTRATIONS.validate_json(path.read_bytes())
        write_text(path, _ILLUSTRATIONS.dump_json(illustrations := make()).decode())
        return illustrations

    def _result_of(self, submission: Submission) -> Path:
        return self.result_file(self.records[submission.student_id].result)

    def _stored(self, digest: str, ending: str) -> bytes:
        path = self.store / f"{digest}{ending}"
        if path.exists() and hashlib.sha256(content := path.read_bytes()).hexdigest() == digest:
            return content
        owners = [
            s.student_id for s in self.submissions if digest in (s.digest, *s.modules.values())
        ]
        raise LabError(
            f"{path}, handed in by {', '.join(owners) or 'a student'}, is missing or damaged. "
            "Grade the download that holds it again: that mends it, and no mark is lost."
        )
