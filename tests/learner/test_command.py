"""`stlsmith learn`, as a process."""

import json

import numpy as np
import pytest

from stlsmith import parse
from tests.commands import command
from tests.support.planting import Planted, error_rate, wandering_signals, write_labelled_csv


def test_maxsat_recovers_a_threshold_and_window_and_check_agrees_on_the_loss(tmp_path):
    def draw(random, count):
        return wandering_signals(random, count, 30, "ab")

    source = Planted(parse("always[1:2](a < 0.7)"), draw, np.random.default_rng(0))
    runs = source.traces(200, noise=0.05)
    path = write_labelled_csv(tmp_path / "runs.csv", runs)
    finished = command("learn", path, "--engine", "maxsat", "--max-loss", 0.05, "--timeout", 300, "--json")
    learned = json.loads(finished.stdout)
    assert (finished.returncode, learned["size"], learned["minimal"]) == (0, 2, True)
    assert error_rate(parse(learned["formula"]), source.traces(1000)) <= 0.03

    (tmp_path / "learned.req").write_text(f"R-1: Learned.\n  stl: {learned['formula']}\n")
    results = json.loads(command("check", tmp_path / "learned.req", path, "--json").stdout)["results"]
    wrong = [r["trace"] for r, t in zip(results, runs, strict=True) if (r["verdict"] == "pass") != (t.label == "good")]
    assert (learned["misclassified"], learned["loss"]) == (wrong, len(wrong) / 200)


def test_a_missed_loss_exits_with_3_and_still_answers(tmp_path):
    (tmp_path / "twins.trace").write_text("1;1\n1;0\n---\n1;0\n0;0\n")
    finished = command("learn", tmp_path / "twins.trace", "--max-loss", 0, "--tree")
    assert finished.returncode == 3
    assert "loss 0.25" in finished.stdout and "  yes: good" in finished.stdout and "identical" in finished.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the traces"),
        (["--good", "a.csv", "--bad", "none/*.csv"], "No file matches"),
        (["--good", "a.csv", "b.csv", "--bad", "c.csv"], "put globs in quotes"),
        (["--good", "*.csv", "--bad", "a.csv"], "both good and bad"),
        (["lasso.trace"], "lasso"),
    ],
)
def test_unusable_input_exits_with_2(tmp_path, arguments, message):
    (tmp_path / "a.csv").write_text("time,x\n0,1\n")
    (tmp_path / "lasso.trace").write_text("1;0::0\n---\n0;0::1\n")
    finished = command("learn", *arguments, cwd=tmp_path)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert message in finished.stderr and "Traceback" not in finished.stderr
