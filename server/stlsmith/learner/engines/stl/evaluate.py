"""Bounded operators on truth tables that hold one row of words a step, computed only at the steps that matter.

Formulas here have no negation above their atoms, so three-valued truth needs just one table: what is unknown counts
as false for a good trace and as true for a bad one, and a trace is classified rightly only if that does not matter.
"""

from __future__ import annotations

import numpy as np

from stlsmith.jit import compiled
from stlsmith.learner.data.bits import ALL, NONE, lean
from stlsmith.learner.light_terms import ALWAYS, AND, ATOM, OR, UNBOUNDED, UNTIL

# Columns of a program, which has one row a node and its root last. An atom keeps its level in LOW, its number of
# levels in HIGH, and its first table in LEFT. SKIPS marks nodes under an outer `always`, which skips the trace's end.
# On that `always`, RESPONSE_TO is the negated trigger's node, NO_TRIGGER, or NEVER_OPEN if nothing can stay open.
OP, LEFT, RIGHT, LOW, HIGH, SKIPS, RESPONSE_TO, IS_NEW = range(8)
NO_TRIGGER, NEVER_OPEN = -1, -2
# Rows of `masks`: the steps within each trace, then what stands beyond its end without and with skipping.
ALIVE, BEYOND = 0, 1
# Columns of `held`: the steps wanted of a node now; the steps and the numbers that its table was computed for.
_FROM, _TO, _HELD_FROM, HELD_TO, _HELD_LOW, _HELD_HIGH, _CHANGED, _HELD_BEYOND = range(8)
SCRATCH = 3


@lean()
def _either(out: np.ndarray, a: np.ndarray, b: np.ndarray, count: int) -> None:
    for i in range(count):
        out[i] = a[i] | b[i]


@lean()
def _slide(
    tables: np.ndarray, masks: np.ndarray, node: int, source: int, span: tuple[int, ...], is_always: int, beyond: int
) -> None:
    """Narrows the node's table by `eventually` or `always` of the source, doubling the window with each pass."""
    start, stop, low, high, steps, words = span
    width, flip = max(1, min(high, steps - 1) - low + 1), ALL if is_always else NONE
    rows = stop - start + width
    first = min(start + low, steps) * words
    inside = min(rows * words, steps * words - first)
    current, spare = tables[-1], tables[-2]
    values, alive, rest, edge = tables[source, first:], masks[ALIVE, first:], current[inside:], masks[beyond]
    past_end = NONE if high == UNBOUNDED else ALL
    for i in range(inside):
        current[i] = (values[i] ^ flip) & (alive[i] | past_end)
    for i in range(rows * words - inside):
        rest[i] = (edge[i] ^ flip) & past_end
    covered = 1
    while covered < width and rows > 1:
        shift = rows // 2 if start == stop else min(covered, width - covered)
        rows -= shift
        covered += 0 if start == stop else shift
        _either(spare, current, current[shift * words :], rows * words)
        current, spare = spare, current
    out, alive = tables[node, start * words :], masks[ALIVE, start * words :]
    for i in range((stop - start + 1) * words):
        out[i] = (out[i] & (current[i] ^ flip) & alive[i]) | (edge[i] & ~alive[i])


@lean()
def _want_steps(program: np.ndarray, held: np.ndarray, steps: int) -> None:
    held[len(program) - 1, _FROM] = held[len(program) - 1, _TO] = 0
    for node in range(len(program) - 1, -1, -1):
        op, start, stop = program[node, OP], held[node, _FROM], held[node, _TO]
        if op == UNTIL:
            stop = steps - 1
        elif op != AND and op != OR:
            start, stop = min(start + program[node, LOW], steps - 1), min(stop + program[node, HIGH], steps - 1)
        if op != ATOM:
            for operand in (program[node, LEFT], program[node, RIGHT]):
                held[operand, _FROM], held[operand, _TO] = start, stop


@lean()
def _update(
    program: np.ndarray,
    atoms: np.ndarray,
    masks: np.ndarray,
    tables: np.ndarray,
    held: np.ndarray,
    words: int,
    skips: int,
) -> int:
    """Recomputes what has changed since the last call; returns the work done."""
    steps, work = atoms.shape[1] // words, 0
    _want_steps(program, held, steps)
    for node in range(len(program)):
        op, left, right = program[node, OP], program[node, LEFT], program[node, RIGHT]
        low, high, start, stop = program[node, LOW], program[node, HIGH], held[node, _FROM], held[node, _TO]
        changed = low != held[node, _HELD_LOW] or high != held[node, _HELD_HIGH] or held[node, HELD_TO] < 0
        changed = changed or (op != ATOM and held[left, _CHANGED] + held[right, _CHANGED] > 0)
        beyond = BEYOND + (program[node, SKIPS] & skips)
        changed = changed or beyond != held[node, _HELD_BEYOND]
        held[node, _CHANGED] = changed
        if not changed and held[node, _HELD_FROM] <= start and stop <= held[node, HELD_TO]:
            continue
        held[node, _HELD_FROM], held[node, HELD_TO], held[node, _HELD_BEYOND] = start, stop, beyond
        held[node, _HELD_LOW], held[node, _HELD_HIGH] = low, high
        first, count = start * words, (stop - start + 1) * words
        out, edge = tables[node, first:], masks[beyond]
        work += count + 200
        if op == ATOM:
            a, alive = atoms[left + low, first:], masks[ALIVE, first:]
            for i in range(count):
                out[i] = a[i] | (edge[i] & ~alive[i])
        elif op == OR:
            _either(out, tables[left, first:], tables[right, first:], count)
        elif op == AND:
            a, b = tables[left, first:], tables[right, first:]
            for i in range(count):
                out[i] = a[i] & b[i]
        else:
            for i in range(count):
                out[i] = ALL
            _slide(tables, masks, node, right, (start, stop, low, high, steps, words), np.int64(op == ALWAYS), beyond)
            work += 6 * count + 2 * (min(high, steps) - low) * words
        if op == UNTIL:
            # The right side comes within the window, the left holds up to the window, and from there until the right.
            waited = len(tables) - SCRATCH
            for i in range(steps * words - 1, first - 1, -1):
                later = tables[waited, i + words] if i + words < steps * words else edge[i]
                tables[waited, i] = tables[right, i] | (tables[left, i] & later)
            _slide(tables, masks, node, waited, (start, stop, low, low, steps, words), np.int64(0), beyond)
            if low > 0:
                _slide(
                    tables, masks, node, left, (start, stop, np.int64(0), low - 1, steps, words), np.int64(1), beyond
                )
            work += 8 * steps * words
    return work


@compiled(inline="always")
def mark_skipping(program: np.ndarray, may_skip: bool) -> None:
    """Fills in SKIPS from the root down: 0 on top-level conjuncts, 1 under their outer `always`, else 2."""
    program[-1, SKIPS] = 0 if may_skip else 2
    for node in range(len(program) - 1, -1, -1):
        op, below = program[node, OP], program[node, SKIPS]
        if below == 0 and op != AND:
            below = 1 if op == ALWAYS and program[node, HIGH] == UNBOUNDED else 2
        if op != ATOM:
            program[program[node, LEFT], SKIPS] = program[program[node, RIGHT], SKIPS] = below


@lean(
    "int64(int64[:, ::1], uint64[:, ::1], uint64[:, ::1], uint64[:, :, ::1], int64[:, :, ::1], boolean, boolean,"
    " uint64[::1])"
)
def evaluate(
    program: np.ndarray,
    atoms: np.ndarray,
    masks: np.ndarray,
    tables: np.ndarray,
    held: np.ndarray,
    may_skip: bool,
    is_final: bool,
    verdicts: np.ndarray,
) -> int:
    """Writes the verdicts, an inconclusive one as the wrong one, and returns the work done.

    Unless `is_final`, an outer `always` whose obligations all stayed open passes: that saves a second evaluation.
    """
    words = len(verdicts)
    mark_skipping(program, may_skip)
    work = _update(program, atoms, masks, tables[0], held[0], words, np.int64(1))
    for word in range(words):
        verdicts[word] = tables[0, len(program) - 1, word]
    for node in range(len(program)):
        body, calm = program[node, LEFT], program[node, RESPONSE_TO]
        if program[node, OP] != ALWAYS or program[node, SKIPS] != 0 or program[body, SKIPS] != 1:
            continue
        for word in range(words):  # a trace that ends before the window starts leaves no moment to judge
            verdicts[word] &= masks[BEYOND, word] | masks[ALIVE, program[node, LOW] * words + word]
        if is_final and calm != NEVER_OPEN:
            work += _update(program, atoms, masks, tables[1], held[1], words, np.int64(0)) + atoms.shape[1]
            for word in range(words):
                triggered = decided = NONE
                for i in range(program[node, LOW] * words + word, atoms.shape[1], words):
                    trigger = masks[ALIVE, i] & (ALL if calm == NO_TRIGGER else ~tables[1, calm, i])
                    triggered |= trigger
                    decided |= trigger & tables[1, body, i]
                verdicts[word] &= masks[BEYOND, word] | decided | ~triggered
    return work
