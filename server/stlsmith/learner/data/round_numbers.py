"""Numbers that an engineer would have written."""

from __future__ import annotations

import math
import sys
from decimal import Decimal


def round_between(low: float, high: float) -> float:
    """The roundest number in the middle half of a range."""
    margin = high / 4 - low / 4
    return roundest(low + margin, high - margin)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in a closed range, a final 5 counting as half a digit."""
    if low <= 0 <= high:
        return 0.0
    low, high = max(low, -sys.float_info.max), min(high, sys.float_info.max)
    middle = Decimal(low / 2 + high / 2)
    top = math.ceil(math.log10(max(abs(low), abs(high))))
    for exponent in range(top, top - 17, -1):
        for step in (Decimal(1).scaleb(exponent), Decimal(5).scaleb(exponent - 1)):
            nearest = float(round(middle / step) * step)
            if low <= nearest <= high:
                return nearest
    return float(low)
