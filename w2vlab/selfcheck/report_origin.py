"""Whether the saved results belong to this student and this class, as far as reading can tell."""

import re
import zlib
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from w2vlab._support import downloads
from w2vlab.corpus import Corpus
from w2vlab.selfcheck.cells import Cell
from w2vlab.selfcheck.ids import StudentId
from w2vlab.selfcheck.report import Record

# A notebook that calls none of these is from a handout that asked for no id.
_ASKS_FOR_ID = re.compile(r"\bset_student\(|\bw2vlab\.(check_model|hand_in|load_corpus)\(")


class Mismatch(Enum):
    NO_ID = auto()
    OTHER_STUDENT = auto()
    OTHER_SEED = auto()
    OTHER_CLASS = auto()


@dataclass(frozen=True)
class Difference:
    kind: Mismatch
    detail: str = ""  # the other id, or the functions that differ


def origin_of(record: Record) -> dict[str, Any]:
    origin = record.get("origin")
    return origin if isinstance(origin, dict) else {}


def corpus_checksum(corpus: Corpus) -> int:
    return zlib.crc32(corpus.counts.astype("<i8").tobytes())


def downloaded_text8() -> Path | None:
    """Its file, if this computer has it already."""
    return downloads.cached(downloads.TEXT8)


def signer(record: Record) -> str | None:
    """The id in a result: "" if the line was left empty, None if there was no such line."""
    student = (origin_of(record) or record).get("student")
    return None if student is None else re.sub(r"[^A-Za-z0-9+-]", "?", str(student)[:500])


def code_of(record: Record) -> dict[str, str]:
    """The digests of the functions that were trained, or that passed the self-check."""
    code = (origin_of(record) or record).get("code")
    return {name: str(digest) for name, digest in code.items()} if isinstance(code, dict) else {}


def differences(
    cells: list[Cell], results: list[Record], student_id: str, written: set[str]
) -> list[Difference]:
    """`written` has the digests of the notebook's functions. An empty `student_id` fits any."""
    signers = {signer(record) for record in results}
    asked = any(_ASKS_FOR_ID.search(cell.source) for cell in cells if cell.kind == "code")
    if signers <= {None} and not asked:
        return []
    found = []
    if student_id and signers & {None, ""}:
        found.append(Difference(Mismatch.NO_ID))
    others = sorted(one for one in signers if one and not StudentId(one).is_within(student_id))
    if student_id and others:
        found.append(Difference(Mismatch.OTHER_STUDENT, ", ".join(others[:3])))
    if not all(_seed_fits(record) for record in results if origin_of(record)):
        found.append(Difference(Mismatch.OTHER_SEED))
    # One curve of this notebook's class is enough: the others may be trials of earlier versions.
    gone = [
        [name for name, digest in code_of(record).items() if digest not in written]
        for record in results
        if origin_of(record)
    ]
    if gone and all(gone):
        found.append(Difference(Mismatch.OTHER_CLASS, ", ".join(gone[-1][:5])[:200]))
    return found


def _seed_fits(record: Record) -> bool:
    asked, used = (origin_of(record).get(key) for key in ("seed_argument", "seed"))
    return isinstance(asked, int) and used == StudentId(signer(record) or "").seed(asked)
