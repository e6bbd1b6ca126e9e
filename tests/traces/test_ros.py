"""ROS bags, as rosbags writes them."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from stlsmith import InputError, check, traces
from stlsmith.traces.sources import find_files, read_signals
from tests.support.recordings import write_bag

START = 1_700_000_000 * 10**9


def drive(rows=300):
    for row in range(rows):
        fields = row / 10, row >= 200, "STOP" if row >= 200 else "GO", np.arange(2.0 if row < 250 else 1.0)
        yield "/car/drive", START + row * 10**7, fields
        if row % 10 == 5:
            yield "/car/drive/raw", START + row * 10**7 + 1, (-1.0, False, "", np.zeros(0))


def storage_of(bag):
    return bag if bag.is_file() else next(file for file in bag.iterdir() if file.suffix != ".yaml")


@pytest.mark.parametrize(
    ("kind", "compression"),
    [("bag", ""), ("bag", "LZ4"), ("db3", ""), ("db3", "FILE"), ("db3", "MESSAGE"), ("mcap", ""), ("mcap", "STORAGE")],
)
def test_all_kinds_of_bag_read_alike(tmp_path, kind, compression):
    bag = write_bag(tmp_path / "run", kind, drive(), compression)
    fields = ["speed", "brake", "mode", "wheels[0]", "wheels[1]", "raw.speed", "raw.brake", "raw.mode"]
    for path in {bag, bag if compression == "FILE" else storage_of(bag)}:
        assert [signal.name for signal in read_signals(path)] == [f"car.drive.{field}" for field in fields]
        result = check("always(drive.brake -> drive.mode == STOP and raw.speed < 0)", path)
        assert (result.verdict, result.duration, "cut off" in result.explanation) == ("pass", 2.99, False)
        assert check("always(drive.speed <= 0.1)", path).first_violation == 0.02
        assert check("always(`wheels[1]` == 1)", path).explanation == "wheels[1] had no value at 2.50 s"


@pytest.mark.parametrize(("kind", "compression"), [("bag", ""), ("db3", ""), ("mcap", ""), ("mcap", "STORAGE")])
@pytest.mark.parametrize("tail", [0, 1 << 21], ids=["as it is", "with zeros after it"])
def test_a_cut_off_bag_is_read_as_far_as_it_goes(tmp_path, kind, compression, tail):
    bag = write_bag(tmp_path / "run", kind, drive(8000), compression)
    file = storage_of(bag)
    file.write_bytes(
        file.read_bytes()[: file.stat().st_size // (4 if compression else 2)] + bytes(tail * (kind != "db3"))
    )
    run = traces.load(bag, only=["drive.speed"])
    speeds = run.columns["drive.speed"].values
    assert 1000 < len(speeds) < 8000 and speeds[:-1].tolist() == (np.arange(len(speeds) - 1) / 10).tolist()
    assert "was cut off" in check("always(drive.speed >= 0)", bag).explanation


def test_what_is_still_in_the_write_ahead_log_counts(tmp_path):
    file = storage_of(write_bag(tmp_path / "run", "db3", drive()))
    with closing(sqlite3.connect(file, isolation_level=None)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        recorder.execute("INSERT INTO messages SELECT id + 999, topic_id, timestamp + 3000000000, data FROM messages")
        assert traces.load(file, only=["drive.speed"]).clock.duration == 5.99


def test_a_folder_without_its_metadata_is_a_bag_but_a_folder_of_bags_is_not(tmp_path):
    first = storage_of(write_bag(tmp_path / "made", "mcap", drive()))
    (folder := tmp_path / "run #1").mkdir()
    shutil.copy(first, folder / "other.mcap")
    with pytest.raises(InputError, match="is not a file"):
        traces.load(folder)
    (folder / "other.mcap").rename(folder / "run #1_0.mcap")
    assert traces.load(folder).cut_off
    assert find_files("*", tmp_path) == [tmp_path / "made", folder]


def test_a_type_that_the_bag_does_not_define(tmp_path):
    file = storage_of(write_bag(tmp_path / "run", "db3", drive())).rename(tmp_path / "run #1?.db3")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("DELETE FROM message_definitions")
    with pytest.raises(InputError, match="does not define its type, rig/msg/Drive"):
        check("always(car.drive.raw > 0)", file)


def test_a_bag_merges_with_a_table_by_absolute_time(tmp_path):
    (table := tmp_path / "rig.csv").write_text("time,load\n1700000000,0\n1700000002.0,5\n1700000002.99,5\n")
    bag = write_bag(tmp_path / "run", "mcap", drive())
    assert check("always(drive.brake <-> load > 0)", [bag, table]).verdict == "pass"
