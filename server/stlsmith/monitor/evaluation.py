"""Truth and margin of every sub-formula at every moment, in the encoding that `kernels` describes."""

from __future__ import annotations

import weakref
from functools import cache
from typing import assert_never

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.printer import to_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import (
    PAST_OPS,
    Arithmetic,
    Call,
    Compare,
    Connective,
    Hole,
    Name,
    Negate,
    Node,
    Number,
    Shifted,
    Text,
    Truth,
    Unary,
    Wait,
    Window,
)
from stlsmith.monitor.bounds import Needs, finite_bounds, lay_out
from stlsmith.monitor.obligations import is_unbounded
from stlsmith.monitor.timelines import kernels
from stlsmith.monitor.timelines.kernels import ALL, ANY, FALSE, TRUE, UNKNOWN
from stlsmith.monitor.timelines.presence import Presence, coverages_in, has_gaps_between_rows
from stlsmith.monitor.timelines.timeline import Reach, RowTimeline, Steps
from stlsmith.monitor.timelines.uneven_rows import is_told_by_rows
from stlsmith.monitor.values.atoms import Atoms, not_a_condition
from stlsmith.monitor.values.edges import Edges
from stlsmith.monitor.values.operands import Terms, refuse_hole
from stlsmith.traces.trace import Trace

_REMEMBERED_VALUES = 24_000_000
_MANY_ROWS = 100_000


class Evaluation:
    """A formula and its parts over one trace."""

    def __init__(self, needs: Needs, trace: Trace, only_rows_of: Node | None = None) -> None:
        """`only_rows_of` is the formula, if nothing will be asked but its values at the rows."""
        self.needs, self.trace, self._remember = needs, trace, only_rows_of is None or needs.looks_back
        if len(trace) > _MANY_ROWS:
            _keep_freed_memory()
        coverages = coverages_in(needs.names, trace)
        has_hidden_gaps = any(has_gaps_between_rows(coverage, trace.clock) for coverage in coverages.values())
        runs_out = any(coverage.has_gaps or coverage.ends_at_edge for coverage in coverages.values())
        only_rows = only_rows_of is not None and not runs_out and is_told_by_rows(only_rows_of)
        self.timeline, self.ticks, self._is_dense_for_gaps = lay_out(needs, trace, has_hidden_gaps, only_rows)
        self.presence = Presence(coverages, self.timeline)
        this = weakref.proxy(self)  # a cycle would keep a long log's arrays until the collector next ran
        self.terms = Terms(this)
        self.edges, self.atoms = Edges(this, self.terms, needs.looks_back), Atoms(this, self.terms)
        self.met_missing_data = only_rows_of is not None  # to assume so is safe, and spares finding out
        self._memo: dict[tuple[int, float], tuple[Node, Steps]] = {}
        self._memo_size = 0

    def of(self, node: Node, missing: float = UNKNOWN) -> Steps:
        """With `missing` TRUE or FALSE, missing data takes whichever values help or hurt the formula most."""
        if not self._remember:
            return self._evaluate(node, missing)
        # Keyed by identity, since hashing a tree walks it. The entry keeps its node, and so the id, alive.
        key = (id(node), missing)
        if key in self._memo:
            return self._memo[key][1]
        steps = self._evaluate(node, missing)
        self._memo_size += len(steps.values)
        while self._memo and self._memo_size > _REMEMBERED_VALUES:
            self._memo_size -= len(self._memo.pop(next(iter(self._memo)))[1].values)
        self._memo[key] = (node, steps)
        return steps

    def within_reach(self, node: Node, always: Window) -> tuple[Steps, int, int]:
        """Its steps in the window of an outer `always`, counted from that window's first position; and its ends."""
        first, last = self.timeline.covered(0, self.reach(always))
        steps, stop = self.of(node), min(last + 1, self.timeline.end)
        if first >= stop:
            return Steps(np.empty(0)), first, first
        part = slice(steps.index_of(first), steps.index_of(stop - 1) + 1)
        keys = steps.keys if steps.keys is None else steps.keys[part]
        return (
            Steps(steps.values[part], np.maximum(keys - first, 0) if first and keys is not None else keys),
            first,
            stop,
        )

    def compares_conditions(self, node: Compare) -> bool:
        """`x == true` is no such comparison, as it may be about a column of text."""
        sides = (node.left, node.right)
        if node.op not in ("==", "!=") or not any(map(self.terms.is_condition, sides)):
            return False
        return not any(isinstance(side, Number | Text) for side in sides) or "condition" in map(sort_of, sides)

    def at_start(self, node: Node, missing: float = UNKNOWN) -> float:
        """The value at time 0, without the moments beyond the edges of its signals. Bounds still count from 0."""
        value = float(self.of(node, missing).values[0])
        if value != UNKNOWN or not (self.presence.has_edges or self.edges.lead(node)):
            return value
        first, stop = self.presence.span(node)
        match node:
            case Unary("not", operand):
                return -self.at_start(operand, -missing)
            case Connective("and" | "or" as op, left, right):
                return (min if op == "and" else max)(self.at_start(left, missing), self.at_start(right, missing))
            case Connective("->", left, right):
                return max(-self.at_start(left, -missing), self.at_start(right, missing))
            case Window() | Wait() if node.op not in PAST_OPS:
                opens, closes = self.timeline.covered(0, self.reach(node))
                is_seen = max(opens, first, lead := self.edges.lead(node)) <= min(closes, stop - 1)
                return float(self._over(node, missing, first, stop, lead).values[0]) if is_seen else UNKNOWN
        return UNKNOWN if finite_bounds(node) else self.of(node, missing).at(first)

    def reach(self, node: Window | Wait | Call) -> Reach:
        is_past = isinstance(node, Call) or node.op in PAST_OPS
        low = self.ticks[node.interval.low] if node.interval else 0
        if node.interval is None or is_unbounded(node):
            return Reach(
                low, max(low, (self.trace.clock.last_tick + 1) * self.timeline.refinement, len(self.trace)), is_past
            )
        if self.ticks[node.interval.high] < low:
            raise InputError(f"The interval in `{to_text(node)}` ends before it starts.")
        return Reach(low, self.ticks[node.interval.high], is_past)

    def _evaluate(self, node: Node, missing: float) -> Steps:
        timeline = self.timeline
        match node:
            case Truth(value):
                return timeline.from_rows(np.full(len(self.trace), TRUE if value else FALSE))
            case Call("if", (condition, first, second)):
                otherwise = Connective("or", condition, second)
                return self._evaluate(Connective("and", Connective("->", condition, first), otherwise), missing)
            case Compare(op, left, right) if self.compares_conditions(node):
                same = Connective("<->", left, right)
                return self._evaluate(same if op == "==" else Unary("not", same), missing)
            case Name() | Call() | Compare():
                return self._atom(node) if missing == UNKNOWN else self._with_missing(node, missing)
            case Shifted(operand, offset):
                return timeline.shift(self.of(operand, missing), self.ticks[offset], UNKNOWN)
            case Unary():
                return self._unary(node, missing)
            case Connective():
                return self._connective(node, missing)
            case Window() | Wait():
                return self._temporal(node, missing)
            case Hole():
                refuse_hole()
            case Number() | Text() | Negate() | Arithmetic():
                raise not_a_condition(node)
        assert_never(node)

    def _unary(self, node: Unary, missing: float) -> Steps:
        match node.op:
            case "not":
                return self.of(node.operand, -missing).negated()
            case "rise" | "fall":
                return self._turn(node.op, node.operand, missing)
            case "next" | "prev" | "s_next" | "s_prev":
                return self._neighbour(node.op, node.operand, missing)
        assert_never(node.op)

    def _connective(self, node: Connective, missing: float) -> Steps:
        combine, left, right = self.timeline.combine, node.left, node.right
        match node.op:
            case "and" | "or":
                return combine(ALL if node.op == "and" else ANY, self.of(left, missing), self.of(right, missing))
            case "->":
                return combine(ANY, self.of(left, -missing), self.of(right, missing), negate_left=True)
            case "<->":
                lefts, rights = self._both_ways(left, missing), self._both_ways(right, missing)
                forward = combine(ANY, lefts[1], rights[0], negate_left=True)
                return combine(ALL, forward, combine(ANY, rights[1], lefts[0], negate_left=True))
        assert_never(node.op)

    def _both_ways(self, node: Node, missing: float) -> tuple[Steps, Steps]:
        """The node's values for use as they are, and for use negated."""
        steps = self.of(node, missing)
        return steps, steps if missing == UNKNOWN else self.of(node, -missing)

    def _turn(self, op: str, operand: Node, missing: float) -> Steps:
        """`rise` or `fall`."""
        timeline = self.timeline
        now, earlier = self._both_ways(operand, missing)
        if op == "fall":
            now, earlier = earlier.negated(), now.negated()
        before = timeline.just_before(earlier)
        if first := self.presence.span(operand)[0]:
            # As at the trace's first row, nothing turns at a signal's first sample.
            before = self.presence.filled(before, TRUE, (first, first + 1))
        return self._lasting(timeline.combine(ALL, before, now, negate_left=True))

    def _lasting(self, turns: Steps) -> Steps:
        """A gap must not turn into an instant what, evaluated at the rows, lasts until the next."""
        if not self._is_dense_for_gaps:
            return turns
        timeline = self.timeline
        values, held, keys = timeline.align(turns, timeline.from_rows(timeline.at_rows(turns)))
        return Steps(np.where((values == UNKNOWN) | (held <= 0), values, held), keys)

    def _neighbour(self, op: str, operand: Node, missing: float) -> Steps:
        """`next` or `prev`. In a gap, the row that they speak of is among those that were lost."""
        timeline = self.timeline
        rows = Steps(timeline.at_rows(self.of(operand, missing)))
        outside = FALSE if op.startswith("s_") else UNKNOWN
        steps = timeline.from_rows(RowTimeline(timeline.clock).shift(rows, 1 if "next" in op else -1, outside).values)
        for in_gap in self.presence.gaps_in(operand):
            now, gap, keys = timeline.align(self.of(operand), in_gap)
            values, lost, keys = timeline.align(steps, Steps(np.where(now == UNKNOWN, gap, FALSE), keys))
            steps = Steps(np.where(lost > 0, missing, values), keys)
        return steps

    def _temporal(self, node: Window | Wait, missing: float) -> Steps:
        """An operator with no upper bound ranges over the recorded run, which ends where one of its signals does."""
        end = self.timeline.end
        steps = self._over(node, missing, 0, end)
        if not is_unbounded(node):
            return steps
        first, stop = self.presence.span(node)
        first, stop, lead = (first, end, self.edges.lead(node)) if node.op in PAST_OPS else (0, stop, 0)
        if (first, stop, lead) == (0, end, 0):
            return steps
        return self.presence.spliced(self._over(node, missing, first, stop, lead), max(first, lead), stop, steps)

    def _over(self, node: Window | Wait, missing: float, first: int, stop: int, lead: int = 0) -> Steps:
        """Unknown moments before `first` and from `stop` on neither help nor hurt, nor do edges before `lead`."""
        timeline, presence = self.timeline, self.presence

        def skipping(operand: Node, neutral: float) -> Steps:
            steps = presence.filled(self.of(operand, missing), neutral, (0, first), (stop, timeline.end))
            if lead and (inside := self.edges.of_condition(operand)):
                counts = timeline.combine(ANY, inside, presence.between(0, lead, 1.0, 0.0))
                values, counted, keys = timeline.align(steps, counts)
                steps = Steps(np.where(counted > 0, values, neutral), keys)
            return steps

        if isinstance(node, Wait):
            return self._wait(node, skipping(node.left, TRUE), skipping(node.right, FALSE))
        sign, outside = _sign_and_outside(node)
        return timeline.window(skipping(node.operand, sign * FALSE), self.reach(node), sign, outside)

    def _atom(self, node: Name | Call | Compare) -> Steps:
        atom = self.atoms.compare(node) if isinstance(node, Compare) else self.atoms.boolean(node)
        if atom.has_unknown and not self.met_missing_data:
            # Nearly every function of the past has an edge, which is no reason to evaluate everything thrice.
            inside = self.edges.of_parts(node) if self.needs.looks_back else None
            self.met_missing_data |= inside is None or _is_unknown_within(atom.steps, inside)
        return self._lasting(atom.steps) if isinstance(node, Call) and node.function == "changed" else atom.steps

    def _with_missing(self, node: Name | Call | Compare, missing: float) -> Steps:
        """A value from beyond the edge of the trace or of its signal is not missing data."""
        values, keys = steps = self.of(node)
        if values.all():
            return steps
        if (inside := self.edges.of_parts(node)) is None:
            return Steps(np.where(values == UNKNOWN, missing, values), keys)
        values, is_inside, keys = self.timeline.align(steps, inside)
        return Steps(np.where((values == UNKNOWN) & (is_inside > 0), missing, values), keys)

    def _wait(self, node: Wait, hold: Steps, goal: Steps) -> Steps:
        """`p until[a:b] q` is p until a, the unbounded wait from there, and q somewhere in the window."""
        timeline, reach = self.timeline, self.reach(node)
        beyond = FALSE if is_unbounded(node) else UNKNOWN
        hold_values, goal_values, keys = timeline.align(hold, goal)
        result = Steps(np.empty(len(hold_values)), keys)
        order = slice(None, None, -1 if reach.is_past else 1)
        kernels.until(hold_values[order], goal_values[order], beyond, result.values[order])
        if reach.low:
            result = timeline.shift(result, -reach.low if reach.is_past else reach.low, beyond, last_row=reach.is_past)
            result = timeline.combine(ALL, result, timeline.all_before(hold, reach.low, reach.is_past))
        if not is_unbounded(node):
            result = timeline.combine(ALL, result, timeline.window(goal, reach, ANY, UNKNOWN))
        if node.op == "unless":
            throughout = timeline.window(hold, reach._replace(low=0), ALL, -beyond)
            result = timeline.combine(ANY, result, throughout)
        return result


@cache
def _keep_freed_memory() -> None:
    """glibc keeps freed memory up to twice the largest block freed so far, counting blocks of up to 32 MiB.

    Below that, each evaluation would give its arrays back and pay a third of its time to fault them in again.
    """
    np.empty(4_000_000)


def _sign_and_outside(node: Window) -> tuple[float, float]:
    """Whether it takes the best or the worst moment, and the value of those outside the trace."""
    sign = ANY if node.op in ("eventually", "once") else ALL
    return sign, sign * FALSE if is_unbounded(node) else UNKNOWN


def _is_unknown_within(steps: Steps, inside: Steps) -> bool:
    unknown = np.flatnonzero(steps.values == UNKNOWN)
    if inside.sampled(unknown if steps.keys is None else steps.keys[unknown]).any():
        return True
    return steps.keys is not None and not steps.sampled(inside.positions()[inside.values > 0]).all()
