"""Read dates as people and LMSs write them, and refuse the ones that could mean two days."""

import re
import warnings
from datetime import datetime, time

from dateutil import parser

_GERMAN_MONTHS = {
    "jan(uar)?|jänner": "Jan",
    "februar": "Feb",
    "märz?|mrz": "Mar",
    "mai": "May",
    "juni": "Jun",
    "juli": "Jul",
    "okt(ober)?": "Oct",
    "dez(ember)?": "Dec",
}


def parse_time(
    text: str, default_time: time | None = None, day_first: bool | None = None
) -> datetime:
    """Raises ValueError, with the cause, unless `text` names exactly one moment."""
    cleaned = _without_german(_without_chinese(text.strip()))
    year_first = bool(re.match(r"\d{4}", cleaned))
    orders = [False] if year_first else [False, True] if day_first is None else [day_first]
    # A part that the text leaves out shows up as a difference between the two defaults.
    defaults = [datetime(2001, 1, 1, 0), datetime(2002, 3, 3, 1)]
    if default_time:
        defaults = [default.replace(hour=default_time.hour) for default in defaults]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            readings = [
                [parser.parse(cleaned, default=default, dayfirst=order) for default in defaults]
                for order in orders
            ]
    except parser.UnknownTimezoneWarning:
        raise ValueError(f"the time zone in {text!r} is unclear; write it as +08:00") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time; write it as 2026-10-21 23:59") from None
    moment = readings[0][0]
    if moment != readings[0][1]:
        raise ValueError(f"{text!r} needs a year, month, day and time, as in 2026-10-21 23:59")
    if moment != readings[-1][0]:
        raise ValueError(
            f"{text!r} could be day first or month first; write it as 2026-10-21 23:59"
        )
    if default_time and not re.search(r"\d:\d|\d\s*[ap]\.?m", cleaned, re.IGNORECASE):
        return datetime.combine(moment.date(), default_time)
    return moment


def day_comes_first(texts: list[str]) -> bool | None:
    """What a column's unambiguous dates, such as 21/10/2026, say about its other ones."""
    matches = [re.match(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d", text) for text in texts]
    votes = {int(m[1]) > 12 for m in matches if m and max(int(m[1]), int(m[2])) > 12}
    return votes.pop() if len(votes) == 1 else None


def _without_chinese(text: str) -> str:
    """Excel and Moodle in Chinese write 2026年10月21日(週三) 下午 11:59."""
    text = re.sub(r"(\d{4})\s*年\s*(\d+)\s*月\s*(\d+)\s*日", r"\1-\2-\3 ", text)
    text = re.sub(
        r"[(（]?(?:星期|週|周)[一二三四五六日天][)）]?|[(（][一二三四五六日][)）]", " ", text
    )
    for word, half in (("上午", "AM"), ("下午", "PM")):
        text = re.sub(rf"{word}\s*([\d:]+)", rf" \1 {half}", text)
    return text


def _without_german(text: str) -> str:
    """Moodle in German writes Mittwoch, 21. Oktober 2026, 21:40."""
    text = re.sub(r"\b((Mon|Diens|Donners|Frei|Sams|Sonn)tag|Mittwoch|Uhr)\b,?", " ", text)
    for german, english in _GERMAN_MONTHS.items():
        text = re.sub(rf"\b({german})\b", english, text, flags=re.IGNORECASE)
    return re.sub(r"(?<=\d)\.\s*(?=[A-Z][a-z]{2})", " ", text).strip()
