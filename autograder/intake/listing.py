"""List the files of a folder or a zip, without reading any."""

import functools
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

_MAX_DEPTH, _MAX_NAME = 40, 400
_LITTER = re.compile(
    r"__macosx|\.ds_store|\._.*|thumbs\.db|desktop\.ini|\.git|\.venv|__pycache__"
    r"|site-packages|node_modules"
)


@dataclass
class Upload:
    """One file of the download, or a folder of litter."""

    parts: tuple[str, ...]  # its folders and zips, then its own name
    digest: str = ""  # set for a notebook that we hold
    problem: str = ""  # why what may be a student's work cannot be marked
    ignored: str = ""  # why it is nobody's work
    text: str = ""  # of a time file or a receipt
    zip_time: datetime | None = None
    _: KW_ONLY
    module: str = ""  # the digest of a .py file that we hold
    sheet: bytes = b""  # a small workbook that no student's own zip holds

    @property
    def path(self) -> str:
        return "/".join(self.parts)


@dataclass
class Listed:
    upload: Upload
    mode: int
    size: int
    open: Callable[[], IO[bytes]]
    reader: Callable[[Upload, IO[bytes], int], None] | None = None

    @property
    def is_zip(self) -> bool:
        return self.upload.parts[-1].lower().endswith(".zip") and not self.upload.problem


def sift(listing: Iterator[Listed]) -> tuple[list[Listed], list[Upload]]:
    """The files, and the litter. A folder of litter is listed once."""
    entries, litter = [], {}
    for entry in listing:
        parts = entry.upload.parts
        depth = next((i for i, name in enumerate(parts, 1) if _LITTER.fullmatch(name.lower())), 0)
        if depth:
            litter[parts[:depth]] = Upload(parts[:depth], ignored="a system file")
        else:
            entries.append(entry)
    return entries, list(litter.values())


def in_folder(root: Path, skip: Path) -> Iterator[Listed]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if Path(folder, name).resolve() != skip)
        closed = [
            name
            for name in subfolders
            if Path(folder, name).is_symlink() or _LITTER.fullmatch(name.lower())
        ]
        subfolders[:] = [name for name in subfolders if name not in closed]
        yield from (on_disk(Path(folder, name), root) for name in sorted(names + closed))


def on_disk(path: Path, root: Path) -> Listed:
    parts = (os.fsencode(part).decode(errors="replace") for part in path.relative_to(root).parts)
    info = path.lstat()
    return Listed(Upload(tuple(parts)), info.st_mode, info.st_size, lambda: path.open("rb"))


def in_zip(archive: zipfile.ZipFile, outer: Upload | None) -> Iterator[Listed]:
    for member in archive.infolist():
        if not member.is_dir():
            names = [name for name in re.split(r"[/\\]", member.filename) if name.strip(".")]
            # Only the LMS's own zip can date a file: a student writes the dates in theirs.
            moment = outer.zip_time if outer else _time_of(member)
            upload = Upload(
                (*(outer.parts if outer else ()), *(names or ["unnamed"])), zip_time=moment
            )
            if len(upload.parts) > _MAX_DEPTH or max(map(len, upload.parts)) > _MAX_NAME:
                parts = tuple(part[-_MAX_NAME:] for part in upload.parts[:_MAX_DEPTH])
                upload = Upload(parts, problem="its path is longer than a file system allows")
            opener = functools.partial(archive.open, member)
            yield Listed(upload, member.external_attr >> 16, member.file_size, opener)


def _time_of(member: zipfile.ZipInfo) -> datetime | None:
    try:
        return datetime(*member.date_time) if member.date_time[0] > 1980 else None
    except ValueError:
        return None
