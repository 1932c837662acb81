"""Open UTF-8 text files, plain or packed."""

import bz2
import gzip
import io
import lzma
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

_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".zst", ".lz4", ".lzma")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".epub")


def text_files(path: Path) -> list[Path]:
    """The file itself, or a folder's text files, plain or packed, in name order."""
    if not path.exists():
        raise LabError(f"There is no file or folder {path}. Give a path, 'text8' or 'sample'.")
    if path.is_file():
        return [path]
    inside = [f for f in sorted(path.rglob("*")) if f.is_file() and _shown(f.relative_to(path))]
    files = [file for file in inside if file.suffix.lower() in _ENDINGS]
    left_out = [why for file in inside if (why := _refusal(file))]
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
        if why := _refusal(file):
            raise LabError(why)
        try:
            for name, stream in _streams(file):  # noqa: B007 (an error names it)
                with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
                    while block := text.read(size):
                        if "\0" in block:  # UTF-16 without its mark, or a tar file
                            raise UnicodeError
                        _check_size(characters := characters + len(block), file)
                        yield block
                yield "\n"
        except UnicodeError:
            raise LabError(
                f"{name} is not UTF-8 text. Save it again as UTF-8, or unpack it if it is an archive."
            ) from None
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error,
                lzma.LZMAError) as error:  # fmt: skip
            raise LabError(f"{name} is damaged or cannot be opened: {error}") from None


def _refusal(file: Path) -> str:
    """Why a file with this ending is not read, if someone may expect it to be."""
    if file.suffix.lower() in _DOCUMENTS:
        return f"{file} is a {file.suffix[1:].upper()} document: save it as a .txt file first."
    if file.suffix.lower() in _OTHER_ARCHIVES:
        return f"{file} is a {file.suffix} archive: unpack it first."
    return ""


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
