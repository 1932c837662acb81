"""Synthetic answers to the gradient task: the known mistakes."""

from autograder.marking.task import WrongAnswer
from w2vgrade.word2vec.samplers import edit

OTHER_ARGUMENTS = "log_count, center_words, target_words, noise_words"
DEFINITION = f"def nce_gradients(embedding, output, bias, {OTHER_ARGUMENTS}):\n"
PLAIN_GRADIENT = f"""{DEFINITION}\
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
BATCH_LOSS = """\
def batch_loss(v, u, b, log_count, centers, targets, noise):
    z = v[centers] @ u.T + b - log_count
    return (F.softplus(-z.gather(1, targets[:, None])).sum() + F.softplus(z[:, noise]).sum()) / len(z)
# %%
"""


_AUTOGRAD = {
    "backward": f"""{BATCH_LOSS}{DEFINITION}\
    weights = [w.clone().requires_grad_() for w in (embedding, output, bias)]
    getattr(batch_loss(*weights, {OTHER_ARGUMENTS}), "back" + "ward")()
    return [w.grad for w in weights]
""",
    **{
        f"torch.func.{name}": f"""from torch.func import {name} as slopes\n{BATCH_LOSS}{DEFINITION}\
    return slopes(batch_loss, (0, 1, 2))(embedding, output, bias, {OTHER_ARGUMENTS})
"""
        for name in ("grad", "jacfwd")
    },
}


def _slip(changes: dict[str, str], credit: float, hint: str) -> WrongAnswer:
    return WrongAnswer(edit(changes, PLAIN_GRADIENT), hint, credit)


MISTAKES = {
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
    **{
        f"autograd: {name}": WrongAnswer(text, "runs autograd", 0)
        for name, text in _AUTOGRAD.items()
    },
}
