"""LTLf on truth tables indexed [formula, word, step]. Steps past a trace's end are always false."""

from __future__ import annotations

import numpy as np

from stlsmith.jit import compiled
from stlsmith.learner.data.bits import ALL, NONE, pack, unpack
from stlsmith.learner.data.sample import Sample
from stlsmith.learner.light_terms import ALWAYS, AND, ATOM, EVENTUALLY, IMPLIES, NEXT, NOT, OR, UNTIL, Term, atom

AND_NOT = UNTIL + 1  # two nodes in one step
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF_WORD = np.uint64(32)


@compiled(inline="always")
def apply(tables: np.ndarray, alive: np.ndarray, op: int, out: int, a: int, b: int, word: int, steps: int) -> None:
    """One word of `op(a, b)`. A connective may be asked for fewer steps than the traces have."""
    if op == AND:
        for t in range(steps):
            tables[out, word, t] = tables[a, word, t] & tables[b, word, t]
    elif op == OR:
        for t in range(steps):
            tables[out, word, t] = tables[a, word, t] | tables[b, word, t]
    elif op == IMPLIES:
        for t in range(steps):
            tables[out, word, t] = (alive[word, t] & ~tables[a, word, t]) | tables[b, word, t]
    elif op == AND_NOT:
        for t in range(steps):
            tables[out, word, t] = tables[a, word, t] & ~tables[b, word, t]
    elif op == NOT:
        for t in range(steps):
            tables[out, word, t] = alive[word, t] & ~tables[a, word, t]
    else:
        later = ALL if op == ALWAYS else NONE
        for t in range(tables.shape[2] - 1, -1, -1):
            now = tables[a, word, t]
            if op == NEXT:
                tables[out, word, t], later = later, now
            elif op == EVENTUALLY:
                later |= now
                tables[out, word, t] = later
            elif op == ALWAYS:
                later &= now | ~alive[word, t]
                tables[out, word, t] = later & alive[word, t]
            else:
                later = tables[b, word, t] | (now & later)
                tables[out, word, t] = later


@compiled(inline="always")
def mix(digest: np.uint64, word: np.uint64) -> np.uint64:
    digest = (digest ^ word) * _MIX + _MIX
    return digest ^ (digest >> _HALF_WORD)


@compiled("uint64(uint64[:, :, ::1], uint64[:, ::1], int64, int64, int64, int64)", nogil=True)
def fill(tables: np.ndarray, alive: np.ndarray, op: int, out: int, a: int, b: int) -> np.uint64:
    """The whole table of `op(a, b)`, and its digest."""
    digest = NONE
    for word in range(tables.shape[1]):
        apply(tables, alive, op, out, a, b, word, tables.shape[2])
        for t in range(tables.shape[2]):
            digest = mix(digest, tables[out, word, t])
    return digest


class Store:
    """Formulas with their tables, each stored once and after its operands. The propositions come first."""

    def __init__(self, sample: Sample, room: int = 256) -> None:
        self.sample = sample
        self.alive = np.ascontiguousarray(pack(sample.alive).T)
        self.count = len(sample.propositions)
        self.tables = np.empty((self.count + room, *self.alive.shape), np.uint64)
        self.nodes = np.zeros((self.count + room, 3), np.int64)  # operator, first operand, last operand
        self.index: dict[tuple[int, ...], int] = {}
        self._slots = {family: slot for slot, family in enumerate(sample.propositions)}
        for family, slot in self._slots.items():
            self.tables[slot] = pack(sample.families[family].values() > 0.5).T

    def add(self, op: int, a: int, b: int) -> int:
        slot = self.index.setdefault((op, a, b), self.count)
        if slot == self.count:
            self.nodes[slot] = op, a, b
            fill(self.tables, self.alive, op, slot, a, b)
            self.count += 1
        return slot

    def add_term(self, term: Term) -> int:
        if term.op == ATOM:
            return self._slots[term.family]
        operands = [self.add_term(operand) for operand in term.operands]
        return self.add(term.op, operands[0], operands[-1])

    def forget_from(self, count: int) -> None:
        for node in self.nodes[count : self.count].tolist():
            del self.index[tuple(node)]
        self.count = count

    def term(self, slot: int) -> Term:
        op, a, b = self.nodes[slot].tolist()
        if op == ATOM:
            return atom(self.sample.propositions[slot])
        return Term(op, tuple(self.term(operand) for operand in ((a, b) if op >= AND else (a,))))

    def verdicts(self, term: Term) -> np.ndarray:
        count = self.count
        verdicts = unpack(self.tables[self.add_term(term), :, 0], self.sample.count)
        self.forget_from(count)
        return verdicts
