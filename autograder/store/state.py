"""state.json: who handed in what, and what TAs have decided. A second copy guards against loss."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from autograder.core.record import StudentRecord
from autograder.core.submission import Submission
from autograder.store.upgrade import upgraded_state
from w2vlab import LabError
from w2vlab.files import replacing

FORMAT_VERSION = 3
_FILES = ("state.json", "backup/state.json")


class State(BaseModel):
    format_version: int
    lab: str
    tests: str  # the fingerprint of the tests that made the current results
    submissions: list[Submission]
    ignored: list[tuple[str, str]]
    records: dict[str, StudentRecord] = Field(alias="dockets")
    roster_digest: str = ""
    isolated: bool | None = None


def load_state(folder: Path) -> State | None:
    """None for a folder that has never been graded into."""
    main, copy = (folder / name for name in _FILES)
    if state := _read(main):
        return state
    if state := _read(copy):
        print(f"{main} was missing or damaged. It is restored from {copy}.", file=sys.stderr)
        set_aside(main)
        save_state(folder, state)
        return state
    if any((folder / name).exists() for name in (*_FILES, "grades.csv", "autograded")):
        raise LabError(
            f"{main} is missing or damaged, and it has no good copy. Nothing was changed. Put it "
            "back from your own backup, or grade all your downloads into a new folder with --out."
        )
    return None


def save_state(folder: Path, state: State) -> None:
    content = state.model_dump_json(indent=1, by_alias=True).encode()
    for name in _FILES:
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)


def set_aside(path: Path) -> None:
    """A damaged file is kept: somebody may still get something out of it."""
    if path.exists():
        path.rename(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))


def _read(path: Path) -> State | None:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        saved = json.loads(path.read_bytes())
        if saved["format_version"] > FORMAT_VERSION:
            raise LabError(f"{path.parent} was written by a newer w2vlab. Update this one.")
        return State.model_validate(upgraded_state(saved))
    return None
