"""Brings the sentence's values into the units of their signals. Where those are unknown, a value keeps its own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import FormulaError
from stlsmith.logic.resolve import Resolver, resolve
from stlsmith.logic.tree import NO_SPAN, Arithmetic, Call, Compare, Name, Node, Number, map_children, walk
from stlsmith.logic.units.terms import UnitError
from stlsmith.logic.units.unit import convert
from stlsmith.logic.units.unit_spellings import canonical
from stlsmith.translator.english.quantities import STEPS
from stlsmith.translator.english.sentence import Word

_TIMED = ("rate", "age", "duration", "integral")


@dataclass
class Converter:
    words: list[Word]
    scope: Scope
    undeclared_units: dict[str, str] = field(default_factory=dict)

    def formula(self, node: Node) -> Node:
        """Raises InputError if a value has no equivalent in its signal's unit."""
        if not isinstance(node, Compare):
            return map_children(node, self.formula)
        spoken = self._in_one_unit(_map_numbers(node, self._with_spoken_unit))
        resolver = Resolver(self.scope)
        try:
            resolver.formula(spoken)
        except UnitError as failure:
            if failure.is_certain or spoken != node:
                raise
            return node  # the sentence gives no unit either, and the formula's own error asks for one
        for assumed in resolver.findings.assumptions:
            if assumed.unit.spelling:
                self.undeclared_units.setdefault(assumed.signal, assumed.unit.spelling)
        if any(isinstance(part, Call) and part.function in _TIMED for part in walk(node)):
            return spoken  # nobody would recognise 5 °C/min as 0.0833
        values = resolver.findings.bare_values
        bare = _map_numbers(spoken, lambda n: Number(values[n.span], span=n.span) if n.span in values else n)
        try:
            resolve(bare, self.scope)
        except FormulaError:
            return spoken  # without their units, its numbers could be read in two ways
        return bare

    def _with_spoken_unit(self, number: Number) -> Number:
        unit = self.words[number.span.start].unit if number.span != NO_SPAN else None
        if unit is None or unit == STEPS:
            return number
        is_word = unit.replace(" ", "").isalpha() and len(unit) > 4
        return replace(number, unit=canonical(unit) if is_word else unit)

    def _in_one_unit(self, comparison: Node) -> Node:
        """A signal of unknown unit may meet only one, so the first that the sentence gives it serves throughout."""
        parts = list(walk(comparison))
        names = [part.name for part in parts if isinstance(part, Name)]
        unit = next((self.undeclared_units[name] for name in names if name in self.undeclared_units), None)
        if unit is None or any(isinstance(part, Arithmetic) for part in parts):
            return comparison

        def converted(number: Number) -> Number:
            return (
                Number(convert(float(number.value), number.unit, unit), unit, span=number.span)
                if number.unit
                else number
            )

        return _map_numbers(comparison, converted)


def _map_numbers(node: Node, change: Callable[[Number], Number]) -> Node:
    return change(node) if isinstance(node, Number) else map_children(node, lambda child: _map_numbers(child, change))
