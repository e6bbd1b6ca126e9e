"""A formula over a trace as a plot: its signals, their thresholds, and the truth of each sub-formula."""

import math
from collections.abc import Iterator

import numpy as np

from stlsmith.logic.functions import function_of
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Call, Compare, Name, Node, Window, children
from stlsmith.monitor.bounds import Needs
from stlsmith.monitor.entry_points import result_of
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.obligations import split
from stlsmith.monitor.timelines.kernels import ANY, FALSE, TRUE
from stlsmith.monitor.timelines.timeline import Steps
from stlsmith.plot.curves import Curve, Quantity, quantities
from stlsmith.plot.decimation import Changes, change_points, extremes
from stlsmith.plot.figure import Band, Panel, Plot, Role, Series, Stretch, Truth
from stlsmith.plot.stretches import Stretches
from stlsmith.traces.time.clock import Floats, TimeUnit
from stlsmith.traces.trace import Trace

_TRUTHS: tuple[Truth, ...] = ("false", "unknown", "true")
_MOST_BANDS = 24
_MOST_MODES = 64
_WIDEST = 8000


def plot_formula(formula: Node, trace: Trace, title: str = "", width: int = 1000) -> Plot:
    """The whole trace."""
    return Chart(formula, trace).plot(title, 0, trace.clock.duration, width)


class Chart:
    """Evaluates once, and then plots any stretch of time quickly."""

    def __init__(self, formula: Node, trace: Trace) -> None:
        needs = Needs.of(formula)
        trace = trace.narrowed(needs.names)
        evaluation = Evaluation(needs, trace)
        self._formula, self._trace, self.result = formula, trace, result_of(formula, evaluation)
        self._quantities = quantities(formula, evaluation)
        self._modes = {
            each.curves[0].name: _mode_changes(each.curves[0], trace.clock.duration)
            for each in self._quantities
            if 0 < len(each.labels) <= _MOST_MODES
        }

        always = [each.formula for each in split(formula) if _is_always(each.formula)]
        parts = [part for part in dict.fromkeys(_sub_formulas(formula)) if part not in always]
        self._bands = {part: _truth(evaluation, evaluation.of(part)) for part in parts[-_MOST_BANDS:]}
        self._bodies = [_within_reach(evaluation, node) for node in always if isinstance(node, Window)]
        is_violated = self._bodies and self.result.first_violation is not None
        self._stretches = Stretches(self._bodies, self.result.worst_at, trace.clock.start) if is_violated else None

    def plot(
        self,
        title: str,
        start: float | None = None,
        end: float | None = None,
        width: int = 1000,
        violation: int | None = None,
    ) -> Plot:
        """Without `start` and `end`, the view is that violation, or what the explanation speaks of, or everything."""
        clock, width = self._trace.clock, min(max(width, 1), _WIDEST)
        asked = self._inside(start, end) if start is not None and end is not None and start < end else None
        stepping = self._stretches.stepping(violation, asked) if self._stretches else None
        view = asked or (self._around(*stepping.stretch) if stepping and stepping.index else self._first_view())
        return Plot(
            title=title,
            explanation=self.result.explanation,
            time_unit=axis_unit(clock.unit),
            start=0.0,
            end=clock.duration,
            view=view,
            panels=[self._panel(quantity, view, width) for quantity in self._quantities],
            bands=[Band(to_text(part), _segments(truth, view, width)) for part, truth in self._bands.items()],
            violations=self._violations(view, width),
            trace=self._trace.name,
            stepping=stepping,
            start_in_log=clock.start.text(0.0),
        )

    def _first_view(self) -> Stretch:
        duration = self._trace.clock.duration
        if self.result.evidence is None or duration == 0:
            return 0.0, duration or 1.0
        first, last = self.result.evidence
        if self.result.first_violation is not None:
            first = min(first, self.result.first_violation)
        return self._around(first, last)

    def _around(self, first: float, last: float) -> Stretch:
        duration = self._trace.clock.duration
        margin = max(2 * (last - first), 25 * duration / len(self._trace))
        return max(first - margin, 0.0), min(last + margin, duration) or 1.0

    def _inside(self, start: float, end: float) -> Stretch:
        """A view that was chosen before the log became shorter moves back into it."""
        duration = self._trace.clock.duration or 1.0
        if end > duration:
            return max(duration - (end - start), 0.0), duration
        return (max(start, 0.0), end) if end > 0 else (0.0, duration)

    def _panel(self, quantity: Quantity, view: Stretch, width: int) -> Panel:
        name, lines = quantity.curves[0].name, []
        for curve in quantity.curves:
            if changes := self._modes.get(curve.name):
                starts, ends, codes = changes.within(view, width)
                time, values = np.append(starts, ends[-1]), np.append(codes, codes[-1])
                values = np.where(values == 0, np.nan, values - 1)
            else:
                time, values = extremes(curve.time, curve.values, view, width)
            lines.append(_series(curve.name, "signal", time, values))
        kind = "bool" if quantity.type == "real" and Name(name) in self._bands else quantity.type
        labels = list(quantity.labels) if quantity.type == "enum" else None
        label = " against ".join(curve.name for curve in quantity.curves)
        return Panel(label, kind, lines, quantity.unit, labels, quantity.thresholds)

    def _violations(self, view: Stretch, width: int) -> list[Stretch]:
        """Those in view, and always the first of all, so that the view can go back to it."""
        if self.result.verdict != "fail":
            return []
        found = {(a, b) for body in self._bodies for a, b, truth in _segments(body, view, width) if truth == "false"}
        first = self.result.first_violation
        if first is None:
            return [self.result.evidence] if self.result.evidence else []
        return sorted(found if any(start == first for start, _ in found) else found | {(first, first)})


def series(name: str, role: Role, trace: Trace, column_name: str, width: int = 1000) -> Series:
    """One column over the whole trace."""
    view = (0.0, trace.clock.duration)
    return _series(name, role, *extremes(trace.time, trace.column(column_name).values, view, width))


def axis_unit(unit: TimeUnit) -> str:
    return unit or "log units"


def _series(name: str, role: Role, time: Floats, values: Floats) -> Series:
    return Series(name, role, time.tolist(), [value if math.isfinite(value) else None for value in values.tolist()])


def _sub_formulas(node: Node, is_condition: bool = True) -> Iterator[Node]:
    """Operands before their operator, and with them the events and conditions that functions take."""
    if isinstance(node, Call):
        sorts = [*["condition"] * bool(node.since), *function_of(node).sorts_for(len(node.arguments))]
        passes_on = is_condition and node.function in ("if", "at")
        are_conditions = [sort == "condition" or sort is None and passes_on for sort in sorts]
    else:
        are_conditions = [is_condition and not isinstance(node, Compare)] * len(children(node))
    for child, is_one in zip(children(node), are_conditions, strict=True):
        yield from _sub_formulas(child, is_one)
    if is_condition:
        yield node


def _is_always(node: Node) -> bool:
    return isinstance(node, Window) and node.op == "always"


def _truth(evaluation: Evaluation, steps: Steps) -> Changes:
    codes = (steps.values > 0).astype(np.int8) + (steps.values >= 0)
    places, timeline = change_points(codes), evaluation.timeline
    time = timeline.clock.times(timeline.ticks_of(places if steps.keys is None else steps.keys[places]))
    return Changes(time, codes[places], timeline.clock.duration)


def _within_reach(evaluation: Evaluation, always: Window) -> Changes:
    """The truth of an outer `always`'s body, and true outside its window."""
    first, last = evaluation.timeline.covered(0, evaluation.reach(always))
    outside = evaluation.presence.between(first, last + 1, TRUE, FALSE)
    return _truth(evaluation, evaluation.timeline.combine(ANY, outside, evaluation.of(always.operand)))


def _mode_changes(curve: Curve, duration: float) -> Changes:
    """Codes count from 1 here, and 0 is a gap. The lowest and highest code alone would hide a mode between them."""
    codes = np.nan_to_num(curve.values + 1, copy=False).astype(np.int8)
    places = change_points(codes)
    return Changes(curve.time[places], codes[places], duration)


def _segments(truth: Changes, view: Stretch, width: int) -> list[tuple[float, float, Truth]]:
    starts, ends, codes = (part.tolist() for part in truth.within(view, width))
    return [(start, end, _TRUTHS[code]) for start, end, code in zip(starts, ends, codes, strict=True)]
