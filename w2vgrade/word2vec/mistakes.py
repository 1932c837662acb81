"""Synthetic answers that are wrong, each with the advice that it must get."""

from autograder.marking.task import WrongAnswer
from w2vgrade.word2vec.samplers import DRAW, KP, OFFSET, edit

SIGNATURE = "vocabulary_size, embed_size, num_sampled, noise_dist):"
INPUTS = "nn.Parameter(torch.randn(vocabulary_size, embed_size) * 0.02)"
OUTPUTS = "nn.Parameter(torch.randn(vocabulary_size, embed_size) / embed_size**0.5)"
BIAS = "nn.Parameter(torch.zeros(vocabulary_size))"
MEAN = "(real_loss + fake_loss).mean()"
NUMPY_P = "self.p.double().numpy() / self.p.double().sum().item()"
COUNTER = {
    "self.k, self.p =": "self.calls = 0\n        self.k, self.p =",
    "h = self": "self.calls += 1\n        h = self",
}


MISTAKES = {
    "no correction": WrongAnswer(edit({OFFSET: "0 * self.p"}), "correction term is missing"),
    "no correction on noise": WrongAnswer(
        edit({" - offset[noise]": ""}), "missing for noise words"
    ),
    "no correction on targets": WrongAnswer(
        edit({" - offset[target_words]": ""}), "missing for target words"
    ),
    "correction added": WrongAnswer(edit({"- offset": "+ offset"}), "is added"),
    "correction without k": WrongAnswer(edit({OFFSET: "self.p.log()"}), "leaves out k"),
    "correction without log": WrongAnswer(edit({OFFSET: "self.k * self.p"}), "needs a log"),
    "correction in base 10": WrongAnswer(
        edit({"torch.log(": "torch.log10("}), "correction for target words and noise words is wrong"
    ),
    "distinct with log(k P)": WrongAnswer(edit(KP), "are distinct"),
    "replacement with the distinct term": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p, self.k, True)"}),
        "drawn with replacement",
    ),
    "mean over noise": WrongAnswer(
        edit({"(fake).sum(1)": "(fake).mean(1)"}), "averaged over the noise"
    ),
    "mean over everything": WrongAnswer(
        edit({MEAN: f"{MEAN} / (self.k + 1)"}), "averaged over the noise"
    ),
    "sum over batch": WrongAnswer(
        edit({MEAN: "(real_loss + fake_loss).sum()"}), "summed over the batch"
    ),
    "noise summed over batch": WrongAnswer(
        edit({"(fake).sum(1)": "(fake).sum()"}), "summed over the batch"
    ),
    "fixed batch size": WrongAnswer(
        edit({MEAN: "(real_loss + fake_loss).sum() / 256"}),
        "times what it should be",
    ),
    "no reduction": WrongAnswer(edit({MEAN: "real_loss + fake_loss"}), "several numbers"),
    "labels swapped": WrongAnswer(
        edit({"softplus(-real)": "softplus(real)", "softplus(fake)": "softplus(-fake)"}),
        "label",
    ),
    "noise labelled 1": WrongAnswer(edit({"softplus(fake)": "softplus(-fake)"}), "label"),
    "loss negated": WrongAnswer(edit({MEAN: f"-{MEAN}"}), "sign is wrong"),
    "uniform noise": WrongAnswer(
        edit({DRAW: "torch.randperm(len(self.p))[: self.k]"}), "do not follow"
    ),
    "power applied twice": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p**0.75, self.k)"}),
        "do not follow",
    ),
    "power undone": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p ** (4 / 3), self.k)"}),
        "do not follow",
    ),
    "noise off by one": WrongAnswer(edit({DRAW: f"({DRAW} + 1) % len(self.p)"}), "do not follow"),
    "one noise word too few": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p, self.k - 1)"}), "met 11"
    ),
    "fixed number of noise words": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p, 32)"}),
        "It must meet 12",
    ),
    "noise drawn once": WrongAnswer(
        edit({DRAW: "self.noise", "noise_dist\n": f"noise_dist\n        self.noise = {DRAW}\n"}),
        "same noise words",
    ),
    "noise redrawn every other call": WrongAnswer(
        edit({**COUNTER, "noise = ": "torch.manual_seed(self.calls // 2)\n        noise = "}),
        "same noise words",
    ),
    "UNK never noise": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p[1:], self.k) + 1"}),
        "do not follow",
    ),
    "the batch's targets never noise": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p.index_fill(0, target_words, 0), self.k)"}),
        "never drawn as noise",
    ),
    "seed in forward": WrongAnswer(
        edit({"noise = ": "torch.manual_seed(0)\n        noise = "}),
        "same noise words",
    ),
    "likeliest words as noise": WrongAnswer(
        edit({DRAW: "self.p.topk(self.k).indices"}), "same noise words"
    ),
    "a fixed log Z": WrongAnswer(edit({OFFSET: f"{OFFSET} + 9"}), "a constant, 9."),
    "padding_idx": WrongAnswer(
        edit(
            {
                "self.a[center_words]": "F.embedding(center_words, self.a, padding_idx=0)",
                "self.u[target_words]": "F.embedding(target_words, self.u, padding_idx=0)",
                "self.u[noise]": "F.embedding(noise, self.u, padding_idx=0)",
            }
        ),
        "padding_idx stops",
    ),
    "correction broadcast": WrongAnswer(
        edit({"offset[target_words]": "offset[target_words, None]"}), "correction has the shape"
    ),
    "no noise term": WrongAnswer(edit({MEAN: "real_loss.mean()"}), "noise words is missing"),
    "no target term": WrongAnswer(
        edit({MEAN: "fake_loss.mean()"}), "term for target words is missing"
    ),
    "no bias": WrongAnswer(
        edit({" + self.b[target_words]": "", " + self.b[noise]": ""}), "No bias"
    ),
    "no bias on noise": WrongAnswer(edit({" + self.b[noise]": ""}), "noise word's score is wrong"),
    "shared matrix": WrongAnswer(edit({OUTPUTS: "self.a"}), "share one matrix"),
    "shared storage": WrongAnswer(edit({OUTPUTS: "nn.Parameter(self.a.data)"}), "share one matrix"),
    "noise from the embedding matrix": WrongAnswer(
        edit({"self.u[noise]": "self.a[noise]"}), "noise words"
    ),
    "centers and targets swapped": WrongAnswer(
        edit({"center_words, target_words):": "target_words, center_words):"}),
        "wrong words",
    ),
    "detached centers": WrongAnswer(
        edit({"[center_words]": "[center_words].detach()"}),
        "Only one of the two",
    ),
    "centers detached for noise": WrongAnswer(
        edit({"h @ ": "h.detach() @ "}), "embedding matrix's gradient"
    ),
    "detached noise rows": WrongAnswer(
        edit({"self.u[noise]": "self.u[noise].detach()"}), "or detached"
    ),
    "unregistered matrix": WrongAnswer(
        edit({OUTPUTS: "torch.randn(vocabulary_size, embed_size, requires_grad=True)"}),
        "missing from model.parameters",
    ),
    "trained noise distribution": WrongAnswer(
        edit({"num_sampled, noise_dist\n": "num_sampled, nn.Parameter(noise_dist)\n"}),
        "More is trained",
    ),
    "all zeros": WrongAnswer(edit({"torch.randn": "torch.zeros"}), "initial values"),
    "uninitialised bias": WrongAnswer(edit({"torch.zeros": "torch.empty"}), "initial values"),
    "bias broadcast": WrongAnswer(
        edit({"self.b[target_words]": "self.b[target_words, None]"}), "shapes"
    ),
    "all targets for each center": WrongAnswer(
        edit({"(h * self.u[target_words]).sum(1)": "h @ self.u[target_words].T"}),
        "other pairs' targets",
    ),
    "summed over the wrong axis": WrongAnswer(
        edit({"(fake).sum(1)": "(fake).sum(0).mean()"}),
        "times what it should be",
    ),
    "log of sigmoid": WrongAnswer(
        edit(
            {
                "F.softplus(-real)": "-real.sigmoid().log()",
                "F.softplus(fake)": "-(1 - fake.sigmoid()).log()",
            }
        ),
        "scores reach",
    ),
    "epsilon in the log": WrongAnswer(
        edit({"F.softplus(fake)": "-((-fake).sigmoid() + 1e-9).log()"}),
        "scores reach",
    ),
    "clamped scores": WrongAnswer(edit({"(-real)": "(-real.clamp(-30, 30))"}), "scores reach"),
    "full softmax": WrongAnswer(
        edit({MEAN: "F.cross_entropy(h @ self.u.T + self.b, target_words)"}),
        "softmax",
    ),
    "sampled softmax": WrongAnswer(
        edit({MEAN: "F.cross_entropy(torch.cat([real[:, None], fake], 1), 0 * target_words)"}),
        "its own sigmoid",
    ),
    "normalised centers": WrongAnswer(
        edit({"self.a[center_words]": "F.normalize(self.a[center_words])"}),
        "normalising",
    ),
    "right value, wrong gradient": WrongAnswer(
        edit({MEAN: f"0.5 * {MEAN} + 0.5 * {MEAN}.detach()"}),
        "The last step is wrong",
    ),
    "constant added": WrongAnswer(edit({MEAN: f"{MEAN} - 0.05"}), "disagree"),
    "painted curve": WrongAnswer(
        edit({**COUNTER, MEAN: f"0 * {MEAN} + 4 + 100 / self.calls"}),
        "No gradient",
    ),
    "fixed number of rows": WrongAnswer(
        edit({INPUTS: "nn.Parameter(torch.randn(10_000, embed_size) * 0.02)"}),
        "IndexError",
    ),
    "rows reused in a large vocabulary": WrongAnswer(
        edit({"[center_words]": "[center_words % 20_000]"}),
        "vocabulary_size = 50000",
    ),
    "noise from the first words only": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p[:10_000], self.k)"}),
        "vocabulary_size = 50000",
    ),
    "noise words capped": WrongAnswer(
        edit({DRAW: "torch.multinomial(self.p, min(self.k, 64))"}),
        "num_sampled = 256",
    ),
    "width capped": WrongAnswer(
        edit(
            {"self.a[center_words]": "self.a[center_words] * (torch.arange(self.a.shape[1]) < 128)"}
        ),
        "embed_size = 512",
    ),
    "huge starting embeddings": WrongAnswer(
        edit({"* 0.02": "* 10"}), "starting weights are too large"
    ),
    "huge starting outputs": WrongAnswer(
        edit({"/ embed_size**0.5": "* 10"}),
        "starting weights are too large",
    ),
    "right only at first": WrongAnswer(
        edit({**COUNTER, MEAN: f"{MEAN} * (1 if self.calls < 1500 else 0.97)"}),
        "after training",
    ),
}
