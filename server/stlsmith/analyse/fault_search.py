"""Faults in a specification that are proved to be there: unsatisfiable, tautology, conflict and redundant."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from heapq import merge
from typing import Literal, NamedTuple

from stlsmith.analyse.arithmetic import Theory
from stlsmith.analyse.claims import NOTHING, All, Claim, Claims, Every, Some
from stlsmith.analyse.leaves import UnsupportedError, vocabulary_of
from stlsmith.analyse.prover import refute
from stlsmith.analyse.relevance import Opposites, leaves_of, members, union
from stlsmith.analyse.rule_index import RuleIndex
from stlsmith.analyse.ticks import window_of
from stlsmith.analyse.unknowns import has_unknowns
from stlsmith.logic.declarations import Signal
from stlsmith.logic.tree import Connective, Name, Node, Truth, Unary, Window, map_children, walk
from stlsmith.monitor.obligations import Obligation, split

MAX_GROUP = 10
MAX_FORMULA_SIZE = 400
# Comparing requirements with each other is bounded by a count, not a clock, so that every machine finds the same.
CONFLICT_STEPS, REDUNDANCY_STEPS = 2_400_000, 4_000_000
_STEPS_PER_TEST, _STEPS_PER_CLAIM = 5, 300
_CHAIN_LENGTH = 5
_MAX_RELATED = 40
# Gives a proof a moment far from the start, where no past window is cut short.
_LATE = Every(10**21, math.inf, NOTHING)


@dataclass(frozen=True)
class Fault:
    code: Literal["unsatisfiable", "tautology", "conflict", "redundant", "unfinished"]
    subject: int  # indexes into the formulas
    others: tuple[int, ...] = ()
    trigger: Node | None = None


class _Trigger(NamedTuple):
    condition: Node
    occurs: Claim
    is_answered: Claim  # it occurs at a moment that is decided, which a pass needs
    rest: Claim  # the requirement's other conjuncts are kept
    is_ban: bool  # `a -> false` and `a -> not a` are ways to say "never a"


@dataclass(frozen=True, eq=False)
class _Rule:
    """What is claimed when a requirement is kept, when it is broken, and when each of its triggers occurs."""

    formula: Node
    kept: Claim
    broken: Claim
    triggers: tuple[_Trigger, ...]
    is_all_triggered: bool
    signals: frozenset[str]


@dataclass
class Memory:
    """What one run leaves for the next, valid while the signals' declarations stay the same."""

    rules: dict[Node, _Rule] = field(default_factory=dict)
    proofs: dict[Hashable, list[int] | None] = field(default_factory=dict)


def find_faults(
    formulas: Sequence[Node],
    signals: Mapping[str, Signal],
    memory: Memory | None = None,
    check: Callable[[], None] = lambda: None,
) -> Iterator[Fault]:
    """The formulas are resolved. `check` is called between proofs and may raise to stop the search."""
    memory = memory or Memory()
    rules = {}
    for n, formula in enumerate(formulas):
        check()
        if formula not in memory.rules and sum(1 for _ in walk(formula)) <= MAX_FORMULA_SIZE:
            with suppress(UnsupportedError):  # an outer window that starts between two ticks
                memory.rules[formula] = _rule(formula, signals)
        if rule := memory.rules.get(formula):
            rules[n] = rule
    memory.rules = {rule.formula: rule for rule in rules.values()}
    search = _Search(rules, memory, check)
    yield from search.faults()
    memory.proofs = search.proofs


def _rule(formula: Node, signals: Mapping[str, Signal]) -> _Rule:
    claims = Claims(vocabulary_of([formula], signals))
    obligations = split(formula)
    triggers = [_trigger(each, obligations, claims) for each in obligations if each.trigger]
    at_start = _at_first_row(formula)
    kept, broken = claims.of(at_start, True, False), claims.of(at_start, False, True)
    # Where a computed value is lacking nothing is broken, but a pass needs some moment that is decided.
    for each in obligations:
        if each.body and not each.trigger and has_unknowns(each.body):
            kept = All((kept, Some(0, math.inf, claims.of(each.body, True, True))))
    names = frozenset(node.name for node in walk(formula) if isinstance(node, Name))
    return _Rule(formula, kept, broken, tuple(triggers), len(triggers) == len(obligations), names)


def _at_first_row(node: Node) -> Node:
    """Nothing rises or falls there."""
    match node:
        case Unary("rise" | "fall"):
            return Truth(False)
        case Connective() | Unary("not"):
            return map_children(node, _at_first_row)
    return node


def _trigger(obligation: Obligation, conjuncts: list[Obligation], claims: Claims) -> _Trigger:
    outer, condition = obligation.formula, obligation.trigger
    assert isinstance(outer, Window) and condition
    occurs = Some(*window_of(outer.interval), claims.of(condition, True, True))
    rest = All(tuple(claims.of(other.formula, True, False) for other in conjuncts if other is not obligation))
    bans = Connective("->", condition, Truth(False)), Connective("->", condition, Unary("not", condition))
    is_answered = occurs
    if has_unknowns(outer.operand):
        is_answered = Some(occurs.low, occurs.high, All((occurs.body, claims.of(outer.operand, True, True))))
    return _Trigger(condition, occurs, is_answered, rest, outer.operand in bans)


class _OutOfSteps(Exception):
    pass


class _Search:
    def __init__(self, rules: dict[int, _Rule], memory: Memory, check: Callable[[], None]) -> None:
        self.rules, self.memory, self.check = rules, memory, check
        self.proofs: dict[Hashable, list[int] | None] = {}
        self.theory = Theory()
        claims = [
            claim
            for rule in rules.values()
            for claim in (
                rule.kept,
                rule.broken,
                *(claim for t in rule.triggers for claim in (t.occurs, t.is_answered)),
            )
        ]
        self.opposites = opposites = Opposites(leaves_of(All(tuple(claims))), check)
        self.users: dict[str, int] = defaultdict(int)
        for n, rule in rules.items():
            for name in rule.signals:
                self.users[name] |= 1 << n
        self.attacks: dict[Claim, int] = {}
        self.escapes: dict[Claim, list[int]] = {}
        for claim in claims:
            check()
            self.attacks[claim], self.escapes[claim] = opposites.attacked_by(claim), opposites.escapes(claim)
        self.steps_left = math.inf
        self.first_alike: dict[_Rule, int] = {}

    def faults(self) -> Iterator[Fault]:
        alone = {n: fault for n, rule in self.rules.items() if (fault := self._fault_alone(n, rule))}
        yield from alone.values()
        self.rules = {n: rule for n, rule in self.rules.items() if n not in alone}
        self.index = RuleIndex({n: rule.kept for n, rule in self.rules.items()}, self.escapes, self.opposites)
        self.all_hits = self.index.hits(rule.kept for rule in self.rules.values())
        conflicts, last_compared = self._within_budget(self._conflicts, CONFLICT_STEPS)
        yield from _smallest(conflicts)
        redundant, last_ranked = self._within_budget(self._redundancy, REDUNDANCY_STEPS)
        yield from redundant
        if stops := [n for n in (last_compared, last_ranked) if n is not None]:
            yield Fault("unfinished", min(stops))

    def _within_budget(
        self, search: Callable[[int, _Rule], Iterator[Fault]], steps: int
    ) -> tuple[list[Fault], int | None]:
        """What it finds for each rule in turn, and the rule at which its steps ran out, if they did."""
        self.steps_left, found = steps, list[Fault]()
        for n, rule in self.rules.items():
            try:
                found.extend(search(n, rule))
            except _OutOfSteps:
                return found, n
        return found, None

    def _spend(self, steps: int) -> None:
        self.check()
        self.steps_left -= steps
        if self.steps_left < 0:
            raise _OutOfSteps

    def _neighbours(self, n: int) -> int:
        """Only rules that share a signal can bear on each other."""
        return union(self.users[name] for name in self.rules[n].signals) & ~(1 << n)

    def _rivals(self, n: int, claim: Claim) -> Iterator[int]:
        return members(self.index.rivals(claim, self.escapes[claim]) & self._neighbours(n))

    def _redundancy(self, n: int, rule: _Rule) -> Iterator[Fault]:
        first_alike = self.first_alike.setdefault(rule, n)
        others = merge(self._rivals(n, rule.broken), [first_alike] if first_alike < n else [])
        if (other := next((m for m in others if self._makes_redundant(m, n)), None)) is not None:
            yield Fault("redundant", n, (other,))

    def _refute(self, given: Sequence[Claim], optional: Sequence[Claim] = ()) -> list[int] | None:
        key = (tuple(given), tuple(optional))
        self._spend(_STEPS_PER_CLAIM * (len(given) + len(optional)))  # also if it is known, so that all runs agree
        if key not in self.memory.proofs:
            self.memory.proofs[key] = refute(given, optional, self.theory)
        self.proofs[key] = self.memory.proofs[key]
        return self.proofs[key]

    def _is_cornered(self, claim: Claim, attacked: int) -> bool:
        """Every way to satisfy the claim needs a leaf that is contradicted; else no proof need be tried."""
        return all(way & attacked for way in self.escapes[claim])

    def _is_impossible(self, *claims: Claim) -> bool:
        self._spend(_STEPS_PER_TEST)
        attacked = self._attacked(claims)
        return (
            all(self._is_cornered(claim, attacked) for claim in claims) and self._refute([*claims, _LATE]) is not None
        )

    def _fault_alone(self, n: int, rule: _Rule) -> Fault | None:
        if self._is_impossible(rule.kept):
            return Fault("unsatisfiable", n)
        for trigger in rule.triggers:
            if self._is_impossible(trigger.occurs):
                return Fault("tautology", n, trigger=trigger.condition)
        if self._is_impossible(rule.broken):
            return Fault("tautology", n)
        for trigger in rule.triggers:
            if self._is_impossible(rule.kept, trigger.is_answered) and not self._is_banned(trigger):
                return Fault("conflict", n, trigger=trigger.condition)
        return None

    def _is_banned(self, trigger: _Trigger) -> bool:
        """Its own requirement rules it out on purpose."""
        return trigger.is_ban or self._refute([trigger.occurs, trigger.rest, _LATE]) is not None

    def _conflicts(self, n: int, rule: _Rule) -> Iterator[Fault]:
        live = [trigger for trigger in rule.triggers if not self._is_impossible(rule.kept, trigger.is_answered)]
        if not rule.is_all_triggered or len(live) < len(rule.triggers):
            for group in self._clashing_groups(n, [rule.kept]):
                yield Fault("conflict", n, group)
        for trigger, occurs, is_answered, _, _ in live:
            for group in self._clashing_groups(n, [rule.kept, is_answered]):
                # Defence in depth: the others rule the trigger out, whatever the response is.
                others = [self.rules[m].kept for m in group]
                if self._refute([occurs, *others]) is None and not self._is_ruled_out(n, occurs):
                    is_unconditional = self._refute([rule.kept, *others, _LATE]) is not None
                    yield Fault("conflict", n, group, None if is_unconditional else trigger)

    def _is_ruled_out(self, n: int, occurs: Claim) -> bool:
        return any(self._is_impossible(occurs, self.rules[m].kept) for m in self._rivals(n, occurs))

    def _clashing_groups(self, n: int, given: list[Claim]) -> Iterator[tuple[int, ...]]:
        """Each rule that contradicts the given claims by itself, or else one larger group that does."""
        related = self._related(n, given)
        if len(related) > MAX_GROUP or (related and self._group(given, related) is not None):
            singles = ((m,) for m in related if self._is_impossible(*given, self.rules[m].kept))
            if first := next(singles, None):
                yield first
                yield from singles
            else:
                yield from filter(None, [self._group(given, related[:MAX_GROUP])])

    def _group(self, given: list[Claim], related: list[int]) -> tuple[int, ...] | None:
        core = self._refute([*given, _LATE], [self.rules[m].kept for m in related])
        return None if core is None else tuple(sorted(related[at] for at in core))

    def _related(self, n: int, given: list[Claim]) -> list[int]:
        """The rules that the given claims may set off, nearest first, without those that nothing opposes."""
        index, hits = self.index, self.index.hits(given)
        waiting = index.cornered(hits | self.all_hits) & ~(1 << n)  # no others can be part of a contradiction
        related: list[int] = []
        near = self._neighbours(n)
        for _ in range(_CHAIN_LENGTH):
            new = index.set_off(hits) & near & waiting
            self._spend(new.bit_count())
            if not new:
                break
            waiting ^= new
            related += (added := list(members(new)))
            if len(related) > _MAX_RELATED:
                break
            near |= union(map(self._neighbours, added))
            hits |= index.hits(self.rules[m].kept for m in added)
        while True:
            self._spend(len(related))
            claims = [*given, *(self.rules[m].kept for m in related)]
            cornered = index.cornered(index.hits(claims))
            if len(left := [m for m in related if cornered >> m & 1]) == len(related):
                return related if self._is_cornered(given[0], self._attacked(claims)) else []
            related = left

    def _attacked(self, claims: Sequence[Claim]) -> int:
        attacked = 0
        for claim in claims:
            attacked |= self.attacks[claim]
        return attacked

    def _makes_redundant(self, m: int, n: int) -> bool:
        """Of two equivalent rules, the later is the redundant one."""
        stronger, rule = self.rules[m], self.rules[n]
        if stronger is rule:
            return m < n
        if not self._is_impossible(stronger.kept, rule.broken):
            return False
        if m > n and self._is_impossible(rule.kept, stronger.broken):
            return False
        return not any(self._is_impossible(stronger.kept, trigger.occurs) for trigger in rule.triggers)


def _smallest(conflicts: list[Fault]) -> Iterator[Fault]:
    """One finding for each group, and none for a group that holds a smaller one."""
    reported: dict[int, list[set[int]]] = defaultdict(list)  # by their first member
    for fault in sorted(conflicts, key=lambda fault: (len(fault.others), fault.trigger is not None)):
        own = {fault.subject, *fault.others}
        if not any(group <= own for member in own for group in reported[member]):
            reported[min(own)].append(own)
            yield fault
