"""The journals: one decision a line. Each copy of the folder adds to its own, and reads them all."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.core.decisions import Decision, Decisions
from autograder.files import OurFiles, append, copy_name

LINE = TypeAdapter(Decision)


def journal_paths(folder: Path) -> list[Path]:
    """By any name, as each program that syncs has its own for a conflicted copy."""
    return sorted(filter(Path.is_file, [*folder.glob("*.jsonl"), *folder.glob("backup/*.jsonl")]))


class Journal:
    def __init__(self, files: OurFiles) -> None:
        self.files, own = files, f"decisions-{copy_name(files.folder)}.jsonl"
        self._saved = {own: set[str](), f"backup/{own}": set[str]()}
        self.own = tuple(self._saved)
        self._names = set(self.own)  # of the files that are journals
        self.older: dict[str, dict[str, Any]] = {}  # the lines of format 3, by their ids
        entries = []
        for path in journal_paths(files.folder):
            name = path.relative_to(files.folder).as_posix()
            # A line that a kill has cut short was never reported as saved.
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError, LookupError):
                    stored = json.loads(line)
                    entry = LINE.validate_python(
                        stored | {"id": stored["id"], "kind": stored["kind"]}
                    )
                    self._names.add(name)
                    if "old" in stored:
                        self.older[entry.id] = stored
                    else:
                        entries.append(entry)
                        self._saved.get(name, set()).add(entry.id)
        self.decisions = Decisions(entries)

    def save(self) -> None:
        """Ours takes in all the others, so that a conflicted copy can be thrown away."""
        for name, saved in self._saved.items():
            if lacking := [one for key, one in self.decisions.entries.items() if key not in saved]:
                append(path := self.files.claim(name), _lines(lacking))
                saved.update(entry.id for entry in lacking)
                with path.open("ab") as file:
                    os.fsync(file.fileno())

    def has_saved(self, entries: Iterable[Decision]) -> bool:
        ids = {entry.id for entry in entries}
        return any(ids <= saved for saved in self._saved.values())

    def rewrite(self, entries: list[Decision]) -> None:
        """Only to erase a student. Every journal in the folder then holds just these."""
        self.decisions, self.older = Decisions(entries), {}
        for name in self._names:
            self.files.keep(name, _lines(entries))
        self._saved = {name: set(self.decisions.entries) for name in self._saved}


def _lines(entries: list[Decision]) -> bytes:
    return b"".join(LINE.dump_json(entry, exclude_defaults=True) + b"\n" for entry in entries)
