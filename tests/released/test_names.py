"""Every public name of a release imports from its old path, and takes its old arguments."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from released.signatures import lookup, parameters

NAMES = [
    json.loads(line)
    for release in sorted(Path(__file__).parent.glob("*.jsonl"))
    for line in release.read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize("module", sorted({module for module, _, _ in NAMES}))
def test_released_names_keep_their_signatures(module):
    for name, released in [(name, old) for home, name, old in NAMES if home == module]:
        now = parameters(lookup(module, name))
        if released is not None:
            kept = [one for one in now if one in released]
            placed = [one for one in released if not one.startswith("*")]
            assert kept == released and now[: len(placed)] == placed, name
            assert all(one[-1] == "=" or one[:2] == "**" for one in now if one not in kept), name


def test_a_moved_module_can_be_patched_starred_and_run(monkeypatch):
    from w2vlab import handin
    from w2vlab._support import handin as home

    monkeypatch.setattr(handin, "hand_in", print)
    assert home.hand_in is print
    namespace = {}
    exec("from w2vlab.checks import *", namespace)
    assert callable(namespace["check"])
    run = subprocess.run([sys.executable, "-m", "w2vlab.handin", "-h"], capture_output=True)
    assert b"student_id" in run.stdout
