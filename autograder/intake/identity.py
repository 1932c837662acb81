"""Whose is each file? Decided from the names that students and LMSs give files and folders."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from autograder.core.submission import LmsKey
from autograder.intake.roster import Roster
from autograder.intake.uploads import NOTEBOOK_ENDING, Upload

# Canvas: lastfirst_LATE_<user>_<file>_<the student's own file name>
_CANVAS = re.compile(r"^[^\W\d_][^_\d]*_(late_)?(\d+)_\d+_(?=.)", re.IGNORECASE)
# Moodle: <full name>_<participant>_assignsubmission_file_
_MOODLE = re.compile(r"_(\d+)_assignsubmission_[a-z]+_?", re.IGNORECASE)
_COPY = re.compile(
    r"(?:\s*\((\d{1,2})\)|[ _-]+copy ?(\d{0,2})|(?<=\d{3})-(\d{1,2}))$", re.IGNORECASE
)
_NOT_IDS = re.compile(
    r"(student|your)?[ _-]?id|final|new|old|v\d+|submi\w+|notebooks?", re.IGNORECASE
)


@dataclass(frozen=True)
class Owner:
    student_id: str
    doubt: str = ""
    named_in_file: bool = False


def copy_number(upload: Upload) -> int:
    """2 for `name (2).ipynb`, and for Canvas's `name-2.ipynb`."""
    found = _COPY.search(_stem(upload.parts[-1]))
    return int(next(filter(None, found.groups()), 1)) if found else 0


def marked_late(upload: Upload) -> bool:
    return any((found := _CANVAS.match(part)) and found[1] for part in upload.parts)


class Identifier:
    def __init__(self, uploads: list[Upload], lab: str, roster: Roster) -> None:
        self.roster = roster
        self.lab = re.compile(
            rf"{re.escape(lab)}(?=\d{{5}}|\D|$)|lab[ _-]?\d\d?(?!\d)", re.IGNORECASE
        )
        # The ids found below each folder: those in notebooks' names, and those in subfolders'.
        self.file_ids: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        self.folder_ids: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self.lms_ids: dict[str, set[str]] = defaultdict(set)
        for upload in uploads:
            if upload.ignored or not NOTEBOOK_ENDING.search(upload.parts[-1]):
                continue
            ids = [self._clear_id(part) for part in upload.parts]
            for depth in range(1, len(ids)):
                self.folder_ids[upload.parts[:depth]].update(
                    i.casefold() for i in ids[depth:-1] if i
                )
                if ids[-1]:
                    self.file_ids[upload.parts[:depth]][ids[-1].casefold()] = ids[-1]
            if ids[-1] and (number := lms_number(upload)):
                self.lms_ids[number].add(ids[-1])

    def owner(self, upload: Upload) -> Owner | None:
        """None if nothing in the path names a student."""
        is_notebook = bool(NOTEBOOK_ENDING.search(upload.parts[-1]))
        in_file, number = self._clear_id(upload.parts[-1]), lms_number(upload)
        name = upload.parts[-1]
        if not (is_notebook or name.lower().endswith(".zip") or self.lab.search(name)):
            in_file = in_file if self.roster.find(in_file) else ""  # IMG_2026.png is nobody
        if number in self.roster.lms_numbers:
            by_lms = self.roster.lms_numbers[number]
        else:
            by_lms = self._folder_id(upload, in_file if is_notebook else "")
        if by_lms:
            if is_notebook and in_file and self.roster.key(in_file) != self.roster.key(by_lms):
                return Owner(
                    by_lms, f"the LMS filed it under {by_lms}, but its name says {in_file}"
                )
            return Owner(by_lms, named_in_file=bool(in_file))
        siblings = self.lms_ids.get(number, set())
        if in_file and (is_notebook or not siblings):
            return Owner(in_file, named_in_file=True)
        if not number and len(upload.parts) > 1 and not self.folder_ids[upload.parts[:-1]]:
            siblings = set(self.file_ids[upload.parts[:-1]].values())
        if len(siblings) == 1:
            return Owner(next(iter(siblings)))
        if is_notebook and (loose := self._loose_id(upload.parts[-1], after_lab=True)):
            return Owner(loose, named_in_file=True)
        if number:
            listed = self.roster.find(number)
            return Owner(
                number, "" if listed else "the id may be the LMS's number, not the student's"
            )
        for depth in range(len(upload.parts) - 1, 0, -1) if is_notebook else ():
            shared = self.file_ids[upload.parts[:depth]] or self.folder_ids[upload.parts[:depth]]
            if not shared and (loose := self._loose_id(upload.parts[depth - 1], after_lab=False)):
                return Owner(
                    loose, "" if self.roster.find(loose) else "the id is just a folder's name"
                )
        return None

    def _folder_id(self, upload: Upload, in_file: str) -> str:
        """The id of the nearest folder that is one student's, not a whole class's or a date's."""
        for depth in range(len(upload.parts) - 1, 0, -1):
            folder = upload.parts[:depth]
            if not (found := self._clear_id(folder[-1])):
                continue
            inside = self.file_ids[folder].keys() | self.folder_ids[folder]
            personal = (
                found.casefold() in inside or len(inside) <= 1 and not self.folder_ids[folder]
            )
            comparable = len(found) == len(in_file) or not in_file
            if self.roster.find(found) or (
                personal and comparable and not self.roster.find(in_file)
            ):
                return found
            if personal and comparable and found.casefold() == in_file.casefold():
                return found
        return ""

    def _clear_id(self, name: str) -> str:
        """A run of letters and digits that the roster has, or that has three digits or more."""
        before, *after = self.lab.split(_own_part(name), maxsplit=1)
        text = re.sub(r"\d{4}-\d\d-\d\d", " ", " ".join([*after, before]))
        tokens = re.findall(r"[A-Za-z0-9]+", self.lab.sub(" ", text))
        ids = [token for token in tokens if sum(map(str.isdigit, token)) >= 3 and len(token) <= 40]
        listed = [token for token in tokens if len(token) > 2 and self.roster.find(token)]
        # A short number first, as in `2026_111000001`, is a year or a course.
        return next(iter(listed or [token for token in ids if len(token) > 4] or ids), "")

    def _loose_id(self, name: str, after_lab: bool) -> str:
        before, *after = self.lab.split(_own_part(name), maxsplit=1)
        text = (after[0] if after else "" if after_lab else before).strip(" _-{}[]()<>")
        usable = re.fullmatch(r"[A-Za-z0-9][\w-]{0,39}", text, re.ASCII)
        return text if usable and not _NOT_IDS.fullmatch(text) else ""


def _stem(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)  # full-width digits and brackets
    return re.sub(r"\.(zip|rar|7z|py|pdf|html?|docx?|png|txt)$", "", NOTEBOOK_ENDING.sub("", name))


def _own_part(name: str) -> str:
    """The name without what an LMS or a browser added."""
    return _COPY.sub("", _MOODLE.sub(" ", _CANVAS.sub("", _stem(name))))


def lms_key(upload: Upload) -> LmsKey | None:
    for part in upload.parts:
        if found := _MOODLE.search(part):
            return LmsKey("moodle", found[1], part[: found.end()])
        if found := _CANVAS.match(part):
            return LmsKey("canvas", found[2], found[0])
    return None


def lms_number(upload: Upload) -> str:
    return key.user if (key := lms_key(upload)) else ""
