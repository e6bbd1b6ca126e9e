"""Numbers that only look like amounts of time, such as 20240131 and 105959."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

_FIRST_ROWS = 200  # an honest clock gives itself away within so many


def is_packed(values: NDArray) -> bool:
    first = values[:_FIRST_ROWS]
    if not np.isfinite(values[[0, -1]]).all():
        return False
    if are_packed_dates(first):
        return are_packed_dates(values)
    scale = 1000 if first[0] >= 1e6 else 1  # hhmmss, or that and milliseconds
    if first[0] // (100 * scale) == values[-1] // (100 * scale):
        return False  # until a full minute passes, reading hhmmss as seconds is right
    spaced = values[:: len(values) // _FIRST_ROWS + 1]
    return _fit_a_day(spaced / scale) and _are_times_of_day(values / scale)


def are_packed_dates(values: NDArray) -> bool:
    """yymmdd, or yyyymmdd with any of hh, mm, ss and milliseconds after it."""
    if not 1e5 <= values[0] < 1e17 or (digits := len(str(int(values[0])))) not in (6, 8, 10, 12, 14, 17):
        return False
    if digits < 12 and np.any(values % 1) or digits == 10 and np.any(values % 100 > 23):
        return False
    days = values // 10 ** max(digits - 8, 0)
    years, months = days // 10_000, days // 100 % 100
    is_year = (years <= 99) if digits == 6 else (years >= (2000 if digits == 10 else 1900)) & (years < 2100)
    return bool(np.all(is_year & (months >= 1) & (months <= 12) & (days % 100 >= 1) & (days % 100 <= 31)))


def _fit_a_day(values: NDArray) -> bool:
    return bool(np.all((values >= 0) & (values < 240_000)) and np.all((values % 100 < 60) & (values % 10_000 < 6000)))


def _are_times_of_day(values: NDArray) -> bool:
    """Whether the steps are more even as hhmmss than as they stand."""
    if not _fit_a_day(values):
        return False
    hours, minutes, seconds = values // 10_000, values // 100 % 100, values % 100
    steps, unpacked = np.diff(values), np.diff(hours * 3600 + minutes * 60 + seconds)
    steps, unpacked = steps[steps > 0], unpacked[steps > 0]
    if not np.any(steps - unpacked > 1):
        return False
    spread, unpacked_spread = steps.max() / steps.min(), unpacked.max() / max(unpacked.min(), 1e-9)
    if values[0] >= 10_000:
        return bool(unpacked_spread <= spread)
    return bool(unpacked_spread <= 2 < spread and unpacked.max() <= 10)
