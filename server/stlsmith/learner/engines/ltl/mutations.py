"""The beam search's inner loops: building a bank of small formulas, and trying each of them at one place."""

from __future__ import annotations

import math

import numpy as np

from stlsmith.jit import compiled
from stlsmith.learner.data.bits import NONE, lean, weigh
from stlsmith.learner.engines.ltl.truth_tables import AND_NOT, apply, fill, mix
from stlsmith.learner.light_terms import AND, ATOM, IMPLIES, NOT, OR, UNTIL

# What goes at the place: the operand alone, or an operator with the kept part first or second.
EDITS = np.array([(ATOM, 0), (AND, 0), (OR, 0), (IMPLIES, 0), (IMPLIES, 1), (AND_NOT, 0), (UNTIL, 0), (UNTIL, 1)])
ERRORS, DIGEST, PLACE, EDIT, OPERAND = range(5)  # columns of the pool, which is indexed [size, rank]


@compiled(
    "int64(uint64[:, :, ::1], uint64[:, ::1], int64[:, ::1], int64[:, ::1], uint64[::1], int64, int64)",
    nogil=True,
)
def add_new(
    tables: np.ndarray,
    alive: np.ndarray,
    nodes: np.ndarray,
    wanted: np.ndarray,
    seen: np.ndarray,
    count: int,
    room: int,
) -> int:
    """Stores the wanted nodes whose tables are not in the hash set `seen`; returns the new count."""
    for row in range(len(wanted)):
        if count == room:
            break
        digest = fill(tables, alive, wanted[row, 0], count, wanted[row, 1], wanted[row, 2]) | np.uint64(1)
        cell = np.int64(digest >> np.uint64(8)) % len(seen)
        while seen[cell] != 0 and seen[cell] != digest:
            cell = (cell + 1) % len(seen)
        if seen[cell] == 0:
            seen[cell] = digest
            for column in range(3):
                nodes[count, column] = wanted[row, column]
            count += 1
    return count


@lean("int64(int64[:, ::1], int64[::1], int64, int64)")
def _mark(nodes: np.ndarray, marks: np.ndarray, node: int, stamp: int) -> int:
    """Stamps the subformulas that have no stamp as high as this one, and counts them."""
    if marks[node] >= stamp:
        return 0
    marks[node] = stamp
    if nodes[node, 0] == ATOM:
        return 1
    return 1 + _mark(nodes, marks, nodes[node, 1], stamp) + _mark(nodes, marks, nodes[node, 2], stamp)


@compiled(inline="always")
def _is_pointwise(op: int) -> bool:
    return op in (ATOM, NOT, AND, OR, IMPLIES)


@compiled(inline="always")
def _admit(pool: np.ndarray, size: int, errors: int, digest: np.int64, place: int, edit: int, operand: int) -> None:
    """Puts a formula in its size's ranking, unless one no larger gives the same verdicts."""
    is_new = True
    for smaller in range(size + 1):
        for rank in range(pool.shape[1]):
            is_new &= pool[smaller, rank, DIGEST] != digest
    if is_new:
        rank = pool.shape[1] - 1
        while rank > 0 and pool[size, rank - 1, ERRORS] > errors:
            for column in range(pool.shape[2]):
                pool[size, rank, column] = pool[size, rank - 1, column]
            rank -= 1
        for column, value in enumerate((errors, digest, place, edit, operand)):
            pool[size, rank, column] = value


@compiled(
    "int64(uint64[:, :, ::1], uint64[:, ::1], uint64[::1], uint64[:, ::1], int64[:, ::1], int64[:, ::1], int64, int64,"
    " int64[::1], int64, boolean, int64[:, :, ::1])",
    nogil=True,
)
def try_edits(
    tables: np.ndarray,
    alive: np.ndarray,
    good: np.ndarray,
    planes: np.ndarray,
    nodes: np.ndarray,
    ancestors: np.ndarray,
    place: int,
    kept: int,
    operands: np.ndarray,
    cheap_operands: int,
    has_until: bool,
    pool: np.ndarray,
) -> int:
    """Ranks the edits at one place into the pool, and returns the work done.

    `ancestors` runs from the place up to the root: operator, which side we come from, the other operand. With `kept`
    below zero the operands replace what is there. Operands from `cheap_operands` on are tried only where the first
    step alone decides.
    """
    words, steps = alive.shape
    marks = np.zeros(len(nodes), np.int64)
    base, needed = len(ancestors), 1
    for level in range(len(ancestors)):
        if ancestors[level, 0] >= AND:
            base += _mark(nodes, marks, ancestors[level, 2], len(operands) + 1)
        if not _is_pointwise(ancestors[level, 0]):
            needed = steps
    if kept >= 0:
        base += 1 + _mark(nodes, marks, kept, len(operands) + 1)
    work, scratch = 0, len(tables) - 2
    for index in range(len(operands) if needed == 1 else cheap_operands):
        operand = operands[index]
        plain_size = base + _mark(nodes, marks, operand, index + 1)
        for edit in range(kept >= 0, len(EDITS) if kept >= 0 else 1):
            if EDITS[edit, 0] == UNTIL and (index >= cheap_operands or not has_until):
                break
            size = plain_size + int(EDITS[edit, 0] == AND_NOT)
            if size >= len(pool):
                continue
            bar = pool[size, -1, ERRORS]
            errors, digest, word = 0, NONE, 0
            while word < words and errors < bar:
                current = operand
                for level in range(-1 if edit else 0, len(ancestors)):
                    if level < 0:
                        op, side, other = EDITS[edit, 0], 1 - EDITS[edit, 1], kept
                    else:
                        op, side, other = ancestors[level, 0], ancestors[level, 1], ancestors[level, 2]
                    out = scratch + (level & 1)
                    a, b = (other, current) if side else (current, other)
                    apply(tables, alive, op, out, a, b, word, needed)
                    current = out
                    work += needed + 8
                errors += weigh(tables[current, word, 0] ^ good[word], planes, word)
                digest = mix(digest, tables[current, word, 0])
                word += 1
                # Traces are shuffled, so a formula far behind the pace will not catch up.
                if errors > bar * (word / words) * (1 + 1 / math.sqrt(word)) + (4 << len(planes)):
                    errors = bar
            if errors < bar:
                _admit(pool, size, errors, np.int64(digest), place, edit, operand)
    return work
