"""A fault of the machine gives no traceback, no status 1, no old green report and no stray process."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from stlsmith import jit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full, signals and named pipes")

STLSMITH = [sys.executable, "-m", "stlsmith"]
GREEN = '<testsuites errors="0" failures="0"/>'
# The workers never answer, so that they are still there when the fault comes.
WITH_BUSY_WORKERS = """
import pathlib, os, time
from stlsmith import cli
from stlsmith.checking import executors

def never(tasks):
    pathlib.Path(f"{os.getpid()}.busy").touch()
    time.sleep(100)

executors._cores, executors._CHECKS_WORTH_PROCESSES, executors._answer_all = lambda: 2, 0, never
if __name__ == "__main__":
    cli.main()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.req").write_text("R-1:\n  stl: always(x < 5)\n")
    Path("r.xml").write_text(GREEN)
    for name in ("1.csv", "2.csv"):
        Path(name).write_text("time,x\n0,9\n")


def junit_count(kind):
    return int(ElementTree.parse("r.xml").getroot().get(kind))


@pytest.mark.parametrize("arguments", [["check", "a.req", "1.csv"], ["format", "a.req", "--stdout"], ["--version"]])
def test_a_full_disk(arguments):
    with open("/dev/full", "w") as full:
        finished = subprocess.run([*STLSMITH, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (finished.returncode, finished.stderr) == (2, "error: Could not finish: No space left on device.\n")


def test_a_closed_pipe_still_leaves_the_report():
    reading, writing = os.pipe()
    os.close(reading)
    command = [*STLSMITH, "check", "a.req", "1.csv", "--junit", "r.xml"]
    finished = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (finished.returncode, finished.stderr, junit_count("failures")) == (2, b"", 1)


def test_a_report_that_cannot_be_written_is_not_left_green():
    limited = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *STLSMITH, "check", "a.req", "--junit", "r.xml", "--json"]
    finished = subprocess.run(limited, capture_output=True)
    assert (finished.returncode, Path("r.xml").exists()) == (2, False)
    assert json.loads(finished.stdout)["errors"] == ["Cannot write r.xml: File too large."]


@pytest.mark.parametrize(
    ("victim", "how", "status", "message"),
    [
        ("worker", signal.SIGKILL, 2, "error: A worker process was killed"),
        ("parent", signal.SIGTERM, 2, "error: Stopped by SIGTERM"),
        ("parent", signal.SIGKILL, -signal.SIGKILL, ""),
    ],
)
def test_workers_end_with_the_command(victim, how, status, message):
    Path("busy.py").write_text(WITH_BUSY_WORKERS)
    command = [sys.executable, "busy.py", "check", "a.req", "?.csv", "--junit", "r.xml"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as parent:
        while len(busy := list(Path().glob("*.busy"))) < 2:
            assert parent.poll() is None
            time.sleep(0.05)
        workers = [psutil.Process(int(path.stem)) for path in busy]
        (workers[0] if victim == "worker" else parent).send_signal(how)
        messages = parent.communicate(timeout=30)[1]  # ends once no worker holds the pipe
    assert (parent.returncode, junit_count("errors")) == (status, 1)
    assert not message or messages.startswith(message) and messages.count("\n") == 1


def doubled(number):
    return 2 * number


@pytest.fixture
def cache(tmp_path, monkeypatch):
    from numba import config

    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def cache_hits():
    function = jit.compiled("int64(int64)")(doubled)
    assert function(4) == 8
    return function.stats.cache_hits.total()


@pytest.mark.parametrize(("suffix", "left"), [("nbi", b""), ("nbi", b"\0" * 99), ("nbc", b"\x80\x04junk")])
def test_a_damaged_cache_is_rebuilt(cache, suffix, left):
    assert [cache_hits(), cache_hits()] == [0, 1]
    next(cache.rglob(f"*.{suffix}")).write_bytes(left)
    assert [cache_hits(), cache_hits()] == [0, 1]


def test_a_cache_that_fills_the_disk_keeps_no_index(cache, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile._save_data", full)
    assert cache_hits() == 0
    assert not list(cache.rglob("*.nbi"))


def countdown(number):
    return countdown(number - 1) if number else 7


def test_a_compiled_function_may_call_itself(cache, monkeypatch):
    function = countdown
    monkeypatch.delitem(globals(), "countdown")  # as while its decorator runs
    assert jit.compiled("int64(int64)")(function)(3) == 7


def test_no_folder_for_a_cache(cache, monkeypatch):
    def read_only(_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", read_only)
    assert [cache_hits(), cache_hits()] == [0, 0]
