"""Read dates as people and LMSs write them, and refuse the ones that could mean two moments."""

import functools
import re
import unicodedata
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

NEAR = timedelta(days=60)  # what lies further from a deadline is hardly about it
END_OF_DAY = time(23, 59)
_EXAMPLE = "2026-10-21 23:59"
_MOST_CHARACTERS = 100
_IN_FIGURES = re.compile(r"(?<![\d:])(\d{1,4})[/.-] ?(\d\d?)[/.-] ?(\d{1,4})(?![\d:])")
_CLOCK = re.compile(r"(?i)\d[:h時时点點]\s*\d|\d\s*[ap]\.?m|\dT\d|^\d{5}[.,]\d")
_ZONE_NAME = re.compile(r"\d\s+(?:[AP]M\s+)?(?![AP]M$|UTC$|GMT$)([A-Z]{2,5})$")
_zones = functools.cache(available_timezones)


def parse_time(
    text: str,
    default_time: time | None = None,
    day_first: bool | None = None,
    near: datetime | None = None,
) -> datetime:
    """Raises ValueError, with the cause, unless `text` names exactly one moment.

    `near` is the deadline, on the course's clock. It rules out a reading that is months away.
    """
    cleaned, zone = _cleaned(text[:_MOST_CHARACTERS]), ""
    before, _, last = cleaned.rpartition(" ")
    if re.fullmatch(r"[A-Z][a-z]+/[\w/+-]+", last) and last in _zones():  # as nbgrader writes it
        return parse_time(before, default_time, day_first, near).replace(tzinfo=ZoneInfo(last))
    if named := _ZONE_NAME.search(cleaned):
        cleaned, zone = cleaned[: named.start(1)].strip(), named[1]
    readings = {one for order in _orders(cleaned, day_first) if (one := _read(cleaned, order))}
    if not readings or len(text) > _MOST_CHARACTERS:
        raise ValueError(f"{text[:_MOST_CHARACTERS]!r} is not a time; write it as {_EXAMPLE}")
    if near and len(readings) > 1:
        readings = {one for one in readings if abs(one[0].date() - near.date()) <= NEAR} or readings
    if len(readings) > 1:
        raise ValueError(f"{text!r} could be day first or month first; write it as {_EXAMPLE}")
    ((moment, has_clock),) = readings
    if not has_clock:
        if not default_time:
            raise ValueError(f"{text!r} needs a year, month, day and time, as in {_EXAMPLE}")
        moment = datetime.combine(moment.date(), default_time)
    # CST is Taipei's name for its time, and Chicago's.
    if zone and not (near and moment.replace(tzinfo=near.tzinfo).tzname() == zone):
        raise ValueError(f"the time zone in {text!r} is unclear; write it as +08:00")
    return moment


def has_clock(text: str) -> bool:
    return bool(_CLOCK.search(unicodedata.normalize("NFKC", text)))


def looks_like_a_date(text: str) -> bool:
    """A quick look, which reads nothing."""
    if len(text) > _MOST_CHARACTERS:
        return False
    has_year = re.search(r"(?<![\w@])20\d\d(?![\dA-Za-z@])", text)
    has_day = re.search(r"(?<!\d)\d\d?(?!\d)", text) and re.search(r"[^\W\d]{3}|[月월]", text)
    return bool(_IN_FIGURES.search(text) or (has_year and has_day))


def day_comes_first(texts: list[str]) -> bool | None:
    """What a column's unambiguous dates, such as 21/10/2026, say about its other ones."""
    dates = [found for text in texts if (found := _IN_FIGURES.search(text)) and len(found[1]) < 3]
    votes = {int(one[1]) > 12 for one in dates if max(int(one[1]), int(one[2])) > 12}
    return votes.pop() if len(votes) == 1 else None


def _cleaned(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"\([^()\d]*\)", " ", text)  # a weekday, or the name of a zone beside its offset
    # Taiwan counts its years from 1912.
    text = re.sub(
        r"^\s*(?:民國\s*)?(1\d\d)(?=\s*[/.年-])", lambda year: str(int(year[1]) + 1911), text
    )
    return " ".join(text.split())


def _orders(text: str, day_first: bool | None) -> list[str]:
    figures = _IN_FIGURES.search(text)
    if re.match(r"\d{4}", figures[0] if figures else text):
        return ["YMD"]
    if not figures:
        return ["MDY"]  # the month has a name, so it cannot be mistaken
    orders = ["DMY", "MDY"] if day_first is None else ["DMY" if day_first else "MDY"]
    return [*orders, "YMD"] if len(figures[3]) < 4 else orders


@functools.lru_cache(4_096)
def _read(text: str, order: str) -> tuple[datetime, bool] | None:
    """The moment, and whether the text had a time of day."""
    with suppress(ValueError):
        return datetime.fromisoformat(text), has_clock(text)
    with suppress(ValueError, OverflowError):
        found = _parser(order).get_date_data(text)
        if found.date_obj:
            return datetime.fromisoformat(found.date_obj.isoformat()), found.period == "time"
    return None


@functools.cache
def _parser(order: str) -> Any:
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "RETURN_TIME_AS_PERIOD": True, "DATE_ORDER": order}
    return DateDataParser(settings=settings | {"PARSERS": ["absolute-time"]})
