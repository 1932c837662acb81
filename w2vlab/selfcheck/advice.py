"""What to tell a student about each mistake."""

import math

from labcheck.checks import Finding
from labcheck.failures import NOT_FINISHED, Failure
from w2vlab.selfcheck.formula import LossTerm
from w2vlab.selfcheck.observations import NO_RETURN, WeightFault
from w2vlab.selfcheck.problem import HUGE_SCORE, Problem

_WEIGHTS: dict[WeightFault, str] = {
    "no_matrix": "The model has no matrix of shape [vocabulary_size, embed_size]. Make two in "
    "__init__, with the sizes that it is given, not with fixed numbers.",
    "nothing_learns": "No gradient reaches the matrices. Every score needs their dot product, "
    "with torch operations only: no .item(), .detach(), .data, NumPy or torch.tensor(...) on the way.",
    "shared": "Center words and target words share one matrix. Every score needs two: the "
    "embedding matrix for the center word, and the output matrix for the other word.",
    "frozen": "Only one of the two matrices gets a gradient, but every score needs a vector "
    "from each. Make both nn.Parameter or nn.Embedding, and remove any .detach(), "
    ".data or requires_grad=False.",
    "one_matrix": "Only one matrix gets a gradient. Skip-gram needs an embedding matrix and an "
    "output matrix, both stored on self as nn.Parameter or nn.Embedding.",
    "swapped": "The center words' vectors are read with the wrong words. Look up center_words, "
    "and no others, in the embedding matrix.",
    "noise_in_inputs": "The noise words and the target words are read from different matrices. Look "
    "up both in the output matrix, and only center_words in the embedding matrix.",
    "extra": "More is trained than two matrices and one bias, which has one number for each word. "
    "Remove any other weights. noise_dist belongs in a buffer (self.register_buffer).",
    "no_bias": "No bias gets a gradient. The score is a dot product plus a trainable bias for "
    "each target or noise word.",
    "unregistered": "A weight is missing from model.parameters(), so it would never be trained. "
    "Wrap tensors in nn.Parameter, and keep layers on self or in an nn.ModuleList.",
    "start": "The initial values cannot be trained from. Fill every torch.empty(...), keep the "
    "values small, and give at least one matrix random ones.",
    "not_scalar": "forward returns several numbers. Return one: the mean over the batch.",
}
WEIGHTS = {key: Finding(key, text) for key, text in _WEIGHTS.items()}
# With one of these, the loss cannot be examined. The first that applies explains the rest.
FATAL: list[WeightFault] = [
    "no_matrix",
    "nothing_learns",
    "shared",
    "frozen",
    "one_matrix",
    "swapped",
    "noise_in_inputs",
    "extra",
]

_GRADIENTS = {
    "inputs": "The embedding matrix's gradient is not that of score = dot product + bias. Remove "
    "any .detach(), padding_idx, scale_grad_by_freq, dropout or normalising.",
    "bias": "The bias's gradient is wrong. Add each word's own bias to its score, for target "
    "words and for noise words, and do not scale the dot product. Check shapes too: "
    "[batch, 1] + [batch] is [batch, batch].",
    "other_inputs": "Embedding rows of words that are not center words get a gradient. Use the "
    "output matrix for target and noise words, and add no penalty to the loss.",
}
GRADIENTS = {key: Finding(f"gradient_of_{key}", text) for key, text in _GRADIENTS.items()}
_CORRECTIONS = {
    "missing": "The correction term is missing for {words}. Subtract the log of the word's "
    "expected count among the noise words from its score. Without it, this is negative sampling.",
    "no_k": "The correction term for {words} leaves out k. The expected count of a word needs "
    "num_sampled times its noise probability.",
    "no_p": "The correction term for {words} leaves out the word's noise probability.",
    "added": "The correction term is added for {words}. Subtract it.",
    "no_log": "The correction term for {words} needs a log: subtract log(expected count).",
    "replacement": "Your noise words are distinct, but {words} use log(k P), which is for draws "
    "with replacement. Use log(1 - exp(-k P)), or draw with replacement.",
    "shifted": "The correction for {words} is off by a constant, {shift:.3g}. Check that its k is "
    "num_sampled. Subtract no fixed log Z: the bias learns that.",
    "distinct": "Your noise words are drawn with replacement, but {words} use log(1 - exp(-k P)), "
    "which is for distinct words. Use log(k P), or draw distinct words.",
}
TARGETS_AVOIDED = Finding(
    "targets_avoided",
    "The batch's target words are never drawn as noise. Draw from all of noise_dist: the "
    "correction term holds only for that distribution.",
)
NOT_FINITE = Finding(
    "not_finite", "The loss or a gradient is NaN or infinite with ordinary weights. Check each log."
)
OVERFLOW = Finding(
    "overflow",
    f"The loss or its gradient goes wrong when scores reach ±{HUGE_SCORE:g}. Do not call log on "
    "a sigmoid or an exp, clamp scores or add an epsilon. Use F.logsigmoid, F.softplus or "
    "F.binary_cross_entropy_with_logits.",
)
BROADCAST = Finding(
    "broadcast",
    "Each center word is scored against other pairs' targets. Print your shapes: the real pairs' "
    "scores must be [batch], and a [batch, 1] tensor combined with [batch] gives [batch, batch].",
)
UNKNOWN_FORMULA = Finding(
    "unknown_formula",
    "We could not tell whether your loss is right: its gradients fit no formula that we know, right "
    "or wrong. Compare your code with the formula, term by term. Each word needs its own bias and "
    "its own correction, and each noise word its own sigmoid. If you find no mistake, hand it in: "
    "a TA will read it.",
)
SOFTMAX = Finding(
    "softmax",
    "The scores of one pair compete, as in a softmax or a sampled softmax. In NCE, each word has "
    "its own sigmoid: the target with label 1, and each noise word with label 0.",
)
CORRECTION_IN_BIAS = Finding(
    "correction_in_bias",
    "We could not tell whether your loss is right. It has no correction term, but your bias starts "
    "at one. Subtract the correction in forward, and start the bias at 0.",
)
PADDING = Finding(
    "padding_idx",
    "padding_idx stops the gradient of that word's row, so the word never learns. Remove it. "
    "No word is padding here: word 0 is UNK, a frequent word.",
)
FLOAT64 = Finding(
    "float64",
    "Your class keeps a float64 tensor on the GPU. Apple's GPUs have no float64, so training would "
    "crash on a Mac. Add .float() to that tensor.",
)


def shapes_broadcast(part: str) -> Finding:
    return Finding(
        "shapes_broadcast",
        f"The target's {part} has the shape [batch, 1], and its dot product has [batch]. Together "
        "they broadcast to [batch, batch], so each pair also gets the other pairs' values. Print "
        "your shapes, and use .squeeze(1) or [:, 0].",
        "[batch] and [batch, 1] are broadcast",
    )


def at_real_sizes(problem: Problem, cause: str) -> str:
    return (
        f"Your class works at small sizes, but not with vocabulary_size = {problem.vocabulary_size}, "
        f"embed_size = {problem.embed_size}, num_sampled = {problem.num_sampled} and batches of "
        f"{problem.batch_size}, as in the real run. What we saw: {cause.rstrip('.')}. "
        "Check each line that uses a size, or a fixed number in place of one."
    )


def our_error(failure: Failure) -> Finding:
    return Finding(
        "our_error",
        f"Our own code could not measure your class ({failure.error}). This need not be a fault of yours.",
        "We could not measure the class",
    )


def large_start(inputs: float, outputs: float, bias: float) -> Finding:
    return Finding(
        "large_start",
        f"Your starting weights are too large: about {inputs:.2g} in the embedding matrix, "
        f"{outputs:.2g} in the output matrix and {bias:.2g} in the bias. Your own run will learn "
        "slowly, and its loss will stay above the reference curve. Start both matrices from small "
        "random values, such as std = embed_size ** -0.5, and the bias from 0.",
        "The starting weights are too large",
    )


def left_on_cpu(attribute: str, line: str) -> Finding:
    where = f" at `{line}`" if line else ""
    if attribute:
        return Finding(
            "not_a_buffer",
            f"On a GPU, self.{attribute} would stay on the CPU, and training would crash{where}. "
            f'Register it as a buffer: write self.register_buffer("{attribute}", ...) in place of '
            f"self.{attribute} = ... A buffer moves with the model.",
        )
    return Finding(
        "wrong_device",
        f"On a GPU, a tensor would be on the wrong device, and training would crash{where}. Keep "
        "fixed tensors in a buffer (self.register_buffer), move new ones with "
        ".to(center_words.device), and call .cpu() before using NumPy.",
    )


def crashed(failure: Failure, problem: Problem) -> Finding:
    if failure.ours:
        return our_error(failure)
    if failure.unanswered:
        return NOT_FINISHED
    if NO_RETURN in failure.error:
        return Finding("no_return", f"{NO_RETURN}.")
    return Finding(
        "raised",
        f"Your class raised an error. {failure.error:.700}. It was built with vocabulary_size = "
        f"{problem.vocabulary_size}, embed_size = {problem.embed_size} and num_sampled = "
        f"{problem.num_sampled}, on the CPU, and given two tensors of shape [{problem.batch_size}].",
        "The class raised an error",
    )


def wrong_value(yours: float, expected: float, is_explained: bool) -> Finding:
    """It is explained if one constant, added or multiplied, accounts for every batch."""
    numbers = f"Yours is {yours:.4f}, but the gradients belong to a loss of {expected:.4f}."
    if is_explained:
        text = (
            f"The loss and its gradients disagree by a constant. {numbers} Remove any .detach(), "
        )
        text += "added number or factor."
        return Finding("wrong_value", text, "The loss and its gradients disagree")
    text = (
        f"We could not tell what your loss is: it and its gradients disagree. {numbers} Look for "
    )
    text += ".detach() or .data. If you find no mistake, hand it in: a TA will read it."
    return Finding("unknown_value", text, "The loss and its gradients disagree")


def formula_faults(
    real: LossTerm, noise: LossTerm, problem: Problem, distinct: bool | None
) -> list[Finding]:
    terms = {"target words": real, "noise words": noise}
    faults = [
        Finding("term_missing", f"The term for {words} is missing from the loss, or detached.")
        for words, term in terms.items()
        if term.weight == 0
    ]
    terms = {words: term for words, term in terms.items() if term.weight}
    if negative := [words for words, term in terms.items() if term.weight < 0]:
        text = "Each term is minus a log-probability, so it is positive, and the terms are added."
        faults.append(
            Finding("wrong_sign", f"{_loss_of(negative)} is negative: a sign is wrong. {text}")
        )
    if mislabelled := [w for w, term in terms.items() if term.label != (term is real)]:
        text = (
            f"{_loss_of(mislabelled)} has a wrong label, or a wrong sign inside it. A target has label 1: "
            "-log sigmoid(z). A noise word has label 0: -log sigmoid(-z)."
        )
        faults.append(Finding("wrong_label", text))
    faults += _reduction_faults({w: abs(term.weight) for w, term in terms.items()}, problem)

    kinds = {words: term.correction.split(",")[0] for words, term in terms.items()}
    right = {None: ["distinct", "replacement"], True: ["distinct"], False: ["replacement"]}
    for kind in sorted(set(kinds.values()) - set(right[distinct])):
        words = " and ".join(words for words in kinds if kinds[words] == kind)
        faults.append(
            Finding(f"correction_{kind}", _CORRECTIONS[kind].format(words=words, shift=noise.shift))
        )
    return faults


def _loss_of(sides: list[str]) -> str:
    return "The whole loss" if len(sides) > 1 else f"The loss of the {sides[0]}"


def _reduction_faults(weights: dict[str, float], problem: Problem) -> list[Finding]:
    scales = {words: weight * problem.batch_size for words, weight in weights.items()}
    wrong = {w: scale for w, scale in scales.items() if not math.isclose(scale, 1, rel_tol=0.002)}
    if not wrong:
        return []
    which, scale = _loss_of(list(wrong)), next(iter(wrong.values()))

    def has(scale: float) -> bool:
        return any(math.isclose(one, scale, rel_tol=0.002) for one in wrong.values())

    if has(problem.batch_size):
        text = (
            f"{which} is summed over the batch. Keep one loss for each pair, and take their mean."
        )
        return [Finding("batch_summed", text)]
    if has(1 / problem.num_sampled) or has(1 / (problem.num_sampled + 1)):
        text = f"{which} is averaged over the noise words. Sum over them, then average the batch."
        return [Finding("noise_averaged", text)]
    return [
        Finding(
            "wrong_scale",
            f"{which} is {scale:.3g} times what it should be. For each pair, add the "
            "target's term to the sum over the noise words. Then take the mean over the batch.",
            "A term of the loss has the wrong scale",
        )
    ]
