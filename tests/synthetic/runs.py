"""Short synthetic runs, trained for real in the ways that honest students train, and copies of them."""

import copy
import inspect
import io
import json
import signal
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import numpy as np
import torch

import w2vlab
from labcheck.cells import RESULT_TYPE, Cell
from labcheck.ids import StudentId
from w2vgrade.shared.in_process import execute_here
from w2vlab._support.curves import Run
from w2vlab.corpus import Corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.build import build
from w2vlab.selfcheck.model_class import HANDOUT_IMPORTS
from w2vlab.selfcheck.problem import Problem
from w2vlab.selfcheck.spellings import STUB_ARGUMENTS
from w2vlab.selfcheck.student import as_student


class Way(StrEnum):
    PLAIN = "as the handout says"
    RESUMED = "interrupted and resumed"
    OWN_SETTINGS = "with seed=42 and another learning rate"


def honest_run(
    student_id: str, answer: str, way: Way, corpus: Corpus, recipe: Recipe
) -> list[Cell]:
    """A notebook's cells, with the curve of a run of this answer. It draws no picture."""
    sources = [f'student_id = "{student_id}"\nseed = w2vlab.set_student(student_id)']
    sources += answer.split("# %%\n")
    with as_student(None), redirect_stdout(io.StringIO()), catch_warnings(action="ignore"):
        run = _run(sources, way, corpus, recipe, StudentId(student_id).seed())
    output = {
        RESULT_TYPE: json.loads(json.dumps(asdict(run))) | {"kind": "curve"},
        "image/png": "-",
    }
    return [*(Cell("code", source) for source in sources), Cell("code", "", outputs=[output])]


def _run(sources: list[str], way: Way, corpus: Corpus, recipe: Recipe, seed: int) -> Run:
    model, random = _model(sources, corpus, recipe), np.random.default_rng(seed)
    options: dict[str, Any] = {"device": "cpu", "progress": False}
    if way is Way.OWN_SETTINGS:
        recipe, options["seed"] = replace(recipe, learning_rate=0.5), 42
    with tempfile.TemporaryDirectory() as folder:
        if way is Way.RESUMED:
            options["checkpoint"] = Path(folder, "mine.pt")
            stop = int(np.exp(random.uniform(1, np.log(recipe.steps))))
            _at_step(model, stop, lambda: signal.raise_signal(signal.SIGINT))
            with suppress(KeyboardInterrupt):
                w2vlab.train(model, corpus, recipe, **options)
            model = _model(sources, corpus, recipe)
        return w2vlab.train(model, corpus, recipe, **options)


def _model(sources: list[str], corpus: Corpus, recipe: Recipe) -> Any:
    """As after a restart: the cells run in a new namespace, and the model is built."""
    noise_dist = w2vlab.noise_distribution(corpus.counts)
    sizes = (recipe.vocabulary_size, recipe.embed_size, recipe.num_sampled, noise_dist)
    namespace: dict[str, Any] = dict(zip(STUB_ARGUMENTS, sizes, strict=True))
    namespace |= {"__name__": "__main__", "batch_size": recipe.batch_size, "corpus": corpus}
    namespace |= {"word_count": corpus.counts.astype(float)}
    for source in [HANDOUT_IMPORTS, *sources]:
        execute_here(source, namespace)
    w2vlab.seed_everything(namespace["seed"])
    model_class = namespace["Word2Vec"]
    if list(inspect.signature(model_class).parameters) == list(STUB_ARGUMENTS):
        model = model_class(*sizes)
    else:
        model = build(
            model_class, Problem(namespace["word_count"], *sizes[1:3], recipe.batch_size, 0)
        )
    return model


def _at_step(model: torch.nn.Module, step: int, act: Callable[[], None]) -> None:
    calls = iter(range(1, 1 << 30))
    model.register_forward_pre_hook(lambda *_: act() if next(calls) == step else None)


class Disguise(StrEnum):
    NONE = "the file renamed"
    ID = "the id replaced everywhere"
    ID_AND_SEED = "the id and the seed replaced"
    STRIPPED = "the new fields removed"
    MOVED = "the id and the seed replaced, and the losses moved by 1%"


def copied_run(cells: list[Cell], student_id: str, disguise: Disguise) -> list[Cell]:
    cells = copy.deepcopy(cells)
    record = cells[-1].outputs[0][RESULT_TYPE]
    origin = record["origin"]
    if disguise is not Disguise.NONE:
        cells[0].source = cells[0].source.replace(origin["student"], student_id)
        origin["student"] = student_id
    if disguise in (Disguise.ID_AND_SEED, Disguise.MOVED):
        origin["seed"] = StudentId(student_id).seed(origin["seed_argument"])
    if disguise is Disguise.MOVED:
        record |= {key: [1.01 * loss for loss in record[key]] for key in ("losses", "opening")}
    if disguise is Disguise.STRIPPED:
        del record["origin"], record["opening"]
    return cells
