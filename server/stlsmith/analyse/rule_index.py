"""The cheap tests of `relevance`, on all rules at once. A set of rules is an integer with a bit for each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from stlsmith.analyse.claims import Claim
from stlsmith.analyse.relevance import Opposites, leaves_of, members, union


class RuleIndex:
    """`hits` are the escapes that some claims attack: a set of rules for first escapes, above it one for second, …"""

    def __init__(self, kept: Mapping[int, Claim], escapes: Mapping[Claim, list[int]], opposites: Opposites) -> None:
        self._opposites, self._width = opposites, max(kept, default=0) + 1
        self.all = union(1 << n for n in kept)
        holders: dict[int, int] = defaultdict(int)
        needers: dict[int, int] = defaultdict(int)
        self._having: dict[int, int] = defaultdict(int)  # for each place among escapes, the rules that have one there
        for n, claim in kept.items():
            for leaf in leaves_of(claim):
                holders[opposites.kind[leaf]] |= 1 << n
            for place, way in enumerate(escapes[claim]):
                self._having[place] |= 1 << n
                for kind in members(way):
                    needers[kind] |= 1 << (place * self._width + n)
        self._attackers, self._hits = opposites.opposed(holders), opposites.opposed(needers)
        self._hits_of: dict[Claim, int] = {}
        self._own_hits = union(
            1 << (place * self._width + n)
            for n, claim in kept.items()
            for attacked in [opposites.attacked_by(claim)]
            for place, way in enumerate(escapes[claim])
            if way & attacked
        )

    def hits(self, claims: Iterable[Claim]) -> int:
        found = 0
        for claim in claims:
            if claim not in self._hits_of:
                self._hits_of[claim] = self._opposites.over_leaves(self._hits, claim)
            found |= self._hits_of[claim]
        return found

    def cornered(self, hits: int) -> int:
        """The rules with no escape left."""
        return self.all & ~union(having & ~(hits >> place * self._width) for place, having in self._having.items())

    def set_off(self, hits: int) -> int:
        """The rules that have lost an escape, and have at most one left."""
        any_hit = one_left = two_left = 0
        for place, having in self._having.items():
            hit = having & hits >> place * self._width
            any_hit, two_left, one_left = any_hit | hit, two_left | one_left & (having ^ hit), one_left | having ^ hit
        return any_hit & ~two_left

    def rivals(self, claim: Claim, ways: list[int]) -> int:
        """The rules that, each alone, may contradict a claim that has these escapes."""
        found = self.cornered(self.hits([claim]) | self._own_hits)
        attacked = self._opposites.attacked_by(claim)
        for way in ways:
            if found and not way & attacked:
                found &= union(self._attackers[kind] for kind in members(way))
        return found
