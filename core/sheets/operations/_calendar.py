"""Stepping through days, weeks, months, quarters and years."""

from dataclasses import dataclass
from datetime import date, timedelta

from core.sheets.language import Grain, month_index, month_start
from core.sheets.meaning import Timeline

GRAINS: tuple[Grain, ...] = ("day", "week", "month", "quarter", "year")
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Calendar:
    grain: Grain
    opening: int = 1
    """The month in which years start."""
    yearless: bool = False

    def start(self, day: date, later: int = 0) -> date:
        """Of the period that holds `day`, or of one so many `later`."""
        if self.grain not in _MONTHS:
            weekly = self.grain == "week"
            return day + timedelta(later * (7 if weekly else 1) - day.weekday() * weekly)
        size, index = _MONTHS[self.grain], month_index(day)
        return month_start(index - (index - self.opening + 1) % size + later * size)

    @property
    def sql(self) -> str:
        """The same as `start`, with {} for the day."""
        shift = f"INTERVAL {self.opening - 1 if self.grain in _MONTHS else 0} MONTH"
        return f"date_trunc('{self.grain}', {{}} - {shift}) + {shift}"

    def name(self, start: date) -> str:
        if self.opening != 1 and self.grain in ("quarter", "year"):
            year, month = divmod(month_index(start) + 13 - self.opening, 12)
            return f"FY{year}" + (f"-Q{month // 3 + 1}" if self.grain == "quarter" else "")
        name = Timeline("", self.grain).name(start)
        return name.removesuffix(f" {start.year}") if self.yearless else name
