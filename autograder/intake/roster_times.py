"""What a roster says about times. A cell that cannot be read is a problem of its own row alone."""

import re
import statistics
import unicodedata
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta

from autograder.core.roster import RosterTable, Timing
from autograder.dates import END_OF_DAY, NEAR, day_comes_first, has_clock, parse_time
from autograder.intake.columns import possible_times
from autograder.intake.lms.base import Lms, is_blank


class RosterTimes:
    def __init__(
        self,
        table: RosterTable,
        columns: dict[str, int],
        lms: Lms,
        deadline: datetime | None,
        is_settled: bool,
    ) -> None:
        """`is_settled` if a TA has said which column has the times, or that none has."""
        self.table, self.columns, self.lms, self.deadline = table, columns, lms, deadline
        self.unclear = [] if is_settled else possible_times(table, columns)
        used = [columns[kind] for kind in ("time", "due") if kind in columns]
        self._day_first = {p: day_comes_first(table.column(p)) for p in (*used, *self.unclear)}
        # Those without an override have the assignment's own date.
        dues = Counter(table.column(columns["due"]) if "due" in columns else ())
        statuses = table.column(columns["status"]) if {"status", "time"} <= columns.keys() else []
        dated = zip(statuses, table.column(columns.get("time", 0)), strict=False)
        self._usual_status = statistics.mode(
            [
                unicodedata.normalize("NFKC", one).split(" - ")[0]
                for one, time in dated
                if not is_blank(time)
            ]
            or [""]
        )
        self._usual_due = max(dues, key=lambda due: (dues[due], self._is_deadline(due)), default="")

    @property
    def warnings(self) -> list[str]:
        return [
            f'The column "{header}" of {self.table.name} has dates, and was not used. If they are '
            f'the hand-in times, grade again with --column time="{header}".'
            + ("" if "time" in self.columns else " If not, use --column time=none.")
            for header in (self.table.header[place] for place in self.unclear)
        ]

    def of(self, row: tuple[str, ...], cells: dict[str, str]) -> tuple[datetime | None, Timing]:
        problems: list[str] = []

        def read(text: str, place: int | None) -> datetime | None:
            try:
                return self._read(text, place)
            except ValueError as error:
                problems.append(str(error))
                return None

        handed_in = read(cells["time"], self.columns.get("time"))
        extension = read(self.lms.extension(cells), None)
        # A date of another calendar reads as one that is centuries away.
        is_far = (
            extension and self.deadline and abs(extension.date() - self.deadline.date()) > 6 * NEAR
        )
        is_unread = is_far or (
            handed_in and self.lms.is_unread(cells["status"], self._usual_status)
        )
        extension = None if is_far else extension
        due = read(cells["due"], self.columns.get("due"))
        is_override = cells["due"] != self._usual_due and not self._is_deadline(cells["due"])
        unclear = []
        for place in () if "time" in self.columns else self.unclear:
            with suppress(ValueError):
                if moment := self._read(row[place], place):
                    unclear.append((self.table.header[place], moment))
        return handed_in, Timing(
            problem="; ".join(problems),
            day_only=bool(handed_in) and not has_clock(cells["time"]),
            unclear=tuple(unclear),
            due=extension or due,
            is_extension=bool(extension or (due and is_override)),
            is_draft=self.lms.is_draft(cells),
            unread_status=cells["status"][:200] if is_unread else "",
        )

    def _read(self, text: str, place: int | None) -> datetime | None:
        if is_blank(text):
            return None
        if re.fullmatch(r"[45]\d{4}[.,]\d+", text):  # a spreadsheet's count of days
            seconds = round(float(text.replace(",", ".")) * 86_400)
            return datetime(1899, 12, 30) + timedelta(seconds=seconds)
        day_first = None if place is None else self._day_first[place]
        return parse_time(text, END_OF_DAY, day_first, self.deadline)

    def _is_deadline(self, text: str) -> bool:
        with suppress(ValueError):
            due = self._read(text, self.columns.get("due"))
            return bool(self.deadline and due == self.deadline.replace(tzinfo=None))
        return False
