"""When work is due, and what lateness costs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from autograder.core.settings import Late
from autograder.dates import NEAR
from labcheck.ids import KnownIds, StudentId


@dataclass(frozen=True)
class Calendar:
    zone: ZoneInfo
    due: datetime
    extensions: dict[str, datetime]
    late: Late

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone) if moment.tzinfo else moment.replace(tzinfo=self.zone)

    def for_class(self, student_ids: Iterable[str]) -> Self:
        """With each extension under the id as the class spells it, where only one can be meant."""
        known, extensions = KnownIds(student_ids), dict[str, datetime]()
        for typed in sorted(self.extensions, key=lambda key: self.local(self.extensions[key])):
            extensions[known.meant_by(typed) or typed] = self.extensions[typed]
        return replace(self, extensions=extensions)

    def deadline(self, student_id: str = "") -> datetime:
        """The latest that applies, so that an extension never makes anyone later."""
        wanted = StudentId(student_id).key
        own = [end for key, end in self.extensions.items() if StudentId(key).key == wanted]
        return max(map(self.local, [self.due, *own]), key=datetime.timestamp)

    def extended(self, extensions: dict[str, datetime]) -> Self:
        """With these too. Of two for one student, the later stays."""
        both = sorted(
            [*self.extensions.items(), *extensions.items()], key=lambda one: self.local(one[1])
        )
        return replace(self, extensions=dict(both))

    def is_far_from(self, due: datetime) -> bool:
        """Whether that deadline is rather another term's than a postponement of this one."""
        return abs(self.deadline() - due) > NEAR

    def is_near(self, student_id: str, moment: datetime) -> bool:
        """Whether work for this lab can have been handed in then."""
        earliest, latest = self.deadline() - NEAR, self.deadline(student_id) + NEAR
        return earliest.date() <= moment.date() <= latest.date()

    def early_extensions(self) -> list[str]:
        """Those that end before the deadline. They count for nothing."""
        due = self.local(self.due).timestamp()
        return [key for key, end in self.extensions.items() if self.local(end).timestamp() < due]

    def late_days(self, student_id: str, submitted_at: datetime) -> int:
        # An LMS shows 23:59:40 as 23:59, so seconds do not count.
        handed_in = self.local(submitted_at).replace(second=0, microsecond=0)
        due = self.deadline(student_id)
        if handed_in.timestamp() - due.timestamp() <= 60 * self.late.grace_minutes:
            return 0
        # On the course's clock, where the day that the clocks change is one day too.
        overdue = handed_in.replace(tzinfo=None) - due.replace(tzinfo=None)
        return max(1, math.ceil(overdue / timedelta(days=1)))

    def late_percent(self, student_id: str, submitted_at: datetime) -> float:
        days = self.late_days(student_id, submitted_at)
        return min(self.late.max_percent, days * self.late.percent_per_day)
