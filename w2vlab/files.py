"""Where the helper keeps its files."""

import lzma
import os
from importlib import resources
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The folder for downloads and encoded corpora. Everything in it can be deleted."""
    folder = Path(os.environ.get("W2VLAB_CACHE") or platformdirs.user_cache_dir("w2vlab"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def packaged_text(name: str) -> str:
    """One of the texts that come with the helper. data/README.md lists them."""
    return lzma.decompress(
        (resources.files("w2vlab") / "data" / f"{name}.xz").read_bytes()
    ).decode()
