"""Synthetic answers to the gradient task that give the right numbers."""

from w2vgrade.gradient.mistakes import (
    BATCH_LOSS,
    DEFINITION,
    OTHER_ARGUMENTS,
    PLAIN_GRADIENT,
)
from w2vgrade.word2vec.samplers import edit

RIGHT = {
    "index_add_": PLAIN_GRADIENT,
    "loops over single numbers": f"""{DEFINITION}\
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
    "one-hot matrices, under no_grad": f"""@torch.no_grad()\n{DEFINITION}\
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
    "sparse results": edit(
        {"return dv, du,": "return dv.to_sparse(), du.to_sparse(),"}, PLAIN_GRADIENT
    ),
    "changes its arguments": edit(
        {"shift = bias - log_count": "shift = bias.sub_(log_count)"}, PLAIN_GRADIENT
    ),
    "compared with autograd in another cell": f"""{BATCH_LOSS}{PLAIN_GRADIENT}# %%
v, ids = torch.randn(3, 2, requires_grad=True), torch.arange(3)
batch_loss(v, v, v[:, 0], v[:, 1], ids, ids, ids).backward()
print(v.grad, nce_gradients(v, v, v[:, 0], v[:, 1], ids, ids, ids))
""",
}


FINITE_DIFFERENCES = f"""{BATCH_LOSS}{DEFINITION}\
    weights = [w.double() for w in (embedding, output, bias)]
    found, start = [torch.zeros_like(w) for w in weights], batch_loss(*weights, {OTHER_ARGUMENTS})
    for w, slope in zip(weights, found):
        for i in range(w.numel()):
            w.view(-1)[i] += 1e-6
            slope.view(-1)[i] = (batch_loss(*weights, {OTHER_ARGUMENTS}) - start) / 1e-6
            w.view(-1)[i] -= 1e-6
    return found
"""
