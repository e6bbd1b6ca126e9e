"""From a column of timestamps to a clock, forgiving the rounding of floats and nothing more."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.jit import kernel
from stlsmith.logic.tree import SECONDS_PER_UNIT
from stlsmith.traces.tables.fields import DAYS, Field, time_unit_of
from stlsmith.traces.tables.origin import Origin
from stlsmith.traces.time.clock import Clock, Floats, Ints
from stlsmith.traces.time.log_time import CALENDAR as CALENDAR
from stlsmith.traces.time.log_time import LogStart
from stlsmith.traces.time.packed import is_packed

UNSTATED = ""  # as a unit of `Stamps`: already found to be unknown, from more rows than these
_MOST_SECONDS = 1e11  # over 3,000 years, so a count past it is in a finer unit
SPREADSHEET_DAYS = range(30_000, 60_000)  # 1982 to 2064
_DAY_COUNTS = (SPREADSHEET_DAYS, range(724_000, 754_000), range(2_445_000, 2_475_000))  # then MATLAB's, and Julian days
_LOGGING_PERIODS = (1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600)  # in seconds
_FIRST_ROWS = 1000  # enough for a guess that all rows then confirm
_CACHED_ROWS = 1 << 15  # as many as stay in the processor's cache


class Stamps(NamedTuple):
    """A time column as it was written: int64 or floats that never decrease, and their stated unit."""

    values: NDArray
    unit: str | None
    # CALENDAR for dates; the first date, if it has several readings; or the period of a clock that has no date.
    counts_from: str | int | None = None

    @property
    def is_fine_epoch(self) -> bool:
        return bool(abs(self.values[0]) >= _MOST_SECONDS)

    def known_unit(self) -> str | None:
        """The stated unit, else seconds, unless the numbers are huge, packed, or whole with steps over 1."""
        if self.unit is not None:
            return self.unit or None
        if self.is_fine_epoch or is_packed(self.values):
            return None
        parts = (self.values[:_FIRST_ROWS], self.values) if self.values.dtype.kind == "f" else ()
        if not all(np.array_equal(part, np.rint(part)) for part in parts):
            return "s"
        steps = np.diff(self.values)
        return None if np.count_nonzero(steps > 1) > np.count_nonzero(steps == 1) else "s"


def stamps_of_numbers(values: NDArray, field: Field, origin: Origin) -> Stamps:
    """A column of plain numbers, in the field's unit."""
    unit = field.unit and time_unit_of(field.unit)
    if unit == DAYS:
        seconds = np.where(np.abs(values) < 1e9, values.astype(np.float64), np.nan) * 86_400
        # A spreadsheet's days are exact to no more than a millisecond.
        return Stamps(seconds.round(3) if values[0] > SPREADSHEET_DAYS.start else seconds, "s")
    if unit and unit not in SECONDS_PER_UNIT:
        raise InputError(
            f"{origin.name}, column '{field.name}': '{unit}' is not a unit of time. State one of "
            'ns, us, ms, s, min, h or days, with --time-unit UNIT or `trace "…" time COLUMN [UNIT]`.'
        )
    if not unit and _are_day_numbers(values[:20]):
        raise InputError(
            f"{origin.cell(0, field.name)}: {values[0]} looks like a spreadsheet's count of days. State the unit, days "
            'or s, with --time-unit UNIT or `trace "…" time COLUMN [UNIT]`.'
        )
    kind = np.int64 if values.dtype.kind != "f" else np.float32 if values.dtype == np.float32 else np.float64
    return Stamps(values.astype(kind, copy=False), unit or None)


def make_clock(stamps: Stamps, step_range: tuple[float, float] | None = None) -> Clock:
    """`step_range` is the shortest and the longest step, for a caller that has already measured them."""
    values = stamps.values
    shortest, longest = step_range or measure_steps(values)
    # In an even column the first rows tell the unit as well as all of them.
    unit = (Stamps(values[:_FIRST_ROWS], stamps.unit) if longest - shortest < shortest * 1e-6 else stamps).known_unit()
    if values.dtype.kind == "f":
        ticks, tick, noise = _float_ticks(values, shortest, longest)
    elif shortest == longest > 0:
        ticks, tick, noise = None, Fraction(int(shortest)), 0.0
    else:
        ticks, tick, noise = values - values[0], Fraction(1), 0.0
    if ticks is not None:
        common = _common_divisor(ticks)
        ticks, tick = (ticks // common if common > 1 else ticks), tick * common
        if ticks[-1] == len(ticks) - 1 and np.all(np.diff(ticks) == 1):
            ticks = None
    spread = float(longest / shortest) if shortest > 0 else math.inf
    length = tick * SECONDS_PER_UNIT[unit or "s"]
    first = values[0].item() if values.dtype.kind == "i" else float(str(values[0]))  # a float32 as it was written
    start = LogStart(first, unit, stamps.counts_from)
    return Clock(len(values), length, "s" if unit else None, ticks, float(noise / tick), spread, start=start)


def measure_steps(values: NDArray) -> tuple[float, float]:
    """The shortest and the longest step; the shortest is negative if time runs backwards or is NaN."""
    room, earlier, later = np.empty(min(len(values), _CACHED_ROWS), values.dtype), values[:-1], values[1:]
    parts = (slice(row, row + _CACHED_ROWS) for row in range(0, len(later), _CACHED_ROWS))
    with np.errstate(over="ignore", invalid="ignore"):
        blocks = (np.subtract(later[part], earlier[part], out=room[: len(later[part])]) for part in parts)
        ends = np.array([(steps.min(), steps.max()) for steps in blocks] or [(0, 0)])
    return (ends.min() if ends.min() >= 0 else -1), ends.max()


def _are_day_numbers(values: NDArray) -> bool:
    """Dates whose steps are round as seconds, and are not round as they stand."""
    if len(values) < 2 or not any(days.start < values[0] < days.stop for days in _DAY_COUNTS):
        return False
    if not np.isfinite(values).all():
        return False
    decimals = next((count for count in range(9) if np.array_equal(values, values.round(count))), 9)
    steps = np.diff(values)
    tenths = steps * 864_000
    if decimals > 6 and np.all(np.abs(tenths - tenths.round()) < 0.01):
        return True
    # Saved as it is shown, a date has about five decimals, and that rounding makes its steps differ.
    rounding, elapsed = 10.0**-decimals, np.arange(len(values)) / 86_400
    is_uneven = decimals >= 3 and np.ptp(steps) > rounding / 2
    return bool(is_uneven) and any(np.ptp(values - period * elapsed) < 1.01 * rounding for period in _LOGGING_PERIODS)


def _float_ticks(values: NDArray, shortest: float, longest: float) -> tuple[Ints | None, Fraction, float]:
    """Ticks (None if even), their length, and the rounding noise that was forgiven."""
    size = max(abs(values[0]), abs(values[-1]))
    duration = float(values[-1]) - float(values[0])
    if duration == math.inf:
        raise InputError(f"The times run from {values[0]:g} to {values[-1]:g}, which is too long to be a log's time.")
    if duration == 0:
        return np.zeros(len(values), np.int64), Fraction(1), 0.0
    noise = max(2 * float(np.spacing(size)), duration * 1e-12)
    steps = len(values) - 1
    if longest - shortest <= 2 * noise < shortest / 10:
        return None, _shortest_decimal(duration / steps, noise / steps), noise
    single_noise = 2 * float(np.spacing(np.float32(min(size, 1e38))))
    if longest - shortest <= 2 * single_noise < shortest / 1000 and _is_even_in_single(values, single_noise, noise):
        return None, _shortest_decimal(duration / steps, single_noise / steps), single_noise

    ticks = np.empty(len(values), np.int64)
    if period := _hidden_period(np.subtract(values[:_FIRST_ROWS], values[0], dtype=np.float64), noise):
        periods = round(duration / period)
        if _round_to_ticks(values, duration / periods, noise, ticks):
            return ticks, _shortest_decimal(duration / periods, noise / periods), noise
    tick = Fraction(10) ** math.ceil(math.log10(noise))
    _round_to_ticks(values, float(tick), math.inf, ticks)
    return ticks, tick, 0.0


@kernel
def _round_to_ticks(values: NDArray, tick: float, tolerance: float, ticks: Ints) -> bool:
    """Fills in the nearest tick to each time. Gives up, with False, at a time that is further than `tolerance` away."""
    first = np.float64(values[0])
    for start in range(0, len(values), _FIRST_ROWS):
        part, rounded, strays = values[start : start + _FIRST_ROWS], ticks[start:], 0
        for row in range(len(part)):  # with no branch, nor a `/` that could raise, it compiles to vector instructions
            elapsed = np.float64(part[row]) - first
            rounded[row] = nearest = np.rint(np.divide(elapsed, tick))
            strays += int(abs(elapsed - nearest * tick) > tolerance)
        if strays:
            return False
    return True


def _is_even_in_single(values: NDArray, single_noise: float, noise: float) -> bool:
    """Oscilloscopes print single-precision times. That blurs most steps, where a late sample moves only two."""
    grid = np.linspace(values[0], values[-1], len(values))
    errors = np.abs(values - grid)
    changes = np.abs(np.diff(values, 2))
    return bool(len(values) > 20 and errors.max() <= single_noise and np.mean(changes > 2 * noise) > 0.25)


def _hidden_period(elapsed: Floats, noise: float) -> float | None:
    """A period that divides the first steps, as in a 60 Hz log with dropped frames, which no decimal tick does."""
    steps = np.diff(elapsed)
    steps = steps[steps > 2 * noise]
    if not len(steps):
        return None
    period = float(steps.min())
    while period > 100 * noise:
        multiples = steps / period
        misfits = np.abs(multiples - np.rint(multiples)) * period > noise * (1 + multiples)
        if not misfits.any():
            # The whole sample pins the period down far better than its shortest step.
            return float(steps.sum() / np.rint(multiples).sum())
        period /= max(2, Fraction(multiples[misfits][0]).limit_denominator(1000).denominator)
    return None


def _shortest_decimal(value: float, tolerance: float) -> Fraction:
    texts = (f"{value:.{digits}e}" for digits in range(17))
    return Fraction(next(text for text in texts if abs(float(text) - value) <= tolerance))


def _common_divisor(ticks: Ints) -> int:
    common = int(np.gcd.reduce(ticks[:_FIRST_ROWS]))
    if common != 1 and (common == 0 or np.any(ticks // common * common != ticks)):
        common = int(np.gcd.reduce(ticks))
    return max(common, 1)
