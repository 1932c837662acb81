"""What an optional task adds to the release: its cells, and the files of its self-check."""

import json
from pathlib import Path
from typing import Any

import nbformat

STUDENT_PACKAGE = "w2vlab_tasks"  # mirrors this package, so that relative imports hold in both
_TASKS = Path(__file__).parent.parent


def solved_cells(folder: str) -> list[nbformat.NotebookNode]:
    """Without the first, which stands in for the assignment above them."""
    return nbformat.read(_TASKS / folder / "cells.ipynb", as_version=4).cells[1:]


def filled_cells(folder: str, points: float, shares: dict[str, float]) -> list[Any]:
    parts = ", ".join(f"{name} {share:.0%}" for name, share in shares.items() if share)
    cells = solved_cells(folder)
    for cell in cells:
        cell.source = cell.source.replace("{{marks}}", f"{points:g} ({parts})")
        cell.source = cell.source.replace('"{{weights}}"', repr(shares))
    return cells


def self_check_files(folder: str, key: dict[str, Any]) -> dict[str, bytes]:
    shared = [f"shared/{name}.py" for name in ("__init__", "checks", "observations")]
    own = [f"{folder}/{name}.py" for name in ("__init__", "record", "judge", "check", "rules")]
    own = [name for name in own if (_TASKS / name).exists()]
    files = {name: (_TASKS / name).read_bytes() for name in shared + own} | {
        "__init__.py": b'"""Self-checks for the further tasks. You need not read them."""\n',
        f"{folder}/key.json": json.dumps(_rounded(key)).encode(),
    }
    return {f"{STUDENT_PACKAGE}/{name}": content for name, content in files.items()}


def _rounded(value: Any) -> Any:
    """So that the last digits, which differ from machine to machine, do not change the release."""
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 7) + 0.0 if isinstance(value, float) else value
