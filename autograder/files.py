"""The list of the files that we wrote into a folder. Nothing else there is deleted or replaced."""

import getpass
import hashlib
import itertools
import json
import os
import shutil
import socket
import sys
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from labcheck import LabError

HOME = ".w2vlab"  # holds the lists and the scratch files
_ANY = "*"  # in place of a digest, for a file that is ours whatever it holds


def copy_name(folder: Path) -> str:
    """Differs between copies of a folder, and between the computers that share one."""
    place = f"{socket.gethostname()} {getpass.getuser()} {folder.resolve()}"
    return hashlib.sha256(os.fsencode(place)).hexdigest()[:8]


def append(path: Path, lines: bytes) -> None:
    """Add all of these lines or none, after a last line that a kill may have cut short."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as file:
        end = file.seek(0, os.SEEK_END)
        file.seek(max(end - 1, 0))
        if file.read(1) not in (b"", b"\n"):
            lines = b"\n" + lines
        try:
            while lines:
                lines = lines[file.write(lines) :]
        except OSError:
            file.truncate(end)
            raise


class OurFiles:
    """A file is listed before it is written, with a digest that shows whether a person edited it.

    `source` stands for all that a file was made from, so that it need not be made again.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._home, own = self.folder / HOME, copy_name(folder)
        self._list, self._scratch = self._home / f"files-{own}.txt", self._home / f"scratch-{own}"
        self._known = defaultdict[str, set[tuple[str, str]]](set)
        self.read_lists()

    def read_lists(self) -> None:
        """Each copy of the folder has its own, and other programs may have added to them."""
        for path in self._home.glob("files-*"):
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    name, digest, source = json.loads(line)
                    if (self.folder / name).is_relative_to(self.folder) and ".." not in Path(
                        name
                    ).parts:
                        self._known[name].add((digest, source))

    def names(self, start: str = "") -> list[str]:
        """All that were ever listed. Some may be gone."""
        return sorted(name for name in self._known if name.startswith(start))

    def is_ours(self, name: str) -> bool:
        """Whether it is there, as we wrote it."""
        digests, path = {digest for digest, _ in self._known.get(name, ())}, self.folder / name
        return bool(digests) and path.is_file() and (_ANY in digests or _digest(path) in digests)

    def is_made_from(self, name: str, source: str) -> bool:
        digests = {digest for digest, then in self._known.get(name, ()) if then == source}
        return (
            bool(digests)
            and (self.folder / name).is_file()
            and _digest(self.folder / name) in digests
        )

    def others(self, below: str = "") -> list[str]:
        """The files at or below this path that are not ours."""
        top = self.folder / below
        paths = [top] if top.is_file() else filter(Path.is_file, top.rglob("*"))
        names = (path.relative_to(self.folder) for path in paths)
        return sorted(
            n.as_posix() for n in names if HOME not in n.parts and not self.is_ours(n.as_posix())
        )

    def refuse_others(self, names: Iterable[str]) -> None:
        if found := [other for name in names for other in self.others(name)]:
            raise LabError(
                f"{self.folder} has {', '.join(found[:3])}, which this command did not write, and would "
                "replace. Nothing was changed. Move that away, or name another folder with --out."
            )

    def claim(self, name: str) -> Path:
        """List a file that is changed in place."""
        self._note(name, _ANY, "")
        return self.folder / name

    def adopt(self, name: str) -> None:
        """List a file of ours that is there already."""
        if (self.folder / name).is_file():
            self._note(name, _digest(self.folder / name), "")

    def keep(self, name: str, content: bytes) -> None:
        """Write a part of the record. It is on the disk before it takes the old file's place."""
        path = self.claim(name)
        if not (path.is_file() and path.read_bytes() == content):
            with self.scratch() as scratch:
                with scratch.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                path.parent.mkdir(parents=True, exist_ok=True)
                scratch.replace(path)

    def write(self, name: str, content: str | bytes, source: str = "") -> None:
        with self.scratch() as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
            self.put(scratch, name, source)

    def put(self, scratch: Path, name: str, source: str = "") -> None:
        """Give a finished scratch file its name."""
        path, digest = self.folder / name, _digest(scratch)
        self._note(name, digest, source)
        if not (path.is_file() and _digest(path) == digest):
            self._make_room(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with _naming_the_open(path):
                scratch.replace(path)

    def remove(self, *names: str) -> None:
        """Delete those that are listed, and the folders that this leaves empty."""
        for name in (name for name in names if name in self._known):
            self._make_room(name)
            with _naming_the_open(path := self.folder / name), suppress(IsADirectoryError):
                path.unlink(missing_ok=True)
            with suppress(OSError):
                for parent in Path(name).parents[:-2]:
                    (self.folder / parent).rmdir()

    def set_aside(self, name: str, label: str) -> str:
        """Keep a file under a name that is free, and return that."""
        path = self.folder / name
        labels = itertools.chain([label], (f"{label} {number}" for number in itertools.count(2)))
        free = (path.with_name(f"{path.stem} ({one}){path.suffix}") for one in labels)
        with _naming_the_open(path):
            kept = path.rename(next(one for one in free if not one.exists()))
        return kept.relative_to(self.folder).as_posix()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        self._scratch.mkdir(parents=True, exist_ok=True)
        path = self._scratch / uuid.uuid4().hex
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def clear_scratch(self) -> None:
        """Delete what killed runs have left."""
        for folder in self._home.glob("scratch-*"):
            shutil.rmtree(folder, ignore_errors=True)

    def drop_names_of_the_gone(self) -> None:
        """A name can hold a student's id."""
        for name in [name for name in self._known if not (self.folder / name).exists()]:
            del self._known[name]
        with self.scratch() as scratch:
            scratch.write_bytes(
                b"".join(_line(n, *one) for n in self._known for one in self._known[n])
            )
            scratch.replace(self._list)
        for path in set(self._home.glob("files-*")) - {self._list}:
            path.unlink()

    def _note(self, name: str, digest: str, source: str) -> None:
        if (digest, source) not in self._known.get(name, ()):
            append(self._list, _line(name, digest, source))
            self._known[name].add((digest, source))

    def _make_room(self, name: str) -> None:
        if (self.folder / name).is_file() and not self.is_ours(name):
            kept = self.set_aside(name, "edited")
            print(
                f"{self.folder / name} is not as w2vlab wrote it. It is kept as {kept}.",
                file=sys.stderr,
            )


def _line(name: str, digest: str, source: str) -> bytes:
    return json.dumps([name, digest, source]).encode() + b"\n"


def _digest(path: Path) -> str:
    """Git may change line ends, and that is nobody's edit."""
    return hashlib.sha256(path.read_bytes().replace(b"\r", b"")).hexdigest()[:20]


@contextmanager
def _naming_the_open(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise LabError(f"Cannot replace {path}. If it is open in a program, close it.") from None
