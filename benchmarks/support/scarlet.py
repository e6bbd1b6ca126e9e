"""Runs Scarlet (`scarlet-ltl` on PyPI) on one sample. `make benchmark` gives it an environment of its own."""

import csv
import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from stlsmith.traces.trace import Trace
from tests.support.planting import write_trace_file

PYTHON = (
    Path(__file__).resolve().parents[2] / ".tools/scarlet" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
)
# Scarlet stamps its results with time.time, which is made CPU time here, like its limit.
_DRIVER = """
import os, sys, threading, time
from Scarlet.inferLTL import inferLTL
from Scarlet.sample import Sample
path, results, loss, limit = sys.argv[1:]
started, time.time = time.process_time(), time.process_time
def watch():
    while time.process_time() - started < float(limit):
        time.sleep(0.1)
    os._exit(0)
threading.Thread(target=watch, daemon=True).start()
sample = Sample(positive=[], negative=[])
sample.readFromFile(path)
inferLTL(sample, results, ["F", "G", "X", "&", "|", "!"], thres=float(loss))
"""


class Outcome(NamedTuple):
    size: int | None
    found: float  # CPU seconds to its last formula, or the limit if it had none
    finished: float  # or the limit


def run_scarlet(traces: list[Trace], loss: float, limit: float) -> Outcome | None:
    """None if Scarlet is not installed."""
    if not PYTHON.exists():
        return None
    with tempfile.TemporaryDirectory() as folder:
        sample, results = write_trace_file(Path(folder) / "sample.trace", traces), Path(folder) / "results.csv"
        subprocess.run([PYTHON, "-c", _DRIVER, sample, results, str(loss), str(limit)], check=True, capture_output=True)
        rows = [row for row in csv.reader(results.read_text().splitlines()[1:]) if row]
    if not rows:
        return Outcome(None, limit, limit)
    first = next(row for row in rows if row[2] == rows[-1][2])
    return Outcome(int(first[1]), float(first[0]), float(rows[-1][0]) if len(rows[-1]) > 3 else limit)
