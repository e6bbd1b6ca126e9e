"""Formulas as the prover takes them: negation pushed to the atoms.

A claim is always *implied by* what it stands for. What cannot be said exactly is weakened, so refuting it is a proof.
Time goes on for ever but has a start, where bounded past windows are unknown: `is_sure` says whether the formula is
claimed to be true, or only not false.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TypeAlias, assert_never

from stlsmith.analyse.leaves import Atom, Flag, UnsupportedError, Vocabulary
from stlsmith.analyse.ticks import Ticks, window_of
from stlsmith.analyse.unknowns import abstracted, by_cases, facts_about, may_lack_a_value
from stlsmith.logic.functions import function_of
from stlsmith.logic.lowering import Junction, Over, Signed, Step, Turn, Until, lowered
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    PAST_OPS,
    Call,
    Interval,
    Node,
    Shifted,
    Unary,
    walk,
)
from stlsmith.monitor.obligations import is_temporal


@dataclass(frozen=True, eq=False)
class Holds:
    atom: Atom
    is_true: bool


@dataclass(frozen=True, eq=False)
class All:
    members: tuple[Claim, ...]


@dataclass(frozen=True, eq=False)
class Any:
    members: tuple[Claim, ...]


@dataclass(frozen=True, eq=False)
class Started:
    """At least this much time has (or has not) passed since the start."""

    ticks: int
    is_true: bool


@dataclass(frozen=True, eq=False)
class Every:
    """At every moment from `low` to `high` ahead; the past is negative."""

    low: Ticks
    high: Ticks
    body: Claim


@dataclass(frozen=True, eq=False)
class Some:
    """At some moment in the window. `between` holds from now up to that moment, exclusive of it."""

    low: Ticks
    high: Ticks
    body: Claim
    between: Claim | None = None
    # Held in its own window, as far as that moment, inclusive: what is left of `not (p until q)` once p breaks.
    so_far: Every | None = None


@dataclass(frozen=True, eq=False)
class Neighbour:
    """At the next row, or the previous one."""

    is_next: bool
    body: Claim


Claim: TypeAlias = Holds | All | Any | Started | Every | Some | Neighbour
NOTHING = All(())
# `s_next` is how a formula speaks of a log's end, so it is never assumed to find a row.
_HAS_NEXT_ROW = Flag("s_next true")


class Claims:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._memo: dict[tuple[int, bool, bool], tuple[Node, Claim]] = {}

    def of(self, node: Node, is_true: bool, is_sure: bool) -> Claim:
        key = (id(node), is_true, is_sure)  # nested `<->` would otherwise take exponential time
        if key not in self._memo:
            try:
                claim = self._claim(node, is_true, is_sure)
            except UnsupportedError:
                claim = NOTHING
            self._memo[key] = (node, claim)
        return self._memo[key][1]

    def _claim(self, node: Node, is_true: bool, is_sure: bool) -> Claim:
        def part(signed: Signed) -> Claim:
            return self.of(*signed, is_sure)

        match form := lowered(node, is_true):
            case Junction(is_all, members):
                return (All if is_all else Any)(tuple(map(part, members)))
            case Turn(operand, turns):
                if any(getattr(inner, "op", "") in (*PAST_OPS, "prev") for inner in walk(operand.node)):
                    return NOTHING  # it may be unknown near the start, which a flag cannot be
                if may_lack_a_value(operand.node):
                    return part(operand) if turns else NOTHING
                changed = Holds(Flag(f"turns {operand.is_true} {to_text(operand.node)}"), turns)
                if is_temporal(operand.node):
                    return changed
                return All((changed, part(operand))) if turns else Any((changed, part(operand.opposite())))
            case Step(is_next, operand, without_row):
                there = Neighbour(is_next, part(operand))
                if not is_next:
                    return (
                        Any((Started(1, False), there)) if without_row or without_row is None and not is_sure else there
                    )
                if without_row is None:
                    return there
                return (Any if without_row else All)((Holds(_HAS_NEXT_ROW, not without_row), there))
            case Over(is_every, is_past, interval, operand):
                return _window(is_past, is_every, interval, part(operand), is_sure)
            case Until(is_past, interval, held, goal):
                if goal.is_true:
                    return _window(is_past, False, interval, part(goal), is_sure, part(held))
                return _broken_wait(form, part(held), part(goal))
            case Signed():
                return self._leaf(*form, is_sure)
        assert_never(form)

    def _leaf(self, node: Node, is_true: bool, is_sure: bool) -> Claim:
        if cases := by_cases(node):
            return self.of(cases, is_true, is_sure)
        node, unknowns = abstracted(node)
        leaf = self.vocabulary.split(node)
        claim = Holds(leaf, is_true) if isinstance(leaf, tuple) else self.of(leaf, is_true, is_sure)
        if not unknowns:
            return claim
        facts = [self.of(fact, True, True) for each in unknowns.items() for fact in facts_about(*each)]
        lacking = [Flag(f"{name.name} lacks a value") for name, value in unknowns.items() if may_lack_a_value(value)]
        return (All if is_sure else Any)((*(Holds(flag, not is_sure) for flag in lacking), All((claim, *facts))))


def _window(
    is_past: bool, is_every: bool, interval: Interval | None, body: Claim, is_sure: bool, between: Claim | None = None
) -> Claim:
    low, high = window_of(interval)
    if not is_past:
        return Every(low, high, body) if is_every else Some(low, high, body, between)
    claim = Every(-high, -low, body) if is_every else Some(-high, -low, body, between)
    if high == math.inf or is_every != is_sure:
        return claim
    return All((Started(int(high), True), claim)) if is_every else Any((Started(int(high), False), claim))


def _broken_wait(wait: Until, broken: Claim, unmet: Claim) -> Claim:
    low, high = window_of(wait.interval)
    # A held value changes at a first moment; an edge or a window need not, and the past has no last such moment.
    has_first_break = not is_temporal(wait.held.node) and not any(
        isinstance(n, Unary)
        and n.op != "not"
        or isinstance(n, Call)
        and function_of(n).reach != "now"
        or isinstance(n, Shifted)
        for n in walk(wait.held.node)
    )
    if wait.is_past or not has_first_break:
        return unmet if low == 0 else NOTHING
    never = Every(low, high, unmet)
    return Any((never, Some(0, high, broken, so_far=never)))
