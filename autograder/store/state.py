"""state.json: the uploads, and the rules that they are graded under. A second copy guards against loss."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from autograder.core.record import StudentRecord
from autograder.core.roster import Roster
from autograder.core.rules import Rulebook
from w2vlab import LabError
from w2vlab.files import replacing

FORMAT_VERSION = 3
_FILES = ("state.json", "backup/state.json")


class State(BaseModel):
    format_version: int = FORMAT_VERSION
    rulebook: Rulebook
    students: list[StudentRecord] = []
    roster: Roster = Field(default_factory=Roster)
    ignored: list[tuple[str, str]] = []
    isolated: bool | None = None
    waiting: list[str] = []  # what --accept would change, as the last run listed it


def stored_state(folder: Path) -> dict[str, Any] | None:
    """As it is stored, in any format. None for a folder that has never been graded into."""
    main, copy = (folder / name for name in _FILES)
    for path in (main, copy):
        if stored := _read(path):
            return stored
    if any((folder / name).exists() for name in (*_FILES, "grades.csv", "autograded")):
        raise LabError(
            f"{main} is missing or damaged, and it has no good copy. Nothing was changed. Put it "
            "back from your own backup, or grade all your downloads into a new folder with --out."
        )
    return None


def save_state(folder: Path, state: State) -> None:
    content = state.model_dump_json().encode()
    main, copy = (folder / name for name in _FILES)
    if copy.exists() and not (main.exists() and main.read_bytes() == content) and not _read(main):
        print(f"{main} was missing or damaged. It is restored from {copy}.", file=sys.stderr)
        set_aside(main)
    for path in (main, copy):
        if not path.exists() or path.read_bytes() != content:
            write_for_good(path, content)


def write_for_good(path: Path, content: bytes) -> None:
    """On the disk before it takes the old file's place, so that a power cut leaves one of them."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def set_aside(path: Path) -> None:
    """A damaged file is kept: somebody may still get something out of it."""
    if path.exists():
        path.rename(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))


def _read(path: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise LabError(f"{path.parent} was written by a newer w2vlab. Update this one.")
        if stored["format_version"] == FORMAT_VERSION:
            State.model_validate(stored)
        return stored
    return None
