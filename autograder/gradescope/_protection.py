"""Keep the student's code from the references and the results, on whatever machine this is."""

import os
import shutil
import site
import stat
import sys
import sysconfig
import tempfile
from pathlib import Path

from autograder.core.course import Course
from autograder.isolation import sandbox
from autograder.marking import Marker
from w2vlab import LabError

_STUDENT_USER = "nobody"
# The metadata has the results of the student's last submission, hidden parts included.
_PRIVATE = ("source", "results", "submission", "submission_metadata.json")
_NOT_NEEDED = ("site-packages", "autograder", "test", "include", "share", "pkgs", "envs")
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_GRADER_MB = 120


def protected_marker(course: Course, root: Path, scratch: Path) -> tuple[Marker, list[str]]:
    """A marker whose sandbox has been tried, and warnings for staff. It never runs code as root.

    `scratch` is an empty folder that other users can reach.
    """
    installed = [folder / "autograder" for folder in _package_folders()]
    marker = Marker(course, private=(*(root / name for name in _PRIVATE), *installed))
    marker.limits = marker.limits.model_copy(update={"memory_mb": _memory_mb(course)})
    if os.geteuid() == 0:
        for path in filter(Path.exists, (root / name for name in _PRIVATE)):
            path.chmod(path.stat().st_mode & stat.S_IRWXU)
        # An installed copy of the project has the solutions too, and only bubblewrap hides it.
        exposed = [
            f"The student's code can read the answers in {one}."
            for one in installed
            if (one / "tasks").is_dir() and _open_to_all(one)
        ]
        if not (exposed and sandbox.bubblewrap()):
            try:
                return marker, [*exposed, *_as_another_user(marker, scratch)]
            except (LabError, OSError) as error:
                if not sandbox.bubblewrap():
                    raise LabError(
                        f"The student's code cannot be run as the user {_STUDENT_USER}, there is "
                        f"no bubblewrap, and it is never run as root. Run setup.sh. {error}"
                    ) from None
                marker.run_as = None
    return marker, list(marker.trial().warnings)


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Jobs are laid out beside it, so TMPDIR must not be a private folder."""
    if os.geteuid() == 0 and not _open_to_all(Path(tempfile.gettempdir())):
        tempfile.tempdir = "/tmp"
    return tempfile.TemporaryDirectory(prefix="w2vlab-", ignore_cleanup_errors=True)


def _as_another_user(marker: Marker, scratch: Path) -> list[str]:
    marker.run_as, python = _STUDENT_USER, sys.executable
    folders = [Path(sys.prefix), Path(sys.base_prefix), *_package_folders()]
    try:
        if not all(map(_open_to_all, folders)):
            sys.executable = str(_readable_python(scratch))  # which the sandbox starts
        return list(marker.trial().warnings)
    except (LabError, OSError):
        sys.executable = python
        raise


def _readable_python(folder: Path) -> Path:
    """This environment again, for a Python that lies in a private folder such as root's home."""
    os.umask(0o022)
    folder.chmod(0o755)
    base = _readable(Path(sys.base_prefix).resolve(), folder / "base")
    program = base / Path(sys.executable).resolve().relative_to(Path(sys.base_prefix).resolve())
    packages = [
        _readable(one, folder / f"{n}-packages") for n, one in enumerate(_package_folders())
    ]

    venv = folder / "venv"
    own = Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))
    own.mkdir(parents=True)
    (own / "packages.pth").write_text("".join(f"{one}\n" for one in packages), encoding="utf-8")
    (venv / "pyvenv.cfg").write_text(f"home = {program.parent}\n", encoding="utf-8")
    (venv / "bin").mkdir()
    (venv / "bin" / "python").symlink_to(program)
    if base.is_relative_to(folder):  # libpython is otherwise looked for where it was built
        libraries = [str(base / "lib"), os.environ.get("LD_LIBRARY_PATH")]
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, libraries))
    return venv / "bin" / "python"


def _readable(folder: Path, copy: Path) -> Path:
    def left_out(place: str, names: list[str]) -> list[str]:
        near_top = Path(place) == folder or Path(place).parent == folder / "lib"
        return [name for name in names if near_top and name in _NOT_NEEDED]

    if _open_to_all(folder):
        return folder
    shutil.copytree(folder, copy, symlinks=True, ignore=left_out, copy_function=_link_or_copy)
    copy.chmod(0o755)
    return copy


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # another file system
        shutil.copy2(source, target)


def _package_folders() -> list[Path]:
    known = [*site.getsitepackages(), site.getusersitepackages()]
    on_path = [entry for entry in sys.path if entry in known or entry.endswith("-packages")]
    return [folder for folder in map(Path, dict.fromkeys(on_path)) if folder.is_dir()]


def _open_to_all(folder: Path) -> bool:
    ways = [folder, *folder.parents, *folder.resolve().parents]
    return all(step.stat().st_mode & stat.S_IXOTH for step in ways)


def _memory_mb(course: Course) -> int:
    """Below the container's own limit, past which the grader might be killed with the student."""
    texts = [path.read_text().strip() for path in map(Path, _MEMORY_LIMITS) if path.exists()]
    room = [max((int(text) >> 20) - _GRADER_MB, 1) for text in texts if text.isdigit()]
    return min([course.settings.limits.memory_mb, *room])
