"""A checkpoint and vectors that each release saved."""

import json
import shutil
import sys
import zipfile
from dataclasses import replace

import pytest
import torch
from support import ROOT

import w2vlab

FIRST = ROOT / "tests/released/360d0af"
releases = pytest.mark.parametrize(
    "stored", [FIRST, FIRST.with_name("9ddb0af")], ids=["format 1", "format 2"]
)


@pytest.fixture(scope="module")
def tiny():
    return w2vlab.load_corpus("sample", 60)


def released_class():
    """The class that made the checkpoint. It was also handed in."""
    notebook = zipfile.Path(FIRST / "download.zip", "900000003/Lab10_900000009.ipynb").read_bytes()
    imports = "import torch, torch.nn.functional as F\nfrom torch import nn\n"
    exec(imports + json.loads(notebook)["cells"][0]["source"], names := {"__name__": "answer"})
    return names["Word2Vec"]


def train_plain(corpus, steps, checkpoint=None):
    w2vlab.seed_everything(0)
    model = released_class()(60, 4, 5, w2vlab.noise_distribution(corpus.counts))
    recipe = replace(corpus.recipe, embed_size=4, num_sampled=5, steps=steps, report_every=10)
    return model, w2vlab.train(model, corpus, recipe, checkpoint=checkpoint, progress=False)


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="it names Python 3.11's bytecode")
@releases
def test_the_checkpoint_resumes_as_if_the_run_had_never_stopped(stored, tiny, tmp_path, capsys):
    saved = torch.load(stored / "checkpoint.pt", weights_only=True)
    path = shutil.copy(stored / "checkpoint.pt", tmp_path)
    model, run = train_plain(tiny, 20, path)
    assert "Going on from step 20" in capsys.readouterr().out
    assert run.losses == saved["run"]["losses"]
    torch.testing.assert_close(model.state_dict(), saved["weights"], rtol=0, atol=0)
    longer, whole = train_plain(tiny, 30, path)[1], train_plain(tiny, 30)[1]
    assert "Going on from step 20" in capsys.readouterr().out
    assert longer.losses == pytest.approx(whole.losses, rel=1e-4)


@releases
def test_the_vectors_open_whole(stored, tiny):
    vectors = w2vlab.load_vectors(stored / "vectors.pt", tiny)
    weights = torch.load(stored / "checkpoint.pt", weights_only=True)["weights"]
    assert vectors.words == tiny.words
    assert (vectors.matrix == weights["a"].numpy()).all()
