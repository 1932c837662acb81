"""Keep the student's code from the references and the results, on whatever machine this is."""

import functools
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.course.course import Course
from autograder.course.markers import marker_of
from autograder.isolation.bubblewrap import Bubblewrap
from autograder.isolation.landlock import Landlock
from autograder.isolation.mechanism import Mechanism
from autograder.isolation.other_user import OtherUser, open_to_all, readable_by_all
from autograder.isolation.sandbox import Sandbox
from autograder.isolation.view import View, package_folders
from autograder.marking.marker import Marker
from autograder.places import STAFF_PACKAGES

UNCONFINED_FILE = "unconfined"  # in a bundle that was built with that flag
_STUDENT_USER = "nobody"
# The metadata has the results of the student's last submission, hidden parts included.
_PRIVATE = ("source", "results", "submission", "submission_metadata.json")
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_GRADER_MB = 120


class _SandboxForRoot(Sandbox):
    """It never runs code as root. `shared` is an empty folder that other users can reach."""

    def __init__(self, private: list[Path], unconfined: bool, shared: Path) -> None:
        super().__init__(private, unconfined)
        self.shared = shared

    @functools.cached_property
    def their_view(self) -> View:
        return readable_by_all(self.view(), self.shared)

    def candidates(self) -> Iterator[Mechanism]:
        yield Landlock(self.their_view, _STUDENT_USER)
        yield Bubblewrap(self.view())
        yield OtherUser(self.their_view, _STUDENT_USER)

    def last_resort(self) -> Mechanism:
        return Mechanism(self.their_view, _STUDENT_USER)


def protected_marker(course: Course, root: Path, shared: Path) -> tuple[Marker, Sandbox]:
    """A marker, and its sandbox, which has been tried."""
    own = [root / name for name in _PRIVATE if (root / name).exists()]
    # An installed copy of the project has the solutions too.
    private = [*own, *(folder / one.name for folder in package_folders() for one in STAFF_PACKAGES)]
    unconfined = (root / "source" / UNCONFINED_FILE).exists()
    if os.geteuid() == 0:
        for path in own:
            path.chmod(path.stat().st_mode & stat.S_IRWXU)
        sandbox: Sandbox = _SandboxForRoot(private, unconfined, shared)
    else:
        sandbox = Sandbox(private, unconfined)
    marker = marker_of(course, sandbox.run)
    marker.limits = marker.limits.model_copy(update={"memory_mb": _memory_mb(course)})
    sandbox.rehearse(marker.limits, course.subject.runtime)
    return marker, sandbox


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Jobs are laid out beside it, so TMPDIR must not be a private folder."""
    if os.geteuid() == 0 and not open_to_all(Path(tempfile.gettempdir())):
        tempfile.tempdir = "/tmp"
    return tempfile.TemporaryDirectory(prefix="w2vlab-", ignore_cleanup_errors=True)


def _memory_mb(course: Course) -> int:
    """Below the container's own limit, past which the grader might be killed with the student."""
    texts = [path.read_text().strip() for path in map(Path, _MEMORY_LIMITS) if path.exists()]
    room = [max((int(text) >> 20) - _GRADER_MB, 1) for text in texts if text.isdigit()]
    return min([course.settings.limits.memory_mb, *room])
