"""Guessed logs for formulas with computed values, which no solver follows. The monitor says which will do."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Mapping, Sequence

from stlsmith.analyse.example_log import Cell, ExampleLog
from stlsmith.analyse.ticks import TICKS_PER_SECOND
from stlsmith.logic.declarations import Signal
from stlsmith.logic.sorts import condition_names
from stlsmith.logic.tree import Call, Compare, Name, Node, Number, Text, bounds_of, children, walk

_TRIALS = 600
_PLAIN_TRIALS = 200  # in these, values have the signs of their limits, which reads more naturally
_ROWS = (8, 12, 20, 40, 80)  # the earlier trials are the shorter ones
_USABLE = 1e-9, 1e12


def trials(formulas: list[Node], signals: Mapping[str, Signal]) -> Iterator[ExampleLog]:
    """Steps, pulses and ramps at the levels that the formulas speak of; always the same ones."""
    chance = random.Random(0)
    parts = [part for formula in formulas for part in walk(formula)]
    names = list(dict.fromkeys(part.name for part in parts if isinstance(part, Name)))
    known = {name: signals[name] for name in names if name in signals}
    flags = {name for formula in formulas for name in condition_names(formula)}
    limits = _numbers_in(formulas)
    tests = [part for part in parts if isinstance(part, Compare) or isinstance(part, Call) and part.function == "bit"]
    choices = {name: _values_for(name, known.get(name), name in flags, tests) for name in names}
    speaks_of_age = any(isinstance(part, Call) and part.function == "age" for part in parts)
    horizon = max(map(_horizon, formulas))
    for trial in range(_TRIALS):
        rows = chance.choice(_ROWS[: 1 + trial // 30])
        length = chance.choice([horizon or rows / 3] * 3 + [max(horizon, abs(limit)) for limit in limits[:6] if limit])
        step = _round_step(length * chance.choice((1.5, 3)) / rows)
        if trial == _PLAIN_TRIALS:
            choices = {
                name: [*own, *(-each for each in own if isinstance(each, float) and each)]
                for name, own in choices.items()
            }
        columns = {name: _column(choices[name], limits, rows, step, chance) for name in names}
        # `age` grows only while nothing is recorded.
        pause, paused_at = (2 * rows, chance.randrange(1, rows - 1)) if speaks_of_age and trial % 2 else (0, 0)
        ticks = [round(step * TICKS_PER_SECOND) * (row + pause * (row > paused_at)) for row in range(rows)]
        yield ExampleLog(ticks, columns, known)


def _values_for(name: str, signal: Signal | None, is_flag: bool, tests: Sequence[Node]) -> list[Cell]:
    if is_flag or signal and signal.type == "bool":
        return [False, True]
    own = [test for test in tests if Name(name) in walk(test)]
    words = [part.value for test in own for part in children(test) if isinstance(part, Text)]
    if signal and signal.has_numeric_values:
        return [*map(float, signal.values)]
    if words or signal and signal.type == "enum":
        return [*words, *(signal.values if signal and signal.values else ("OTHER", "ANOTHER"))]
    limits = _numbers_in(own)
    if bits := [2.0**place for test in own if isinstance(test, Call) for place in _numbers_in([test]) if place < 53]:
        return [0.0, 1.0, *bits, sum(set(bits)) + 1, *limits]
    return [0.0, 0.5, 1.0, *(_tidy(limit * scale) for limit in limits for scale in (0.5, 0.9, 1, 1.1, 2, 10))]


def _column(values: list[Cell], limits: list[float], rows: int, step: float, chance: random.Random) -> list[Cell]:
    first, second = chance.choice(values), chance.choice(values)
    start, stop = sorted(chance.sample(range(1, rows + 1), 2))
    shape = chance.choice(("constant", "step", "pulse", "square", "ramp"))
    if shape == "ramp" and isinstance(first, float) and len(values) > 2:
        slope = chance.choice([1.0, *(limit * step * scale for limit in limits for scale in (0.5, 2, -0.5, -2))])
        wrap = chance.choice([math.inf, *(limit for limit in limits if limit > 1)])
        return [_tidy(math.fmod(first + slope * row, wrap)) for row in range(rows)]
    period = chance.choice((1, 2, 4))
    is_second = {
        "step": lambda row: row >= start,
        "pulse": lambda row: start <= row < stop,
        "square": lambda row: row // period % 2,
    }.get(shape, lambda row: False)
    return [second if is_second(row) else first for row in range(rows)]


def _numbers_in(nodes: list[Node]) -> list[float]:
    numbers = (float(part.value) for node in nodes for part in walk(node) if isinstance(part, Number))
    return list(dict.fromkeys(number for number in numbers if _USABLE[0] <= abs(number) <= _USABLE[1]))


def _horizon(node: Node) -> float:
    """How long a log must be for the nested windows to fit, in seconds."""
    own = max((abs(float(bound.seconds)) for bound in bounds_of(node) if bound.value != math.inf), default=0)
    return min(own + max(map(_horizon, children(node)), default=0), _USABLE[1])


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(least, _USABLE[0])))
    return next(_tidy(power * factor) for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)


def _tidy(number: float) -> float:
    return float(f"{number:.6g}")
