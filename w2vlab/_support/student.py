"""Whose notebook this is. Once that is set, every run is seeded from the id and signed with it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from w2vlab import LabError

_SEEDS = 1 << 31
_current: str | None = None  # None in the lessons; "" while the assignment's line is left empty


def set_student(student_id: str) -> int:
    """Seed every later `train` from this id, and save the id with its results. Gives the seed."""
    global _current
    _current = checked_id(student_id)
    if _current:
        print(f"This notebook belongs to student {_current}.")
    else:
        print("No student id yet. Type it between the quotes before you train.")
    return seed_of(_current)


def current_student() -> str | None:
    return _current


@contextmanager
def as_student(student_id: str | None) -> Iterator[None]:
    global _current
    before, _current = _current, student_id
    try:
        yield
    finally:
        _current = before


def checked_id(student_id: object) -> str:
    """The id as a file's name can hold it. A Chinese keyboard may type full-width digits."""
    text = unicodedata.normalize("NFKC", str(student_id)).strip()
    if text and not (
        re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9-]{0,63}", text) and re.search(r"\d", text)
    ):
        raise LabError('A student id is letters and digits between quotes, such as "111000001".')
    return text


def same_student(one: str, other: str) -> bool:
    """An LMS or a spreadsheet may change the case, or drop leading zeros or a prefix (`0099-`)."""
    shorter, longer = sorted((one.casefold(), other.casefold()), key=len)
    return shorter.lstrip("0") in (longer.lstrip("0"), longer.rpartition("-")[2].lstrip("0"))


def seed_of(student_id: str | None, seed: int = 0) -> int:
    """With an id, the same `seed` gives each student another run. Without one it is unchanged."""
    if not student_id:
        return seed
    digest = hashlib.sha256(student_id.casefold().encode()).digest()
    return (int.from_bytes(digest[:8]) + int(seed)) % _SEEDS


def own_seed(seed: int) -> int:
    return seed_of(_current, seed)


def signature() -> dict[str, str]:
    """What a saved result gains in the assignment."""
    return {} if _current is None else {"student": _current}
