"""A formula on a short list of rows, as clauses. Between uneven rows it is approximate: the monitor decides."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

from stlsmith.analyse.atoms import Vocabulary
from stlsmith.analyse.clauses import FALSE, TRUE, Clauses
from stlsmith.analyse.ticks import TICKS_PER_SECOND, window_of
from stlsmith.logic.tree import PAST_OPS, UNIVERSAL_OPS, Connective, Node, Truth, Unary, Wait, Window, children, walk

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

        def part(inner: Node, at: int = row, wanted: bool = is_true) -> int:
            return self.literal(inner, at, wanted, is_sure)

        all_of, any_of = self.clauses.all_of, self.clauses.any_of
        every, some = (all_of, any_of) if is_true else (any_of, all_of)
        yes, no = (TRUE, FALSE) if is_true else (FALSE, TRUE)
        unknown = FALSE if is_sure else TRUE
        match node:
            case Truth(value):
                return yes if value else no
            case Unary("not", operand):
                return part(operand, wanted=not is_true)
            case Connective("and", left, right):
                return every([part(left), part(right)])
            case Connective("or", left, right):
                return some([part(left), part(right)])
            case Connective("->", left, right):
                return some([part(left, wanted=not is_true), part(right)])
            case Connective("<->", left, right):
                return every([part(Connective("->", left, right)), part(Connective("->", right, left))])
            case Unary("rise" | "fall" as op, operand):
                now = is_true == (op == "rise")
                return every([part(operand, row, now), part(operand, row - 1, not now)]) if row else no
            case Unary(op, operand):
                other = row + (1 if "next" in op else -1)
                return part(operand, other) if 0 <= other < len(self.times) else no if op[0] == "s" else unknown
            case Window(op, operand):
                rows, is_cut = self._rows(node, row)
                combine = every if op in UNIVERSAL_OPS else some
                return combine([*(part(operand, at) for at in rows), *[unknown] * is_cut])
            case Wait(op, left, right):
                rows, is_cut = self._rows(node, row)
                options, held = [], yes
                for at in range(row, -1, -1) if op == "since" else range(row, len(self.times)):
                    if at in rows:
                        options.append(every([held, part(right, at)]))
                    held = every([held, part(left, at)])
                    if not is_cut and rows and at == rows[0 if op == "since" else -1]:
                        break
                ending = every([held, unknown]) if is_cut else held if op == "unless" else no
                return some([*options, ending])
        leaf = self.vocabulary.split(node)
        return self.clauses.atom(row, leaf) * (1 if is_true else -1) if isinstance(leaf, tuple) else part(leaf)

    def _rows(self, node: Window | Wait, row: int) -> tuple[range, bool]:
        """The rows whose values are held during the window, and whether a bounded window leaves the trace."""
        low, high = window_of(node.interval)
        now = self.times[row]
        start, end = (now - high, now - low) if node.op in PAST_OPS else (now + low, now + high)
        first = max(bisect_right(self.times, start) - 1, 0) if start <= self.times[-1] else len(self.times)
        return range(first, bisect_right(self.times, end)), high != math.inf and (start < 0 or end > self.times[-1])

    def everywhere(self, node: Node, rows: Iterable[int]) -> int:
        """As the outer `always` has it: never false, though it may be unknown near an edge."""
        return self.clauses.all_of(self.literal(node, row, True, False) for row in rows)
