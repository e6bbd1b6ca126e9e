"""Every way of writing the time, and clocks that must not be trusted."""

import random
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from stlsmith import InputError, check, parse, traces
from stlsmith.monitor.bounds import require_clock
from stlsmith.spec import parse_spec
from stlsmith.spec.formats.req.declaration_lines import signal_text
from stlsmith.traces.loading import load_runs
from stlsmith.traces.sources import attached, given_sources, read_signals


@pytest.fixture
def log(tmp_path):
    """A file with these time cells, one row to each, and a signal x."""

    def write(heading, *rows, name="run.csv"):
        (path := tmp_path / name).write_text("".join([f"{heading};x\n", *(f"{row};1\n" for row in rows)]))
        return path

    return write


@pytest.mark.parametrize(
    ("first", "second", "seconds"),
    [
        ("31-Jan-2024 10:00:00.512", "01-Feb-2024 10:00:01.012", 86400.5),
        ("28. Februar 2023", "1. März 2023", 86400),
        ("30 juin 2024 23:59", "1 juil. 2024 00:00", 60),
        ("31 January 2024", "1 February 2024", 86400),
        ("Jan 31, 2024 11:59:59 PM", "Feb 1, 2024 12:00:01 AM", 2),
        ("Wed Jan 31 10:00:00 GMT+01:00 2024", "Wed Jan 31 10:00:00 GMT+00:00 2024", 3600),
        ("Wed, 31 Jan 2024 10:00:00 +0100", "Wed, 31 Jan 2024 10:00:02 +0100", 2),
        ("Jan 31 23:59:59", "Feb  1 00:00:00", 1),
        ("31-JAN-24 10:00", "31-JAN-24 10:05", 300),
        ("1/31/2024 11:59:59 AM", "1/31/2024 12:00:00 PM", 1),
        ("12/01/2024 10:00", "13/01/2024 10:00", 86400),
        ("01/02/2024 10:00:00", "01/02/2024 10:00:03", 3),
        ("1/31/24 23:59", "2/1/24 0:00", 60),
        ("01.02.24 10:00:00,5", "02.02.24 10:00:00,75", 86400.25),
        ("2024-01-31 23:59:59", "2024-02-01", 1),
        ("2024-03-31T01:59:59+01:00", "2024-03-31T03:00:00+02:00", 1),
        ("2024-01-31 10:00:00 CET", "2024-01-31 10:00:01 CET", 1),
        ("2024/01/31 10:00:00:512", "2024/01/31 10:00:00:612", 0.1),
        ("2024-01-31_10:00:00", "2024-01-31_10:00:02", 2),
        ("20240131 23:59:59", "20240201 00:00:00", 1),
        ("11:59:59 pm", "12:00:01 am", 2),
        ("10:05 AM", "1:05 PM", 10800),
        ("23:59:59", "00:00:00", 1),
        ("23:59:59", "24:00:01", 2),
        ("100:00:00", "100:00:00.001", 0.001),
        ("-00:00:01.5", "00:00:01", 2.5),
        ("05:20.5", "05:21", 0.5),
        ("59:59.9", "00:00.1", 0.2),
        ("59:59.9", "1:00:00.1", 0.2),
        ("0 sec", "0.1 sec", 0.1),
        ("-1e-3 sec", "1 min", 60.001),
        ("1 day", "1.5 days", 43200),
        ("5ms", "1s", 0.995),
        ("0 days 00:00:00", "1 days 00:00:00.100000", 86400.1),
        ("-1 days +23:59:59", "0 days", 1),
        ("1 day, 0:00:01", "2 days, 0:00:00", 86399),
        ("23:59:59", "1 day, 0:00:01", 2),
    ],
)
def test_spellings_of_time(log, first, second, seconds):
    path = log("stamp at", first, second)
    trace = traces.load(path)
    assert (trace.clock.unit, trace.time.tolist()) == ("s", [0, seconds])
    assert [signal.name for signal in read_signals(path)] == ["x"]


@pytest.mark.parametrize(
    "format",
    [
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%d/%m/%Y %H:%M:%S.%f",
        "%m/%d/%Y %I:%M:%S.%f %p",
        "%d.%m.%y %H:%M:%S,%f",
        "%A, %B %d, %Y %I:%M:%S.%f %p",
        "%a %b %d %H:%M:%S.%f %Y",
    ],
)
def test_what_strftime_writes_is_read_with_its_format_and_without(log, format):
    rng = random.Random(format)
    offsets = sorted(timedelta(microseconds=rng.randrange(70 * 86400 * 10**6)) for _ in range(300))
    path = log("time", *((datetime(2023, 12, 25) + offset).strftime(format) for offset in offsets))
    expected = [(offset - offsets[0]).total_seconds() for offset in offsets]
    for stated in (None, format):
        assert traces.load(path, time_format=stated).time == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("heading", "rows", "options", "seconds"),
    [
        ("Datum;Uhrzeit", ["31.01.2024;10:00:00", "31.01.2024;10:30:00"], {}, 1800),
        ("Date;Local Time", ["2024-01-31;10:00:00", "2024-02-01;10:00:01"], {}, 86401),
        ("Time;Datum", ["10:00:00;30.01.2024", "10:00:01;31.01.2024"], {}, 86401),
        ("Date;Time", ["20240131;10:00", "20240201;10:01"], {}, 86460),
        ("Date;Time", ["1/31/2024;11:59:59 PM", "1/31/2024;12:00:00 AM"], {}, 1),
        ("Date;Time", ["2024-01-31;10:00:00", ";10:00:01"], {}, 1),
        ("Date;Time;Millitm", ["2024-01-31;10:00:00;100", "2024-01-31;10:00:00;350"], {}, 0.25),
        ("Date;Time", ["Wed;10:00:00", "Wed;10:00:01"], {}, 1),
        ("Date;Time", ["45352;10:00:00", "45354;10:00:01"], {}, 172801),
        ("Time (mm:ss)", ["05:20", "05:21"], {}, 1),
        ("Time [hh:mm]", ["05:20", "05:21"], {}, 60),
        ("sec;nanosec", ["100;0", "100;900000000"], {}, 0.9),
        ("sec;nanosec", ["100;0", "101;900000000"], {"time_unit": "s"}, 1.9),
        ("seq;stamp.secs;stamp.nsecs", ["7;1706706320;999999999", "8;1706706321;1"], {}, 2e-9),
        ("tv_sec;tv_usec", ["5;0", "6;500"], {}, 1.0005),
        ("time;ms", ["0;500", "1;20"], {}, 1),
        ("", ["2024-01-31 10:00:00", "2024-01-31 10:00:02"], {}, 2),
        ("", ["0.0", "0.25"], {"time": "index"}, 0.25),
        ("time_ms_raw", ["0", "1"], {}, 0.001),
        ("timeUsRaw", ["0", "1"], {"time": "timeUsRaw"}, 1e-6),
        ("time_days", ["0", "0.5"], {}, 43200),
        ("time", ["45352.4166666667", "45352.4166782407"], {"time_unit": "days"}, 1),
        ("time", ["105959", "110000"], {"time_unit": "s"}, 4041),
        ("time", ["95959.5", "100000"], {"time_format": "%H%M%S"}, 0.5),
        ("time", ["235959", "1"], {"time_format": "%H%M%S"}, 2),
        ("time", ["20240131235959.123", "20240201000000.124"], {"time_format": "%Y%m%d%H%M%S"}, 1.001),
        ("date", ["20240131", "20240201"], {"time_format": "%Y%m%d"}, 86400),
        ("date;time", ["20240131;105959", "20240201;110000"], {"time_format": "%H%M%S"}, 86401),
        ("time", ["05:20", "05:21"], {"time_format": "%M:%S"}, 1),
        ("time", ["05:20", "05:21"], {"time_format": "%H:%M"}, 60),
        ("time", ["10h00m05s", "10h01m00s"], {"time_format": "%Hh%Mm%Ss"}, 55),
        ("time", ["01/02/2024", "02/02/2024"], {"time_format": "%d/%m/%Y"}, 86400),
        ("time", ["01/02/2024", "02/02/2024"], {"time_format": "%m/%d/%Y"}, 31 * 86400),
        ("Date;Time", ["01/02/2024;10:00:00", "02/02/2024;10:00:01"], {"time_format": "%d/%m/%Y"}, 86401),
        ("Date;Time", ["01/02/2024;10:00:00", "02/02/2024;10:00:01"], {"time_format": "%d/%m/%Y %T"}, 86401),
        ("a;b", ["2024-01-31;10:00:00", "2024-02-01;09:00:00"], {"time": "b+a"}, 82800),
        ("a;b", ["5;10", "6;0"], {"time": "a + b", "time_unit": "ms"}, 0.99),
        ("y;d;t", ["2023;365;2359", "2024;1;0000"], {"time": "y + d + t", "time_format": "%Y %j %H%M"}, 60),
    ],
)
def test_pairs_units_and_formats(log, heading, rows, options, seconds):
    trace = traces.load(log(heading, *rows), only=["x"], **options)
    assert (trace.clock.unit, trace.time.tolist()) == ("s", [0, seconds])


@pytest.mark.parametrize("form", ["polars", "parquet", "pandas"])
def test_a_typed_date_and_time_of_day(form, tmp_path):
    moments = [datetime(2024, 1, 31, 10), datetime(2024, 1, 31, 10, 30), datetime(2024, 2, 1, 10)]
    source = pl.DataFrame({"Date": [each.date() for each in moments], "Uhrzeit": [each.time() for each in moments]})
    if form == "parquet":
        source.write_parquet(source := tmp_path / "run.parquet")
    elif form == "pandas":
        source = pytest.importorskip("pandas").DataFrame(source.to_dicts()).astype({"Date": "datetime64[ns]"})
    assert traces.load(source).time.tolist() == [0, 1800, 86400]


@pytest.mark.parametrize(
    ("heading", "rows", "options", "message"),
    [
        ("time", ["01/02/2024 10:00", "02/02/2024 10:00"], {}, "row 3.*day, month, year or month, day, year.*format"),
        ("time", ["24/01/30 10:00", "24/01/31 10:00"], {}, "depends on whether"),
        ("time", ["Feb 28 10:00:00", "Mar 1 10:00:00"], {}, "depends on whether"),
        ("time", ["13/01/2024", "01/14/2024"], {}, "row 3.*cannot read '01/14/2024'"),
        ("time", ["13/01/2024", "14/01/24"], {}, "row 3.*cannot read"),
        ("time", ["30.01.2024", "31.02.2024"], {}, "row 3.*cannot read"),
        ("time", ["05:20", "05:21"], {}, "hours and minutes, or minutes and seconds"),
        ("time", ["10:00:00 AM", "10:00:01"], {}, "row 3.*cannot read"),
        ("time", ["2024-03-31 01:59:59 CET", "2024-03-31 03:00:00 CEST"], {}, "row 3.*cannot read"),
        ("time", ["1 sec", "2 furlongs"], {}, "row 3.*cannot read"),
        ("time", ["10:00:02", "10:00:01"], {}, "backwards"),
        ("time", ["12:59:59", "01:00:00"], {}, "backwards"),
        ("time", ["13:00:00", "13:00:01", "00:00:00"], {}, "backwards"),
        ("time", ["235958", "235959", "0"], {}, "backwards.*format"),
        ("time", ["10:00:00", "10:00:01"], {"time_format": "%d/%m"}, "row 2.*does not fit the format"),
        ("time", ["1", "2"], {"time_format": "hh:mm"}, "has no codes"),
        ("time", ["1", "2"], {"time_format": "%H%Q"}, "format"),
        ("a;b", ["20240131;105959", "20240131;110000"], {"time": "a + b"}, "'b' does not say what its numbers add"),
        ("sec;ms", ["1;999", "1;1000"], {}, "row 3, column 'ms'.*cannot be a part"),
        ("Date;Test Time (s)", [f"2024-01-31;{row}.5" for row in range(3)], {}, "'Date'.*same on all.*'Test Time'"),
        ("Date;Time", ["1;10:00:00", "3;10:00:01"], {}, "column 'Date'.*no date"),
        ("Date;Time", ["2024-01-31 10:00:00;10:00:00", "2024-01-31 10:00:01;10:00:01"], {}, "both hold a time of day"),
        ("time", ["10:00:00", "1٣:00:00"], {}, "row 3.*cannot read"),
        ("time", ["0", "0", "0"], {}, "'time'.*same on all 3 rows.*time none"),
    ],
)
def test_times_that_cannot_be_trusted(log, heading, rows, options, message):
    with pytest.raises(InputError, match=message):
        traces.load(log(heading, *rows), **options)


@pytest.mark.parametrize(
    "times",
    [
        [105957, 105958, 105959, 110000, 110001],
        [105959.5, 105959.75, 110000.0, 110000.25],
        [57, 58, 59, 100, 101],
        [105959998, 105959999, 110000000, 110000001],
        [20240129, 20240130, 20240131],
        [240130, 240131, 240201],
        [2024013122, 2024013123, 2024020100],
        [1706706320000, 1706706320001, 1706706320002],
        [1706706320000.25, 1706706320100.25],
    ],
    ids=str,
)
def test_packed_and_huge_numbers_have_no_unit(times):
    with pytest.raises(InputError, match="column 'time'.*--time-unit"):
        check("always[0:1s](x)", {"time": times, "x": [1] * len(times)})


def test_a_bare_bound_does_not_count_packed_digits():
    with pytest.raises(InputError, match="looks like a time of day"):
        check("always[0:5](x)", {"time": [105958, 105959, 110000, 110001], "x": [1, 1, 1, 0]})


def test_honest_seconds_are_never_taken_for_packed():
    rng = np.random.default_rng(11)
    for _ in range(300):
        start = rng.choice([0, rng.integers(86400), rng.integers(10**6), 1_706_706_320])
        step = rng.choice([0.001, 0.1, 0.5, 1])
        jitter = rng.uniform(0, 0.3, 40) * (step < 1)
        assert traces.load({"time": start + (np.arange(40) + jitter) * step}).clock.unit == "s"


def test_a_coarse_clock_measures_only_bounds_of_its_step_or_more(log):
    columns = {"time": [100, 100, 100, 101, 101], "x": [0, 0, 1, 1, 1]}
    assert check("eventually[0:1s](x)", columns).verdict == "pass"
    merged = [log("time", *columns["time"]), log("time", "100.0", "100.01", "101.5", name="fine.csv")]
    for source in (columns, merged, {"time": [7, 7], "x": [0, 1]}):
        with pytest.raises(InputError, match="100ms cannot be measured.*column 'time'.*--time"):
            check("eventually[0:100ms](true)", source)
    assert check("eventually[0:100ms](x)", {"time": [0, 1, 1, 2, 3], "x": [0, 0, 1, 1, 1]}).verdict == "fail"


@pytest.mark.parametrize(
    ("heading", "rows", "column"),
    [
        ("Temps", [row / 10 for row in range(3)], "Temps"),
        ("", [row / 10 for row in range(3)], "index"),
        ("k", [0, 0.1, 0.15, 0.4, 0.41, 0.9, 1.5, 1.6], "k"),
        ("v;k", [f"{row % 2};{row * 20}" for row in range(5)], "k"),
        ("v;tout", ["1;0", "0;0.7"], "tout"),
        ("v;at", ["1;10:00:00", "0;10:00:07"], "at"),
    ],
)
def test_rows_are_not_counted_beside_a_clock(log, heading, rows, column):
    path = log(heading, *rows)
    with pytest.raises(InputError, match=f"'{column}' looks like a clock.*time none"):
        check("always[0:1](x)", path)
    assert check("always(x)", path).verdict == "pass"
    assert check("always[0:1](x)", traces.load(path, time="none")).verdict == "pass"
    assert traces.load(path, time=column).clock.unit != "rows"
    require_clock(parse("always[0:1](x)"), traces.load(path), declared=[column])


@pytest.mark.parametrize(
    ("heading", "rows"),
    [("", range(9)), ("step", range(1, 9)), ("k [m]", range(0, 90, 10)), ("k", [3, 1, 4, 1, 5]), ("k", [0, 0, 1, 1])],
)
def test_rows_are_counted_beside_other_columns(log, heading, rows):
    assert check("always[0:1](x)", log(heading, *rows)).time_unit == "rows"


def test_a_rising_signal_that_the_formula_uses_is_no_clock():
    assert check("always[0:2](k < 9)", {"k": [2, 4, 6, 8]}).verdict == "pass"


def test_merged_times_of_day_meet_across_midnight_and_beside_dates(log):
    late = log("time", "00:00:01", "00:00:02", name="late.csv")
    for early in (log("time", "23:59:59", "00:00:00"), log("time", "2024-01-31 23:59:59", "2024-02-01", name="d.csv")):
        assert traces.load([late, early]).time.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("hours", [(0, 1), (13, 14), (13, 40)])
def test_merged_elapsed_times_stay_where_they_are(log, hours):
    paths = [log("time", "0:00:00", "40:00:00"), log("time", *(f"{hour}:00:00" for hour in hours), name="part.csv")]
    for order in (paths, paths[::-1]):
        assert (traces.load(order).time / 3600).tolist() == sorted({0, 40, *hours})


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (["01/02/2024 23:59:59"], ["02/02/2024 00:00:01"], "cannot be lined up"),
        (["105958", "105959"], ["105959", "110000", "110001"], "packed"),
        (["1706706320.5", "1706706321.5"], ["1706706320500", "1706706320501"], "only some"),
    ],
)
def test_logs_that_cannot_be_merged(log, first, second, message):
    with pytest.raises(InputError, match=message):
        traces.load([log("time", *first), log("time", *second, name="other.csv")])


def test_a_trace_line_states_columns_a_format_and_a_hold(log, tmp_path):
    log("D;T", "01/02/2024;23:59:59", "02/02/2024;00:00:01")
    spec = parse_spec('trace "run.csv" hold 500 ms time D + T format "%d/%m/%Y %H:%M:%S" bad', tmp_path / "a.req")
    (run,) = load_runs(*attached(spec))
    assert (run.time.tolist(), run.hold, run.label) == ([0, 2], 0.5, "bad")
    with pytest.raises(InputError, match="`hold` cannot be measured"):
        load_runs(*attached(parse_spec('trace "run.csv" time none hold 2s', tmp_path / "a.req")))


@pytest.mark.parametrize(
    ("text", "hold"),
    [("hold 2s", 2), ('real [V] "rail" hold 100 ms', 0.1), ('{hold, B} hold inf "m"', np.inf), ("bool hold 3", 3)],
)
def test_a_signal_keeps_its_hold_when_it_is_written_out(text, hold):
    signal = parse_spec(f"signal x: {text}").scope.signals["x"]
    assert signal.hold == hold
    assert parse_spec(signal_text(signal)).scope.signals["x"] == signal


@pytest.mark.parametrize(
    "line",
    ["signal x: hold 0", "signal x: hold 2 kg", "signal x: hold", 'trace "a" hold 1s hold 2s', 'trace "a" format'],
)
def test_malformed_clauses(line):
    assert [each.code for each in parse_spec(line).diagnostics] == ["malformed-declaration"]


@pytest.mark.parametrize(
    ("lines", "heading", "seconds"),
    [
        (['"gone/*.csv" time time [ms]'], "time", 0.001),
        (['"gone/*.csv" time k [ms]', '"gone/*.csv" time other [us]'], "k", 0.001),
        (['"gone/*.csv" time time [ms]', '"own.csv"'], "time", None),
        (['"gone/*.csv" time time [ms]', '"gone/*.csv" time time [us]'], "time", None),
        (['"gone/*.csv" time time [ms]'], "time [min]", 60),
        (['"gone/*.csv" time stamp [ms]'], "time", 1),
    ],
)
def test_a_given_log_is_read_as_the_trace_lines_say(log, tmp_path, lines, heading, seconds):
    log("time", 0, 1, name="own.csv")
    spec = parse_spec("".join(f"trace {line}\n" for line in lines), tmp_path / "a.req")
    logs = [log(heading, 0, 1)]
    if seconds is None:
        with pytest.raises(InputError, match="fits more than one"):
            given_sources(logs, spec)
    else:
        assert load_runs(*given_sources(logs, spec))[0].clock.duration == seconds
    assert load_runs(*given_sources(logs, spec, unit="h"))[0].clock.duration == 3600
