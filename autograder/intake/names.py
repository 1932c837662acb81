"""Which number in a name is a student's id? The other names of the download decide."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from autograder.core.reasons import Reason
from autograder.core.roster import Roster
from autograder.intake import causes
from autograder.intake.uploads import NOTEBOOK_ENDING

COPY = re.compile(
    r"(?:\s*\((\d{1,2})\)|[ _-]+copy ?(\d{0,2})|(?<=\d{3})-(\d{1,2}))$", re.IGNORECASE
)
_NOT_IDS = re.compile(
    r"(student|your)?[ _-]?id|final|new|old|v\d+|submi\w+|notebooks?|copy|draft|fixed|backup",
    re.IGNORECASE,
)
# eeclass writes 0099-900000002 for a student from another school.
_TOKEN = re.compile(r"(?<![A-Za-z\d])\d{4}-\d{6,}(?![A-Za-z\d])|[A-Za-z\d]+", re.ASCII)
_WRITTEN_TIME = re.compile(
    r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)|(?<!\d)20[23]\d[01]\d[0-3]\d[T_-]\d{6}Z?\b"
)
DATE = re.compile(
    r"20[23]\d((0[1-9]|1[0-2])([0-2]\d|3[01])(\d{4}|\d{6})?)?"
    r"|[0-3]\d[0-3]\d20[23]\d"
    r"|(fall|spring|summer|autumn|winter|[ws]s|sose|wise)\d+|20[23]\d(fall|spring|fa|sp|f|s)",
    re.IGNORECASE,
)
_CODE = re.compile(r"\d*[A-Za-z]{2,}\d{3,7}[A-Za-z]?")  # CS410100, but also the login ab1234


@dataclass(frozen=True)
class Reading:
    student_id: str = ""
    doubt: Reason | None = None
    group: tuple[str, ...] = ()  # where the name has several ids: all of them


def stem(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)  # full-width digits and brackets
    return re.sub(r"\.(zip|rar|7z|py|pdf|html?|docx?|png|txt)$", "", NOTEBOOK_ENDING.sub("", name))


def digits(token: str) -> str:
    return re.sub(r"\D", "", token)


def _shape(token: str) -> str:
    """What the ids of one school have in common. Some begin with a year, as dates do."""
    shape = re.sub(r"\d", "9", re.sub(r"[A-Za-z]", "A", token))
    return f"{shape}y" if token.startswith("20") else shape


class Names:
    def __init__(
        self,
        paths: list[tuple[Hashable, tuple[str, ...]]],
        lab: str,
        roster: Roster,
        known: Iterable[str] = (),
    ) -> None:
        """`paths` has each notebook's sender, or None, and the parts that no LMS chose."""
        self.roster = roster
        self.lab = re.compile(
            rf"{re.escape(lab)}(?=\d{{5}}|\D|$)|lab[ _-]?\d\d?(?!\d)", re.IGNORECASE
        )
        self._readings: dict[str, Reading] = {}
        self._numbers = {name: self._candidates(name) for _, path in paths for name in path}
        ids = {found[0] for found in self._numbers.values() if len(found) == 1}
        ids |= {one.student_id for one in roster.students.values() if not one.stand_in}
        shapes = Counter(
            _shape(token)
            for token in {token.casefold() for token in (*ids, *known)}
            if not DATE.fullmatch(token)
        )
        self._usual = {shape for shape, count in shapes.items() if count > 1}
        commonest = max(shapes, key=lambda shape: (shapes[shape], len(shape)), default="")
        self._long_ids = commonest.count("9") > 6
        self._shared = self._find_shared(paths)
        # Where most ids are logins, one that looks like a course's code is no surprise.
        own = {t.casefold() for found in self._numbers.values() for t in found} - self._shared
        self._logins = 2 * sum(bool(_CODE.fullmatch(token)) for token in own) > max(len(own), 2)
        self._seen = {token.casefold() for found in self._numbers.values() for token in found}

    def read(self, name: str) -> Reading:
        if name not in self._readings:
            self._readings[name] = self._read(name)
        return self._readings[name]

    def is_known(self, student_id: str) -> bool:
        """Whether the roster or some notebook's path has it."""
        return student_id.casefold() in self._seen or bool(self.roster.find(student_id))

    def word(self, name: str, after_lab: bool) -> str:
        """What stands where an id should, though it does not look like one."""
        before, *after = self.lab.split(COPY.sub("", stem(name)), maxsplit=1)
        text = after[0] if after else "" if after_lab else before
        text = _TOKEN.sub(lambda t: "" if len(digits(t[0])) > 2 else t[0], text).strip(
            " _-{}[]()<>"
        )
        if self.roster.find(text):
            return text
        usable = re.fullmatch(r"[A-Za-z0-9][\w-]{0,39}", text, re.ASCII)
        return text if usable and not _NOT_IDS.fullmatch(text) else ""

    def _listed(self, token: str) -> bool:
        student = self.roster.find(token) if len(token) > 2 else None
        return bool(student and (digits(token) or not student.stand_in))

    def _candidates(self, name: str) -> list[str]:
        """The ids on the roster, or else the runs of letters and digits with three digits or more."""
        before, *after = self.lab.split(COPY.sub("", stem(name)), maxsplit=1)
        text = _WRITTEN_TIME.sub(" ", self.lab.sub(" ", " ".join([*after, before])))
        tokens = [
            piece
            for token in _TOKEN.findall(text)
            for piece in ([token] if self._is_whole(token) else token.split("-"))
        ]
        listed = {self.roster.key(token): token for token in tokens if self._listed(token)}
        found = [token for token in tokens if len(digits(token)) > 2 and len(token) <= 40]
        found = [token for token in found if not DATE.fullmatch(token)] or found
        # A short number beside a long one, as in `1141_111000001`, is a term or a course.
        found = list(listed.values()) or [token for token in found if len(token) > 4] or found
        return list({token.casefold(): token for token in found}.values())

    def _is_whole(self, token: str) -> bool:
        return self._listed(token) or (token[0] == "0" and not self._listed(token[5:]))

    def _find_shared(self, paths: list[tuple[Hashable, tuple[str, ...]]]) -> set[str]:
        """The tokens that several people's names have in common, in lower case."""
        # By token: the tokens beside it, who sent it, the words beside it, and its whole paths.
        partners = defaultdict[str, set[str]](set)
        senders = defaultdict[str, set[Hashable]](set)
        wordings = defaultdict[str, set[Hashable]](set)
        places = defaultdict[str, set[Hashable]](set)
        for sender, path in paths:
            words = [self._other_words(name) for name in path]
            for name, wording in zip(path, words, strict=True):
                tokens = [token.casefold() for token in self._numbers[name]]
                for token in tokens:
                    partners[token].update(set(tokens) - {token})
                    senders[token].add(sender)
                    wordings[token].add(wording)
                    places[token].add((sender, *words))

        def shared(token: str) -> bool:
            if self._listed(token):
                return False
            if any(1 <= len(partners[other]) < len(partners[token]) for other in partners[token]):
                return _shape(token) not in self._usual or len(partners[token]) > 2
            if _shape(token) in self._usual:
                return len(senders[token]) > 2
            if _CODE.fullmatch(token):
                return len(places[token]) > 1
            most_wordings = 4 if len(token) > 6 else 2  # a long number is likelier to be an id
            return len(senders[token]) > 2 or len(wordings[token]) > most_wordings

        return set(filter(shared, list(senders)))

    def _other_words(self, name: str) -> frozenset[str]:
        words = re.findall(r"[^\W_]+", self.lab.sub(" ", COPY.sub("", stem(name))).casefold())
        return frozenset(word for word in words if not _NOT_IDS.fullmatch(word))

    def _read(self, name: str) -> Reading:
        every = self._numbers[name] if name in self._numbers else self._candidates(name)
        found = [token for token in every if self._listed(token) or self._may_be_id(token, name)]
        found = [token for token in found if _shape(token) in self._usual] or found
        found = [token for token in found if not _CODE.fullmatch(token)] or found
        if not found:
            return Reading()
        best = max(found, key=lambda token: len(digits(token)))
        if len(digits(best)) > 7:  # a time of day or a course has six digits at most
            found = [token for token in found if len(digits(token)) > 6 or self._listed(token)]
        # Beside a long number that was passed over, a short one may be a time of day.
        rivals = [t for t in every if t.isdigit() and len(t) > 6 >= len(digits(best)) and t != best]
        if len(found) > 1 and all(map(self._listed, found)):
            return Reading(best, group=tuple(found))
        if len(found) > 1 or (rivals and not self._listed(best)):
            either = " or ".join(dict.fromkeys([best, *found, *rivals]))
            return Reading(best, causes.SEVERAL_IDS(either), tuple(found))
        if self._listed(best) or _shape(best) in self._usual or self._logins:
            return Reading(best)
        if _CODE.fullmatch(best):
            return Reading(best, causes.COURSE_CODE(best))
        short = len(digits(best)) < (7 if self._usual else 5) and not best.startswith("0")
        return Reading(best, causes.SHORT_ID(best) if short and self._long_ids else None)

    def _may_be_id(self, token: str, name: str) -> bool:
        if token.casefold() in self._shared:
            return False
        if DATE.fullmatch(token):
            return len(token) > 4 and _shape(token) in self._usual
        if len(digits(token)) < 5 and self._usual and self._long_ids:
            return _shape(token) in self._usual or (token[0] == "0" and bool(self.lab.search(name)))
        return True
