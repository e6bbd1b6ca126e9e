"""Collects the clauses of one SAT problem, and ties together the atoms of each moment."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction

from stlsmith.analyse.leaves import Above, Atom, Flag, Mode

TRUE, FALSE = 1, -1


class Clauses:
    def __init__(self, sink: Callable[[list[int]], object]) -> None:
        self.sink = sink
        self.count = TRUE
        self.atoms: dict[Hashable, dict[Atom, int]] = defaultdict(dict)  # by moment
        self._ladders: dict[Hashable, list[tuple[Fraction | int, bool, int]]] = defaultdict(list)
        sink([TRUE])

    def fresh(self) -> int:
        self.count += 1
        return self.count

    def add(self, *literals: int) -> None:
        if TRUE not in literals:
            self.sink([literal for literal in literals if literal != FALSE] or [FALSE])

    def any_of(self, literals: Iterable[int]) -> int:
        """A literal that implies one of these. Only ever assert it true."""
        options = set(literals) - {FALSE}
        if TRUE in options or len(options) <= 1:
            return TRUE if TRUE in options else next(iter(options), FALSE)
        self.add(-(result := self.fresh()), *sorted(options))
        return result

    def all_of(self, literals: Iterable[int]) -> int:
        """A literal that implies all of these. Only ever assert it true."""
        members = set(literals) - {TRUE}
        if FALSE in members or len(members) <= 1:
            return FALSE if FALSE in members else next(iter(members), TRUE)
        result = self.fresh()
        for member in sorted(members):
            self.add(-result, member)
        return result

    def exceeds(self, quantity: Hashable, limit: Fraction | int, is_strict: bool) -> int:
        """`quantity > limit` or `>=`, ordered among the quantity's other limits."""
        ladder = self._ladders[quantity]
        at = bisect(ladder, (limit, is_strict, 0))
        if at < len(ladder) and ladder[at][:2] == (limit, is_strict):
            return ladder[at][2]
        variable = self.fresh()
        if at:
            self.add(-variable, ladder[at - 1][2])
        if at < len(ladder):
            self.add(-ladder[at][2], variable)
        ladder.insert(at, (limit, is_strict, variable))
        return variable

    def atom(self, moment: Hashable, atom: Atom) -> int:
        known = self.atoms[moment]
        if atom not in known:
            match atom:
                case Flag():
                    known[atom] = self.fresh()
                case Above(quantity, limit, is_strict):
                    known[atom] = self.exceeds((moment, quantity), limit, is_strict)
                case Mode(name, value, domain):
                    declared = [self._mode(known, Mode(name, other, domain)) for other in domain]
                    if declared:
                        self.add(*declared)
                    self._mode(known, Mode(name, value, domain))
        return known[atom]

    def _mode(self, known: dict[Atom, int], mode: Mode) -> int:
        if mode not in known:
            variable = self.fresh()
            for other, rival in known.items():
                if isinstance(other, Mode) and other.name == mode.name:
                    self.add(-variable, -rival)
            known[mode] = variable
        return known[mode]
