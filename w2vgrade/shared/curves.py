"""The file of reference loss curves, and those of them that have this term's recipes."""

import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from autograder.core.term import Term
from labcheck.files import replacing
from w2vgrade.shared.reference import Reference
from w2vgrade.shared.settings import Training
from w2vlab import LabError, recipes

CURVES_FILE = "solutions/reference_curves.json"
# The published losses are a reference only while the recipe is the one that made them.
PUBLISHED_RECIPE = recipes.Recipe(50_000, 512, 256, 512, 80_000, 2_000, 2, 1.0, 0.1, False)
TEXT8_WORDS = 17_005_207


class Curves(BaseModel):
    grading: Reference | None = None
    corpora: dict[str, Reference] = {}
    # Those of other recipes are kept: last term's work may have to be graded again.
    earlier: list[tuple[str, Reference]] = []

    def keep(self, corpus: str, new: Reference) -> None:
        replaced = [(corpus, self.corpora[corpus])] if corpus in self.corpora else []
        self.earlier = [
            (name, old)
            for name, old in self.earlier + replaced
            if (name, recipe_of(old)) != (corpus, new.recipe)
        ]
        self.corpora = self.corpora | {corpus: new}


def stored_curves(term: Term) -> Curves:
    path = term.root / CURVES_FILE
    try:
        return Curves.model_validate_json(path.read_bytes()) if path.exists() else Curves()
    except ValidationError as error:
        remedy = "Restore it, or delete it and run `make reference`."
        raise LabError(f"{path} is damaged ({error.errors()[0]['msg']}). {remedy}") from None


def store_curves(term: Term, curves: Curves) -> Path:
    path = term.editable_root() / CURVES_FILE
    text = json.dumps(curves.model_dump(exclude_defaults=True), indent=1, sort_keys=True)
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")
    return path


def recipe_of(band: Reference) -> recipes.Recipe:
    is_long = band.words >= recipes.LONG_CORPUS_WORDS
    return band.recipe or (recipes.LECTURE if is_long else recipes.SMALL)


def corpus_bands(term: Term) -> dict[str, Reference]:
    """By corpus. Whether the solution has changed since is for the task to say."""
    stored, training = stored_curves(term), Training.of(term)
    bands = {
        name: band
        for name, band in [*stored.earlier, *stored.corpora.items()]
        if recipe_of(band) == training.recipe(band.words)
    }
    if "text8" not in bands and follows_lecture(training):
        from w2vlab.plots import published_curve

        steps, losses = published_curve()
        bands["text8"] = Reference(steps, losses, losses)
    return bands


def follows_lecture(training: Training) -> bool:
    return training.recipe(TEXT8_WORDS) == PUBLISHED_RECIPE


def recipe_on(term: Term, corpus: str) -> recipes.Recipe:
    """A text with no reference yet counts as long."""
    band = stored_curves(term).corpora.get(corpus)
    words = band.words if band else 0 if corpus == "sample" else TEXT8_WORDS
    return Training.of(term).recipe(words)
