"""Unpack an LMS download. Notebooks are stored by content, so no name in it becomes a path."""

import hashlib
import lzma
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

from autograder.core.course import Limits
from w2vlab import LabError
from w2vlab._support.files import replacing

NOTEBOOK_ENDING = re.compile(r"(\.ipynb)+(\s*\(\d+\))?(\.json|\.txt)?$", re.IGNORECASE)
TIME_FILE = "timestamp.txt"
_LITTER = re.compile(r"__macosx|\.ds_store|\._.*|thumbs\.db|desktop\.ini|\.git|\.venv|__pycache__")
_CHECKPOINT = re.compile(r"\.ipynb_checkpoints|\.virtual_documents|.*-checkpoint\.ipynb")
_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


@dataclass
class Upload:
    """One file of the download."""

    parts: tuple[str, ...]  # its folders and zips, then its own name
    digest: str = ""  # set for a notebook that we hold
    problem: str = ""  # why what may be a student's work cannot be marked
    ignored: str = ""  # why it is nobody's work
    text: str = ""  # of a time file
    zip_time: datetime | None = None

    @property
    def path(self) -> str:
        return "/".join(self.parts)


class Unpacker:
    def __init__(self, store: Path, limits: Limits) -> None:
        self.store, self.limits = store, limits
        self.uploads: list[Upload] = []
        self.bytes_left = limits.unpacked_mb * 1e6

    def unpack(self, source: Path, skip: Path) -> list[Upload]:
        """`skip` is the output folder, which may lie inside the source."""
        if not source.exists():
            raise LabError(f"There is no zip or folder {source}.")
        if source.is_dir():
            self._add_folder(source, skip.resolve())
        elif NOTEBOOK_ENDING.search(source.name):
            self._add_file((source.name,), source, depth=0)
        else:
            try:
                with source.open("rb") as file:
                    self._add_zip((), file, depth=1)
            except _DAMAGED as error:
                raise LabError(
                    f"{source} is not a complete zip ({error}). Download it again."
                ) from None
        return self.uploads

    def _add_folder(self, root: Path, skip: Path) -> None:
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = sorted(
                name for name in subfolders if Path(folder, name).resolve() != skip
            )
            links = [name for name in subfolders if Path(folder, name).is_symlink()]
            for name in sorted(names + links):
                path = Path(folder, name)
                self._add_file(path.relative_to(root).parts, path, depth=0)

    def _add_file(self, parts: tuple[str, ...], path: Path, depth: int) -> None:
        info = path.lstat()
        readable = tuple(os.fsencode(part).decode(errors="replace") for part in parts)
        self._add(Upload(readable), info.st_mode, info.st_size, lambda: path.open("rb"), depth)

    def _add_zip(
        self, outer: tuple[str, ...], file: IO[bytes], depth: int, sent: datetime | None = None
    ) -> None:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            excess = self._excess(sum(member.file_size for member in members), len(members))
            if excess and outer:
                # One student's oversized zip must not stop the whole class.
                self.uploads.append(Upload(outer, problem=f"the zip {excess}"))
                return
            if excess:
                raise LabError(f"The upload {excess}. Limits are in course.toml.")
            for member in sorted(members, key=lambda member: member.filename):
                names = [name for name in re.split(r"[/\\]", member.filename) if name.strip(".")]
                # Only the LMS's own zip can date a file: a student writes the dates in theirs.
                moment = sent if outer else _time_of(member)
                upload = Upload((*outer, *(names or ["unnamed"])), zip_time=moment)
                mode = member.external_attr >> 16
                self._add(upload, mode, member.file_size, lambda m=member: archive.open(m), depth)  # type: ignore[misc]

    def _excess(self, size: int, count: int) -> str:
        if size > self.bytes_left:
            return f"unpacks past limits.unpacked_mb ({self.limits.unpacked_mb:g} MB)"
        if len(self.uploads) + count > self.limits.files:
            return f"has more files than limits.files ({self.limits.files:,})"
        return ""

    def _add(
        self, upload: Upload, mode: int, size: int, opener: Callable[[], IO[bytes]], depth: int
    ) -> None:
        if excess := self._excess(0, 1):
            raise LabError(f"The upload {excess}. Limits are in course.toml.")
        names = [part.lower() for part in upload.parts]
        if any(map(_LITTER.fullmatch, names)):
            upload.ignored = "a system file"
        elif any(map(_CHECKPOINT.fullmatch, names)):
            upload.ignored = "an automatic checkpoint"
        elif stat.S_IFMT(mode) not in (0, stat.S_IFREG):
            upload.problem = "it is a link or a special file, which is never followed"
        elif not (NOTEBOOK_ENDING.search(names[-1]) or names[-1].endswith((".zip", TIME_FILE))):
            upload.problem = "it is not a notebook (.ipynb) or a .zip"
        elif names[-1].endswith(".zip") and depth >= self.limits.zip_depth:
            upload.problem = (
                f"the zip is nested deeper than limits.zip_depth ({self.limits.zip_depth})"
            )
        elif not names[-1].endswith(".zip") and size > self.limits.file_mb * 1e6:
            upload.problem = f"it is larger than limits.file_mb ({self.limits.file_mb:g} MB)"
        elif excess := self._excess(size, 0):
            raise LabError(f"The upload {excess}. Limits are in course.toml.")
        else:
            self.bytes_left -= size
            if self._read(upload, size, opener, depth):
                return
        self.uploads.append(upload)

    def _read(self, upload: Upload, size: int, opener: Callable[[], IO[bytes]], depth: int) -> bool:
        """Returns whether it was a zip whose files now stand in for it."""
        name, before = upload.parts[-1].lower(), len(self.uploads)
        try:
            with opener() as stream:
                if name.endswith(".zip"):
                    with tempfile.TemporaryFile() as copy:  # seeking inside a zip is very slow
                        shutil.copyfileobj(stream, copy)
                        self._add_zip(upload.parts, copy, depth + 1, upload.zip_time)
                    upload.problem = "the zip is empty"
                    return len(self.uploads) > before
                content = stream.read(size)
        except (*_DAMAGED, OSError) as error:
            upload.problem = f"it is damaged or locked ({str(error)[:200]})"
            return False
        if name.endswith(TIME_FILE):
            upload.text, upload.ignored = (
                content[:100].decode("utf-8-sig", "replace"),
                "a time file",
            )
        else:
            upload.digest = hashlib.sha256(content).hexdigest()
            if not (path := self.store / f"{upload.digest}.ipynb").exists():
                with replacing(path) as scratch:
                    scratch.write_bytes(content)
        return False


def _time_of(member: zipfile.ZipInfo) -> datetime | None:
    try:
        return datetime(*member.date_time) if member.date_time[0] > 1980 else None
    except ValueError:
        return None
