"""Truth and margin of every sub-formula at every moment, in the encoding that `kernels` describes."""

from __future__ import annotations

from typing import NamedTuple, assert_never

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.printer import to_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import (
    PAST_OPS,
    Arithmetic,
    Bound,
    Call,
    Compare,
    Connective,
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
    children,
)
from stlsmith.monitor import kernels
from stlsmith.monitor.atoms import Atoms
from stlsmith.monitor.bounds import finite_bounds, lay_out
from stlsmith.monitor.dense import Dense
from stlsmith.monitor.kernels import ALL, ANY, FALSE, TRUE, UNKNOWN
from stlsmith.monitor.obligations import is_unbounded, names_in
from stlsmith.monitor.presence import Presence, coverages_in, has_gaps_between_rows
from stlsmith.monitor.timeline import Reach, RowTimeline, Steps
from stlsmith.traces.trace import Trace

_REMEMBERED_VALUES = 24_000_000
_REMEMBERED_FORMULAS = 2000


class Needs(NamedTuple):
    """The parts of a formula that decide at which moments it is evaluated."""

    bounds: set[Bound]
    names: list[str]

    @classmethod
    def of(cls, formula: Node) -> Needs:
        """Worked out once for a formula that is checked on log after log."""
        if (known := _needs.get(id(formula))) is None:
            if len(_needs) >= _REMEMBERED_FORMULAS:
                _needs.clear()
            known = _needs[id(formula)] = formula, cls(finite_bounds(formula), names_in(formula))
        return known[1]


_needs: dict[int, tuple[Node, Needs]] = {}  # by identity, like an evaluation's memo


class Evaluation:
    """A formula and its parts over one trace."""

    def __init__(self, needs: Needs, trace: Trace, remember: bool = True) -> None:
        self.trace, self._remember = trace, remember
        self.timeline, self.ticks = lay_out(needs.bounds, trace)
        coverages = coverages_in(needs.names, trace)
        self._is_dense_for_gaps = isinstance(self.timeline, RowTimeline) and any(
            has_gaps_between_rows(coverage, trace.clock) for coverage in coverages.values()
        )
        if self._is_dense_for_gaps:
            self.timeline = Dense(trace.clock, 1)
            self.ticks = {bound: ticks * self.timeline.refinement for bound, ticks in self.ticks.items()}
        self.presence = Presence(coverages, self.timeline)
        self.atoms = Atoms(trace, self.timeline, self.ticks, self.presence)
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

    def at_start(self, node: Node, missing: float = UNKNOWN) -> float:
        """The value at time 0, without the moments beyond the edges of its signals. Bounds still count from 0."""
        value = float(self.of(node, missing).values[0])
        if value != UNKNOWN or not self.presence.has_edges:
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
                is_seen = max(opens, first) <= min(closes, stop - 1)
                return float(self._over(node, missing, first, stop).values[0]) if is_seen else UNKNOWN
        return UNKNOWN if finite_bounds(node) else self.of(node, missing).at(first)

    def reach(self, node: Window | Wait) -> Reach:
        is_past = node.op in PAST_OPS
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
            case Name(name):
                return self._within_edges(node, self.atoms.boolean(name, missing), missing)
            case Compare("==" | "!=" as op, left, right) if _is_formula(left) or _is_formula(right):
                same = Connective("<->", left, right)
                return self._evaluate(same if op == "==" else Unary("not", same), missing)
            case Compare():
                return self._within_edges(node, self.atoms.compare(node, missing), missing)
            case Shifted(operand, offset):
                return timeline.shift(self.of(operand, missing), self.ticks[offset], UNKNOWN)
            case Unary():
                return self._unary(node, missing)
            case Connective():
                return self._connective(node, missing)
            case Window() | Wait():
                return self._temporal(node, missing)
            case Number() | Text() | Negate() | Arithmetic() | Call():
                raise InputError(f"`{to_text(node)}` is a value, not a condition. Compare it with something.")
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
        turns = timeline.combine(ALL, before, now, negate_left=True)
        if not self._is_dense_for_gaps:
            return turns
        # A gap must not turn into an instant what, evaluated at the rows, lasts until the next.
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
        if not (self.presence.has_edges and is_unbounded(node)):
            return steps
        first, stop = self.presence.span(node)
        first, stop = (first, end) if node.op in PAST_OPS else (0, stop)
        if (first, stop) == (0, end):
            return steps
        return self.presence.spliced(self._over(node, missing, first, stop), first, stop, steps)

    def _over(self, node: Window | Wait, missing: float, first: int, stop: int) -> Steps:
        """Unknown moments before `first` and from `stop` on neither help nor hurt."""

        def skipping(operand: Node, neutral: float) -> Steps:
            return self.presence.filled(self.of(operand, missing), neutral, (0, first), (stop, self.timeline.end))

        if isinstance(node, Wait):
            return self._wait(node, skipping(node.left, TRUE), skipping(node.right, FALSE))
        sign = ANY if node.op in ("eventually", "once") else ALL
        outside = sign * FALSE if is_unbounded(node) else UNKNOWN
        return self.timeline.window(skipping(node.operand, sign * FALSE), self.reach(node), sign, outside)

    def _within_edges(self, node: Name | Compare, steps: Steps, missing: float) -> Steps:
        if missing == UNKNOWN:
            return steps
        # A value from beyond the edge of the trace or of its signal is not missing data.
        inside = self._inside(node)
        if inside is None:
            return steps
        values, is_inside, keys = self.timeline.align(steps, inside)
        return Steps(np.where(is_inside > 0, values, UNKNOWN), keys)

    def _inside(self, term: Node) -> Steps | None:
        """True where every value in the term lies within its signal's edges and the trace; None if all do."""
        if isinstance(term, Name):
            span = self.presence.span(term)
            return None if span == (0, self.timeline.end) else self.presence.between(*span)
        parts = [part for child in children(term) if (part := self._inside(child)) is not None]
        if isinstance(term, Shifted):
            whole = parts[0] if parts else self._evaluate(Truth(True), UNKNOWN)
            return self.timeline.shift(whole, self.ticks[term.offset], FALSE)
        return self.timeline.combine(ALL, parts[0], parts[1]) if len(parts) == 2 else next(iter(parts), None)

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


def _is_formula(node: Node) -> bool:
    return sort_of(node) == "condition" and not isinstance(node, Truth)  # `x == true` may be about a column of text
