"""`stlsmith check --cluster`, on a Dask cluster of two processes that the tests start on this machine."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster

from stlsmith.checking import cluster as on_workers
from tests.support.paths import ENVIRONMENT

SPEC = 'trace "logs/*.csv"\nR1: Low.\n  stl: always(x < 30)\nR2: Known.\n  stl: always(y < 30)\n'


@pytest.fixture(scope="module")
def client():
    settings = {"distributed.scheduler.allowed-failures": 1}
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}
    with (
        dask.config.set(settings),
        LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def fleet(tmp_path, command):
    """Checks 40 logs, of which one is unreadable and one lacks a column."""
    (tmp_path / "logs").mkdir()
    for number in range(40):
        (tmp_path / f"logs/{number:02}.csv").write_text(f"time,x,y\n0,1,1\n1,{number},2\n")
    (tmp_path / "logs/07.csv").write_text("time,x,y\n1,1,1\n0,1,1\n")
    (tmp_path / "logs/08.csv").write_text("time,x\n0,1\n1,1\n")
    (tmp_path / "fleet.req").write_text(SPEC)
    return lambda *options: command("check", "fleet.req", "--json", *options)


@pytest.fixture
def dying(client, monkeypatch, tmp_path):
    """Makes a worker's process end when it comes to log 21, once or every time."""
    mark = tmp_path / "died"

    def arrange(only_once):
        def answer(batch, *arguments):
            if any(task.source.paths[0].stem == "21" for task in batch) and not (only_once and mark.exists()):
                mark.touch()
                os._exit(1)
            from stlsmith.checking.cluster import _answer_on_worker

            return _answer_on_worker(batch, *arguments)

        monkeypatch.setattr(on_workers, "_answer_on_worker", answer)
        return mark

    return arrange


def test_results_equal_the_local_ones_and_a_bad_log_costs_only_its_own(client, fleet):
    assert Path.cwd() not in client.run(Path.cwd).values()
    found = fleet("--cluster", client.scheduler.address)
    assert found == fleet()
    errors = [(each["id"], each["trace"]) for each in json.loads(found[1])["results"] if each["verdict"] == "error"]
    assert sorted(errors) == [("R1", "logs/07.csv"), ("R2", "logs/07.csv"), ("R2", "logs/08.csv")]
    Path("logs/01.csv").write_text("time,x,y\n0,1,1\n1,99,2\n")
    assert fleet("--cluster", client.scheduler.address) == fleet() != found


def test_a_worker_that_is_killed_midway_changes_nothing(client, fleet, dying):
    mark = dying(only_once=True)
    assert fleet("--cluster", client.scheduler.address) == fleet()
    assert mark.exists()


def test_a_log_that_kills_every_worker_costs_only_its_own_results(client, fleet, dying):
    dying(only_once=False)
    there, here = (
        json.loads(fleet(*options)[1])["results"] for options in (["--cluster", client.scheduler.address], [])
    )
    changed = [(each["trace"], each["verdict"]) for each in there if each not in here]
    assert changed == [("logs/21.csv", "error")] * 2 and len(there) == len(here)


def test_workers_of_another_release_are_refused(client, fleet, monkeypatch):
    monkeypatch.setattr(on_workers, "_release", lambda: "0.0.1")
    status, _, message = fleet("--cluster", client.scheduler.address)
    assert status == 2 and "this is 0.0.1" in message


def test_an_address_without_a_scheduler_is_a_fault_of_the_machine(fleet):
    with socket.socket() as taken, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        taken.bind(("127.0.0.1", 0))
        status, _, message = fleet("--cluster", f"127.0.0.1:{taken.getsockname()[1]}")
    assert status == 2 and message.startswith("error: No Dask scheduler answers at 127.0.0.1")
    assert "needs the address" in fleet("--cluster", "")[2]


def test_without_the_option_dask_is_not_imported(fleet, monkeypatch):
    command = [sys.executable, "-X", "importtime", "-m", "stlsmith", "check", "fleet.req"]
    imported = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True).stderr.split()
    assert "polars" in imported and not {"dask", "distributed", "asammdf", "cantools"} & set(imported)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in fleet("--cluster", "127.0.0.1:0")[2]
