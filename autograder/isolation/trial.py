"""The job that tries the walls. It is started just as a student's is, and imports nothing slow."""

import json
import socket
from collections.abc import Callable
from pathlib import Path


def main(folder: Path) -> None:
    targets = json.loads((folder / "targets.json").read_bytes())
    attempts: dict[str, Callable[[], object]] = {
        "read a file outside": Path(targets["marker"]).read_bytes,
        "write a file outside": Path(targets["new_file"]).touch,
        "connect to the network": lambda: _connect(targets["port"]),
    }
    Path("scratch file").write_text("A job must be able to write this.")
    escapes = [name for name, attempt in attempts.items() if _succeeds(attempt)]
    print(json.dumps({"started": True, "escapes": escapes, "done": True}), flush=True)


def _connect(port: int) -> None:
    with socket.socket() as connection:
        connection.settimeout(5)
        connection.connect(("127.0.0.1", port))


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True
