from dataclasses import replace

import pytest
import torch
from support import class_from

import w2vlab
from w2vgrade.word2vec.samplers import PLAIN
from w2vlab._support import devices
from w2vlab.training import pick_device


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    """A pretended GPU. What is put in the list is raised when it is tried."""
    errors = []

    def try_one_step(_):
        for error in errors:
            raise error

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("W2VLAB_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_try_one_step", try_one_step)
    return errors


def test_the_argument_beats_the_environment_which_beats_the_file(gpu, tmp_path, monkeypatch):
    assert pick_device().type == "cuda"
    (tmp_path / "w2vlab.ini").write_text("[lab]\nDevice = CPU  # a remark\n")
    assert pick_device().type == "cpu"
    monkeypatch.setenv("W2VLAB_DEVICE", "cuda:1")
    assert pick_device() == torch.device("cuda:1")
    assert pick_device("cpu").type == "cpu"
    with pytest.raises(w2vlab.LabError, match="auto, cpu, cuda or mps, not 'tpu'"):
        pick_device("tpu")


def test_a_gpu_that_does_not_work_gives_a_notice_and_the_cpu(gpu, corpus, capsys):
    gpu.append(RuntimeError("CUDA error: no kernel image is available\nmany more lines"))
    model = class_from(PLAIN)(500, 4, 4, torch.ones(500) / 500)
    assert w2vlab.train(model, corpus, replace(corpus.recipe, steps=2)).steps == [2]
    notice, bar = capsys.readouterr().out.split("\n", 1)
    assert "uses the CPU" in notice
    assert notice.endswith("no kernel image is available")
    assert "sample on cpu" in bar


def test_the_trial_passes_where_all_works_and_draws_no_random_number():
    before = torch.get_rng_state()
    with torch.no_grad():
        devices._try_one_step("cpu")
    assert torch.equal(before, torch.get_rng_state())


def test_quick_products_keep_full_precision_and_end_with_training():
    first, second = torch.randn(2, 512, 512, generator=torch.Generator().manual_seed(0))
    usual = first @ second
    with devices.quick_products(512**3):
        assert (first @ second - usual).abs().max() < 1e-3  # bfloat16 would miss by 0.2
    assert torch.equal(first @ second, usual)
