"""What goes back to the LMS: marks.csv and feedback.zip, for the rows that are final."""

import hashlib
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.core.roster import Roster, Student
from autograder.core.rows import Row
from autograder.core.rules import Rules
from autograder.core.submission import LmsKey
from autograder.export.returns_marks import MARKS, Address, Published, Returned, marks_file
from autograder.intake.lms.base import Lms
from w2vlab import LabError
from w2vlab.files import replacing

_ZIP_OVERHEAD = 200  # bytes for each file, besides its name and its content
_NOT_FINAL = {
    "review": "in review",
    "unreadable": "the upload is unreadable",
    "missing": "nothing was handed in",
}


def write_returns(
    folder: Path,
    rows: list[Row],
    roster: Roster,
    rules: Rules,
    lms: Lms,
    feedback: Callable[[Row, str], bytes],
    last_zips: Path | None = None,
    earlier: Callable[[str], Published] = lambda student_id: Published(),
) -> Returned:
    """`feedback` takes the ending ".html" or ".ipynb". Those in `last_zips` may serve again."""
    returned = Returned(lms.title)

    def content(row: Row) -> bytes:
        return feedback(row, lms.feedback_ending)

    try:
        (folder / MARKS).unlink(missing_ok=True)  # so that no failure leaves old marks to upload
        final = _addresses(rows, roster, lms, returned)
        if marks := marks_file(final, roster, rules, lms, returned, earlier):
            with replacing(folder / MARKS) as scratch:
                scratch.write_bytes(marks)
            returned.files.append(MARKS)
            returned.steps += lms.marks_steps
        if paths := _feedback_paths(final, lms, returned):
            zips = _split(paths, content, rules.zip_mb * 1e6)
            for number, (digest, held) in enumerate(zips, 1):
                name = "feedback.zip" if len(zips) == 1 else f"feedback-{number}.zip"
                _write_zip(folder / name, digest, held, content, last_zips)
                returned.files.append(name)
            returned.steps += lms.feedback_steps
            if len(zips) > 1:
                returned.steps.append(f"The feedback is in {len(zips)} zips. Do that for each.")
    except PermissionError as error:
        raise LabError(f"Cannot write {error.filename}. Close it, and run this again.") from None
    finally:
        for path in feedback_zips(folder):
            if path.name not in returned.files:
                path.unlink()
    if lms.late_policy and any(address.row.late_penalty for address in final):
        returned.warnings.append(
            f"The marks already have the late penalty taken off. If {lms.title} has one too "
            f"({lms.late_policy}), switch it off, or lateness counts twice."
        )
    return returned


def feedback_zips(folder: Path) -> list[Path]:
    """Only those that we name. A TA's own copy beside them is not ours to remove."""
    return [
        path for path in folder.glob("*.zip") if re.fullmatch(r"feedback(-\d{1,4})?", path.stem)
    ]


def _split(
    paths: dict[str, Row], content: Callable[[Row], bytes], most: float
) -> list[tuple[bytes, dict[str, Row]]]:
    """For each zip, a digest and its files. They are measured before packing, so it stays smaller."""
    zips, room = [], 0.0
    for path, row in paths.items():
        data = content(row)
        size = len(data) + 2 * len(path.encode()) + _ZIP_OVERHEAD
        if size > room:
            zips.append((hashlib.sha256(), dict[str, Row]()))
            room = most
        room -= size
        digest, held = zips[-1]
        digest.update(path.encode() + hashlib.sha256(data).digest())
        held[path] = row
    return [(digest.hexdigest().encode(), held) for digest, held in zips]


def _write_zip(
    file: Path,
    digest: bytes,
    paths: dict[str, Row],
    content: Callable[[Row], bytes],
    last_zips: Path | None,
) -> None:
    """Packing is most of a rerun's time, so a zip whose comment shows the same content stays."""
    if _comment(file) == digest:
        return
    if last_zips and _comment(last_zips / file.name) == digest:
        file.parent.mkdir(exist_ok=True)
        (last_zips / file.name).replace(file)
        return
    with (
        replacing(file) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.comment = digest
        for path, row in paths.items():
            archive.writestr(path, content(row))


def _comment(archive: Path) -> bytes:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(archive) as opened:
        return opened.comment
    return b""


def _addresses(rows: list[Row], roster: Roster, lms: Lms, returned: Returned) -> list[Address]:
    """The final rows that lead to one person each, whom no other final row leads to."""
    numbers = {student: number for number, student in roster.lms_numbers.items()}
    # In a group assignment, a file under a participant's number would reach some group.
    by_group = any(row.submission.lms and row.submission.lms.group for row in rows)
    found = []
    for row in rows:
        submission = row.submission
        if row.status == "excused" and not lms.excused:
            why = f"excused, which {lms.title} cannot import: {lms.how_to_excuse}"
            returned.left_out.append((submission.student_id, why))
            continue
        if row.status not in ("graded", "excused"):
            returned.left_out.append(
                (submission.student_id, _NOT_FINAL.get(row.status, row.status))
            )
            continue
        key = lms.key(submission)
        if key and key.group:
            found.append(Address(row, key, roster.find(submission.student_id)))
            continue
        filed = roster.with_key(key) if key else None
        listed = roster.entry(replace(submission, lms=key)) or filed
        number = (
            numbers.get(listed.student_id, "") if listed and roster.system == lms.system else ""
        )
        if (filed and filed is not listed) or (
            key and key.user.isdigit() and number not in ("", key.user)
        ):
            why = f"{lms.title} and the roster differ on whose upload it is"
            returned.left_out.append((submission.student_id, why))
            continue
        if number and not (key and key.user) and not by_group:
            key = LmsKey(lms.system, number)
        found.append(Address(row, key, listed))

    def claims(address: Address) -> list[tuple[str, str]]:
        user = address.key.user if address.key and not address.key.group else ""
        entry = address.listed.student_id if address.listed else ""
        return [claim for claim in (("user", user), ("entry", entry)) if claim[1]]

    counts = Counter(claim for address in found for claim in claims(address))
    alone = []
    for address in found:
        if any(counts[claim] > 1 for claim in claims(address)):
            returned.left_out.append((address.student_id, "another row is the same person's"))
        else:
            alone.append(address)
    return alone


def _feedback_paths(final: list[Address], lms: Lms, returned: Returned) -> dict[str, Row]:
    paths = {}
    for address in (one for one in final if one.row.status == "graded"):
        row, key = address.row, address.key
        if path := lms.feedback_path(key, Student(row.student_id, row.submission.name)):
            paths[path] = row.for_the_group() if key and key.group and row.group else row
        else:
            why = f"no feedback file: they have no upload that {lms.title} named. Send it yourself"
            returned.left_out.append((row.student_id, why))
    return paths
