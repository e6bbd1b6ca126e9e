"""The hot loops. Each is linear in its input, whatever the window.

One float carries both truth and margin: positive is true, negative is false and zero is unknown. Kleene's
`not`, `and` and `or` are then minus, minimum and maximum. A tie such as `3 >= 3` is kept off zero by `TINY`.
"""

from __future__ import annotations

import math
import sys

import numpy as np

from stlsmith.jit import kernel, or_when_short
from stlsmith.traces.time.clock import Floats, Ints

TINY = sys.float_info.min
TRUE, FALSE, UNKNOWN = math.inf, -math.inf, 0.0
ANY, ALL = 1.0, -1.0  # as a `sign`: take the maximum, or the minimum


def _short_margins(out: Floats, values: Floats | None, limit: float, sign: float, tie: float) -> bool:
    values = out if values is None else values
    is_tie, is_missing = values == limit, np.isnan(values)
    with np.errstate(all="ignore"):
        np.subtract(values, limit, out=out)
    out *= sign
    out[is_tie], out[is_missing] = tie, UNKNOWN
    return bool(is_missing.any())


@or_when_short(_short_margins)
@kernel
def margins(out: Floats, values: Floats | None, limit: float, sign: float, tie: float) -> bool:
    """How far each value is above (`sign` 1) or below (-1) the limit. Returns whether any is missing.

    With no `values` it works in place, as one array under two names would not compile to vector instructions.
    """
    met_missing = False
    for row in range(len(out)):
        value = out[row] if values is None else values[row]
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


def _short_ahead(values: Floats, width: int, sign: float, out: Floats) -> None:
    """Each pass doubles the rows that a value covers."""
    best, covered, width = np.fmax(values * sign, -np.inf), 1, min(width, len(values))
    while covered < width:
        step = min(covered, width - covered)
        best[:-step] = np.maximum(best[:-step], best[step:])
        covered += step
    np.multiply(best, sign, out=out)


@or_when_short(_short_ahead)
@kernel
def ahead(values: Floats, width: int, sign: float, out: Floats) -> None:
    """The maximum (`ANY`) or minimum (`ALL`) of each `values[row : row + width]`, by van Herk's method."""
    one, count, start = np.uint64(1), np.uint64(len(values)), np.uint64(0)
    heads = np.empty(min(width, len(values)) + 1)
    heads[0] = -np.inf
    while start < count:
        size, early, late = min(np.uint64(width), count - start), -np.inf, -np.inf
        last = start + size - one
        if last + one == count:  # nothing follows, as in any window with no upper bound
            for step in range(size):
                value = values[last - np.uint64(step)] * sign
                early = value if value > early else early
                out[last - np.uint64(step)] = early * sign
            break
        for step in range(size):
            value = values[last - np.uint64(step)] * sign
            out[last - np.uint64(step)] = early = value if value > early else early
            value = values[min(last + one + np.uint64(step), count - one)] * sign
            heads[np.uint64(step) + one] = late = value if value > late else late
        for step in range(size):
            early, late = out[start + np.uint64(step)], heads[step]
            out[start + np.uint64(step)] = (early if early > late else late) * sign
        start += size


@kernel
def records(values: Floats, best: float, sign: float, places: Ints) -> int:
    """Where each new maximum (`ANY`) or minimum (`ALL`) beyond `best` is reached. Returns their number."""
    count, best = 0, best * sign
    for index in range(len(values)):
        if values[index] * sign > best:
            places[count], best = index, values[index] * sign
            count += 1
    return count


@kernel
def truths(values: Floats, out: Floats) -> None:
    """Decode as 1, 0 and NaN."""
    for row in range(len(values)):
        out[row] = 1.0 if values[row] > 0 else (0.0 if values[row] < 0 else np.nan)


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
    one, count, i, j = np.uint64(1), np.uint64(0), np.uint64(0), np.uint64(0)
    lefts, rights = np.uint64(len(left_keys)), np.uint64(len(right_keys))
    never, previous, first, second = 2**63 - 1, np.nan, np.nan, np.nan
    left_key, right_key = left_keys[0], right_keys[0]
    while min(left_key, right_key) < never:
        keys[count] = key = min(left_key, right_key)
        if left_key == key:
            first, i = left[i] * flip * sign, i + one
            left_key = left_keys[i] if i < lefts else never
        if right_key == key:
            second, j = right[j] * sign, j + one
            right_key = right_keys[j] if j < rights else never
        value = out[count] = (first if first > second else second) * sign
        count += np.uint64(value != previous)
        previous = value
    return int(count)


@kernel
def sample(at: Ints, keys: Ints, values: Floats, out: Floats) -> None:
    """A step function's values at rising positions."""
    one, index, total = np.uint64(1), np.uint64(0), np.uint64(len(at))
    for step in range(len(keys) - 1):
        while index < total and at[index] < keys[step + 1]:
            out[index] = values[step]
            index += one
    out[index:] = values[-1]
