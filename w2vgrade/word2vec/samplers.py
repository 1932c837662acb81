"""Right classes that draw noise in other ways. Each has its own curve, so the band covers them."""

PLAIN = """\
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.a = nn.Parameter(torch.randn(vocabulary_size, embed_size) * 0.02)
        self.u = nn.Parameter(torch.randn(vocabulary_size, embed_size) / embed_size**0.5)
        self.b = nn.Parameter(torch.zeros(vocabulary_size))
        self.k, self.p = num_sampled, noise_dist

    def forward(self, center_words, target_words):
        noise = torch.multinomial(self.p, self.k)
        offset = torch.log(1 - torch.exp(-self.k * self.p))
        h = self.a[center_words]
        real = (h * self.u[target_words]).sum(1) + self.b[target_words] - offset[target_words]
        fake = h @ self.u[noise].T + self.b[noise] - offset[noise]
        real_loss = F.softplus(-real)
        fake_loss = F.softplus(fake).sum(1)
        return (real_loss + fake_loss).mean()
"""

DRAW = "torch.multinomial(self.p, self.k)"
OFFSET = "torch.log(1 - torch.exp(-self.k * self.p))"
FAKE = "h @ self.u[noise].T"
KP = {OFFSET: "torch.log(self.k * self.p)"}
_PER_PAIR = {FAKE: "torch.einsum('bd,bkd->bk', h, self.u[noise])"}
_DISTINCT_ROWS = """\
def distinct_rows(p, rows, k):
    draws = torch.multinomial(p, rows * (2 * k + 24), True).view(rows, -1)
    ordered, places = draws.sort(stable=True)
    repeated = torch.zeros_like(draws).scatter(1, places[:, 1:], (ordered.diff() == 0).long())
    return draws.gather(1, repeated.argsort(stable=True)[:, :k])"""


def edit(changes: dict[str, str], source: str = PLAIN, before: str = "") -> str:
    for old, new in changes.items():
        if old not in source:
            raise ValueError(f"{old!r} is not in the answer")
        source = source.replace(old, new)
    return f"{before}\n# %%\n{source}" if before else source


SAMPLERS = {
    "with replacement": edit({DRAW: "torch.multinomial(self.p, self.k, True)", **KP}),
    "per pair, with replacement": edit(
        {
            DRAW: "torch.distributions.Categorical(self.p).sample((len(center_words), self.k))",
            **KP,
            **_PER_PAIR,
        }
    ),
    "per pair, distinct": edit(
        {DRAW: "distinct_rows(self.p, len(center_words), self.k)", **_PER_PAIR},
        before=_DISTINCT_ROWS,
    ),
}
