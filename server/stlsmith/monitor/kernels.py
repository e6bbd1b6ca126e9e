"""The hot loops. Each is linear in its input, whatever the window.

One float carries both truth and margin: positive is true, negative is false and zero is unknown. Kleene's
`not`, `and` and `or` are then minus, minimum and maximum. A tie such as `3 >= 3` is kept off zero by `TINY`.
"""

from __future__ import annotations

import math
import sys

import numpy as np

from stlsmith.jit import kernel
from stlsmith.traces.time.clock import Floats, Ints

TINY = sys.float_info.min
TRUE, FALSE, UNKNOWN = math.inf, -math.inf, 0.0
ANY, ALL = 1.0, -1.0  # as a `sign`: take the maximum, or the minimum


@kernel
def margins(values: Floats, limit: float, sign: float, tie: float, out: Floats) -> bool:
    """How far each value is above (`sign` 1) or below (-1) the limit. Returns whether any is missing."""
    met_missing = False
    for row in range(len(values)):
        value = values[row]
        margin = (value - limit) * sign if value != limit else tie
        out[row] = margin if value == value else UNKNOWN
        met_missing |= value != value
    return met_missing


@kernel
def to_robustness(values: Floats) -> None:
    """Decode in place."""
    for row in range(len(values)):
        value = values[row]
        values[row] = np.nan if value == 0 else (0.0 if abs(value) == TINY else value)


@kernel
def ahead(values: Floats, width: int, sign: float, out: Floats) -> None:
    """The maximum (`ANY`) or minimum (`ALL`) of each `values[row : row + width]`, by van Herk's method."""
    count = len(values)
    for start in range(0, count, width):
        stop = min(start + width, count)
        best = -np.inf
        for row in range(stop - 1, start - 1, -1):
            value = values[row] * sign
            best = value if value > best else best
            out[row] = best * sign
        if stop == count:
            break
        best = -np.inf
        for row in range(start + 1, stop):
            value = values[min(row + width - 1, count - 1)] * sign
            best = value if value > best else best
            own = out[row] * sign
            out[row] = (best if best > own else own) * sign


@kernel
def until(hold: Floats, goal: Floats, beyond: float, out: Floats) -> None:
    """Unbounded `hold until goal`, given its value after the last element."""
    later = beyond
    for row in range(len(hold) - 1, -1, -1):
        later = hold[row] if hold[row] < later else later
        later = goal[row] if goal[row] > later else later
        out[row] = later


@kernel
def envelope(values: Floats, enter: Ints, enter_by: int, leave: Ints, leave_by: int, sign: float, keys: Ints) -> int:
    """The maximum or minimum of pieces that count from `enter + enter_by` until `leave + leave_by`, both rising.

    Writes the steps of the result over `keys` and `values`, and returns their number.

    The best piece stands until a better one enters or it leaves. Its successor comes from a queue of two stacks, which
    on noise branches far less than a monotonic queue: `heirs[n]` is the best of the last `n` pieces before `ranked`,
    and `rival` the best of those that entered since.
    """
    one, total = np.uint64(1), np.uint64(len(values))  # unsigned, so that numba need not allow for negative indices
    heirs = np.empty(len(values), np.uint64)
    count = best = rival = np.uint64(0)
    entered = ranked = one
    start, previous, rival_value = enter[0] + enter_by, np.nan, -np.inf
    while best < total:
        own, stop = values[best], leave[best] + leave_by
        while entered < total and enter[entered] + enter_by <= stop and values[entered] * sign <= own * sign:
            value = values[entered] * sign
            rival = entered if value >= rival_value else rival
            rival_value = value if value > rival_value else rival_value
            entered += one
        if entered < total and enter[entered] + enter_by <= stop:
            best, stop, rival_value = entered, enter[entered] + enter_by, -np.inf
            entered += one
        elif best + one < ranked:
            best = heirs[ranked - best - one]
            if rival_value > values[best] * sign:
                best, rival_value = rival, -np.inf
        else:
            first, piece, most = best + one, entered, -np.inf
            best = max(entered - one, first)
            while piece > first:
                piece -= one
                value = values[piece] * sign
                best = piece if value > most else best
                most = value if value > most else most
                heirs[entered - piece] = best
            ranked, rival_value = entered, -np.inf
        if start < stop and own != previous:
            keys[count], values[count], previous = start, own, own
            count += one
        start = stop
    return int(count)


@kernel
def combine(
    left_keys: Ints, left: Floats, flip: float, right_keys: Ints, right: Floats, sign: float, keys: Ints, out: Floats
) -> int:
    """The maximum or minimum of the step functions `left * flip` and `right`. Returns the number of its steps."""
    count = i = j = 0
    never, previous = 2**63 - 1, np.nan
    while i < len(left_keys) or j < len(right_keys):
        left_key = left_keys[i] if i < len(left_keys) else never
        right_key = right_keys[j] if j < len(right_keys) else never
        keys[count] = min(left_key, right_key)
        i += int(left_key <= right_key)
        j += int(right_key <= left_key)
        first, second = left[i - 1] * flip * sign, right[j - 1] * sign
        value = out[count] = (first if first > second else second) * sign
        count += int(value != previous)
        previous = value
    return count


@kernel
def sample(at: Ints, keys: Ints, values: Floats, out: Floats) -> None:
    """A step function's values at rising positions."""
    one, index, total = np.uint64(1), np.uint64(0), np.uint64(len(at))
    for step in range(len(keys) - 1):
        while index < total and at[index] < keys[step + 1]:
            out[index] = values[step]
            index += one
    out[index:] = values[-1]
