"""Unpack an LMS download. Files are stored by content, so no name in it becomes a path."""

import hashlib
import lzma
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from autograder.core.settings import Limits
from autograder.intake.allowance import Allowance, Need, admitted, groups
from autograder.intake.listing import Listed, Upload, in_folder, in_zip, on_disk, sift
from autograder.intake.lms import systems
from labcheck import LabError

NOTEBOOK_ENDING = re.compile(r"(\.ipynb)+(\s*\(\d+\))?(\.json|\.txt)?$", re.IGNORECASE)
TIME_FILE = "timestamp.txt"
MAX_MODULE_BYTES = 1_000_000
_MAX_SHEET_BYTES = 1_000_000
_TEXT_BYTES = 2000  # of a time file or a receipt
_CHECKPOINT = re.compile(r"\.ipynb_checkpoints|\.virtual_documents|.*-checkpoint\.ipynb")
_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


class Unpacker:
    def __init__(
        self, store: Path, limits: Limits, write: Callable[[Path, bytes], None] | None = None
    ) -> None:
        """`write` puts one file into the store, in place of any that is damaged."""
        self.store, self.limits, self._write = store, limits, write or _write
        self.uploads: list[Upload] = []

    def unpack(self, source: Path, skip: Path) -> list[Upload]:
        """`skip` is the output folder, which may lie inside the source."""
        if not source.exists():
            raise LabError(f"There is no zip or folder {source}.")
        left = Allowance(self.limits.files, self.limits.unpacked_mb * 1e6)
        if source.is_dir():
            self._add(in_folder(source, skip.resolve()), left, depth=0)
        elif NOTEBOOK_ENDING.search(source.name):
            self._add(iter([on_disk(source, source.parent)]), left, depth=0)
        else:
            try:
                with zipfile.ZipFile(source) as archive:
                    self._add(in_zip(archive, None), left, depth=1)
            except _DAMAGED as error:
                raise LabError(
                    f"{source} is not a complete zip ({error}). Download it again."
                ) from None
        self.uploads.sort(key=lambda upload: upload.path)
        return self.uploads

    def _add(
        self, listing: Iterator[Listed], left: Allowance, depth: int, inner: bool = False
    ) -> None:
        entries, litter = sift(listing)
        self.uploads += litter
        entries = self._within(entries, left, depth, inner)
        zips = sorted((entry for entry in entries if entry.is_zip), key=lambda entry: entry.size)
        for entry in (entry for entry in entries if not entry.is_zip):
            try:
                if entry.reader:
                    with entry.open() as stream:
                        entry.reader(entry.upload, stream, entry.size)
            except (*_DAMAGED, OSError) as error:
                entry.upload.problem = f"it is damaged or locked ({str(error)[:200]})"
            self.uploads.append(entry.upload)
        for entry in zips:
            # Its contents are unknown until it is open, so it leaves half for the zips to come.
            parts = 1 if entry is zips[-1] else 2
            share = Allowance(left.files // parts + 1, left.size / parts)
            left.files, left.size = left.files + 1 - share.files, left.size - share.size
            self._add_zip(entry, share, depth + 1)
            left.files, left.size = left.files + share.files, left.size + share.size

    def _add_zip(self, entry: Listed, share: Allowance, depth: int) -> None:
        before = len(self.uploads)
        try:
            with entry.open() as stream, tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)  # seeking inside a zip is very slow
                with zipfile.ZipFile(copy) as archive:
                    self._add(in_zip(archive, entry.upload), share, depth, inner=True)
            entry.upload.problem = "the zip is empty"
        except (*_DAMAGED, OSError) as error:
            entry.upload.problem = f"it is damaged or locked ({str(error)[:200]})"
        if len(self.uploads) == before:  # otherwise its files stand in for it
            self.uploads.append(entry.upload)

    def _within(
        self, entries: list[Listed], left: Allowance, depth: int, inner: bool
    ) -> list[Listed]:
        """Those that fit in what is left. The others are listed with the limit that they met."""
        needs = [self._need(entry, depth) for entry in entries]
        taken = admitted(needs, left)
        left.files -= len(taken)
        left.size -= sum(needs[place].size for place in taken)
        if len(taken) == len(entries):
            return entries
        excess = f"unpacks past limits.unpacked_mb ({self.limits.unpacked_mb:g} MB)"
        if left.files <= 0:
            excess = f"has more files than limits.files ({self.limits.files:,})"
        group_of = groups(needs)
        working = {group for group, need in zip(group_of, needs, strict=True) if need.urgency == 2}
        served = {group_of[place] for place in taken if needs[place].urgency == 2}
        if not inner and (len(working - served) > 1 or not served):
            raise LabError(f"The upload {excess}. Limits are in course.toml.")
        rest = Counter[tuple[str, ...]]()
        for place, entry in enumerate(entries):
            if place not in taken and needs[place].urgency == 2:
                self.uploads.append(Upload(entry.upload.parts, problem=f"the upload {excess}"))
            elif place not in taken:
                rest[group_of[place][: len(needs[place].parts) - 1]] += 1
        for group, count in rest.items():
            ignored = f"{count:,} files were not read: the upload {excess}"
            self.uploads.append(Upload((*group, "..."), ignored=ignored))
        return [entries[place] for place in sorted(taken)]

    def _need(self, entry: Listed, depth: int) -> Need:
        """Also settles how the file is read, or why it is not."""
        upload, limits = entry.upload, self.limits
        name = upload.parts[-1].lower()
        is_work = bool(NOTEBOOK_ENDING.search(name) or name.endswith(".zip"))
        if upload.problem:
            pass  # found when it was listed
        elif any(_CHECKPOINT.fullmatch(part.lower()) for part in upload.parts):
            upload.ignored = upload.problem = "an automatic checkpoint"
        elif stat.S_IFMT(entry.mode) not in (0, stat.S_IFREG):
            upload.problem = "it is a link or a special file, which is never followed"
        elif name.endswith(TIME_FILE):
            upload.ignored, entry.reader = "a time file", _read_text
        elif not is_work:
            upload.problem = "it is not a notebook (.ipynb) or a .zip"
            if name.endswith(".py") and entry.size <= MAX_MODULE_BYTES:
                entry.reader = self._read_module
            elif name.endswith(".txt") and _is_receipt(upload.parts[-1]):
                entry.reader = _read_text
            elif name.endswith(".xlsx") and depth < 2 and entry.size <= _MAX_SHEET_BYTES:
                entry.reader = _read_sheet
        elif entry.size > limits.unpacked_mb * 1e6:
            upload.problem = f"it unpacks past limits.unpacked_mb ({limits.unpacked_mb:g} MB)"
        elif name.endswith(".zip"):
            if depth >= limits.zip_depth:
                upload.problem = (
                    f"the zip is nested deeper than limits.zip_depth ({limits.zip_depth})"
                )
        elif entry.size > limits.file_mb * 1e6:
            upload.problem = f"it is larger than limits.file_mb ({limits.file_mb:g} MB)"
        else:
            entry.reader = self._read_notebook
        size = entry.size if entry.is_zip or entry.reader not in (None, _read_text) else 0
        return Need(upload.parts, size, 2 if is_work and not upload.ignored else bool(entry.reader))

    def _read_notebook(self, upload: Upload, stream: IO[bytes], size: int) -> None:
        upload.digest = self._keep(stream.read(size), ".ipynb")

    def _read_module(self, upload: Upload, stream: IO[bytes], size: int) -> None:
        upload.module = self._keep(stream.read(size), ".py")

    def _keep(self, content: bytes, ending: str) -> str:
        digest = hashlib.sha256(content).hexdigest()
        try:
            self._write(self.store / f"{digest}{ending}", content)
        except OSError as error:  # a full disk is not the student's fault
            raise LabError(f"Cannot write to {self.store}: {error}") from None
        return digest


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _read_text(upload: Upload, stream: IO[bytes], size: int) -> None:
    upload.text = stream.read(100 if upload.ignored else _TEXT_BYTES).decode("utf-8-sig", "replace")


def _read_sheet(upload: Upload, stream: IO[bytes], size: int) -> None:
    upload.sheet = stream.read(size)


def _is_receipt(name: str) -> bool:
    return any((label := lms.label((name,))) and label.own == ("",) for lms in systems().values())
