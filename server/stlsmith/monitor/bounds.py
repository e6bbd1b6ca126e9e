"""A formula's bounds in ticks, and the timeline that they call for."""

from __future__ import annotations

import math
from fractions import Fraction

from stlsmith.errors import InputError
from stlsmith.logic.printer import bound_text
from stlsmith.logic.tree import Bound, Node, bounds_of, walk
from stlsmith.monitor.dense import Dense
from stlsmith.monitor.timeline import Rows, Timeline
from stlsmith.traces.trace import Trace


def finite_bounds(formula: Node) -> set[Bound]:
    return {bound for node in walk(formula) for bound in bounds_of(node) if bound.value != math.inf}


def lay_out(bounds: set[Bound], trace: Trace) -> tuple[Timeline, dict[Bound, int]]:
    """The timeline for these bounds, and each bound in its ticks."""
    clock = trace.clock
    exact = {bound: clock.in_ticks(_amount(bound, trace)) for bound in bounds}
    divisions = math.lcm(*(ticks.denominator for ticks in exact.values()))
    rows_suffice = divisions == 1 if clock.is_even else not any(exact.values())
    timeline = Rows(clock) if rows_suffice else Dense(clock, divisions)
    # All lengths that reach past the trace act alike, and capping them keeps positions within 64 bits.
    cap = (clock.last_tick + 1) * timeline.refinement
    return timeline, {bound: max(-cap, min(round(ticks * timeline.refinement), cap)) for bound, ticks in exact.items()}


def _amount(bound: Bound, trace: Trace) -> Fraction:
    if isinstance(bound.value, str):
        raise InputError(f"The bound '{bound.value}' is not a declared constant. Write a number, or declare it.")
    if bound.unit is None or bound.value == 0 or trace.clock.unit == "s":
        return bound.seconds
    if trace.clock.unit == "rows":
        raise InputError(
            f"{trace.name} has no time column, so the bound {bound_text(bound)} cannot be measured. Name the column "
            'with --time COLUMN or `trace "…" time COLUMN`, or write the bound without a unit to count rows.'
        )
    raise InputError(
        f"{trace.name} counts time in whole numbers and does not say in which unit, so the bound {bound_text(bound)} "
        'cannot be measured. State the unit with --time-unit UNIT or `trace "…" time COLUMN [UNIT]`, such as [us].'
    )
