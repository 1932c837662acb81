"""decisions.jsonl: one decision a line. It is only appended to, and so is its copy."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from autograder.core.decisions import Decision, Decisions
from autograder.store.state import write_for_good

_FILES = ("decisions.jsonl", "backup/decisions.jsonl")
_LINE = TypeAdapter(Decision)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.paths = [folder / name for name in _FILES]
        found = [list(_read(path)) for path in self.paths]
        self._written = [{entry.id for entry in entries} for entries in found]
        self.decisions = Decisions(
            entry for entries in sorted(found, key=len, reverse=True) for entry in entries
        )

    def save(self) -> None:
        """Append what each file lacks, which also mends a damaged one."""
        for path, written in zip(self.paths, self._written, strict=True):
            if lacking := [
                one for key, one in self.decisions.entries.items() if key not in written
            ]:
                _append(path, _lines(lacking))
                written.update(entry.id for entry in lacking)

    def has_saved(self, entry: Decision) -> bool:
        return any(entry.id in written for written in self._written)

    def erase(self, unwanted: Callable[[Decision], bool]) -> None:
        """The one exception: a student's data is erased for good."""
        kept = [entry for entry in self.decisions.entries.values() if not unwanted(entry)]
        if len(kept) < len(self.decisions.entries):
            for path in self.paths:
                write_for_good(path, _lines(kept))
            self.decisions = Decisions(kept)
            self._written = [set(self.decisions.entries) for _ in self.paths]


def _lines(entries: list[Decision]) -> bytes:
    return b"".join(_LINE.dump_json(entry, exclude_none=True) + b"\n" for entry in entries)


def _read(path: Path) -> Iterator[Decision]:
    """A line that a kill has cut short was never reported as saved."""
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValidationError):
            yield _LINE.validate_json(line)


def _append(path: Path, lines: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("a+b", buffering=0) as file:
        end = file.seek(0, os.SEEK_END)
        file.seek(max(end - 1, 0))
        if file.read(1) not in (b"", b"\n"):
            lines = b"\n" + lines
        try:
            while lines:
                lines = lines[file.write(lines) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(end)  # all of a save, or none of it
            raise
