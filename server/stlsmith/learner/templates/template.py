"""A template on some traces: its dials, and the monitor's verdict at any setting of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from stlsmith import monitor
from stlsmith.errors import InputError
from stlsmith.learner.templates.dials import Dial, bound_dial, number_dial
from stlsmith.learner.templates.holes import Place, filled, hole_spans, places
from stlsmith.logic import tree
from stlsmith.logic.checks import check_formula
from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.diagnostic import FormulaError
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Bound, Compare, Hole, Name, Node, Number, Span
from stlsmith.logic.units.unit import time_unit
from stlsmith.monitor.bounds import require_clock
from stlsmith.monitor.obligations import names_in
from stlsmith.traces.trace import Trace

_MOST_HOLES, _MOST_CONDITIONS = 8, 2
_STEPS_PER_ROW = 100


def parsed_template(text: str, scope: Scope) -> Node:
    node = parse(text, scope)
    if errors := [each for each in check_formula(node, scope) if each.severity == "error"]:
        raise FormulaError(errors)
    own = hole_spans(node)
    if set(hole_spans(resolve(node, scope))) - set(own):
        raise InputError("A `let` that this formula uses has a hole. Make it a parameter, and pass ? for it.")
    if not own:
        raise InputError("The template has no hole. Write ? for a number or a bound, and ?? for a condition.")
    conditions = sum(isinstance(part, Hole) and part.is_condition for part in tree.walk(node))
    if len(own) > _MOST_HOLES or conditions > _MOST_CONDITIONS:
        raise InputError(
            f"A template can have {_MOST_HOLES} holes, {_MOST_CONDITIONS} of them conditions. Fill in some by hand."
        )
    return node


class Template:
    def __init__(self, text: str, scope: Scope, traces: Sequence[Trace]) -> None:
        self.text, self.node = text, parsed_template(text, scope)
        self.names = names_in(resolve(self.node, scope))
        has_condition = any(isinstance(part, Hole) and part.is_condition for part in tree.walk(self.node))
        # Narrowed once, so that a log with several rates is not put together again for each of thousands of verdicts.
        self.traces = [
            replace(run.narrowed([*self.names, *(run.columns if has_condition else ())]), recorder=None)
            for run in traces
        ]
        self.scope = replace(scope, signals={**self._logged_signals(scope), **scope.signals})
        resolved = resolve(self.node, self.scope)
        ones = dict.fromkeys(hole_spans(resolved), 1.0)
        for run in self.traces:
            require_clock(filled(resolved, ones), run, run.claimed)
        if len({run.clock.unit for run in self.traces}) > 1:
            raise InputError("The traces do not count time alike. Name the time column and its unit.")
        found = places(resolved, self._sign_of)
        if len(found) < len(hole_spans(self.node)):
            raise InputError("A hole is passed to a definition that does not use it, so no log can fill it.")
        self.conditions = [place for place in found if isinstance(place.hole, Hole) and place.hole.is_condition]
        self._stand_ins: dict[Span, float | Node] = {**ones}
        self._stand_ins.update((place.hole.span, tree.Truth(True)) for place in self.conditions)
        self.dials = [self._dial(place) for place in found if place not in self.conditions]

    def mark(self, hole: Span) -> Span:
        """Of its question marks alone, without a bound's sign or unit."""
        return Span(self.text.index("?", *hole), self.text.rindex("?", *hole) + 1)

    def _logged_signals(self, scope: Scope) -> dict[str, Signal]:
        signals = {}
        for name in self.names:
            columns = [run.columns[name] for run in self.traces if name in run.columns]
            if len(units := {column.unit for column in columns} - {None}) > 1:
                raise InputError(
                    f"The logs give {name} in {' and '.join(sorted(map(str, units)))}. Learn from a .req file that "
                    "declares its unit."
                )
            if columns and not any(column.labels for column in columns) and not scope.defines(name):
                signals[name] = Signal(name, "real", next(iter(units), None))
        return signals

    def values_of(self, term: Node) -> np.ndarray:
        """At every row of every trace."""
        test = Compare(">=", term, Number(0))
        return np.concatenate([monitor.robustness(test, run) for run in self.traces])

    def _sign_of(self, term: Node) -> int:
        if hole_spans(term):
            return 0
        values = np.array([term.value]) if isinstance(term, Number) else self.values_of(term)
        return 1 if not (values < 0).any() else -1 if not (values > 0).any() else 0

    def _dial(self, place: Place) -> Dial:
        if isinstance(place.hole, Bound):
            return self._bound_dial(place, place.hole)
        span, test = place.hole.span, place.around
        if not isinstance(test, Compare):
            raise InputError("A ? can only be filled inside a comparison, or as a bound.")
        for side, other in ((test.left, test.right), (test.right, test.left)):
            if isinstance(side, Hole) and side.span == span:
                return number_dial(
                    span, self.values_of(filled(other, self._stand_ins)), place.direction, self._unit_of(other)
                )
        difference = tree.Arithmetic("-", test.left, test.right)
        if place.direction:
            at_0, at_1 = (self.values_of(filled(difference, {**self._stand_ins, span: x})) for x in (0.0, 1.0))
            with np.errstate(all="ignore"):
                return number_dial(span, np.round(at_0 / (at_0 - at_1), 11), place.direction, None)
        signals = [self.values_of(Name(name)) for name in names_in(test) if self._is_real(name)]
        return number_dial(span, np.concatenate([np.zeros(1)[: not signals], *signals]), 0, None)

    def _is_real(self, name: str) -> bool:
        return all(name in run.columns and not run.columns[name].labels for run in self.traces)

    def _unit_of(self, term: Node) -> str | None:
        while isinstance(term, tree.Call) and term.function in ("abs", "min", "max", "mean", "rms"):
            term = term.arguments[0]
        signal = self.scope.signals.get(term.name) if isinstance(term, Name) else None
        return signal.unit if signal else None

    def _bound_dial(self, place: Place, hole: Bound) -> Dial:
        bounds = tree.bounds_of(place.around)
        unit = hole.unit or next((bound.unit for bound in bounds if bound.unit), None)
        scale = float(tree.SECONDS_PER_UNIT[time_unit(unit or "s") or "s"])
        known = [None if isinstance(b.value, str) or b.value == math.inf else float(b.seconds) / scale for b in bounds]
        longest = max(run.clock.duration for run in self.traces) / scale
        least, most = known[0] or 0.0, longest if known[-1] is None else known[-1]
        is_timed = self.traces[0].clock.unit != "rows"
        step = 10.0 ** math.floor(math.log10(self._resolution / scale)) if is_timed else 1.0
        shown = unit or ("s" if self.traces[0].clock.unit == "s" else None)
        return bound_dial(hole.span, least, most, step, place.direction, shown)

    @cached_property
    def _resolution(self) -> float:
        """Well below the gap between rows, unless the clock cannot measure that."""
        gaps = np.concatenate([np.diff(run.time) for run in self.traces])
        usual = float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 1.0
        doubts = [run.clock.doubt.shortest_bound for run in self.traces if run.clock.doubt]
        return max([usual / _STEPS_PER_ROW, *(9.99 * doubt for doubt in doubts if doubt < math.inf)])
