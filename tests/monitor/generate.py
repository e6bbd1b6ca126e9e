"""Seeded random formulas and traces."""

import itertools
import math

from stlsmith.logic.tree import (
    Arithmetic,
    Bound,
    Call,
    Compare,
    Connective,
    Interval,
    Name,
    Negate,
    Number,
    Shifted,
    Truth,
    Unary,
    Wait,
    Window,
)

STEPS = {"even": [1], "uneven": [1, 1, 2, 3], "repeated": [0, 0, 1, 2]}


def random_trace(rng, kind):
    rows = rng.randint(1, 9 if kind == "even" else 6)
    times = list(itertools.accumulate([0] + [rng.choice(STEPS[kind]) for _ in range(rows - 1)]))
    gaps = [math.nan] if rng.random() < 0.3 else []
    choices = {"x": [-2, -1, 0, 1, 2, 3], "y": [-1, 0, 1, 2], "p": [0, 1] * 3, "q": [0, 1] * 3}
    return times, {name: [float(rng.choice(values + gaps)) for _ in times] for name, values in choices.items()}


def random_formula(rng, depth):
    kind = rng.choice(["unary", "connective", "window", "window", "wait", "atom"]) if depth else "atom"

    def operand():
        return random_formula(rng, depth - 1)

    match kind:
        case "unary":
            return Unary(rng.choice("not not rise rise fall next prev s_next s_prev".split()), operand())
        case "connective":
            return Connective(rng.choice(["and", "or", "->", "<->"]), operand(), operand())
        case "window":
            return Window(rng.choice(["always", "eventually", "historically", "once"]), operand(), _interval(rng))
        case "wait":
            return Wait(rng.choice(["until", "unless", "since"]), operand(), operand(), _interval(rng))
    if rng.random() < 0.4:
        return rng.choice([Name("p"), Name("q")] * 5 + [Truth(True), Truth(False)])
    return Compare(rng.choice("< <= == != >= >".split()), _term(rng), _term(rng))


def _interval(rng):
    if rng.random() < 0.25:
        return None
    low = rng.choice([0, 0, 0, 1, 1, 2, 0.5])
    return Interval(Bound(low), Bound(low + rng.choice([0, 1, 1, 2, 2, 3, 1.5, 20, math.inf])))


def _term(rng):
    x, y, number = Name("x"), Name("y"), Number(rng.randint(-1, 2))
    shifted = Shifted(x, Bound(rng.choice([-2, -1, -0.5, 1])))
    return rng.choice(
        [x, y, number] * 4 + [Call("abs", (x,)), Negate(y), Arithmetic(rng.choice("+-*/"), x, y), shifted]
    )
