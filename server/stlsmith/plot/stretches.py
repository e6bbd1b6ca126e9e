"""A run's violations as a numbered list, to step through."""

from collections.abc import Sequence

import numpy as np

from stlsmith.plot.decimation import Changes
from stlsmith.plot.figure import Stepping, Stretch
from stlsmith.traces.time.log_time import LogStart


class Stretches:
    def __init__(self, bodies: Sequence[Changes], worst_at: float | None, log_start: LogStart) -> None:
        """Each of `bodies` is 0 where it is violated. Stretches that overlap or touch count as one."""
        starts = np.concatenate([body.time[body.values == 0] for body in bodies])
        ends = np.concatenate([np.append(body.time[1:], body.end)[body.values == 0] for body in bodies])
        order = starts.argsort(kind="stable")
        starts, ends = starts[order], np.maximum.accumulate(ends[order])
        is_first = starts > np.append(-np.inf, ends[:-1])[: len(starts)]
        self._starts, self._ends, self._log_start = starts[is_first], ends[np.roll(is_first, -1)], log_start
        self._worst = max(int(self._starts.searchsorted(worst_at or 0.0, "right")) - 1, 0)

    def stepping(self, index: int | None, view: Stretch | None) -> Stepping | None:
        """At that one, if the view shows it; else at the one nearest to the view's middle; else at the first."""
        if not (count := len(self._starts)):
            return None
        wanted = min(max(index or 0, 0), count - 1)
        if view and (index is None or self._ends[wanted] < view[0] or self._starts[wanted] > view[1]):
            middle = (view[0] + view[1]) / 2
            wanted = int(np.maximum(self._starts - middle, middle - self._ends).argmin())
        start, end = float(self._starts[wanted]), float(self._ends[wanted])
        return Stepping(wanted, count, self._worst, (start, end), self._log_start.text(start))
