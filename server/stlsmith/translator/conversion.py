"""Brings the sentence's values into the units of the signals that they are compared with."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import NO_SPAN, Abs, Arithmetic, Compare, Name, Negate, Node, Number, map_children, walk
from stlsmith.logic.units import convert, same_unit
from stlsmith.translator.quantities import STEPS
from stlsmith.translator.sentence import Word


@dataclass
class Converter:
    words: list[Word]
    scope: Scope
    undeclared_units: dict[str, str] = field(default_factory=dict)

    def formula(self, node: Node) -> Node:
        """Raises InputError if a value has no equivalent in its signal's unit."""
        if not isinstance(node, Compare):
            return map_children(node, self.formula)
        unit = self._common_unit(node.left, node.right) or self._sentence_unit(node)
        if unit is None:
            return node
        # In `abs(x - 20) <= 2` and `x > y + 3`, 20 is a level but 2 and 3 are differences, where °C equals K.
        is_difference = _is_difference(node.left) or any(isinstance(part, Name) for part in walk(node.right))
        left = self._term(node.left, unit, is_difference=False)
        return replace(node, left=left, right=self._term(node.right, unit, is_difference=is_difference))

    def _unit(self, node: Node) -> str | None:
        match node:
            case Name(name) if name in self.scope.signals:
                return self.scope.signals[name].unit
            case Abs(operand) | Negate(operand):
                return self._unit(operand)
            case Arithmetic("+" | "-", left, right):
                return self._common_unit(left, right)
            case Arithmetic(op, left, right):
                first, second = self._unit(left), self._unit(right)
                if first and second:
                    return None if op == "/" and first == second else f"{first}{op}{_as_factor(second, op)}"
                return first if isinstance(right, Number) else second if isinstance(left, Number) else None
        return None

    def _common_unit(self, left: Node, right: Node) -> str | None:
        first, second = self._unit(left), self._unit(right)
        if first and second and not same_unit(first, second):
            raise InputError(f"This compares a signal in {first} with one in {second}; write the formula by hand.")
        return first or second

    def _sentence_unit(self, comparison: Compare) -> str | None:
        """With nothing declared, the first unit that the sentence gives a signal serves for all its values."""
        names = [node.name for node in walk(comparison.left) if isinstance(node, Name)]
        units = [unit for node in walk(comparison) if (unit := self._spoken_unit(node))]
        has_product = any(isinstance(node, Arithmetic) and node.op in "*/" for node in walk(comparison.left))
        if not names or not units or has_product:
            return None
        for name in names:
            self.undeclared_units.setdefault(name, units[0])
        return self.undeclared_units[names[0]]

    def _spoken_unit(self, node: Node) -> str | None:
        unit = self.words[node.span.start].unit if isinstance(node, Number) and node.span != NO_SPAN else None
        return None if unit == STEPS else unit

    def _term(self, node: Node, unit: str, *, is_difference: bool) -> Node:
        match node:
            case Number(value) if spoken := self._spoken_unit(node):
                return Number(_converted(value, spoken, unit, is_difference), span=node.span)
            case Arithmetic("*" | "/") if any(isinstance(part, Name) for part in walk(node)):
                return node  # its numbers are factors
        return map_children(node, lambda child: self._term(child, unit, is_difference=is_difference))


def _converted(value: float, spoken: str, unit: str, is_difference: bool) -> float:
    is_plain_degrees = spoken.lower() in ("deg", "degree", "degrees", "°")
    if is_plain_degrees and any(same_unit(unit, scale) for scale in ("degC", "degF")):
        return value
    return convert(float(value), spoken, unit, is_difference=is_difference)


def _is_difference(node: Node) -> bool:
    return any(isinstance(part, Arithmetic) and part.op == "-" for part in walk(node))


def _as_factor(unit: str, op: str) -> str:
    """The unit as the right side of `op`, without brackets: a/(b/c) is a/b*c."""
    return unit if op == "*" else unit.translate(str.maketrans("*/", "/*"))
