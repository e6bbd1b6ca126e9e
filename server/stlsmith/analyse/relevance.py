"""Cheap tests that spare the prover: a claim can only help a contradiction if its atoms meet their opposites."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from stlsmith.analyse.claims import All, Any, Claim, Every, Holds, Neighbour, Some, Started
from stlsmith.analyse.leaves import Above, Mode, signals_of


def parts_of(claim: Claim) -> tuple[Claim, ...]:
    match claim:
        case All(members) | Any(members):
            return members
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
        by_signal: dict[str, list[tuple[Holds, int]]] = defaultdict(list)
        self.bit: dict[Holds, int] = {}
        for n, alike in enumerate(kinds.values()):
            self.bit |= dict.fromkeys(alike, 1 << n)
            for name in signals_of(alike[0].atom):
                by_signal[name].append((alike[0], 1 << n))
        self._against: dict[int, int] = defaultdict(int)
        for sharing in by_signal.values():
            for leaf, bit in sharing:
                check()
                self._against[bit] |= sum(other_bit for other, other_bit in sharing if _may_clash(leaf, other))

    def attacked_by(self, claim: Claim) -> int:
        """The leaves that this claim may contradict, as bits."""
        attacked = 0
        for leaf in leaves_of(claim):
            attacked |= self._against[self.bit[leaf]]
        return attacked

    def escapes(self, claim: Claim) -> list[int]:
        """Ways to satisfy the claim, each as the leaves that it needs. The claim matters only if all are attacked."""
        return self._escapes(claim, {})

    def _escapes(self, claim: Claim, memo: dict[Claim, list[int]]) -> list[int]:
        if claim not in memo:
            parts = [self._escapes(part, memo) for part in parts_of(claim)]
            if isinstance(claim, Holds):
                ways = [self.bit[claim]]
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


def _may_clash(first: Holds, second: Holds) -> bool:
    a, b = first.atom, second.atom
    if isinstance(a, Above) and isinstance(b, Above):
        if a.quantity is not b.quantity or not a.quantity.is_linear:
            return True
        lower, upper = (a, b) if first.is_true else (b, a)
        return first.is_true != second.is_true and (lower.limit, lower.is_strict) >= (upper.limit, upper.is_strict)
    if isinstance(a, Mode) and isinstance(b, Mode):
        if a.value != b.value:
            return first.is_true == second.is_true and (first.is_true or bool(a.domain))
        return first.is_true != second.is_true or (not first.is_true and a.domain == (a.value,))
    return a == b and first.is_true != second.is_true
