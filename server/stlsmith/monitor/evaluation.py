"""Truth and margin of every sub-formula at every moment, in the encoding that `kernels` describes."""

from __future__ import annotations

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    PAST_OPS,
    Bound,
    Compare,
    Connective,
    Name,
    Node,
    Shifted,
    Truth,
    Unary,
    Wait,
    Window,
    children,
)
from stlsmith.monitor import kernels
from stlsmith.monitor.atoms import Atoms
from stlsmith.monitor.bounds import lay_out
from stlsmith.monitor.kernels import ALL, ANY, FALSE, TRUE, UNKNOWN
from stlsmith.monitor.obligations import is_unbounded
from stlsmith.monitor.timeline import Reach, Rows, Steps
from stlsmith.traces.trace import Trace

_REMEMBERED_VALUES = 24_000_000


class Evaluation:
    """Formulas over one trace. They may use only the given bounds, which decide the moments."""

    def __init__(self, bounds: set[Bound], trace: Trace, remember: bool = True) -> None:
        self.trace, self._remember = trace, remember
        self.timeline, self.ticks = lay_out(bounds, trace)
        self.atoms = Atoms(trace, self.timeline, self.ticks)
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
                return self.atoms.boolean(name, missing)
            case Compare("==" | "!=" as op, left, right) if _is_formula(left) or _is_formula(right):
                same = Connective("<->", left, right)
                return self._evaluate(same if op == "==" else Unary("not", same), missing)
            case Compare():
                return self._compare(node, missing)
            case Shifted(operand, offset):
                return timeline.shift(self.of(operand, missing), self.ticks[offset], UNKNOWN)
            case Unary("not", operand):
                return self.of(operand, -missing).negated()
            case Unary("rise" | "fall" as op, operand):
                now, earlier = self._both_ways(operand, missing)
                if op == "fall":
                    now, earlier = earlier.negated(), now.negated()
                return timeline.combine(ALL, timeline.just_before(earlier), now, negate_left=True)
            case Unary(op, operand):
                rows = Steps(timeline.at_rows(self.of(operand, missing)))
                outside = FALSE if op.startswith("s_") else UNKNOWN
                return timeline.from_rows(Rows(timeline.clock).shift(rows, 1 if "next" in op else -1, outside).values)
            case Connective("and", left, right):
                return timeline.combine(ALL, self.of(left, missing), self.of(right, missing))
            case Connective("or", left, right):
                return timeline.combine(ANY, self.of(left, missing), self.of(right, missing))
            case Connective("->", left, right):
                return timeline.combine(ANY, self.of(left, -missing), self.of(right, missing), negate_left=True)
            case Connective("<->", left, right):
                lefts, rights = self._both_ways(left, missing), self._both_ways(right, missing)
                forward = timeline.combine(ANY, lefts[1], rights[0], negate_left=True)
                backward = timeline.combine(ANY, rights[1], lefts[0], negate_left=True)
                return timeline.combine(ALL, forward, backward)
            case Window(op, operand):
                sign = ANY if op in ("eventually", "once") else ALL
                outside = sign * FALSE if is_unbounded(node) else UNKNOWN
                return timeline.window(self.of(operand, missing), self.reach(node), sign, outside)
            case Wait():
                return self._wait(node, missing)
        raise InputError(f"`{to_text(node)}` is a value, not a condition. Compare it with something.")

    def _both_ways(self, node: Node, missing: float) -> tuple[Steps, Steps]:
        """The node's values for use as they are, and for use negated."""
        steps = self.of(node, missing)
        return steps, steps if missing == UNKNOWN else self.of(node, -missing)

    def _compare(self, node: Compare, missing: float) -> Steps:
        steps = self.atoms.compare(node, missing)
        if missing == UNKNOWN:
            return steps
        # A value shifted in from outside the trace is an edge, not missing data.
        inside = self._inside(node)
        if inside is None:
            return steps
        values, is_inside, keys = self.timeline.align(steps, inside)
        return Steps(np.where(is_inside > 0, values, UNKNOWN), keys)

    def _inside(self, term: Node) -> Steps | None:
        """True where every shifted value in the term lies within the trace; None if nothing is shifted."""
        parts = [part for child in children(term) if (part := self._inside(child)) is not None]
        if isinstance(term, Shifted):
            whole = parts[0] if parts else self._evaluate(Truth(True), UNKNOWN)
            return self.timeline.shift(whole, self.ticks[term.offset], FALSE)
        return self.timeline.combine(ALL, parts[0], parts[1]) if len(parts) == 2 else next(iter(parts), None)

    def _wait(self, node: Wait, missing: float) -> Steps:
        """`p until[a:b] q` is p until a, the unbounded wait from there, and q somewhere in the window."""
        timeline, reach = self.timeline, self.reach(node)
        hold, goal = self.of(node.left, missing), self.of(node.right, missing)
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
    return isinstance(node, Compare | Unary | Connective | Window | Wait)
