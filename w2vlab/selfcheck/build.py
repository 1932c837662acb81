"""Build a student's class at the probe's sizes, whether it takes arguments or reads globals."""

import functools
import inspect
import io
import itertools
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch import nn

from w2vlab.corpus import UNK, Corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.problem import Problem
from w2vlab.selfcheck.spellings import STUB_ARGUMENTS, argument_named, setting_named
from w2vlab.training import seed_everything


def settings(problem: Problem) -> dict[str, Any]:
    """The values that a class may take from its notebook, for this problem."""
    size, counts = problem.vocabulary_size, problem.counts.astype(np.int64)
    words, word_to_id, id_to_word = _vocabulary(size)
    # NumPy's samplers refuse chances whose sum is off by even a float32 rounding.
    noise_dist = torch.tensor(problem.noise_dist, dtype=torch.float32)
    noise_dist[noise_dist.argmin()] += 1 - noise_dist.double().sum()
    recipe = Recipe(size, problem.embed_size, problem.num_sampled, problem.batch_size, 1, 1)
    corpus_class = type("Corpus", (Corpus,), {"recipe": recipe})  # not the one for so short a text
    return {
        "vocabulary_size": size,
        "embed_size": problem.embed_size,
        "num_sampled": problem.num_sampled,
        "noise_dist": noise_dist,
        "batch_size": problem.batch_size,
        "device": torch.device("cpu"),
        "word_count": counts.astype(np.float64),
        "count": list(zip(words, counts.tolist(), strict=True)),
        "word_to_id": word_to_id,
        "id_to_word": id_to_word,
        "corpus": corpus_class("probe", words, counts, np.arange(size), size),
        "recipe": recipe,
    }


@functools.lru_cache(4)
def _vocabulary(size: int) -> tuple[list[str], dict[str, int], dict[int, str]]:
    words = [UNK, *(f"word{index}" for index in range(1, size))]
    return words, dict(zip(words, range(size), strict=True)), dict(enumerate(words))


def notebook_values(model_class: type) -> list[tuple[str, Any]]:
    return [item for namespace in _namespaces(model_class) for item in namespace.items()]


def _namespaces(model_class: type) -> list[dict[str, Any]]:
    owners = itertools.takewhile(
        lambda one: not one.__module__.startswith("torch."), model_class.__mro__
    )
    methods = (one for owner in owners for one in vars(owner).values() if inspect.isfunction(one))
    found = (getattr(inspect.unwrap(method), "__globals__", {}) for method in methods)
    return list({id(namespace): namespace for namespace in found}.values())


@contextmanager
def students_code() -> Iterator[None]:
    """An error that passes through here is the student's. Any other is ours."""
    try:
        yield
    except BaseException as error:
        error.from_student = True  # type: ignore[attr-defined]
        raise


@contextmanager
def lab_conditions(model_class: type, problem: Problem) -> Iterator[None]:
    """Quiet and seeded, with the notebook's sizes swapped for the problem's. All is put back."""
    values, swapped = settings(problem), []
    for namespace in _namespaces(model_class):
        for name, old in list(namespace.items()):
            is_own = (
                callable(old) or inspect.ismodule(old) or (name == "count" and type(old) is int)
            )
            if (setting := setting_named(name)) and not is_own:
                swapped.append((namespace, name, old))
                namespace[name] = values[setting]
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    try:
        with redirect_stdout(_Discard()), redirect_stderr(_Discard()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            seed_everything(problem.seed)
            with torch.enable_grad(), _without_autocast():
                yield
    finally:
        for namespace, name, old in reversed(swapped):
            namespace[name] = old
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


@contextmanager
def _without_autocast() -> Iterator[None]:
    """On a CPU it would round to 16 bits, and an exact check cannot tell that from a mistake."""
    switch: Any = torch.set_autocast_enabled
    with patch.object(torch, "set_autocast_enabled", lambda *device: switch(*device[:-1], False)):
        yield


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def build(model_class: type, problem: Problem, move: bool = True) -> nn.Module:
    positional, named = _arguments(model_class, settings(problem))
    # In this mode torch.empty gives NaN, not leftover memory, so the outcome never varies.
    mode = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode("warn")
    try:
        with students_code():
            if not issubclass(model_class, nn.Module):
                raise TypeError("Word2Vec must be a subclass of torch.nn.Module")
            model = model_class(*positional, **named)
            is_called_plainly = model_class.__call__ is nn.Module.__call__
            if is_called_plainly and getattr(model.forward, "__func__", None) is nn.Module.forward:
                raise TypeError("it has no method `forward`. Check that name, and its indentation")
            nn.Module.train(model.cpu() if move else model)  # theirs may be a training loop
            return model
    finally:
        torch.set_deterministic_debug_mode(mode)


def _arguments(model_class: type, values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    parameters = list(inspect.signature(model_class).parameters.values())
    known = {argument_named(parameter.name) for parameter in parameters}
    spare = [name for name in STUB_ARGUMENTS if name not in known]
    positional, named = list[Any](), dict[str, Any]()
    for place, parameter in enumerate(parameters):
        if parameter.kind is parameter.VAR_POSITIONAL:
            return [*positional, *named.values(), *(values[name] for name in spare)], {}
        if parameter.kind is parameter.VAR_KEYWORD:
            return positional, named | {name: values[name] for name in spare}
        setting = argument_named(parameter.name)
        in_stub_place = len(parameters) >= 4 and place < 4 and STUB_ARGUMENTS[place] in spare
        is_option = isinstance(parameter.default, bool | float | str)  # such as sparse=True
        stands_in = parameter.default is parameter.empty or (in_stub_place and not is_option)
        if not setting and spare and stands_in:
            setting = spare.pop(0)
        if setting and parameter.kind is parameter.POSITIONAL_ONLY:
            positional.append(values[setting])
        elif setting:
            named[parameter.name] = values[setting]
    return positional, named
