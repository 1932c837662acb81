"""Landlock for files, and seccomp for the rest. Linux has both from 5.13 on, for any user."""

import importlib
import os
from collections.abc import Iterator
from pathlib import Path

from autograder.isolation import seccomp
from autograder.isolation.mechanism import Mechanism, keep_capabilities

_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_ABOUT_THE_MACHINE = (
    *("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
    "/sys/devices/system/cpu",
)
# With these, root still reaches a Python in another user's home. Landlock overrules them.
_PASS_FILE_MODES = 1 << 1 | 1 << 2
_FIRST_WITH_SIGNALS = 6  # Landlock's version in Linux 6.12


class Landlock(Mechanism):
    name = "Landlock"

    def obstacle(self) -> str:
        if missing := seccomp.missing_package("landlockpy"):
            return missing
        import landlockpy

        if not landlockpy.supported():
            return "This kernel lacks it, or has it switched off. It needs Linux 5.13 or later."
        return ""

    def prepare(self) -> None:
        importlib.import_module("landlockpy")
        seccomp.prepare()

    def confine(self, code: Path, scratch: Path) -> None:
        from landlockpy import AccessFS, Ruleset, Scope

        read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
        everything = ~AccessFS.NONE
        with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
            hidden = [Path(path) for path in self.view.hidden]
            for shown in map(Path, (*self.view.shown, *_ABOUT_THE_MACHINE, str(code))):
                for path in _without(hidden, shown.resolve()):
                    listing = AccessFS.READ_DIR if path.is_dir() else AccessFS.NONE
                    rules.allow_path(path, read_file | listing)
                if shown.name.endswith("-packages"):  # an import must list it, whatever it hides
                    rules.allow_path(shown, AccessFS.READ_DIR)
            for device in _DEVICES:
                rules.allow_path(device, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
            rules.allow_path(scratch, everything)
            super().confine(code, scratch)
            keep_capabilities(_PASS_FILE_MODES)
            rules.restrict()
        seccomp.restrict(guard_signals=rules.abi_version < _FIRST_WITH_SIGNALS, guard_files=True)
        importlib.invalidate_caches()  # of folders that the parent could list, and the job cannot


def _without(hidden: list[Path], path: Path) -> Iterator[Path]:
    """Landlock can only allow. So a folder that holds a secret is allowed entry by entry."""
    if not os.path.exists(path):  # noqa: PTH110
        return
    if not any(path in secret.parents for secret in hidden):
        yield path
    elif os.access(path, os.R_OK):
        for entry in path.iterdir():
            if entry not in hidden and not entry.is_symlink():  # a rule would follow the link
                yield from _without(hidden, entry)
