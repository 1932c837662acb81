"""One term's course: its settings, its folder, and the tasks that are switched on."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.core.calendar import Calendar as Calendar
from autograder.core.settings import Late as Late
from autograder.core.settings import Limits as Limits
from autograder.core.settings import Settings, did_you_mean, read_settings
from w2vlab import LabError, recipes

if TYPE_CHECKING:
    from autograder.core.task import Task

PACKAGE = Path(str(resources.files("autograder")))
# A wheel carries the pack inside the package; a checkout has it one level up.
INSTALLED_PACK = PACKAGE / "pack" if (PACKAGE / "pack").is_dir() else PACKAGE.parent
_UNDESCRIBED = "A question that your instructor added to the assignment"


@dataclass(frozen=True)
class Sheet:
    """The settings that tables and pages need."""

    name: str
    points: dict[str, float]
    rubric: dict[str, str]
    calendar: Calendar


@dataclass(frozen=True)
class Course:
    root: Path  # has solutions/ and notebooks/
    settings: Settings
    tasks: tuple[type["Task"], ...] = ()  # those that are on
    borrowed: bool = False  # `root` is the installed pack, which stands in for a missing one
    switched_off: tuple[str, ...] = ()  # the columns of the other tasks
    file: Path | None = None  # the course.toml that was read

    @property
    def name(self) -> str:
        return self.settings.lab.name

    @property
    def private(self) -> tuple[Path, ...]:
        """What students' code must not read."""
        return (self.root, self.root / "solutions", *filter(None, [self.file]))

    @property
    def points(self) -> dict[str, float]:
        """The tasks' columns first, then the instructor's own questions."""
        columns = (column for task in self.tasks for column in task.columns)
        return {name: self.settings.points[name] for name in (*columns, *self.settings.points)}

    @property
    def rubric(self) -> dict[str, str]:
        """What earns each column, as plain text."""
        earns = {column: text for task in self.tasks for column, text in task.columns.items()}
        for column, question in self.settings.questions.items():
            title = question.title + ("" if question.title[-1] in ".?!:" else ":")
            earns[column] = f"{title} {question.description}".strip(": ")
        return {column: earns.get(column, _UNDESCRIBED) for column in self.points}

    @property
    def questions(self) -> list[str]:
        """The columns that a TA marks, or a test cell that the instructor wrote."""
        automatic = [task for task in self.tasks if not task.by_hand]
        return [c for c in self.points if not any(c in task.columns for task in automatic)]

    def shares(self, column: str) -> dict[str, float]:
        """Each check's part of the column. They add up to 1, if the column has checks."""
        default = next((task.shares[column] for task in self.tasks if column in task.shares), {})
        weights = self.settings.shares.get(column, default)
        return {check: weights.get(check, 0) / sum(weights.values()) for check in default}

    @property
    def corpus_file(self) -> Path | None:
        """The instructor's own text, if the term uses one."""
        corpus = self.settings.lab.corpus
        is_named = corpus.lower() in ("text8", "sample")
        folder = self.file.parent if self.file else self.root
        return None if is_named else folder / Path(corpus).expanduser()

    def check_corpus_file(self) -> None:
        """Grading does not need it; the release and the references do."""
        if (path := self.corpus_file) and not path.is_file():
            raise LabError(f"course.toml: lab.corpus must be text8, sample or a file, not {path}.")

    @property
    def corpus_name(self) -> str:
        return self.corpus_file.name if self.corpus_file else self.settings.lab.corpus.lower()

    def recipe(self, word_count: int) -> recipes.Recipe:
        """What students train with this term, on a text of that length."""
        if word_count >= recipes.LONG_CORPUS_WORDS:
            return self.settings.recipe.long.over(recipes.LECTURE)
        return self.settings.recipe.short.over(recipes.SMALL)

    @property
    def calendar(self) -> Calendar:
        lab = self.settings.lab
        return Calendar(lab.time_zone, lab.deadline, self.settings.extensions, self.settings.late)

    @property
    def sheet(self) -> Sheet:
        return Sheet(self.name, self.points, self.rubric, self.calendar)

    def local(self, moment: datetime) -> datetime:
        return self.calendar.local(moment)

    def deadline(self, student_id: str = "") -> datetime:
        return self.calendar.deadline(student_id)

    def late_percent(self, student_id: str, submitted_at: datetime) -> float:
        return self.calendar.late_percent(student_id, submitted_at)

    def editable_root(self) -> Path:
        if self.borrowed:
            raise LabError(
                "Run this in a checkout: there is no solutions/ beside this course.toml."
            )
        return self.root


def read_course(path: Path | None, tasks: tuple[type["Task"], ...]) -> Course:
    if borrowed := path is None and not Path("course.toml").is_file():
        path = INSTALLED_PACK
    path = path or Path()
    if path.is_dir():
        path /= "course.toml"
    settings = read_settings(path)
    on = [t for t in tasks if not t.optional or any(map(settings.points.get, t.columns))]
    off = tuple(column for task in tasks if task not in on for column in task.columns)
    for column in off:
        settings.points.pop(column, None)
    missing = [c for task in on for c in task.columns if c not in settings.points]
    mistakes = [f"points.{column} is missing." for column in missing]
    mistakes += [*_share_mistakes(settings, tasks), *_recipe_mistakes(settings)]
    if mistakes:
        raise LabError("\n".join(f"{path}: {mistake}" for mistake in mistakes))
    root = path.resolve().parent
    if borrowed or not (root / "solutions").is_dir():
        lacking = "course.toml in this folder" if borrowed else f"solutions/ beside {path}"
        # Not to stderr: plain nbgrader gives 0 to a test cell that writes there.
        print(f"There is no {lacking}, so the one in {INSTALLED_PACK} is used.")
        root, borrowed = INSTALLED_PACK, True
    return Course(root, settings, tuple(on), borrowed, off, path.resolve())


def _recipe_mistakes(settings: Settings) -> Iterator[str]:
    """Found on loading, before anyone spends time on reference curves for such a recipe."""
    long, short = (
        settings.recipe.long.over(recipes.LECTURE),
        settings.recipe.short.over(recipes.SMALL),
    )
    for key, recipe in {"recipe.long": long, "recipe.short": short}.items():
        if recipe.num_sampled > recipe.vocabulary_size // 2:
            yield f"{key}.num_sampled is more than half of {key}.vocabulary_size."
        if recipe.steps < 2 * recipe.report_every:
            yield f"{key}.steps must be at least twice {key}.report_every, or there is no curve."


def _share_mistakes(settings: Settings, tasks: tuple[type["Task"], ...]) -> Iterator[str]:
    """A table names every check, so that none is dropped because it was forgotten."""
    known = {column: checks for task in tasks for column, checks in task.shares.items()}
    for column, weights in settings.shares.items():
        if column not in known:
            hint = did_you_mean(column, known) or f" These have: {', '.join(known)}."
            yield f"shares.{column} is not a part that has shares.{hint}"
            continue
        checks = known[column]
        for check in (check for check in weights if check not in checks):
            hint = did_you_mean(check, checks) or f" The checks are: {', '.join(checks)}."
            yield f"shares.{column}.{check} is not a check.{hint}"
        for check in (check for check in checks if check not in weights):
            yield f"shares.{column}.{check} is missing. Give it 0 if it should not count."
        if weights and not any(weights.values()):
            yield f"shares.{column} are all 0. To drop the part, write points.{column} = 0."
