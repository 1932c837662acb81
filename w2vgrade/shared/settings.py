"""What course.toml says about training: the corpus and the recipes."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from autograder.core.settings import Count, Lab, Line, Positive, Settings, Table
from autograder.core.term import Term
from w2vlab import LabError, recipes
from w2vlab.recipes import Recipe

CORPUS_FOLDER = "w2vlab_corpus"  # on Colab, the set-up cell unpacks what starts with w2vlab
_NAMED_CORPORA = ("text8", "sample")
_HELPERS_RECIPES = {"long": recipes.LECTURE, "short": recipes.SMALL}


class RecipeChanges(Table):
    """A value that is left out stays as in w2vlab/recipes.py."""

    vocabulary_size: Count | None = None
    embed_size: Count | None = None
    num_sampled: Count | None = None
    batch_size: Count | None = None
    steps: Count | None = None
    report_every: Count | None = None
    window: Count | None = None
    learning_rate: Positive | None = None
    momentum: Annotated[float, Field(ge=0, lt=1, strict=True)] | None = None
    shuffle: bool | None = None


class Recipes(Table):
    long: RecipeChanges = RecipeChanges()
    short: RecipeChanges = RecipeChanges()

    def for_text(self, length: str) -> Recipe:
        """`length` is "long" or "short"."""
        changes = getattr(self, length).model_dump(exclude_none=True)
        return replace(_HELPERS_RECIPES[length], **changes)


class LabWithCorpus(Lab):
    corpus: Line = Field(default="text8", min_length=1)

    @property
    def has_own_corpus(self) -> bool:
        return self.corpus.lower() not in _NAMED_CORPORA

    @property
    def corpus_name(self) -> str:
        return Path(self.corpus).name if self.has_own_corpus else self.corpus.lower()


class Word2VecSettings(Settings):
    lab: LabWithCorpus
    recipe: Recipes = Recipes()

    def mistakes(self) -> list[str]:
        """Found on loading, before anyone spends time on reference curves for such a recipe."""
        found = []
        for length in _HELPERS_RECIPES:
            key, recipe = f"recipe.{length}", self.recipe.for_text(length)
            if recipe.num_sampled > recipe.vocabulary_size // 2:
                found.append(f"{key}.num_sampled is more than half of {key}.vocabulary_size.")
            if recipe.steps < 2 * recipe.report_every:
                found.append(
                    f"{key}.steps must be at least twice {key}.report_every, or there is no curve."
                )
        return found

    def particulars(self) -> list[str]:
        return [f"on {self.lab.corpus_name}"]

    @classmethod
    def where_it_belongs(cls, key: str) -> str:
        if key in RecipeChanges.model_fields:
            return " It belongs under [recipe.long] or [recipe.short]."
        return ""


@dataclass(frozen=True)
class Training:
    """What students train on this term, and how."""

    corpus_name: str
    corpus_setting: str  # as course.toml has it
    corpus_file: Path | None  # the instructor's own text, if the term uses one
    recipes: Recipes

    @classmethod
    def of(cls, term: Term) -> Self:
        assert isinstance(term.settings, Word2VecSettings)
        lab = term.settings.lab
        file = term.file.parent / Path(lab.corpus).expanduser() if lab.has_own_corpus else None
        return cls(lab.corpus_name, lab.corpus, file, term.settings.recipe)

    def recipe(self, word_count: int) -> Recipe:
        """For a text of that length."""
        return self.recipes.for_text("long" if word_count >= recipes.LONG_CORPUS_WORDS else "short")

    def check_corpus_file(self) -> None:
        """Grading does not need it; the release and the references do."""
        if (path := self.corpus_file) and not path.is_file():
            raise LabError(f"course.toml: lab.corpus must be text8, sample or a file, not {path}.")

    def ini_sections(self) -> str:
        """For the students' w2vlab.ini: what this term changes in the helper's own recipes."""
        text = ""
        for length, base in _HELPERS_RECIPES.items():
            recipe = asdict(self.recipes.for_text(length))
            lines = [f"{k} = {v}\n".lower() for k, v in recipe.items() if v != getattr(base, k)]
            if lines:
                text += f"\n# This term's settings for a {length} text. Your run is marked against them.\n"
                text += f"[recipe.{length}]\n{''.join(lines)}"
        return text
