"""A run's violations as a numbered list, to step through."""

import numpy as np

from stlsmith.plot.figure import Stepping, Stretch
from stlsmith.traces.time.clock import Floats


class Stretches:
    def __init__(self, starts: Floats, ends: Floats, worst_at: float | None) -> None:
        self._starts, self._ends = starts, ends
        self._worst = max(int(starts.searchsorted(worst_at or 0.0, "right")) - 1, 0)

    def stepping(self, index: int | None, view: Stretch | None) -> Stepping | None:
        """At that one; else at the one nearest to the middle of the view; else at the first."""
        if not (count := len(self._starts)):
            return None
        if index is None and view:
            middle = (view[0] + view[1]) / 2
            index = int(np.maximum(self._starts - middle, middle - self._ends).argmin())
        index = min(max(index or 0, 0), count - 1)
        return Stepping(index, count, self._worst, (float(self._starts[index]), float(self._ends[index])))
