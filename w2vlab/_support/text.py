"""Read UTF-8 text files as lower-case words, a piece at a time."""

import gzip
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

from w2vlab import LabError

PIECE = 1 << 20  # characters
MAX_BYTES = 4_000_000_000  # of unpacked text
TEXT_ENDINGS = ("", ".txt")


class _Separators(dict[int, str]):
    """A `str.translate` table that turns all but letters, accents and digits into spaces."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        # The regular expression \w would cut Hindi at its vowel signs and Persian at its joiners.
        in_word = unicodedata.category(character)[0] in "LMN" or character in "_\u200c\u200d"
        self[code] = character if in_word else " "
        return self[code]


_SEPARATORS = _Separators({ord("\N{SOFT HYPHEN}"): ""})


def split_words(text: str) -> list[str]:
    """Lower-case words, with their accents and without punctuation."""
    return unicodedata.normalize("NFC", text.translate(_SEPARATORS).lower()).split()


def text_files(path: Path) -> list[Path]:
    """The file itself, or a folder's .txt, .gz and .zip files in name order."""
    if not path.exists():
        raise LabError(f"There is no file or folder {path}. Give a path, 'text8' or 'sample'.")
    if path.is_file():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and _is_wanted(file.relative_to(path), (".txt", ".gz", ".zip"))
    ]
    if not files:
        raise LabError(f"The folder {path} has no .txt, .gz or .zip file.")
    return files


def read_words(files: list[Path]) -> Iterator[list[str]]:
    """Yield the files' words in pieces, so that the whole text is never in memory."""
    _check_size(sum(file.stat().st_size for file in files), files[0])
    characters = 0
    for file in files:
        name = str(file)
        try:
            for name, stream in _streams(file):
                for piece in _pieces(name, stream):
                    characters += len(piece)
                    _check_size(characters, file)
                    yield split_words(piece)
        except UnicodeDecodeError:
            raise LabError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise LabError(f"{name} is damaged or cannot be opened: {error}") from None


def _is_wanted(path: PurePath, endings: tuple[str, ...]) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return path.suffix.lower() in endings and not hidden


def _check_size(size: int, file: Path) -> None:
    if size > MAX_BYTES:
        raise LabError(f"{file} takes the text past the limit of {MAX_BYTES / 1e9:g} GB.")


def _streams(file: Path) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile]]:
    if file.suffix.lower() != ".zip":
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            yield str(file), stream
        return
    with zipfile.ZipFile(file) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and _is_wanted(PurePath(member.filename), TEXT_ENDINGS)
        ]
        if not members:
            raise LabError(f"{file} has no .txt file inside.")
        _check_size(sum(member.file_size for member in members), file)
        for member in sorted(members, key=lambda member: member.filename):
            with archive.open(member) as stream:
                yield f"{member.filename} in {file}", stream


def _pieces(name: str, stream: IO[bytes] | gzip.GzipFile) -> Iterator[str]:
    unfinished_word = ""
    with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        while piece := text.read(PIECE):
            if "\0" in piece:
                raise LabError(f"{name} is not UTF-8 text. Save it again as UTF-8.")
            piece = unfinished_word + piece.translate(_SEPARATORS)
            finished, _, unfinished_word = piece.rpartition(" ")
            if len(unfinished_word) >= PIECE:
                raise LabError(f"{name} has no spaces between its words.")
            yield finished
    yield unfinished_word
