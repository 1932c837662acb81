"""What course.toml may say, and how a mistake in it is named."""

import difflib
import tomllib
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from autograder.dates import END_OF_DAY, parse_time
from labcheck import LabError


def _moment(value: object) -> datetime:
    if isinstance(value, str):
        return parse_time(value, default_time=END_OF_DAY)
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, END_OF_DAY)
    raise ValueError("write a date and time, such as 2026-10-21 23:59:00")


def _one_line(value: object) -> object:
    return " ".join(value.split()) if isinstance(value, str) else value


Moment = Annotated[datetime, BeforeValidator(_moment)]
Positive = Annotated[float, Field(gt=0, strict=True, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0, strict=True)]
Percent = Annotated[float, Field(ge=0, le=100, strict=True)]
_Amount = Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False)]
Line = Annotated[str, BeforeValidator(_one_line)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Lab(Table):
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")
    lms: str = "the course page"
    deadline: Moment
    time_zone: ZoneInfo
    term: Line = ""
    group_size: Count = 1  # the most students who may hand in together
    package: str | None = Field(default=None, pattern=r"^\w*$")  # with the lab's own tasks


class Late(Table):
    percent_per_day: Percent = 0
    max_percent: Percent = 100
    grace_minutes: float = Field(default=0, ge=0, le=1e6)
    trust_zip_times: bool = False


class Limits(Table):
    file_mb: Positive = 30
    unpacked_mb: Positive = 4000
    files: Count = 20_000
    zip_depth: Count = 3
    seconds: Positive = 600
    stall_seconds: Positive = 20
    memory_mb: Count = 3000
    processes: Count = 16


class QuestionText(Table):
    title: Line = Field(min_length=1)
    description: Line = ""


class Publish(Table):
    assignment: str = ""  # by default the pack's, or else the only notebook that can be it
    lessons: tuple[str, ...] | None = None  # by default, those of the pack's that are there
    files: tuple[str, ...] = ()  # in solutions/student/, besides its README and environment files


class Feedback(Table):
    zip_mb: Positive = 100


class Gradescope(Table):
    students_see: Literal["nothing", "self-check", "everything"] = "self-check"
    packages: tuple[Line, ...] = ()  # from conda-forge, besides the grader's own


class Settings(Table):
    lab: Lab
    points: dict[str, _Amount] = {}
    shares: dict[str, dict[str, _Amount]] = {}
    late: Late = Late()
    extensions: dict[str, Moment] = {}
    limits: Limits = Limits()
    questions: dict[str, QuestionText] = {}
    publish: Publish = Publish()
    feedback: Feedback = Feedback()
    gradescope: Gradescope = Gradescope()

    # A lab with settings of its own has a subclass, and may fill in these three.
    def mistakes(self) -> list[str]:
        """Values that are each valid, but cannot work together."""
        return []

    def particulars(self) -> list[str]:
        """A few words for the heading of the instructor's summary."""
        return []

    @classmethod
    def where_it_belongs(cls, key: str) -> str:
        """A sentence about a setting that is often put into the wrong table."""
        return ""


def read_tables(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except (OSError, UnicodeDecodeError) as error:
        raise LabError(f"{path} cannot be read as UTF-8 text: {error}") from None
    except tomllib.TOMLDecodeError as error:
        raise LabError(f"{path}: {error}{_offending_line(text, str(error))}") from None


def settings_from(tables: dict[str, Any], path: Path, model: type[Settings]) -> Settings:
    try:
        return model.model_validate(tables)
    except ValidationError as error:
        raise LabError(
            "\n".join(f"{path}: {_explain(one, model)}" for one in error.errors())
        ) from None


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    close = difflib.get_close_matches(typed.lower(), list(names), n=1)
    return "".join(f" Did you mean {name}?" for name in close)


def _offending_line(text: str, message: str) -> str:
    lines = enumerate(text.splitlines(), 1)
    return "".join(f"\n    {line}" for number, line in lines if f"line {number}," in message)


def _explain(error: Any, model: type[Settings]) -> str:
    *sections, last = map(str, error["loc"])
    key = ".".join([*sections, last])
    if error["type"] == "missing":
        return f"{key} is missing."
    if error["type"] != "extra_forbidden":
        return f"{key} = {error['input']!r}: {error['msg'].removeprefix('Value error, ')}."
    section: Any = model
    for name in sections:
        in_table = get_args(section)  # a table whose keys the instructor chooses
        section = in_table[1] if in_table else section.model_fields[name].annotation
    hint = model.where_it_belongs(last) or did_you_mean(last, section.model_fields)
    return f"{key} is not a setting.{hint}"
