"""Record what a test says of some classes, and what a class computes. Nothing here judges."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from w2vlab.selfcheck.build import lab_conditions
from w2vlab.selfcheck.probe import describe_error
from w2vlab.selfcheck.problem import small_problem

from .._checks import Seen, plain

METHODS = ("noise_dist", "pairs", "loss", "neighbors")
_SIZE, _WIDTH = 9, 4


def record(
    answer: Any, inputs: Seen, ids: object, heartbeat: Callable[[], None] = lambda: None
) -> Iterator[Seen]:
    if "classes" not in inputs:
        yield {"answer": record_class(answer, inputs["seed"])}
        return
    runs = []
    for seed, source in enumerate(inputs["classes"], inputs["seed"]):
        runs.append(record_test(answer, class_from(source), seed))
        heartbeat()
    yield {"answer": runs}


def class_from(source: str) -> type:
    namespace: dict[str, Any] = {"__name__": "handout", "torch": torch, "F": F, "nn": nn}
    exec(source, namespace)
    return namespace["Faulty"]


def record_test(test: Callable[[type], Any], model_class: type, seed: int) -> Seen:
    """A test rejects a class by raising, or by returning False."""
    with lab_conditions(nn.Module, small_problem(seed)):
        try:
            said = test(_lenient(model_class))
            return {"rejected": said is not None and not said, "error": "it returned False"}
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest's failures are no Exception
            crashed = isinstance(error, Exception) and not isinstance(error, AssertionError)
            return describe_error(error) | {"rejected": True, "crashed": crashed}


def _lenient(model_class: Any) -> type:
    """Takes lists and tensors alike, so that a test cannot trip over one class's style."""

    class Word2Vec(model_class):
        def noise_dist(self, counts: Any) -> Any:
            counts = torch.as_tensor(counts)
            return super().noise_dist(counts if counts.is_floating_point() else counts.float())

        def pairs(self, ids: Any, window: int) -> Any:
            return super().pairs(np.asarray(ids).tolist(), int(window))

        def loss(self, center_words: Any, target_words: Any, noise_words: Any) -> Any:
            words = (center_words, target_words, noise_words)
            return super().loss(*(torch.as_tensor(ids, dtype=torch.long) for ids in words))

        def neighbors(self, word: int, n: int) -> Any:
            return super().neighbors(int(word), int(n))

    return Word2Vec


def record_class(model_class: type, seed: int) -> Seen:
    """For each method, what it was asked and what it gave, on inputs made from the seed."""
    random, seen = np.random.default_rng(seed), Seen()
    weights = torch.tensor(random.normal(size=(2, _SIZE, _WIDTH))).float()
    with lab_conditions(nn.Module, small_problem(seed)):
        for method, questions in _questions(random).items():
            try:
                model = model_class(_SIZE, _WIDTH)
                seen[method] = {}
                for arguments in questions:
                    model.load_state_dict(
                        {"embedding": weights[0], "output": weights[1]}, strict=False
                    )
                    asked = f"{method}({', '.join(map(str, arguments))})"
                    seen[method] |= _ask(model, method, arguments, asked)
            except (Exception, SystemExit) as error:
                seen[method] = describe_error(error)
    return seen


def _questions(random: np.random.Generator) -> dict[str, list[tuple[Any, ...]]]:
    def words(count: int) -> list[int]:
        drawn = random.permutation(_SIZE)[: count - 1].tolist()
        return drawn[:1] + drawn

    return {
        "noise_dist": [(random.integers(1, 90, size).astype(float).tolist(),) for size in (5, 8)],
        "pairs": [(words(4), 1), (words(7), 2), (words(3), 5)],
        "loss": [(words(batch), words(batch)[::-1], words(k)) for batch, k in ((3, 5), (6, 2))],
        "neighbors": [(word, n) for word in range(_SIZE) for n in (2, _SIZE - 1)],
    }


def _ask(model: Any, method: str, arguments: tuple[Any, ...], asked: str) -> Seen:
    as_tensors = method in ("noise_dist", "loss")
    result = getattr(model, method)(*(map(torch.tensor, arguments) if as_tensors else arguments))
    if method != "loss":
        return {asked: plain(result if as_tensors else list(result))}
    slopes = torch.autograd.grad(result, [model.embedding, model.output], materialize_grads=True)
    return {
        asked: plain(result),
        f"The gradient of {asked}": [row for s in slopes for row in plain(s)],
    }
