"""Every formula of one size after another, in slices of work. This is what proves a formula minimal.

A formula is a list of nodes, each built from earlier ones, so shared subformulas count once. Nodes are listed in one
canonical order, and tables are computed a word at a time, only as far as it takes to rule a formula out.
"""

from __future__ import annotations

import numpy as np

from stlsmith.jit import compiled
from stlsmith.learner.candidates.front import Front
from stlsmith.learner.data.bits import lean, weigh
from stlsmith.learner.engines.ltl.truth_tables import Store, apply
from stlsmith.learner.light_terms import ALWAYS, AND, EVENTUALLY, IMPLIES, NEXT, NOT, OR, UNTIL, atom

LARGEST = 16
_FULL_FRONT_SIZE = 4  # up to here the best formula of each size is cheap to find even when it misses the budget
# A node's choices for one pair of operands: four unary operators and six ordered binary ones.
_CHOICES = np.array([NOT, NEXT, EVENTUALLY, ALWAYS, AND, OR, IMPLIES, UNTIL, IMPLIES, UNTIL])
_UNARY_CHOICES, _SWAPPED_FROM = 4, 8
# Columns of the stack: a node's operands and choice; size and parentless nodes before it; its parents; words computed.
_HIGH, _LOW, _CHOICE, _SIZE, _LOOSE, _PARENTS, _READY = range(7)
_TOP, _BAR, _BEST = range(3)


class Enumeration:
    def __init__(self, front: Front) -> None:
        self.front = front
        self.store = Store(front.sample, LARGEST)
        self.size = 1  # every formula up to this size has been tried
        self.work = [1, 1]  # by size
        self._stack = np.zeros((len(self.store.nodes) + 1, 7), np.int64)
        self._state = np.array([-1, 0, 0])
        for family in front.sample.propositions:
            front.offer(atom(family), front.sample.errors(self.store.verdicts(atom(family))))
        front.floors[1] = front.errors_at(1)

    def expected_work(self, size: int) -> float:
        """For a size still to come, going by the growth so far."""
        growth = min(30, self.work[self.size] / self.work[self.size - 1])
        return self.work[self.size] * growth ** (size - self.size)

    def advance(self, quota: int) -> int:
        """Works on the next size until it is finished, a better formula turns up or the quota is spent."""
        front, store, state, size = self.front, self.store, self._state, self.size + 1
        if len(self.work) == size:
            self.work.append(1)
            self._stack[:] = 0
            self._stack[store.count, _CHOICE] = -1
            state[_TOP], state[_BAR] = store.count, front.total + 1
            if front.budget is not None and size > _FULL_FRONT_SIZE:
                state[_BAR] = front.goal + 1
        state[_BAR], state[_BEST] = min(state[_BAR], front.errors_at(size)), -1
        labels = front.sample.good_words, front.sample.planes
        work = _search(store.tables, store.alive, *labels, store.nodes, self._stack, state, store.count, size, quota)
        self.work[size] += work
        if state[_BEST] >= 0:
            front.offer(store.term(state[_BEST]), int(state[_BAR]))
        if state[_TOP] < store.count or state[_BAR] == 0:
            front.floors[size] = min(int(state[_BAR]), front.floors[size - 1])
            self.size = size
        return work


@lean()
def _compute(
    tables: np.ndarray, alive: np.ndarray, nodes: np.ndarray, stack: np.ndarray, first: int, top: int, word: int
) -> int:
    """Brings one more word of the nodes up to `top` up to date; returns the work done."""
    work = 0
    for node in range(first, top + 1):
        if stack[node, _READY] == word:
            apply(tables, alive, nodes[node, 0], node, nodes[node, 1], nodes[node, 2], word, tables.shape[2])
            stack[node, _READY] += 1
            work += tables.shape[2] + 8
    return work


@compiled(inline="always")
def _next_node(stack: np.ndarray, first: int, top: int, target: int) -> bool:
    """Moves `top` on to its next choice that can still end in a formula of the target size."""
    high, low, choice = stack[top, _HIGH], stack[top, _LOW], stack[top, _CHOICE] + 1
    while high < top:
        # Equal operands stand for the unary operators, and for `a -> a`, the shortest way to say true.
        if choice == _UNARY_CHOICES and low == high:
            choice = 6
        elif choice < _UNARY_CHOICES and low != high:
            choice = _UNARY_CHOICES
        if choice < (7 if low == high else len(_CHOICES)):
            size, loose = stack[top, _SIZE] + 1, stack[top, _LOOSE] + 1
            for side in range(1 if low == high else 2):
                operand = low if side else high
                if stack[operand, _PARENTS] == 0:
                    size += operand < first
                    loose -= operand >= first
            if size + loose - 1 <= target:
                stack[top, _HIGH], stack[top, _LOW], stack[top, _CHOICE] = high, low, choice
                stack[top + 1, _SIZE], stack[top + 1, _LOOSE] = size, loose
                return True
        low, choice = low + 1, 0
        if low > high:
            high, low = high + 1, 0
    return False


@lean(
    "int64(uint64[:, :, ::1], uint64[:, ::1], uint64[::1], uint64[:, ::1], int64[:, ::1], int64[:, ::1], int64[::1],"
    " int64, int64, int64)"
)
def _search(
    tables: np.ndarray,
    alive: np.ndarray,
    good: np.ndarray,
    planes: np.ndarray,
    nodes: np.ndarray,
    stack: np.ndarray,
    state: np.ndarray,
    first: int,
    target: int,
    quota: int,
) -> int:
    words, steps = alive.shape
    top, work = state[_TOP], 0
    while top >= first and work < quota and state[_BEST] < 0:
        work += 16
        if not _next_node(stack, first, top, target):
            top -= 1
            if top >= first:
                stack[stack[top, _HIGH], _PARENTS] -= 1
                stack[stack[top, _LOW], _PARENTS] -= 1
            continue
        high, low, choice = stack[top, _HIGH], stack[top, _LOW], stack[top, _CHOICE]
        op = _CHOICES[choice]
        if op == nodes[high, 0] and op in (NOT, EVENTUALLY, ALWAYS):
            continue
        nodes[top, 0] = op
        nodes[top, 1], nodes[top, 2] = (high, low) if choice >= _SWAPPED_FROM else (low, high)
        stack[top, _READY] = 0
        spare = target - stack[top + 1, _SIZE]
        if spare == 0:
            errors = word = 0
            while word < words and errors < state[_BAR]:
                work += _compute(tables, alive, nodes, stack, first, top, word)
                errors += weigh(tables[top, word, 0] ^ good[word], planes, word)
                word += 1
            if errors < state[_BAR]:
                state[_BAR], state[_BEST] = errors, top
            continue
        # A node with an earlier node's table only makes a formula larger. Near the root, comparing costs more
        # than it saves.
        is_repeat = False
        for other in range(top if spare > 1 or words <= 2 else 0):
            word, is_repeat = 0, True
            while is_repeat and word < words:
                if stack[top, _READY] == word:
                    work += _compute(tables, alive, nodes, stack, first, top, word)
                t = 0
                while t < steps and tables[top, word, t] == tables[other, word, t]:
                    t += 1
                word, is_repeat = word + 1, t == steps
            if is_repeat:
                break
        if not is_repeat:
            stack[high, _PARENTS] += 1
            stack[low, _PARENTS] += 1
            top += 1
            # The root must use the node before it; any other node follows on in the canonical order.
            stack[top, _HIGH], stack[top, _LOW], stack[top, _CHOICE] = (
                (top - 1, 0, -1) if spare == 1 else (high, low, choice)
            )
    state[_TOP] = top
    return work
