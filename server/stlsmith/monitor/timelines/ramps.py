"""Numbers that vary between the rows, such as a mean or an age, and the moments at which they cross a limit."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from stlsmith.errors import InputError
from stlsmith.monitor.timelines.dense import Dense
from stlsmith.monitor.timelines.kernels import TINY
from stlsmith.monitor.timelines.timeline import Steps, Timeline, merged
from stlsmith.traces.time.clock import Floats, Ints

_MOST_TURNS = 2_000_000


class Ramp(NamedTuple):
    """From each key to the next it is taken to move one way only. It is worked out only where it is asked for."""

    sampled: Callable[[Ints], Floats]  # at rising positions
    find_keys: Callable[[], Ints]  # the rows are among them


Term: TypeAlias = Steps | Ramp | float  # NaN where it is unknown


def ramp(timeline: Timeline, sampled: Callable[[Ints], Floats], find_keys: Callable[[Dense], Ints]) -> Steps | Ramp:
    """Where only the rows are moments, it has no need to vary between them."""
    if isinstance(timeline, Dense):
        return Ramp(sampled, cache(lambda: merged(timeline.rows, find_keys(timeline))))
    return Steps(sampled(np.arange(timeline.end)))


def sampled(term: Term, positions: Ints) -> Floats:
    return term.sampled(positions) if isinstance(term, Steps | Ramp) else np.full(len(positions), term)


def at_rows(term: Term, timeline: Timeline) -> Floats:
    if isinstance(term, Ramp):
        assert isinstance(timeline, Dense)
        return term.sampled(timeline.rows)
    return timeline.at_rows(term) if isinstance(term, Steps) else np.full(timeline.clock.rows, term)


def held(term: Term, timeline: Timeline) -> Steps:
    """As steps. What varies is taken at the rows and wherever it turns, and held."""
    if isinstance(term, Ramp):
        return Steps(term.sampled(keys := term.find_keys()), keys)
    return term if isinstance(term, Steps) else timeline.from_rows(at_rows(term, timeline))


def outline(term: Term, timeline: Timeline) -> Steps:
    """As steps that take in both ends of each stretch, and so every peak."""
    if not isinstance(term, Ramp):
        return held(term, timeline)
    keys = term.find_keys()
    positions = merged(keys, last_positions(keys, timeline))
    return Steps(term.sampled(positions), positions)


def last_positions(keys: Ints, timeline: Timeline) -> Ints:
    return np.append(keys[1:], timeline.end) - 1


def pointwise(function: Callable[..., Any], timeline: Timeline, *terms: Term) -> Term:
    """A function of arrays and numbers, applied at every moment."""
    varying = [term for term in terms if isinstance(term, Steps | Ramp)]
    if not varying:
        return float(function(*terms))

    def values_at(positions: Ints) -> Floats:
        return function(*(term.sampled(positions) if isinstance(term, Steps | Ramp) else term for term in terms))

    def find_keys() -> Ints:
        return merged(*(term.find_keys() if isinstance(term, Ramp) else term.positions() for term in varying))

    if any(isinstance(term, Ramp) for term in varying):
        return Ramp(values_at, cache(find_keys))
    if isinstance(timeline, Dense):
        return Steps(values_at(keys := find_keys()), keys)
    return Steps(function(*(term.values if isinstance(term, Steps) else term for term in terms)))


def turning_at_zeros(term: Term, timeline: Timeline, *others: Term) -> Term:
    """For `abs` and its like, which change direction where another quantity crosses zero."""
    ramps = [other for other in others if isinstance(other, Ramp)]
    if not isinstance(term, Ramp) or not isinstance(timeline, Dense) or not ramps:
        return term

    def find_keys() -> Ints:
        return merged(term.find_keys(), *(_crossings(each, outline(each, timeline), timeline)[0] for each in ramps))

    return Ramp(term.sampled, cache(find_keys))


def turning_at_vertices(term: Term, timeline: Timeline) -> Term:
    """For a product of two ramps, which is a parabola wherever they are straight."""
    if not isinstance(term, Ramp) or not isinstance(timeline, Dense):
        return term

    def find_keys() -> Ints:
        keys, grain = term.find_keys(), timeline.grain
        lasts = last_positions(keys, timeline)
        low, high = keys // grain, (lasts + 1) // grain
        is_wide = high - low > 1
        low, high = low[is_wide], high[is_wide]
        middle = (low + high) // 2
        first, midway, last = (term.sampled(each) for each in (keys[is_wide], middle * grain, lasts[is_wide]))
        with np.errstate(all="ignore"):
            early, late = (midway - first) / (middle - low), (last - midway) / (high - middle)
            offsets = np.rint((middle - low + (high - low) * early / (early - late)) / 2)
        is_inside = (offsets > 0) & (offsets < high - low)
        return merged(keys, (low[is_inside] + offsets[is_inside].astype(np.int64)) * grain)

    return Ramp(term.sampled, cache(find_keys))


def turning_at_whole_numbers(term: Term, timeline: Timeline, phase: Term) -> Term:
    """For a sine or a remainder, which turns or jumps each time that `phase` passes a whole number."""
    if not isinstance(term, Ramp) or not isinstance(phase, Ramp) or not isinstance(timeline, Dense):
        return term

    def find_keys() -> Ints:
        passes = _whole_numbers_passed(phase, timeline)
        # Just before a time counts as that time, so only the instant before a jump shows the height that it is from.
        return merged(term.find_keys(), np.unique(np.append(passes - timeline.grain, passes)))

    return Ramp(term.sampled, cache(find_keys))


def _whole_numbers_passed(phase: Ramp, timeline: Dense) -> Ints:
    """The first instant after each change of its whole part."""
    keys = phase.find_keys()
    lasts = last_positions(keys, timeline)
    low, high = keys // timeline.grain, (lasts + 1) // timeline.grain
    opening = np.floor(phase.sampled(keys))
    with np.errstate(invalid="ignore"):
        change = np.floor(phase.sampled(lasts)) - opening
    counts = np.where(np.isfinite(change) & (high - low > 1), np.abs(change), 0)
    if counts.sum() > _MOST_TURNS:
        raise InputError(
            f"A sine or a remainder in the formula turns over {_MOST_TURNS:,} times between the rows of this log. "
            "Take it of a recorded signal, or check a shorter log."
        )
    stretch = np.repeat(np.arange(len(keys)), counts.astype(np.int64))
    nth = np.arange(len(stretch)) - stretch.searchsorted(stretch) + 1
    low, high, opening = low[stretch], high[stretch], opening[stretch]
    while len(wide := np.flatnonzero(high - low > 1)):
        probes = (low[wide] + high[wide]) // 2
        has_passed = np.abs(np.floor(phase.sampled(probes * timeline.grain)) - opening[wide]) >= nth[wide]
        high[wide[has_passed]], low[wide[~has_passed]] = probes[has_passed], probes[~has_passed]
    return high * timeline.grain


def signed(difference: Ramp, timeline: Dense) -> Steps:
    """Steps with the right sign at every moment, and the right value at both ends of each stretch."""
    steps = outline(difference, timeline)
    crossed, onward = _crossings(difference, steps, timeline)
    values, keys = steps.values, steps.positions()
    if len(crossed):
        places = keys.searchsorted(crossed)
        at_crossing = difference.sampled(crossed)
        # Where it touches zero, it does so for an instant.
        touches = at_crossing == 0
        places = np.append(places, places[touches])
        keys = np.insert(keys, places, np.append(crossed, timeline.just_past(crossed[touches])))
        values = np.insert(values, places, np.append(at_crossing, TINY * onward[touches]))
    return _with_open_ends(values, keys, difference.find_keys(), timeline)


def _with_open_ends(values: Floats, keys: Ints, stretches: Ints, timeline: Dense) -> Steps:
    """A stretch that only sets out from zero, or only tends to it, is not zero itself."""
    ties = np.flatnonzero(values == 0)
    if not len(ties):
        return Steps(values, keys)
    stretch = stretches.searchsorted(keys[ties], "right") - 1
    firsts, lasts = stretches[stretch], last_positions(stretches, timeline)[stretch]
    opening, closing = values[keys.searchsorted(firsts)], values[keys.searchsorted(lasts)]
    is_first, is_between = keys[ties] == firsts, timeline.is_between(keys[ties])
    inward = TINY * np.sign(np.nan_to_num(np.where(is_first, closing, opening)))
    is_open = is_between & (is_first | (keys[ties] == lasts))
    values[ties[is_open]] = inward[is_open]
    following = timeline.just_past(keys[ties])
    leaves = is_first & ~is_between & (inward != 0) & (following < lasts)
    after = ties[leaves] + 1
    return Steps(np.insert(values, after, inward[leaves]), np.insert(keys, after, following[leaves]))


def _crossings(term: Ramp, ends: Steps, timeline: Dense) -> tuple[Ints, Floats]:
    """The first instant within a stretch at which the sign has changed, and the sign from there on."""
    values, keys = ends.values, ends.positions()
    signs = _signs(values)
    found = np.flatnonzero((signs[:-1] != signs[1:]) & (signs[:-1] != 0) & (signs[1:] != 0))
    low, high = keys[found] // timeline.grain, (keys[found + 1] + 1) // timeline.grain
    found, low, high = (each[high - low > 1] for each in (found, low, high))
    last, at_low, at_high = high.copy(), values[found], values[found + 1]
    for attempt in count():
        if not len(wide := np.flatnonzero(high - low > 1)):
            break
        with np.errstate(all="ignore"):
            share = at_low[wide] / (at_low[wide] - at_high[wide])
        # A straight line gives its crossing away at once; halving now and then bounds the search on any other.
        share = np.where(np.isfinite(share) & (attempt % 3 != 2), share, 0.5)
        width = high[wide] - low[wide]
        probes = low[wide] + np.clip(np.rint(share * width).astype(np.int64), 1, width - 1)
        probed = term.sampled(probes * timeline.grain)
        is_early = _signs(probed) == signs[found[wide]]
        low[wide[is_early]], at_low[wide[is_early]] = probes[is_early], probed[is_early]
        high[wide[~is_early]], at_high[wide[~is_early]] = probes[~is_early], probed[~is_early]
    return high[high < last] * timeline.grain, np.sign(values[found + 1][high < last])


def _signs(values: Floats) -> Any:
    """-1, 0 or 1, and 2 for unknown."""
    return (values > 0).view(np.int8) - (values < 0).view(np.int8) + 2 * np.isnan(values).view(np.int8)
