"""What a sandboxed process may see: bubblewrap's options, and the environment."""

import os
import sys
from pathlib import Path

import numpy as np

from autograder.core.course import INSTALLED_PACK, PACKAGE

_SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


def walls(private: tuple[Path, ...], scratch_bytes: int | None) -> list[str]:
    """Options that show the system and Python, read-only, and nothing in `private`."""
    pythons = {sys.prefix, sys.base_prefix, str(Path(np.__file__).parents[1])}
    visible = [*_SYSTEM, *sorted(pythons | set(map(os.path.realpath, pythons)))]
    options = ["--unshare-all", "--new-session", "--cap-drop", "ALL"]
    options += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    options += ["--size", str(scratch_bytes)] if scratch_bytes else []
    options += ["--tmpfs", "/tmp", "--chdir", "/tmp"]
    # Mounted from the outside in, so that a Python inside a hidden checkout still shows.
    mounts = [(path, ["--ro-bind-try", path, path]) for path in visible]
    for secret in {PACKAGE, INSTALLED_PACK, INSTALLED_PACK / "solutions", *private}:
        for path in visible:
            if secret.exists() and Path(path).resolve() in secret.resolve().parents:
                inside = str(path / secret.resolve().relative_to(Path(path).resolve()))
                cover = (
                    ["--tmpfs", inside] if secret.is_dir() else ["--ro-bind", "/dev/null", inside]
                )
                mounts.append((inside, cover))
    mounts = sorted(dict(reversed(mounts)).items())
    options += [option for _, mount in mounts for option in mount]
    options += _link_to_python(visible)
    for path, mount in mounts:
        options += ["--remount-ro", path] if mount[0] == "--tmpfs" else []
    return options


def _link_to_python(visible: list[str]) -> list[str]:
    """A venv's python may lead through a link that lies elsewhere, such as ~/.local/bin."""
    step, real = Path(sys.executable), os.path.realpath(sys.executable)
    while any(map(step.is_relative_to, visible)):
        if not step.is_symlink():
            return []
        step = Path(os.path.normpath(step.parent / step.readlink()))
    return ["--ro-bind", real, real] if str(step) == real else ["--symlink", real, str(step)]


def environment(home: str) -> dict[str, str]:
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    passed_on = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "LD_LIBRARY_PATH"]
    return {
        **{name: os.environ[name] for name in passed_on if name in os.environ},
        **one_thread,
        "PATH": "/usr/bin:/bin",
        "HOME": home,
        "TMPDIR": home,
        "USER": "student",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "CUDA_VISIBLE_DEVICES": "",
        "MPLBACKEND": "Agg",
        "TORCHDYNAMO_DISABLE": "1",  # torch.compile changes no result, and needs a compiler
        "W2VLAB_CORPUS": "sample",
    }


def remedy(complaint: str) -> str:
    """What to do when bubblewrap is installed, but says this."""
    restricted = _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1"
    if restricted or any(sign in complaint for sign in ("RTM_NEWADDR", "setting up uid map")):
        return (
            "AppArmor blocks it, as on Ubuntu 24.04. To allow it, run: sudo apt install "
            "apparmor-profiles && sudo install -m 644 /usr/share/apparmor/extra-profiles/"
            "bwrap-userns-restrict /etc/apparmor.d/ && sudo apparmor_parser -r "
            "/etc/apparmor.d/bwrap-userns-restrict"
        )
    return (
        "It needs unprivileged user namespaces. To allow them, run: sudo sysctl -e "
        "kernel.unprivileged_userns_clone=1 user.max_user_namespaces=15000. "
        "In a container, grade on the host instead."
    )
