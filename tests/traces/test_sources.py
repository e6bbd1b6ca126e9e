"""Frames, arrays, Parquet, merged logs and labelled sets."""

import math
from datetime import datetime, timedelta
from enum import Enum

import numpy as np
import polars as pl
import pytest

from stlsmith import InputError, check, traces
from stlsmith.logic.declarations import Signal
from stlsmith.traces.loading import load_runs
from stlsmith.traces.sources import Source, read_signals, signals_of
from tests.support.paths import SHARED

COLUMNS = {"x [m]": [1.5, None, 3.0], "on": [True, False, True], "mode": ["A", None, "B"]}
TIMES = [[0.0, 0.1, 0.2], [datetime(2024, 1, 31) + timedelta(seconds=row / 10) for row in range(3)]]


def write(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return tuple(folder / name.replace("_", ".") for name in files)


@pytest.mark.parametrize("time", TIMES, ids=["seconds", "date-times"])
@pytest.mark.parametrize("form", ["mapping", "polars", "parquet", "pandas"])
def test_all_forms_read_alike(form, time, tmp_path):
    source = {"time": time, **COLUMNS}
    if form == "pandas":
        source = pytest.importorskip("pandas").DataFrame(source).ffill().set_index("time")
    elif form != "mapping":
        source = pl.DataFrame(source)
    if form == "parquet":
        source.write_parquet(source := tmp_path / "run.parquet")
        assert read_signals(source) == (Signal("x", None, "m"), Signal("on", "bool"), Signal("mode"))
    trace = traces.load(source)
    assert (trace.time.tolist(), trace.clock.is_even) == ([0, 0.1, 0.2], True)
    assert {name: column.values.tolist() for name, column in trace.columns.items()} == {
        "x": [1.5, 1.5, 3],
        "on": [1, 0, 1],
        "mode": [0, 0, 1],
    }


def test_pandas_keeps_its_time_index_and_its_repeated_names():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"run": [7, 7], "time": [0, 0.5], "x": [1, 2]})
    assert traces.load(frame.set_index(["run", "time"])).time.tolist() == [0, 0.5]
    with pytest.raises(InputError, match="several columns called 'x'"):
        check("x > 0", frame.rename(columns={"run": "x"}))


Mode = Enum("Mode", "IDLE FAULT")


@pytest.mark.parametrize("modes", [np.array([b"IDLE", b"FAULT"]), list(Mode), np.ma.array(["IDLE", "FAULT"])])
def test_modes_as_python_holds_them(modes):
    assert check("always(mode != FAULT)", {"mode": modes}).verdict == "fail"


def test_a_probe_in_its_own_unit_is_a_unit_and_not_a_node():
    signals = traces.load({heading: [1] for heading in ("v(V)", "I(mA)", "u(m/s)", "V(a)", "I(V)", "V(/out)")}).signals
    expected = {"v": "V", "I": "mA", "u": "m/s", "V(a)": None, "I(V)": None, "V(/out)": None}
    assert {name: signal.unit for name, signal in signals.items()} == expected


def test_times_wider_than_numpy_has():
    assert traces.load({"time": pl.Series([0, 1], dtype=pl.Int128)}).time.tolist() == [0, 1]


def test_half_a_parquet_file(tmp_path):
    pl.DataFrame({"time": [0, 1], "x": [1, 2]}).write_parquet(path := tmp_path / "run.parquet")
    path.write_bytes(path.read_bytes()[:-20])
    for read in (traces.load, read_signals):
        with pytest.raises(InputError, match="not a whole Parquet file"):
            read(path)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"time": [0, 1], "x": [1]}, "'time' has 2, 'x' has 1"),
        ({"time": [0, 1], "x": [[1, 2], [3, 4]]}, "one value for each row"),
        ({"time": np.array([1, 0], np.uint8), "x": [1, 2]}, "row 2, column 'time': time runs backwards"),
        ({"time": [], "x": []}, "no rows"),
        ({}, "no rows"),
        (7, "not int"),
        ("no such file.csv", "Cannot read no such file.csv"),
    ],
)
def test_unusable_sources(source, message):
    with pytest.raises(InputError, match=message):
        traces.load(source)


@pytest.mark.parametrize(
    "time",
    [
        np.cumsum(np.full(5000, 0.1)),
        np.arange(5000) / 60,
        1.7e9 + np.arange(5000) / 1000,
        np.arange(5000, dtype=np.float32) * np.float32(0.01),
    ],
    ids=["summed", "60 Hz", "since 1970", "single precision"],
)
def test_rounding_leaves_a_trace_even(time):
    assert traces.load({"time": time}).clock.is_even


def test_a_sample_that_is_barely_late_is_late():
    time = np.arange(100.0)
    time[50] += 1e-6
    assert check("eventually[0:50](x)", {"time": time, "x": np.arange(100) == 50}).verdict == "fail"


def test_single_precision_values_sit_on_their_limits():
    assert check("always(x <= 0.1)", {"x": np.array([0.1, 0], np.float32)}).verdict == "pass"


def test_columns_are_converted_to_the_declared_unit():
    trace = traces.load({"v [km/h]": [36.0, 25.2], "w [kg]": [1.0, 1.0]})
    declared = trace.in_units({"v": Signal("v", "real", "m/s"), "w": Signal("w", "real", "m")})
    assert declared.columns["v"].values.tolist() == [10, 7]
    with pytest.raises(InputError, match="column 'w': Cannot convert"):
        check("w > 0", declared)


def test_logs_merge_by_absolute_time(tmp_path):
    paths = write(
        tmp_path,
        gps_csv="time,v,id\n10.1,1,7\n10.299999999999999,2,7\n10.3,3,7\n",
        imu_csv="time [ms],a,id\n10000,5,8\n10300,6,9\n",
    )
    trace = traces.load(paths, only=["v", "a", "imu.id"])
    assert trace.time.tolist() == [0, 0.1, 0.3, 0.3]
    np.testing.assert_array_equal(trace.columns["v"].values, [math.nan, 1, 2, 3])
    assert trace.columns["a"].values.tolist() == [5, 5, 6, 6]
    assert trace.columns["imu.id"].values.tolist() == [8, 8, 9, 9]
    assert list(signals_of([Source(paths)])) == ["v", "gps.id", "a", "imu.id"]
    with pytest.raises(InputError, match="Did you mean 'gps.id' or 'imu.id'"):
        check("id > 0", paths)


def test_merging_does_not_make_microseconds_look_like_seconds(tmp_path):
    paths = write(tmp_path, a_csv="timestamp,a\n1000,1\n2000,1\n", b_csv="timestamp,b\n1001,1\n2001,1\n")
    assert traces.load(paths).clock.unit is None
    assert traces.load(paths, time_unit="us").clock.duration == 0.001001


def test_a_labelled_csv_holds_no_value_from_one_run_into_the_next(tmp_path):
    paths = write(tmp_path, set_csv="trace,label,time,x\nb,1,0,5\na,0,0,\nb,1,1,\na,0,1,7\n")
    good, bad = load_runs(Source(paths))
    assert (good.name[-2:], good.label, good.columns["x"].values.tolist()) == ("#b", "good", [5, 5])
    assert (bad.name[-2:], bad.label) == ("#a", "bad")
    np.testing.assert_array_equal(bad.columns["x"].values, [math.nan, 7])
    with pytest.raises(InputError, match="labelled set"):
        traces.load(paths)


def test_a_trace_file(tmp_path):
    good, bad = load_runs(Source(write(tmp_path, a_trace="1,0;0,1::[2.5]\n---\n0,0\n---\nF,G\n---\np,q\n")))
    assert (good.label, good.weight, good.columns["q"].values.tolist(), good.clock.unit) == (
        "good",
        2.5,
        [0, 1],
        "rows",
    )
    assert (bad.label, len(bad)) == ("bad", 1)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_trace": "1;0::1\n---\n0\n"}, "line 1 is a lasso"),
        ({"a_trace": "1,0;0,1\n---\n0,0;1\n"}, "line 3 is not a trace"),
        ({"a_trace": "1,0\n---\n0,0\n---\nF\n---\np\n"}, "give 2 different names"),
        ({"a_csv": "trace,label,time,x\n1,1,0,5\n1,0,1,5\n"}, "row 3, column 'label'"),
        ({"a_csv": "trace,label,time,x\n1,2,0,5\n"}, "row 2, column 'label'"),
        ({"a_csv": "trace,label,time,x\n1,1,1,5\n2,1,0,5\n1,1,0,5\n"}, "row 4, column 'time': time runs backwards"),
    ],
)
def test_unusable_labelled_sets(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_runs(Source(write(tmp_path, **files)))


@pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")
def test_public_labelled_sets_match_their_index():
    folder = SHARED / "data" / "signals"
    for entry in pl.read_csv(folder / "index.csv").iter_rows(named=True):
        runs = load_runs(Source((folder / entry["file"],)))
        found = len(runs), sum(run.label == "good" for run in runs), len(runs[0]), " ".join(runs[0].columns)
        assert found == (entry["traces"], entry["positive"], entry["length"], entry["signals"])


def test_uneven_times_become_the_same_ticks_either_way(either_way):
    assert traces.load({"time": np.array([0, 1, 2, 5, 6]) / 60 + 7}).clock.ticks.tolist() == [0, 1, 2, 5, 6]
    with pytest.raises(InputError, match="row 3, column 'time': time runs backwards"):
        traces.load({"time": [0, 0.2, 0.1]})
