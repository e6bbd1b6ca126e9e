"""Checking three signals of a large log, beside reading the same three with the format's own library."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.support.processes import cost_of
from benchmarks.support.timing import print_table
from tests.support.paths import STLSMITH
from tests.support.recordings import topic_rows, ulog_bytes, write_bag, write_mat_73, write_modelica

MEGABYTES = 200
TOPICS, VARIABLES = 20, 50


class Case(NamedTuple):
    write: Callable[[Path], Path]  # given a path without a suffix
    signals: str
    library: str  # a program that reads those signals from `path`


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.logs", description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=", ".join(CASES))
    parser.add_argument("--folder", type=Path, help="keep the logs here, and use those that are there")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [_measure(name, options.folder or Path(scratch), options.repeats) for name in options.formats or CASES]
    print_table(["Format", "MB", "Library (s)", "stlsmith check (s)", "Ratio", "Library (MB)", "stlsmith (MB)"], rows)


def _measure(name: str, folder: Path, repeats: int) -> list[object]:
    case, folder = CASES[name], folder / name
    if not folder.exists():  # in another process, since a child's peak memory starts at its parent's
        folder.mkdir(parents=True)
        cost_of(
            sys.executable, "-c", f"from benchmarks.logs import *; CASES[{name!r}].write(Path({str(folder)!r}, 'log'))"
        )
    log, spec = next(folder.glob("log*")), folder / "limits.req"
    spec.write_text("".join(f"R{n}:\n  stl: always({own} < 1e9)\n" for n, own in enumerate(case.signals.split())))
    library = sys.executable, "-c", f"from pathlib import Path; import numpy as np; path = {str(log)!r}\n{case.library}"
    theirs, ours = map(
        min, zip(*((cost_of(*library), cost_of(STLSMITH, "check", spec, log)) for _ in range(repeats)), strict=True)
    )
    size = sum(file.stat().st_size for file in (log.iterdir() if log.is_dir() else [log]))
    return [name, size / 1e6, theirs.cpu, ours.cpu, ours.cpu / theirs.cpu, theirs.megabytes, ours.megabytes]


def _noise(*shape: int) -> np.ndarray:
    return np.random.default_rng(0).random(shape)


def _ulog(path: Path) -> Path:
    rows = MEGABYTES * 10**6 // TOPICS // 77
    fields = {f"x{index}": column for index, column in enumerate(_noise(16, rows).astype("f4"))}
    topics = ((f"topic{n}", 0, topic_rows(np.arange(rows) * 4000 + 10**6 + n, **fields)) for n in range(TOPICS))
    (path := path.with_suffix(".ulg")).write_bytes(ulog_bytes(topics))
    return path


def _bag(kind: str) -> Callable[[Path], Path]:
    def write(path: Path) -> Path:
        wheels, rows = _noise(40), range(MEGABYTES * 10**6 // 400)
        messages = ((f"/topic{row % TOPICS}", 10**18 + row * 500_000, (row / 7, True, "GO", wheels)) for row in rows)
        return write_bag(path, kind, messages)

    return write


def _variables() -> dict[str, np.ndarray]:
    rows = MEGABYTES * 10**6 // 8 // VARIABLES
    return {"time": np.arange(rows) / 1000} | {f"x{n}": own for n, own in enumerate(_noise(VARIABLES - 1, rows))}


def _mat(path: Path) -> Path:
    from scipy.io import savemat

    savemat(path := path.with_suffix(".mat"), _variables(), do_compression=True)  # as MATLAB does
    return path


def _modelica(path: Path) -> Path:
    variables = _variables()
    places = {name: (2 if column > 1 else 0, column, "[m]") for column, name in enumerate(variables, 1)}
    return write_modelica(path.with_suffix(".mat"), places, [0], np.array(list(variables.values())).T)


def _mdf(path: Path) -> Path:
    from asammdf import Signal

    from tests.support.vehicles import write_mdf

    variables = _variables()
    times = variables.pop("time")
    return write_mdf(path, {"all": [Signal(own, times, name=name) for name, own in variables.items()]})


_ROSBAGS = """
from rosbags.highlevel import AnyReader
with AnyReader([Path(path)]) as bag:
    read = {topic: [] for topic in ("/topic1", "/topic2", "/topic3")}
    for own, time, data in bag.messages([own for own in bag.connections if own.topic in read]):
        read[own.topic].append((time, bag.deserialize(data, own.msgtype).speed))
"""
_NAMES = ["time", "x10", "x20", "x30"]
CASES = {
    "ulog": Case(
        _ulog, "topic1.x1 topic2.x1 topic3.x1", "import pyulog; pyulog.ULog(path, ['topic1', 'topic2', 'topic3'])"
    ),
    **{kind: Case(_bag(kind), "topic1.speed topic2.speed topic3.speed", _ROSBAGS) for kind in ("bag", "db3", "mcap")},
    "mat": Case(_mat, "x10 x20 x30", f"import scipy.io; scipy.io.loadmat(path, variable_names={_NAMES})"),
    "mdf": Case(_mdf, "x10 x20 x30", f"import asammdf; asammdf.MDF(path).select({_NAMES[1:]})"),
    "mat73": Case(
        lambda path: write_mat_73(path.with_suffix(".mat"), _variables()),
        "x10 x20 x30",
        f"import h5py; file = h5py.File(path); [file[name][()] for name in {_NAMES}]",
    ),
    "modelica": Case(_modelica, "x10 x20 x30", "import scipy.io; scipy.io.loadmat(path)['data_2'][[0, 11, 21, 31]]"),
}

if __name__ == "__main__":
    main()
