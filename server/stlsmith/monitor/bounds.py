"""What a formula needs of a clock: its bounds in ticks, and the timeline that it calls for."""

from __future__ import annotations

import math
from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

from stlsmith.errors import InputError
from stlsmith.logic.printer import bound_text, name_text
from stlsmith.logic.tree import HOLE_BOUND, Bound, Call, Name, Node, Number, bounds_of, walk
from stlsmith.monitor.obligations import looks_back, names_in
from stlsmith.monitor.timelines.dense import Dense
from stlsmith.monitor.timelines.timeline import RowTimeline, Timeline
from stlsmith.monitor.timelines.uneven_rows import UnevenRows
from stlsmith.monitor.values.operands import refuse_hole
from stlsmith.traces.trace import Trace

_REMEMBERED_FORMULAS = 2000
_TIMED = frozenset({"time", "age", "rate", "integral", "duration"})  # their values are in seconds, or per second
_VARYING = frozenset({"time", "age", "mean", "rms", "integral", "duration"})  # between the rows
_MOST_DIVISIONS, _MOST_TICKS = 10**6, 10**14  # in which to find where a varying value crosses its limit


class Needs(NamedTuple):
    """The parts of a formula that decide at which moments it is evaluated."""

    bounds: set[Bound]
    names: list[str]
    functions: frozenset[str]
    looks_back: bool
    has_units: bool

    @property
    def varies(self) -> bool:
        """Whether it has a value that grows or shrinks with time."""
        return bool(self.functions & _VARYING)

    @property
    def is_timed(self) -> bool:
        return bool(self.functions & _TIMED)

    @classmethod
    def of(cls, formula: Node) -> Needs:
        """Worked out once for a formula that is checked on log after log."""
        if (known := _needs.get(id(formula))) is None:
            if len(_needs) >= _REMEMBERED_FORMULAS:
                _needs.clear()
            nodes = list(walk(formula))
            functions = frozenset(node.function for node in nodes if isinstance(node, Call))
            has_units = any(isinstance(node, Number) and node.had_unit for node in nodes)
            needs = cls(finite_bounds(formula), names_in(formula), functions, looks_back(formula), has_units)
            known = _needs[id(formula)] = formula, needs
        return known[1]


_needs: dict[int, tuple[Node, Needs]] = {}  # by identity, like an evaluation's memo


def finite_bounds(formula: Node) -> set[Bound]:
    return {bound for node in walk(formula) for bound in bounds_of(node) if bound.value != math.inf}


def require_clock(formula: Node, trace: Trace, declared: Collection[str] = ()) -> None:
    """Refuses to count rows beside a column that looks like a clock, unless the formula or a declaration claims it."""
    if not trace.clock.lookalikes:
        return
    needs = Needs.of(formula)
    if not any(bound.value for bound in needs.bounds) and not needs.functions & (_TIMED | _VARYING):
        return
    claimed = {*declared, *(node.name for node in walk(formula) if isinstance(node, Name))}
    if column := next((name for name in trace.clock.lookalikes if name not in claimed), None):
        raise InputError(
            f"{trace.name} has no column that is known to be the time, so bounds would count rows, but '{column}' "
            f'looks like a clock. If it is, name it with --time or `trace "…" time {name_text(column)}`. '
            "To count rows, write --time none or `time none`."
        )


def lay_out(
    needs: Needs, trace: Trace, has_hidden_gaps: bool, only_rows: bool
) -> tuple[Timeline, dict[Bound, int], bool]:
    """The timeline for a formula, each bound in its ticks, and whether gaps alone call for moments between the rows."""
    clock = trace.clock
    if timed := needs.functions & _TIMED:
        _require_seconds(min(timed), needs, trace)
    exact = {bound: clock.in_ticks(_amount(bound, trace)) for bound in needs.bounds}
    divisions = math.lcm(*(ticks.denominator for ticks in exact.values()))
    if only_rows and divisions == 1 and not clock.is_even and clock.ranks is None:
        return UnevenRows(clock), {bound: min(int(ticks), clock.last_tick + 1) for bound, ticks in exact.items()}, False
    rows_suffice = divisions == 1 if clock.is_even else not any(exact.values())
    if needs.varies:
        # An age is highest just before a sample, where there is no row.
        is_aged = "age" in needs.functions and clock.unit != "rows"
        rows_suffice &= clock.is_even and not has_hidden_gaps and not is_aged
        finest = min(_MOST_DIVISIONS, _MOST_TICKS // (divisions * (clock.last_tick + 1)) // _ranks(trace))
        divisions *= 10 ** int(math.log10(max(finest, 1)))
    timeline = RowTimeline(clock) if rows_suffice and not has_hidden_gaps else Dense(clock, divisions)
    # All lengths that reach past the trace act alike, and capping them keeps positions within 64 bits.
    cap = (clock.last_tick + 1) * timeline.refinement
    capped = {bound: max(-cap, min(round(ticks * timeline.refinement), cap)) for bound, ticks in exact.items()}
    return timeline, capped, rows_suffice and has_hidden_gaps


def _ranks(trace: Trace) -> int:
    return 1 if trace.clock.ranks is None else int(trace.clock.ranks.max()) + 1


def _require_seconds(function: str, needs: Needs, trace: Trace) -> None:
    """With no time column it counts rows, as a bare bound does, unless a unit shows that seconds are meant."""
    clock, subject = trace.clock, f"`{function}`"
    if clock.doubt and ("rate" in needs.functions or clock.doubt.shortest_bound == math.inf):
        raise InputError(f"{subject} cannot be measured. {clock.doubt.reason}")
    if clock.unit is None:
        raise _unknown_unit(subject, trace)
    if clock.unit == "rows" and (needs.has_units or any(_has_unit(name, trace) for name in needs.names)):
        raise InputError(
            f"{trace.name} has no time column, so {subject} cannot be measured in seconds. Name the column with "
            '--time COLUMN or `trace "…" time COLUMN`.'
        )


def _has_unit(name: str, trace: Trace) -> bool:
    return name in trace.columns and bool(trace.columns[name].unit)


def _amount(bound: Bound, trace: Trace) -> Fraction:
    if bound.value == HOLE_BOUND:
        refuse_hole()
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
    raise _unknown_unit(f"the bound {bound_text(bound)}", trace)


def _unknown_unit(subject: str, trace: Trace) -> InputError:
    column = f"column '{trace.clock.column}'" if trace.clock.column else "its time"
    return InputError(
        f"{trace.name} does not say in which unit {column} counts, and its numbers do not look like seconds, so "
        f"{subject} cannot be measured. State the unit with --time-unit UNIT or "
        '`trace "…" time COLUMN [UNIT]`, such as [us]; for packed digits, --time-format FORMAT or `format "%Y%m%d"`.'
    )
