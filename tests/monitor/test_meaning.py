"""The rules of docs/meaning.md, one example at a time, and the sentences that explain them."""

import math

import numpy as np
import pytest

from stlsmith import InputError, check, robustness

NAN = math.nan


def trace(time=None, **columns):
    rows = len(next(iter(columns.values())))
    return {"time [s]": list(range(rows)) if time is None else time, **columns}


@pytest.mark.parametrize(
    ("formula", "log", "verdict", "explanation"),
    [
        ("always(x <= 3)", trace(x=[1, 3]), "pass", ""),
        ("always(x < 3)", trace(x=[1, 3]), "fail", "x was 3 at 1 s"),
        ("always(a == 2 -> b >= 0)", trace(a=[2], b=[-1]), "fail", "a was 2 and b was -1 at 0 s"),
        ("always[0:20](x > 0)", trace(x=[1] * 5), "inconclusive", "the log, at 4 s, is too short to decide"),
        ("always[9:inf](x > 0)", trace(x=[1] * 5), "inconclusive", "the log, at 4 s, is too short to decide"),
        ("eventually[0:2](p)", trace([0, 500], p=[False, True]), "fail", "p was still false at 2 s"),
        ("always(x > 0)", trace(x=[1, NAN, -5]), "fail", "x was -5 at 2 s"),
        ("always(x > 0)", trace(x=[1, NAN, 5]), "inconclusive", "x had no value at 1 s"),
        ("always(x > 0)", trace(x=[None, 1]), "inconclusive", "x had no value at 0 s, and was first recorded at 1 s"),
        (
            "always(1 / x > 0)",
            trace(x=[1, 0]),
            "inconclusive",
            "a calculation had no result, as in a division by zero, from 1 s",
        ),
        ("always(x > 0)", trace([0, 1, 1, 2], x=[1, -1, 1, 1]), "fail", "x was -1 at 1 s"),
        ("always[1.5:2](x > 0)", trace([0, 1, 1, 2], x=[1, -1, 1, 1]), "pass", ""),
        ("eventually[0:0.2](p)", trace([0.1, 0.2, 0.1 + 0.2], p=[0, 0, 1]), "pass", ""),
        (
            "always(historically[0:2s](p) -> q)",
            trace([0, 10], p=[True, True], q=[False, False]),
            "fail",
            "p held from 0 s to 2 s; q was false at 2 s",
        ),
        (
            "always(rise(brake) -> eventually[0:100ms](mode == STANDBY))",
            trace([12.35, 12.4, 12.45, 12.5, 12.55], brake=[0, 1, 1, 1, 1], mode=["ACTIVE"] * 4 + ["STANDBY"]),
            "fail",
            "brake rose at 0.05 s; mode was still ACTIVE at 0.15 s",
        ),
        (
            "always(rise(x > 2) -> eventually(q))",
            trace(x=[0, 5, 5], q=[False] * 3),
            "fail",
            "x became 5 at 1 s; q was still false and the log ended first at 2 s",
        ),
        ("p until q", trace(p=[1, 0], q=[0, 1]), "pass", ""),
        ("p until q", trace(p=[1, 0, 0], q=[0, 0, 1]), "fail", "p was 0 and q was still 0 at 1 s"),
        ("p unless q", trace(p=[1, 1], q=[0, 0]), "pass", ""),
        ("always(p since q)", trace([0, 1, 5], p=[0, 1, 1], q=[1, 0, 0]), "pass", ""),
        ("always(rise(p) -> q)", trace(p=[1, 1], q=[0, 0]), "untriggered", "the trigger rise(p) never occurred"),
        ("always(p or next(q))", trace(p=[1, 1], q=[0, 0]), "untriggered", "the trigger not p never occurred"),
        ("always[0:1](p -> q)", trace(p=[0, 0, 1], q=[1, 1, 1]), "untriggered", "the trigger p never occurred"),
        ("always[1:2](p -> q)", trace(p=[1, 0, 0], q=[1, 1, 1]), "untriggered", "the trigger p never occurred"),
        ("always[0:2](p -> q)", trace(p=[0, 0, 1], q=[1, 1, 1]), "pass", ""),
        ("always[0:1.5](rise(p) -> q)", trace([0, 1.5, 4], p=[0, 1, 1], q=[1, 1, 1]), "pass", ""),
        ("always[0:5](p -> q)", trace(p=[0, 0], q=[0, 0]), "inconclusive", "the log, at 1 s, is too short to decide"),
        ("always(v < 5)", trace(v=["1", "∞"]), "fail", "v was inf at 1 s"),
        ("always(v > -5)", trace(v=["1,5", "−∞"]), "fail", "v was -inf at 1 s"),
        ("always(p or q)", trace(p=[1, 1], q=[0, 0]), "pass", ""),
        ("always(p -> q) and always(q -> p)", trace(p=[0], q=[0]), "untriggered", "the trigger p never occurred"),
        (
            "always(p -> eventually[0:5](q))",
            trace(p=[0, 1], q=[0, 0]),
            "inconclusive",
            "p was 1 at 1 s, too near an edge of the log to decide, and no other trigger was decided",
        ),
        (
            "always(p -> eventually[0:2](q))",
            trace(p=[1, 0, 1, 0], q=[0, 1, 0, 0]),
            "pass",
            "obligations from 2 s on were still open when the log ended",
        ),
        (
            "always(p -> eventually[0:2](q))",
            trace(p=[1, 0, 1, 0], q=[0, 1, 0, NAN]),
            "inconclusive",
            "q had no value at 3 s",
        ),
        ("not not always(next(p))", trace(p=[1, 1]), "inconclusive", "the log, at 1 s, is too short to decide"),
        ("always(s_next(p))", trace(p=[1, 1]), "fail", "the log ended first at 1 s"),
        ("always(mode != FAULT)", trace(mode=["OFF", "OFF"]), "pass", ""),
        ("always(mode == OFF)", trace(mode=["OFF", "ON"]), "fail", "mode was ON at 1 s"),
        ("always(a == b)", trace(a=["X", "Y"], b=["X", "Z"]), "fail", "a was Y and b was Z at 1 s"),
        ("always[0:1](p)", {"p": [True, False]}, "fail", "p was false at step 1"),
    ],
)
def test_verdicts(formula, log, verdict, explanation):
    result = check(formula, log)
    assert (result.verdict, result.explanation) == (verdict, explanation)


def test_a_result_is_true_only_if_it_passes():
    formulas = "always(p)", "always(not p)", "always[0:9](p)", "always(not p -> p)"
    results = [check(formula, trace(p=[1, 1])) for formula in formulas]
    assert {each.verdict: bool(each) for each in results} == {
        "pass": True,
        "fail": False,
        "inconclusive": False,
        "untriggered": False,
    }


def test_python_converts_the_units_that_the_log_states():
    log = {"time [s]": [0], "v [m/s]": [20], "w [km/h]": [50], "m [kg]": [100]}
    assert [check(formula, log).verdict for formula in ("v < 0.9 * w", "v > w", "v < 60 [km/h]")] == [
        "fail",
        "pass",
        "fail",
    ]
    assert robustness("v < w", log)[0] < 0
    with pytest.raises(InputError, match="kg"):
        check("v < m", log)


def test_times_in_a_result_count_from_the_first_row():
    result = check("always(p -> eventually[0:1](x > 2))", trace([7, 8, 9.5, 12], p=[0, 1, 0, 1], x=[0, 1, 5, 0]))
    assert (result.first_violation, result.open_from, result.duration, result.robustness) == (1, 5, 5, -1)


def test_missing_history_leaves_nothing_open():
    result = check("always(historically[0:2](p) -> next(q))", trace(p=[1, 1, 1, 1, 0], q=[0, 0, 1, 1, 1]))
    assert (result.verdict, result.open_from) == ("pass", None)


def test_boolean_atoms_never_mask_a_margin():
    values = robustness("p and n == 1 and x < 5", trace(p=[1, 1, 0, 1], n=[1, 1, 1, 1], x=[3, 5, 3, NAN]))
    np.testing.assert_array_equal(values, [2, 0, -math.inf, NAN])


@pytest.mark.parametrize(
    ("term", "x", "y", "limit"),
    [("x - y", 1.1, 1, 0.1), ("x - y", 1013.3, 1013.2, 0.1), ("x + y", 0.1, 0.2, 0.3), ("x * y", 1.1, 3, 3.3)]
    + [("x / y", 0.3, 0.1, 3), ("x - y", 3e-20, 0, 3e-20), ("x - y", 2.0**52 + 1, 2.0**52, 1)],
)
def test_calculated_decimals_sit_on_their_limits(term, x, y, limit):
    verdicts = [check(f"{term} {op} {limit}", trace(x=[x], y=[y])).verdict for op in ("<", "<=", "==", ">=", ">")]
    assert verdicts == ["fail", "pass", "pass", "pass", "fail"]


def test_a_calculation_keeps_a_real_excess():
    assert check("x - y <= 0.1", trace(x=[1.1000000000001], y=[1])).verdict == "fail"


def test_a_boolean_equals_its_digit():
    assert check('p == "1"', trace(p=[True])).verdict == "pass"


def test_the_callers_arrays_are_left_alone():
    log = {"time": np.arange(3.0), "x": np.array([0.0, 1.0, 0.0])}
    for formula in ("x", "x > 0", "not x", "always[0:0](x)"):
        robustness(formula, log)
    assert log["x"].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("formula", "log", "message"),
    [
        ("always[0:1s](p)", {"p": [1, 1]}, "has no time column"),
        ("always[0:1s](p)", {"time": [0, 1000], "p": [1, 1]}, "does not say in which unit"),
        ("always[0:T](p)", trace(p=[1]), "'T' is neither"),
        ("always(x)", trace(x=[1, 5]), "sample 2 is 5, which is neither true nor false"),
        ("always(mode == ACTIVE)", trace(mode=["ACTIVE", "active"]), "nearly but not exactly"),
        ('always(mode == "ACTIVE")', trace(mode=[0, 2]), "holds numbers"),
        ("always(x == 3)", trace(x=["3", "ERR"]), "row 2, column 'x': cannot use 'ERR'"),
        ("always(x == limit)", trace(x=[3]), "no column 'limit'"),
        ("always(brake != throtle)", trace(brake=[True], throttle=[True]), "Did you mean 'throttle'"),
        ("always(a != b)", trace(a=["RUN"], b=["Run"]), "nearly but not exactly"),
        ("always(mode != FAULT)", trace(mode=["'FAULT'"]), "nearly but not exactly"),
        ("always(mode != FAULT)", trace(mode=["\x1b[31mFAULT\x1b[0m"]), "nearly but not exactly"),
    ],
)
def test_formulas_that_do_not_fit_the_log(formula, log, message):
    with pytest.raises(InputError, match=message):
        check(formula, log)
