"""Which text to load, where it is, and the cache that makes the second load quick."""

import builtins
import hashlib
import pkgutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from labcheck.files import replacing
from w2vlab import LabError
from w2vlab._support import downloads
from w2vlab._support.settings import setting
from w2vlab._support.text import Tokenizer
from w2vlab.files import cache_folder

COURSE_TEXTS = ("text8", "sample")
_CACHE_VERSION = 2
Encoded = tuple[list[str], np.ndarray, np.ndarray]  # words, counts and ids


def chosen_corpus() -> str:
    """The one setting for all notebooks: W2VLAB_CORPUS, or else w2vlab.ini, or else text8."""
    return setting("corpus") or "text8"


def chosen_tokenizer() -> Tokenizer | None:
    """The function that the setting names, such as `list` or `jieba.lcut`."""
    name = setting("tokenizer")
    try:
        builtin = name.partition(".")[0] in vars(builtins)
        return pkgutil.resolve_name(f"builtins.{name}" if builtin else name) if name else None
    except (ImportError, AttributeError, ValueError) as error:
        raise LabError(
            f"The tokenizer {name} cannot be found ({error}). Is it installed?"
        ) from None


def locate(source: str, fallback: bool) -> tuple[str, Path]:
    """A corpus's name and file."""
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
    path = Path(source).expanduser()
    # The ending stays in the name, so that your own sample.txt is not taken for the sample.
    return path.resolve().name, path


def encoded_once(files: list[Path], form: str, encode: Callable[[], Encoded]) -> Encoded:
    stamps = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    key = hashlib.sha256(repr((_CACHE_VERSION, form, stamps)).encode()).hexdigest()[:16]
    path = cache_folder() / f"corpus-{key}.npz"
    missing_or_damaged = (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile)
    with suppress(*missing_or_damaged), path.open("rb") as file, np.load(file) as saved:
        return saved["words"].tobytes().decode().split(" "), saved["counts"], saved["ids"]
    words, counts, ids = encode()
    with replacing(path) as scratch:
        spelling = np.frombuffer(" ".join(words).encode(), np.uint8)
        np.savez(scratch, words=spelling, counts=counts, ids=ids)
    return words, counts, ids
