"""The conditions at the leaves of formulas, in a form in which a solver can relate them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from stlsmith.logic.declarations import Signal
from stlsmith.logic.linear import Side, linear_form, without_abs
from stlsmith.logic.sorts import condition_names, sort_of
from stlsmith.logic.tree import (
    NEGATED,
    Arithmetic,
    Compare,
    Connective,
    Name,
    Node,
    Text,
    Truth,
    Unary,
    join,
    walk,
)

_HOLDS = {
    "<": Fraction.__lt__, "<=": Fraction.__le__, "==": Fraction.__eq__,
    "!=": Fraction.__ne__, ">=": Fraction.__ge__, ">": Fraction.__gt__,
}  # fmt: skip


class Flag(NamedTuple):
    """A Boolean signal is true."""

    name: str


class Mode(NamedTuple):
    """A text signal has a value. `domain` is empty unless all its values are declared."""

    name: str
    value: str
    domain: tuple[str, ...]


class Quantity:
    """The left side of comparisons. Equal ones are one object, since hashing fractions is slow."""

    def __init__(self, side: Side) -> None:
        self.side = side
        parts = (part for factors, _ in side for factor in factors for part in walk(factor))
        self.signals = frozenset(part.name for part in parts if isinstance(part, Name))
        self.is_linear = all(len(factors) == 1 and isinstance(factors[0], Name) for factors, _ in side)
        self.is_one_signal = self.is_linear and len(side) == 1


_quantities: WeakValueDictionary[Side, Quantity] = WeakValueDictionary()


class Above(NamedTuple):
    """`quantity > limit`, or `quantity >= limit`."""

    quantity: Quantity
    limit: Fraction
    is_strict: bool

    def __hash__(self) -> int:
        return hash((self.quantity, self.limit.numerator))


Atom: TypeAlias = Flag | Mode | Above


class UnsupportedError(Exception):
    """The formula has a part that analysis does not reason about."""


@dataclass(frozen=True)
class Vocabulary:
    flags: frozenset[str]
    domains: Mapping[str, tuple[str, ...]]  # of text signals; numbered modes compare as numbers

    def split(self, node: Node) -> Atom | Node:
        """A leaf's atom, or the same condition spelled with simpler leaves."""
        match node:
            case Name(name):
                return Flag(name)
            case Compare("!=", left, right):
                return Unary("not", Compare("==", left, right))
            case Compare("==", Name(name), Text(value)) | Compare("==", Text(value), Name(name)):
                return Mode(name, value, self._modes(name))
            case Compare("==", Name(a) as left, Name(b) as right) if shared := self._shared_modes(a, b):
                alike = [Connective("and", Compare("==", left, mode), Compare("==", right, mode)) for mode in shared]
                return join("or", [*alike])
            case Compare("==", left, right) if self._is_condition(left) and self._is_condition(right):
                return Connective("<->", left, right)
            case Compare():
                return without_abs(node) or self._numeric(node)
        raise UnsupportedError

    def _modes(self, name: str) -> tuple[str, ...]:
        return self.domains.get(name, ())

    def _shared_modes(self, first: str, second: str) -> list[Text]:
        return [Text(value) for value in self._modes(first) if value in self._modes(second)]

    def _is_condition(self, node: Node) -> bool:
        return sort_of(node, lambda name: "condition" if name in self.flags else None) == "condition"

    def _numeric(self, node: Compare) -> Atom | Node:
        side, op, limit = linear_form(node.op, node.left, node.right)
        if not side:
            return Truth(_HOLDS[op](Fraction(0), limit))
        first = side[0][0][0]
        if len(side) == len(side[0][0]) == 1 and self._is_condition(first):
            when_true, when_false = (Truth(_HOLDS[op](Fraction(value), limit)) for value in (1, 0))
            return Connective(
                "or", Connective("and", first, when_true), Connective("and", Unary("not", first), when_false)
            )
        if any(
            self._is_condition(part) or isinstance(part, Text) for part in walk(Arithmetic("-", node.left, node.right))
        ):
            raise UnsupportedError
        if op == "==":
            return Connective("and", Compare(">=", node.left, node.right), Compare("<=", node.left, node.right))
        if op in ("<", "<="):
            return Unary("not", Compare(NEGATED[node.op], node.left, node.right))
        return Above(_quantities.setdefault(side, Quantity(side)), limit, op == ">")


def vocabulary_of(formulas: Iterable[Node], signals: Mapping[str, Signal]) -> Vocabulary:
    flags, names = set[str](), set[str]()
    for formula in formulas:
        flags.update(condition_names(formula))
        names.update(node.name for node in walk(formula) if isinstance(node, Name))
    known = [signals[name] for name in sorted(names) if name in signals]
    flags |= {signal.name for signal in known if signal.type == "bool"}
    domains = {signal.name: signal.values for signal in known if not signal.has_numeric_values}
    return Vocabulary(frozenset(flags), domains)


def comparisons_in(truths: Mapping[Atom, bool]) -> dict[Above, bool]:
    return {atom: is_true for atom, is_true in truths.items() if isinstance(atom, Above)}


def signals_of(atom: Atom) -> frozenset[str]:
    return atom.quantity.signals if isinstance(atom, Above) else frozenset({atom.name})
