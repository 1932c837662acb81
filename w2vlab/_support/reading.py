"""Find the files of a text, plain or packed, and decode them."""

import bz2
import gzip
import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from w2vlab import LabError

MAX_BYTES = 4_000_000_000  # of unpacked text
ENDINGS = ("", ".txt", ".text", ".md", ".markdown", ".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".zst", ".lz4", ".lzma")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".epub", ".xlsx", ".xls", ".parquet")
# A byte that cannot be decoded comes out as one of these surrogates.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass
class TextFile:
    name: str  # for messages
    ending: str  # under any packing
    stream: io.TextIOWrapper
    lines_read: int = 0
    field_read: str = ""  # if it has records
    records_left_out: int = 0  # they lack that field

    def blocks(self, size: int) -> Iterator[str]:
        """About `size` characters at a time, up to a line's end where there is one."""
        while block := self.stream.read(size) + self.stream.readline(size):
            # A search through text8 takes a second; these two tests take no time.
            if ("\0" in block or not block.isascii()) and (bad := _NOT_TEXT.search(block)):
                line = self.lines_read + block.count("\n", 0, bad.start()) + 1
                raise LabError(
                    f"{self.name}, line {line:,}, is not {self.stream.encoding.upper().removesuffix('-SIG')} "
                    "text. Save it again as UTF-8 (in Excel: CSV UTF-8), or unpack it if it is an archive."
                )
            self.lines_read += block.count("\n")
            yield block


class Files:
    """A file, or all that can be read in a folder or a zip. `left_out` says why the rest is not."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise LabError(f"There is no file or folder {path}. Give a path, 'text8' or 'sample'.")
        inside = (f for f in sorted(path.rglob("*")) if f.is_file() and _shown(f.relative_to(path)))
        self.path, self.paths = path, [path] if path.is_file() else list(inside)
        self.left_out, self.fields_read, self.count = list[str](), set[str](), 0

    def each(self, read: Callable[[TextFile], Iterator[str]]) -> Iterator[str]:
        """What `read` makes of each file, in name order."""
        self.left_out, self.count, characters = [], 0, 0
        for path in self.paths:
            with _naming_damage(path):
                for file in self._opened(path):
                    self.count += 1
                    for text in read(file):
                        _check_size(characters := characters + len(text), path)
                        yield text
                    self._note_fields(file)
        if not self.count:
            raise LabError(
                " ".join([f"{self.path} has no .txt file, and no other text.", *self.left_out[:3]])
            )

    def _note_fields(self, file: TextFile) -> None:
        if file.field_read:
            self.fields_read.add(file.field_read)
        if count := file.records_left_out:
            self.left_out.append(
                f"The records of {file.name} that have no field {file.field_read}: {count:,}."
            )

    def _opened(self, path: Path) -> Iterator[TextFile]:
        if path.suffix.lower() != ".zip":
            _check_size(path.stat().st_size, path)
            yield from self._decoded(str(path), path, lambda: path.open("rb"), path == self.path)
            return
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()), path)
            names = [n for n in archive.namelist() if n[-1] != "/" and _shown(PurePath(n))]
            for name in sorted(names):
                opener = partial(archive.open, name)
                yield from self._decoded(f"{name} in {path}", PurePath(name), opener)

    def _decoded(
        self, name: str, path: PurePath, open_raw: Callable[[], Any], is_named: bool = False
    ) -> Iterator[TextFile]:
        """A file that the user has named is tried whatever its ending."""
        unpack = _OPENERS.get(path.suffix.lower())
        ending = (PurePath(path.stem) if unpack else path).suffix.lower()
        if why := _refusal(name, ending, is_named):
            if is_named:
                raise LabError(why)
            self.left_out.append(why)
            return
        with ExitStack() as opened:
            raw = opened.enter_context(open_raw())
            stream = opened.enter_context(unpack(raw)) if unpack else raw
            start = stream.peek(4)[:1_000]
            encoding = json.detect_encoding(start)  # by the mark at its start
            if not (ending or is_named) and encoding == "utf-8" and b"\0" in start:
                self.left_out.append(f"{name} is not text.")
            else:
                yield TextFile(name, ending, io.TextIOWrapper(stream, encoding, "surrogateescape"))


def _refusal(name: str, ending: str, is_named: bool) -> str:
    if ending in _DOCUMENTS:
        return f"{name} is a {ending[1:].upper()} document: save it as a .txt or .csv file first."
    if ending in (*_OTHER_ARCHIVES, ".zip"):
        return f"{name} is a {ending} archive: unpack it first."
    is_read = is_named or ending in ENDINGS or ending[1:].isdigit()
    return "" if is_read else f"{name} is a {ending} file: rename it to .txt if it is text."


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, UnicodeError) as error:
        raise LabError(f"{path} is damaged or cannot be opened: {error}") from None


def _shown(path: PurePath) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _check_size(size: int, file: Path) -> None:
    if size > MAX_BYTES:
        raise LabError(f"{file} takes the text past the limit of {MAX_BYTES / 1e9:g} GB.")
