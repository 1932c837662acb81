"""Whose is each file? Decided from the names that students and LMSs give files and folders."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.core.reasons import Concern, Reason
from autograder.core.roster import Roster
from autograder.core.submission import Submission
from autograder.intake import causes
from autograder.intake.labels import Filed, Parts, file_all
from autograder.intake.listing import Upload
from autograder.intake.names import COPY, Names, Reading, digits, stem
from autograder.intake.senders import Sender, comparable, identify
from autograder.intake.uploads import NOTEBOOK_ENDING, TIME_FILE


@dataclass(frozen=True)
class Owner:
    student_id: str
    doubt: Reason | None = None
    named_in_file: bool = False
    named: tuple[str, ...] = ()  # the ids in the file's name, where it has several


def copy_number(upload: Upload) -> int:
    """2 for `name (2).ipynb`, and for Canvas's `name-2.ipynb`."""
    found = COPY.search(stem(upload.parts[-1]))
    return int(next(filter(None, found.groups()), 1)) if found else 0


class Identifier:
    """`earlier` is what the grading folder holds already, whose ids must stay as they are."""

    def __init__(
        self, uploads: list[Upload], lab: str, roster: Roster, earlier: Sequence[Submission] = ()
    ) -> None:
        self.roster = roster
        roster.recall(earlier)
        self.filed = file_all(uploads, lab, roster)
        notebooks = [u.parts for u in uploads if not u.ignored and _is_notebook(u.parts[-1])]
        paths = [
            (one.sender, one.label.own) if (one := self.filed.get(parts)) else (None, parts)
            for parts in notebooks
        ]
        known = [
            one.student_id
            for one in earlier
            if one.file and all(doubt.concern != Concern.IDENTITY for doubt in one.doubts)
        ]
        self.names = Names(list(paths), lab, roster, known)
        self.lab = self.names.lab
        self.senders = self._senders(uploads)
        identify(list(self.senders.values()), roster, earlier)

        self.dated_folders = {u.parts[:-1] for u in uploads if u.parts[-1] == TIME_FILE}
        self.parents: dict[str, set[Parts]] = defaultdict(set)  # by the name of a notebook's folder
        for parts in (parts for parts in notebooks if len(parts) > 2):
            self.parents[parts[-2]].add(parts[:-2])

        # The ids found below each folder: those in notebooks' names, and those in subfolders'.
        self.file_ids: dict[Parts, dict[str, str]] = defaultdict(dict)
        self.folder_ids: dict[Parts, set[str]] = defaultdict(set)
        self.class_folders = {
            one.outer[:depth] for one in self.filed.values() for depth in range(len(one.outer) + 1)
        }
        for parts in (parts for parts in notebooks if parts not in self.filed):
            ids = [self.names.read(part).student_id for part in parts]
            for depth in range(1, len(ids)):
                self.folder_ids[parts[:depth]].update(i.casefold() for i in ids[depth:-1] if i)
                if ids[-1]:
                    self.file_ids[parts[:depth]][ids[-1].casefold()] = ids[-1]

    def owner(self, upload: Upload) -> Owner | None:
        """None if nothing in the path names a student."""
        one = self.filed.get(upload.parts)
        owner = self._filed_owner(one) if one else self._unfiled_owner(upload)
        named = self._in_file(one.label.own[-1] if one else upload.parts[-1]).group
        return owner and replace(owner, named=named)

    def _unfiled_owner(self, upload: Upload) -> Owner | None:
        parts, is_notebook = upload.parts, _is_notebook(upload.parts[-1])
        reading = self._in_file(parts[-1])
        in_file = reading.student_id
        if (folder := self._folder_id(parts, in_file if is_notebook else "")).student_id:
            if is_notebook and in_file and not self._names(reading, folder.student_id):
                return _misfiled(folder.student_id, in_file)
            return Owner(folder.student_id, None if in_file else folder.doubt, bool(in_file))
        if in_file:
            return Owner(in_file, reading.doubt, named_in_file=True)
        siblings = self.file_ids[parts[:-1]]
        if len(siblings) == 1 and not self.folder_ids[parts[:-1]]:
            return Owner(next(iter(siblings.values())))
        if not is_notebook:
            return None
        if word := self.names.word(parts[-1], after_lab=True):
            listed = self.roster.find(word) or self.roster.with_login(word)
            doubt = None if listed or _is_short_id(word) else causes.WORD_AS_ID()
            return Owner(listed.student_id if listed else word, doubt, named_in_file=True)
        is_collected = parts[:-1] in self.dated_folders
        for depth in range(len(parts) - 1, 0, -1):
            if depth > 1 and len(self.parents[parts[depth - 1]]) > 1:
                continue  # the assignment's name, as in nbgrader's <student>/<assignment>/
            shared = self.file_ids[parts[:depth]] or self.folder_ids[parts[:depth]]
            if not shared and (word := self.names.word(parts[depth - 1], after_lab=False)):
                if listed := self.roster.find(word) or self.roster.with_login(word):
                    return Owner(listed.student_id)
                return Owner(
                    word,
                    None if is_collected and depth == len(parts) - 2 else causes.FOLDER_AS_ID(),
                )
        return None

    def _senders(self, uploads: list[Upload]) -> dict[tuple[str, str], Sender]:
        files: dict[tuple[str, str], list[tuple[Upload, Filed]]] = defaultdict(list)
        for upload in uploads:
            if one := self.filed.get(upload.parts):
                files[one.sender].append((upload, one))
        senders = {}
        for key, own in files.items():
            # Other files name the sender only if no notebook does.
            claims = [self._claim(one) for upload, one in own if _is_notebook(upload.parts[-1])]
            if not any(claim.student_id for claim in claims):
                claims = [self._claim(one) for _, one in own]
            distinct = {c.student_id.casefold(): c for c in claims if c.student_id}
            upload, one = max(own, key=lambda file: _is_notebook(file[0].parts[-1]))
            senders[key] = Sender(one.label, list(distinct.values()), upload.path)
        return senders

    def _claim(self, one: Filed) -> Reading:
        """The id in the part of the path that the student chose."""
        *folders, name = one.label.own
        word = self.names.word(name, after_lab=True) if _is_notebook(name) else ""
        readings = [
            self._in_file(name),
            *(self.names.read(folder) for folder in reversed(folders) if _is_notebook(name)),
            Reading(word if _is_short_id(word) or (word and self.roster.find(word)) else ""),
        ]
        return next((reading for reading in readings if reading.student_id), Reading())

    def _filed_owner(self, one: Filed) -> Owner:
        sender = self.senders[one.sender]
        claim = self._claim(one) if _is_notebook(one.label.own[-1]) else Reading()
        typed = claim.student_id
        is_groups = len(one.label.members) > 1 or (
            claim.group and not claim.doubt
        )  # `groups` compares those ids
        if sender.doubt or not typed or is_groups or self._names(claim, sender.student_id):
            return Owner(sender.student_id, sender.doubt, named_in_file=bool(typed))
        # Where a login stands in for the id, the two differ without anything being wrong.
        listed = self.roster.find(sender.student_id)
        its_login = bool(listed and self.roster.with_login(typed) is listed)
        unlike = sender.student_id.casefold() not in {
            c.student_id.casefold() for c in sender.claims
        }
        stands_in = listed and listed.stand_in and unlike and not self.roster.find(typed)
        if its_login or (stands_in and not comparable(typed, sender.student_id)):
            return Owner(sender.student_id, named_in_file=True)
        return _misfiled(sender.student_id, typed)

    def _names(self, reading: Reading, student_id: str) -> bool:
        return any(
            self.roster.same(one, student_id) for one in (reading.student_id, *reading.group)
        )

    def _in_file(self, name: str) -> Reading:
        reading = self.names.read(name)
        if _is_notebook(name) or name.lower().endswith(".zip") or self.lab.search(name):
            return reading
        return reading if self.names.is_known(reading.student_id) else Reading()  # not IMG_0412.png

    def _folder_id(self, parts: Parts, in_file: str) -> Reading:
        """The id of the nearest folder that is one student's, not a whole class's or a date's."""
        for depth in range(len(parts) - 1, 0, -1):
            folder = parts[:depth]
            reading = self.names.read(folder[-1])
            if not (found := reading.student_id) or folder in self.class_folders:
                continue
            files, folders = self.file_ids[folder], self.folder_ids[folder]
            own = found.casefold() in files or found.casefold() in folders
            personal = own or (len(files) <= 1 and not folders)
            alike = len(found) == len(in_file) or not in_file
            if self.roster.find(found) or (
                personal
                and alike
                and (found.casefold() == in_file.casefold() or not self.roster.find(in_file))
            ):
                return reading
        return Reading()


def _misfiled(student_id: str, typed: str) -> Owner:
    return Owner(student_id, causes.MISFILED(student_id, typed))


def _is_notebook(name: str) -> bool:
    return bool(NOTEBOOK_ENDING.search(name))


def _is_short_id(word: str) -> bool:
    """Such as s01, but not word2vec."""
    return word.isalnum() and len(digits(word)) > 1 and word[-1].isdigit()
