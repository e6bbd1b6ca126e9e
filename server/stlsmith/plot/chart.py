"""A formula over a trace as a plot: its signals, their thresholds, and the truth of each sub-formula."""

import math
from collections.abc import Iterator

import numpy as np

from stlsmith.logic.printer import number_text, to_text
from stlsmith.logic.tree import MIRRORED, Call, Compare, Name, Node, Number, Text, Window, children, walk
from stlsmith.monitor.entry_points import result_of
from stlsmith.monitor.evaluation import Evaluation, Needs
from stlsmith.monitor.obligations import names_in, split
from stlsmith.monitor.timeline import Steps
from stlsmith.plot.decimation import Changes, change_points, extremes
from stlsmith.plot.figure import Band, Panel, Plot, Role, Series, Stretch, Threshold, Truth
from stlsmith.traces.time.clock import Floats, TimeUnit
from stlsmith.traces.trace import Column, Trace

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
        self._columns = {name: trace.columns[name] for name in names_in(formula) if name in trace.columns}
        self._thresholds = {name: thresholds(formula, Name(name)) for name in self._columns}
        held = {name: evaluation.presence.held(name, column.values) for name, column in self._columns.items()}
        self._curves = {name: _curve(evaluation, steps) for name, steps in held.items()}
        for term in list(dict.fromkeys(_calculated_terms(formula)))[:_MOST_BANDS]:
            if isinstance(steps := evaluation.terms.number(term), Steps):
                self._columns[to_text(term)] = Column(evaluation.timeline.at_rows(steps))
                self._curves[to_text(term)] = _curve(evaluation, steps)
                self._thresholds[to_text(term)] = thresholds(formula, term)
        self._modes = {
            name: _mode_changes(*self._curves[name], trace.clock.duration)
            for name, column in self._columns.items()
            if 0 < len(column.labels) <= _MOST_MODES
        }

        always = [each.formula for each in split(formula) if _is_always(each.formula)]
        parts = [part for part in dict.fromkeys(_sub_formulas(formula)) if part not in always]
        self._bands = {part: _truth(evaluation, evaluation.of(part)) for part in parts[-_MOST_BANDS:]}
        self._bodies = [_within_reach(evaluation, node) for node in always if isinstance(node, Window)]

    def plot(self, title: str, start: float | None = None, end: float | None = None, width: int = 1000) -> Plot:
        """Without `start` and `end`, the view is what the explanation speaks of, or else everything."""
        clock, width = self._trace.clock, min(max(width, 1), _WIDEST)
        view = (start, end) if start is not None and end is not None and start < end else self._first_view()
        return Plot(
            title=title,
            explanation=self.result.explanation,
            time_unit=axis_unit(clock.unit),
            start=0.0,
            end=clock.duration,
            view=view,
            panels=[self._panel(name, column, view, width) for name, column in self._columns.items()],
            bands=[Band(to_text(part), _segments(truth, view, width)) for part, truth in self._bands.items()],
            violations=self._violations(view, width),
            trace=self._trace.name,
        )

    def _first_view(self) -> Stretch:
        duration = self._trace.clock.duration
        if self.result.evidence is None or duration == 0:
            return 0.0, duration or 1.0
        first, last = self.result.evidence
        if self.result.first_violation is not None:
            first = min(first, self.result.first_violation)
        margin = max(2 * (last - first), 25 * duration / len(self._trace))
        return max(first - margin, 0.0), min(last + margin, duration)

    def _panel(self, name: str, column: Column, view: Stretch, width: int) -> Panel:
        if changes := self._modes.get(name):
            starts, ends, codes = changes.within(view, width)
            time, values = np.append(starts, ends[-1]), np.append(codes, codes[-1])
            values = np.where(values == 0, np.nan, values - 1)
        else:
            time, values = extremes(*self._curves[name], view, width)
        stands_bare = column.type == "real" and Name(name) in self._bands
        kind, labels = "bool" if stands_bare else column.type, list(column.labels) if column.type == "enum" else None
        return Panel(name, kind, [_series(name, "signal", time, values)], column.unit, labels, self._thresholds[name])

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


def thresholds(formula: Node, term: Node | str) -> list[Threshold]:
    """The numbers that a signal, or a calculation, is compared with."""
    term, found = Name(term) if isinstance(term, str) else term, []
    for node in walk(formula):
        if isinstance(node, Compare):
            for op, side, limit in ((node.op, node.left, node.right), (MIRRORED[node.op], node.right, node.left)):
                if isinstance(limit, Number) and math.isfinite(limit.value) and side in (term, Call("abs", (term,))):
                    found.append(Threshold(limit.value, f"{op} {number_text(limit.value)}"))
                    if side != term:
                        found.append(Threshold(-limit.value, f"{MIRRORED[op]} {number_text(-limit.value)}"))
    return list(dict.fromkeys(found))


def axis_unit(unit: TimeUnit) -> str:
    return unit or "log units"


def _series(name: str, role: Role, time: Floats, values: Floats) -> Series:
    return Series(name, role, time.tolist(), [value if math.isfinite(value) else None for value in values.tolist()])


def _sub_formulas(node: Node) -> Iterator[Node]:
    """Operands before their operator."""
    if not isinstance(node, Compare):
        for child in children(node):
            yield from _sub_formulas(child)
    yield node


def _calculated_terms(formula: Node) -> Iterator[Node]:
    """What is compared with a number, unless a signal's own panel shows it."""
    for node in walk(formula):
        if isinstance(node, Compare) and any(isinstance(side, Number) for side in children(node)):
            for side in children(node):
                if not isinstance(
                    side.arguments[0] if isinstance(side, Call) and side.function == "abs" else side,
                    Name | Number | Text,
                ):
                    yield side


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
    steps = evaluation.of(always.operand)
    if first > 0 or last < evaluation.timeline.end - 1:
        positions = np.arange(len(steps.values)) if steps.keys is None else np.union1d(steps.keys, [first, last + 1])
        positions = positions[positions < evaluation.timeline.end]
        values = steps.values if steps.keys is None else steps.values[steps.keys.searchsorted(positions, "right") - 1]
        steps = Steps(np.where((positions >= first) & (positions <= last), values, 1.0), positions)
    return _truth(evaluation, steps)


def _curve(evaluation: Evaluation, steps: Steps) -> tuple[Floats, Floats]:
    """Times and values: the rows, and where a sample runs out between two of them, that moment too."""
    timeline = evaluation.timeline
    if steps.keys is None or len(steps.keys) == len(evaluation.trace) or not evaluation.presence.coverages:
        return evaluation.trace.time, timeline.at_rows(steps)
    return timeline.clock.times(timeline.ticks_of(steps.keys)), steps.values


def _mode_changes(time: Floats, values: Floats, duration: float) -> Changes:
    """Codes count from 1 here, and 0 is a gap. The lowest and highest code alone would hide a mode between them."""
    codes = np.nan_to_num(values + 1, copy=False).astype(np.int8)
    places = change_points(codes)
    return Changes(time[places], codes[places], duration)


def _segments(truth: Changes, view: Stretch, width: int) -> list[tuple[float, float, Truth]]:
    starts, ends, codes = (part.tolist() for part in truth.within(view, width))
    return [(start, end, _TRUTHS[code]) for start, end, code in zip(starts, ends, codes, strict=True)]
