"""What a formula's panels show: its signals, and each quantity that it computes beside its limit."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stlsmith.logic.declarations import SignalType
from stlsmith.logic.printer import number_text, to_text
from stlsmith.logic.tree import MIRRORED, Call, Compare, Name, Node, Number, Text, Truth, children, walk
from stlsmith.monitor.computed import is_computed, mode_column, term_of, unit_of
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.timelines.ramps import Ramp, Term, held, outline
from stlsmith.monitor.timelines.timeline import Steps, merged
from stlsmith.plot.figure import Threshold
from stlsmith.traces.time.clock import Floats

_MOST_QUANTITIES = 24
_SMOOTH_POINTS = 4000  # at least, for a value that varies between the rows


class Curve(NamedTuple):
    name: str
    time: Floats
    values: Floats


class Quantity(NamedTuple):
    curves: list[Curve]  # its own, then that of a limit which changes
    type: SignalType
    unit: str | None
    labels: tuple[str, ...]
    thresholds: list[Threshold]


def quantities(formula: Node, evaluation: Evaluation) -> list[Quantity]:
    found = []
    for name in evaluation.needs.names:
        if column := evaluation.trace.columns.get(name):
            curve = _curve(name, evaluation.presence.held(name, column.values), evaluation)
            found.append(Quantity([curve], column.type, column.unit, column.labels, thresholds(formula, name)))
    for sides in list(dict.fromkeys(_calculations(formula, evaluation)))[:_MOST_QUANTITIES]:
        terms = [term_of(side, evaluation) for side in sides]
        if not all(isinstance(term, float) for term in terms):
            curves = [_curve(to_text(side), term, evaluation) for side, term in zip(sides, terms, strict=True)]
            found.append(Quantity(curves, "real", unit_of(sides[0], evaluation), (), thresholds(formula, sides[0])))
    return found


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


def _calculations(formula: Node, evaluation: Evaluation) -> Iterator[tuple[Node, ...]]:
    """What is compared with a number, unless a signal's own panel shows it; or both sides, if one is computed."""
    for node in walk(formula):
        if not isinstance(node, Compare) or evaluation.compares_conditions(node):
            continue
        sides = children(node)
        if any(isinstance(side, Text | Truth) or mode_column(side, evaluation) for side in sides):
            continue
        if any(isinstance(side, Number) for side in sides):
            yield from ((side,) for side in sides if not isinstance(_without_abs(side), Name | Number))
        elif any(map(is_computed, sides)):
            yield sides


def _without_abs(node: Node) -> Node:
    return node.arguments[0] if isinstance(node, Call) and node.function == "abs" else node


def _curve(name: str, term: Term, evaluation: Evaluation) -> Curve:
    """The rows, and any moment between them at which the value changes."""
    timeline = evaluation.timeline
    steps = outline(term, timeline) if isinstance(term, Ramp) else held(term, timeline)
    if isinstance(term, Ramp) and len(steps.values) < _SMOOTH_POINTS:
        keys = merged(steps.positions(), np.arange(0, timeline.end, max(timeline.end // _SMOOTH_POINTS, 1)))
        steps = Steps(term.sampled(keys), keys)
    if steps.keys is None or steps.keys is timeline.from_rows(steps.values).keys:
        return Curve(name, evaluation.trace.time, steps.values)
    keys = merged(steps.keys, np.array([timeline.end - 1]))
    return Curve(name, timeline.clock.times(timeline.ticks_of(keys)), steps.sampled(keys))
