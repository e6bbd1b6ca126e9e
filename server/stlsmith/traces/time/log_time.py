"""A moment as the log's own time column has it, so that it can be found in the file. Needs no numpy."""

from __future__ import annotations

from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from stlsmith.logic.tree import SECONDS_PER_UNIT

CALENDAR = "1970"
_HOUR_IN_NS = 3600 * 10**9


class LogStart(NamedTuple):
    """The time of a log's first row, with the `unit` and `counts_from` of its `Stamps`."""

    first: int | float = 0
    unit: str | None = None
    counts_from: str | int | None = None

    def text(self, elapsed: float | None) -> str | None:
        """Such as "112.5 s" or "2024-03-01 10:00:12.5". None where the log's clock starts at zero anyway."""
        if elapsed is None or not (self.first or self.counts_from):
            return None
        size = SECONDS_PER_UNIT[self.unit or "s"]
        unit = Decimal(size.numerator) / size.denominator
        own = Decimal(str(self.first)) + Decimal(f"{elapsed:.12g}") / unit
        if self.counts_from is None or abs(own * unit) > 10**10:
            if self.unit == "ns":  # which is also how spelled durations are held
                return f"{_plain(own * unit)} s"
            return f"{_plain(own) if isinstance(self.first, int) else f'{float(own):.15g}'} {self.unit or ''}".rstrip()
        moment = datetime(1970, 1, 1) + timedelta(microseconds=round(own * unit * 10**6))
        # A date that has several readings is left out.
        layout = {CALENDAR: "%Y-%m-%d %H:%M:%S", _HOUR_IN_NS: "%M:%S"}.get(self.counts_from, "%H:%M:%S")
        return moment.strftime(f"{layout}.%f").rstrip("0").rstrip(".")


def _plain(number: Decimal) -> str:
    return f"{number.normalize():f}"
