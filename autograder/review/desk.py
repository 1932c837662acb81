"""The server's grading folder. It stays open, so that a save costs the same in any size of class."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.grading.folder import GradingFolder
from autograder.grading.outputs import is_published
from autograder.store.workspace import Workspace
from w2vlab import LabError

_QUIET_SECONDS = 3  # without a request, before the slow files are written
_LOOKING_SECONDS = 600
_RECORD = ("state.json", "decisions.jsonl", "gradebook.db")


class _Wanted(Exception):
    """A TA needs the folder."""


class Desk:
    def __init__(self, path: Path) -> None:
        self._workspace = Workspace(path)
        self._folder: GradingFolder | None = None
        self._left_as: object = None
        self._turn, self._is_wanted = threading.Lock(), threading.Event()
        self._timer: threading.Timer | None = None
        self._looking: dict[str, tuple[str, str, float]] = {}

    @contextmanager
    def opened(self) -> Iterator[GradingFolder]:
        if self._timer:
            self._timer.cancel()
        self._is_wanted.set()
        try:
            with self._current() as folder:
                self._is_wanted.clear()
                yield folder
        finally:
            self._is_wanted.clear()
            if not is_published(self._workspace):
                self._timer = threading.Timer(_QUIET_SECONDS, self._publish)
                self._timer.daemon = True
                self._timer.start()

    def look_at(self, who: str, column: str, ticket: str) -> None:
        self._looking[who] = column, ticket, time.monotonic()

    def with_others(self, who: str, column: str) -> set[str]:
        """The tickets of the answers that other TAs have on their screens."""
        since = time.monotonic() - _LOOKING_SECONDS
        return {
            ticket
            for other, (part, ticket, when) in self._looking.items()
            if other != who and part == column and when > since
        }

    @contextmanager
    def _current(self) -> Iterator[GradingFolder]:
        """Read again if anything else has written to it, so that `grade` is seen and never undone."""
        with self._turn, self._workspace.locked():
            if not self._folder or self._left_as != self._stamps():
                self._folder, folder = None, GradingFolder(self._workspace)
                if folder.has_edits or not self._workspace.gradebook.exists():
                    folder.commit()
                self._folder = folder
            try:
                yield self._folder
            finally:
                self._left_as = self._stamps()
                if self._folder.is_half_stored:
                    self._folder = None

    def _stamps(self) -> object:
        paths = (self._workspace.folder / name for name in _RECORD)
        return [
            (s.st_ino, s.st_size, s.st_mtime_ns) for s in (p.stat() for p in paths if p.exists())
        ]

    def _publish(self) -> None:
        def pause() -> None:
            if self._is_wanted.is_set():
                raise _Wanted

        try:
            with suppress(_Wanted), self._current() as folder:
                pause()
                folder.publish(pause)
        except (LabError, OSError) as error:
            print(f"The output files could not be made: {error}", file=sys.stderr)
