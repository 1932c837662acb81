"""Keep one file to upload in the student's folder, and the earlier ones out of the way."""

import glob
import itertools
from pathlib import Path

EARLIER = "earlier copies"
_WRITTEN = ".handed-in"  # names the last copy, which may be under a mistyped id


def write_the_only_copy(copy: Path, content: bytes, original: Path) -> None:
    note = copy.with_name(_WRITTEN)
    last = [copy.parent / Path(note.read_text("utf-8")).name] if note.exists() else []
    numbered = copy.parent.glob(f"{glob.escape(copy.stem)}.earlier-*.ipynb")
    for old in dict.fromkeys([*sorted(numbered), *last, copy]):
        is_current = old == copy and old.is_file() and old.read_bytes() == content
        if old.is_file() and old.name != original.name and not is_current:
            _put_aside(old)
    if not copy.exists():
        copy.write_bytes(content)
    if copy.name != original.name:
        note.write_text(copy.name, "utf-8")


def outdated(copy: Path, original: Path) -> str:
    if copy.exists() and copy.name != original.name:
        return f"\n{copy.name} is from an earlier hand-in, without your later changes."
    return ""


def _put_aside(old: Path) -> None:
    (folder := old.with_name(EARLIER)).mkdir(exist_ok=True)
    stem = old.name.partition(".")[0]
    names = (folder / f"{stem}.earlier-{number}.ipynb" for number in itertools.count(1))
    old.rename(next(name for name in names if not name.exists()))
    print(f'  The earlier {old.name} is now in the folder "{EARLIER}".')
