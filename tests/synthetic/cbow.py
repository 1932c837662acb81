"""Synthetic answers to the CBOW task that are right."""

from w2vgrade.cbow.mistakes import CONTEXT_TABLE, PLAIN_CBOW
from w2vgrade.word2vec.samplers import edit

RIGHT = {
    "two embeddings": PLAIN_CBOW,
    "a sparse EmbeddingBag": edit(
        {
            CONTEXT_TABLE: "self.v = nn.EmbeddingBag(vocabulary_size, embed_size, sparse=True",
            ").mean(1)": ")",
        },
        PLAIN_CBOW,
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
        PLAIN_CBOW,
    ),
}
