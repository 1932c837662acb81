"""The grading folder on disk: whose it is, its locks, its uploads and its cache of results."""

import functools
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from autograder.core.marks import Illustration, Result
from autograder.core.record import KeptUpload
from autograder.core.submission import Submission
from autograder.files import HOME, OurFiles
from labcheck import LabError
from labcheck.cells import Cell, read_cells

_IGNORE_ALL = b"# A w2vlab grading folder. It holds students' work and marks.\n*\n"
_HARMLESS = {".DS_Store", "Thumbs.db", "desktop.ini", ".lock", HOME}
_LOCK_SECONDS = 3
_RESULT, _ILLUSTRATIONS = TypeAdapter(Result), TypeAdapter(list[Illustration])


class Busy(LabError):
    """Another command has the lock."""


def result_name(submission: Submission, marker_hash: str) -> str:
    """Differs whenever anything that is marked does."""
    marked = [submission.digest, submission.marked_as, sorted(submission.modules.items())]
    return f"{marker_hash[:16]}/{hashlib.sha256(json.dumps(marked).encode()).hexdigest()}"


def stored_names(upload: KeptUpload) -> list[str]:
    """The upload's own files, and those of its result."""
    ends = (".json", ".illustrations") if upload.marking else ()
    return [
        *_handed_in(upload.submission),
        *(f"results/{upload.marking.name}{end}" for end in ends if upload.marking),
    ]


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder, self.files = folder.resolve(), OurFiles(folder)
        self.store, self.gradebook = self.folder / "uploads", self.folder / "gradebook.db"
        self._locks = {name: FileLock(self.folder / HOME / name) for name in ("record", "marking")}

    @contextmanager
    def locked(self, what: str = "record", seconds: float = _LOCK_SECONDS) -> Iterator[None]:
        """`grade` has "marking" for its whole run, and "record" only while it reads or writes that."""
        self._claim()
        try:
            self._locks[what].acquire(timeout=seconds)
        except Timeout:
            raise Busy(f"Another grading run is using {self.folder}. Wait for it.") from None
        try:
            yield
        finally:
            self._locks[what].release()

    def _claim(self) -> None:
        """Refuse a folder that has files and is no grading folder."""
        ignore = self.folder / ".gitignore"
        if ignore.is_file() and ignore.read_bytes().startswith(_IGNORE_ALL.splitlines()[0]):
            return
        theirs = sorted(path.name for path in self.folder.glob("*") if path.name not in _HARMLESS)
        if theirs and not {"state.json", "uploads"} <= set(theirs):
            raise LabError(
                f"{self.folder} is not a grading folder, and has files of its own "
                f"({', '.join(theirs[:5])}). Nothing was changed. Name a new or empty folder with --out."
            )
        self.files.keep(
            ".gitignore", _IGNORE_ALL + (ignore.read_bytes() if ignore.exists() else b"")
        )

    def keep_upload(self, path: Path, content: bytes) -> None:
        self.files.keep(f"uploads/{path.name}", content)

    def is_damaged(self, submission: Submission) -> bool:
        """Whether one of its files is missing, or is not what was handed in."""
        try:
            stamps = {
                self.folder / name: (self.folder / name).stat() for name in _handed_in(submission)
            }
        except OSError:
            return True
        return not all(_is_whole(path, s.st_size, s.st_ctime_ns) for path, s in stamps.items())

    def upload(self, submission: Submission) -> bytes:
        if not submission.digest or self.is_damaged(submission):
            raise LabError(
                f"The stored upload of {submission.student_id} is missing or damaged. "
                "Grade the download that holds it again: that mends it, and no mark is lost."
            )
        return (self.store / f"{submission.digest}.ipynb").read_bytes()

    def modules(self, submission: Submission) -> dict[str, str]:
        stored = {name: self.store / f"{digest}.py" for name, digest in submission.modules.items()}
        return {name: path.read_text("utf-8-sig", "replace") for name, path in stored.items()}

    def cells(self, submission: Submission) -> list[Cell]:
        """Empty if there is no upload that can be read. Its row says why."""
        with suppress(LabError):
            return read_cells(self.upload(submission))
        return []

    def save_result(self, name: str, result: Result) -> None:
        self.files.remove(f"results/{name}.illustrations")
        self.files.keep(f"results/{name}.json", _RESULT.dump_json(result))

    def saved_result(self, name: str) -> Result | None:
        """None if there is none, or if it is damaged."""
        with suppress(OSError, ValidationError):
            return _RESULT.validate_json((self.folder / f"results/{name}.json").read_bytes())
        return None

    def save_illustrations(self, name: str, illustrations: list[Illustration]) -> None:
        self.files.keep(f"results/{name}.illustrations", _ILLUSTRATIONS.dump_json(illustrations))

    def saved_illustrations(self, name: str) -> list[Illustration] | None:
        with suppress(OSError, ValidationError):
            return _ILLUSTRATIONS.validate_json(
                (self.folder / f"results/{name}.illustrations").read_bytes()
            )
        return None


def _handed_in(submission: Submission) -> list[str]:
    notebook = [f"uploads/{submission.digest}.ipynb"] if submission.digest else []
    return [*notebook, *(f"uploads/{digest}.py" for digest in submission.modules.values())]


@functools.lru_cache(10_000)
def _is_whole(path: Path, *stamp: int) -> bool:
    return hashlib.sha256(path.read_bytes()).hexdigest() == path.stem
