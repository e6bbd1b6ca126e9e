"""Columns that could be taken for something else: clocks, shared names, and pandas' missing values."""

import numpy as np
import pytest

from stlsmith import InputError, check, check_file

LATE = {"p": [1] + [0] * 11, "q": [0] * 11 + [1]}
RESPONSE = "always(p -> eventually[0:2s](q))"


def checked(tmp_path, head, formula, **logs):
    for stem, text in logs.items():
        (tmp_path / f"{stem}.csv").write_text(text)
    (tmp_path / "a.req").write_text(f"{head}\nR1:\n  stl: {formula}\n")
    return check_file(tmp_path / "a.req", analysis=False)


@pytest.mark.parametrize("today", [45322.5, 739282.5, 2460341.5])
@pytest.mark.parametrize(("period", "decimals"), [(1, 5), (60, 5), (60, 7), (600, 4), (7, 9)])
def test_a_count_of_days_is_not_taken_for_seconds(today, period, decimals):
    run = {"time": (today + np.arange(12) * period / 86_400).round(decimals), **LATE}
    with pytest.raises(InputError, match="count of days"):
        check(RESPONSE, run)
    assert check(RESPONSE, run, time_unit="days").verdict == "fail"


@pytest.mark.parametrize("rate", [10, 30, 60, 128, 1000])
def test_seconds_since_midnight_are_seconds(rate):
    assert check(RESPONSE, {"time": (45322.5 + np.arange(12) / rate).round(3), **LATE})


@pytest.mark.parametrize("heading", ["T", "pulse [ms]"])
def test_a_measurement_in_the_first_column_is_not_taken_for_the_clock_beside_it(heading):
    run = {heading: 20 + np.arange(12) / 100, "stamp": np.arange(12) * 30.5, **LATE}
    with pytest.raises(InputError, match="looks like a clock"):
        check("always(p -> eventually[0:20](q))", run)
    assert check(RESPONSE, run, time="stamp").verdict == "fail"


def test_a_name_that_merged_logs_share_has_a_fix_for_each(tmp_path):
    log = "time,eph\n0,1\n1,1\n"
    report = checked(tmp_path, 'trace "gps.csv" + "pos.csv"', "always(eph < 3)", gps=log, pos=log)
    [found] = report.files[0].diagnostics
    assert [fix.edits[0].text for fix in found.fixes] == ["gps.eph", "pos.eph"]


def test_an_ending_serves_for_different_names_in_separate_logs(tmp_path):
    logs = {stem: f"time,{stem}.eph\n0,1\n1,1\n" for stem in ("gps", "pos")}
    assert checked(tmp_path, 'trace "*.csv"', "always(eph < 3)", **logs)


def test_declaring_the_clock_as_a_signal_is_explained(tmp_path):
    report = checked(tmp_path, 'signal time: real\ntrace "a.csv"', "always(time < 3)", a="time,x\n0,1\n1,1\n")
    assert "Remove the declaration" in report.errors[0]


@pytest.mark.parametrize("declaration", ["", "signal m: {IDLE, RUN, FAULT}\n"])
@pytest.mark.parametrize(("word", "verdict"), [("FAULT", "pass"), ("RUN", "fail")])
def test_a_choice_of_a_signal_or_a_word_is_compared_with_a_word(tmp_path, declaration, word, verdict):
    formula, log = f"always((if p then m else IDLE) != {word})", "time,p,m\n0,1,RUN\n1,0,RUN\n"
    assert checked(tmp_path, f'{declaration}trace "a.csv"', formula, a=log).checked[0].verdict == verdict


def test_a_slow_signal_in_pandas_starts_at_its_first_value():
    pd, rows = pytest.importorskip("pandas"), np.arange(1000)
    is_sampled = rows % 10 == 5
    frame = pd.DataFrame({"time": rows / 100, "x": np.where(is_sampled, 1.5, np.nan)})
    frame["m"] = ["RUN" if each else np.nan for each in is_sampled]
    for run in (frame.ffill(), frame.convert_dtypes()):
        result = check("always(x < 2 and m == RUN)", run)
        assert (result.verdict, result.checked_from) == ("pass", 0.05)
    assert check("always(x < 2)", frame).verdict == "inconclusive"
    assert check("always(x < 2)", frame.assign(x=np.where(rows > 100, 1.5, np.nan))).verdict == "inconclusive"
