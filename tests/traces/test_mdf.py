"""ASAM MDF files."""

import json
from contextlib import suppress
from datetime import UTC, datetime

import asammdf
import numpy as np
import pytest
from asammdf import Signal

from stlsmith import InputError, check, traces
from stlsmith.traces.sources import read_signals
from tests.support.paths import SHARED
from tests.support.vehicles import write_mdf

TIMES, ROWS = np.arange(200) * 0.01, np.arange(200, dtype="u2")
GEARS = {"val_0": 0, "text_0": "P", "val_1": 1, "text_1": "D", "val_2": 2, "text_2": "R"}
LOGS = SHARED / "data" / "logs"
real = pytest.mark.skipif(not LOGS.is_dir(), reason="needs the shared logs")


@pytest.mark.parametrize(("version", "compression"), [("3.30", 0), ("4.10", 0), ("4.11", 2), ("4.20", 1)])
def test_channels_keep_their_times_units_and_tables(tmp_path, version, compression):
    fast = [Signal(ROWS + 403, TIMES, "km/h", "speed", conversion={"a": 0.1, "b": -40})]
    slow = [
        Signal(np.array([0, 1, 1, 7], "u1"), TIMES[::50], name="gear", conversion=dict(GEARS)),
        Signal(np.array([b"idle", b"run", b"run", b"run"]), TIMES[::50], name="state", encoding="latin-1"),
    ]
    log = write_mdf(tmp_path / "car", {"fast": fast, "slow": slow}, version, compression)
    assert [(each.name, each.type, each.unit, each.values) for each in read_signals(log)] == [
        ("speed", "real", "km/h", ()),
        ("gear", "enum", None, ("P", "D", "R")),
        ("state", "enum", None, ()),
    ]
    assert check("always(speed <= 0.3)", log).first_violation == 0.01
    result = check("always(gear != R and (gear == D -> speed >= 5.3 and state == run))", log)
    assert (result.verdict, result.duration, "cut off" in result.explanation) == ("pass", 1.99, False)


def test_invalid_samples_and_codes_for_no_value_are_unknown(tmp_path):
    table = {"val_0": 0, "text_0": "Stopped", "val_1": 2, "text_1": "SNA", "default_addr": {"a": 0.5, "b": 0}}
    signals = [Signal(ROWS, TIMES, name="x", invalidation_bits=ROWS == 1), Signal(ROWS, TIMES, "m", "y", table)]
    run = traces.load(write_mdf(tmp_path / "a.mf4", {"a": signals}))
    np.testing.assert_equal([run.columns[name].values[:4] for name in "xy"], [[0, np.nan, 2, 3], [0, 0.5, np.nan, 1.5]])


@pytest.mark.parametrize(("version", "names"), [("4.10", ["front", "rear_axle"]), ("3.30", ["group0", "group1"])])
def test_channels_of_one_name_are_told_apart(tmp_path, version, names):
    groups = {"front": [Signal(ROWS, TIMES, name="speed")], "rear axle": [Signal(ROWS + 1, TIMES, name="speed")]}
    log = write_mdf(tmp_path / "car", groups, version)
    assert check("always({1}.speed - {0}.speed == 1)".format(*names), log)
    with pytest.raises(InputError, match=f"{names[0]}.speed"):
        check("always(speed < 1000)", log)


def test_a_channel_by_crank_angle_is_not_taken_for_one_by_time(tmp_path):
    pressure = Signal(ROWS, TIMES * 360, name="pressure", master_metadata=("angle", 2))
    log = write_mdf(tmp_path / "a.mf4", {"time": [Signal(ROWS, TIMES, name="x")], "angle": [pressure]})
    assert check("always(x < 500)", log).duration == 1.99
    with pytest.raises(InputError, match="not recorded against time"):
        check("always(pressure < 500)", log)


def test_merged_files_line_up_by_when_they_started(tmp_path):
    for name, second in ("a", 0), ("b", 1):
        with asammdf.MDF() as mdf:
            mdf.header.start_time = datetime(2024, 1, 1, 0, 0, second, tzinfo=UTC)
            mdf.append([Signal(ROWS, TIMES, name=name)])
            mdf.save(tmp_path / f"{name}.mf4")
    run = traces.load([tmp_path / "a.mf4", tmp_path / "b.mf4"])
    assert (run.clock.duration, run.columns["a"].values[150], run.columns["b"].values[150]) == (2.99, 150, 50)


def as_a_logger_leaves_it(path, is_finalised):
    """With the samples last, and without their length or count unless the file was closed."""
    content = bytearray(path.read_bytes())
    data, group, counts = (content.index(kind) for kind in (b"##DT", b"##DG", b"##CG"))
    block = content[data : data + int.from_bytes(content[data + 8 : data + 16], "little")]
    content += bytes(-len(content) % 8)
    content[data : data + 4], content[group + 40 : group + 48] = bytes(4), len(content).to_bytes(8, "little")
    if not is_finalised:
        content[:8], content[60], content[counts + 80 : counts + 88] = b"UnFinMF ", 5, bytes(8)
        block[8:16] = (24).to_bytes(8, "little")
    return bytes(content + block)


@pytest.mark.parametrize(("is_finalised", "zeros"), [(False, 0), (False, 4000), (True, 0)])
def test_a_cut_off_file_is_read_as_far_as_it_goes_and_left_alone(tmp_path, is_finalised, zeros):
    log = write_mdf(tmp_path / "a.mf4", {"a": [Signal(ROWS + 1000, TIMES, name="x")]})
    log.write_bytes(cut := as_a_logger_leaves_it(log, is_finalised)[:-505] + bytes(zeros))
    log.chmod(0o444)
    result = check("always(x >= 1000)", log)
    assert (result.verdict, result.duration, "was cut off" in result.explanation) == ("pass", 1.48, True)
    assert log.read_bytes() == cut


@pytest.mark.parametrize("version", ["3.30", "4.10"])
def test_no_cut_gives_other_values_or_goes_unmentioned(tmp_path, version):
    whole = write_mdf(tmp_path / "whole", {"a": [Signal(ROWS + 1000, TIMES, name="x")]}, version).read_bytes()
    for size in range(20, len(whole), 97):
        (log := tmp_path / f"{size}.mdf").write_bytes(whole[:size])
        with suppress(InputError):
            run = traces.load(log, only=["x"])
            assert run.column("x").values.tolist() == list(range(1000, 1000 + len(run)))
            assert run.cut_off or len(run) == 200


@real
def test_a_real_measurement(command):
    first, *others = json.loads(command("signals", LOGS / "asap2_demo.mf4", "--json")[1])["signals"]
    assert (first["name"], first["samples"], first["max"]) == ("ASAM.M.SCALAR.SBYTE.IDENTICAL.DISCRETE", 124, 124)
    with asammdf.MDF(LOGS / "asap2_demo.mf4") as mdf:
        for each in others:
            if each["type"] == "real" and each["max"] is not None:
                assert each["max"] == pytest.approx(np.nanmax(mdf.get(each["name"]).samples))


@real
def test_a_real_logger_that_lost_power(tmp_path):
    (log := tmp_path / "cut.mf4").write_bytes((LOGS / "css_gnss.mf4").read_bytes()[:-20_001])
    result = check("always(Speed < 8)", log, dbc=LOGS / "css_gnss.dbc")
    assert 100 < result.duration < 170 and "was cut off" in result.explanation
