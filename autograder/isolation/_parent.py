"""Import torch once, then fork each job into namespaces of its own. This runs in the sandbox.

The parent never reads a job or its output, so its memory holds nothing of any student's. A fork
has its own processes, network, IPC, keys and /tmp, cannot see the parent, and has no capabilities.
"""

import ctypes
import gc
import json
import os
import signal
import socket
import traceback
import zipfile
from pathlib import Path
from typing import NoReturn

import runner

_NEW_MOUNTS, _NEW_UTS, _NEW_IPC = 0x20000, 0x4000000, 0x8000000
_NEW_USER, _NEW_PID, _NEW_NET = 0x10000000, 0x20000000, 0x40000000
_READ_ONLY, _NO_SUID_OR_DEVICES, _NO_EXEC, _REMOUNT = 1, 6, 8, 32
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_DROP_FROM_BOUNDING_SET, _CAPABILITY_VERSION = 24, 0x20080522
_libc = ctypes.CDLL(None, use_errno=True)


def serve() -> NoReturn:
    shown = [path.name for path in Path("/tmp").iterdir()]  # the way to a Python that lies there
    runner.load()
    gc.freeze()  # so that a fork's collector copies none of these pages
    control, own_pids = socket.socket(fileno=0), os.open("/proc/self/ns/pid", os.O_RDONLY)
    while descriptors := socket.recv_fds(control, 1, 2)[1]:
        _call("unshare", _NEW_PID)
        if not (child := os.fork()):
            control.detach()
            _run_job(descriptors[0], descriptors[1], shown)
        _call("setns", own_pids, _NEW_PID)
        for descriptor in descriptors:
            os.close(descriptor)
        control.recv(1)
        os.kill(child, signal.SIGKILL)  # it is its namespace's first process, so all others end too
        os.waitpid(child, 0)
        control.sendall(b".")
    os._exit(0)


def _run_job(job: int, output: int, shown: list[str]) -> NoReturn:
    try:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        with os.fdopen(job, "rb") as file, zipfile.ZipFile(file) as archive:
            _separate(json.loads(archive.read("limits.json"))["RLIMIT_FSIZE"], shown)
            archive.extractall("/tmp/.job")
        os.closerange(3, 1024)
        runner.main(Path("/tmp/.job"))
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _separate(scratch_bytes: int, shown: list[str]) -> None:
    os.setsid()
    _call("unshare", _NEW_MOUNTS | _NEW_UTS | _NEW_IPC | _NEW_NET)
    _mount("/", "", _PRIVATE | _RECURSIVE)
    _new_scratch(scratch_bytes, shown)
    _mount("/dev/pts", "tmpfs", _READ_ONLY)
    # The user map is written through the old /proc, because the new one is read-only.
    own = os.open("/proc/self", os.O_RDONLY)
    _mount("/proc", "proc", _READ_ONLY | _NO_SUID_OR_DEVICES | _NO_EXEC)
    os.chdir("/tmp")
    _call("unshare", _NEW_USER)  # which also locks those mounts
    for name, text in {"setgroups": b"deny", "uid_map": b"1 0 1", "gid_map": b"1 0 1"}.items():
        os.write(os.open(name, os.O_WRONLY, dir_fd=own), text)
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        _call("prctl", _DROP_FROM_BOUNDING_SET, ctypes.c_ulong(capability), 0, 0, 0)
    _call("capset", (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())


def _new_scratch(size: int, shown: list[str]) -> None:
    """What bubblewrap put in /tmp shows in the new one too, read-only."""
    _mount("/tmp", "", _REMOUNT | _BIND | _READ_ONLY | _NO_SUID_OR_DEVICES)
    old = Path(f"/proc/self/fd/{os.open('/tmp', os.O_RDONLY)}")
    _mount("/tmp", "tmpfs", _NO_SUID_OR_DEVICES, f"size={size}")
    for name in shown:
        if (old / name).is_symlink():
            Path("/tmp", name).symlink_to((old / name).readlink())
        else:
            Path("/tmp", name).mkdir()
            _mount(f"/tmp/{name}", str(old / name), _BIND | _RECURSIVE)


def _mount(place: str, source: str, flags: int, options: str = "") -> None:
    """`source` is a kind of file system, or with _BIND a path."""
    name = os.fsencode(source) or None
    _call("mount", name, os.fsencode(place), name, ctypes.c_ulong(flags), options.encode())


def _call(name: str, *arguments: object) -> None:
    if getattr(_libc, name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
