"""Times and margins as people read them. Needs no numpy."""

from __future__ import annotations

import math
from decimal import Decimal


def time_text(time: float, unit: str | None, period: float = 1.0) -> str:
    """A moment, with as many decimals as the log's period has: "12.40 s", "step 3" or "time 5000"."""
    if unit != "s":
        return f"{'step' if unit else 'time'} {time:.12g}"
    unit, scale = ("s", 1) if time == 0 or time >= 0.01 else ("ms", 1e3) if time >= 1e-4 else ("µs", 1e6)
    own, usual = _decimals(time * scale), _decimals(period * scale)
    return f"{time * scale:.{min(max(own, usual if usual <= 3 else 0), 6)}f} {unit}"


def duration_text(duration: float, unit: str | None) -> str:
    if unit == "s":
        return time_text(float(f"{duration:.6g}"), unit)
    return f"{duration + 1:.12g} rows" if unit else f"{duration:.12g} (unit not stated)"


def margin_text(margin: float) -> str:
    """Empty where the margin says no more than the verdict."""
    return f"{margin:.4g}" if math.isfinite(margin) else ""


def _decimals(value: float) -> int:
    return max(-int(Decimal(f"{value:.12g}").as_tuple().exponent), 0)
