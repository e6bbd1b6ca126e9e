"""Runs Scarlet (`scarlet-ltl` on PyPI) on one sample. Results are kept under runs/, since each can take 30 s."""

import csv
import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.planting import write_trace_file
from stlsmith.traces.trace import Trace

KEPT = Path(__file__).resolve().parents[2] / "runs" / "scarlet"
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


def run_scarlet(python: str | None, name: str, traces: list[Trace], loss: float, limit: float) -> Outcome | None:
    """The kept result, else a new one if there is a Python with Scarlet in it."""
    kept = KEPT / f"{name}.json"
    if not kept.exists() and python:
        with tempfile.TemporaryDirectory() as folder:
            sample, results = write_trace_file(Path(folder) / "sample.trace", traces), Path(folder) / "results.csv"
            subprocess.run(
                [python, "-c", _DRIVER, sample, results, str(loss), str(limit)], check=True, capture_output=True
            )
            rows = [row for row in csv.reader(results.read_text().splitlines()[1:]) if row]
        outcome = Outcome(None, limit, limit)
        if rows:
            first = next(row for row in rows if row[2] == rows[-1][2])
            outcome = Outcome(int(first[1]), float(first[0]), float(rows[-1][0]) if len(rows[-1]) > 3 else limit)
        KEPT.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(outcome))
    return Outcome(*json.loads(kept.read_text())) if kept.exists() else None
