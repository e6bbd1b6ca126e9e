"""Checking 20 requirements on many short CSV logs, beside only reading them with Polars."""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.support.processes import cost_of
from benchmarks.support.timing import print_table
from tests.support.paths import STLSMITH

ROWS, SIGNALS, REQUIREMENTS = 1000, 5, 20
READ_ALL = "import pathlib, sys, polars\nfor log in pathlib.Path(sys.argv[1]).glob('*.csv'): polars.read_csv(log)"
HEADERS = ["Logs", "Polars (s)", "stlsmith check (s)", "Ratio", "Ratio by the clock", "Polars (MB)", "stlsmith (MB)"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fleet", description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[400, 4000], metavar="LOGS")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_table(HEADERS, [_measure(logs, options.repeats) for logs in options.sizes])


def _measure(logs: int, repeats: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        spec = write_fleet(Path(folder), logs)
        pairs = [
            (cost_of(sys.executable, "-c", READ_ALL, folder), cost_of(STLSMITH, "check", spec, status=1))
            for _ in range(repeats)
        ]
    theirs, ours = map(min, zip(*pairs, strict=True))
    ratios = ours.cpu / theirs.cpu, ours.wall / theirs.wall
    return [logs, theirs.cpu, ours.cpu, *ratios, theirs.megabytes, ours.megabytes]


def write_fleet(folder: Path, logs: int) -> Path:
    """Logs that all differ, and the file of their requirements. Half are limits and half responses; one fails."""
    chance = random.Random(0)  # not numpy, since a child's peak memory starts at its parent's
    readings = [",".join(f"{chance.random():.4f}" for _ in range(SIGNALS)) for _ in range(10 * ROWS)]
    header = ",".join(["time", *(f"x{index}" for index in range(SIGNALS))])
    for log in range(logs):
        rows = (f"{row / 100},{cells}\n" for row, cells in enumerate(chance.choices(readings, k=ROWS)))
        (folder / f"{log}.csv").write_text(f"{header}\n{''.join(rows)}")
    spec = folder / "fleet.req"
    spec.write_text('trace "*.csv"\n' + "".join(f"R{n}:\n  stl: {_formula(n)}\n" for n in range(REQUIREMENTS)))
    return spec


def _formula(number: int) -> str:
    own, other = f"x{number % SIGNALS}", f"x{(number + 1) % SIGNALS}"
    if number % 2:
        return f"always({own} < {0.999 if number == 1 else 2 + number})"
    return f"always({own} > 0.9 -> eventually[0,1s] {other} < 0.{50 + number})"


if __name__ == "__main__":
    main()
