"""Clauses that say "these nodes form a formula, and it has this truth value on this trace".

Leaves are any precomputed tables. A leaf is a chain of ever stricter atoms (one, for a proposition) and a level for
each step of each trace: the number of atoms in the chain that hold there. Temporal operators use one-step recurrences.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from stlsmith.learner.light_terms import (
    ALWAYS,
    AND,
    EVENTUALLY,
    IMPLIES,
    NEXT,
    NOT,
    OR,
    TEMPORAL,
    UNBOUNDED,
    UNTIL,
    Term,
)

Clauses = Iterator[list[int]]


@dataclass(frozen=True)
class Problem:
    chains: list[list[Term]]
    levels: np.ndarray  # [chain, step, trace]
    lengths: np.ndarray
    operators: tuple[int, ...]
    has_windows: bool = False  # then there is no negation, and what is unknown counts against the trace's label
    may_skip: bool = False


class Encoding:
    def __init__(self, problem: Problem, size: int, new: Callable[[], int]) -> None:
        self.problem, self.size, self.new = problem, size, new
        self.true = new()
        nodes, steps = range(size), problem.levels.shape[1]
        self.op = [
            {op: new() if node and op in problem.operators else -self.true for op in range(NOT, UNTIL + 1)}
            for node in nodes
        ]
        self.leaf = [[new() for _ in problem.chains] if node < max(1, size - 1) else [] for node in nodes]
        self.left, self.right = ([self._many(node) for node in nodes] for _ in range(2))
        # Order encodings: the atom is at least the k-th; the window starts by step d; it lasts to step d or later.
        most = max(map(len, problem.chains))
        self.at_least = [[self.true, *self._many(most - 1), -self.true] for _ in nodes]
        ends = steps - 1 if problem.has_windows else 0
        self.starts_by = [[*self._many(ends), self.true] for _ in nodes]
        self.lasts_to = [[self.true, *self._many(ends), new()] for _ in nodes]  # the last one: it has no end
        self.is_lenient = new()

    def structure(self) -> Clauses:
        yield [self.true]
        for node in range(self.size):
            op, leaf, left, right = self.op[node], self.leaf[node], self.left[node], self.right[node]
            labels = [*leaf, *(op[kind] for kind in self.problem.operators)]
            yield labels
            for group in (labels, left, right):
                yield from ([-a, -b] for a, b in combinations(group, 2))
            yield from ([*leaf, *side] for side in (left, right))
            yield from ([-label, -child] for label in leaf for child in left + right)
            if node < self.size - 1:
                yield [side[parent][node] for side in (self.left, self.right) for parent in range(node + 1, self.size)]
            for chain, label in zip(self.problem.chains, leaf, strict=False):
                yield [-label, -self.at_least[node][len(chain)]]
            for order in (self.at_least[node], self.starts_by[node][::-1], self.lasts_to[node]):
                yield from ([weaker, -stronger] for weaker, stronger in zip(order, order[1:], strict=False))
            yield from ([start, self.lasts_to[node][step + 1]] for step, start in enumerate(self.starts_by[node][:-1]))
            yield from self._one_spelling(node)
        # Only an outer `always` skips the obligations that the trace's end leaves open.
        outer = [self.op[-1][ALWAYS], self.lasts_to[-1][-1], self.true * (2 * self.problem.may_skip - 1)]
        yield from _is_all(self.is_lenient, outer)

    def _one_spelling(self, node: int) -> Clauses:
        """Breaks symmetries: leaves come first and in order, and so do the operands of `and` and `or`."""
        op, left, right = self.op[node], self.left[node], self.right[node]
        for chain, label in enumerate(self.leaf[node] if node else []):
            yield [-label, *self.leaf[node - 1][: chain + (len(self.problem.chains[chain]) > 1)]]
        for child in range(node):
            for unary in (NOT, NEXT, EVENTUALLY, ALWAYS):
                yield [-op[unary], -left[child], right[child]]
            for commutative in (AND, OR):
                yield [-op[commutative], -left[child], *right[child + 1 :]]
            for repeated in () if self.problem.has_windows else (NOT, EVENTUALLY, ALWAYS):
                yield [-op[repeated], -left[child], -self.op[child][repeated]]

    def trace(self, trace: int, is_good: bool, is_right: int) -> Clauses:
        """Lets `is_right` be true only if the formula's truth at the trace's first step is the label."""
        length = int(self.problem.lengths[trace])
        levels = self.problem.levels[:, :length, trace].tolist()
        if self.problem.has_windows:
            yield [-is_right, -self.is_lenient, self.starts_by[-1][length - 1]]  # else no moment is left to judge
        if self.problem.has_windows and self.size == 2:
            yield from self._window_over_atom(levels, is_good, is_right)
            return
        values = [self._many(length) for _ in range(self.size - 1)] + [[self.new()]]
        yield [-is_right, values[-1][0] if is_good else -values[-1][0]]
        for node, value in enumerate(values):
            for label, chain in zip(self.leaf[node], levels, strict=False):
                for now, level in zip(value, chain, strict=False):
                    yield from _is_same(now, -self.at_least[node][level], label)
            if node == 0:
                continue
            left, right = self._many(length), self._many(length)
            for child in range(node):
                for side, chosen in ((left, self.left[node][child]), (right, self.right[node][child])):
                    for mine, theirs in zip(side, values[child], strict=True):
                        yield from _is_same(mine, theirs, chosen)
            yield from self._connectives(self.op[node], value, left, right)
            if self.problem.has_windows:
                beyond = self.true if not is_good else self.is_lenient if node < self.size - 1 else -self.true
                yield from self._windows(node, value, left, right, beyond)
            elif UNTIL in self.problem.operators:
                yield from self._recurrences(self.op[node], value + self._many(length - len(value)), left, right)

    def _connectives(self, op: dict[int, int], value: list[int], left: list[int], right: list[int]) -> Clauses:
        for now, a, b in zip(value, left, right, strict=False):
            yield from _is_all(now, [a, b], op[AND])
            yield from _is_all(-now, [-a, -b], op[OR])
            if not self.problem.has_windows:
                yield from _is_all(-now, [a, -b], op[IMPLIES])
                yield from _is_same(now, -a, op[NOT])

    def _recurrences(self, op: dict[int, int], value: list[int], left: list[int], right: list[int]) -> Clauses:
        for step, (now, a, b) in enumerate(zip(value, left, right, strict=True)):
            is_last = step + 1 == len(value)
            later = -self.true if is_last else value[step + 1]
            yield from _is_same(now, -self.true if is_last else left[step + 1], op[NEXT])
            yield from _is_all(-now, [-a, -later], op[EVENTUALLY])
            yield from _is_all(now, [a, self.true if is_last else later], op[ALWAYS])
            until = -op[UNTIL]
            yield from ([until, now, -b], [until, now, -a, -later], [until, -now, b, a], [until, -now, b, later])

    def _windows(self, node: int, value: list[int], left: list[int], right: list[int], beyond: int) -> Clauses:
        """All three operators as one wait: `eventually` waits freely, and `always` waits for a counterexample."""
        op, starts_by, lasts_to = self.op[node], self.starts_by[node], self.lasts_to[node]
        found, may_wait = self._many(len(right) + 1), self._many(len(left))
        for hit, operand in zip(found, [*right, beyond], strict=True):
            yield from _is_same(hit, -operand, op[ALWAYS])
            yield from _is_same(hit, operand, -op[ALWAYS])
        for waits, operand in zip(may_wait, left, strict=True):
            yield from _is_all(-waits, [op[UNTIL], -operand])
        for step, now in enumerate(value):
            later = self.new()
            yield from _is_all(later, [found[-1], lasts_to[len(right) - step], -lasts_to[-1]])
            for ahead in range(len(right) - step - 1, -1, -1):
                met, waits = self.new(), may_wait[step + ahead]
                here = starts_by[ahead], lasts_to[ahead], found[step + ahead]
                yield [met, -here[0], -here[1], -here[2]]
                yield [met, -waits, -later]
                for part in here:
                    yield [-met, part, waits]
                    yield [-met, part, later]
                later = met
            for kind in TEMPORAL:
                yield from _is_same(now, -later if kind == ALWAYS else later, op[kind])

    def _window_over_atom(self, levels: list[list[int]], is_good: bool, is_right: int) -> Clauses:
        """The commonest formula needs no variables for the trace: each step rules out one box of its three numbers."""
        op, starts_by, lasts_to, length = self.op[1], self.starts_by[1], self.lasts_to[1], len(levels[0])
        every, some = (op[ALWAYS], op[EVENTUALLY]) if is_good else (op[EVENTUALLY], op[ALWAYS])
        yield [every, some]
        yield [-is_right, -every, -lasts_to[length], lasts_to[-1]]
        yield [-is_right, -some, starts_by[length - 1]]
        for label, chain in zip(self.leaf[0], levels, strict=True):
            merits = chain if is_good else [-level for level in chain]
            firsts = _run_starts(merits)
            lasts = [length - 1 - first for first in _run_starts(merits[::-1])][::-1]
            for step, (level, first, last) in enumerate(zip(chain, firsts, lasts, strict=True)):
                agrees = [-is_right, -label, self.at_least[0][level] * (-1 if is_good else 1)]
                yield [*agrees, -every, -starts_by[step], -lasts_to[step]]
                # If this step disagrees, so does the run of worse steps around it, and the window must leave that run.
                leaves = [starts_by[first - 1]] if first else []
                yield [*agrees, -some, *leaves, *([lasts_to[last + 1]] if last + 1 < length else [])]

    def decode(self, model: list[int]) -> Term:
        def holds(literal: int) -> bool:
            return (abs(literal) <= len(model) and model[abs(literal) - 1] > 0) == (literal > 0)

        def first(literals: list[int]) -> int:
            return next((index for index, literal in enumerate(literals) if holds(literal)), -1)

        built: list[Term] = []
        for node in range(self.size):
            if (chain := first(self.leaf[node])) >= 0:
                built.append(self.problem.chains[chain][sum(map(holds, self.at_least[node])) - 1])
                continue
            op = next(op for op, literal in self.op[node].items() if holds(literal))
            operands = built[first(self.left[node])], built[first(self.right[node])]
            term = Term(op, operands if op >= AND else operands[:1])
            if self.problem.has_windows and op in TEMPORAL:
                high = UNBOUNDED if holds(self.lasts_to[node][-1]) else sum(map(holds, self.lasts_to[node])) - 1
                term = term._replace(low=first(self.starts_by[node]), high=high)
            built.append(term)
        return built[-1]

    def _many(self, count: int) -> list[int]:
        return [self.new() for _ in range(count)]


def _run_starts(values: list[int]) -> list[int]:
    """For each position, how far back the values are no greater than its own."""
    starts: list[int] = []
    for position, value in enumerate(values):
        start = position
        while start and values[start - 1] <= value:
            start = starts[start - 1]
        starts.append(start)
    return starts


def _is_same(a: int, b: int, when: int) -> tuple[list[int], ...]:
    return [-when, -a, b], [-when, a, -b]


def _is_all(whole: int, parts: list[int], when: int | None = None) -> list[list[int]]:
    unless = [] if when is None else [-when]
    return [[*unless, whole, *(-part for part in parts)], *([*unless, -whole, part] for part in parts)]
