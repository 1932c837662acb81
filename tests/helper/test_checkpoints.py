"""A run is resumed only by the code that made it, and is never lost."""

import subprocess
import sys
from dataclasses import replace

import pytest

import w2vlab
from w2vlab._support.checkpoints import load_checkpoint
from w2vlab._support.model_fingerprint import code_fingerprint
from w2vlab.selfcheck.student import as_student

SOURCE = """
import dataclasses, functools, types
import numpy as np, torch, w2vlab
from torch import nn

SCALE = 1.0
TABLE = torch.tensor([1.0, 2.0])
ARRAY = np.array([3, 4])
OPTIONS = {"names": {"a", "b"}, "space": types.SimpleNamespace(shift=0.1)}
squash = torch.tanh
unused = 1
rows = 1

@dataclasses.dataclass
class Config:
    rate: float = 0.2
config = Config()

def scaled(factor):
    return lambda x: x * factor
closed = scaled(0.3)
partial = functools.partial(torch.mul, other=0.4)

@functools.cache
def cached():
    return 0.5

@torch.no_grad()
def decorated():
    return 0.6

class Model(nn.Module):
    weight_of_loss = 0.7

    def __init__(self, std=0.02):
        super().__init__()
        self.rows = nn.Parameter(torch.randn(500, 4) * std)
        self.calls = 0

    @staticmethod
    def static():
        return 0.8

    @property
    def computed(self):
        return 0.9

    def forward(self, center_words, target_words, power=2, *, sign=+1):
        self.calls += 1  # a remark
        loss = squash(self.rows[center_words] - self.rows[target_words])[:, 1:3] ** power
        extra = cached() + decorated() + self.static() + self.computed + config.rate
        extra += sum(TABLE[i] * ARRAY[i] for i in range(1)) + OPTIONS["space"].shift
        return partial(closed(loss.mean())) * SCALE * sign * self.weight_of_loss + extra
"""


def built(old="", new=""):
    assert old in SOURCE
    namespace = {"__name__": "__main__"}
    exec(SOURCE.replace(old, new), namespace)
    w2vlab.seed_everything(0)
    return namespace["Model"]()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SCALE = 1.0", "SCALE = 1.0001"),
        ("[1.0, 2.0]", "[2.0, 1.0]"),
        ("[3, 4]", "[4, 3]"),
        ('"b"', '"c"'),
        ("torch.tanh", "torch.sigmoid"),
        ("std=0.02", "std=0.03"),
        ("power=2", "power=4"),
        ("sign=+1", "sign=-1"),
        ("1:3", "0:2"),
        ("config = Config()", "config = Config(1.2)"),
        *[(f"0.{digit}", f"1.{digit}") for digit in range(1, 10)],
    ],
)
def test_every_change_that_the_model_can_see_is_noticed(old, new):
    assert code_fingerprint(built(old, new)) != code_fingerprint(built())


@pytest.mark.parametrize(
    ("old", "new"),
    [("unused = 1", "unused = 2"), ("rows = 1", "rows = 2"), ("# a remark", "# another\n\n")],
)
def test_a_change_that_it_cannot_see_is_no_change(old, new):
    assert code_fingerprint(built(old, new)) == code_fingerprint(built())


def test_the_fingerprint_is_the_same_after_a_restart():
    code = f"{SOURCE}\nimport w2vlab._support.model_fingerprint as c; print(c.code_fingerprint(Model()))"
    again = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert again.stdout.strip() == code_fingerprint(built()), again.stderr


@pytest.fixture
def run(corpus, tmp_path, capsys):
    """Train with one checkpoint path. Gives the curve, the steps really taken, and the notices."""

    def run(model, steps=6, text=corpus):
        recipe, before = replace(corpus.recipe, steps=steps, report_every=2), model.calls
        path = tmp_path / "my [1] run.pt"
        losses = w2vlab.train(model, text, recipe, checkpoint=path, progress=False).losses
        return losses, model.calls - before, capsys.readouterr().out

    return run


def test_every_earlier_run_is_kept_and_resumed_when_its_change_is_undone(run, tmp_path):
    versions = [("SCALE = 1.0", f"SCALE = {scale}") for scale in (1, 2, 3)]
    first = [run(built(*version)) for version in versions]
    assert [taken for _, taken, _ in first] == [6, 6, 6]
    assert "my [1] run.previous-2.pt" in first[2][2]
    (tmp_path / "my [1] run.previous-9.pt").write_text("damaged")
    for index in (0, 2, 1, 0):
        assert run(built(*versions[index]))[:2] == (first[index][0], 0)
        assert load_checkpoint(tmp_path / "my [1] run.pt")["run"]["losses"] == first[index][0]
    assert len(list(tmp_path.iterdir())) == 4


def test_a_run_survives_a_change_that_never_trained(run):
    losses = run(built())[0]
    with pytest.raises(w2vlab.LabError, match="NaN"):
        run(built("SCALE = 1.0", "SCALE = np.nan"))
    assert run(built())[:2] == (losses, 0)


def test_more_steps_go_on_and_the_shorter_run_is_kept(run):
    model = built()
    short = run(model)[0]
    longer, taken, _ = run(model, 10)
    assert (longer[:3], taken) == (short, 4)
    assert run(built())[:2] == (short, 0)
    assert run(built(), 10)[:2] == (longer, 0)


def test_the_same_words_in_another_order_are_another_corpus(run, corpus):
    run(built())
    assert "word order changed" in run(built(), text=replace(corpus, ids=corpus.ids[::-1]))[2]


def test_a_students_run_keeps_its_start_when_it_is_resumed(corpus, tmp_path, capsys):
    def run_as(student, steps):
        with as_student(student):
            recipe = replace(corpus.recipe, steps=steps, report_every=1)
            return w2vlab.train(built(), corpus, recipe, checkpoint=tmp_path / "run.pt")

    first, resumed, other = run_as("s1", 12), run_as("s1", 14), run_as("s2", 12)
    assert first.opening == resumed.opening == first.losses[:10] != other.opening
    assert resumed.origin["student"] == "s1"
    assert "seed (or your student id) changed" in capsys.readouterr().out
    assert run_as(None, 12).origin == {}
