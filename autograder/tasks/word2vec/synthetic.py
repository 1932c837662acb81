"""Synthetic answers: right ones in many styles, and wrong ones with the advice each must get.

An answer is the text of one or more cells, separated by `# %%`.
"""

from autograder.tasks.word2vec.samplers import _DRAW, _FAKE, _KP, _OFFSET, PLAIN, SAMPLERS, edit

LAYERS = """\
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# %%
class Lookup(nn.Module):
    def __init__(self):
        super(Lookup, self).__init__()
        self.table = nn.Parameter(nn.init.xavier_uniform_(torch.empty(vocabulary_size, embed_size)))

    def forward(self, ids):
        return F.embedding(ids, self.table)
# %%
class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.randn(vocabulary_size, embed_size) * 0.05)
        self.c = nn.Parameter(torch.zeros(vocabulary_size))
        self.register_buffer("p", noise_dist)

    def logit(self, h, ids):
        return (h * self.w[ids]).sum(-1) + self.c[ids] - (-(-num_sampled * self.p[ids]).expm1()).log()

    def forward(self, pair):
        h, ids = pair
        drawn = torch.multinomial(self.p, num_sampled).to(device)
        z = torch.cat([self.logit(h, ids)[:, None], self.logit(h[:, None], drawn)], 1)
        labels = F.one_hot(torch.zeros_like(ids), 1 + num_sampled).float()
        return F.binary_cross_entropy_with_logits(z, labels, reduction="none").sum(1).mean()
# %%
class Word2Vec(nn.Module):
    def __init__(self):
        super().__init__()
        self.second = Head().to(device)
        self.first = Lookup().to(device)

    def forward(self, center_words, target_words):
        return self.second((self.first(center_words), target_words))
"""

_SIGNATURE = "vocabulary_size, embed_size, num_sampled, noise_dist):"
_A = "nn.Parameter(torch.randn(vocabulary_size, embed_size) * 0.02)"
_U = "nn.Parameter(torch.randn(vocabulary_size, embed_size) / embed_size**0.5)"
_B = "nn.Parameter(torch.zeros(vocabulary_size))"
_MEAN = "(real_loss + fake_loss).mean()"
_NUMPY_P = "self.p.double().numpy() / self.p.double().sum().item()"
_COUNTER = {
    "self.k, self.p =": "self.calls = 0\n        self.k, self.p =",
    "h = self": "self.calls += 1\n        h = self",
}


RIGHT = {
    "flat parameters": PLAIN,
    "nested layers, no arguments": LAYERS,
    "layers defined after the class": "\n# %%\n".join(reversed(LAYERS.split("# %%\n"))),
    "some arguments": edit({_SIGNATURE: "embed_size, vocabulary_size=50_000):"}),
    "sizes from the corpus": edit(
        {"self, " + _SIGNATURE: "self):", "vocabulary_size": "V", "embed_size": "D"},
        before="V, D = len(corpus.words), corpus.recipe.embed_size",
    ),
    "short names and options": edit(
        {
            _SIGNATURE: "vocabulary_size, embed_size, std=0.02, sparse=False, k=256):",
            "* 0.02": "* std",
            "= num_sampled,": "= k,",
        }
    ),
    "renamed arguments": edit(
        {"vocabulary_size": "V", "embed_size": "d", "num_sampled": "n", "noise_dist": "q"}
    ),
    "sparse embeddings, default values": edit(
        {
            _A: "nn.Embedding(vocabulary_size, embed_size, sparse=True)",
            _U: "nn.Embedding(vocabulary_size, embed_size, sparse=True)",
            _B: "nn.Embedding(vocabulary_size, 1, sparse=True)",
            "self.a[center_words]": "self.a(center_words)",
            "self.u[target_words]": "self.u(target_words)",
            "self.u[noise]": "self.u(noise)",
            "self.b[target_words]": "self.b(target_words).squeeze()",
            "self.b[noise]": "self.b(noise).T",
        }
    ),
    "linear layer over all words": edit(
        {
            _U: "nn.Linear(embed_size, vocabulary_size)",
            _B: "None",
            "(h * self.u[target_words]).sum(1) + self.b[target_words]": (
                "self.u(h).gather(1, target_words[:, None])[:, 0]"
            ),
            f"{_FAKE} + self.b[noise]": "self.u(h)[:, noise]",
        }
    ),
    "transposed matrix": edit(
        {
            _A: "nn.Linear(vocabulary_size, embed_size, bias=False)",
            "self.a[center_words]": "self.a.weight.T[center_words]",
        }
    ),
    "bias as a last column": edit(
        {
            _U: "nn.Parameter(torch.zeros(vocabulary_size, embed_size + 1))",
            _B: "None",
            "self.a[center_words]": "F.pad(self.a[center_words], (0, 1), value=1.0)",
            " + self.b[target_words]": "",
            " + self.b[noise]": "",
        }
    ),
    "one stacked table": edit(
        {
            _A: "nn.Parameter(torch.randn(2, vocabulary_size, embed_size) * 0.1)",
            _U: "None",
            "self.a[": "self.a[1][",
            "self.u[": "self.a[0][",
        }
    ),
    **SAMPLERS,
    "numpy, distinct": edit(
        {_DRAW: f"torch.tensor(np.random.choice(len(self.p), self.k, False, {_NUMPY_P}))"},
        before="import numpy as np",
    ),
    "numpy generator, with replacement": edit(
        {_DRAW: f"torch.tensor(rng.choice(len(self.p), self.k, p={_NUMPY_P}))", **_KP},
        before="import numpy\nrng = numpy.random.default_rng()",
    ),
    "binomial expected count": edit({_OFFSET: "torch.log(1 - (1 - self.p) ** self.k + 1e-10)"}),
    "offsets from another cell": edit(
        {_OFFSET: "OFFSETS"},
        before="chance = -torch.expm1(-num_sampled * noise_dist)\nOFFSETS = chance.clone()\nOFFSETS.log_()",
    ),
    "prints and warns": edit(
        {"h = self": "print('step')\n        warnings.warn(str(noise))\n        h = self"},
        before="import warnings",
    ),
    "device line and global batch size": edit(
        {
            "h = self": "device = torch.device('cuda' if torch.cuda.is_available() else "
            "'mps' if torch.backends.mps.is_available() else 'cpu')\n"
            "        noise = noise.to(device)\n        h = self",
            _MEAN: "(real_loss.sum() + fake_loss.sum()) / batch_size",
        },
        before="batch_size = 512",
    ),
    "global counter, unnormalised NumPy chances": edit(
        {
            "h = self": "global count\n        count += 1\n        h = self",
            _DRAW: "np.random.choice(len(self.p), self.k, False, self.p.tolist())",
        },
        before="count = 0",
    ),
    "frozen noise and an unused layer": edit(
        {
            "num_sampled, noise_dist\n": "num_sampled, nn.Parameter(noise_dist, False)\n"
            "        self.spare = nn.Linear(embed_size, vocabulary_size)\n"
        }
    ),
    "target masked among the noise": edit(
        {"F.softplus(fake)": "(F.softplus(fake) * (noise != target_words[:, None]))"}
    ),
    "double precision": edit(
        {
            "super().__init__()": "super().__init__()\n        noise_dist = noise_dist.double()",
            "0.02)": "0.02 + torch.zeros(1).double())",
            "/ embed_size**0.5": ".double() / 9",
            "zeros(vocabulary_size)": "zeros(vocabulary_size).double()",
        }
    ),
}

# Each has words that its diagnosis must contain.
WRONG = {
    "no correction": (edit({_OFFSET: "0 * self.p"}), "correction term is missing"),
    "no correction on noise": (edit({" - offset[noise]": ""}), "missing for noise words"),
    "no correction on targets": (edit({" - offset[target_words]": ""}), "missing for target words"),
    "correction added": (edit({"- offset": "+ offset"}), "is added"),
    "correction without k": (edit({_OFFSET: "self.p.log()"}), "leaves out k"),
    "correction without log": (edit({_OFFSET: "self.k * self.p"}), "needs a log"),
    "correction in base 10": (edit({"torch.log(": "torch.log10("}), "own correction"),
    "distinct with log(k P)": (edit(_KP), "are distinct"),
    "replacement with the distinct term": (
        edit({_DRAW: "torch.multinomial(self.p, self.k, True)"}),
        "drawn with replacement",
    ),
    "mean over noise": (edit({"(fake).sum(1)": "(fake).mean(1)"}), "averaged over the noise"),
    "mean over everything": (edit({_MEAN: f"{_MEAN} / (self.k + 1)"}), "averaged over the noise"),
    "sum over batch": (edit({_MEAN: "(real_loss + fake_loss).sum()"}), "summed over the batch"),
    "noise summed over batch": (edit({"(fake).sum(1)": "(fake).sum()"}), "summed over the batch"),
    "fixed batch size": (
        edit({_MEAN: "(real_loss + fake_loss).sum() / 256"}),
        "times what it should be",
    ),
    "no reduction": (edit({_MEAN: "real_loss + fake_loss"}), "several numbers"),
    "labels swapped": (
        edit({"softplus(-real)": "softplus(real)", "softplus(fake)": "softplus(-fake)"}),
        "label",
    ),
    "noise labelled 1": (edit({"softplus(fake)": "softplus(-fake)"}), "label"),
    "loss negated": (edit({_MEAN: f"-{_MEAN}"}), "sign is wrong"),
    "uniform noise": (edit({_DRAW: "torch.randperm(len(self.p))[: self.k]"}), "do not follow"),
    "power applied twice": (
        edit({_DRAW: "torch.multinomial(self.p**0.75, self.k)"}),
        "do not follow",
    ),
    "power undone": (
        edit({_DRAW: "torch.multinomial(self.p ** (4 / 3), self.k)"}),
        "do not follow",
    ),
    "noise off by one": (edit({_DRAW: f"({_DRAW} + 1) % len(self.p)"}), "do not follow"),
    "one noise word too few": (edit({_DRAW: "torch.multinomial(self.p, self.k - 1)"}), "met 11"),
    "fixed number of noise words": (
        edit({_DRAW: "torch.multinomial(self.p, 32)"}),
        "It must meet 12",
    ),
    "noise drawn once": (
        edit({_DRAW: "self.noise", "noise_dist\n": f"noise_dist\n        self.noise = {_DRAW}\n"}),
        "same noise words",
    ),
    "noise redrawn every other call": (
        edit({**_COUNTER, "noise = ": "torch.manual_seed(self.calls // 2)\n        noise = "}),
        "same noise words",
    ),
    "UNK never noise": (
        edit({_DRAW: "torch.multinomial(self.p[1:], self.k) + 1"}),
        "do not follow",
    ),
    "the batch's targets never noise": (
        edit({_DRAW: "torch.multinomial(self.p.index_fill(0, target_words, 0), self.k)"}),
        "never drawn as noise",
    ),
    "seed in forward": (
        edit({"noise = ": "torch.manual_seed(0)\n        noise = "}),
        "same noise words",
    ),
    "likeliest words as noise": (edit({_DRAW: "self.p.topk(self.k).indices"}), "same noise words"),
    "no noise term": (edit({_MEAN: "real_loss.mean()"}), "No noise word"),
    "no target term": (edit({_MEAN: "fake_loss.mean()"}), "term for target words is missing"),
    "no bias": (edit({" + self.b[target_words]": "", " + self.b[noise]": ""}), "No bias"),
    "no bias on noise": (edit({" + self.b[noise]": ""}), "bias's gradient"),
    "shared matrix": (edit({_U: "self.a"}), "share one matrix"),
    "shared storage": (edit({_U: "nn.Parameter(self.a.data)"}), "share one matrix"),
    "noise from the embedding matrix": (edit({"self.u[noise]": "self.a[noise]"}), "noise words"),
    "centers and targets swapped": (
        edit({"center_words, target_words):": "target_words, center_words):"}),
        "wrong words",
    ),
    "detached centers": (
        edit({"[center_words]": "[center_words].detach()"}),
        "Only one of the two",
    ),
    "centers detached for noise": (edit({"h @ ": "h.detach() @ "}), "embedding matrix's gradient"),
    "detached noise rows": (edit({"self.u[noise]": "self.u[noise].detach()"}), "No noise word"),
    "unregistered matrix": (
        edit({_U: "torch.randn(vocabulary_size, embed_size, requires_grad=True)"}),
        "missing from model.parameters",
    ),
    "trained noise distribution": (
        edit({"num_sampled, noise_dist\n": "num_sampled, nn.Parameter(noise_dist)\n"}),
        "More is trained",
    ),
    "all zeros": (edit({"torch.randn": "torch.zeros"}), "initial values"),
    "uninitialised bias": (edit({"torch.zeros": "torch.empty"}), "initial values"),
    "bias broadcast": (edit({"self.b[target_words]": "self.b[target_words, None]"}), "shapes"),
    "all targets for each center": (
        edit({"(h * self.u[target_words]).sum(1)": "h @ self.u[target_words].T"}),
        "other pairs' targets",
    ),
    "summed over the wrong axis": (
        edit({"(fake).sum(1)": "(fake).sum(0).mean()"}),
        "times what it should be",
    ),
    "log of sigmoid": (
        edit(
            {
                "F.softplus(-real)": "-real.sigmoid().log()",
                "F.softplus(fake)": "-(1 - fake.sigmoid()).log()",
            }
        ),
        "scores reach",
    ),
    "epsilon in the log": (
        edit({"F.softplus(fake)": "-((-fake).sigmoid() + 1e-9).log()"}),
        "scores reach",
    ),
    "clamped scores": (edit({"(-real)": "(-real.clamp(-30, 30))"}), "scores reach"),
    "full softmax": (
        edit({_MEAN: "F.cross_entropy(h @ self.u.T + self.b, target_words)"}),
        "softmax",
    ),
    "sampled softmax": (
        edit({_MEAN: "F.cross_entropy(torch.cat([real[:, None], fake], 1), 0 * target_words)"}),
        "its own sigmoid",
    ),
    "normalised centers": (
        edit({"self.a[center_words]": "F.normalize(self.a[center_words])"}),
        "normalising",
    ),
    "right value, wrong gradient": (
        edit({_MEAN: f"0.5 * {_MEAN} + 0.5 * {_MEAN}.detach()"}),
        "disagree",
    ),
    "constant added": (edit({_MEAN: f"{_MEAN} - 0.05"}), "disagree"),
    "painted curve": (
        edit({**_COUNTER, _MEAN: f"0 * {_MEAN} + 4 + 100 / self.calls"}),
        "No gradient",
    ),
    "fixed number of rows": (
        edit({_A: "nn.Parameter(torch.randn(10_000, embed_size) * 0.02)"}),
        "IndexError",
    ),
    "rows reused in a large vocabulary": (
        edit({"[center_words]": "[center_words % 20_000]"}),
        "vocabulary_size = 50000",
    ),
    "noise from the first words only": (
        edit({_DRAW: "torch.multinomial(self.p[:10_000], self.k)"}),
        "vocabulary_size = 50000",
    ),
    "noise words capped": (
        edit({_DRAW: "torch.multinomial(self.p, min(self.k, 64))"}),
        "num_sampled = 256",
    ),
    "width capped": (
        edit(
            {"self.a[center_words]": "self.a[center_words] * (torch.arange(self.a.shape[1]) < 128)"}
        ),
        "embed_size = 512",
    ),
    "huge starting embeddings": (edit({"* 0.02": "* 10"}), "starting weights are too large"),
    "huge starting outputs": (
        edit({"/ embed_size**0.5": "* 10"}),
        "starting weights are too large",
    ),
    "right only at first": (
        edit({**_COUNTER, _MEAN: f"{_MEAN} * (1 if self.calls < 1500 else 0.97)"}),
        "after training",
    ),
}
