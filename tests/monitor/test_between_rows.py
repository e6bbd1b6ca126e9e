"""What happens where a log has no row: events, turns of curves, and the step between rows."""

import math

import numpy as np
import polars as pl
import pytest

from stlsmith import InputError, check, robustness

SPARSE = {"time": [0, 0.3, 25, 26.1, 100], "x": [1, 1, 1, 3, 1]}
DOOR = {"time": [0, 1.1, 4.3, 5, 5.2, 7.5, 10.1, 12], "open": [0, 1, 0, 1, 0, 1, 0, 0]}
HELD_OPEN = "rise(historically[0:2s](open))"  # at 3.1 s and 9.5 s


@pytest.mark.parametrize(
    ("counted", "at_rows"),
    [
        (f"count({HELD_OPEN})", [0, 0, 1, 1, 1, 1, 2, 2]),
        (f"count[since rise(open)]({HELD_OPEN})", [math.nan, 0, 1, 0, 0, 0, 1, 1]),
        (f"count[0:2s]({HELD_OPEN})", [math.nan, math.nan, 1, 1, 0, 0, 1, 0]),
        ("count(rise(age(open) > 2))", [0, 0, 1, 1, 1, 2, 3, 3]),
    ],
)
def test_events_between_rows_are_counted(counted, at_rows):
    np.testing.assert_array_equal(robustness(f"{counted} > 0", DOOR), at_rows)


def test_dropouts_are_counted_though_each_begins_just_after_a_row():
    fix = [None if row % 30 >= 20 else 1.0 for row in range(95)]
    run = pl.DataFrame({"time": np.arange(95) / 10, "fix": fix})
    assert check("always(count(rise(age(fix) > 0.5)) <= 2)", run).first_violation == 8.4
    assert check("always(count(rise(age(fix) > 0.5)) <= 3)", run)
    assert check("always(count[0:3s](rise(age(fix) > 0.5)) <= 1)", run).first_violation == 5.4
    assert check("always(count[0:2.9s](rise(age(fix) > 0.5)) <= 1)", run)


@pytest.mark.parametrize(
    ("condition", "first_violation", "margin"),
    [
        ("sin(time) < 0.99", math.asin(0.99), -0.01),
        ("x * cos(time) > -2.5", 9 * math.pi - math.acos(2.5 / 3), -0.5),
        ("time % 10 < 9", 9, -1),
        ("(time - 45) ^ 2 > 1", 44, -1),
        ("(time - 45) * (time - 47) >= 0", 45, -1),
    ],
)
def test_a_curve_that_turns_between_rows_is_followed(condition, first_violation, margin):
    result = check(f"always({condition})", SPARSE)
    assert (result.first_violation, result.robustness) == pytest.approx((first_violation, margin), abs=1e-4)


def test_too_many_turns_are_refused():
    with pytest.raises(InputError, match="turns over 2,000,000 times"):
        check("always(sin(1e6 * time) < 2)", SPARSE)


@pytest.mark.parametrize(
    "condition", ["time - prev(time) <= {}", "time <= prev(time) + {}", "max(time - prev(time)) <= {}"]
)
def test_the_step_between_rows(condition):
    assert check(f"always({condition.format(3.2)})", DOOR)
    assert check(f"always({condition.format(3.1)})", DOOR).first_violation == 4.3


def test_changes_of_a_mean_whose_window_fills_between_rows():
    assert check("always(not changed(floor(mean[0:2s](open) / 2)))", DOOR)
