import types

import pytest
import torch

from w2vlab._support import cores


@pytest.fixture
def machine(monkeypatch):
    """Eight cores. `after(others)` lets a second pass in which other programs use that many."""
    state = types.SimpleNamespace(threads=4, now=1.0, busy=0.0, quota=None)
    monkeypatch.setattr(
        cores, "time", types.SimpleNamespace(monotonic=lambda: state.now, process_time=lambda: 0)
    )
    monkeypatch.setattr(cores, "_our_cores", lambda: list(range(8)))
    monkeypatch.setattr(cores, "_busy_seconds", lambda _: state.busy)
    monkeypatch.setattr(cores, "_quota", lambda: state.quota)
    monkeypatch.setattr(torch, "get_num_threads", lambda: state.threads)
    monkeypatch.setattr(torch, "set_num_threads", lambda count: setattr(state, "threads", count))
    share = cores._Share()

    def after(others):
        state.now, state.busy = state.now + 1, state.busy + others
        share()
        return state.threads

    state.after = after
    return state


def test_threads_give_way_to_other_programs_and_come_back(machine):
    assert list(map(machine.after, [0, 3.9, 6, 8, 0.2])) == [4, 4, 2, 1, 4]


def test_the_users_choice_and_a_quota_are_the_most(machine):
    machine.quota = 2.5
    assert machine.after(0) == 2
    machine.threads = 1
    assert machine.after(0) == 1


@pytest.mark.parametrize(
    ("files", "quota"),
    [
        ({"cpu.max": "max 100000"}, None),
        ({"cpu.max": "250000 100000"}, 2.5),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_both_kinds_of_quota_are_read(tmp_path, monkeypatch, files, quota):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    assert cores._quota.__wrapped__() == quota
