"""The meaning of formulas, written as directly as possible and with no thought for speed.

A value is (truth, margin) with truth -1, 0 or 1. Times are whole numbers and bounds are halves. Between the rows,
every eighth is a moment, and every odd sixteenth stands for the open stretch around it.
"""

import math
import operator

from stlsmith.logic.tree import (
    Arithmetic,
    Call,
    Compare,
    Connective,
    Name,
    Negate,
    Number,
    Shifted,
    Truth,
    Unary,
    Wait,
    Window,
    bounds_of,
    walk,
)

TRUE, FALSE, UNKNOWN = (1, math.inf), (-1, -math.inf), (0, 0)
OUTSIDE = "outside"
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
CALCULATE = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: a / b if b else math.nan}


def negate(value):
    return (-value[0], -value[1])


class Plain:
    def __init__(self, formula, times, columns, between_rows=False):
        self.columns, self.end = columns, times[-1]
        bounds = [bound.value for node in walk(formula) for bound in bounds_of(node) if bound.value != math.inf]
        steps = {later - earlier for earlier, later in zip(times, times[1:], strict=False)}
        period = steps.pop() if len(steps) == 1 else 1 if not steps else 0
        self.bounds_fit_rows = not (any(bound % period for bound in bounds) if period else any(bounds))
        self.is_dense = between_rows or not self.bounds_fit_rows
        self.period = period
        self.moments, self.rows = [], []
        for row, time in enumerate(times):
            self.rows.append(len(self.moments))
            self.moments.append((time, row))
            if self.is_dense and row + 1 < len(times):
                self.moments += [(time + part / 16, row) for part in range(1, 16 * (times[row + 1] - time))]
        self.all = range(len(self.moments))

    def robustness(self, formula):
        values = self.values(formula)
        return [values[moment][1] if values[moment][0] else math.nan for moment in self.rows]

    def values(self, node, missing=UNKNOWN):
        def of(child, flip=False):
            return [negate(v) for v in self.values(child, negate(missing))] if flip else self.values(child, missing)

        match node:
            case Truth(value):
                return [TRUE if value else FALSE for _ in self.all]
            case Name():
                return of(Compare("==", node, Number(1)))
            case Compare(op, left, right):
                return [self.compare(op, self.term(left, now), self.term(right, now), missing) for now in self.all]
            case Unary("not", operand):
                return of(operand, flip=True)
            case Unary("rise" | "fall" as op, operand):
                now, before = of(operand, flip=op == "fall"), of(operand, flip=op == "rise")
                return [min(now[index], before[index - 1]) if index else FALSE for index in self.all]
            case Unary(op, operand):
                values, beyond = of(operand), FALSE if op.startswith("s_") else UNKNOWN
                rows = [row + (1 if "next" in op else -1) for _, row in self.moments]
                return [values[self.rows[row]] if 0 <= row < len(self.rows) else beyond for row in rows]
            case Connective("<->", left, right):
                return of(Connective("and", Connective("->", left, right), Connective("->", right, left)))
            case Connective(op, left, right):
                return list(map(min if op == "and" else max, of(left, flip=op == "->"), of(right)))
            case Window("always" | "historically" as op, operand, interval):
                return of(Window("eventually" if op == "always" else "once", Unary("not", operand), interval), True)
            case Window(op, operand, interval):
                return of(Wait("until" if op == "eventually" else "since", Truth(True), operand, interval))
            case Wait("unless", left, right, interval):
                whole = interval and type(interval)(type(interval.low)(0), interval.high)
                return of(Connective("or", Wait("until", left, right, interval), Window("always", left, whole)))
            case Wait(op, left, right, interval):
                low, high = (interval.low.value, interval.high.value) if interval else (0, math.inf)
                hold, goal = of(left), of(right)
                return [self.wait(hold, goal, now, low, high, op == "since") for now in self.all]

    def wait(self, hold, goal, now, low, high, is_past):
        best, held, time = FALSE, TRUE, self.moments[now][0]
        if high == 0 and not self.is_dense:
            return goal[now]
        for other in range(now, -1, -1) if is_past else range(now, len(self.moments)):
            distance = abs(self.moments[other][0] - time)
            if distance > high:
                return best
            if distance >= low:
                # A window that opens inside an open stretch is reached only through that stretch's first part.
                opens_inside = distance == low > 0 and time * 16 % 2 == 1
                best = max(best, min(held, goal[other], hold[other] if opens_inside else TRUE))
            held = min(held, hold[other])
        reaches_outside = high != math.inf and not 0 <= time + (-high if is_past else high) <= self.end
        return max(best, min(held, UNKNOWN)) if reaches_outside else best

    def compare(self, op, left, right, missing):
        if OUTSIDE in (left, right):
            return UNKNOWN
        if math.isnan(left) or math.isnan(right):
            return missing
        if op in ("==", "!="):
            return TRUE if (left == right) == (op == "==") else FALSE
        return (1 if COMPARE[op](left, right) else -1, left - right if ">" in op else right - left)

    def term(self, node, now):
        match node:
            case Number(value):
                return value
            case Name(name):
                return self.columns[name][self.moments[now][1]]
            case Shifted(operand, offset):
                time = self.moments[now][0] + offset.value
                there = [index for index in self.all if self.moments[index][0] == time]
                return self.term(operand, there[-1]) if there else OUTSIDE
            case Negate(operand) | Call("abs", (operand,)):
                value = self.term(operand, now)
                return value if value == OUTSIDE else -value if isinstance(node, Negate) else abs(value)
            case Arithmetic(op, left, right):
                sides = self.term(left, now), self.term(right, now)
                return OUTSIDE if OUTSIDE in sides else CALCULATE[op](*sides)

    def judge_always(self, body, trigger):
        """The verdict, margin and first violation of `always(body)`."""
        values, best, worst = (self.values(body, missing) for missing in (UNKNOWN, TRUE, FALSE))
        known = [now for now in self.all if values[now][0]]
        margin = min((values[now][1] for now in known), default=math.nan)
        if violations := [now for now in known if values[now][0] < 0]:
            return "fail", margin, self.moments[violations[0]][0]
        if not known or any(not values[now][0] and (best[now][0] or worst[now][0]) for now in self.all):
            return "inconclusive", math.nan, None
        if trigger is not None:
            triggers = [now for now, value in enumerate(self.values(trigger)) if value[0] > 0]
            if not triggers:
                return "untriggered", margin, None
            if not set(triggers) & set(known):
                return "inconclusive", math.nan, None
        return "pass", margin, None
