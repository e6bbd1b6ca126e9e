"""What the raw numbers of a control unit stand for: a scaled quantity, a mode, or "no value"."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

_NO_VALUE = re.compile(
    r"(?i)(?<![a-z])(?<!no[ _])(sna|n/?a|not[ _]?(available|valid)|unavailable|invalid|error|fault|fail(ure|ed)?"
    r"|init\w*|reserved|undefined|unknown|fehler|ung(ü|ue)ltig|nicht[ _]verf\w+)(?![a-z])"
)
_NO_UNIT = ("", "-", "--", "none", "n/a", "na", "enum", "bit", "bool", "boolean", "unitless")
_BITS_OF_A_STATE = 3
_MOST_EXACT = 2**53


def unit_or_none(unit: str | None) -> str | None:
    unit = (unit or "").strip()
    return None if unit.lower() in _NO_UNIT else unit


def scaled(raw: NDArray, factor: float, offset: float) -> NDArray:
    """In whole numbers where it can be, so that 403 × 0.1 − 40 sits on a limit of 0.3 and not just past it."""
    with np.errstate(invalid="ignore", over="ignore"):
        values = raw.astype(np.float64)
        if math.isfinite(factor + offset):
            step, start = Fraction(str(factor)), Fraction(str(offset))
            if (common := math.lcm(step.denominator, start.denominator)) < _MOST_EXACT:
                return (values * float(step * common) + float(start * common)) / common
        return values * factor + offset


def means_no_value(word: str) -> bool:
    return bool(_NO_VALUE.search(word))


def are_modes(words: Collection[str], bits: int, has_unit: bool, is_scaled: bool) -> bool:
    """Whether a value table lists a signal's states, or only marks special values of a quantity."""
    if not words or is_scaled:
        return False
    return bits <= _BITS_OF_A_STATE or sum(not means_no_value(word) for word in words) > (2 if has_unit else 0)
