"""Synthetic answers that are right, in many styles. `# %%` separates cells."""

from w2vgrade.word2vec.mistakes import BIAS, INPUTS, MEAN, NUMPY_P, OUTPUTS, SIGNATURE
from w2vgrade.word2vec.samplers import DRAW, FAKE, KP, OFFSET, PLAIN, SAMPLERS, edit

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


RIGHT = {
    "flat parameters": PLAIN,
    "nested layers, no arguments": LAYERS,
    "layers defined after the class": "\n# %%\n".join(reversed(LAYERS.split("# %%\n"))),
    "some arguments": edit({SIGNATURE: "embed_size, vocabulary_size=50_000):"}),
    "sizes from the corpus": edit(
        {"self, " + SIGNATURE: "self):", "vocabulary_size": "V", "embed_size": "D"},
        before="V, D = len(corpus.words), corpus.recipe.embed_size",
    ),
    "short names and options": edit(
        {
            SIGNATURE: "vocabulary_size, embed_size, std=0.02, sparse=False, k=256):",
            "* 0.02": "* std",
            "= num_sampled,": "= k,",
        }
    ),
    "renamed arguments": edit(
        {"vocabulary_size": "V", "embed_size": "d", "num_sampled": "n", "noise_dist": "q"}
    ),
    "sparse embeddings, default values": edit(
        {
            INPUTS: "nn.Embedding(vocabulary_size, embed_size, sparse=True)",
            OUTPUTS: "nn.Embedding(vocabulary_size, embed_size, sparse=True)",
            BIAS: "nn.Embedding(vocabulary_size, 1, sparse=True)",
            "self.a[center_words]": "self.a(center_words)",
            "self.u[target_words]": "self.u(target_words)",
            "self.u[noise]": "self.u(noise)",
            "self.b[target_words]": "self.b(target_words).squeeze()",
            "self.b[noise]": "self.b(noise).T",
        }
    ),
    "linear layer over all words": edit(
        {
            OUTPUTS: "nn.Linear(embed_size, vocabulary_size)",
            BIAS: "None",
            "(h * self.u[target_words]).sum(1) + self.b[target_words]": (
                "self.u(h).gather(1, target_words[:, None])[:, 0]"
            ),
            f"{FAKE} + self.b[noise]": "self.u(h)[:, noise]",
        }
    ),
    "transposed matrix": edit(
        {
            INPUTS: "nn.Linear(vocabulary_size, embed_size, bias=False)",
            "self.a[center_words]": "self.a.weight.T[center_words]",
        }
    ),
    "bias as a last column": edit(
        {
            OUTPUTS: "nn.Parameter(torch.zeros(vocabulary_size, embed_size + 1))",
            BIAS: "None",
            "self.a[center_words]": "F.pad(self.a[center_words], (0, 1), value=1.0)",
            " + self.b[target_words]": "",
            " + self.b[noise]": "",
        }
    ),
    "bias as a first column": edit(
        {
            OUTPUTS: "nn.Parameter(torch.zeros(vocabulary_size, embed_size + 1))",
            BIAS: "None",
            "self.a[center_words]": "F.pad(self.a[center_words], (1, 0), value=1.0)",
            " + self.b[target_words]": "",
            " + self.b[noise]": "",
        }
    ),
    "as many tries as it took": edit(
        {
            f"noise = {DRAW}": "noise, tries = until_distinct(self.p, self.k)",
            OFFSET: "torch.log(-torch.expm1(tries * torch.log1p(-self.p)))",
        },
        before="""def until_distinct(p, k):
    words = {}
    for tries, word in enumerate(torch.multinomial(p, 8 * k, True).tolist(), 1):
        words[word] = None
        if len(words) == k:
            return torch.tensor(list(words)), tries""",
    ),
    "one stacked table": edit(
        {
            INPUTS: "nn.Parameter(torch.randn(2, vocabulary_size, embed_size) * 0.1)",
            OUTPUTS: "None",
            "self.a[": "self.a[1][",
            "self.u[": "self.a[0][",
        }
    ),
    **SAMPLERS,
    "numpy, distinct": edit(
        {DRAW: f"torch.tensor(np.random.choice(len(self.p), self.k, False, {NUMPY_P}))"},
        before="import numpy as np",
    ),
    "numpy generator, with replacement": edit(
        {DRAW: f"torch.tensor(rng.choice(len(self.p), self.k, p={NUMPY_P}))", **KP},
        before="import numpy\nrng = numpy.random.default_rng()",
    ),
    "binomial expected count": edit({OFFSET: "torch.log(1 - (1 - self.p) ** self.k + 1e-10)"}),
    "offsets from another cell": edit(
        {OFFSET: "OFFSETS"},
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
            MEAN: "(real_loss.sum() + fake_loss.sum()) / batch_size",
        },
        before="batch_size = 512",
    ),
    "global counter, unnormalised NumPy chances": edit(
        {
            "h = self": "global count\n        count += 1\n        h = self",
            DRAW: "np.random.choice(len(self.p), self.k, False, self.p.tolist())",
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
