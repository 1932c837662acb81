"""Linux namespaces. bubblewrap builds the parent's, and each job gets its own inside them.

A job has its own processes, network, IPC, keys and /tmp, cannot see the parent, and has no
capabilities.
"""

import ctypes
import os
import shutil
from pathlib import Path

from autograder.isolation.mechanism import Mechanism, call_libc, keep_capabilities
from autograder.isolation.rlimits import SCRATCH_BYTES

_NEW_MOUNTS, _NEW_UTS, _NEW_IPC = 0x20000, 0x4000000, 0x8000000
_NEW_USER, _NEW_PID, _NEW_NET = 0x10000000, 0x20000000, 0x40000000
_READ_ONLY, _NO_SUID_OR_DEVICES, _NO_EXEC, _REMOUNT = 1, 6, 8, 32
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_DROP_FROM_BOUNDING_SET = 24
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")

_shown_in_tmp: list[str] = []  # the way to a Python that lies there


class Bubblewrap(Mechanism):
    name = "bubblewrap"
    parent_is_wrapped = True

    @property
    def has_own_user(self) -> bool:
        return True

    def obstacle(self) -> str:
        if shutil.which("bwrap"):
            return ""
        return "It is not installed. On Debian or Ubuntu, run: sudo apt install bubblewrap"

    def remedy(self, complaint: str) -> str:
        restricted = _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1"
        if restricted or "RTM_NEWADDR" in complaint:
            setting = "kernel.apparmor_restrict_unprivileged_userns=0"
        else:
            setting = "kernel.unprivileged_userns_clone=1 user.max_user_namespaces=15000"
        return f"It needs user namespaces. Outside a container, run: sudo sysctl -e {setting}"

    def wrapper(self, code: Path) -> list[str]:
        return [
            *(str(shutil.which("bwrap")), "--unshare-all", "--new-session", "--as-pid-1"),
            # These powers hold only inside its own user namespace, and each job gives them up.
            *("--unshare-user", "--uid", "0", "--gid", "0", "--cap-drop", "ALL"),
            *("--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_SETFCAP"),
            *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"),
            *("--tmpfs", "/tmp", "--chdir", "/tmp"),
            *self._mounts(),
            *("--ro-bind", str(code), "/job", "--remount-ro", "/"),
        ]

    def places(self, code: Path, scratch: Path) -> tuple[Path, Path]:
        return Path("/job"), Path("/tmp")

    def prepare(self) -> None:
        _shown_in_tmp.extend(path.name for path in Path("/tmp").iterdir())

    def fork(self) -> int:
        """The child is the first process of a new namespace, so all others end with it."""
        own = os.open("/proc/self/ns/pid", os.O_RDONLY)
        call_libc("unshare", _NEW_PID)
        if child := os.fork():
            call_libc("setns", own, _NEW_PID)
        os.close(own)
        return child

    def confine(self, code: Path, scratch: Path) -> None:
        call_libc("unshare", _NEW_MOUNTS | _NEW_UTS | _NEW_IPC | _NEW_NET)
        _mount("/", "", _PRIVATE | _RECURSIVE)
        _new_scratch()
        _mount("/dev/pts", "tmpfs", _READ_ONLY)
        # The user map is written through the old /proc, because the new one is read-only.
        own = os.open("/proc/self", os.O_RDONLY)
        _mount("/proc", "proc", _READ_ONLY | _NO_SUID_OR_DEVICES | _NO_EXEC)
        os.chdir(scratch)
        call_libc("unshare", _NEW_USER)  # which also locks those mounts
        for name, text in {"setgroups": b"deny", "uid_map": b"1 0 1", "gid_map": b"1 0 1"}.items():
            os.write(os.open(name, os.O_WRONLY, dir_fd=own), text)
        for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
            call_libc("prctl", _DROP_FROM_BOUNDING_SET, ctypes.c_ulong(capability), 0, 0, 0)
        keep_capabilities(0)

    def _mounts(self) -> list[str]:
        mounts = {path: ["--ro-bind", path, path] for path in self.view.shown}
        for secret in map(Path, self.view.hidden):
            for path in map(Path, self.view.shown):  # /lib and /usr/lib are two ways to one file
                if path.resolve() in secret.parents:
                    inside = str(path / secret.relative_to(path.resolve()))
                    cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", "/dev/null"]
                    mounts.setdefault(inside, [*cover, inside])
        # From the outside in, so that a Python inside a hidden checkout still shows.
        options = [option for place in sorted(mounts) for option in mounts[place]]
        options += self._link_to_python()
        for place, mount in mounts.items():
            if mount[0] == "--tmpfs":
                options += ["--remount-ro", place]
        return options

    def _link_to_python(self) -> list[str]:
        """A venv's python may lead through a link that lies elsewhere, such as ~/.local/bin."""
        step, real = Path(self.view.python), os.path.realpath(self.view.python)
        while any(map(step.is_relative_to, self.view.shown)):
            if not step.is_symlink():
                return []
            step = Path(os.path.normpath(step.parent / step.readlink()))
        return ["--ro-bind", real, real] if str(step) == real else ["--symlink", real, str(step)]


def _new_scratch() -> None:
    """What bubblewrap put in /tmp shows in the new one too, read-only."""
    _mount("/tmp", "", _REMOUNT | _BIND | _READ_ONLY | _NO_SUID_OR_DEVICES)
    old = Path(f"/proc/self/fd/{os.open('/tmp', os.O_RDONLY)}")
    _mount("/tmp", "tmpfs", _NO_SUID_OR_DEVICES, f"size={SCRATCH_BYTES}")
    _mount("/dev/shm", "/tmp", _BIND)
    for name in _shown_in_tmp:
        if (old / name).is_symlink():
            Path("/tmp", name).symlink_to((old / name).readlink())
        else:
            Path("/tmp", name).mkdir()
            _mount(f"/tmp/{name}", str(old / name), _BIND | _RECURSIVE)


def _mount(place: str, source: str, flags: int, options: str = "") -> None:
    """`source` is a kind of file system, or with _BIND a path."""
    name = os.fsencode(source) or None
    call_libc("mount", name, os.fsencode(place), name, ctypes.c_ulong(flags), options.encode())
