"""How long a value holds, and which moments are only edges."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from stlsmith import check, monitor, robustness, traces
from stlsmith.logic.declarations import Signal
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Connective, Shifted, Unary, Window, walk
from stlsmith.traces.loading import load_runs
from stlsmith.traces.sources import Source
from tests.monitor.generate import random_formula, random_trace
from tests.monitor.plain_gaps import PlainWithGaps

CHOICES = {"x": [-2, -1, 0, 1, 2, 3], "y": [-1, 0, 1, 2], "p": [0, 1], "q": [0, 1]}


def load(times, hold=None, **columns):
    series = {name: pl.Series(cells, dtype=pl.Float64) for name, cells in columns.items()}
    return replace(traces.load({"time": times, **series}, time_unit="s"), hold=hold)


def merged(folder, *logs):
    paths = [folder / f"{index}.csv" for index in range(len(logs))]
    for path, log in zip(paths, logs, strict=True):
        pl.DataFrame(log).write_csv(path)
    return traces.load(paths, time_unit="s")


def steady(name, start, stop, step=1.0, value=1):
    times = np.round(np.arange(start, stop + step / 2, step), 6)
    return {"time": times, name: [value(time) if callable(value) else value for time in times]}


def stated_holds(rng, folder):
    times, columns = random_trace(rng, rng.choice(["even", "uneven"]))
    columns = {name: [None if rng.random() < 0.2 else cell for cell in cells] for name, cells in columns.items()}
    hold = rng.choice([0.5, 1, 1.5, 2, math.inf])
    return load(times, hold, **columns), (times, columns, hold)


def several_rates(rng, folder):
    times, columns = list(range(rng.randint(14, 26))), {}
    for name, choices in CHOICES.items():
        first, last = rng.choice([0, 0, 0, 1, 2, 3, 4]), times[-1] - rng.choice([0, 0, 0, 0, 2, 12])
        dropout = range(6, 6 + rng.choice([0] * 9 + [9, 10, 12]))
        level = rng.choice(choices)
        cells = [level := rng.choice(choices + [level] * 6) for _ in times]
        columns[name] = [cells[t] if first <= t <= last and t not in dropout else None for t in times]
    return load(times, **columns), (times, columns)


def several_logs(rng, folder):
    times, columns, logs, ends = list(range(rng.randint(13, 16))), {}, [], {}
    for name, choices in CHOICES.items():
        own = times[rng.choice([0, 1, 2, 3]) : len(times) - rng.choice([0, 0, 1, 2, 2, 3, 3, 4])] if logs else times
        level = rng.choice(choices)
        cells = {time: (level := rng.choice(choices + [level] * 6)) for time in own}
        logs.append({"time": own, name: list(cells.values())})
        columns[name], ends[name] = [cells.get(time) for time in times], own[-1]
    return merged(folder, *logs), (times, columns, None, ends)


@pytest.mark.parametrize(("recording", "cases"), [(stated_holds, 200), (several_rates, 60), (several_logs, 80)])
def test_gaps_and_edges_agree_with_brute_force(recording, cases, tmp_path):
    rng, seen = random.Random(recording.__name__), set()
    for _ in range(cases):
        trigger, response = random_formula(rng, 1), random_formula(rng, 2)
        body, (run, recorded) = Connective("->", trigger, response), recording(rng, tmp_path)
        plain, case = PlainWithGaps(body, *recorded), f"{to_text(body)} on {recorded}"
        if len(plain.moments) > 250:
            continue  # the brute force would take seconds
        np.testing.assert_array_equal(robustness(body, run), plain.robustness(body), err_msg=case)
        verdict, margin, _ = plain.judge_always(body, trigger)
        result = check(Window("always", body), run)
        assert (result.verdict, result.robustness) == (verdict, pytest.approx(margin, nan_ok=True)), case
        seen.add(verdict)
    assert seen >= {"pass", "fail", "inconclusive"}


def test_nothing_that_could_have_happened_in_a_dropout_overturns_a_verdict():
    rng, decided = random.Random(11), 0
    times = [*range(12), *range(30, 36)]
    for _ in range(400):
        formula = rng.choice([lambda body: body, lambda body: Window("always", body)])(random_formula(rng, 2))
        if any(isinstance(n, Shifted) or isinstance(n, Unary) and n.op != "not" for n in walk(formula)):
            continue  # these count rows, of which the full log has more
        full = {name: [rng.choice(choices)] * 22 + rng.choices(choices, k=14) for name, choices in CHOICES.items()}
        verdict = monitor.verdict(formula, load(times, **{n: [cells[t] for t in times] for n, cells in full.items()}))
        if verdict in ("pass", "fail"):
            decided += 1
            assert monitor.verdict(formula, load(list(range(36)), **full)) == verdict, f"{to_text(formula)} on {full}"
    assert decided > 100


DROPOUT = {"time": [*np.round(np.arange(21) / 10, 1), 3600.0, 3600.1], "temp": [95] * 20 + [80, 95, 95]}


@pytest.mark.parametrize(
    "formula", ["eventually(always[0:10min](temp < 90))", "always(temp < 100)", "always(next(temp < 100))"]
)
def test_a_dropout_in_one_dense_log_is_missing_data(formula):
    result = check(formula, DROPOUT)
    assert result.verdict == "inconclusive" and not result
    assert result.explanation.startswith(
        "temp was not recorded between 2.0 s and 3600.0 s, though it comes every 0.1 s"
    )
    assert "`hold inf`" in result.explanation and result.evidence == (3, 3600)


def test_a_stated_hold_sets_the_limit_and_a_signals_own_wins():
    def verdict(trace_hold, signal_hold):
        run = replace(traces.load(DROPOUT), hold=trace_hold).in_units({"temp": Signal("temp", hold=signal_hold)})
        return check("always(temp < 100)", run).verdict

    assert [verdict(math.inf, None), verdict(None, 3598), verdict(1, math.inf)] == ["pass"] * 3
    assert [verdict(None, 3597.9), verdict(math.inf, 2)] == ["inconclusive"] * 2


@pytest.mark.parametrize(("step", "verdict"), [(10, "pass"), (11, "inconclusive")])
def test_a_periodic_signal_holds_for_ten_periods(step, verdict):
    times = [*range(12), 11 + step]
    assert check("always(x > 0)", load(times, x=[1] * 13)).verdict == verdict
    sparse = [1 if time in times else None for time in range(times[-1] + 1)]
    assert check("always(x > 0)", load(list(range(len(sparse))), x=sparse)).verdict == verdict


def test_a_gap_hides_no_failure_and_blocks_only_what_depends_on_it():
    assert check("always(temp < 90)", DROPOUT).verdict == "fail"
    assert check("always[0:3](temp < 100)", DROPOUT) and check("eventually(temp < 90)", DROPOUT)


def test_a_gap_does_not_part_an_edge_from_its_row():
    log = load([*range(12), 40], a=[0] * 5 + [1] * 8)
    assert check("always(a and prev(not a) -> rise(a))", log).verdict == "inconclusive"


def test_sound_logs_pass_with_no_option():
    numbers = np.random.default_rng(3)
    jittered = np.cumsum(numbers.uniform(0.5, 1.5, 500)).tolist()
    on_change = np.cumsum(numbers.exponential(1, 500) ** 3 + 0.001).tolist()
    for times in (jittered, on_change):
        assert check("always(x > 0)", load(times, x=[1] * 500)).explanation == ""
    slow = [1 if row % 20 == 7 else None for row in range(500)]
    result = check("always(x > 0 and y > 0)", load(list(range(500)), x=[1] * 500, y=slow))
    assert (result.verdict, result.explanation) == ("pass", "checked from 7 s, when y was first recorded")
    assert result.checked_from == 7


def test_a_signal_that_went_quiet_early_is_named():
    result = check("always(temp < 90)", load(list(range(200)), temp=[80] + [None] * 199, rpm=[1] * 200))
    assert (result.verdict, result.explanation) == ("pass", "temp was last recorded at 0 s")


def test_a_merged_log_holds_nothing_after_its_end(tmp_path):
    result = check("always[0:100s](y > 0)", merged(tmp_path, steady("x", 0, 100), steady("y", 0, 1)))
    assert result.verdict == "inconclusive" and result.explanation.startswith("y was not recorded after 1 s; to allow")


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("always(x > 0 and y > 0)", "pass"),
        ("always[0:100s](y > 0)", "pass"),
        ("y > 0", "pass"),
        ("not eventually(y < 0)", "pass"),
        ("always(historically(y > 0))", "pass"),
        ("y > 0 until[0:60s] x > 50", "pass"),
        ("y > 0 until[0:49s] x > 50", "fail"),
        ("eventually(y < 0)", "fail"),
        ("eventually[0:5s](y < 0)", "fail"),
        ("eventually(rise(y > 0))", "fail"),
        ("always(x > 20 -> eventually(y < 0))", "fail"),
        ("always(x > 20 -> once(y < 0))", "fail"),
        ("always(x > 1 and y > 0)", "fail"),
        ("always[0:1s](y > 0)", "inconclusive"),
        ("always[0:101s](y > 0)", "inconclusive"),
    ],
)
def test_edges_are_skipped_and_hide_nothing(formula, verdict, tmp_path):
    run = merged(tmp_path, steady("x", 0, 100, value=lambda time: time + 1), steady("y", 1.5, 98.5, 0.1))
    result = check(formula, run)
    assert result.verdict == verdict
    if verdict == "pass":
        notes = "checked from 1.5 s, when y was first recorded; checked up to 98.6 s, as y was last recorded at 98.5 s"
        assert result.explanation == notes


@pytest.mark.parametrize(
    ("step", "lead", "verdict"),
    [(1, 3, "pass"), (1, 3.1, "inconclusive"), (0.1, 2, "pass"), (0.1, 2.1, "inconclusive")],
)
def test_an_edge_is_three_periods_or_a_fiftieth_of_the_log(step, lead, verdict, tmp_path):
    late, early = steady("y", lead, 99.5, step), steady("y", (100 - lead) % step, 100 - lead, step)
    for log in (late, early):
        assert check("always(y > 0)", merged(tmp_path, steady("x", 0, 100), log)).verdict == verdict


def test_columns_keep_the_rows_that_they_were_recorded_at(tmp_path):
    run = merged(tmp_path, {"time": [0, 2, 4], "x": [1, None, 3], "z": [1, 2, 3]}, {"time": [1, 4], "y": [5, 6]})
    assert [run.columns[name].samples.rows.tolist() for name in "xzy"] == [[0, 3], [0, 2, 3], [1, 3]]
    assert load([0, 1], x=[1, 2]).columns["x"].samples is None
    rows = itertools.product("ab", range(3))
    (tmp_path / "set.csv").write_text(
        "trace,label,time,x\n" + "".join(f"{n},1,{t},{'' if (n, t) == ('b', 1) else t}\n" for n, t in rows)
    )
    whole, holed = (each.columns["x"].samples for each in load_runs(Source((tmp_path / "set.csv",))))
    assert whole is None and holed.rows.tolist() == [0, 2]
