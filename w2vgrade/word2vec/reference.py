"""The reference solution, and the bands of loss curves that are made from it."""

import ast
import json
from dataclasses import asdict, dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from autograder.core.term import Term
from labcheck.cells import read_cells
from labcheck.notebook.answers import Notebook
from w2vgrade.shared import retraining
from w2vgrade.shared.curves import corpus_bands, store_curves, stored_curves
from w2vgrade.shared.handout import defined_in
from w2vgrade.shared.reference import Reference, stamp
from w2vgrade.shared.retraining import GRADING
from w2vgrade.shared.settings import Training
from w2vgrade.shared.threads import one_thread
from w2vgrade.word2vec.remaking import stale_message
from w2vgrade.word2vec.samplers import SAMPLERS
from w2vlab import LabError, recipes
from w2vlab.corpus import Corpus, load_corpus
from w2vlab.selfcheck.digests import tree_text
from w2vlab.selfcheck.model_class import CLASS_NAME, MODEL

GRADING_SEEDS, CORPUS_SEEDS = 6, 5


@dataclass(frozen=True)
class Bands:
    grading: Reference  # of the grader's own short run
    corpora: dict[str, Reference]  # of students' runs, by corpus


def solution_in(assignment: NotebookNode) -> str:
    """The solved assignment has the only copy of the class."""
    programs = Notebook(read_cells(json.dumps(assignment).encode()), MODEL).programs()
    if not programs or programs[0].blank:
        raise LabError("The assignment's `model` cell has no working Word2Vec class.")
    return "\n".join(programs[0].statements)


def reference_class(assignment: NotebookNode) -> type:
    return defined_in(solution_in(assignment), CLASS_NAME)


def load_bands(term: Term, assignment: NotebookNode) -> Bands:
    """They are refused if they fit other code or settings."""
    training = Training.of(term)
    grading, corpora = _still_valid(term, solution_in(assignment))
    stale = [
        name for name in dict.fromkeys(["sample", training.corpus_name]) if name not in corpora
    ]
    if stale or not grading:
        training.check_corpus_file()
        grading_runs = 0 if grading else GRADING_SEEDS * (1 + len(SAMPLERS))
        raise LabError(
            stale_message(
                term, stale, CORPUS_SEEDS, grading_runs, lambda: reference_class(assignment)
            )
        )
    return Bands(grading, corpora)


def _still_valid(term: Term, solution: str) -> tuple[Reference | None, dict[str, Reference]]:
    training, grading = Training.of(term), stored_curves(term).grading
    corpora = {
        name: band
        for name, band in corpus_bands(term).items()
        if not band.words or band.made_from == _stamp(solution, training.recipe(band.words))
    }
    own = training.corpus_file
    if (
        own
        and own.is_file()
        and own.name in corpora
        and corpora[own.name].bytes != own.stat().st_size
    ):
        del corpora[own.name]
    if grading and grading.made_from != _stamp(solution, GRADING, retraining.WORD_GROUPS):
        grading = None
    return grading, corpora


def regenerate(
    term: Term, assignment: NotebookNode, source: str | None = None, seeds: int | None = None
) -> Path:
    """Remake the grading band and the sample's, or else the band of one other corpus.

    When only the sample's band is stale, the grading band is kept: it is the slower one.
    """
    term.editable_root()
    curves, solution = stored_curves(term), solution_in(assignment)
    words = len(load_corpus(source or "sample", None, 1, False).ids)
    recipe = Training.of(term).recipe(words)
    corpus = load_corpus(source or "sample", recipe.vocabulary_size, fallback=False)
    grading, corpora = _still_valid(term, solution)
    with one_thread():
        if corpus.name == "sample" and (not grading or "sample" in corpora):
            curves.grading = _grading_band(solution, seeds or GRADING_SEEDS)
        band = _corpus_band(solution, corpus, recipe, seeds or CORPUS_SEEDS)
    size = Path(source).stat().st_size if source and Path(source).is_file() else None
    curves.keep(corpus.name, replace(band, words=words, bytes=size, recipe=recipe))
    return store_curves(term, curves)


def build_model(
    model_class: type, corpus: Corpus, seed: int, recipe: recipes.Recipe | None = None
) -> Any:
    from w2vlab.noise import noise_distribution
    from w2vlab.training import seed_everything

    seed_everything(seed)
    recipe, noise_dist = recipe or corpus.recipe, noise_distribution(corpus.counts)
    return model_class(recipe.vocabulary_size, recipe.embed_size, recipe.num_sampled, noise_dist)


def _grading_band(solution: str, seeds: int) -> Reference:
    from tqdm import tqdm

    from w2vgrade.word2vec.probe import observe_training

    classes = [defined_in(source, CLASS_NAME) for source in (solution, *SAMPLERS.values())]
    runs = [
        observe_training(one, retraining.short_run(GRADING), 1_000 + number)
        for number, one in enumerate(tqdm(classes * seeds, "grading band"))
    ]
    return retraining.reference_of(runs, GRADING, _stamp(solution, GRADING, retraining.WORD_GROUPS))


def _corpus_band(solution: str, corpus: Corpus, recipe: recipes.Recipe, seeds: int) -> Reference:
    from w2vlab.training import train

    made_from, model_class = _stamp(solution, recipe), defined_in(solution, CLASS_NAME)
    size = len(corpus.words)  # a short text cuts the recipe down, as `Corpus.recipe` does
    recipe = replace(recipe, vocabulary_size=size, num_sampled=min(recipe.num_sampled, size // 2))
    # A GPU adds numbers in no fixed order, so it would not give the same file twice.
    models = (build_model(model_class, corpus, seed, recipe) for seed in range(seeds))
    runs = [train(one, corpus, recipe, seed=seed, device="cpu") for seed, one in enumerate(models)]
    return Reference.of(runs[0].steps, [run.losses for run in runs], made_from)


def _stamp(solution: str, recipe: recipes.Recipe, *more: object) -> str:
    code = [node for node in ast.parse(solution).body if not _imports_helper(node)]
    return stamp(code, asdict(recipe), _noise_power(), *more)


def _imports_helper(node: ast.stmt) -> bool:
    return ast.unparse(node).startswith(("import w2vlab", "from w2vlab"))


def _noise_power() -> str:
    """Read from the text, because importing the module would load torch."""
    module = ast.parse((resources.files("w2vlab") / "noise.py").read_bytes())
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    return tree_text(functions["noise_distribution"].args.defaults)
