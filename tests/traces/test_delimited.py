"""Text logs as tools and people really write them."""

import math

import numpy as np
import pytest

from stlsmith import InputError, check, traces
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.text import delimited, row_blocks
from stlsmith.traces.sources import read_signals
from tests.support.paths import SHARED

PLAIN = "time,speed,mode\n0,1.5,OFF\n0.5,-2.25,ACTIVE\n1,3,ACTIVE\n"
LABVIEW = (
    "LabVIEW Measurement\t\nTime\t10:00:00.5\n***End_of_Header***\t\n\t\nChannels\t2\t\t\nY_Unit_Label\tVolts\t\t\n"
    "X_Dimension\tTime\tTime\t\nX0\t2\t2\t\nDelta_X\t0.5\t0.5\t\n***End_of_Header***\t\t\t\n"
)
LABVIEW_DATA = "X_Value\tspeed\tmode\tComment\n2\t1.5\tOFF\n2.5\t-2.25\tACTIVE\n3\t3\tACTIVE"
TOA5 = (
    '"TOA5","mast","CR1000","7"\n"TIMESTAMP","speed","mode"\n"TS","Volts",""\n"","Min","Smp"\n'
    '"2024-01-01 00:00:00",1.5,"OFF"\n"2024-01-01 00:00:00.5",-2.25,"ACTIVE"\n"2024-01-01 00:00:01",3,"ACTIVE"\n'
)
SAME_AS_PLAIN = {
    "utf-16 without a mark": PLAIN.encode("utf-16-be"),
    "windows-1252": PLAIN.replace("time", "time [µs]")
    .replace("0.5,", "5e5,")
    .replace("\n1,", "\n1e6,")
    .encode("cp1252"),
    "windows-1252 with bare returns": ("Prüfstand\r" + PLAIN.replace("\n", "\r")).encode("cp1252"),
    "a title in another script": ("Стенд\n" + PLAIN).encode("cp1251"),
    "a table of numbers above": "Gain,Offset,Slot\n2,0.5,1\n4,0.5,2\n\n" + PLAIN,
    "statistics below the units": PLAIN.replace("mode\n", "mode\n,Min,\ns,V,\n"),
    "toa5": TOA5,
    "toa5 without statistics": TOA5.replace('"Min","Smp"', '"",""'),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "bare returns": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'time,speed,mode\n0,"1,5",OFF\n"0,5","-2,25",ACTIVE\n1,3,ACTIVE\n',
    "bars": PLAIN.replace(",", "|"),
    "spaces after commas": PLAIN.replace(",", ", "),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "blank lines": "\n" + PLAIN.replace("\n", "\n\n") + ",,\n",
    "titles": "Test bench 4\nExported, 2024-01-31\nRate,2\nTime,12:00:00\n\n" + PLAIN,
    "padded titles": "Bench 4,,\n2024-01-31,,\n,,\n" + PLAIN,
    "a table above": "Date,Driver,Car\n2024-01-31,A,B\n\n" + PLAIN,
    "separator hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "comments": "# made by a tool\n# " + PLAIN.replace("0.5,", "# a note, here\n0.5,"),
    "unit row": PLAIN.replace("mode\n", "mode\n[s],[km/h],[-]\n"),
    "milliseconds": "t [ms],speed (km/h),mode\n0,1.5,OFF\n500,-2.25,ACTIVE\n1000,3,ACTIVE\n",
    "unit in the name": "TimeUS,speed,mode\n7000000,1.5,OFF\n7500000,-2.25,ACTIVE\n8000000,3,ACTIVE\n",
    "time last": "speed,mode,Timestamp\n1.5,OFF,10\n-2.25,ACTIVE,10.5\n3,ACTIVE,11\n",
    "pandas index": ",time,speed,mode\n0,0,1.5,OFF\n1,0.5,-2.25,ACTIVE\n2,1,3,ACTIVE\n",
    "held text": PLAIN.replace("3,ACTIVE", "3,"),
    "date-times": "at,speed,mode\n2024-01-31T23:59:59.5Z,1.5,OFF\n2024-02-01T00:00:00Z,-2.25,ACTIVE\n"
    "2024-02-01T01:00:00.5+01:00,3,ACTIVE\n",
    "times of day": "time,speed,mode\n9:59:59.5,1.5,OFF\n10:00:00,-2.25,ACTIVE\n10:00:00.500,3,ACTIVE\n",
    "sample index": "X,speed,mode,Start,Increment\nSequence,V,,-3,0.5\n0,1.5,OFF\n1,-2.25,ACTIVE\n2,3,ACTIVE\n",
}


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(content):
        path = tmp_path / "run [1].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize("content", SAME_AS_PLAIN.values(), ids=SAME_AS_PLAIN)
def test_every_way_of_saving_reads_alike(log, content):
    path = log(content)
    trace = traces.load(path)
    mode = trace.columns["mode"]
    assert (trace.clock.unit, trace.time.tolist()) == ("s", [0, 0.5, 1])
    assert trace.columns["speed"].values.tolist() == [1.5, -2.25, 3]
    assert [mode.labels[int(code)] for code in mode.values] == ["OFF", "ACTIVE", "ACTIVE"]
    assert [(signal.name, signal.type) for signal in read_signals(path)] == [("speed", "real"), ("mode", "enum")]


@pytest.mark.parametrize(
    "content",
    [
        LABVIEW + LABVIEW_DATA,
        (LABVIEW + LABVIEW_DATA).replace(".", ",").replace("\n", "\r\n"),
        (LABVIEW + LABVIEW_DATA).replace("\t", ","),
        LABVIEW + "X_Value\tspeed\tmode\tComment\n\t1.5\tOFF\tcold start\n\t-2.25\tACTIVE\n\t3\tACTIVE\n",
        LABVIEW + "X_Value\tspeed\tX_Value\ty\tComment\n2\t1.5\t2\t0\n2.5\t-2.25\t2.5\t0\n3\t3\t3\t0\n",
    ],
    ids=["one x column", "decimal commas", "commas", "no x column", "an x column for each channel"],
)
def test_labview(log, content):
    trace = traces.load(log(content))
    assert (trace.clock.unit, trace.time.tolist()) == ("s", [0, 0.5, 1])
    assert (trace.columns["speed"].values.tolist(), trace.columns["speed"].unit) == ([1.5, -2.25, 3], "Volts")


def test_a_loggers_statistic_is_no_unit(log):
    assert [signal.unit for signal in read_signals(log(TOA5))] == ["Volts", None]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_after_the_sampled_rows(log, encoding):
    rows = "".join(f"{row},RUNNING_AS_IT_SHOULD\n" for row in range(50_000))
    assert check('always(m != "Arrêt")', log(f"time,m\n{rows}50000,Arrêt\n".encode(encoding))).first_violation == 50_000


def test_columns_aligned_with_spaces(log):
    trace = traces.load(log("# time    x\n  0.0   1.5\n  0.5  -2.0 \n"))
    assert (trace.time.tolist(), trace.columns["x"].values.tolist()) == ([0, 0.5], [1.5, -2])


@pytest.mark.parametrize(
    ("heading", "seconds"),
    [("time_hr", 3600), ("time_mins", 60), ("time_micros", 1e-6), ("TIME(S)", 1)]
    + [(each, 0.001) for each in ("time.ms", "Time<ms>", "time_millisec", "Time (millisec)", "elapsedMillis")],
)
def test_the_unit_in_a_time_heading(log, heading, seconds):
    assert traces.load(log(f"{heading},x\n0.5,1\n1.5,1\n")).clock.duration == seconds


@pytest.mark.parametrize(
    "content",
    [
        "mode,x\nFAULT,n/a\nIDLE,1\nIDLE,2\n",
        "mode,x\nFAULT,-\nIDLE,1\nIDLE,2\n",
        "mode,x\nFAULT,\nIDLE,1\nIDLE,2\n",
        "x,mode,time\nn/a,FAULT,1\n1,IDLE,2\n2,IDLE,3\n",
        "mode,x\n-,km/h\nFAULT,0\nIDLE,1\nIDLE,2\n",
        "time,mode,x\ns,string,double\n0,FAULT,0\n1,IDLE,1\n2,IDLE,2\n",
    ],
)
def test_a_first_row_of_words_is_told_from_a_row_of_units(log, content):
    assert traces.load(log(content)).columns["mode"].labels == ("FAULT", "IDLE")


def test_a_first_mode_without_a_time_is_no_unit(log):
    with pytest.raises(InputError, match="row 2, column 'time': the time is missing"):
        traces.load(log("time,mode\n,FAULT\n1,IDLE\n2,IDLE\n"))


@pytest.mark.parametrize("mark", "\t;|")
@pytest.mark.parametrize("times", [("0", "1", "2"), ("10:00:00", "10:00:01", "10:00:02")])
def test_a_mark_in_a_note_is_no_separator(log, mark, times):
    trace = traces.load(log("time,x,note\n{},1,a{mark}b\n{},2,\n{},3,\n".format(*times, mark=mark)))
    assert trace.columns["x"].values.tolist() == [1, 2, 3]


def test_a_date_column_carries_time_over_midnight(log):
    trace = traces.load(log("Date;Time;x\n30.01.2024;10:00:00;1\n31.01.2024;10:00:01;2\n"))
    assert trace.time.tolist() == [0, 86401]


def test_names_keep_brackets_that_are_no_units(log):
    headings = "%time,linear.x,q[0],der(v),V(out),temp (front),T [°C],p(kPa),a [m],a [ft]"
    signals = read_signals(log(f"{headings}\n0{',1' * 9}\n"))
    assert [signal.name for signal in signals] == [*headings.split(",")[1:6], "T", "p", "a [m]", "a [ft]"]
    assert [signal.unit for signal in signals] == [None] * 5 + ["°C", "kPa", "m", "ft"]


def test_truth_words_and_empty_cells(log):
    trace = traces.load(log("time,on,x\n0,TRUE,\n1,,NaN\n2,off,\n3,On,4\n4,0,\n"))
    assert trace.columns["on"].values.tolist() == [1, 1, 0, 1, 0]
    np.testing.assert_array_equal(trace.columns["x"].values, [math.nan, math.nan, math.nan, 4, 4])


def test_nanoseconds_since_1970_stay_exact_and_need_their_unit(log):
    path = log("%time,a,b\n1700000000000000001,1,0\n1700000000000000102,0,1\n1700000000000000300,0,1\n")
    with pytest.raises(InputError, match="--time-unit"):
        check("always(a -> eventually[0:101ns](b))", path)
    assert check("eventually[0:101](b)", path).time_unit is None
    trace = traces.load(path, time_unit="ns")
    assert [check(f"eventually[0:{bound}ns](b)", trace).verdict for bound in (100, 101)] == ["fail", "pass"]


LONG = "time,x\n" + "".join(f"{row},{row}\n" for row in range(400))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time,x\n0,1\n2,1\n\n1,1\n", r"run \[1\].csv, row 5, column 'time': time runs backwards"),
        ("time,x\n0,1\n,2\n", "row 3, column 'time': the time is missing"),
        ("time,x\n0,1\nnan,2\n1,2\n", "row 3, column 'time': the time is missing"),
        ("time,x\n0,ERR\n1,2\n2,3\n", "row 2, column 'x': cannot use 'ERR'"),
        ("time,x\noops,1\n1,2\n2,3\n", "'oops'"),
        (LONG + "# note\n400,n/a\n", "row 403, column 'x': cannot use 'n/a'"),
        (LONG + "400,1.5.2\n", "row 402, column 'x'"),
        (LONG + "400,1,5\n", "row 402 has more cells"),
        (LONG + LONG, "row 402, column 'time': cannot read 'time' as a time"),
        ("time,x\n0,1\n1,1\ntime,x\n2,1\n3,1\n", "row 4, column 'time'"),
        ("time,x,y\n0,1,2\n1,1", "row 3 is cut off"),
        ('time,x\n0,1\n1,"2\n2,3\n', "row 3 opens a quote"),
        ('time,note,x\n0,a,1\n1,",-9\n2,",1\n3,a,1\n', "row 3 opens a quote that takes in the rows"),
        ("time,x\n0,-9\n1,-9\ntime,x,y\n2,1,1\n3,1,1\n4,1,1\n5,1,1\n", "row 4: the columns are named again"),
        ("time,x,y\n0,-9,1\ntime,y,x\n2,1,1\n3,1,1\n", "row 3: the columns are named again"),
        ("time x y\n0 1 1\n1   9\n2 1 1\n3 1 1\n", "row 3 has too few cells"),
        ("time,x\n0,true\n1,n/a\n", "row 3, column 'x': cannot use 'n/a'"),
        ("time;x\n0;1\u00a0200,5\n", "digits are grouped"),
        ("time\tx\n0\t1,400\n1\t2\n", "row 2, column 'x': cannot use '1,400'"),
        ("time;x\n0;1.400\n0,5;2\n", "row 2, column 'x': cannot use '1.400'"),
        ("time,x\n2024-01-01T10:00:00Z,1\n2024-01-01T10:00:01,1\n", "row 3, column 'time'"),
        ("time,x\n45352.4166666667,1\n45352.4166782407,1\n", "count of days"),
        ("Time (Minuten),x\n0,1\n0.5,1\n", "'Minuten' is not a unit of time"),
        ("time,x\n-1e308,1\n0,1\n1e308,1\n", "too long"),
        ("time,X\n0,1\n", "has no column 'x'. Did you mean 'X'"),
        ("time,x,x\n0,1,2\n", "several columns called 'x'"),
        ("0,1\n1,2\n", "no row of column names"),
        ("time,x\n", "no rows of data"),
        ("", "is empty"),
        (b"\x7fELF\x14\x00\x00\x00", "not a text file"),
        ("time,x\n0,Авария\n".encode("cp1251"), "not UTF-8"),
        ("time,x\n0,arrêt\n".encode() + b"1,\xff\n", "not UTF-8"),
        ("0,-9\n1,-9\ntime,x\n2,1\n3,1\n4,1\n", "row 1 holds data, but the columns are named only in row 3"),
        ("Port opened\n9\n1,-9\nBooting\ntime,x\n2,1\n3,1\n4,1\n5,1\n6,1\n", "row 3 holds data"),
        ("RUN,-9\nm,x\nRUN,1\nRUN,1\n", "no row of column names"),
        ("Port opened\nFAULT,0,-9\nm,time,x\nRUN,1,1\nRUN,2,1\nRUN,3,1\n", "row 2 holds data"),
        ('time,m,x,y\n0,"a",50,1\n1,"a,b,c",1', "row 3 is cut off"),
        ("x,y\n-,1\n2,3\n4,5\n", "row 2, column 'x': cannot use '-'"),
        (LABVIEW.replace("0.5\t0.5", "0.5\t0.25") + "X_Value\tx\ty\n\t1\t1\n", "differ in X0 or Delta_X"),
    ],
    ids=lambda value: repr(value[-22:]),
)
def test_unusable_logs_say_where_and_why(log, content, message):
    with pytest.raises(InputError, match=message):
        check("always(x >= 0)", log(content))


def test_a_unit_in_the_middle_of_the_time_heading(log):
    assert check("always(x < 5)", log("Time [ms] UTC,x\n0,1\n0.5,9\n")).first_violation == 0.0005


def test_a_fault_in_an_unused_column_stops_nothing(log):
    assert check("always(y > 0)", traces.load(log("time,x,y\n0,1,1\n1,ERR,2\n"))).verdict == "pass"


def test_blocks_may_end_inside_quotes_and_types_may_change_late(log, monkeypatch):
    for module in (row_blocks, delimited):
        monkeypatch.setattr(module, "BLOCK_BYTES", 700)
    rows = "".join(f'{row},"two\nlines",{row}\n' for row in range(300))
    trace = traces.load(log(f"time,note,x\n{rows}299.5,end,7.5 \n300,,\n"))
    assert trace.time.tolist() == [*range(300), 299.5, 300]
    assert trace.columns["x"].values.tolist() == [*range(300), 7.5, 7.5]
    trace = traces.load(log(LONG + "400,\n\n401,1\n"))
    assert trace.columns["x"].values.tolist() == [*range(400), 399, 1]


@pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")
@pytest.mark.parametrize(
    ("name", "rows", "duration", "is_even", "column", "first", "unit"),
    [
        ("fmi_BouncingBall_out", 301, 3, True, "h", 1, None),
        ("fmi_Feedthrough_out", 21, 2, True, "Boolean_output", 0, None),
        ("keysight_scope_0", 2000, 1.999e-6, True, "1", -402.01005e-6, "Volt"),
        ("rigol_DS1102E-D", 600, 1.198e-3, True, "CH2", 5.4, "Volt"),
        ("rigol_DS2072A-1", 1400, 6.995e-3, True, "CH1", 0.024, "Volt"),
        ("rosbag_catvehicle_vel", 1120, 55.900341, False, "linear.x", 0, None),
    ],
)
def test_real_exports(name, rows, duration, is_even, column, first, unit):
    trace = traces.load(SHARED / "data" / "exports" / f"{name}.csv")
    assert (len(trace), trace.clock.duration, trace.clock.unit, trace.clock.is_even) == (rows, duration, "s", is_even)
    assert (trace.columns[column].values[0], trace.columns[column].unit) == (first, unit)


def test_a_row_that_lost_its_end_is_refused(log):
    rows = [f"{time},{time},5" for time in range(40)]
    rows[20:21] = ["", "20,2"]
    with pytest.raises(InputError, match="row 23 has fewer cells than the rows around it"):
        traces.load(log("\n".join(["time,x,y", *rows, ""])), only=["x"])


@pytest.mark.parametrize("short", [range(1, 40, 3), range(3), range(37, 40)], ids=["often", "at first", "at last"])
def test_a_writer_may_leave_out_empty_cells(log, short):
    rows = [f"{time},{time}" + ("" if time in short else ",5") for time in range(40)]
    assert len(traces.load(log("\n".join(["time,x,y", *rows, ""]))).columns["y"].samples.rows) == 40 - len(short)


@pytest.mark.parametrize("logged", ["ARR\u00caT", "ARRE\u0302T"])
@pytest.mark.parametrize("written", ["ARR\u00caT", "ARRE\u0302T"])
@pytest.mark.parametrize("declared", ["", "ARR\u00caT", "ARRE\u0302T"])
@pytest.mark.parametrize("quote", ["`", '"'])
def test_an_accent_is_the_same_however_it_is_encoded(log, logged, written, declared, quote):
    path = log(f"time,mode\n0,{logged}\n1,{logged}\n".encode())
    signals = {"mode": Signal("mode", "enum", values=("MARCHE", declared))} if declared else {}
    assert check(f"always(mode == {quote}{written}{quote})", traces.load(path).in_units(signals)).verdict == "pass"
