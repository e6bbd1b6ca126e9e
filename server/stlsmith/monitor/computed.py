"""Computed quantities as people see them, in explanations and plots."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.printer import to_text
from stlsmith.logic.readback import value_text
from stlsmith.logic.tree import Arithmetic, Call, Interval, Name, Node, Number, bounds_of, map_children, walk
from stlsmith.logic.units.dimensions import unit_text
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.obligations import reaches_back
from stlsmith.monitor.timelines.ramps import Term, sampled
from stlsmith.monitor.values.operands import sources
from stlsmith.traces.trace import Column


def is_computed(node: Node) -> bool:
    """Whether it takes more than a glance at its signals to know its value."""
    return any(
        reaches_back(part)
        or isinstance(part, Call)
        and part.function != "abs"
        or isinstance(part, Arithmetic)
        and part.op in "%^"
        for part in walk(node)
    )


def reading_of(node: Node, position: int, verb: str, evaluation: Evaluation) -> str:
    """As in "the mean of current over the last 10 s was 23.1 A"."""
    value, phrase = float(sampled(term_of(node, evaluation), np.array([position]))[0]), phrase_of(node, evaluation)
    if math.isnan(value):
        return f"{phrase} had no value"
    if evaluation.terms.is_condition(node):
        return f"{to_text(node)} {verb}{'true' if value else 'false'}"
    if (column := mode_column(node, evaluation)) and value >= 0:
        return f"{phrase} {verb}{column.labels[int(value)]}"
    digits = 12 if value.is_integer() or all(isinstance(source, Name) for source in sources(node)) else 6
    return f"{phrase} {verb}{value:.{digits}g} {unit_of(node, evaluation) or ''}".rstrip()


def phrase_of(node: Node, evaluation: Evaluation) -> str:
    """In the user's terms: with no conversion of units, and with a bare bound in the seconds that it counts."""

    def as_meant(part: Node) -> Node:
        part = map_children(unconverted(part), as_meant)
        if isinstance(part, Call) and part.interval and evaluation.trace.clock.unit == "s":
            low, high = (
                replace(bound, unit="s") if bound.unit is None and bound.value not in (0, math.inf) else bound
                for bound in bounds_of(part)
            )
            return replace(part, interval=Interval(low, high))
        return part

    return value_text(as_meant(node))


def unconverted(node: Node) -> Node:
    """Without the factor or offset that resolving put on it to make units agree."""
    while isinstance(node, Arithmetic) and isinstance(node.right, Number) and node.right.is_conversion:
        node = node.left
    return node


def term_of(node: Node, evaluation: Evaluation) -> Term:
    """A mode is its index among the labels of `mode_column`."""
    return evaluation.terms.of(node, evaluation.atoms.codes(node))


def mode_column(node: Node, evaluation: Evaluation) -> Column | None:
    columns = (evaluation.trace.columns.get(source.name) for source in sources(node) if isinstance(source, Name))
    return next((column for column in columns if column and column.labels), None)


def unit_of(node: Node, evaluation: Evaluation) -> str | None:
    if evaluation.trace.clock.unit != "s" and evaluation.needs.is_timed:
        return None
    columns = evaluation.trace.columns
    names = (name for name in evaluation.needs.names if name in columns and not columns[name].labels)
    return unit_text(node, Scope({name: Signal(name, "real", columns[name].unit) for name in names}))
