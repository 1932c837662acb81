"""Which text to load, where it is, and the cache that makes the second load quick."""

import builtins
import hashlib
import pkgutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labcheck.files import replacing
from w2vlab import LabError
from w2vlab._support import downloads
from w2vlab._support.settings import setting
from w2vlab._support.text import Text, Tokenizer
from w2vlab.files import cache_folder

COURSE_TEXTS = ("text8", "sample")
_CACHE_VERSION = 4


class Encoded(NamedTuple):
    words: list[str]
    counts: np.ndarray
    ids: np.ndarray
    starts: np.ndarray  # of the documents after the first
    summary: str = ""


def chosen_corpus() -> str:
    """The one setting for all notebooks: W2VLAB_CORPUS, or else w2vlab.ini, or else text8."""
    return setting("corpus") or "text8"


def tokenizer_named(name: str) -> Tokenizer | None:
    """Such as `list` or `jieba.lcut`."""
    try:
        builtin = name.partition(".")[0] in vars(builtins)
        return pkgutil.resolve_name(f"builtins.{name}" if builtin else name) if name else None
    except (ImportError, AttributeError, ValueError) as error:
        raise LabError(
            f"The tokenizer {name} cannot be found ({error}). Is it installed?"
        ) from None


def locate(source: str | Path, fallback: bool) -> tuple[str, Path]:
    """A corpus's name and file. A path, or a name such as `Sample` that a file has, is that file."""
    path = Path(source).expanduser()
    is_own = path.exists() and (isinstance(source, Path) or source not in COURSE_TEXTS)
    source = "" if is_own else str(source)
    if source.lower() == "text8":
        try:
            return "text8", downloads.fetch(downloads.TEXT8)
        except LabError as error:
            if not fallback:
                raise
            print(f"{error}\nFor now the notebook goes on with a small Wikipedia sample.")
            source = "sample"
    if source.lower() == "sample":
        return "sample", downloads.sample_file()
    # The ending stays in the name, so that your own sample.txt is not taken for the sample.
    name = path.resolve().name
    return f"my {name}" if name.lower() in COURSE_TEXTS and path.is_dir() else name, path


def encoded_once(text: Text, encode: Callable[[], Encoded]) -> Encoded:
    stamps = [
        (one.resolve(), one.stat().st_size, one.stat().st_mtime_ns) for one in text.files.paths
    ]
    facts = _CACHE_VERSION, text.form, text.field, text.lines, text.files.path.is_file(), stamps
    path = cache_folder() / f"corpus-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}.npz"
    missing_or_damaged = (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile)
    with suppress(*missing_or_damaged), path.open("rb") as file, np.load(file) as saved:
        words, summary = saved["words"].tobytes().decode().split(" "), str(saved["summary"])
        return Encoded(words, saved["counts"], saved["ids"], saved["starts"], summary)
    found = encode()
    with replacing(path) as scratch:
        spelling = np.frombuffer(" ".join(found.words).encode(), np.uint8)
        np.savez(scratch, **found._replace(words=spelling)._asdict())  # type: ignore[arg-type]
    return found
