"""Record what a test says of some classes, and what a class computes. Nothing here judges."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from labcheck.compared.key import Call
from labcheck.compared.values import Packed, packed
from labcheck.failures import Failure, failure_of
from w2vlab.selfcheck.build import lab_conditions
from w2vlab.selfcheck.problem import small_problem

from .rules import Specification

METHODS = ("noise_dist", "pairs", "loss", "neighbors")
_SIZE, _WIDTH = 9, 4


@dataclass
class RunOfTest:
    """What the student's test said of one class."""

    rejected: bool
    failure: Failure | None = None  # how, if it raised
    crashed: bool = False  # it raised something else than a failed assert
    saw_floats: bool = False  # the last method that it called returns floats

    @property
    def said(self) -> str:
        return self.failure.error if self.failure else "it returned False"


def class_from(source: str, rules: Specification) -> type:
    namespace: dict[str, Any] = {"__name__": "handout", "torch": torch, "F": F, "nn": nn}
    exec(rules.written_into(source), namespace)
    return rules.given_to(namespace["Faulty"])


def record_test(test: Callable[[type], Any], model_class: type, seed: int) -> RunOfTest:
    """A test rejects a class by raising, or by returning False."""
    floats = [False]
    with lab_conditions(nn.Module, small_problem(seed)):
        try:
            said = test(_lenient(model_class, floats.append))
            return RunOfTest(said is not None and not said, saw_floats=floats[-1])
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest's failures are no Exception
            crashed = isinstance(error, Exception) and not isinstance(error, AssertionError)
            return RunOfTest(True, failure_of(error), crashed, floats[-1])


def _lenient(model_class: Any, note_floats: Callable[[bool], None]) -> type:
    """Takes lists and tensors alike, so that a test cannot trip over one class's style."""

    class Word2Vec(model_class):
        def noise_dist(self, counts: Any) -> Any:
            note_floats(True)
            counts = torch.as_tensor(counts)
            return super().noise_dist(counts if counts.is_floating_point() else counts.float())

        def pairs(self, ids: Any, window: int) -> Any:
            note_floats(False)
            return super().pairs(np.asarray(ids).tolist(), int(window))

        def loss(self, center_words: Any, target_words: Any, noise_words: Any) -> Any:
            note_floats(True)
            words = (center_words, target_words, noise_words)
            return super().loss(*(torch.as_tensor(ids, dtype=torch.long) for ids in words))

        def neighbors(self, word: int, n: int) -> Any:
            note_floats(False)
            return super().neighbors(int(word), int(n))

    return Word2Vec


def record_class(model_class: type, seed: int, rules: Specification) -> dict[str, Call]:
    """For each method, what it was asked and what it gave, on inputs made from the seed.

    The inputs undo the rules, so a right class gives the same numbers whatever its rules are.
    """
    random, seen = np.random.default_rng(seed), dict[str, Call]()
    weights = torch.tensor(random.normal(size=(2, _SIZE, _WIDTH))).float()
    with lab_conditions(nn.Module, small_problem(seed)):
        for method, questions in _questions(random, rules).items():
            try:
                model = model_class(_SIZE, _WIDTH)
                seen[method] = Call({})
                embedding = (
                    weights[0] / rules.scale if method == "loss" else weights[0] + rules.shift
                )
                for arguments in questions:
                    model.load_state_dict(
                        {"embedding": embedding, "output": weights[1]}, strict=False
                    )
                    asked = f"{method}({', '.join(map(str, arguments))})"
                    seen[method].results |= _ask(model, method, arguments, asked, rules)
            except (Exception, SystemExit) as error:
                seen[method] = Call({}, failure_of(error))
    return seen


def _questions(
    random: np.random.Generator, rules: Specification
) -> dict[str, list[tuple[Any, ...]]]:
    def words(count: int) -> list[int]:
        drawn = random.permutation(_SIZE)[: count - 1].tolist()
        return drawn[:1] + drawn

    def text(count: int) -> list[int]:
        ids = words(count)
        return [*ids[:2], rules.stop_word, *ids[2:]] if rules.stop_word >= 0 else ids

    counts = [
        random.choice([41, 43, 300, 2_000, 900], size) - float(rules.added) for size in (5, 8)
    ]
    return {
        "noise_dist": [(one.tolist(),) for one in counts],
        "pairs": [(text(4), 1), (text(7), 2), (text(3), 5)],
        "loss": [(words(batch), words(batch)[::-1], words(k)) for batch, k in ((3, 5), (6, 2))],
        "neighbors": [(word, n) for word in range(_SIZE) for n in (2, _SIZE - 1)],
    }


def _ask(
    model: Any, method: str, arguments: tuple[Any, ...], asked: str, rules: Specification
) -> dict[str, Packed]:
    as_tensors = method in ("noise_dist", "loss")
    result = getattr(model, method)(*(map(torch.tensor, arguments) if as_tensors else arguments))
    if method != "loss":
        return {asked: _as_array(result if as_tensors else list(result))}
    slopes = torch.autograd.grad(result, [model.embedding, model.output], materialize_grads=True)
    return {
        asked: _as_array(result),
        f"The gradient of {asked}, with the embedding's divided by t,": _as_array(
            torch.cat([slopes[0].to_dense() / rules.scale, slopes[1].to_dense()])
        ),
    }


def _as_array(value: Any) -> Packed:
    if isinstance(value, torch.Tensor):
        return packed(value.double())
    return packed(np.asarray(value).astype(float))
