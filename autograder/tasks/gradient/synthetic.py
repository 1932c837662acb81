"""Synthetic answers to the gradient task: right ones in several styles, and wrong ones."""

from autograder.tasks.word2vec.samplers import edit

_DEF = "def nce_gradients(embedding, output, bias, log_count, center_words, target_words, noise_words):\n"
_PLAIN = f"""{_DEF}\
    h, n = embedding[center_words], len(center_words)
    shift = bias - log_count
    zt = (h * output[target_words]).sum(1) + shift[target_words]
    zn = h @ output[noise_words].T + shift[noise_words]
    gt = (torch.sigmoid(zt) - 1) / n
    gn = torch.sigmoid(zn) / n
    dv, du, db = torch.zeros_like(embedding), torch.zeros_like(output), torch.zeros_like(bias)
    dv.index_add_(0, center_words, gt[:, None] * output[target_words] + gn @ output[noise_words])
    du.index_add_(0, target_words, gt[:, None] * h)
    du.index_add_(0, noise_words, gn.T @ h)
    db.index_add_(0, target_words, gt)
    db.index_add_(0, noise_words, gn.sum(0))
    return dv, du, db
"""
_LOSS = """\
def batch_loss(v, u, b, log_count, centers, targets, noise):
    z = v[centers] @ u.T + b - log_count
    return (F.softplus(-z.gather(1, targets[:, None])).sum() + F.softplus(z[:, noise]).sum()) / len(z)
# %%
"""
_REST = "log_count, center_words, target_words, noise_words"

RIGHT = {
    "index_add_": _PLAIN,
    "loops over single numbers": f"""{_DEF}\
    dv, du, db = torch.zeros(embedding.shape), torch.zeros(output.shape), torch.zeros(len(bias))
    for c, t in zip(center_words.tolist(), target_words.tolist()):
        for w, label in [(t, 1)] + [(w, 0) for w in noise_words.tolist()]:
            z = sum(embedding[c, j].item() * output[w, j].item() for j in range(output.size(1)))
            g = (1 / (1 + math.exp(-(z + bias[w].item() - log_count[w].item()))) - label)
            g /= len(center_words)
            db[w] += g
            for j in range(output.size(1)):
                dv[c, j] += g * output[w, j].item()
                du[w, j] += g * embedding[c, j].item()
    return [dv, du, db]
""",
    "one-hot matrices, under no_grad": f"""@torch.no_grad()\n{_DEF}\
    C, T = (F.one_hot(ids, len(bias)).float() for ids in (center_words, target_words))
    Q = (C @ embedding @ output.T + bias - log_count).sigmoid()
    G = (T * (Q - 1) + torch.bincount(noise_words, minlength=len(bias)) * Q) / len(C)
    return C.T @ G @ output, G.T @ C @ embedding, G.sum(0)
""",
    "NumPy, with a helper": """\
import numpy
def sigmoid(x):
    return 0.5 + 0.5 * numpy.tanh(x / 2)
# %%
def nce_gradients(*arguments):
    V, U, b, e, c, t, noise = (x.numpy() for x in arguments)
    words = numpy.column_stack([t, numpy.tile(noise, (len(c), 1))])
    g = sigmoid(numpy.einsum("id,ijd->ij", V[c], U[words]) + (b - e)[words])
    g[:, 0] -= 1
    dV, dU, db = map(numpy.zeros_like, (V, U, b))
    numpy.add.at(dV, c, numpy.einsum("ij,ijd->id", g, U[words]))
    numpy.add.at(dU, words, g[:, :, None] * V[c][:, None])
    numpy.add.at(db, words, g)
    return dV / len(c), dU / len(c), db / len(c)
""",
    "sparse results": edit({"return dv, du,": "return dv.to_sparse(), du.to_sparse(),"}, _PLAIN),
    "changes its arguments": edit(
        {"shift = bias - log_count": "shift = bias.sub_(log_count)"}, _PLAIN
    ),
    "compared with autograd in another cell": f"""{_LOSS}{_PLAIN}# %%
v, ids = torch.randn(3, 2, requires_grad=True), torch.arange(3)
batch_loss(v, v, v[:, 0], v[:, 1], ids, ids, ids).backward()
print(v.grad, nce_gradients(v, v, v[:, 0], v[:, 1], ids, ids, ids))
""",
}

_AUTOGRAD = {
    "backward": f"""{_LOSS}{_DEF}\
    weights = [w.clone().requires_grad_() for w in (embedding, output, bias)]
    getattr(batch_loss(*weights, {_REST}), "back" + "ward")()
    return [w.grad for w in weights]
""",
    **{
        f"torch.func.{name}": f"""from torch.func import {name} as slopes\n{_LOSS}{_DEF}\
    return slopes(batch_loss, (0, 1, 2))(embedding, output, bias, {_REST})
"""
        for name in ("grad", "jacfwd")
    },
}
FINITE_DIFFERENCES = f"""{_LOSS}{_DEF}\
    weights = [w.double() for w in (embedding, output, bias)]
    found, start = [torch.zeros_like(w) for w in weights], batch_loss(*weights, {_REST})
    for w, slope in zip(weights, found):
        for i in range(w.numel()):
            w.view(-1)[i] += 1e-6
            slope.view(-1)[i] = (batch_loss(*weights, {_REST}) - start) / 1e-6
            w.view(-1)[i] -= 1e-6
    return found
"""


def _slip(changes: dict[str, str], credit: float, hint: str) -> tuple[str, float, str]:
    return edit(changes, _PLAIN), credit, hint


# Each with its credit under the default shares, and words that its feedback must have.
WRONG = {
    "sum over the batch": _slip({" / n": ""}, 0.5, "you have its sum"),
    "signs reversed": _slip({" / n": " / -n"}, 0.5, "Every sign"),
    "target's slope reversed": _slip({"- 1) / n": "- 1) / -n"}, 0.5, "target: its slope"),
    "target without its label": _slip({"(zt) - 1": "(zt)"}, 0.5, "slope of a noise word"),
    "noise with sigmoid(-z)": _slip({"sigmoid(zn)": "sigmoid(-zn)"}, 0.5, "wrong input"),
    "noise averaged": _slip({"(zn) / n": "(zn) / n / zn.shape[1]"}, 0.5, "averaged"),
    "no correction": _slip({"bias - log_count": "bias"}, 0.5, "lack the correction"),
    "correction added": _slip({"bias - log_count": "bias + log_count"}, 0.5, "Subtract it"),
    "no bias in the logit": _slip({"bias - log_count": "-log_count"}, 0.5, "lack the bias"),
    "no noise part": _slip({"(zn) / n": "(zn) * 0"}, 0.25, "part is missing"),
    "two results swapped": _slip({"return dv, du": "return du, dv"}, 0.633333, "swapped"),
    "+= drops repeated targets": _slip(
        {"du.index_add_(0, target_words, gt[:, None] * h)": "du[target_words] += gt[:, None] * h"},
        0.916667,
        "index_add_",
    ),
    "noise overwrites the target": _slip(
        {"    du.index_add_(0, noise": "    du[noise_words] = 0\n    du.index_add_(0, noise"},
        0.916667,
        "do not overwrite",
    ),
    "exp overflows": _slip({"torch.sigmoid(zn)": "zn.exp() / (1 + zn.exp())"}, 0.9, "overflows"),
    "only the bias": _slip({"return dv, du": "return None, None"}, 0.266667, "not written yet"),
    "only the batch's rows": _slip({"return dv,": "return dv[center_words],"}, 0.633333, "shape"),
    "all zeros": _slip({"return dv, du, db": "return 0 * dv, 0 * du, 0 * db"}, 0, "step 2"),
    "no return": _slip({"return dv, du, db": "pass"}, 0, "must end with"),
    **{f"autograd: {name}": (text, 0, "runs autograd") for name, text in _AUTOGRAD.items()},
}
