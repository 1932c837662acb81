"""The output folder of a grading run. Every write is atomic, so a run can be killed at any time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from autograder.core.marks import RESULT, Result
from autograder.core.submission import Submission
from w2vlab import LabError
from w2vlab._support.files import replacing
from w2vlab._support.saved import Cell, read_cells

FORMAT_VERSION = 1


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


class _State(BaseModel):
    format_version: int
    lab: str
    tests: str
    submissions: list[Submission]
    ignored: list[tuple[str, str]]


class Workspace:
    def __init__(self, folder: Path, lab: str) -> None:
        self.folder, self.lab = folder.resolve(), lab
        self.store, self.state_file = self.folder / "uploads", self.folder / "state.json"
        self.submissions: list[Submission] = []
        self.ignored: list[tuple[str, str]] = []
        self.tests = ""  # the fingerprint of the tests that made the current results

    @contextmanager
    def opened(self) -> Iterator["Workspace"]:
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise LabError(f"Another grading run is using {self.folder}. Wait for it.") from None
        try:
            if self.state_file.exists():
                self._load(_State.model_validate_json(self.state_file.read_bytes()))
            yield self
        finally:
            lock.release()

    def _load(self, state: _State) -> None:
        if state.format_version != FORMAT_VERSION:
            raise LabError(f"{self.folder} was written by a newer w2vlab. Update this one.")
        if state.lab != self.lab:
            raise LabError(
                f"{self.folder} holds the marks of {state.lab}, but course.toml says "
                f"{self.lab}. Choose another output folder."
            )
        self.submissions, self.ignored, self.tests = state.submissions, state.ignored, state.tests

    def save(self) -> None:
        state = _State(format_version=FORMAT_VERSION, **vars(self))
        write_text(self.state_file, state.model_dump_json(indent=1))

    def upload(self, digest: str) -> bytes:
        return (self.store / f"{digest}.ipynb").read_bytes()

    def cells(self, submission: Submission) -> list[Cell]:
        try:
            return read_cells(self.upload(submission.digest)) if submission.digest else []
        except LabError:
            return []

    def result_file(self, digest: str) -> Path:
        return self.folder / "results" / self.tests[:16] / f"{digest}.json"

    def save_result(self, digest: str, result: Result) -> None:
        write_text(self.result_file(digest), RESULT.dump_json(result).decode())

    def result(self, submission: Submission) -> Result:
        if not submission.digest:
            return Result(unreadable=submission.problem)
        if not (path := self.result_file(submission.digest)).exists():
            raise LabError("The last grading run did not finish. Run it again first.")
        return Result.from_dict(json.loads(path.read_text(encoding="utf-8")))
