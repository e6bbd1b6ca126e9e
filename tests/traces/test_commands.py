"""Recorded logs on the command line: listing, checking, learning, and files that cannot be read."""

import csv
import gzip
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from stlsmith import InputError, traces
from stlsmith.editor.evidence.verdict_lenses import find_verdicts
from stlsmith.traces.formats.ulog.ulog_file import ULogFile
from stlsmith.traces.sources import Source, read_signals
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import Workspace
from tests.support.paths import ENVIRONMENT, SHARED
from tests.support.recordings import topic_rows, ulog_bytes, write_bag, write_mat_73, write_modelica

STAMPS = np.arange(200) * 10_000 + 10**6


def flight(name, top):
    rows = topic_rows(STAMPS, vx=np.linspace(0, top, 200), armed=STAMPS > 1_500_000)
    Path(name).write_bytes(ulog_bytes([("position", 0, rows), ("wind", 0, topic_rows(STAMPS[::7], vx=np.ones(29)))]))
    return name


def test_signals_as_a_table_as_json_and_as_declarations(command):
    Path("a.csv").write_text("time,v [km/h],on,mode,q[0]\n0,1.5,true,OFF,1\n1,,false,RUN,2\n2,3,true,RUN,NaN\n")
    listed = json.loads(command("signals", "a.csv", "--json")[1])["signals"]
    assert [[each[key] for key in ("name", "type", "unit", "samples", "min", "max")] for each in listed] == [
        ["v", "real", "km/h", 2, 1.5, 3],
        ["on", "bool", None, 3, 0, 1],
        ["mode", "enum", None, 3, None, None],
        ["q[0]", "real", None, 3, 1, 2],
    ]
    declared = "signal v: real [km/h]\nsignal on: bool\nsignal mode: {OFF, RUN}\nsignal `q[0]`: real\n"
    assert command("signals", "a.csv", "--declare") == (0, declared, "")
    assert command("signals", flight("a.ulg", 9), "VX", "pos")[1].splitlines() == [
        "Signal       Type  Unit  Samples  Values",
        "position.vx  real        200      0 to 9",
    ]


def test_numbers_with_a_bad_cell_are_not_declared_as_modes(command):
    Path("a.csv").write_text("time,x,n,gear\n0,1.5,1,N\n1,ERR,n/a,1\n2,2,2,2\n")
    assert command("signals", "a.csv", "--declare")[1] == "signal x: real\nsignal n: real\nsignal gear: {N, 1, 2}\n"
    assert "row 3, column 'x': cannot use 'ERR'" in command("signals", "a.csv")[1]


def test_one_requirement_on_logs_that_name_its_signal_differently(command):
    Path("b.csv").write_text("time,v_ego [m/s],x.armed\n0,1,1\n1,4,1\n")
    Path("a.req").write_text(
        'signal speed: real [m/s] from position.vx, v_ego "ground speed"\n'
        f'trace "{flight("a.ulg", 9)}"\ntrace "b.csv"\nR1:\n  stl: always(armed -> speed <= 18 [km/h])\n'
    )
    status, output, _ = command("check", "a.req", "--json", "--html", "a.html")
    verdicts = {each["trace"]: each["verdict"] for each in json.loads(output)["results"]}
    assert (status, verdicts) == (1, {"a.ulg": "fail", "b.csv": "pass"})
    assert "<svg" in Path("a.html").read_text()


def test_an_ending_that_is_not_unique_is_an_error(command):
    Path("a.req").write_text(f'trace "{flight("a.ulg", 9)}"\nR1:\n  stl: always(vx < 99)\n')
    status, output, messages = command("check", "a.req")
    assert status == 1 and "'position.vx' or 'wind.vx'" in output + messages


def test_learning_from_flights(command):
    status, output, _ = command("learn", "--good", flight("a.ulg", 3), "--bad", flight("b.ulg", 9), "--json")
    assert status == 0 and "position.vx" in json.loads(output)["formula"]


def test_merged_logs_have_short_names():
    paths = tuple(Path("logs", "run 1", f"{name}.csv") for name in "abcde")
    assert [Source(paths[:count]).name for count in (2, 5)] == ["logs/run 1/a.csv + b.csv", "logs/run 1/a.csv + 4 more"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ulg", b"time,x\n0,1\n", "is not a PX4 ULog file, but text"),
        ("a.ulg", b"\0\1\2\3" * 9, "cannot be read as a PX4 ULog file"),
        ("a.mcap", b"", "is empty"),
        ("a.bag", gzip.compress(b"#ROSBAG"), "but a compressed file"),
        ("a.db3", b"\0\1\2\3" * 9, "is not a ROS bag"),
        ("a.mat", b"\x07\0\xff\3" * 99, "is not a MATLAB file"),
        ("a.csv", b"%PDF-1.7\n", "but a PDF document"),
        ("a.xlsx", b"version https://git-lfs.github.com/spec/v1\n", "but a Git LFS pointer"),
    ],
)
def test_a_file_of_another_kind_is_named(command, name, content, message):
    Path(name).write_bytes(content)
    status, _, messages = command("signals", name)
    assert status == 2 and message in messages


def test_content_outranks_the_suffix(command):
    assert len(traces.load(flight("a.mat", 1)).columns) == 3
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("a.mat")
    assert "is a zip archive" in command("signals", "a.zip")[2]


@pytest.mark.parametrize("kind", ["ulg", "bag", "db3", "mcap", "5", "7.3", "modelica"])
def test_a_file_cut_anywhere_is_read_or_refused(command, kind):
    time = np.arange(50.0)
    if kind == "ulg":
        path = Path(flight("a.ulg", 1))
    elif kind == "5":
        savemat(path := Path("a.mat"), {"t": time, "x": time})
    elif kind == "7.3":
        path = write_mat_73(Path("a.mat"), {"t": time, "x": time})
    elif kind == "modelica":
        path = write_modelica(Path("a.mat"), {"Time": (0, 1, "t"), "x": (2, 2, "x")}, [0], np.c_[time, time])
    else:
        path = write_bag(Path("a"), kind, (("/a", row, (1.0, True, "A", time[:2])) for row in range(50)))
        path = next(path.glob(f"*.{kind}"), path)
    content = path.read_bytes()
    for length in {*range(1, 90, 7), *range(1, len(content), len(content) // 25 | 1)}:
        (cut := Path(f"{length}{path.suffix}")).write_bytes(content[:length])
        try:
            run = traces.load(cut)
        except InputError as failure:
            assert cut.name in str(failure)
        else:
            assert run.cut_off or kind in ("ulg", "5")  # which may end between two messages or variables


def test_without_the_extra_the_install_command_is_named(command):
    Path("a.req").write_text(f'trace "{flight("a.ulg", 9)}"\nR1:\n  stl: always(position.vx < 99)\n')
    program = "import sys; sys.modules['pyulog'] = None; from stlsmith.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "check", "a.req"], capture_output=True, text=True, env=ENVIRONMENT
    )
    assert done.returncode == 2 and 'pip install ".[logs]"' in done.stdout + done.stderr


@pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")
def test_real_logs_give_the_facts_in_their_index(command):
    folder = SHARED / "data" / "logs"
    with (folder / "index.csv").open() as index:
        entries = [entry for entry in csv.DictReader(index) if entry["read_with"] in ("pyulog", "rosbags", "scipy")]
    assert len(entries) == 6
    for entry in entries:
        path = folder / entry["file"]
        listed = {each["name"]: each for each in json.loads(command("signals", path, "--json")[1])["signals"]}
        topic, rows, end, field, value = re.search(
            r"(?:/?([\w/]+) )?(\d+) rows(?:,| to t=\S+) (min|max) (\S+) ([-\d.]+)", entry["facts"]
        ).groups()
        found = listed[f"{topic.replace('/', '.')}.{field}" if topic else field]
        assert (found["samples"], found[end]) == (int(rows), pytest.approx(float(value), rel=1e-5))
        if count := re.search(r"(\d+) names", entry["facts"]):
            assert len(read_signals(path)) + 1 == int(count[1])
        if count := re.search(r"(\d+) topics", entry["facts"]):
            assert len({name.partition(".")[0] for name in listed}) == int(count[1])


def test_the_editor_reads_a_flight_once_for_all_its_requirements(command, tmp_path, monkeypatch):
    passes, read = [], ULogFile.read
    monkeypatch.setattr(ULogFile, "read", lambda log, names: passes.append(names) or read(log, names))
    text = f'trace "{flight("a.ulg", 9)}"\nR1:\n  stl: always(position.vx < 5)\nR2:\n  stl: eventually(armed)\n'
    workspace = Workspace()
    for edited in (text, text.replace("5", "10")):
        found = find_verdicts(workspace.open(edited, tmp_path / "a.req"), Job())
        verdicts = [title.split()[1] for title, _ in found.lenses.values()]
        assert verdicts == ["fail" if edited is text else "pass", "pass"]
    assert [names for names in passes if names] == [["position.armed", "position.vx"]]
