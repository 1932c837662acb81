"""state.json: the uploads, and the rules that they are graded under. A second copy guards against loss."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from autograder.core.record import KeptUpload, StudentRecord
from autograder.core.roster import Roster
from autograder.core.rules import Rulebook
from autograder.files import OurFiles
from labcheck import LabError

FORMAT_VERSION = 4
STATE_FILES = ("state.json", "backup/state.json")


class State(BaseModel):
    format_version: int = FORMAT_VERSION
    rulebook: Rulebook
    students: list[StudentRecord] = []
    roster: Roster = Field(default_factory=Roster)
    ignored: list[tuple[str, str]] = []
    isolated: bool | None = None
    waiting: list[str] = []  # what `grade --accept` would change, as its last run listed it

    @property
    def uploads(self) -> list[KeptUpload]:
        return [upload for record in self.students for upload in record.uploads]


def stored_state(folder: Path) -> dict[str, Any] | None:
    """As it is stored, in any format. None for a folder that has never been graded into."""
    for name in STATE_FILES:
        if stored := _read(folder / name):
            return stored
    if any((folder / name).exists() for name in (*STATE_FILES, "grades.csv", "autograded")):
        raise LabError(
            f"{folder / STATE_FILES[0]} is missing or damaged, and it has no good copy. Nothing was changed. "
            "Put it back from your own backup, or grade all your downloads into a new folder with --out."
        )
    return None


def save_state(files: OurFiles, state: State) -> None:
    content = state.model_dump_json().encode()
    main, copy = (files.folder / name for name in STATE_FILES)
    if main.exists() and main.read_bytes() != content and not _read(main):
        print(f"{main} was damaged. It is restored from {copy}.", file=sys.stderr)
        files.claim(files.set_aside(main.name, "damaged"))
    for name in STATE_FILES:
        files.keep(name, content)


def _read(path: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise LabError(f"{path.parent} was written by a newer w2vlab. Update this one.")
        if stored["format_version"] == FORMAT_VERSION:
            State.model_validate(stored)
        return stored
    return None
