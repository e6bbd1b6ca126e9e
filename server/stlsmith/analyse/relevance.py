"""Cheap tests that spare the prover: a claim can only help a contradiction if its atoms meet their opposites."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import accumulate
from operator import or_

from stlsmith.analyse.claims import All, Any, Claim, Every, Holds, Neighbour, Some, Started
from stlsmith.analyse.leaves import Above, Mode, signals_of


def parts_of(claim: Claim) -> tuple[Claim, ...]:
    match claim:
        case All(parts) | Any(parts):
            return parts
        case Some(_, _, body, between, so_far):
            return tuple(part for part in (body, between, so_far) if part)
        case Every(_, _, body) | Neighbour(_, body):
            return (body,)
    return ()


def leaves_of(claim: Claim) -> list[Holds]:
    seen: dict[Claim, None] = {}
    pending = [claim]
    while pending:
        if (current := pending.pop()) not in seen:
            seen[current] = None
            pending += parts_of(current)
    return [part for part in seen if isinstance(part, Holds)]


class Opposites:
    """Which of a file's leaves contradict which."""

    def __init__(self, leaves: Iterable[Holds], check: Callable[[], None]) -> None:
        # Equal leaves are told apart by identity, so each kind is compared once.
        kinds: dict[tuple[object, bool], list[Holds]] = defaultdict(list)
        for leaf in leaves:
            kinds[leaf.atom, leaf.is_true].append(leaf)
        self._kinds = [alike[0] for alike in kinds.values()]
        self.kind = {leaf: n for n, alike in enumerate(kinds.values()) for leaf in alike}
        self._check = check
        self._by_signal: dict[str, list[int]] = defaultdict(list)
        for n, leaf in enumerate(self._kinds):
            for name in signals_of(leaf.atom):
                self._by_signal[name].append(n)
        self._against = self.opposed({n: 1 << n for n in range(len(self._kinds))})

    def attacked_by(self, claim: Claim) -> int:
        """The kinds of leaf that this claim may contradict, as bits."""
        return self.over_leaves(self._against, claim)

    def over_leaves(self, bits: list[int], claim: Claim) -> int:
        return union(bits[self.kind[leaf]] for leaf in leaves_of(claim))

    def opposed(self, bits: Mapping[int, int]) -> list[int]:
        """Given bits for kinds of leaf: for each kind, those of all the kinds that it may contradict."""
        found = [0] * len(self._kinds)
        for sharing in self._by_signal.values():
            by_quantity: dict[int, list[tuple[Above, bool, int]]] = defaultdict(list)
            others = []
            for n in sharing:
                if isinstance(atom := self._kinds[n].atom, Above):
                    by_quantity[id(atom.quantity)].append((atom, self._kinds[n].is_true, n))
                else:
                    others.append(n)
            for n in others:
                self._check()
                found[n] |= union(bits.get(m, 0) for m in others if _may_clash(self._kinds[n], self._kinds[m]))
            for n, opposing in _opposed_limits(list(by_quantity.values()), bits):
                found[n] |= opposing
        return found

    def escapes(self, claim: Claim) -> list[int]:
        """Ways to satisfy the claim, each as the leaves that it needs. The claim matters only if all are attacked."""
        return self._escapes(claim, {})

    def _escapes(self, claim: Claim, memo: dict[Claim, list[int]]) -> list[int]:
        if claim not in memo:
            parts = [self._escapes(part, memo) for part in parts_of(claim)]
            if isinstance(claim, Holds):
                ways = [1 << self.kind[claim]]
            elif isinstance(claim, Started):
                ways = []  # the prover may well rule it out
            elif isinstance(claim, Any):
                ways = [way for part in parts for way in part]
            else:
                ways = [0]
                for part in parts:
                    ways = [way | other for way in ways for other in part][:16]
            memo[claim] = ways[:16]  # fewer ways only let more claims through
        return memo[claim]


def union(bit_sets: Iterable[int]) -> int:
    return reduce(or_, bit_sets, 0)


def members(bits: int) -> Iterator[int]:
    digits, place = f"{bits:b}"[::-1], -1
    while (place := digits.find("1", place + 1)) >= 0:
        yield place


def _opposed_limits(groups: list[list[tuple[Above, bool, int]]], bits: Mapping[int, int]) -> Iterator[tuple[int, int]]:
    """Comparisons of one signal, by quantity. Those of different quantities may always clash."""
    totals = [union(bits.get(n, 0) for _, _, n in group) for group in groups]
    before, after = list(accumulate(totals, or_, initial=0)), list(accumulate(reversed(totals), or_, initial=0))[::-1]
    for at, group in enumerate(groups):
        rest = before[at] | after[at + 1] | (0 if group[0][0].quantity.is_linear else totals[at])
        # A lower limit clashes with each upper one that sorts before it.
        group.sort(key=lambda each: (each[0].limit, each[0].is_strict, each[1]))
        for is_lower, ordered in ((True, group), (False, group[::-1])):
            passed = rest
            for _, is_true, n in ordered:
                if is_true == is_lower:
                    yield n, passed
                else:
                    passed |= bits.get(n, 0)


def _may_clash(first: Holds, second: Holds) -> bool:
    a, b = first.atom, second.atom
    if isinstance(a, Mode) and isinstance(b, Mode):
        if a.value != b.value:
            return first.is_true == second.is_true and (first.is_true or bool(a.domain))
        return first.is_true != second.is_true or (not first.is_true and a.domain == (a.value,))
    return a == b and first.is_true != second.is_true
