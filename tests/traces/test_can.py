"""CAN logs and their DBC files."""

import json
import os

import can
import cantools
import numpy as np
import pytest
from cantools.database.conversion import BaseConversion
from hypothesis import given, settings
from hypothesis import strategies as st

from stlsmith import InputError, check, check_file, traces
from stlsmith.checking.planning import check_attached
from stlsmith.traces.formats import open_log
from stlsmith.traces.formats.can import blf, text_logs
from stlsmith.traces.formats.can.decoding import decoded
from stlsmith.traces.formats.can.frames import EXTENDED, Payloads, bus_and_id
from stlsmith.traces.formats.log import ReadOptions
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import Workspace
from tests.support.paths import SHARED
from tests.support.vehicles import WRITERS, frame, write_frames

CAR = """VERSION ""
BO_ 256 Drive: 8 ECU
 SG_ Speed : 0|16@1+ (0.1,0) [0|300] "km/h" X
 SG_ Gear : 16|2@1+ (1,0) [0|3] "" X
 SG_ Braking : 18|1@1+ (1,0) [0|1] "" X
 SG_ Heat : 31|16@0+ (0.1,-40) [0|0] "°C" X
BO_ 512 Cells: 8 ECU
 SG_ Page M : 0|8@1+ (1,0) [0|0] "" X
 SG_ Volts m0 : 8|8@1+ (1,0) [0|0] "V" X
 SG_ Part m1M : 8|8@1+ (1,0) [0|0] "" X
 SG_ Amps m3 : 16|8@1- (1,0) [0|0] "A" X
VAL_ 256 Gear 0 "P" 1 "D" 2 "R" ;
VAL_ 256 Speed 0 "Stopped" 65535 "SNA" ;
SG_MUL_VAL_ 512 Volts Page 0-0;
SG_MUL_VAL_ 512 Part Page 1-1;
SG_MUL_VAL_ 512 Amps Part 3-4;
"""
TRUCK = """VERSION ""
BO_ 2364540158 EEC1: 8 ECU
 SG_ EngineSpeed : 24|16@1+ (0.125,0) [0|8031.875] "rpm" X
BO_ 2566848513 Own: 8 ECU
 SG_ Secret : 0|8@1+ (1,0) [0|0] "" X
BA_DEF_ "ProtocolType" STRING ;
BA_ "ProtocolType" "J1939";
"""
LOGS = SHARED / "data" / "logs"
real = pytest.mark.skipif(not LOGS.is_dir(), reason="needs the shared logs")


def drive(row, speed=None, **options):
    speed = row if speed is None else speed
    return frame(row / 100, 256, speed.to_bytes(2, "little") + bytes([row >= 50, 1, 147, 0, 0, 0]), **options)


@pytest.fixture
def dbc(tmp_path):
    def write(text=CAR, name="car.dbc", encoding="cp1252"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write


def samples(log, *databases):
    part = open_log(log, ReadOptions(databases=databases)).part(None)
    return {name: column.values.tolist() for stream in part.streams for name, column in stream.columns.items()}


def frames_in(path):
    return sorted(
        (time, bus_and_id(address)[1], bytes(data[:length]))
        for block in open_log(path).frames()
        for time, address, data, length in zip(
            block.times.tolist(),
            block.addresses.tolist(),
            *block.payloads(np.arange(len(block.times)), 64),
            strict=True,
        )
    )


def assert_read_as_python_can_does(path, lengths=64):
    ours = frames_in(path)
    with can.LogReader(path) as reader:
        theirs = sorted(
            (each.timestamp, each.arbitration_id | EXTENDED * each.is_extended_id, bytes(each.data))
            for each in reader
            if not (each.is_remote_frame or each.is_error_frame)
        )
    assert [(id, data[:lengths]) for _, id, data in ours] == [(id, data[:lengths]) for _, id, data in theirs]
    elapsed = [(each[0] - ours[0][0]) / 1e9 for each in ours]
    assert elapsed == pytest.approx([each[0] - theirs[0][0] for each in theirs], abs=2e-6)


@pytest.mark.parametrize("kind", WRITERS)
def test_frames_are_those_that_python_can_reads(tmp_path, monkeypatch, kind, either_way):
    monkeypatch.setattr(text_logs, "_BLOCK_BYTES", 3000)
    monkeypatch.setattr(blf, "_BLOCK_BYTES", 3000)
    monkeypatch.setattr(can.BLFWriter, "max_container_size", 1001)
    chance = np.random.default_rng(0)
    frames = [
        frame(
            row / 700, id, chance.bytes(int(chance.choice([0, 1, 3, 8, 12, 64]))), row % 2, is_extended_id=row % 3 > 0
        )
        for row, id in enumerate(chance.integers(0x7FF, size=150).tolist())
    ]
    frames[9:11] = frame(0.013, 5, b"", is_remote_frame=True), frame(0.014, 0, b"", is_error_frame=True)
    assert_read_as_python_can_does(write_frames(tmp_path / f"bus.{kind}", frames))
    assert not open_log(tmp_path / f"bus.{kind}").survey.is_cut_off


@st.composite
def layouts(draw):
    size, is_float = draw(st.sampled_from([8, 12, 64])), draw(st.integers(0, 4)) == 0
    length = draw(st.sampled_from([32, 64]) if is_float else st.integers(1, 64))
    first, order = draw(st.integers(0, 8 * size - length)), draw(st.sampled_from(["little_endian", "big_endian"]))
    scale, offset = draw(st.sampled_from([1, 0.1, -2, 1 / 3, 1e-7])), draw(st.sampled_from([0, -40, 0.5]))
    conversion = BaseConversion.factory(scale, offset, is_float=is_float)
    start = first if order == "little_endian" else first ^ 7
    signal = cantools.database.Signal("x", start, length, order, draw(st.booleans()), conversion=conversion)
    return cantools.database.Message(1, "M", size, [signal])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(layouts(), st.integers(0, 1000))
def test_values_are_those_of_cantools(message, seed):
    chance = np.random.default_rng(seed)
    data = chance.integers(256, size=(20, message.length), dtype=np.uint8)
    lengths = np.append(message.length, chance.integers(message.length - 5, message.length + 1, 19))
    theirs = [message.decode(bytes(row[:n]), allow_truncated=True) for row, n in zip(data, lengths, strict=True)]
    ours = decoded(message, message.signals[0], np.arange(20), Payloads(data, lengths), False)
    assert ours.times.tolist() == [row for row, each in enumerate(theirs) if each]
    # A single-precision number is read as its shortest decimal.
    precision = 2e-7 if message.signals[0].is_float and message.signals[0].length == 32 else 1e-14
    expected = [each["x"] for each in theirs if each]
    assert ours.values.tolist() == pytest.approx(expected, rel=precision, abs=50 * precision, nan_ok=True)


@pytest.mark.parametrize(
    ("kind", "encoding"), [("log", "utf-8"), ("asc", "cp1252"), ("blf", "utf-8-sig"), ("mf4", "utf-8")]
)
def test_units_modes_and_exact_limits(tmp_path, dbc, kind, encoding):
    log, car = write_frames(tmp_path / f"bus.{kind}", map(drive, range(100))), dbc(encoding=encoding)
    assert traces.load(log, dbc=car).columns["Drive.Heat"].unit == "°C"
    assert check("always(Heat <= 0.3 and not Braking and Gear != R)", log, dbc=car).verdict == "pass"
    assert check("always(Gear == D -> Drive.Speed >= 5)", log, dbc=car).verdict == "pass"
    assert check("always(Speed <= 1 [m/s])", log, dbc=car).first_violation == pytest.approx(0.37, abs=1e-6)


def test_a_code_for_no_value_is_unknown(tmp_path, dbc):
    log = write_frames(tmp_path / "bus.log", [drive(0), drive(1, 65535), drive(2)])
    np.testing.assert_equal(samples(log, dbc())["Drive.Speed"], [0, np.nan, 0.2])


def test_multiplexers_select_at_every_depth(tmp_path, dbc):
    payloads = [0, 3, 9], [1, 3, 255], [1, 5, 7], [1, 4, 2], [2, 3, 8], [0, 4, 1]
    log = write_frames(tmp_path / "bus.log", (frame(row, 512, bytes(own)) for row, own in enumerate(payloads)))
    found = samples(log, dbc())
    assert [found[f"Cells.{name}"] for name in ("Volts", "Part", "Amps")] == [[3, 4], [3, 5, 4], [-1, 2]]


def test_j1939_goes_by_parameter_group_and_keeps_senders_apart(tmp_path, dbc):
    def engine(time, id, raw):
        return frame(time, id, bytes(3) + raw.to_bytes(2, "little") + bytes(3))

    truck = dbc(TRUCK)
    frames = [engine(0, 0x0CF00400, 8000), engine(1, 0x18F00400, 0xFFFF), engine(2, 0x18FF0002, 1)]
    found = samples(write_frames(tmp_path / "one.log", frames), truck)
    np.testing.assert_equal(found, {"EEC1.EngineSpeed": [1000, np.nan]})
    log = write_frames(tmp_path / "two.log", [*frames, engine(3, 0x0CF00401, 16)])
    assert samples(log, truck)["sa01.EEC1.EngineSpeed"] == [2]
    with pytest.raises(InputError, match="sa00.EEC1.EngineSpeed"):
        check("always(EngineSpeed < 5000)", log, dbc=truck)


def test_buses_and_messages_of_one_name_are_kept_apart(tmp_path, dbc):
    log = write_frames(tmp_path / "buses.blf", [drive(1), drive(2, channel=1)])
    assert [samples(log, dbc())[f"can{bus}.Drive.Speed"] for bus in (1, 2)] == [[0.1], [0.2]]
    twice = dbc(CAR.replace("512 Cells", "512 Drive").replace("Volts", "Speed"), "twice.dbc")
    log = write_frames(tmp_path / "ids.log", [drive(1), frame(1, 512, b"\0\7")])
    assert [samples(log, twice)[f"id{id}.Drive.Speed"] for id in (100, 200)] == [[0.1], [7]]


def test_a_wrong_database_is_never_silent(tmp_path, dbc):
    log = write_frames(tmp_path / "bus.log", [frame(0, 256, b"\1\0"), frame(1, 256, b"\1\0")])
    for databases, message in [
        (None, "2 raw CAN frames in 1.000000 s.*--dbc"),
        (dbc(TRUCK, "truck.dbc"), r"\(0x100\), and none of them is defined in .*truck.dbc"),
        (dbc(), "needs 5 bytes, and its frames have 2"),
        ([dbc(), dbc(CAR.replace("Drive", "Door").replace("Heat", "Lock"), "body.dbc")], "both Drive in .* Door in"),
        (dbc("time,x\n0,1\n", "table.dbc"), "table.dbc cannot be read as a DBC file"),
        (tmp_path / "gone.dbc", "Cannot read .*gone.dbc"),
    ]:
        with pytest.raises(InputError, match=message):
            check("always(Heat < 9)", log, dbc=databases)
    assert check("always(Speed < 9)", log, dbc=[dbc(), dbc(name="copy.dbc")])


@pytest.mark.parametrize("kind", ["log", "asc", "blf"])
@pytest.mark.parametrize("zeros", [0, 700])
def test_a_cut_off_log_gives_its_first_samples_and_says_so(tmp_path, dbc, kind, zeros):
    whole, car = write_frames(tmp_path / f"bus.{kind}", map(drive, range(1, 301))).read_bytes(), dbc()
    for size in range(len(whole) // 2, len(whole) // 2 + 70, 3):
        if whole[size - 1 : size] == b"\n" or whole[:size].rstrip(b" ").endswith(b"\n"):
            continue
        (cut := tmp_path / f"{size}.{kind}").write_bytes(whole[:size] + bytes(zeros))
        speeds = samples(cut, car)["Drive.Speed"]
        assert len(speeds) > 50 and speeds == [row / 10 for row in range(1, len(speeds) + 1)]
        assert "was cut off" in check("always(Speed > 0)", cut, dbc=car).explanation


@pytest.mark.parametrize(
    "text",
    [
        "base dec timestamps relative\n 1.0 1 256 Rx d 2 10 0\n 0.25 1 Statistic: D 0\n 0.25 1 256 Rx d 2 20 0\n",
        "date Mo Mär 3 01:02:03 2025\r\nbase hex  timestamps absolute\r\n1.0 1 Drive Rx d 2 0A 00  ID = 256\r\n"
        "1.2 1 Drive TxRq d 2 FF 00  ID = 256\r\n1.5 CANFD 1 Rx 100 Drive 1 0 2 2 14 00 130000 130\r\nEnd TriggerBlock",
        " (000.500000)  can0  100   [2]  0A 00\n (000.7) can0 100 [2] remote request\n"
        " (001.0)  can0  100  [02]  14 00\n",
    ],
)
def test_dialects_of_text(tmp_path, dbc, text):
    (log := tmp_path / "bus.txt").write_bytes(text.encode("cp1252"))
    run = traces.load(log, only=["Speed"], dbc=dbc())
    assert (run.time.tolist(), run.columns["Speed"].values.tolist(), run.cut_off) == ([0, 0.5], [1, 2], ())


def test_dbc_lines_count_from_their_own_file_and_the_option_replaces_them(tmp_path, dbc, command):
    (tmp_path / "bus").mkdir()
    dbc(name="bus/car.dbc"), dbc(CAR.replace("(0.1,0)", "(1,0)"), "other.dbc")
    (tmp_path / "bus/bus.req").write_text('dbc "car.dbc"\n')
    (tmp_path / "a.req").write_text('trace "*.blf"\ninclude "bus/bus.req"\nR1: Slow.\n  stl: always(Speed < 20)\n')
    write_frames(tmp_path / "drive.blf", map(drive, range(100)))
    assert [command("check", "a.req", *logs)[0] for logs in ([], ["drive.blf"])] == [0, 0]
    assert command("check", "a.req", "--dbc", "other.dbc")[0] == 1
    assert check_file("a.req") and not check_file("a.req", dbc="other.dbc")
    assert "Drive." in command("learn", "drive.blf", "--dbc", "other.dbc", "--timeout", 2)[1]


def test_the_editor_notices_a_changed_database(tmp_path, dbc):
    text, workspace = 'dbc "car.dbc"\ntrace "a.log"\nR1: Slow.\n  stl: always(Speed < 20)\n', Workspace()
    write_frames(tmp_path / "a.log", map(drive, range(100)))
    car = dbc()
    document = workspace.open(text, tmp_path / "a.req")
    assert check_attached(document, Job()).checked[0].outcomes[0].verdict == "pass"
    assert not document.attachments.is_outdated()
    os.utime(dbc(CAR.replace("(0.1,0)", "(0.9,0)")), ns=(0, car.stat().st_mtime_ns + 10**9))
    assert document.attachments.is_outdated()
    assert check_attached(workspace.open(text, tmp_path / "a.req"), Job()).checked[0].outcomes[0].verdict == "fail"


@real
@pytest.mark.parametrize(
    ("log", "frames", "name", "count", "most"),
    [
        ("css_gnss.mf4", 4024, "gnss_speed.Speed", 168, 7.449),
        ("css_gnss.mf4", 4024, "gnss_speed.SpeedAccuracy", 168, 0.118),
        ("motec_can.log", 9000, "ID_140.RPM", 984, 1172),
    ],
)
def test_real_logs_with_their_databases(command, log, frames, name, count, most):
    listing = json.loads(command("signals", LOGS / log, "--dbc", (LOGS / log).with_suffix(".dbc"), "--json")[1])
    assert [(each["samples"], each["max"]) for each in listing["signals"] if each["name"] == name] == [(count, most)]
    assert not listing["cut_off"] and f"{frames} raw CAN frames" in command("signals", LOGS / log)[2]


@real
@pytest.mark.parametrize(
    ("log", "facts"),
    [
        ("pycan_1256.asc", "1457 raw CAN frames in 7.940530 s, with 6 identifiers"),
        ("pycan_1905.blf", "22 raw CAN frames in 105.001560 s, with 1 identifier"),
    ],
)
def test_real_logs_with_a_wrong_database(command, log, facts):
    status, _, message = command("signals", LOGS / log, "--dbc", LOGS / "motec_can.dbc")
    assert status == 2 and facts in message and "none of them is defined" in message
    assert_read_as_python_can_does(LOGS / log, lengths=48)  # it pads the frames that the BLF file has in part
