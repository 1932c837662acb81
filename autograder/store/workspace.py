"""The grading folder on disk: whose it is, its lock, its uploads and its cache of results."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from autograder.core.marks import Illustration, Result
from autograder.core.submission import Submission
from w2vlab import LabError
from w2vlab.files import replacing
from w2vlab.selfcheck.cells import Cell, read_cells

_IGNORE_ALL = "# A w2vlab grading folder. It holds students' work and marks.\n*\n"
_HARMLESS = {".DS_Store", "Thumbs.db", "desktop.ini", ".lock"}
_LOCK_SECONDS = 3
_RESULT, _ILLUSTRATIONS = TypeAdapter(Result), TypeAdapter(list[Illustration])


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def result_name(submission: Submission, tests: str) -> str:
    """Differs whenever anything that is marked does."""
    marked = [submission.digest, submission.marked_as, sorted(submission.modules.items())]
    return f"{tests[:16]}/{hashlib.sha256(json.dumps(marked).encode()).hexdigest()}"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.store, self.cache = self.folder / "uploads", self.folder / "results"
        self.gradebook = self.folder / "gradebook.db"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._claim()
        lock = FileLock(self.folder / ".lock", timeout=_LOCK_SECONDS)
        try:
            lock.acquire()
        except Timeout:
            raise LabError(f"Another grading run is using {self.folder}. Wait for it.") from None
        try:
            yield
        finally:
            lock.release()

    def _claim(self) -> None:
        """We overwrite and delete files here, so the folder must be ours, or empty."""
        ignore = self.folder / ".gitignore"
        if ignore.is_file() and ignore.read_bytes().startswith(_IGNORE_ALL.encode()):
            return
        theirs = sorted(path.name for path in self.folder.glob("*") if path.name not in _HARMLESS)
        if theirs and not self._was_graded_into():
            raise LabError(
                f"{self.folder} is not a grading folder, and has files of its own "
                f"({', '.join(theirs[:5])}). Nothing was changed. Name a new or empty folder with --out."
            )
        before = ignore.read_text(encoding="utf-8") if ignore.exists() else ""
        write_text(ignore, _IGNORE_ALL + before)

    def _was_graded_into(self) -> bool:
        """For a copy that lacks the hidden files, and for the older formats."""
        signs = ("uploads", "state.json", "backup/state.json", "ignored.csv", "decisions.jsonl")
        return sum((self.folder / name).exists() for name in signs) >= 3

    def upload(self, submission: Submission) -> bytes:
        return self._stored(submission, submission.digest, ".ipynb")

    def modules(self, submission: Submission) -> dict[str, str]:
        stored = {n: self._stored(submission, one, ".py") for n, one in submission.modules.items()}
        return {name: text.decode("utf-8-sig", "replace") for name, text in stored.items()}

    def cells(self, submission: Submission) -> list[Cell]:
        content = self.upload(submission) if submission.digest else b""
        with suppress(LabError):
            return read_cells(content)
        return []

    def save_result(self, name: str, result: Result) -> None:
        (self.cache / f"{name}.illustrations").unlink(missing_ok=True)
        write_text(self.cache / f"{name}.json", _RESULT.dump_json(result).decode())

    def saved_result(self, name: str) -> Result | None:
        """None if there is none, or if it is damaged."""
        with suppress(OSError, ValidationError):
            return _RESULT.validate_json((self.cache / f"{name}.json").read_bytes())
        return None

    def save_illustrations(self, name: str, illustrations: list[Illustration]) -> None:
        write_text(
            self.cache / f"{name}.illustrations", _ILLUSTRATIONS.dump_json(illustrations).decode()
        )

    def saved_illustrations(self, name: str) -> list[Illustration] | None:
        with suppress(OSError, ValidationError):
            return _ILLUSTRATIONS.validate_json((self.cache / f"{name}.illustrations").read_bytes())
        return None

    def _stored(self, submission: Submission, digest: str, ending: str) -> bytes:
        path = self.store / f"{digest}{ending}"
        if path.exists() and hashlib.sha256(content := path.read_bytes()).hexdigest() == digest:
            return content
        raise LabError(
            f"{path}, handed in by {submission.student_id}, is missing or damaged. "
            "Grade the download that holds it again: that mends it, and no mark is lost."
        )
