"""Brute force for analysis: formulas on endless traces that repeat after a while. Truth is -1, 0 (unknown) or 1."""

import math
import operator
from functools import cache

from stlsmith.logic.tree import (
    Arithmetic,
    Bound,
    Call,
    Compare,
    Connective,
    Interval,
    Name,
    Number,
    Unary,
    Wait,
    Window,
)

FAR = 22  # beyond the prefix, any past window and a whole loop
OPERATORS = {
    "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip


def random_formula(rng, depth):
    kind = rng.choice(["unary", "connective", "connective", "window", "window", "wait", "atom"]) if depth else "atom"
    parts = (random_formula(rng, depth - 1) for _ in range(2))
    low = rng.choice([0, 0, 0, 1, 2])
    interval = None if rng.random() < 0.2 else Interval(Bound(low), Bound(low + rng.choice([0, 1, 2, 3])))
    match kind:
        case "unary":
            return Unary(rng.choice("not not not rise fall next prev s_prev".split()), next(parts))
        case "connective":
            return Connective(rng.choice(["and", "and", "or", "->", "<->"]), *parts)
        case "window":
            return Window(rng.choice(["always", "eventually"] * 2 + ["historically", "once"]), next(parts), interval)
        case "wait":
            return Wait(rng.choice(["until", "until", "unless", "since"]), *parts, interval)
    term = rng.choice([Name("x")] * 4 + [Call("abs", (Name("x"),)), Name("y"), Arithmetic("-", Name("x"), Name("y"))])
    comparison = Compare(rng.choice(list(OPERATORS)), term, Number(rng.randint(0, 1)))
    return rng.choice([Name("p"), Unary("not", Name("p")), Name("q"), comparison])


def random_requirement(rng):
    body = random_formula(rng, rng.choice([1, 1, 2]))
    triggered = Connective("->", random_formula(rng, rng.choice([0, 0, 1])), body)
    return rng.choice([body, Window("always", body), Window("always", triggered), Window("always", triggered)])


class Lasso:
    def __init__(self, rng):
        self.prefix, loop = rng.randint(0, 5), rng.choice([1, 1, 2, 3])
        values = {"p": [0, 1], "q": [0, 1], "x": [-2, -1, 0, 0.5, 1, 2], "y": [-1, 0, 1]}
        row, self.rows, churn = {}, [], rng.choice([0.1, 0.5, 1])
        for _ in range(self.prefix + loop):
            row = {name: row[name] if row and rng.random() > churn else rng.choice(values[name]) for name in values}
            self.rows.append(row)
        self.truth = cache(self._truth)

    def value(self, node, t):
        match node:
            case Number(value):
                return value
            case Call("abs", (operand,)):
                return abs(self.value(operand, t))
            case Arithmetic("-", left, right):
                return self.value(left, t) - self.value(right, t)
        loop = len(self.rows) - self.prefix
        return self.rows[t if t < self.prefix else self.prefix + (t - self.prefix) % loop][node.name]

    def _truth(self, node, t):
        if t > FAR + 6:
            return self.truth(node, t - 6)  # 6 is a whole number of loops
        match node:
            case Name():
                return 1 if self.value(node, t) else -1
            case Compare(op, left, right):
                return 1 if OPERATORS[op](self.value(left, t), self.value(right, t)) else -1
            case Unary("not", operand):
                return -self.truth(operand, t)
            case Unary("rise" | "fall" as op, operand):
                sign = 1 if op == "rise" else -1
                return min(sign * self.truth(operand, t), -sign * self.truth(operand, t - 1)) if t else -1
            case Unary("next", operand):
                return self.truth(operand, t + 1)
            case Unary(op, operand):
                return self.truth(operand, t - 1) if t else 0 if op == "prev" else -1
            case Connective(op, left, right):
                a, b = self.truth(left, t), self.truth(right, t)
                return {"and": min(a, b), "or": max(a, b), "->": max(-a, b), "<->": a * b}[op]
            case Window(op, operand):
                sign = 1 if op in ("eventually", "once") else -1
                return sign * max((sign * self.at(operand, s) for s in self.window(node, t)), default=-1)
        return self.wait(node, t)

    def at(self, node, t):
        return self.truth(node, t) if t >= 0 else 0

    def window(self, node, t):
        low, high = (int(node.interval.low.value), node.interval.high.value) if node.interval else (0, math.inf)
        if node.op in ("historically", "once", "since"):
            return range(0 if high == math.inf else t - int(high), t - low + 1)
        return range(t + low, max(t, FAR) + 7 if high == math.inf else t + int(high) + 1)

    def wait(self, node, t):
        def held(moments):
            return min((self.at(node.left, s) for s in moments), default=1)

        window = self.window(node, t)
        met = max(
            min(self.at(node.right, s), held(range(s + 1, t + 1) if node.op == "since" else range(t, s)))
            for s in window
        )
        return max(met, held(range(t, window.stop))) if node.op == "unless" else met
