"""Where a value is unknown only because it would need what lies beyond the log, and not for missing data."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import numpy as np

from stlsmith.logic.functions import function_of
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import Call, Compare, Name, Node, Shifted, Unary, children
from stlsmith.monitor.obligations import is_unbounded, looks_back, names_in
from stlsmith.monitor.timelines.kernels import ALL, FALSE, TRUE
from stlsmith.monitor.timelines.ramps import Term, held, pointwise
from stlsmith.monitor.timelines.timeline import Steps
from stlsmith.monitor.values import cumulative, history
from stlsmith.monitor.values.evaluator import Evaluator
from stlsmith.monitor.values.operands import Terms, choose


class Edges:
    """Its steps are 1 within the edges and 0 beyond them. None stands for 1 throughout."""

    def __init__(self, evaluation: Evaluator, terms: Terms, looks_back: bool) -> None:
        self._terms, self._looks_back = terms, looks_back
        self._evaluation, self._timeline, self._presence = evaluation, evaluation.timeline, evaluation.presence
        self._leads: dict[int, tuple[Node, int]] = {}

    def inside(self, node: Node) -> Steps | None:
        return self.of_condition(node) if self._terms.is_condition(node) else self.of_parts(node)

    def of_condition(self, node: Node) -> Steps | None:
        """A moment is an edge if it stays unknown however the missing data is filled in."""
        evaluation = self._evaluation
        steps = evaluation.of(node)
        if steps.values.all():
            return None
        filled = [evaluation.of(node, missing) for missing in (TRUE, FALSE)] if evaluation.met_missing_data else [steps]
        return self._map(lambda *each: np.any(each, axis=0).astype(float), *filled)

    def of_parts(self, node: Node) -> Steps | None:
        """For a value, or for a condition on values."""
        timeline = self._timeline
        match node:
            case Name():
                return self._between(*self._presence.span(node))
            case Shifted(operand, offset):
                return timeline.shift(self._whole(operand), self._evaluation.ticks[offset], 0.0)
            case Unary("prev", operand) | Call("rate", (operand,)):
                now, rows = self._whole(operand), history.sample_rows(operand, self._evaluation.trace)
                if isinstance(node, Call):
                    return self._all(now, history.rate_has(now, rows, timeline))
                return self._all(now, history.previous(now, rows, timeline, at_first=0.0, earlier=1.0))
            case Call("if", (condition, first, second)):
                chosen = self._map(choose, self._terms.truth(condition), *map(self._whole, (first, second)))
                return self._all(self.of_condition(condition), _unless_zero(chosen))
            case Call("at", (event, operand)):
                then = cumulative.at_latest(self._terms.truth(event), self._whole(operand), timeline)
                return self._all(self._after(event), _unless_zero(held(then, timeline)))
            case Call("age", (operand,)):
                return self._all(*(self._while_logged(name) for name in names_in(operand)))
            case Call(function, (operand,)) if function_of(node).reach == "window":
                inside = self.of_condition(operand) if function in ("count", "duration") else self.inside(operand)
                return self._of_window(node, inside)
        return self._all(*map(self.inside, children(node)))

    def first_inside(self, node: Node) -> int:
        return self._first(self.inside(node))

    def lead(self, node: Node) -> int:
        """The first position at which all the functions in a formula have the history that they need."""
        if not self._looks_back:
            return 0
        if id(node) not in self._leads:
            is_atom = isinstance(node, Compare) and not self._evaluation.compares_conditions(node)
            if is_atom or isinstance(node, Call) and (node.function != "if" or sort_of(node) == "number"):
                first = self._first(self.of_parts(node)) if looks_back(node) else 0
            else:
                first = max(map(self.lead, children(node)), default=0)
            self._leads[id(node)] = node, first
        return self._leads[id(node)][1]

    def cut(self, term: Term, node: Node) -> Term:
        """With NaN beyond the node's edges."""
        inside = self.of_parts(node)
        return term if inside is None else pointwise(choose, self._timeline, inside, term, np.nan)

    def _of_window(self, node: Call, inside: Steps | None) -> Steps | None:
        timeline, reach = self._timeline, self._evaluation.reach(node)
        if not is_unbounded(node):
            if inside is None:
                return self._between(timeline.first_whole(reach), timeline.end)
            return timeline.window(inside, reach, ALL, 0.0)
        inside = self._all(inside, self._after(node.since) if node.since else None)
        return timeline.shift(inside or self._everywhere(), -reach.low, 0.0) if reach.low else inside

    def _after(self, event: Node) -> Steps:
        """Where the latest moment at which the event may have held is no edge."""
        truths, keys = self._terms.truth(event)
        may_hold = Steps((truths != 0).astype(float), keys)
        then = cumulative.at_latest(may_hold, self.of_condition(event) or 1.0, self._timeline)
        values, keys = held(then, self._timeline)
        return Steps(np.nan_to_num(values), keys)

    def _while_logged(self, name: str) -> Steps | None:
        """A signal that stops is no edge to its age, unless its own log has stopped too."""
        first, stop = self._presence.span(Name(name))
        samples = self._evaluation.trace.column(name).samples
        log_end = samples.last_row_of_log if samples else None
        is_log_over = log_end is not None and self._timeline.position_of(log_end) < stop
        return self._between(first, stop if is_log_over else self._timeline.end)

    def _first(self, inside: Steps | None) -> int:
        if inside is None:
            return 0
        index = int(np.argmax(inside.values > 0))
        return inside.position(index) if inside.values[index] else self._timeline.end

    def _between(self, first: int, stop: int) -> Steps | None:
        if (first, stop) == (0, self._timeline.end):
            return None
        return self._presence.between(first, stop, 0.0, 1.0)

    def _everywhere(self) -> Steps:
        return self._presence.between(0, self._timeline.end, 0.0, 1.0)

    def _whole(self, node: Node) -> Steps:
        return self.inside(node) or self._everywhere()

    def _all(self, *parts: Steps | None) -> Steps | None:
        limited = [part for part in parts if part is not None]
        return reduce(lambda left, right: self._timeline.combine(ALL, left, right), limited) if limited else None

    def _map(self, function: Callable[..., np.ndarray], *parts: Steps) -> Steps:
        return held(pointwise(function, self._timeline, *parts), self._timeline)


def _unless_zero(steps: Steps) -> Steps:
    """What missing data hides is no edge."""
    return Steps((steps.values != 0).astype(float), steps.keys)
