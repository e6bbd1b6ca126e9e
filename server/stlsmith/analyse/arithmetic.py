"""Z3's part: whether comparisons that share signals can hold together, and round values for which they do."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any

from stlsmith.analyse.leaves import Above, UnsupportedError, signals_of
from stlsmith.logic.declarations import Signal
from stlsmith.logic.tree import Arithmetic, Call, Name, Negate, Node, Number

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_LARGEST = Fraction(10) ** 300  # leaves a float room for the round values near it
_STEP_LIMIT = 300_000  # Z3's own count of work, so that results do not depend on the machine's load


class Problem:
    """One moment's comparisons, each with the truth it must have."""

    def __init__(self, context: Any, truths: Mapping[Above, bool]) -> None:
        import z3

        self.z3, self.context, self.truths = z3, context, truths
        self.solver = z3.SimpleSolver(ctx=context)
        self.solver.set("rlimit", _STEP_LIMIT)
        self.divisors: list[Any] = []
        self.marks = {atom: z3.Bool(f"atom{n}", context) for n, atom in enumerate(truths)}
        for atom, is_true in truths.items():
            side = z3.Sum(
                [math.prod(map(self._term, factors), start=self._number(c)) for factors, c in atom.quantity.side]
            )
            condition = side > self._number(atom.limit) if atom.is_strict else side >= self._number(atom.limit)
            self.solver.add(z3.Implies(self.marks[atom], condition if is_true else z3.Not(condition)))

    def clash(self) -> list[Above] | None:
        """Comparisons proved unable to hold together, if there are any."""
        if self.solver.check(*self.marks.values()) != self.z3.unsat:
            return None
        core = {str(mark) for mark in self.solver.unsat_core()}
        return [atom for atom, mark in self.marks.items() if str(mark) in core]

    def values(self, earlier: Mapping[str, float], signals: Mapping[str, Signal]) -> dict[str, float] | None:
        """Values that make every comparison as wanted: the earlier ones if they do, else declared or round ones."""
        self.solver.add(*self.marks.values(), *(divisor != 0 for divisor in self.divisors))
        if self.solver.check() != self.z3.sat:
            return None
        values = {}
        for name in sorted(frozenset().union(*map(signals_of, self.truths))):
            variable = self.z3.Real("signal " + name, self.context)
            self.solver.check()
            found = self.solver.model().eval(variable, model_completion=True)
            found = (found.approx(12) if self.z3.is_algebraic_value(found) else found).as_fraction()
            if abs(found) > _LARGEST:
                return None
            wishes = [Fraction(str(earlier[name]))] if name in earlier else []
            if name in signals and signals[name].has_numeric_values:
                wishes += map(Fraction, signals[name].values)
            wishes += self._round_values(name, found)
            fits = (wish for wish in wishes if abs(wish) <= _LARGEST and self._allows(variable == self._number(wish)))
            if (chosen := next(fits, None)) is None:
                return None
            self.solver.add(variable == self._number(chosen))
            values[name] = float(chosen)
        return values

    def _allows(self, condition: Any) -> bool:
        return bool(self.solver.check(condition) == self.z3.sat)

    def _round_values(self, name: str, found: Fraction) -> list[Fraction]:
        """Clearly off each limit first, so that a plot shows which side a value is on."""
        alone = [atom for atom in self.truths if atom.quantity.is_one_signal and signals_of(atom) == {name}]
        limits = sorted({atom.limit for atom in alone})
        wishes = [(low + high) / 2 for low, high in pairwise(limits)]
        for limit in limits:
            step = _power_of_ten_below(abs(limit) / 3) if limit else Fraction(1)
            wishes += [limit - step, limit + step]
        rounded = [Fraction(f"{float(found):.{digits}g}") for digits in (1, 2, 3, 6)]
        return [*wishes, *limits, *rounded, found]

    def _number(self, value: Fraction) -> Any:
        return self.z3.RealVal(str(value), self.context)

    def _term(self, node: Node) -> Any:
        match node:
            case Number(value) if math.isfinite(value):
                return self._number(Fraction(str(value)))
            case Name(name):
                return self.z3.Real("signal " + name, self.context)
            case Negate(operand):
                return -self._term(operand)
            case Call("abs", (operand,)):
                return self.z3.If((inner := self._term(operand)) >= 0, inner, -inner)
            case Call("min" | "max" as name, arguments):
                sign = 1 if name == "max" else -1
                return reduce(lambda a, b: self.z3.If(sign * a >= sign * b, a, b), map(self._term, arguments))
            case Arithmetic(op, left, right) if op in _OPERATORS:
                first, second = self._term(left), self._term(right)
                self.divisors += [second] * (op == "/")
                return _OPERATORS[op](first, second)
        raise UnsupportedError


class Theory:
    """Remembers its answers. Not for sharing between threads."""

    def __init__(self) -> None:
        self._context: Any = None
        self._clashes: dict[frozenset[tuple[Above, bool]], list[Above] | None] = {}

    def problem(self, truths: Mapping[Above, bool]) -> Problem:
        import z3

        self._context = self._context or z3.Context()
        return Problem(self._context, truths)

    def clash(self, truths: Mapping[Above, bool]) -> list[Above] | None:
        linked = _linked(truths)
        key = frozenset(linked.items())
        if linked and key not in self._clashes:
            self._clashes[key] = self.problem(linked).clash()
        return self._clashes.get(key)


def _power_of_ten_below(value: Fraction) -> Fraction:
    return Fraction(10) ** (Decimal(value.numerator) / value.denominator).adjusted()


def _linked(truths: Mapping[Above, bool]) -> dict[Above, bool]:
    """Those that the order of each side's limits does not already settle."""
    quantities = {atom.quantity for atom in truths}
    while True:
        # A sum with a signal that nothing else mentions can be made anything.
        mentions = Counter(name for quantity in quantities for name in quantity.signals)
        free = {q for q in quantities if q.is_linear and any(mentions[name] == 1 for name in q.signals)}
        if not free:
            return {atom: is_true for atom, is_true in truths.items() if atom.quantity in quantities}
        quantities -= free
