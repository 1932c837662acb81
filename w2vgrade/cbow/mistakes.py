"""Synthetic answers to the CBOW task: the known mistakes."""

from autograder.marking.task import WrongAnswer
from w2vgrade.word2vec.samplers import edit

PLAIN_CBOW = """\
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
CONTEXT_TABLE, OUTPUT_TABLE = (
    f"self.{name} = nn.Embedding(vocabulary_size, embed_size" for name in "vu"
)


def _slip(changes: dict[str, str], check: str, hint: str) -> WrongAnswer:
    return WrongAnswer(edit(changes, PLAIN_CBOW), hint, check=check)


MISTAKES = {
    "context summed": _slip({").mean(1)": ").sum(1)"}, "loss", "vectors are summed"),
    "always divides by 4": _slip({").mean(1)": ").sum(1) / 4"}, "loss", "divide by 4"),
    "first context word only": _slip({").mean(1)": ")[:, 0]"}, "loss", "first context word"),
    "sum over the batch": _slip({")).mean()": ")).sum()"}, "loss", "summed over the batch"),
    "noise averaged": _slip({"(fake).sum(1)": "(fake).mean(1)"}, "loss", "are averaged"),
    "the library's default mean": _slip(
        {
            "(F.softplus(-real) + F.softplus(fake).sum(1)).mean()": (
                "F.softplus(torch.cat([-real[:, None], fake], 1)).mean()"
            )
        },
        "loss",
        "averaged together",
    ),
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
    "padding_idx": _slip(
        {CONTEXT_TABLE: f"{CONTEXT_TABLE}, padding_idx=0"}, "gradients", "padding_idx"
    ),
    "noise detached": _slip({"u(noise_words)": "u(noise_words).detach()"}, "gradients", "detach"),
    "one matrix": _slip({f"{OUTPUT_TABLE})": "self.u = self.v"}, "weights", "share one matrix"),
    "noise from the embedding": _slip(
        {"u(noise_words)": "v(noise_words)"}, "weights", "wrong words"
    ),
    "a bias": _slip(
        {
            OUTPUT_TABLE: f"self.b = nn.Parameter(torch.zeros(vocabulary_size))\n        {OUTPUT_TABLE}",
            "(-real)": "(-real - self.b[target_words])",
        },
        "weights",
        "has none",
    ),
    "a typo": _slip({"self.u(target_words)": "self.w(target_words)"}, "weights", "AttributeError"),
}
