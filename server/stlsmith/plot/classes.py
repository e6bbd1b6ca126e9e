"""Good and bad traces drawn together, with a learned formula's thresholds and windows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stlsmith.learner.result import Alternative
from stlsmith.logic.tree import Name, Node, Wait, Window, children
from stlsmith.plot.chart import axis_unit, series
from stlsmith.plot.curves import thresholds
from stlsmith.plot.figure import Panel, Plot, Series, Stretch
from stlsmith.traces.trace import Trace

_PER_CLASS, _SUSPECTS_PER_CLASS = 12, 2
_WIDTH = 400


def plot_classes(found: Alternative, english: str, traces: Sequence[Trace]) -> Plot:
    shown = _some_of(traces, set(found.misclassified))
    end = max(trace.clock.duration for trace in shown) or 1.0
    windows: dict[str, dict[Stretch, None]] = {}
    for name, (low, high) in _reaches(found.node, (0.0, 0.0), end):
        windows.setdefault(name, {}).update({} if (low, high) == (0, end) else {(low, high): None})
    panels = [_panel(found.node, name, shown, list(stretches)) for name, stretches in windows.items()]
    share = f" Showing {len(shown)} of {len(traces)} traces." if len(shown) < len(traces) else ""
    return Plot(found.formula, english + share, axis_unit(shown[0].clock.unit), 0.0, end, (0.0, end), panels)


def _some_of(traces: Sequence[Trace], suspects: set[str]) -> list[Trace]:
    shown = []
    for is_bad in (False, True):
        side = [trace for trace in traces if (trace.label == "bad") == is_bad]
        shown += [trace for trace in side if trace.name not in suspects][:_PER_CLASS]
        shown += [trace for trace in side if trace.name in suspects][:_SUSPECTS_PER_CLASS]
    return shown


def _reaches(node: Node, reach: Stretch, end: float) -> Iterator[tuple[str, Stretch]]:
    """Each signal, with the stretch of time in which its values can matter."""
    if isinstance(node, Name):
        yield node.name, reach
    for side, child in enumerate(children(node)):
        low, high = reach
        if isinstance(node, Window | Wait):
            ends = (node.interval.low.value, node.interval.high.value) if node.interval else (0.0, end)
            low += 0 if isinstance(node, Wait) and side == 0 else float(ends[0])
            high += float(ends[1])
        yield from _reaches(child, (min(low, end), min(high, end)), end)


def _panel(formula: Node, name: str, shown: list[Trace], windows: list[Stretch]) -> Panel:
    columns = [trace.column(name) for trace in shown]
    first, labels = columns[0], list(dict.fromkeys(label for column in columns for label in column.labels))

    def line(trace: Trace) -> Series:
        drawn = series(trace.name, trace.label or "good", trace, name, _WIDTH)
        if first.type != "enum":
            return drawn
        codes = [labels.index(label) for label in trace.column(name).labels]  # each log numbers its own modes
        return replace(drawn, values=[None if value is None else codes[int(value)] for value in drawn.values])

    kind = "bool" if all(column.is_binary for column in columns) else first.type
    lines = [line(trace) for trace in shown]
    return Panel(name, kind, lines, first.unit, labels if kind == "enum" else None, thresholds(formula, name), windows)
