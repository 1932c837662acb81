"""The .py files that a student handed in beside their notebook, and nobody else's."""

import re
from collections import defaultdict

from autograder.intake.identity import Identifier, Owner
from autograder.intake.labels import Parts
from autograder.intake.listing import Upload

MAX_MODULES = 200
_REPEAT = re.compile(r"\s*\(\d+\)$|-\d+$")


class Modules:
    def __init__(self, files: list[tuple[Upload, Owner | None]], identifier: Identifier) -> None:
        """`files` has everything that is not litter, with its owner if it has one."""
        self.identifier = identifier
        self.below: dict[object, list[tuple[Upload, str]]] = defaultdict(list)  # by place
        self.own: dict[tuple[object, str], list[Upload]] = defaultdict(list)  # by place and owner
        self.authors: dict[object, set[str]] = defaultdict(set)  # of the notebooks below a place
        for upload, owner in files:
            key = identifier.roster.key(owner.student_id) if owner else ""
            for place in self._places(upload):
                if upload.module:
                    self.below[place].append((upload, key))
                    self.own[place, key].append(upload)
                elif key:
                    self.authors[place].add(key)

    def beside(self, notebook: Upload, student_id: str) -> dict[str, Upload]:
        """By the name under which the notebook would import them, the nearest first."""
        key, places = self.identifier.roster.key(student_id), self._places(notebook)
        if not self.authors[places[-1]] <= {key}:  # a shared folder: only what bears their id
            found = self.own[places[-1], key]
        else:
            found = [upload for upload, owner in self.below[places[-1]] if owner in ("", key)]
        depth = len(self._path(notebook)) - 1
        named: dict[str, Upload] = {}
        for upload in sorted(found, key=lambda upload: (len(upload.parts), len(upload.path))):
            *folders, name = self._path(upload)[depth:]
            folders = [folder for folder in folders if not folder.lower().endswith(".zip")]
            name = _REPEAT.sub("", name[: -len(".py")])
            without_id = re.sub(rf"[ _-]*{re.escape(student_id)}[ _-]*", "", name, flags=re.I)
            for module in (name, without_id):
                if all(part.isidentifier() for part in (*folders, module)):
                    path = "/".join([*folders, f"{module}.py"])
                    if path in named or len(named) < MAX_MODULES:
                        named[path] = upload  # a repeated upload has the longer name
        return named

    def _path(self, upload: Upload) -> Parts:
        filed = self.identifier.filed.get(upload.parts)
        return filed.label.own if filed else upload.parts

    def _places(self, upload: Upload) -> list[object]:
        """The folders that hold it, from the outermost. Each attempt in an LMS is a world apart."""
        filed, path = self.identifier.filed.get(upload.parts), self._path(upload)
        return [(filed.attempt if filed else None, path[:depth]) for depth in range(len(path))]
