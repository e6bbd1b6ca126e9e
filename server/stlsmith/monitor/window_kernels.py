"""The hot loops of functions over windows. Each is linear in its input, whatever the window.

Sums carry their rounding error along (Knuth's two-sum), and nothing that leaves a window is subtracted. So they do not
drift, and a huge value leaves no trace once it has passed. Indices are unsigned where numba would otherwise have to
allow for negative ones.
"""

from __future__ import annotations

import sys

import numpy as np
from numpy.typing import NDArray

from stlsmith.jit import kernel
from stlsmith.traces.time.clock import Floats, Ints

Indices = NDArray[np.uint32]
_ROUNDING = 2 * sys.float_info.epsilon
_SHORT = 1e9  # as in `traces.rounding`, a result within its rounding error of nine decimals is that number


@kernel
def locate(at: Ints, offset: int, keys: Ints, out: Indices) -> None:
    """The last key that is at most each of the rising `at + offset`, or the first key if none is.

    Four parts take turns and count steps instead of branching, since each search must wait for the one before it.
    """
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    count, total = np.uint64(len(at)), np.uint64(len(keys))
    share = (count + three) >> two
    cursors = np.zeros(4, np.uint64)
    for part in range(4):
        cursors[part] = max(np.searchsorted(keys, at[min(np.uint64(part) * share, count - one)] + offset) - 1, 0)
    for step in range(share):
        for part in range(4):
            place = min(np.uint64(part) * share + np.uint64(step), count - one)
            index, target = cursors[part], at[place] + offset
            if index + three < total and keys[index + three] > target:
                index += np.uint64(keys[index + one] <= target) + np.uint64(keys[index + two] <= target)
            else:
                while index + one < total and keys[index + one] <= target:
                    index += one
            cursors[part] = out[place] = index


@kernel
def extremes(values: Floats, firsts: Indices, lasts: Indices, sign: float, out: Floats) -> None:
    """The maximum (`sign` 1) or minimum of each `values[first : last + 1]`; both ends rise.

    Windows that share a pivot are the best up to it and the best after it.
    """
    one, place, count = np.uint64(1), np.uint64(0), np.uint64(len(out))
    before, after = np.empty(len(values)), np.empty(len(values))
    while place < count:
        base, pivot = np.uint64(firsts[place]), np.uint64(lasts[place])
        index, best = pivot + one, -np.inf
        while index > base:
            index -= one
            value = values[index] * sign
            best = value if value > best else best
            before[index - base] = best
        stop = place + one
        while stop < count and firsts[stop] <= pivot:
            stop += one
        end, best = np.uint64(lasts[stop - one]), -np.inf
        index, after[0] = pivot, best
        while index < end:
            index += one
            value = values[index] * sign
            best = value if value > best else best
            after[index - pivot] = best
        while place < stop:
            early, late = before[np.uint64(firsts[place]) - base], after[np.uint64(lasts[place]) - pivot]
            out[place] = (early if early > late else late) * sign
            place += one


@kernel
def areas(
    values: Floats, starts: Ints, firsts: Indices, lasts: Indices, stops: Ints, length: int, scale: float, out: Floats
) -> None:
    """The area under held values in each window of `length` up to a stop, times `scale`. The values are finite.

    Value i holds from `starts[i]`, and each window's first and last value is given.
    """
    one = np.uint64(1)
    tails = np.empty(len(values) + 1)
    base = pivot = reached = np.uint64(0)
    total = error = largest = 0.0
    for place in range(len(out)):
        first, last, stop = np.uint64(firsts[place]), np.uint64(lasts[place]), stops[place]
        if first >= pivot:
            base, pivot, reached = first, last, last
            index, total, error, largest = last, 0.0, 0.0, abs(values[first])
            tails[last - first] = 0.0
            while index > first + one:
                index -= one
                area = values[index] * (starts[index + one] - starts[index])
                more = total + area
                added = more - total
                total, error = more, error + ((total - (more - added)) + (area - added))
                tails[index - base] = total + error
                largest = abs(values[index]) if abs(values[index]) > largest else largest
            total = error = 0.0
        while reached < last:
            area = values[reached] * (starts[reached + one] - starts[reached])
            more = total + area
            added = more - total
            total, error = more, error + ((total - (more - added)) + (area - added))
            largest = abs(values[reached]) if abs(values[reached]) > largest else largest
            reached += one
        if first == last:
            area = values[last] * length
        else:
            ends = values[first] * (starts[first + one] - stop + length) + values[last] * (stop - starts[last])
            area = (tails[first + one - base] + total) + (ends + error)
        result = area * scale
        doubt = (largest * length * scale + abs(result)) * (_ROUNDING * _SHORT)
        short = np.rint(result * _SHORT)
        out[place] = short / _SHORT if abs(short - result * _SHORT) <= doubt < 1 else result


@kernel
def running_totals(additions: Floats, restarts: NDArray[np.bool_], seeds: Floats, out: Floats) -> None:
    """Sums that begin with the seed at each restart. They are NaN before the first, and from a NaN to the next."""
    total = error = np.nan
    for index in range(len(additions)):
        if restarts[index]:
            total, error = seeds[index], 0.0
        else:
            more = total + additions[index]
            added = more - total
            total, error = more, error + ((total - (more - added)) + (additions[index] - added))
        out[index] = total + error


@kernel
def running_extremes(values: Floats, restarts: NDArray[np.bool_], sign: float, out: Floats) -> None:
    """The maximum (`sign` 1) or minimum since the latest restart, with NaN as in `running_totals`."""
    best = np.nan
    for index in range(len(values)):
        value = values[index] * sign
        best = value if restarts[index] or value > best or value != value else best
        out[index] = best * sign
