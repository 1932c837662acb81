from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.core.calendar import Calendar
from autograder.core.settings import Late
from autograder.dates import parse_time

TAIPEI = Calendar(ZoneInfo("Asia/Taipei"), datetime(2026, 10, 21, 23, 59), {}, Late())


@pytest.mark.parametrize(
    "text",
    [
        "2026/10/21 9:40:00 PM GMT+8",
        "2026-10-21 06:40:00 -0700",
        "2026-10-21T13:40:00Z",
        "Wed Oct 21 2026 21:40:00 GMT+0800 (Taipei Standard Time)",
        "2026-10-21 21:40 CST",
        "115/10/21 21:40",
        "民國115年10月21日 21:40",
        "26/10/21 21:40",
        "21.10.26 21:40",
        "10/21/26 9:40 PM",
        "2026年 10月 21日(Wed) 21:40",
        "2026/10/21 晚上 9:40",
        "２０２６/１０/２１ ２１：４０",
        "2026. 10. 21. 오후 9:40",
        "Mittwoch, 21. Oktober 2026, 21:40 Uhr",
        "mercredi 21 octobre 2026, 21:40",
    ],
)
def test_one_moment_in_many_spellings(text):
    moment = TAIPEI.local(parse_time(text, near=TAIPEI.deadline()))
    assert moment.isoformat() == "2026-10-21T21:40:00+08:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10/11/2026 10:00", "day first or month first"),
        ("2026-10-21", "needs a year, month, day and time"),
        ("2026-10-21 21:40 IST", "time zone"),
        ("21 October, 21:40", "not a time"),
        ("yesterday", "not a time"),
    ],
)
def test_what_is_unsure_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text, near=TAIPEI.deadline())


@pytest.mark.parametrize(
    ("due", "handed_in", "days"),
    [("2026-10-24 23:59", "2026-10-25 23:30", 1), ("2026-03-28 23:59", "2026-03-30 00:30", 2)],
)
def test_days_are_counted_on_the_courses_clock(due, handed_in, days):
    berlin = Calendar(ZoneInfo("Europe/Berlin"), datetime.fromisoformat(due), {}, Late())
    assert berlin.late_days("", datetime.fromisoformat(handed_in)) == days
