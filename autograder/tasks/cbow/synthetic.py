"""Synthetic answers to the CBOW task: right ones in several styles, and wrong ones."""

from autograder.tasks.word2vec.samplers import edit

_PLAIN = """\
class CBOW(nn.Module):
    def __init__(self, vocabulary_size, embed_size):
        super().__init__()
        self.v = nn.Embedding(vocabulary_size, embed_size)
        self.u = nn.Embedding(vocabulary_size, embed_size)

    def forward(self, context_words, target_words, noise_words):
        h = self.v(context_words).mean(1)
        real = (h * self.u(target_words)).sum(1)
        fake = torch.einsum("bd,bkd->bk", h, self.u(noise_words))
        return (F.softplus(-real) + F.softplus(fake).sum(1)).mean()
"""
_V, _U = (f"self.{name} = nn.Embedding(vocabulary_size, embed_size" for name in "vu")

RIGHT = {
    "two embeddings": _PLAIN,
    "a sparse EmbeddingBag": edit(
        {_V: "self.v = nn.EmbeddingBag(vocabulary_size, embed_size, sparse=True", ").mean(1)": ")"},
        _PLAIN,
    ),
    "Linear without bias, and cross-entropy": """\
class CBOW(torch.nn.Module):
    def __init__(self, V, d):
        super().__init__()
        self.out = nn.Linear(d, V, bias=False)
        self.table = nn.Parameter(torch.randn(V, d) / d)

    def forward(self, x, y, negatives):
        rows = self.out.weight[torch.cat([y.unsqueeze(1), negatives], 1)]
        scores = torch.bmm(rows, self.table[x].mean(1).unsqueeze(2)).squeeze(2)
        labels = torch.zeros_like(scores)
        labels[:, 0] = 1
        return F.binary_cross_entropy_with_logits(scores, labels, reduction="sum") / len(y)
""",
    "the notebook's sizes, and an output matrix of zeros": """\
corpus = w2vlab.load_corpus()
vocabulary_size, embed_size = corpus.recipe.vocabulary_size, corpus.recipe.embed_size
# %%
"""
    + edit(
        {
            "(self, vocabulary_size, embed_size)": "(self)",
            "\n\n    def": "\n        nn.init.zeros_(self.u.weight)\n\n    def",
        },
        _PLAIN,
    ),
}


def _slip(changes: dict[str, str], check: str, hint: str) -> tuple[str, str, str]:
    return edit(changes, _PLAIN), check, hint


# Each with the first check that it must fail, and words that its feedback must have.
WRONG = {
    "context summed": _slip({").mean(1)": ").sum(1)"}, "loss", "vectors are summed"),
    "always divides by 4": _slip({").mean(1)": ").sum(1) / 4"}, "loss", "divide by 4"),
    "first context word only": _slip({").mean(1)": ")[:, 0]"}, "loss", "first context word"),
    "sum over the batch": _slip({")).mean()": ")).sum()"}, "loss", "summed over the batch"),
    "noise averaged": _slip({"(fake).sum(1)": "(fake).mean(1)"}, "loss", "are averaged"),
    "noise labelled real": _slip({"softplus(fake)": "softplus(-fake)"}, "loss", "sigmoid(-score)"),
    "one sigmoid for all noise": _slip({"(fake).sum(1)": "(fake.sum(1))"}, "loss", "needs its own"),
    "every example's noise": _slip(
        {'"bd,bkd->bk", h, self.u(noise_words)': '"bd,kd->bk", h, self.u(noise_words.flatten())'},
        "loss",
        "its own row",
    ),
    "scores scaled": _slip({").mean(1)": ").mean(1) / 3"}, "loss", "term by term"),
    "log of a sigmoid": _slip(
        {"F.softplus(-real)": "-real.sigmoid().log()"}, "large scores", "F.logsigmoid"
    ),
    "padding_idx": _slip({_V: f"{_V}, padding_idx=0"}, "gradients", "padding_idx"),
    "noise detached": _slip({"u(noise_words)": "u(noise_words).detach()"}, "gradients", "detach"),
    "one matrix": _slip({f"{_U})": "self.u = self.v"}, "weights", "share one matrix"),
    "noise from the embedding": _slip(
        {"u(noise_words)": "v(noise_words)"}, "weights", "wrong words"
    ),
    "a bias": _slip(
        {
            _U: f"self.b = nn.Parameter(torch.zeros(vocabulary_size))\n        {_U}",
            "(-real)": "(-real - self.b[target_words])",
        },
        "weights",
        "has none",
    ),
    "a typo": _slip({"self.u(target_words)": "self.w(target_words)"}, "weights", "AttributeError"),
}
