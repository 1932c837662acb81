"""A user who owns nothing, and seccomp: for root in a disposable container that has no Landlock.

File modes are the only wall here, so the job can use whatever is open to all users.
"""

import os
import shutil
import stat
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path

from autograder.isolation import seccomp
from autograder.isolation.mechanism import Mechanism
from autograder.isolation.view import View, package_folders
from autograder.places import STAFF_PACKAGES

_STAFF = [folder.name for folder in STAFF_PACKAGES]
_NOT_NEEDED = ("site-packages", *_STAFF, "test", "include", "share", "pkgs", "envs")


class OtherUser(Mechanism):
    name = "another user and seccomp"

    def obstacle(self) -> str:
        for installed in (folder / name for folder in package_folders() for name in _STAFF):
            if any(installed.glob("*.py")) and open_to_all(installed):
                return f"Any user can read the answers in {installed}."
        return seccomp.missing_package()

    def prepare(self) -> None:
        seccomp.prepare()

    def confine(self, code: Path, scratch: Path) -> None:
        super().confine(code, scratch)
        seccomp.restrict(guard_signals=False, guard_files=False)


def open_to_all(folder: Path) -> bool:
    ways = [folder, *folder.parents, *folder.resolve().parents]
    return all(step.stat().st_mode & stat.S_IXOTH for step in ways)


def readable_by_all(view: View, folder: Path) -> View:
    """A Python that lies in a private place, such as root's home, is copied into `folder`."""
    if all(map(open_to_all, [Path(sys.prefix), Path(sys.base_prefix), *package_folders()])):
        return view
    base_prefix = Path(sys.base_prefix).resolve()
    base = _readable(base_prefix, folder / "base")
    program = base / Path(sys.executable).resolve().relative_to(base_prefix)
    packages = [_readable(one, folder / f"{n}-packages") for n, one in enumerate(package_folders())]

    venv = folder / "venv"
    own = Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))
    own.mkdir(parents=True)
    (own / "packages.pth").write_text("".join(f"{one}\n" for one in packages), encoding="utf-8")
    (venv / "pyvenv.cfg").write_text(f"home = {program.parent}\n", encoding="utf-8")
    (venv / "bin").mkdir()
    (venv / "bin" / "python").symlink_to(program)
    folder.chmod(0o755)
    let_all_read(venv)
    # Otherwise libpython is looked for where it was built.
    libraries = [str(base / "lib")] if base.is_relative_to(folder) else []
    return replace(
        view,
        python=str(venv / "bin" / "python"),
        shown=(*view.shown, str(folder)),
        library_path=os.pathsep.join(filter(None, [*libraries, view.library_path])),
    )


def let_all_read(folder: Path) -> None:
    for path in [folder, *folder.rglob("*")]:
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() else 0o644)


def _readable(folder: Path, copy: Path) -> Path:
    def left_out(place: str, names: list[str]) -> list[str]:
        near_top = Path(place) == folder or Path(place).parent == folder / "lib"
        return [name for name in names if near_top and name in _NOT_NEEDED]

    if open_to_all(folder):
        return folder
    shutil.copytree(folder, copy, symlinks=True, ignore=left_out, copy_function=_link_or_copy)
    copy.chmod(0o755)
    return copy


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # another file system
        shutil.copy2(source, target)
