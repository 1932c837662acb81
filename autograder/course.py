"""Read course.toml, and find the notebooks that go with it."""

import difflib
import math
import tomllib
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Any, get_type_hints
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from autograder.times import parse_time
from w2vlab import LabError

COLUMNS = ("model", "curve", "neighbors", "report")
_PACKAGE = Path(__file__).parent
# A wheel carries the pack inside the package; a checkout has it one level up.
INSTALLED_PACK = _PACKAGE / "pack" if (_PACKAGE / "pack").is_dir() else _PACKAGE.parent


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
    late: Late = Late()
    extensions: dict[str, Moment] = {}
    limits: Limits = Limits()


@dataclass(frozen=True)
class Course:
    root: Path  # has solutions/ and notebooks/
    settings: Settings

    @property
    def name(self) -> str:
        return self.settings.lab.name

    @property
    def points(self) -> dict[str, float]:
        """The four fixed columns first, then the instructor's own questions."""
        return {name: self.settings.points[name] for name in (*COLUMNS, *self.settings.points)}

    def local(self, moment: datetime) -> datetime:
        zone = self.settings.lab.time_zone
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    def deadline(self, student_id: str = "") -> datetime:
        own = {key.strip().casefold(): moment for key, moment in self.settings.extensions.items()}
        return self.local(own.get(student_id.casefold(), self.settings.lab.deadline))

    def late_percent(self, student_id: str, submitted_at: datetime) -> float:
        late = self.settings.late
        # An LMS shows 23:59:40 as 23:59, so seconds do not count.
        handed_in = self.local(submitted_at).replace(second=0, microsecond=0)
        overdue = timedelta(seconds=handed_in.timestamp() - self.deadline(student_id).timestamp())
        if overdue <= timedelta(minutes=late.grace_minutes):
            return 0
        return min(late.max_percent, math.ceil(overdue / timedelta(days=1)) * late.percent_per_day)


def load_course(path: Path | None = None) -> Course:
    """The given course.toml, or else the one in this folder, or else the installed one."""
    if path is None:
        path = next(p for p in (Path("course.toml"), INSTALLED_PACK / "course.toml") if p.is_file())
    elif path.is_dir():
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
    for column in COLUMNS:
        if column not in settings.points:
            raise LabError(f"{path}: points.{column} is missing.")
    folder = path.resolve().parent
    return Course(folder if (folder / "solutions").is_dir() else INSTALLED_PACK, settings)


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
