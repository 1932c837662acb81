"""A student's id, however a person, a spreadsheet or an LMS has written it."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from labcheck import LabError

_SEEDS = 1 << 31
_BETWEEN_IDS = re.compile(r"\s*[,;+&/、]\s*|\s+and\s+|(?<=\w{5})[\s_]+(?=\w{5})")


@dataclass(frozen=True)
class StudentId:
    text: str

    @classmethod
    def typed(cls, value: object) -> Self:
        """What a student typed: nothing, an id, or a group's. It must be fit for a file's name."""
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        ids = {one.casefold(): one for one in _BETWEEN_IDS.split(_plain(text)) if one}
        if not all(re.fullmatch(r"(?=.*\d)[A-Za-z0-9][A-Za-z0-9-]{0,63}", one) for one in ids):
            raise LabError(
                'A student id is letters and digits between quotes, such as "111000001".'
            )
        return cls.of_group(ids.values())

    @classmethod
    def of_group(cls, ids: Iterable[str]) -> Self:
        """The same in whichever order the members come."""
        return cls("+".join(sorted(ids, key=str.casefold)))

    @property
    def members(self) -> list[str]:
        return self.text.split("+") if self.text else []

    @property
    def key(self) -> str:
        """Two ids with one key are always one student's."""
        return _plain(self.text).casefold()

    @property
    def without_zeros(self) -> str:
        """A spreadsheet drops the leading ones."""
        return self.key.lstrip("0")

    @property
    def number(self) -> str:
        """Also without a school's prefix, as in 0099-900000002."""
        return self.key.rpartition("-")[2].lstrip("0")

    def matches(self, other: str) -> bool:
        """Whether the two may be one id. `KnownIds` can tell whether they must be."""
        shorter, longer = sorted((self, StudentId(other)), key=lambda one: len(one.key))
        return shorter.without_zeros in (longer.without_zeros, longer.number)

    def is_within(self, group: str) -> bool:
        """Whether each of these ids may be one of that group's."""
        return all(
            any(map(StudentId(one).matches, StudentId(group).members)) for one in self.members
        )

    def seed(self, seed: int = 0) -> int:
        """With an id, the same `seed` gives each student another run. Without one it is unchanged."""
        if not self.key:
            return seed
        digest = hashlib.sha256(self.key.encode()).digest()
        return (int.from_bytes(digest[:8]) + int(seed)) % _SEEDS


class KnownIds:
    """The ids of one class. Each lookup gives the id as the class spells it, or else ""."""

    def __init__(self, ids: Iterable[str] = ()) -> None:
        self._by_number = defaultdict[str, list[StudentId]](list)
        for known in map(StudentId, dict.fromkeys(ids)):
            self._by_number[known.number].append(known)

    def find(self, text: str) -> str:
        """The id itself, or else the only one that differs by leading zeros."""
        wanted = StudentId(text)
        alike = self._by_number.get(wanted.number, [])
        if same := [one for one in alike if one.key == wanted.key]:
            return same[0].text
        return _only([one for one in alike if one.without_zeros == wanted.without_zeros])

    def meant_by(self, text: str) -> str:
        """For an id that staff typed, which may also lack a school's prefix, or add one."""
        alike = self._by_number.get(StudentId(text).number, [])
        return self.find(text) or _only([one for one in alike if one.matches(text)])


def _plain(text: str) -> str:
    """A Chinese keyboard may type full-width digits."""
    return unicodedata.normalize("NFKC", text).strip()


def _only(ids: list[StudentId]) -> str:
    return ids[0].text if len(ids) == 1 and ids[0].without_zeros else ""
