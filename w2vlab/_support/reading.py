"""Open UTF-8 text files, plain or packed."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Any

from w2vlab import LabError

MAX_BYTES = 4_000_000_000  # of unpacked text
TEXT_ENDINGS = ("", ".txt")  # inside a zip
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ENDINGS = (".txt", *_OPENERS, ".zip")

# What is not read: its endings, and how its bytes begin. The last four are under a wrong name.
_ARCHIVES = {
    "7z": ((".7z",), rb"7z\xbc\xaf"),
    "RAR": ((".rar",), rb"Rar!\x1a"),
    "tar": ((".tar", ".tgz", ".tbz", ".tbz2", ".txz"), rb"(?s).{257}ustar( *)\0"),
    "Zstandard": ((".zst", ".zstd"), rb"\x28\xb5\x2f\xfd"),
    "LZ4": ((".lz4",), rb"\x04\x22\x4d\x18"),
    "LZMA": ((".lzma", ".lz"), rb"\x5d\0\0|LZIP\x01"),
    "Unix compress": ((".z",), rb"\x1f\x9d"),
    "cabinet": ((".cab",), rb"MSCF\0"),
    "gzip": ((), rb"\x1f\x8b"),
    "bzip2": ((), rb"BZh\d1AY&SY"),
    "xz": ((), rb"\xfd7zXZ"),
    "zip": ((), rb"PK\x03\x04"),
}
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".epub")


def text_files(path: Path) -> list[Path]:
    """The file itself, or a folder's text files, plain or packed, in name order."""
    if not path.exists():
        raise LabError(f"There is no file or folder {path}. Give a path, 'text8' or 'sample'.")
    if path.is_file():
        return [path]
    inside = [f for f in sorted(path.rglob("*")) if f.is_file() and _shown(f.relative_to(path))]
    files = [file for file in inside if file.suffix.lower() in _ENDINGS]
    left_out = [why for file in inside if file.suffix.lower() not in _ENDINGS
                if (why := _refusal(str(file), file.suffix))]  # fmt: skip
    if not files:
        lacking = f"The folder {path} has no {', '.join(_ENDINGS[:-1])} or .zip file."
        raise LabError(" ".join([lacking, *left_out[:3]]))
    if left_out:
        print(f"Files left out: {len(left_out)}.", *left_out[:3])
    return files


def decoded_blocks(files: list[Path], size: int) -> Iterator[str]:
    """The files' text, `size` characters at a time. A line break follows each file."""
    _check_size(sum(file.stat().st_size for file in files), files[0])
    characters = 0
    for file in files:
        name = str(file)
        try:
            for name, stream in _streams(file):
                if why := _refusal(name, file.suffix, stream.peek(512)):
                    raise LabError(why)
                with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
                    while block := text.read(size):
                        if "\0" in block:  # UTF-16 without its mark
                            raise UnicodeError
                        _check_size(characters := characters + len(block), file)
                        yield block
                yield "\n"
        except UnicodeError:
            raise LabError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error,
                lzma.LZMAError) as error:  # fmt: skip
            raise LabError(f"{name} is damaged or cannot be opened: {error}") from None


def _refusal(name: str, ending: str, start: bytes = b"") -> str | None:
    if ending.lower() in _DOCUMENTS:
        return f"{name} is a {ending[1:].upper()} document: save it as a .txt file first."
    for kind, (endings, signature) in _ARCHIVES.items():
        if ending.lower() in endings or re.match(signature, start):
            article = "an" if kind.startswith(("L", "x")) else "a"
            return f"{name} is {article} {kind} archive: unpack it first."
    return None


def _shown(path: PurePath) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _check_size(size: int, file: Path) -> None:
    if size > MAX_BYTES:
        raise LabError(f"{file} takes the text past the limit of {MAX_BYTES / 1e9:g} GB.")


def _streams(file: Path) -> Iterator[tuple[str, Any]]:
    if file.suffix.lower() != ".zip":
        with _OPENERS.get(file.suffix.lower(), open)(file, "rb") as stream:
            yield str(file), stream
        return
    with zipfile.ZipFile(file) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and _shown(path := PurePath(member.filename))
            if path.suffix.lower() in TEXT_ENDINGS
        ]
        if not members:
            raise LabError(f"{file} has no .txt file inside.")
        _check_size(sum(member.file_size for member in members), file)
        for member in sorted(members, key=lambda member: member.filename):
            with archive.open(member) as stream:
                yield f"{member.filename} in {file}", stream
