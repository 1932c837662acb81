"""Seatbelt, the sandbox of macOS.

Apple's libraries do not survive a fork, so each job is a new Python. The processes that
it starts are confined as it is.
"""

import os
import shutil
from pathlib import Path

from autograder.isolation.mechanism import Mechanism, python_command

PROGRAM = "/usr/bin/sandbox-exec"
_MACOS = (
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"),
    *("/Library/Apple", "/private/var/db/dyld", "/private/var/db/timezone"),
    "/private/var/select",  # which shell /bin/sh is
)
_READ = "file-read-data file-read-xattr"
# Of the rules that fit an action, the last one decides.
_START_OF_PROFILE = """\
(version 1)
(deny default)
(deny process-info* nvram* iokit-get-properties) ; the default leaves these open
(deny system-fcntl (fcntl-command 80 110)) ; these change a file that is only open for reading
(allow process-exec process-fork ipc-posix-sem)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.proc")) ; other processes' arguments and variables
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo")) ; users' names
(allow ipc-posix-shm* (ipc-posix-name-regex #"^/__KMP_REGISTERED_LIB_")) ; torch's OpenMP
(allow file-read-metadata)
(allow file-map-executable)
(allow file-read-data (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read-data file-write-data (literal "/dev/null") (literal "/dev/zero"))
"""


class Seatbelt(Mechanism):
    name = "Seatbelt"
    shares_imports = False

    def obstacle(self) -> str:
        return "" if shutil.which(PROGRAM) else f"{PROGRAM} is missing."

    def remedy(self, complaint: str) -> str:
        return "It cannot start inside another sandbox, so run the command in Terminal."

    def start(self, module: str, code: Path, job: Path) -> None:
        command = python_command(self.view, code, module, str(job))
        os.execv(PROGRAM, [PROGRAM, *self.options(code, job.parent), *command])

    def options(self, code: Path, scratch: Path) -> list[str]:
        """Paths go in as parameters, so that no folder's name is ever read as a rule."""
        shown = (*_MACOS, *self.view.shown, str(code))
        rules = {os.path.realpath(path): f"allow {_READ}" for path in shown}
        rules |= dict.fromkeys(self.view.hidden, f"deny {_READ}")
        rules[os.path.realpath(scratch)] = f"allow {_READ} file-write*"
        profile, parameters = _START_OF_PROFILE, []
        for number, path in enumerate(sorted(rules)):  # a folder sorts before what it holds
            profile += f'({rules[path]} (subpath (param "PATH_{number}")))\n'
            parameters += ["-D", f"PATH_{number}={path}"]
        return ["-p", profile, *parameters]
