"""Functions of values against the brute-force evaluator, pandas and exact sums, on seeded random cases."""

import math
import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from stlsmith import check, robustness, traces
from stlsmith.logic.declarations import Scope
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Window
from stlsmith.monitor.bounds import Needs
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.timelines.kernels import FALSE, TRUE, UNKNOWN
from stlsmith.monitor.timelines.window_kernels import locate
from stlsmith.traces.time.stamps import Stamps, make_clock
from tests.monitor import plain
from tests.monitor.generate import STEPS, random_trace
from tests.monitor.plain_values import PlainWithValues

CASES = 150


def window(rng):
    low = rng.choice([0, 0, 0, 1, 0.5])
    bounded = f"[{low}:{low + rng.choice([0, 1, 1, 2, 2, 3, 1.5])}]"
    return rng.choice([bounded] * 3 + ["", f"[since {event(rng)}]"])


def event(rng):
    return rng.choice(["p", "q", "rise(p)", "fall(q)", "x > 0", "changed(y)", "y > prev(y)", "p and q", "once[0:1](p)"])


def stepping(rng, depth):
    """A number that keeps its value between the moments at which it changes."""
    sampled = rng.choice(["x", "y", "x + y", "prev(x)", "rate(y)"] if depth > 1 else "xy")
    if not depth:
        return sampled
    x = stepping(rng, depth - 1)
    return rng.choice(
        [
            f"prev({sampled})",
            f"rate({sampled})",
            f"at({event(rng)}, {x})",
            f"min{window(rng)}({x})",
            f"max{window(rng)}({x})",
            f"count{window(rng)}({event(rng)})",
            f"(if {event(rng)} then {x} else y)",
            f"max({x}, y, 1)",
            f"floor(sqrt({x}))",
            x,
        ]
    )


def varying(rng):
    summed = f"{rng.choice(['mean', 'mean', 'rms', 'integral'])}{window(rng)}({stepping(rng, rng.choice([0, 0, 1]))})"
    x = rng.choice([summed] * 4 + [f"duration{window(rng)}({event(rng)})", "age(x)", "time"])
    return rng.choice([x] * 3 + [f"abs({x} - 1)", f"{x} - y", f"min({x}, 2 - {x})", f"(if p then {x} else y)"])


def recording(rng, kind):
    """A log, and the same for the plain evaluator."""
    times, columns = random_trace(rng, kind if kind in STEPS else rng.choice(["even", "uneven"]))
    hold = None
    if kind == "several rates":
        times = list(range(13))
        starts = {name: rng.choice([0, 0, 1, 2]) for name in columns}
        columns = {n: [rng.choice(cells) if t >= starts[n] else None for t in times] for n, cells in columns.items()}
    elif kind == "empty cells":
        columns = {name: [None if rng.random() < 0.25 else cell for cell in cells] for name, cells in columns.items()}
        hold = rng.choice([None, None, 1, 1.5, 2])
    series = {name: pl.Series(cells, dtype=pl.Float64) for name, cells in columns.items()}
    clock = make_clock(Stamps(np.array(times, float), "s"))
    return replace(traces.load(series), clock=clock, hold=hold), (times, columns, hold)


def tree_of(text):
    return resolve(parse(text), Scope())


KINDS = [*STEPS, "empty cells", "several rates"]


@pytest.mark.parametrize("kind", KINDS)
def test_values_at_the_rows_agree_with_brute_force(kind, either_way):
    rng = random.Random(kind + either_way)
    for _ in range(CASES):
        text, (run, recorded) = f"{rng.choice([stepping(rng, 2), varying(rng)])} > 0", recording(rng, kind)
        expected = PlainWithValues(tree_of(text), *recorded).robustness(tree_of(text))
        for formula in (text, f"false until {text}"):  # which is worked out between the rows too
            np.testing.assert_allclose(robustness(formula, run), expected, atol=1e-9, err_msg=f"{formula} {recorded}")


@pytest.mark.parametrize("kind", KINDS)
def test_truth_and_edges_between_the_rows_agree_with_brute_force(kind):
    rng = random.Random(kind)
    for _ in range(CASES):
        text = f"{varying(rng)} {rng.choice(['<', '<=', '>', '>=', '=='])} {rng.choice([0, 0.5, 1, 1.25, 2])}"
        formula, (run, recorded) = tree_of(text), recording(rng, kind)
        brute, evaluation = PlainWithValues(formula, *recorded), Evaluation(Needs.of(formula), run)
        timeline, instants = evaluation.timeline, [now for now in brute.all if brute.moments[now][0] * 16 % 2 == 0]
        per_second = int(1 / timeline.tick) * timeline.slots if brute.is_dense else 0

        def position(now, brute=brute, timeline=timeline, per_second=per_second):
            time, row = brute.moments[now]
            return timeline.position_of(row) if now in brute.rows else int(time * per_second)

        for missing, plain_missing in ((UNKNOWN, plain.UNKNOWN), (TRUE, plain.TRUE), (FALSE, plain.FALSE)):
            ours, theirs = evaluation.of(formula, missing), brute.values(formula, plain_missing)
            found = [np.sign(ours.at(position(now))) for now in instants]
            assert found == [theirs[now][0] for now in instants], f"{text} on {recorded}, missing data {missing}"


@pytest.mark.parametrize("kind", KINDS)
def test_verdicts_agree_with_brute_force(kind):
    rng, seen = random.Random(kind), set()
    for _ in range(CASES):
        test = f"{stepping(rng, 2)} {rng.choice(['<', '>=', '!='])} {rng.choice(['0', '2', '3', 'x'])}"
        test = rng.choice([test] * 4 + [f"at({event(rng)}, q)", f"if {event(rng)} then {test} else q"])
        response = rng.choice(["{}", "{}", "eventually[0:1]({})", "historically[0:1.5]({})"]).format(test)
        body, (run, recorded) = tree_of(f"{event(rng)} -> ({response})"), recording(rng, kind)
        verdict, margin, _ = PlainWithValues(body, *recorded).judge_always(body, body.left)
        result = check(Window("always", body), run)
        assert (result.verdict, result.robustness) == (verdict, pytest.approx(margin, nan_ok=True)), (body, recorded)
        assert result.explanation or verdict == "pass"
        seen.add(verdict)
    assert seen >= {"pass", "fail", "inconclusive"}


@pytest.mark.parametrize("is_even", [True, False])
@pytest.mark.parametrize("length", [1, 7, 900])
def test_long_logs_agree_with_pandas_on_the_values_held_at_every_tick(is_even, length):
    pandas = pytest.importorskip("pandas")
    numbers = np.random.default_rng(length)
    time = np.cumsum(np.ones(30_000, int) if is_even else numbers.integers(1, 5, 30_000))
    x = numbers.normal(size=len(time))
    held, run = pandas.Series(x, time).reindex(range(time[0], time[-1] + 1)).ffill(), {"time": time, "x": x}
    expected = {
        "mean[0:{}](x)": held.shift().rolling(length).mean(),
        "rms[0:{}](x)": (held.shift() ** 2).rolling(length).mean() ** 0.5,
        "integral[0:{}](x)": held.shift().rolling(length).sum(),
        "duration[0:{}](x > 1)": (held > 1).shift().astype(float).rolling(length).sum(),
        "min[0:{}](x)": held.rolling(length + 1).min(),
        "max[0:{}](x)": held.rolling(length + 1).max(),
        "count[0:{}](x > 1)": ((held > 1) & held.index.isin(time)).rolling(length + 1).sum(),
    }
    for term, values in expected.items():
        ours = robustness(f"{term.format(length)} > 0", run, time_unit="s")
        np.testing.assert_allclose(ours, values[time], atol=1e-9, err_msg=term)


def test_the_search_for_a_windows_rows_agrees_with_numpy(either_way):
    numbers = np.random.default_rng(3)
    for _ in range(300):
        keys, at = (np.sort(numbers.integers(0, 60, numbers.integers(1, 40))) for _ in range(2))
        offset, found = int(numbers.integers(-70, 70)), np.empty(len(at), np.uint32)
        locate(at, offset, keys, found)
        np.testing.assert_array_equal(found, np.maximum(keys.searchsorted(at + offset, "right") - 1, 0))


def test_sums_do_not_drift_on_ten_million_rows():
    rows = 10_000_000
    x = np.random.default_rng(0).uniform(1e6, 1e6 + 1, rows)
    x[1000] = 3e38
    assert robustness("integral[0:50000](x) > 0", {"x": x})[-1] == pytest.approx(math.fsum(x[-50_001:-1]), rel=5e-16)
    x[1000] = 0
    assert robustness("integral(x) > 0", {"x": x})[-1] == pytest.approx(math.fsum(x[:-1]), rel=5e-16)
