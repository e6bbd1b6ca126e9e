"""A formula on a short list of rows, as clauses. Between uneven rows it is approximate: the monitor decides."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from typing import assert_never

from stlsmith.analyse.cnf import FALSE, TRUE, Clauses
from stlsmith.analyse.leaves import UnsupportedError, Vocabulary
from stlsmith.analyse.ticks import TICKS_PER_SECOND, window_of
from stlsmith.analyse.unknowns import abstracted, by_cases
from stlsmith.logic.lowering import Junction, Over, Signed, Step, Turn, Until, lowered
from stlsmith.logic.tree import (
    PAST_OPS,
    Interval,
    Node,
    Unary,
    Wait,
    Window,
    children,
    walk,
)

MAX_EVEN_ROWS = 64
MAX_UNEVEN_ROWS = 96


def row_times(formulas: list[Node], fineness: int) -> tuple[list[int], int]:
    """Times in ticks, and the row at which to stage the trigger: far enough in for every window to fit."""
    timed = [node for formula in formulas for node in walk(formula) if isinstance(node, Window | Wait)]
    bounds = {int(end) for node in timed for end in window_of(node.interval) if 0 < end < math.inf}
    offsets = set().union(*map(_offsets, formulas))
    steps = sum(isinstance(node, Unary) and node.op != "not" for formula in formulas for node in walk(formula))
    step = math.gcd(*bounds) if bounds else TICKS_PER_SECOND
    reach = max(offsets) - min(offsets)
    step //= next((parts for parts in (1, 2, 4, 5, 10) if reach * parts >= 4 * step), 1) * fineness
    if step and reach // step + 2 * steps + 6 * fineness <= MAX_EVEN_ROWS:
        margin = max(reach // step // 4, 2 * fineness) + steps
        staged = -min(offsets) // step + margin
        return [step * n for n in range(staged + max(offsets) // step + margin + 2)], staged
    lead = -min(offsets) + max(bounds)
    marks = sorted({0, *(offset for offset in offsets if offset > 0), *(lead + o for o in offsets), 2 * lead + reach})
    fillers = {
        a + (b - a) * n // (2 * fineness) for a, b in zip(marks, marks[1:], strict=False) for n in range(2 * fineness)
    }
    times = sorted(fillers | set(marks)) if len(fillers) < MAX_UNEVEN_ROWS else marks
    return times, times.index(lead)


def _offsets(node: Node) -> set[int]:
    """The distances from now at which some window starts or ends."""
    inner = {0}.union(*map(_offsets, children(node)))
    if not isinstance(node, Window | Wait):
        return inner
    ends = {int(end) * (-1 if node.op in PAST_OPS else 1) for end in (0, *window_of(node.interval)) if end != math.inf}
    reached = sorted({end + offset for end in ends for offset in inner})
    return {*reached[:: 1 + len(reached) // 24], 0, reached[-1]}


class Grid:
    def __init__(self, times: list[int], vocabulary: Vocabulary, clauses: Clauses) -> None:
        self.times, self.vocabulary, self.clauses = times, vocabulary, clauses
        self.literal = cache(self._literal)

    def _literal(self, node: Node, row: int, is_true: bool, is_sure: bool) -> int:
        """Implies that the node has this truth at the row or, unless `is_sure`, is unknown there."""

        def part(signed: Signed, at: int = row) -> int:
            return self.literal(signed.node, at, signed.is_true, is_sure)

        combine = {True: self.clauses.all_of, False: self.clauses.any_of}
        known = {True: TRUE, False: FALSE, None: FALSE if is_sure else TRUE}
        match form := lowered(node, is_true):
            case Junction(is_all, members):
                return combine[is_all](map(part, members))
            case Turn(operand, turns):
                now = operand if turns else operand.opposite()
                return combine[turns]([part(now), part(now.opposite(), row - 1)]) if row else known[not turns]
            case Step(is_next, operand, without_row):
                other = row + (1 if is_next else -1)
                return part(operand, other) if 0 <= other < len(self.times) else known[without_row]
            case Over(is_every, is_past, interval, operand):
                rows, is_cut = self._rows(interval, is_past, row)
                return combine[is_every]([*(part(operand, at) for at in rows), *[known[None]] * is_cut])
            case Until(is_past, interval, held, goal):
                rows, is_cut = self._rows(interval, is_past, row)
                every, options, so_far = combine[goal.is_true], [], known[goal.is_true]
                for at in range(row, -1, -1) if is_past else range(row, len(self.times)):
                    if at in rows:
                        options.append(every([so_far, part(goal, at)]))
                    so_far = every([so_far, part(held, at)])
                    if not is_cut and rows and at == rows[0 if is_past else -1]:
                        break
                return combine[not goal.is_true]([*options, *[every([so_far, known[None]])] * is_cut])
            case Signed():
                if cases := by_cases(form.node):
                    return part(Signed(cases, form.is_true))
                plain, unknowns = abstracted(form.node)
                if unknowns:
                    raise UnsupportedError
                leaf = self.vocabulary.split(plain)
                if isinstance(leaf, tuple):
                    return self.clauses.atom(row, leaf) * (1 if form.is_true else -1)
                return part(Signed(leaf, form.is_true))
        assert_never(form)

    def _rows(self, interval: Interval | None, is_past: bool, row: int) -> tuple[range, bool]:
        """The rows whose values are held during the window, and whether a bounded window leaves the trace."""
        low, high = window_of(interval)
        now = self.times[row]
        start, end = (now - high, now - low) if is_past else (now + low, now + high)
        first = max(bisect_right(self.times, start) - 1, 0) if start <= self.times[-1] else len(self.times)
        return range(first, bisect_right(self.times, end)), high != math.inf and (start < 0 or end > self.times[-1])

    def everywhere(self, node: Node, rows: Iterable[int]) -> int:
        """As the outer `always` has it: never false, though it may be unknown near an edge."""
        return self.clauses.all_of(self.literal(node, row, True, False) for row in rows)
