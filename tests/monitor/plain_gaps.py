"""The plain evaluator, for signals that were recorded only now and then. A cell of None is empty."""

import itertools
import math
import statistics

from stlsmith.logic.tree import Name, Truth, Unary, Wait, Window, walk
from tests.monitor.plain import FALSE, OUTSIDE, TRUE, Plain, negate

RUN_OUT = float("nan")  # told from any other NaN by its identity


class Recording:
    def __init__(self, times, cells, hold, log_end):
        self.times, self.cells, self.hold = times, cells, hold
        self.rows = [row for row, cell in enumerate(cells) if cell is not None]
        steps = [b - a for a, b in itertools.pairwise(sorted({times[row] for row in self.rows}))]
        median = statistics.median(steps) if len(steps) >= 9 else 0
        is_periodic = median and 10 * sum(median / 2 <= step <= 2 * median for step in steps) >= 9 * len(steps)
        self.period = median if is_periodic else 0
        self.limit = hold if hold is not None else 10 * self.period or math.inf
        self.log_end = times[-1] if log_end is None or hold is not None else log_end
        self.allowance = max(3 * self.period, times[-1] / 50)

    def at(self, time, row):
        earlier = [each for each in self.rows if each <= row]
        if not earlier:
            return OUTSIDE if self.rows and self.times[self.rows[0]] <= self.allowance else math.nan
        since = self.times[earlier[-1]]
        if time - since <= self.limit and time <= max(self.log_end, since + self.period):
            return self.cells[earlier[-1]]
        ended = since if self.period or self.hold is not None else self.log_end
        return OUTSIDE if earlier == self.rows and self.times[-1] - ended <= self.allowance else RUN_OUT

    def gaps(self):
        """For each stretch in which a sample has run out, whether a row lies in it."""
        found = [
            self.times[later - 1] - self.times[row] > self.limit
            for row, later in itertools.pairwise(self.rows)
            if self.times[later] - self.times[row] > self.limit
        ]
        return found + [True] * (self.at(self.times[-1], len(self.times) - 1) is RUN_OUT)


class PlainWithGaps(Plain):
    def __init__(self, formula, times, columns, hold=None, log_ends=None, between_rows=False):
        recordings = {n: Recording(times, columns[n], hold, (log_ends or {}).get(n)) for n in _names(formula)}
        gaps = [has_row for recording in recordings.values() for has_row in recording.gaps()]
        is_even = len({b - a for a, b in itertools.pairwise(times)}) == 1 and times[-1] > 0
        super().__init__(formula, times, columns, between_rows or (not all(gaps) if is_even else bool(gaps)))
        self.signals = {name: [each.at(*moment) for moment in self.moments] for name, each in recordings.items()}
        self.lapsed = {name: [value is RUN_OUT for value in values] for name, values in self.signals.items()}

    def term(self, node, now):
        return self.signals[node.name][now] if isinstance(node, Name) else super().term(node, now)

    def recorded(self, node):
        """The moments within the edges of all its signals."""
        return [now for now in self.all if all(self.signals[name][now] != OUTSIDE for name in _names(node))]

    def values(self, node, missing=(0, 0)):
        if isinstance(node, Unary) and node.op in ("rise", "fall"):
            return self.turns(node, missing)
        if isinstance(node, Window | Wait) and (node.interval is None or node.interval.high.value == math.inf):
            return self.unbounded(node, missing)
        values = super().values(node, missing)
        if isinstance(node, Unary) and node.op != "not":
            now, gaps = self.values(node.operand), [self.lapsed[name] for name in _names(node)]
            return [missing if not now[i][0] and any(gap[i] for gap in gaps) else values[i] for i in self.all]
        return values

    def turns(self, node, missing):
        positive, negative = self.values(node.operand, missing), self.values(Unary("not", node.operand), missing)
        now, before = (positive, negative) if node.op == "rise" else (negative, positive)
        first = self.recorded(node)[0]
        turns = [min(now[i], before[i - 1]) if i and (i != first or before[i - 1][0]) else FALSE for i in self.all]
        if not self.bounds_fit_rows:
            return turns
        at_row = [turns[self.rows[row]] for _, row in self.moments]
        return [held if own[0] and held[0] > 0 else own for own, held in zip(turns, at_row, strict=True)]

    def unbounded(self, node, missing):
        """From within the recorded moments, it sees nothing unknown beyond them."""
        is_past, recorded = node.op in ("historically", "once", "since"), self.recorded(node)
        beyond = [now < recorded[0] if is_past else now > recorded[-1] for now in self.all]
        low = node.interval.low.value if node.interval else 0

        def waits(left, right, low, flip=False):
            sense = negate(missing) if flip else missing
            hold, goal = self.values(left, sense), self.values(right, sense)
            seen = [
                [neutral if out and not value[0] else value for value, out in zip(side, beyond, strict=True)]
                for side, neutral in ((hold, TRUE), (goal, FALSE))
            ]
            found = [self.wait(*((hold, goal) if beyond[i] else seen), i, low, math.inf, is_past) for i in self.all]
            return list(map(negate, found)) if flip else found

        if isinstance(node, Window):
            is_universal = node.op in ("always", "historically")
            return waits(Truth(True), Unary("not", node.operand) if is_universal else node.operand, low, is_universal)
        until = waits(node.left, node.right, low)
        if node.op != "unless":
            return until
        return list(map(max, until, waits(Truth(True), Unary("not", node.left), 0, flip=True)))


def _names(node):
    return {part.name for part in walk(node) if isinstance(part, Name)}
