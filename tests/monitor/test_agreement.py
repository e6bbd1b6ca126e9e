"""The monitor against a brute-force evaluator and against RTAMT, on seeded random cases."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from stlsmith import monitor, traces
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    Bound,
    Compare,
    Connective,
    Interval,
    Name,
    Number,
    Shifted,
    Unary,
    Wait,
    Window,
    map_children,
)
from stlsmith.traces.time.stamps import Stamps, make_clock
from tests.monitor.generate import STEPS, random_formula, random_trace
from tests.monitor.plain import Plain

CASES = 240


def load(times, columns, scale=1.0, start=0.0):
    """With a clock of its own, since reading a log refuses times that hardly move."""
    return replace(traces.load(columns), clock=make_clock(Stamps(np.array(times) * scale + start, "s")))


@pytest.mark.parametrize("kind", STEPS)
def test_robustness_agrees_with_brute_force(kind, either_way):
    rng = random.Random(kind + either_way)
    for _ in range(CASES):
        formula, (times, columns) = random_formula(rng, 3), random_trace(rng, kind)
        np.testing.assert_array_equal(
            monitor.robustness(formula, load(times, columns)),
            Plain(formula, times, columns).robustness(formula),
            err_msg=f"{to_text(formula)} on {times} {columns}",
        )


@pytest.mark.parametrize("kind", STEPS)
def test_verdicts_agree_with_brute_force(kind):
    rng, seen = random.Random(kind), set()
    for _ in range(CASES):
        trigger, response, (times, columns) = random_formula(rng, 1), random_formula(rng, 2), random_trace(rng, kind)
        body = Connective("->", trigger, response)
        formula = Window("always", body)
        verdict, margin, violation = Plain(formula, times, columns).judge_always(body, trigger)
        result, case = monitor.check(formula, load(times, columns)), f"{to_text(formula)} on {times} {columns}"
        assert result.verdict == verdict, case
        assert result.robustness == pytest.approx(margin, nan_ok=True), case
        # A violation that starts just after a moment is reported at that moment.
        assert result.first_violation == (None if violation is None else math.floor(violation * 2) / 2), case
        assert result.explanation or verdict == "pass", case
        seen.add(verdict)
    assert seen == {"pass", "fail", "inconclusive", "untriggered"}


@pytest.mark.parametrize("shape", ["noise", "waves", "truth"])
@pytest.mark.parametrize("window", [0, 3, 40])
def test_long_windows_on_uneven_times(shape, window, either_way):
    numbers = np.random.default_rng(window)
    time = np.cumsum(numbers.integers(1, 4, 400))
    x = {"noise": numbers.normal(size=400), "waves": np.sin(time / 20), "truth": numbers.integers(0, 9, 400) > 0}[shape]
    margins = np.where(x, math.inf, -math.inf) if shape == "truth" else x
    expected = [margins[(now <= time) & (time <= now + window)].min() for now in time[:-40]]
    formula = f"always[0:{window}]({'x' if shape == 'truth' else 'x > 0'})"
    assert monitor.robustness(formula, load(time, {"x": x}))[:-40].tolist() == expected


def scaled(node, factor):
    node = map_children(node, lambda child: scaled(child, factor))
    if isinstance(node, Shifted):
        return replace(node, offset=Bound(node.offset.value * factor))
    if isinstance(node, Window | Wait) and node.interval:
        low, high = node.interval.low.value, node.interval.high.value
        return replace(node, interval=Interval(Bound(low * factor), Bound(high * factor)))
    return node


@pytest.mark.parametrize("kind", STEPS)
@pytest.mark.parametrize(
    ("factor", "start"), [(0.1, 0), (1e-9, 0), (1 / 3, 0), (math.pi, -7), (1 / 60, 1000), (86400, 0), (0.01, 1.7e9)]
)
def test_scaling_time_changes_nothing(kind, factor, start):
    rng = random.Random(f"{kind}{factor}")
    for _ in range(CASES // 4):
        formula, (times, columns) = random_formula(rng, 3), random_trace(rng, kind)
        original, stretched = load(times, columns), load(times, columns, factor, start)
        case = f"{to_text(formula)} on {times} {columns}"
        assert monitor.check(scaled(formula, factor), stretched).verdict == monitor.verdict(formula, original), case
        np.testing.assert_array_equal(
            monitor.robustness(scaled(formula, factor), stretched), monitor.robustness(formula, original), err_msg=case
        )


def rtamt_formula(rng, depth):
    """Without `==`, `<->` and Boolean signals, whose margins differ on purpose."""
    if depth == 0:
        return Compare(rng.choice(["<", "<=", ">=", ">"]), Name(rng.choice("xy")), Number(rng.randint(0, 2)))
    left, right, low = rtamt_formula(rng, depth - 1), rtamt_formula(rng, depth - 1), rng.randint(0, 2)
    interval = Interval(Bound(low), Bound(low + rng.randint(0, 3)))
    return rng.choice(
        [
            Unary(rng.choice(["not", "rise", "fall", "next", "prev", "s_next", "s_prev"]), left),
            Connective(rng.choice(["and", "or", "->"]), left, right),
            Window(rng.choice(["always", "eventually", "historically", "once"]), left, interval),
            Wait(rng.choice(["until", "since", "unless"]), left, right, interval),
        ]
    )


def rtamt_robustness(formula, data):
    rtamt = pytest.importorskip("rtamt")
    spec = rtamt.StlDiscreteTimeOfflineSpecification()
    for name in "xy":
        spec.declare_var(name, "float")
    spec.spec = to_text(formula)
    spec.parse()
    return np.array([value for _, value in spec.evaluate({name: list(values) for name, values in data.items()})])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_robustness_equals_rtamt_away_from_the_edges():
    rng, numbers = random.Random(4), np.random.default_rng(4)
    for _ in range(150):
        formula = rtamt_formula(rng, 3)
        data = {"time": np.arange(60), "x": numbers.normal(1, 2, 60), "y": numbers.normal(1, 2, 60)}
        ours, theirs = monitor.robustness(formula, data), rtamt_robustness(formula, data)
        np.testing.assert_array_equal(ours[15:-15], theirs[15:-15], err_msg=to_text(formula))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("op", ["always", "eventually", "historically", "once", "until", "since"])
def test_unbounded_operators_equal_rtamt_everywhere(op):
    numbers = np.random.default_rng(5)
    data = {"time": np.arange(50), "x": numbers.normal(1, 2, 50), "y": numbers.normal(-1, 2, 50)}
    x, y = (Compare(">", Name(name), Number(0)) for name in "xy")
    formula = Wait(op, x, y) if op in ("until", "since") else Window(op, x)
    np.testing.assert_array_equal(monitor.robustness(formula, data), rtamt_robustness(formula, data))
