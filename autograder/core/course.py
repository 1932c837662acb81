"""Read course.toml, and find the notebooks that go with it."""

import difflib
import math
import sys
import tomllib
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from autograder.core.times import parse_time
from w2vlab import LabError

if TYPE_CHECKING:
    from autograder.core.task import Task

PACKAGE = Path(str(resources.files("autograder")))
# A wheel carries the pack inside the package; a checkout has it one level up.
INSTALLED_PACK = PACKAGE / "pack" if (PACKAGE / "pack").is_dir() else PACKAGE.parent


def _moment(value: object) -> datetime:
    if isinstance(value, str):
        return parse_time(value, default_time=time(23, 59))
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time(23, 59))
    raise ValueError("write a date and time, such as 2026-10-21 23:59:00")


Moment = Annotated[datetime, BeforeValidator(_moment)]
Positive = Annotated[float, Field(gt=0, strict=True, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0, strict=True)]
Percent = Annotated[float, Field(ge=0, le=100, strict=True)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Lab(_Section):
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")
    lms: str = "the course page"
    deadline: Moment
    time_zone: ZoneInfo


class Late(_Section):
    percent_per_day: Percent = 0
    max_percent: Percent = 100
    grace_minutes: float = Field(default=0, ge=0, le=1e6)
    trust_zip_times: bool = False


class Limits(_Section):
    file_mb: Positive = 30
    unpacked_mb: Positive = 4000
    files: Count = 20_000
    zip_depth: Count = 3
    seconds: Positive = 600
    stall_seconds: Positive = 20
    memory_mb: Count = 3000
    processes: Count = 16


class Settings(_Section):
    lab: Lab
    points: dict[str, Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False)]]
    shares: dict[str, dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]]] = {}
    late: Late = Late()
    extensions: dict[str, Moment] = {}
    limits: Limits = Limits()


@dataclass(frozen=True)
class Calendar:
    """When work is due, and what lateness costs."""

    zone: ZoneInfo
    due: datetime
    extensions: dict[str, datetime]
    late: Late

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone) if moment.tzinfo else moment.replace(tzinfo=self.zone)

    def deadline(self, student_id: str = "") -> datetime:
        own = {key.strip().casefold(): moment for key, moment in self.extensions.items()}
        return self.local(own.get(student_id.casefold(), self.due))

    def late_days(self, student_id: str, submitted_at: datetime) -> int:
        # An LMS shows 23:59:40 as 23:59, so seconds do not count.
        handed_in = self.local(submitted_at).replace(second=0, microsecond=0)
        overdue = timedelta(seconds=handed_in.timestamp() - self.deadline(student_id).timestamp())
        in_time = overdue <= timedelta(minutes=self.late.grace_minutes)
        return 0 if in_time else math.ceil(overdue / timedelta(days=1))

    def late_percent(self, student_id: str, submitted_at: datetime) -> float:
        days = self.late_days(student_id, submitted_at)
        return min(self.late.max_percent, days * self.late.percent_per_day)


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

    @property
    def name(self) -> str:
        return self.settings.lab.name

    @property
    def rubric(self) -> dict[str, str]:
        return {column: earns for task in self.tasks for column, earns in task.columns.items()}

    @property
    def points(self) -> dict[str, float]:
        """The tasks' columns first, then the instructor's own questions."""
        return {name: self.settings.points[name] for name in (*self.rubric, *self.settings.points)}

    def shares(self, column: str) -> dict[str, float]:
        """Each check's part of the column. They add up to 1."""
        (default,) = [task.shares[column] for task in self.tasks if column in task.shares]
        weights = self.settings.shares.get(column, default)
        return {check: weights.get(check, 0) / sum(weights.values()) for check in default}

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
    try:
        text = path.read_text(encoding="utf-8-sig")
        settings = Settings.model_validate(tomllib.loads(text))
    except (OSError, UnicodeDecodeError) as error:
        raise LabError(f"{path} cannot be read as UTF-8 text: {error}") from None
    except tomllib.TOMLDecodeError as error:
        raise LabError(f"{path}: {error}{_offending_line(text, str(error))}") from None
    except ValidationError as error:
        raise LabError("\n".join(f"{path}: {_explain(one)}" for one in error.errors())) from None
    on = [t for t in tasks if not t.optional or any(map(settings.points.get, t.columns))]
    for column in (column for task in tasks if task not in on for column in task.columns):
        settings.points.pop(column, None)
    for column in (column for task in on for column in task.columns):
        if column not in settings.points:
            raise LabError(f"{path}: points.{column} is missing.")
    root = path.resolve().parent
    if borrowed or not (root / "solutions").is_dir():
        lacking = "course.toml in this folder" if borrowed else f"solutions/ beside {path}"
        print(f"There is no {lacking}, so the one in {INSTALLED_PACK} is used.", file=sys.stderr)
        root, borrowed = INSTALLED_PACK, True
    return Course(root, settings, tuple(on), borrowed)


def _offending_line(text: str, message: str) -> str:
    lines = enumerate(text.splitlines(), 1)
    return "".join(f"\n    {line}" for number, line in lines if f"line {number}," in message)


def _explain(error: Any) -> str:
    *sections, last = map(str, error["loc"])
    key = ".".join([*sections, last])
    if error["type"] == "missing":
        return f"{key} is missing."
    if error["type"] == "extra_forbidden":
        section = get_type_hints(Settings)[sections[0]] if sections else Settings
        close = difflib.get_close_matches(last.lower(), section.model_fields, n=1)
        return f"{key} is not a setting." + "".join(f" Did you mean {name}?" for name in close)
    return f"{key} = {error['input']!r}: {error['msg'].removeprefix('Value error, ')}."
