import pytest
from support import class_from
from synthetic.word2vec import LAYERS, RIGHT

from labcheck.cells import shown_results
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import PLAIN, edit
from w2vlab import LabError
from w2vlab.selfcheck import check_model, probe
from w2vlab.selfcheck.placement import placement_faults

KEEP = "self.k, self.p = num_sampled, noise_dist"
KEEP_IN_BUFFER = 'self.k = num_sampled\n        self.register_buffer("p", noise_dist)'
BUFFER = edit({KEEP: KEEP_IN_BUFFER})
DRAW = "noise = torch.multinomial(self.p, self.k)"


def first(line, source=PLAIN):
    return edit({DRAW: f"{line}\n        {DRAW}"}, source)


MOVES_ITSELF = [
    BUFFER,
    LAYERS,
    first("self.p = self.p.to(center_words.device)"),
    first("self.p = self.p.to(self.a)"),
    first("if self.p.device != self.a.device: self.p = self.p.to(self.a.device)"),
    first("if center_words.is_cuda: self.p = self.p.cuda()"),
    first("if torch.cuda.is_available(): self.p = self.p.cuda()"),
    first("self.p = self.p.to(chosen)", "chosen = torch.device('cpu')\n" + PLAIN),
    edit({"h = self": "offset = offset.type_as(self.a)\n        h = self"}),
    edit({DRAW: "noise = w2vlab.draw_noise(self.p, self.k)"}, BUFFER),
    edit(
        {"F.softplus(fake)": "torch.from_dlpack(F.softplus(fake).detach())"},
        BUFFER,
    ),
    edit({"(-real)": "(self.a.new_zeros(1) - real * torch.tensor(1.0))"}, BUFFER),
]
LEFT_BEHIND = [
    (PLAIN, 'self.register_buffer("p"'),
    (edit({"(-real)": "(torch.zeros(len(real)) - real)"}, BUFFER), "center_words.device"),
    (first("self.p[:2] + torch.from_numpy(np.zeros(2))", BUFFER), "wrong device"),
    (first("self.p.numpy()", BUFFER), "call .cpu()"),
    (edit({"self.u[noise]": "F.embedding(noise.cpu(), self.u)"}, BUFFER), "wrong device"),
]


@pytest.mark.parametrize("source", MOVES_ITSELF, ids=range(len(MOVES_ITSELF)))
def test_a_class_whose_tensors_move_is_ready_for_a_gpu(source):
    settings = "vocabulary_size = embed_size = num_sampled = noise_dist = 0\n"
    assert placement_faults(class_from(settings + source), 0) == []
    # The pretence gives up at any other error, so show that it reached the end.
    late = (
        source
        + "\nforward = Word2Vec.forward\nWord2Vec.forward = lambda *a: forward(*a)[None].numpy(force=True)"
    )
    assert placement_faults(class_from(settings + late), 0)


@pytest.mark.parametrize(("source", "told"), LEFT_BEHIND, ids=range(len(LEFT_BEHIND)))
def test_a_tensor_that_would_stay_on_the_cpu_is_named(source, told):
    assert told in placement_faults(class_from(source), 0)[0].text


@pytest.mark.parametrize(
    ("source", "told"),
    [
        (PLAIN, "Register it as a buffer"),
        (MISTAKES["fixed number of rows"].answer, "not with vocabulary_size = 50000"),
        (MISTAKES["huge starting embeddings"].answer, "starting weights are too large"),
    ],
    ids=["gpu", "sizes", "start"],
)
def test_a_class_that_would_not_train_fails(source, told):
    with pytest.raises(LabError) as caught:
        check_model(class_from(source))
    assert told in str(caught.value)


def test_default_embeddings_pass_with_advice(capsys):
    source = RIGHT["sparse embeddings, default values"].replace(KEEP, KEEP_IN_BUFFER)
    check_model(class_from(source))
    assert "! Your starting weights are too large" in capsys.readouterr().out
    assert shown_results[-1]["kind"] == "self_check"


def test_an_error_of_ours_is_not_the_students(monkeypatch):
    monkeypatch.setattr(probe, "observe_trials", None)
    with pytest.raises(LabError, match="Our own code could not measure"):
        check_model(class_from(BUFFER))
