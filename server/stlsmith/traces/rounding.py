"""Removing the digits that binary floats add to decimal values."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from stlsmith.traces.time.clock import Floats

_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])
_SHORT_DECIMALS = 9


def as_doubles(values: NDArray) -> NDArray:
    """Single-precision 0.1 becomes 0.1, as it would in a CSV file, and not 0.10000000149."""
    if values.dtype != np.float32:
        return np.ascontiguousarray(values, np.float64)
    short = rounded(values.astype(np.float64), 7)
    return np.where(short.astype(np.float32) == values, short, values)


def snapped(values: Floats, size: Floats) -> Floats:
    """1.1 - 1.0 becomes 0.1: a value within one rounding error of `size` from a short decimal is that decimal."""
    short, error = np.round(values, _SHORT_DECIMALS), size * np.finfo(float).eps
    # A larger error could reach a short decimal by chance.
    return np.where((np.abs(short - values) <= error) & (error < 10.0**-_SHORT_DECIMALS), short, values)


def rounded(values: Floats, digits: int) -> Floats:
    """To significant digits, where a power of ten can do that exactly."""
    with np.errstate(all="ignore"):
        scale = _POWERS_OF_TEN[
            np.nan_to_num(np.clip(digits - 1 - np.floor(np.log10(np.abs(values))), 0, 22)).astype(int)
        ]
        return np.where((scale > 1) & (scale < 1e22), np.rint(values * scale) / scale, values)
