"""A formula's bounds in ticks, and the timeline that they call for."""

from __future__ import annotations

import math
from collections.abc import Collection
from fractions import Fraction

from stlsmith.errors import InputError
from stlsmith.logic.printer import bound_text, name_text
from stlsmith.logic.tree import Bound, Name, Node, bounds_of, walk
from stlsmith.monitor.dense import Dense
from stlsmith.monitor.timeline import RowTimeline, Timeline
from stlsmith.traces.trace import Trace


def finite_bounds(formula: Node) -> set[Bound]:
    return {bound for node in walk(formula) for bound in bounds_of(node) if bound.value != math.inf}


def require_clock(formula: Node, trace: Trace, declared: Collection[str] = ()) -> None:
    """Refuses to count rows beside a column that looks like a clock, unless the formula or a declaration claims it."""
    if not trace.clock.lookalikes or not any(bound.value for bound in finite_bounds(formula)):
        return
    claimed = {*declared, *(node.name for node in walk(formula) if isinstance(node, Name))}
    if column := next((name for name in trace.clock.lookalikes if name not in claimed), None):
        raise InputError(
            f"{trace.name} has no column that is known to be the time, so bounds would count rows, but '{column}' "
            f'looks like a clock. If it is, name it with --time or `trace "…" time {name_text(column)}`. '
            "To count rows, write --time none or `time none`."
        )


def lay_out(bounds: set[Bound], trace: Trace) -> tuple[Timeline, dict[Bound, int]]:
    """The timeline for these bounds, and each bound in its ticks."""
    clock = trace.clock
    exact = {bound: clock.in_ticks(_amount(bound, trace)) for bound in bounds}
    divisions = math.lcm(*(ticks.denominator for ticks in exact.values()))
    rows_suffice = divisions == 1 if clock.is_even else not any(exact.values())
    timeline = RowTimeline(clock) if rows_suffice else Dense(clock, divisions)
    # All lengths that reach past the trace act alike, and capping them keeps positions within 64 bits.
    cap = (clock.last_tick + 1) * timeline.refinement
    return timeline, {bound: max(-cap, min(round(ticks * timeline.refinement), cap)) for bound, ticks in exact.items()}


def _amount(bound: Bound, trace: Trace) -> Fraction:
    if isinstance(bound.value, str):
        raise InputError(f"The bound '{bound.value}' is not a declared constant. Write a number, or declare it.")
    if (doubt := trace.clock.doubt) and 0 < abs(bound.seconds) * (1 + 1e-9) < doubt.shortest_bound:
        raise InputError(f"The bound {bound_text(bound)} cannot be measured. {doubt.reason}")
    if bound.unit is None or bound.value == 0 or trace.clock.unit == "s":
        return bound.seconds
    if trace.clock.unit == "rows":
        raise InputError(
            f"{trace.name} has no time column, so the bound {bound_text(bound)} cannot be measured. Name the column "
            'with --time COLUMN or `trace "…" time COLUMN`, or write the bound without a unit to count rows.'
        )
    column = f"column '{trace.clock.column}'" if trace.clock.column else "its time"
    raise InputError(
        f"{trace.name} does not say in which unit {column} counts, and its numbers do not look like seconds, so the "
        f"bound {bound_text(bound)} cannot be measured. State the unit with --time-unit UNIT or "
        '`trace "…" time COLUMN [UNIT]`, such as [us]; for packed digits, --time-format FORMAT or `format "%Y%m%d"`.'
    )
