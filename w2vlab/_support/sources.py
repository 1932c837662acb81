"""Which text to load, where it is, and the cache that makes the second load quick."""

import configparser
import hashlib
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from w2vlab import LabError
from w2vlab._support import downloads
from w2vlab._support.files import cache_folder, replacing

SETTINGS_FILE = "w2vlab.ini"
_CACHE_VERSION = 1
Encoded = tuple[list[str], np.ndarray, np.ndarray]  # words, counts and ids


def chosen_corpus() -> str:
    """The one setting for all notebooks: W2VLAB_CORPUS, or else w2vlab.ini, or else text8."""
    settings = configparser.ConfigParser(interpolation=None)
    try:
        settings.read(SETTINGS_FILE, encoding="utf-8-sig")
    except (configparser.Error, UnicodeDecodeError):
        raise LabError(
            f"{SETTINGS_FILE} must be UTF-8 text with the two lines [lab] and corpus = text8."
        ) from None
    written = [section["corpus"] for section in settings.values() if section.get("corpus")]
    return (os.environ.get("W2VLAB_CORPUS") or [*written, "text8"][0]).strip("\"' ")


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


def encoded_once(files: list[Path], encode: Callable[[], Encoded]) -> Encoded:
    stamps = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    key = hashlib.sha256(repr((_CACHE_VERSION, stamps)).encode()).hexdigest()[:16]
    path = cache_folder() / f"corpus-{key}.npz"
    missing_or_damaged = (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile)
    with suppress(*missing_or_damaged), path.open("rb") as file, np.load(file) as saved:
        return saved["words"].tobytes().decode().split(" "), saved["counts"], saved["ids"]
    words, counts, ids = encode()
    with replacing(path) as scratch:
        spelling = np.frombuffer(" ".join(words).encode(), np.uint8)
        np.savez(scratch, words=spelling, counts=counts, ids=ids)
    return words, counts, ids
