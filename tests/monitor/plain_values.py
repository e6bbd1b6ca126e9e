"""The plain evaluator, with every function worked out afresh at each moment from its definition."""

import math
from functools import cache

from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import Call, Connective, Name, Unary, walk
from tests.monitor.plain import FALSE, OUTSIDE, TRUE, UNKNOWN
from tests.monitor.plain_gaps import RUN_OUT, PlainWithGaps

VARYING = {"time", "age", "mean", "rms", "integral", "duration"}
NOW = {"min": min, "max": max, "floor": math.floor, "sqrt": lambda x: math.sqrt(x) if x >= 0 else math.nan}


def unknown_among(values):
    """An edge outranks missing data."""
    return OUTSIDE if OUTSIDE in values else math.nan if any(map(math.isnan, values)) else None


class PlainWithValues(PlainWithGaps):
    def __init__(self, formula, times, columns, hold=None):
        functions = {node.function for node in walk(formula) if isinstance(node, Call)}
        is_even = len({b - a for a, b in zip(times, times[1:], strict=False)}) <= 1 and len(set(times)) == len(times)
        varies = "age" in functions or bool(functions & VARYING) and not is_even
        super().__init__(formula, times, columns, hold, between_rows=varies)
        self.bounds_fit_rows &= not (self.is_dense and functions & VARYING)
        self.times = times
        self.term, self.values = cache(self.term), cache(self.values)

    def values(self, node, missing=UNKNOWN):
        match node:
            case Call("if", (c, a, b)):
                return self.values(Connective("and", Connective("->", c, a), Connective("or", c, b)), missing)
            case Call():
                found = [self.compare("==", self.call(node, now), 1, missing) for now in self.all]
                if node.function != "changed" or not self.bounds_fit_rows:
                    return found
                plain = [self.compare("==", self.call(node, now), 1, UNKNOWN) for now in self.all]
                at_row = [plain[self.rows[row]] for _, row in self.moments]
                return [TRUE if plain[now][0] and at_row[now] == TRUE else found[now] for now in self.all]
        return super().values(node, missing)

    def truth(self, node, now):
        if known := self.values(node)[now][0]:
            return float(known > 0)
        return math.nan if self.values(node, TRUE)[now][0] or self.values(node, FALSE)[now][0] else OUTSIDE

    def term(self, node, now):
        if sort_of(node) == "condition":
            return self.truth(node, now)
        if isinstance(node, Unary):
            return self.between_samples(node.operand, now, is_rate=False)
        if isinstance(node, Call) and node.function != "abs":
            return self.call(node, now)
        return super().term(node, now)

    def call(self, node, now):
        time, row = self.moments[now]
        match node.function, node.arguments:
            case "time", _:
                return time
            case "rate", (x,):
                return self.between_samples(x, now, is_rate=True)
            case "age", (x,):
                cells = self.columns[x.name]
                seen = [self.times[each] for each in self.samples(x, row) if not math.isnan(cells[each])]
                return time - seen[-1] if seen else OUTSIDE if self.term(x, now) == OUTSIDE else math.nan
            case "changed", (x,):
                pair = [self.term(x, now - 1) if now else OUTSIDE, self.term(x, now)]
                if not now or pair[0] == OUTSIDE != pair[1]:
                    return 0.0
                return unknown_among(pair) or float(pair[0] != pair[1])
            case "if", (c, a, b):
                return unknown_among([holds := self.truth(c, now)]) or self.term(a if holds else b, now)
            case "at", (e, x):
                then = self.latest(e, now)
                return self.term(x, then) if isinstance(then, int) else then
            case function, (x,) if function not in ("floor", "sqrt"):
                return self.over(node, x, now)
        arguments = [self.term(argument, now) for argument in node.arguments]
        return unknown_among(arguments) or NOW[node.function](*arguments)

    def samples(self, node, row):
        names = [part.name for part in walk(node) if isinstance(part, Name)]
        return [each for each in range(row + 1) if any(self.columns[name][each] is not None for name in names)]

    def between_samples(self, x, now, is_rate):
        rows = self.samples(x, self.moments[now][1])
        if self.term(x, now) == OUTSIDE:
            return OUTSIDE
        earlier = [row for row in rows[:-1] if not is_rate or self.times[row] < self.times[rows[-1]]]
        if not earlier:
            return OUTSIDE if rows else math.nan
        values = [self.term(x, self.rows[row]) for row in ([earlier[-1], rows[-1]] if is_rate else earlier[-1:])]
        has_run_out = any(self.signals[part.name][now] is RUN_OUT for part in walk(x) if isinstance(part, Name))
        if unknown := unknown_among(values + [math.nan] * has_run_out):
            return unknown
        return (values[1] - values[0]) / (self.times[rows[-1]] - self.times[earlier[-1]]) if is_rate else values[0]

    def latest(self, event, now):
        """The moment as an int, or else why it is unknown."""
        for then in range(now, -1, -1):
            if truth := self.truth(event, then):
                return then if truth == 1 else truth
        return OUTSIDE

    def over(self, node, x, now):
        time = self.moments[now][0]
        read = self.truth if node.function in ("count", "duration") else self.term
        if node.interval:
            low, high = node.interval.low.value, node.interval.high.value
            if time < high:
                return OUTSIDE
            window = [then for then in range(now + 1) if low <= time - self.moments[then][0] <= high]
            window = window if self.is_dense or high else [now]
            counted = [then for then in window if then in self.rows]
        else:
            first = self.latest(node.since, now) if node.since else 0
            if OUTSIDE in (read(x, now), first):
                return OUTSIDE
            if not isinstance(first, int):
                return first
            window = [then for then in range(first, now + 1) if read(x, then) != OUTSIDE]
            counted = [then for then in self.rows if self.rows[self.moments[first][1]] <= then <= now]
            counted = [then for then in counted if read(x, then) != OUTSIDE]
        values = [read(x, then) for then in window]
        if unknown := unknown_among(values):
            return unknown
        if node.function in ("min", "max"):
            return NOW[node.function](values)
        if node.function == "count":
            return sum(read(x, then) for then in counted) + sum(self.is_instant(x, then) for then in window)
        weights = [self.weight(then, now, window, node.since) for then in window]
        values = [value**2 for value in values] if node.function == "rms" else values
        area = sum(value * weight for value, weight in zip(values, weights, strict=True))
        if node.function in ("integral", "duration"):
            return area
        mean = area / sum(weights) if sum(weights) else values[-1]
        return math.sqrt(mean) if node.function == "rms" else mean

    def is_instant(self, condition, then):
        """Whether it holds at this moment between two rows, and at neither of the moments beside it."""
        return then not in self.rows and [self.truth(condition, then + by) == 1 for by in (-1, 0, 1)] == [0, 1, 0]

    def weight(self, then, now, window, event):
        if not self.is_dense:
            return 0 if then == window[-1] else self.times[then + 1] - self.times[then]
        if self.moments[then][0] * 16 % 2 == 0:
            return 0
        # An event that held in an open stretch held until its end.
        return 0 if event and then == self.latest(event, now) else 1 / 8
