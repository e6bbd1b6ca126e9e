"""How often and for how long a formula was violated."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

import numpy as np

from stlsmith.logic.tree import Window
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.judgement import Judgement
from stlsmith.monitor.kernels import ALL


class Violations(NamedTuple):
    stretches: int = 0
    time: float = 0.0


def violations_in(judgements: list[Judgement], evaluation: Evaluation) -> Violations:
    """The stretches in which the body of any outer `always` is false. Any other failure is one, of no length."""
    timeline, bodies = evaluation.timeline, []
    for judgement in judgements:
        if judgement.violation is not None and isinstance(always := judgement.obligation.formula, Window):
            bodies.append(evaluation.within_reach(always))
    if not bodies:
        return Violations(int(any(judgement.verdict == "fail" for judgement in judgements)))
    steps = reduce(lambda left, right: timeline.combine(ALL, left, right), bodies)
    is_false = np.concatenate(([False], steps.values < 0, [False]))
    turns = np.flatnonzero(is_false[1:] != is_false[:-1])
    if is_open := turns[-1] == len(steps.values):
        turns[-1] -= 1
    positions = turns if steps.keys is None else steps.keys[turns]
    if is_open:
        positions[-1] = timeline.end - 1
    ticks = timeline.grid_of(positions)
    return Violations(len(turns) // 2, float(int((ticks[1::2] - ticks[::2]).sum()) * timeline.tick))
