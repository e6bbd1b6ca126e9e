"""Millions of samples cut down to a few for each pixel, without losing a spike."""

import numpy as np
from numpy.typing import NDArray

from stlsmith.plot.figure import Stretch
from stlsmith.traces.time.clock import Floats


def extremes(time: Floats, values: Floats, view: Stretch, width: int) -> tuple[Floats, Floats]:
    """For each pixel: its lowest and highest value, a gap if it has one, and its last value."""
    rows = _visible(time, view)
    time, values = time[rows], values[rows]
    if len(time) <= 4 * width:
        return time, values
    starts = np.unique(np.concatenate(([0, 1, len(time) - 1], _pixel_starts(time, view, width))))
    starts = starts[starts < len(time)]
    lasts = np.append(starts[1:], len(time)) - 1
    low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    points, times = [low, high, values[lasts]], [time[starts], time[starts], time[lasts]]
    if np.isnan(low).any():
        points = [np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts), *points[1:]]
        times = [time[starts], *times]
    return np.stack(times, axis=1).ravel(), np.stack(points, axis=1).ravel()


class Changes:
    """A signal of a few distinct values, indexed so that any view costs only its width."""

    def __init__(self, time: Floats, values: NDArray, end: float) -> None:
        """Each of `values` starts at its `time` and differs from the one before."""
        self.time, self.values, self.end = time, values, end
        self._places = [np.flatnonzero(values == value) for value in np.flatnonzero(np.bincount(values))]

    def within(self, view: Stretch, width: int) -> tuple[Floats, Floats, NDArray]:
        """Starts, ends and values. Every value that occurs in a pixel is kept there once."""
        visible = _visible(self.time, view)
        kept = np.arange(visible.start, visible.stop) if visible.stop - visible.start <= width else None
        if kept is None:
            starts = _pixel_starts(self.time, view, width)
            firsts = [places[np.minimum(places.searchsorted(starts), len(places) - 1)] for places in self._places]
            kept = np.unique(np.concatenate([[visible.start, visible.stop - 1], starts - 1, *firsts]))
            kept = kept[(kept >= visible.start) & (kept < visible.stop)]
        last_end = self.time[visible.stop] if visible.stop < len(self.time) else self.end
        return self.time[kept], np.append(self.time[kept[1:]], last_end), self.values[kept]


def change_points(values: NDArray) -> NDArray:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


def _visible(time: Floats, view: Stretch) -> slice:
    """The samples in the view, and one more on either side."""
    first, stop = int(time.searchsorted(view[0], "left")), int(time.searchsorted(view[1], "right"))
    return slice(max(first - 1, 0), min(stop + 1, len(time)))


def _pixel_starts(time: Floats, view: Stretch, width: int) -> NDArray:
    return time.searchsorted(np.linspace(view[0], view[1], width + 1))
