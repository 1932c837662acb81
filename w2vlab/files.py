"""Where the helper keeps files, and how it writes them."""

import lzma
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so no file is ever half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
