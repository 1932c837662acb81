"""The reference solution, and the bands of loss curves that are made from it."""

import ast
import hashlib
import json
from dataclasses import asdict, replace
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from autograder.core.course import INSTALLED_PACK, Course
from autograder.core.program import Program
from autograder.core.references import PUBLISHED_RECIPE as PUBLISHED_RECIPE
from autograder.core.references import corpus_bands, curves_file, recipe_of, stored_curves
from autograder.core.sources import assignment
from autograder.tasks.word2vec import retraining
from autograder.tasks.word2vec.answer import CLASS_NAME, Notebook
from autograder.tasks.word2vec.remaking import stale_message
from autograder.tasks.word2vec.retraining import GRADING, grading_corpus
from autograder.tasks.word2vec.samplers import SAMPLERS
from w2vlab import LabError, recipes
from w2vlab._support.files import replacing
from w2vlab._support.saved import read_cells
from w2vlab.corpus import Corpus, load_corpus
from w2vlab.selfcheck.fingerprint import tree_text

CURVES_FILE = INSTALLED_PACK / "solutions" / "reference_curves.json"
GRADING_SEEDS, CORPUS_SEEDS = 6, 5
OTHER_SAMPLERS = list(SAMPLERS)

Bands = dict[str, Any]


def reference_program(course: Course) -> Program:
    cells = read_cells(json.dumps(assignment(course)).encode())
    programs = Notebook(cells).model_programs()
    if not programs or programs[0].blank:
        raise LabError("The assignment's `model` cell has no working Word2Vec class.")
    return programs[0]


def reference_class(course: Course) -> type:
    """The class from the solved assignment, which is the only copy of it."""
    return _class_in(_solution_text(course))


def _class_in(source: str) -> type:
    from autograder.tasks.word2vec.probe import HANDOUT_IMPORTS

    namespace: dict[str, Any] = {"__name__": "reference"}
    exec(HANDOUT_IMPORTS + source, namespace)
    return namespace[CLASS_NAME]


def load_bands(course: Course) -> Bands:
    """{"grading": band, "corpora": {name: band}}, refused if they fit other code or settings."""
    solution = _solution_text(course)
    grading, corpora = _current(course, solution)
    stale = [name for name in dict.fromkeys(["sample", course.corpus_name]) if name not in corpora]
    if stale or not grading:
        course.check_corpus_file()
        runs = [] if grading else [GRADING] * GRADING_SEEDS * (1 + len(OTHER_SAMPLERS))
        raise LabError(
            stale_message(course, stale, CORPUS_SEEDS, runs, lambda: _class_in(solution))
        )
    return {"grading": grading, "corpora": corpora}


def _current(course: Course, solution: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The grading band and the corpora's bands, as far as they still hold."""
    grading, own = stored_curves(course).get("grading", {}), course.corpus_file
    corpora = {
        name: band
        for name, band in corpus_bands(course).items()
        if "words" not in band or _fits(band, solution, course.recipe(band["words"]))
    }
    if own and own.is_file() and corpora.get(own.name, {}).get("bytes") != own.stat().st_size:
        corpora.pop(own.name, None)
    fits = _fits(grading, solution, retraining.GRADING, retraining.WORD_GROUPS)
    return grading if fits else {}, corpora


def regenerate(course: Course, source: str | None = None, seeds: int | None = None) -> Path:
    """Remake the grading band and the sample's, or else the band of one other corpus.

    When only the sample's band is stale, the grading band is kept: it is the slower one.
    """
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # threads add a repeated word's gradients in no fixed order
    try:
        return _regenerate(course, source, seeds)
    finally:
        torch.set_num_threads(threads)


def _regenerate(course: Course, source: str | None, seeds: int | None) -> Path:
    course.editable_root()
    bands, solution = stored_curves(course), _solution_text(course)
    model_class, words = (
        _class_in(solution),
        len(load_corpus(source or "sample", None, 1, False).ids),
    )
    recipe = course.recipe(words)
    corpus = load_corpus(source or "sample", recipe.vocabulary_size, fallback=False)
    grading, corpora = _current(course, solution)
    if corpus.name == "sample" and (not grading or "sample" in corpora):
        band = _grading_band(model_class, seeds or GRADING_SEEDS)
        made_from = _fingerprint(solution, retraining.GRADING, retraining.WORD_GROUPS)
        bands["grading"] = band | {"made_from": made_from}
    band = _corpus_band(model_class, corpus, recipe, seeds or CORPUS_SEEDS)
    band |= {"words": words, "recipe": asdict(recipe), "made_from": _fingerprint(solution, recipe)}
    if source and Path(source).is_file():
        band["bytes"] = Path(source).stat().st_size
    _store(bands, corpus.name, band)
    with replacing(curves_file(course)) as scratch:
        scratch.write_text(json.dumps(bands, indent=1, sort_keys=True) + "\n", encoding="utf-8")
    return curves_file(course)


def _store(bands: Bands, corpus: str, band: dict[str, Any]) -> None:
    """Other recipes' bands are kept: last term's work may have to be graded again."""
    earlier = [*bands.pop("earlier", ()), *(p for p in bands["corpora"].items() if p[0] == corpus)]
    if kept := [(n, old) for n, old in earlier if (n, recipe_of(old)) != (corpus, band["recipe"])]:
        bands["earlier"] = kept
    bands["corpora"][corpus] = band


def build_model(
    model_class: type, corpus: Corpus, seed: int, recipe: recipes.Recipe | None = None
) -> Any:
    from w2vlab.noise import noise_distribution
    from w2vlab.training import seed_everything

    seed_everything(seed)
    recipe, noise_dist = recipe or corpus.recipe, noise_distribution(corpus.counts)
    return model_class(recipe.vocabulary_size, recipe.embed_size, recipe.num_sampled, noise_dist)


def _grading_band(model_class: type, seeds: int) -> dict[str, Any]:
    from tqdm import tqdm

    from autograder.tasks.word2vec.probe import observe_training

    classes = [model_class, *(_class_in(SAMPLERS[name]) for name in OTHER_SAMPLERS)]
    runs = [
        observe_training(one, grading_corpus().ids, GRADING, 1_000 + number)
        for number, one in enumerate(tqdm(classes * seeds, "grading band"))
    ]
    for run in runs:
        if "losses" not in run:
            raise LabError(f"The reference solution does not train. {run.get('error', '')}")
    scores = [retraining.neighbor_score(retraining.neighbor_lists(r["embedding"])) for r in runs]
    steps = range(GRADING.report_every, GRADING.steps + 1, GRADING.report_every)
    return _band(list(steps), [run["losses"] for run in runs]) | {
        "neighbors": round(min(scores), 3)
    }


def _corpus_band(
    model_class: type, corpus: Corpus, recipe: recipes.Recipe, seeds: int
) -> dict[str, Any]:
    from w2vlab.training import train

    size = len(corpus.words)  # a short text cuts the recipe down, as `Corpus.recipe` does
    recipe = replace(recipe, vocabulary_size=size, num_sampled=min(recipe.num_sampled, size // 2))
    # A GPU adds numbers in no fixed order, so it would not give the same file twice.
    models = (build_model(model_class, corpus, seed, recipe) for seed in range(seeds))
    runs = [train(one, corpus, recipe, seed=seed, device="cpu") for seed, one in enumerate(models)]
    return _band(runs[0].steps, [run.losses for run in runs])


def _band(steps: list[int], curves: list[list[float]]) -> dict[str, Any]:
    low, high = np.min(curves, 0).round(3).tolist(), np.max(curves, 0).round(3).tolist()
    return {"steps": steps, "low": low, "high": high, "runs": len(curves)}


def _solution_text(course: Course) -> str:
    """The solution without its comments and layout, which change no curve."""
    return "\n".join(reference_program(course).statements)


def _fingerprint(solution: str, recipe: recipes.Recipe, *more: object) -> str:
    code = [node for node in ast.parse(solution).body if not _imports_helper(node)]
    facts = (tree_text(code), asdict(recipe), _noise_power(), *more)
    return "tree " + hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _imports_helper(node: ast.stmt) -> bool:
    return ast.unparse(node).startswith(("import w2vlab", "from w2vlab"))


def _noise_power() -> str:
    """Read from the text, because importing the module would load torch."""
    module = ast.parse((resources.files("w2vlab") / "noise.py").read_bytes())
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    return tree_text(functions["noise_distribution"].args.defaults)


def _fits(band: dict[str, Any], solution: str, recipe: recipes.Recipe, *more: object) -> bool:
    if (made_from := band.get("made_from", "tree")).startswith("tree"):
        return made_from == _fingerprint(solution, recipe, *more)
    # The first release hashed the text without its brackets. Bands that it made still count.
    from w2vlab.noise import noise_distribution

    code = "".join([solution, *map(repr, more)]).translate(str.maketrans("", "", "()'\""))
    noise = [f"{chance:.4f}" for chance in noise_distribution(np.array([1, 10])).tolist()]
    facts = (code, asdict(recipe), noise)
    return made_from == hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
