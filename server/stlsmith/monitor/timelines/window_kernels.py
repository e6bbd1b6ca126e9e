"""The hot loops of functions over windows. Each is linear in its input, whatever the window.

Sums carry their rounding error along (Dekker's two-sum), and nothing that leaves a window is subtracted. So they do not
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
GROUP = 256
_ROUNDING = 4 * sys.float_info.epsilon
_SHORT = 1e9  # as in `traces.rounding`, a result within its rounding error of nine decimals is that number


@kernel
def locate(at: Ints, offset: int, keys: Ints, out: Indices) -> None:
    """The last key that is at most each of the rising `at + offset`, or the first key if none is.

    Four parts take turns and count steps instead of branching, since each search must wait for the one before it.
    """
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    count, total, cursors = np.uint64(len(at)), np.uint64(len(keys)), np.zeros(4, np.uint64)
    # Targets before the third key from the end let a search look three keys ahead unchecked.
    share = np.uint64(np.searchsorted(at, keys[-3] - offset) if total > three else 0) >> two
    for part in range(4):
        cursors[part] = max(np.searchsorted(keys, at[np.uint64(part) * share] + offset) - 1, 0)
    for step in range(share):
        for part in range(4):
            place = np.uint64(part) * share + np.uint64(step)
            index, target = cursors[part], at[place] + offset
            while keys[index + three] <= target:
                index += three
            index += np.uint64(keys[index + one] <= target) + np.uint64(keys[index + two] <= target)
            cursors[part] = out[place] = index
    index = cursors[3]
    for rest in range(share << two, count):
        while index + one < total and keys[index + one] <= at[rest] + offset:
            index += one
        out[rest] = index


@kernel
def extremes(values: Floats, firsts: Indices, lasts: Indices, sign: float, out: Floats) -> None:
    """The maximum (`sign` 1) or minimum of each `values[first : last + 1]`; both ends rise.

    Windows that share a pivot are the best up to it and the best after it.
    """
    one, place, count = np.uint64(1), np.uint64(0), np.uint64(len(out))
    before, after = np.empty(len(values)), np.empty(len(values))
    while place < count:
        pivot = np.uint64(lasts[place])
        back = pivot - np.uint64(firsts[place])
        stop = min(place + back + one, count)
        while firsts[stop - one] > pivot:
            stop -= one
        onward, early, late = np.uint64(lasts[stop - one]) - pivot, -np.inf, -np.inf
        for step in range(max(back, onward) + one):
            value = values[pivot - min(np.uint64(step), back)] * sign
            before[step] = early = value if value > early else early
            value = values[pivot + min(np.uint64(step), onward)] * sign
            after[step] = late = value if value > late else late
        for each in range(place, stop):
            early, late = before[pivot - np.uint64(firsts[each])], after[np.uint64(lasts[each]) - pivot]
            out[each] = (early if early > late else late) * sign
        place = stop


@kernel
def areas(
    values: Floats, starts: Ints, firsts: Indices, lasts: Indices, stops: Ints, length: int, sizes: Floats, out: Floats
) -> None:
    """The area under held values in each window of `length` up to a stop. The values are finite.

    Value i holds from `starts[i]`, and each window's first and last value is given. It pivots like `extremes`.
    `sizes` is filled in for `shorten`.
    """
    one, place, count = np.uint64(1), np.uint64(0), np.uint64(len(out))
    before, after = np.empty(len(values) + 1), np.empty(len(values) + 1)
    while place < count:
        base, pivot = np.uint64(firsts[place]), np.uint64(lasts[place])
        pivot = max(pivot, base + one)  # one value may fill the window
        back = pivot - base - one  # the whole values before the pivot
        stop = min(place + back + one, count)
        while firsts[stop - one] >= pivot:
            stop -= one
        onward = max(np.uint64(lasts[stop - one]), pivot) - pivot
        early = early_error = late = late_error = before[0] = after[0] = 0.0
        largest = abs(values[base])
        for step in range(max(back, onward)):
            taken = np.uint64(step) + one
            if taken <= back:
                index = pivot - taken
                area = values[index] * (starts[index + one] - starts[index])
                more = early + area
                early, early_error = more, early_error + (area - (more - early))
                before[taken], largest = early + early_error, max(largest, abs(values[index]))
            if taken <= onward:
                index = pivot + taken - one
                area = values[index] * (starts[index + one] - starts[index])
                more = late + area
                late, late_error = more, late_error + (area - (more - late))
                after[taken] = late + late_error
        for group in range(place // np.uint64(GROUP), (stop - one) // np.uint64(GROUP) + one):
            sizes[group] = max(sizes[group], largest * length)
        for each in range(place, stop):
            first, last, end = np.uint64(firsts[each]), np.uint64(lasts[each]), stops[each]
            if first == last:
                out[each] = values[last] * length
            else:
                ends = values[first] * (starts[first + one] - end + length) + values[last] * (end - starts[last])
                out[each] = before[pivot - first - one] + after[last - pivot] + ends
        place = stop


@kernel
def row_sums(values: Floats, width: int, sizes: Floats, out: Floats) -> None:
    """The sum of each `values[row : row + width]`, which must all be there; otherwise as `areas`."""
    one, count, start = np.uint64(1), np.uint64(len(out)), np.uint64(0)
    tails, heads = np.empty(width), np.zeros(width + 1)
    while start < count:
        last, size = start + np.uint64(width) - one, min(np.uint64(width), count - start)
        early = early_error = late = late_error = largest = 0.0
        for step in range(width):
            value = values[last - np.uint64(step)]
            more = early + value
            early, early_error = more, early_error + (value - (more - early))
            tails[step], largest = early + early_error, abs(value) if abs(value) > largest else largest
            value = values[last + min(np.uint64(step) + one, size - one)]
            more = late + value
            late, late_error = more, late_error + (value - (more - late))
            heads[np.uint64(step) + one] = late + late_error
        for step in range(size):
            out[start + np.uint64(step)] = tails[np.uint64(width - 1) - np.uint64(step)] + heads[step]
        for group in range(start // np.uint64(GROUP), (start + size - one) // np.uint64(GROUP) + one):
            sizes[group] = max(sizes[group], largest * width)
        start += size


@kernel
def shorten(sums: Floats, scale: float, sizes: Floats) -> None:
    """Scale in place, and remove the rounding error of terms that were as large as each `GROUP` of sums says."""
    for group in range(len(sizes)):
        part, inherited = sums[group * GROUP : (group + 1) * GROUP], sizes[group] * scale * _ROUNDING
        inherited = inherited if inherited * _SHORT < 1 else 0.0
        for place in range(len(part)):
            value = part[place] * scale
            short, doubt = np.divide(np.rint(value * _SHORT), _SHORT), max(inherited, abs(value) * _ROUNDING)
            part[place] = short if (abs(short - value) <= doubt) & (doubt * _SHORT < 1) else value


@kernel
def tallies(
    holds: Floats,
    starts: Ints,
    firsts: Indices,
    lasts: Indices,
    stops: Ints,
    length: int,
    is_timed: bool,
    before: Ints,
    out: Floats,
) -> None:
    """As `areas`, for values of 1 and 0: for how many ticks they were 1, or else at how many of their starts.

    `before` is room to work in.
    """
    one, total = np.uint64(1), 0
    for index in range(np.uint64(len(holds) - 1)):
        before[index] = total
        total += int(holds[index]) * (starts[np.uint64(index) + one] - starts[index] if is_timed else 1)
    before[-1] = total
    for place in range(len(out)):
        first, last = firsts[place], lasts[place]
        gone, come = stops[place] - length - starts[first], stops[place] - starts[last]
        if not is_timed:
            gone, come = np.int64(gone > 0), 1
        out[place] = before[last] + np.int64(holds[last]) * come - before[first] - np.int64(holds[first]) * gone


@kernel
def row_tallies(holds: Floats, width: int, out: Floats) -> None:
    """How many of the `width` values up to each are 1, the others being 0."""
    total = 0.0
    for row in range(min(width, len(out))):
        out[row] = total = total + holds[row]
    coming, later = holds[width:], out[width:]
    for row in range(len(later)):
        later[row] = total = total + (coming[row] - holds[row])


@kernel
def roots(squares: Floats) -> None:
    """In place."""
    for place in range(len(squares)):
        root = np.sqrt(squares[place])
        short = np.divide(np.rint(root * _SHORT), _SHORT)
        squares[place] = short if (abs(short - root) <= root * _ROUNDING) & (root * _ROUNDING * _SHORT < 1) else root


@kernel
def running_totals(additions: Floats, restarts: NDArray[np.bool_], seeds: Floats, out: Floats) -> None:
    """Sums that begin with the seed at each restart. They are NaN before the first, and from a NaN to the next."""
    total = error = np.nan
    for index in range(len(additions)):
        if restarts[index]:
            total, error = seeds[index], 0.0
        else:
            more = total + additions[index]
            total, error = more, error + (additions[index] - (more - total))
        out[index] = total + error


@kernel
def running_extremes(values: Floats, restarts: NDArray[np.bool_], sign: float, out: Floats) -> None:
    """The maximum (`sign` 1) or minimum since the latest restart, with NaN as in `running_totals`."""
    best = np.nan
    for index in range(len(values)):
        value = values[index] * sign
        best = value if restarts[index] or value > best or value != value else best
        out[index] = best * sign
