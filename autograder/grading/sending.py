"""Record what the LMS holds, once a TA has uploaded the marks or taken some back."""

import getpass
from pathlib import Path

from autograder.core.decisions import Decision
from autograder.export.returns import Returns
from autograder.grading.folder import opened
from autograder.grading.outputs import MARKS
from autograder.grading.summary import finish
from labcheck import LabError


def sent_entries(returns: Returns, who: str, taken_back: bool) -> list[Decision]:
    changes = (change for change in returns.changes() if bool(change.now) != taken_back)
    return [returns.sent(change.account, change.now, who) for change in changes]


def record_sent(out: Path, taken_back: bool = False) -> None:
    with opened(out) as folder:
        returns, path = Returns(folder.ledger), folder.path / MARKS
        if not (taken_back or returns.file.content):
            raise LabError(
                f"No mark can go back yet, so there is no {path}. The class page says why."
            )
        if not (taken_back or (path.exists() and path.read_bytes() == returns.file.content)):
            folder.commit()
            folder.outputs.publish()
            raise LabError(
                f"Marks have changed since {path} was written, so nothing was recorded. "
                "It is up to date now: upload it, and run this again."
            )
        folder.commit(entries := sent_entries(returns, getpass.getuser(), taken_back))
        print(f"Recorded as {'taken back' if taken_back else 'uploaded'}: {len(entries)} marks.")
        finish(folder)
