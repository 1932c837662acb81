"""Three right classes of different styles, and every change of one token in them.

The comment on a line names the terms that it computes. Lines with none are left alone.
"""

# ruff: noqa: E501

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass

CLASSES = {
    "layers and logsigmoid": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.inputs = nn.Embedding(vocabulary_size, embed_size)
        self.outputs = nn.Embedding(vocabulary_size, embed_size)
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))
        nn.init.normal_(self.inputs.weight, std=0.05)
        nn.init.normal_(self.outputs.weight, std=0.05)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        noise_words = torch.multinomial(self.p, self.k, replacement=True)
        v = self.inputs(center_words)  # target_score noise_scores
        real_score = (v * self.outputs(target_words)).sum(1) + self.bias[target_words]  # target_score
        noise_score = v @ self.outputs(noise_words).T + self.bias[noise_words]  # noise_scores
        real_z = real_score - torch.log(self.k * self.p[target_words])  # target_correction
        noise_z = noise_score - torch.log(self.k * self.p[noise_words])  # noise_correction
        real_loss = -F.logsigmoid(real_z)  # target_loss
        noise_loss = -F.logsigmoid(-noise_z).sum(1)  # noise_loss
        loss = real_loss + noise_loss  # target_loss noise_loss
        return loss.mean()  # mean
""",
    "the lecture's: labels and cross-entropy": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.inputs = nn.Parameter(torch.randn(vocabulary_size, embed_size) * 0.05)
        self.outputs = nn.Parameter(torch.randn(vocabulary_size, embed_size) * 0.05)
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def forward(self, center_words, target_words):
        noise_words = torch.multinomial(self.p, self.k, replacement=False)
        offset = torch.log(1 - torch.exp(-self.k * self.p))  # target_correction noise_correction
        v = self.inputs[center_words]  # target_score noise_scores
        real_score = torch.sum(v * self.outputs[target_words], dim=1) + self.bias[target_words]  # target_score
        noise_score = torch.matmul(v, self.outputs[noise_words].t()) + self.bias[noise_words]  # noise_scores
        real_z = real_score - offset[target_words]  # target_correction
        noise_z = noise_score - offset[noise_words]  # noise_correction
        cost = nn.BCEWithLogitsLoss(reduction="none")
        real_loss = cost(real_z, torch.ones_like(real_z))  # target_loss
        noise_loss = cost(noise_z, torch.zeros_like(noise_z)).sum(dim=1)  # noise_loss
        loss = real_loss + noise_loss  # target_loss noise_loss
        return torch.mean(loss)  # mean
""",
    "noise for each pair, one helper, softplus": """
class Word2Vec(nn.Module):
    def __init__(self, vocabulary_size, embed_size, num_sampled, noise_dist):
        super().__init__()
        self.inputs = nn.Embedding(vocabulary_size, embed_size, sparse=True)
        self.outputs = nn.Embedding(vocabulary_size, embed_size, sparse=True)
        self.bias = nn.Embedding(vocabulary_size, 1, sparse=True)
        for table in (self.inputs, self.outputs, self.bias):
            nn.init.uniform_(table.weight, -0.05, 0.05)
        self.k = num_sampled
        self.register_buffer("p", noise_dist)

    def logits(self, v, words):
        score = (v.unsqueeze(1) * self.outputs(words)).sum(2) + self.bias(words).squeeze(2)  # target_score noise_scores
        return score - (self.k * self.p[words]).log()  # target_correction noise_correction

    def forward(self, center_words, target_words):
        batch = len(center_words)
        noise_words = torch.multinomial(self.p, batch * self.k, True).view(batch, self.k)
        v = self.inputs(center_words)  # target_score noise_scores
        real_z = self.logits(v, target_words.unsqueeze(1))  # target_score
        noise_z = self.logits(v, noise_words)  # noise_scores
        real_loss = F.softplus(-real_z).squeeze(1)  # target_loss
        noise_loss = F.softplus(noise_z).sum(1)  # noise_loss
        loss = real_loss + noise_loss  # target_loss noise_loss
        return loss.sum() / batch  # mean
""",
}
_FAMILIES = [
    "sum mean prod",
    "log exp log2 log1p sqrt",
    "logsigmoid sigmoid softplus relu tanh",
    "ones_like zeros_like",
    "squeeze unsqueeze",
    "matmul mul",
    "inputs outputs",
    "center_words target_words noise_words",
    "real_score noise_score",
    "real_z noise_z",
    "real_loss noise_loss",
]
_OTHERS = {
    name: [other for other in family.split() if other != name]
    for family in _FAMILIES
    for name in family.split()
}
_OPERATORS = [ast.Add, ast.Sub, ast.Mult, ast.Div]
# A line that hands a term on can lose it, so a change there may be that term's.
_HANDED_ON = {"real_score": "target_score", "noise_score": "noise_scores"}


@dataclass(frozen=True)
class Change:
    style: str
    line: str  # as changed
    terms: frozenset[str]
    source: str


def changes() -> Iterator[Change]:
    for style, source in CLASSES.items():
        for line in source.splitlines():
            code, _, terms = line.partition("  # ")
            if not terms:
                continue
            statement, indent = ast.parse(code.strip()).body[0], " " * 8
            head = (
                "return "
                if isinstance(statement, ast.Return)
                else code.split("=")[0].strip() + " = "
            )
            lines = [head + ast.unparse(one) for one in _changed(statement.value)]
            lines += [ast.unparse(statement.value)] * (head == "return ")
            for new in dict.fromkeys(lines):
                lost = [
                    t
                    for n, t in _HANDED_ON.items()
                    if re.search(f"= .*{n}", code) and not re.search(f"(?<!-){n}", new)
                ]
                if (
                    head == "return "
                    and "correction" in terms
                    and not re.search(r"return score", new)
                ):
                    lost = list(_HANDED_ON.values())
                named = frozenset([*terms.split(), *lost])
                yield Change(style, new, named, source.replace(line, indent + new))


def _changed(node: ast.expr) -> Iterator[ast.expr]:
    yield from _in_its_place(node)
    for field, value in ast.iter_fields(node):
        for place, child in enumerate(value if isinstance(value, list) else [value]):
            for new in _changed(child) if isinstance(child, ast.expr | ast.keyword) else ():
                whole = (
                    [*value[:place], new, *value[place + 1 :]] if isinstance(value, list) else new
                )
                yield _with(node, **{field: whole})


def _in_its_place(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.BinOp(left, operator, right):
            yield from (_with(node, op=o()) for o in _OPERATORS if not isinstance(operator, o))
            yield from (left, right)
        case ast.UnaryOp(ast.USub(), operand):
            yield operand
        case ast.Constant(int(axis)):
            yield from (ast.Constant(other) for other in (0, 1, 2) if other != axis)
        case ast.Name(name):
            yield from map(ast.Name, _OTHERS.get(name, ()))
            if name.endswith(("_z", "_score", "_loss")) or name in ("v", "loss", "score"):
                yield ast.UnaryOp(ast.USub(), node)
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(_, name):
            yield from (_with(node, attr=other) for other in _OTHERS.get(name, ()))
        case ast.Call(ast.Attribute(ast.Name("torch" | "F"), _), [first, *_], keywords):
            yield from [first, *([_with(node, keywords=[])] if keywords else [])]
        case ast.Call(ast.Attribute(value, name), arguments, keywords) if (
            ast.unparse(value) != "self"
        ):
            yield value
            if name == "sum" and (arguments or keywords):
                yield _with(node, args=[], keywords=[])


def _with(node: ast.expr, **fields: object) -> ast.expr:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
