"""The reference loss curves that were made with this term's recipes."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder.core.course import Course
from w2vlab import LabError, recipes

# The published losses are a reference only while the recipe is the one that made them.
PUBLISHED_RECIPE = recipes.Recipe(50_000, 512, 256, 512, 80_000, 2_000, 2, 1.0, 0.1, False)
TEXT8_WORDS = 17_005_207

Band = dict[str, Any]


def curves_file(course: Course) -> Path:
    return course.root / "solutions" / "reference_curves.json"


def stored_curves(course: Course) -> dict[str, Any]:
    """The whole file. `earlier` has bands for other recipes, so that going back costs nothing."""
    path = curves_file(course)
    try:
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {"corpora": {}}
    except ValueError as error:
        remedy = "Restore it, or delete it and run `make reference`."
        raise LabError(f"{path} is damaged ({error}). {remedy}") from None


def recipe_of(band: Band) -> dict[str, Any]:
    """A band that names none was made with the helper's own."""
    is_long = band["words"] >= recipes.LONG_CORPUS_WORDS
    return band.get("recipe") or asdict(recipes.LECTURE if is_long else recipes.SMALL)


def corpus_bands(course: Course) -> dict[str, Band]:
    """By corpus. Whether the solution has changed since is for the task to say."""
    stored = stored_curves(course)
    bands = {
        name: band
        for name, band in [*stored.get("earlier", ()), *stored["corpora"].items()]
        if recipe_of(band) == asdict(course.recipe(band["words"]))
    }
    if "text8" not in bands and follows_lecture(course):
        from w2vlab.plots import published_curve

        steps, losses = published_curve()
        bands["text8"] = {"steps": steps, "low": losses, "high": losses}
    return bands


def follows_lecture(course: Course) -> bool:
    return course.recipe(TEXT8_WORDS) == PUBLISHED_RECIPE


def word_count(course: Course, corpus: str) -> int:
    """Enough to choose a recipe. A text with no reference yet counts as long."""
    band = stored_curves(course)["corpora"].get(corpus, {})
    return band.get("words", 0 if corpus == "sample" else TEXT8_WORDS)
