"""Functions of values in the requirements that they are for: verdicts, times, explanations and plots."""

import math

import numpy as np
import polars as pl
import pytest

from stlsmith import InputError, check, robustness, traces
from stlsmith.logic.declarations import Scope
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
from stlsmith.plot.chart import plot_formula

SURGE = {"time": [0, 12.5, 30, 41, 60], "current [A]": [10, 10, 25, 10, 10]}
FLIGHT = {"time": [0, 1, 2, 3, 4.5], "armed": [0, 1, 1, 1, 0], "voltage": [16.8, 16.5, 15.2, 14.9, 14]}
MODES = {"time": [0, 1, 2, 3], "mode": ["IDLE", "IDLE", "RUN", "RUN"], "asked": ["IDLE", "RUN", "RUN", "RUN"]}


def seconds(**columns):
    return traces.load({name: pl.Series(cells, dtype=pl.Float64) for name, cells in columns.items()}, time_unit="s")


def test_a_mean_crosses_its_limit_between_the_rows_and_is_explained_at_its_peak():
    result = check("always(mean[0:10s](current) <= 22)", SURGE)
    assert (result.verdict, result.robustness, result.first_violation) == ("fail", -3, 38)
    assert (result.violations, result.violation_time, result.worst_at, result.checked_from) == (1, 5, 40, 10)
    assert result.explanation == "the mean of current over the last 10 s was 25 A at 40.0 s"


def test_a_swing_through_the_limit_is_seen_though_both_rows_are_clear_of_it():
    run = seconds(time=[0, 10, 25], x=[-5, 5, 5])
    assert check("always(abs(mean[0:10](x)) > 1)", run).first_violation == 14
    assert check("always(rms[0:10](x + 5) < 5)", run).first_violation == 12.5


def test_the_peak_of_a_mean_leaves_a_window_gradually():
    run = seconds(time=[0, 10, 12, 16, 17, 30], x=[0, 4, 0, 0, 0, 0])
    assert robustness("max[0:3](mean[0:2](x)) > 0", run)[2:].tolist() == [4, 2, 0, 0]
    assert robustness("max[since x > 0](age(x)) > 0", run)[1:].tolist() == [0, 2, 4, 4, 13]


@pytest.mark.parametrize(("limit", "verdict"), [("<= 0.5", "pass"), ("< 0.5", "pass"), ("<= 0.49", "fail")])
def test_an_age_is_highest_just_before_a_sample(limit, verdict):
    assert check(f"always(age(fix) {limit})", {"time": np.arange(20) / 2, "fix": np.ones(20)}).verdict == verdict


@pytest.mark.parametrize("nothing", [None, math.nan])
def test_an_age_is_known_during_a_gap(nothing):
    run = seconds(time=np.arange(100) / 10, fix=[1] * 20 + [nothing] * 30 + [1] * 50)
    result = check("always(age(fix) <= 500 [ms])", run)
    assert (result.verdict, result.first_violation, result.robustness) == ("fail", 2.4, -2.6)
    assert result.explanation == "the time since fix was last recorded was 3.1 s at 5.0 s"


def test_a_state_logged_on_change_is_timed_up_to_its_end():
    run = seconds(time=[0, 1, 11, 12], door=[0, 1, 0, 0])
    for elapsed in ("duration[since rise(door)](door)", "time - at(rise(door), time)"):
        assert check(f"always(door -> {elapsed} <= 5)", run).first_violation == 6


def test_a_remembered_value():
    assert check("always(armed -> voltage >= at(rise(armed), voltage) - 1.5)", FLIGHT).first_violation == 3
    assert check("always(armed -> voltage >= at(rise(armed), voltage) - 1.6)", FLIGHT).robustness == 0
    result = check("always(voltage >= at(voltage > 20, voltage))", FLIGHT)
    assert result.verdict == "inconclusive" and result.explanation.startswith("voltage > 20 never occurred")


def test_a_slow_counter_goes_by_its_own_samples():
    run = seconds(time=range(60), n=[row // 3 % 16 if row % 3 == 0 else None for row in range(60)], fast=range(60))
    assert check("always(n == (prev(n) + 1) % 16 and fast >= 0)", run)
    assert check("always(n == prev(n) + 1)", run).first_violation == 48


@pytest.mark.parametrize(
    ("formula", "explanation"),
    [
        ("mode == prev(mode)", "mode was RUN and the previous value of mode was IDLE at 2 s"),
        ("not changed(mode)", "mode changed to RUN at 2 s"),
        ("changed(mode) -> prev(asked) == mode", None),
        ("prev(mode) == RUN -> mode == RUN", None),
        ("at(changed(asked), mode) == IDLE", None),
        ("(if time < 2 then mode else asked) == mode", None),
    ],
)
def test_modes(formula, explanation):
    result = check(f"always({formula})", MODES)
    assert result.explanation == explanation if explanation else result


@pytest.mark.parametrize(
    "formula",
    [
        "mean[0:30](x) == 0.1 and mean(x) == 0.1 and rms[0:30](x) == 0.1 and rms(x) == 0.1",
        "integral[0:3](x) == 0.3 and duration[0:0.3](x > 0) == 0.3",
        "rate(ramp) == 3 and (x + 0.2) % 0.1 == 0 and sin(30 [deg]) == 0.5 and sin(180 [deg]) == 0",
    ],
)
@pytest.mark.parametrize("jitter", [0, 0.03])
def test_a_value_on_its_limit_stays_on_it(formula, jitter, either_way):
    time = (np.arange(1000) / 10 + jitter * (np.arange(1000) % 2)).round(2)
    assert check(f"always({formula})", {"time": time, "x": np.full(1000, 0.1), "ramp": (3 * time).round(2)})


def test_edges_are_skipped_by_bounded_and_unbounded_operators_but_missing_data_is_not():
    run = seconds(time=range(12), x=range(12), y=[0, math.nan] + [0] * 10, p=[0, 1] + [0] * 10)
    assert check("always[0:10](rate(x) < 2 and mean[0:5](x) < 9)", run)
    assert check("always(x > 3 -> historically(rate(x) < 2))", run)
    assert check("eventually(mean[0:2](x) > 100)", run).verdict == "fail"
    for formula in ("(mean[0:5](x) < 9 and y < 1)", "(p -> mean[0:5](x) < 9)", "(mean[0:11](x) < 9)"):
        assert check(f"always[0:10]{formula}", run).verdict == "inconclusive", formula


def test_units_are_the_users_own_in_an_explanation():
    run = {"time": [0, 1, 2], "v [km/h]": [0, 18, 54]}
    assert check("always(rate(v) <= 10 [m/s^2])", run)
    assert check("always(rate(v) <= 9 [m/s^2])", run).explanation == "the rate of change of v was 36 km/h/s at 2 s"


def test_seconds_need_a_clock():
    assert check("always(duration[0:2](p) <= 1)", {"p": [1, 0, 1, 0, 1]})
    with pytest.raises(InputError, match="no time column, so `age` cannot be measured"):
        check("always(age(x) <= 500 [ms])", {"x": [1, 2, 3]})
    with pytest.raises(InputError, match="in which unit"):
        check("always(rate(x) <= 1)", {"time": [0, 100, 200], "x": [1, 2, 3]})


@pytest.mark.parametrize("formula", ["always(x < ?)", "always[0:?](x < 1)", "always(?? -> x < 1)"])
def test_a_hole_is_refused(formula):
    with pytest.raises(InputError, match="hole"):
        check(formula, {"x": [1, 2]})


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("always(x < 5)", (3, 2.5, 4)),
        ("always[0:3](x < 5)", (1, 1.5, 2)),
        ("always(x < 5) and always(x > 0)", (3, 3.5, 4)),
        ("always(not rise(x > 8) or once[0:1](x < 0))", (1, 0, 4)),
        ("always(x < 10)", (0, 0, 4)),
        ("always(x != 20)", (0, 0, None)),
        ("eventually(x > 20)", (1, 0, None)),
    ],
)
def test_violations_their_time_and_the_worst_moment(formula, expected):
    result = check(formula, seconds(time=[0, 1, 2, 2.5, 4, 5, 6], x=[0, 6, 7, 1, 9, 1, 6]))
    assert (result.violations, result.violation_time, result.worst_at) == expected


def plotted(text, data):
    return plot_formula(resolve(parse(text), Scope()), traces.load(data))


def test_a_computed_quantity_is_plotted_against_its_limit():
    panel = plotted("always(mean[0:10s](current) <= 22)", SURGE).panels[-1]
    assert (panel.label, panel.unit, panel.thresholds[0].value) == ("mean[0:10s](current)", "A", 22)
    [series] = panel.series
    assert series.values[0] is None and series.values[np.searchsorted(series.time, 35)] == pytest.approx(17.5, abs=0.2)


def test_a_limit_that_changes_is_plotted_too_and_so_is_its_event():
    plot = plotted("always(armed -> voltage >= at(rise(armed), voltage) - 1.5)", FLIGHT)
    assert [series.values for series in plot.panels[-1].series] == [FLIGHT["voltage"], [None, 15, 15, 15, 15]]
    assert "rise(armed)" in [band.label for band in plot.bands]


def test_functions_of_modes_and_bits_get_bands():
    plot = plotted("always(changed(mode) -> prev(mode) == IDLE and bit(n, 1))", MODES | {"n": [0, 1, 2, 3]})
    assert [panel.label for panel in plot.panels] == ["mode", "n"]
    assert [band.label for band in plot.bands][:3] == ["changed(mode)", "prev(mode) == IDLE", "bit(n, 1)"]
