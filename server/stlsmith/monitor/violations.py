"""How often and for how long a formula was violated."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stlsmith.logic.tree import Window
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.judgement import Judgement
from stlsmith.traces.time.clock import Ints


class Violations(NamedTuple):
    stretches: int = 0
    time: float = 0.0


def violations_in(judgements: list[Judgement], evaluation: Evaluation) -> Violations:
    """The stretches in which the body of any outer `always` is false. Any other failure is one, of no length."""
    failed = [judgement.obligation.formula for judgement in judgements if judgement.violation is not None]
    found = [false_stretches(always, evaluation) for always in failed if isinstance(always, Window)]
    if not found:
        return Violations(int(any(judgement.verdict == "fail" for judgement in judgements)))
    timeline, (starts, stops) = evaluation.timeline, found[0]
    if len(found) > 1:
        starts, stops = (np.sort(np.concatenate(ends)) for ends in zip(*found, strict=True))
        is_apart = starts[1:] > stops[:-1]
        starts, stops = starts[np.append(True, is_apart)], stops[np.append(is_apart, True)]
    stops[-1] = min(stops[-1], timeline.end - 1)
    ticks = int((timeline.grid_of(stops) - timeline.grid_of(starts)).sum())
    return Violations(len(starts), float(ticks * timeline.tick))


def false_stretches(always: Window, evaluation: Evaluation) -> tuple[Ints, Ints]:
    """The first position of each in the body of an outer `always`, and the position after it."""
    (values, keys), first, stop = evaluation.within_reach(always.operand, always)
    is_false = np.zeros(len(values) + 2, bool)
    np.less(values, 0, out=is_false[1:-1])
    turns = np.flatnonzero(is_false[1:] != is_false[:-1])
    positions = turns if keys is None else keys.take(turns, mode="clip")
    positions += first
    if is_false[-2]:
        # The last row of a window lasts only to the window's end.
        positions[-1] = stop if keys is not None or stop == evaluation.timeline.end else stop - 1
    return positions[::2], positions[1::2]
