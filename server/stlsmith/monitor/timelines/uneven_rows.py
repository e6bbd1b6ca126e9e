"""Windows from the rows of an uneven trace, for when nobody asks what happens between the rows."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from stlsmith.logic.functions import function_of
from stlsmith.logic.tree import Call, Node, Shifted, Unary, Wait, Window, children
from stlsmith.monitor.obligations import is_unbounded
from stlsmith.monitor.timelines import kernels, window_kernels
from stlsmith.monitor.timelines.timeline import Reach, RowTimeline, Spans, Steps, located


class UnevenRows(RowTimeline):
    """For rows that share no timestamp, bounds of whole ticks, and a formula that `is_told_by_rows`."""

    def window(self, steps: Steps, reach: Reach, sign: float, outside: float) -> Steps:
        ticks, last, out = self.clock.ticks, self.clock.last_tick, np.empty(self.end)
        opens, closes = (-reach.high, -reach.low) if reach.is_past else (reach.low, reach.high)
        window_kernels.extremes(steps.values, self._rows_at(opens), self._rows_at(closes), sign, out)
        partly, wholly = (
            slice(ticks.searchsorted(far)) if reach.is_past else slice(ticks.searchsorted(last - far, "right"), None)
            for far in (reach.high, reach.low)
        )
        (np.maximum if sign == kernels.ANY else np.minimum)(out[partly], outside, out=out[partly])
        out[wholly] = outside
        return Steps(out)

    def shift(self, steps: Steps, offset: int, outside: float, last_row: bool = True) -> Steps:
        there = self.clock.ticks + offset
        is_outside = (there < 0) | (there > self.clock.last_tick)
        return Steps(np.where(is_outside, outside, steps.values[self._rows_at(offset)]))

    def just_before(self, steps: Steps) -> Steps:
        return super().shift(steps, -1, kernels.TRUE)

    def first_whole(self, reach: Reach) -> int:
        return int(self.clock.ticks.searchsorted(reach.high))

    def spans(self, reach: Reach) -> Spans:
        """The rows in a past window from each row."""
        ticks, (low, high, _) = self.clock.ticks, reach
        stops = ticks - low if low else ticks
        return Spans(ticks, self._rows_at(-high), self._rows_at(-low), stops, high - low, self.tick)

    def _rows_at(self, offset: int) -> window_kernels.Indices:
        ticks = self.clock.ticks
        return located(ticks, ticks, offset) if offset else _own_rows(self.end)


def is_told_by_rows(node: Node) -> bool:
    """Whether its value at a row can be had from values at rows: no window holds anything that changes between them."""
    if isinstance(node, Window) or isinstance(node, Call) and function_of(node).reach == "window":
        is_count = isinstance(node, Call) and node.function == "count"
        return not is_unbounded(node) and _is_steady(children(node)[0], with_instants=is_count)
    if isinstance(node, Call) and node.function in ("time", "age"):
        return True
    return all(map(is_told_by_rows, children(node))) if _is_pointwise(node) else _is_steady(node, with_instants=True)


def _is_steady(node: Node, with_instants: bool = False) -> bool:
    """Whether it changes only at rows. An instant also changes just after its row."""
    if _is_pointwise(node):
        return all(_is_steady(child, with_instants) for child in children(node))
    name = node.op if isinstance(node, Unary) else node.function if isinstance(node, Call) else None
    is_allowed = name in ("prev", "next", "rate") or with_instants and name in ("rise", "fall", "changed")
    return is_allowed and _is_steady(children(node)[0])


def _is_pointwise(node: Node) -> bool:
    if isinstance(node, Call):
        return function_of(node).reach == "now"
    return node.op == "not" if isinstance(node, Unary) else not isinstance(node, Window | Wait | Shifted)


@lru_cache(maxsize=1)
def _own_rows(count: int) -> window_kernels.Indices:
    return np.arange(count, dtype=np.uint32)
