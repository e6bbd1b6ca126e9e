"""PX4 ULog files."""

import io

import numpy as np
import pytest
from pyulog import ULog

from stlsmith import InputError, check, traces
from stlsmith.traces.formats.ulog import ulog_file
from stlsmith.traces.sources import read_signals
from tests.support.paths import SHARED
from tests.support.recordings import topic_rows, ulog_bytes

EPOCH = 1_700_000_000_000_000
STAMPS = EPOCH + np.arange(1000) * 10_000
POSITION = ("position", 0, topic_rows(STAMPS, z=np.arange(1000, dtype="f4") / 10, q=np.ones((1000, 2))))


@pytest.fixture
def flight(tmp_path):
    def write(*topics, opened=EPOCH):
        """As pyulog writes it."""
        ULog(io.BytesIO(ulog_bytes(topics, opened))).write_ulog(str(path := tmp_path / "flight.ulg"))
        return path

    return write


def test_fields_instances_and_texts(flight, either_way):
    names = np.array([list("RTL\0"), list("LAND")], "S1")
    status = topic_rows(STAMPS[[0, 500]], armed=[False, True], _padding0=[False, False], name=names)
    path = flight(POSITION, ("status", 0, status), ("status", 1, status))
    listed = {signal.name: signal.type for signal in read_signals(path)}
    assert list(listed)[:5] == ["position.z", "position.q[0]", "position.q[1]", "status.armed", "status.name"]
    assert (listed["status_1.armed"], listed["status_1.name"], len(listed)) == ("bool", "enum", 7)
    assert check("always(status.armed -> z >= 50 and status_1.name == LAND)", path).verdict == "pass"
    assert check("always(z <= 0.1)", path).first_violation == 0.02


@pytest.mark.parametrize("opened", [0, EPOCH - 300_000, 2**64 - 1])
@pytest.mark.parametrize("block", [2000, 1 << 22])
def test_stray_stamps_do_not_stretch_the_run(flight, monkeypatch, opened, block):
    monkeypatch.setattr(ulog_file, "_BLOCK_BYTES", block)
    stray = topic_rows([0, 0, EPOCH + 10**6, EPOCH + 10**9, 2**63 + 5], x=np.arange(5.0))
    other_clock = topic_rows(np.arange(100) * 1000 + 1, y=np.ones(100))
    path = flight(POSITION, ("stray", 0, stray), ("other", 0, other_clock), opened=opened)
    assert [traces.load(path, only=[name]).clock.duration for name in ("z", "x")] == [9.99, 9.99]
    with pytest.raises(InputError, match="none of its timestamps"):
        check("always(y > 0)", path)


def test_a_long_pause_in_the_recording_stays_a_gap(flight):
    stamps = np.append(STAMPS, STAMPS[:5] + 10**8)
    result = check("always(z >= 0)", flight(("position", 0, topic_rows(stamps, z=np.ones(1005)))))
    assert (result.duration, result.verdict) == (100.04, "inconclusive")


@pytest.mark.parametrize(("pausing", "verdict"), [(3, "pass"), (2, "inconclusive")])
def test_only_a_pause_of_the_whole_logger_is_its_start_up(flight, pausing, verdict):
    paused = topic_rows(np.delete(STAMPS, range(1, 50)), x=np.ones(951))
    topics = [("a", 0, paused), ("b", 0, paused), ("c", 0, paused if pausing == 3 else POSITION[2])]
    result = check("always(a.x > 0)", flight(*topics))
    assert (result.verdict, result.checked_from) == (verdict, 0.5 if verdict == "pass" else 0)


@pytest.mark.parametrize("tail", [b"", bytes(5000)], ids=["as it is", "with zeros after it"])
def test_a_cut_off_file(flight, monkeypatch, tail):
    monkeypatch.setattr(ulog_file, "_BLOCK_BYTES", 1000)
    path = flight(POSITION)
    path.write_bytes(path.read_bytes()[: -33 * 500 - 10] + tail)
    result = check("always(z < 50 and `q[1]` == 1)", path)
    assert (result.verdict, result.duration) == ("pass", 4.98) and "was cut off" in result.explanation
    assert "cut off" not in check("always(z < 500)", flight(POSITION)).explanation


def test_reading_goes_on_after_damage(tmp_path, capsys):
    content = ulog_bytes([POSITION])
    (path := tmp_path / "a.ulg").write_bytes(content[:-3300] + b"\xff" * 99 + ulog_file._SYNC + content[-3300:])
    run = traces.load(path, only=["z"])
    assert (len(run), len(run.cut_off), capsys.readouterr().out) == (999, 1, "")


@pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")
@pytest.mark.parametrize("name", ["pyulog_small.ulg", "pyulog_events.ulg"])
def test_every_value_of_a_real_log_is_pyulogs(name):
    run = traces.load(path := SHARED / "data" / "logs" / name)
    compared = 0
    for topic in ULog(str(path)).data_list:
        for field, values in topic.data.items():
            column = run.columns.get(f"{topic.name}{f'_{topic.multi_id}' * bool(topic.multi_id)}.{field}")
            if column and not column.fault:
                read = column.values[column.samples.rows].astype(values.dtype if values.dtype.kind == "f" else float)
                np.testing.assert_array_equal(np.sort(read), np.sort(values != 0 if column.labels else values))
                compared += 1
    assert compared > 1000
    assert check("always(vehicle_local_position.z > -2.2)", run).verdict == "pass"
