"""What good runs alone give."""

import numpy as np
import pytest

import stlsmith
from stlsmith.traces import load
from tests.support.plants import Plant, share_that_passes


@pytest.fixture(scope="module")
def plant():
    return Plant(50)


@pytest.fixture(scope="module")
def mined(plant):
    return stlsmith.learn([plant.run() for _ in range(20)], timeout=300)


def test_most_planted_rules_are_among_the_first_twenty_and_fresh_runs_pass(plant, mined):
    assert plant.stated_in(mined.alternatives[:20]) >= 7
    assert share_that_passes(mined.alternatives, [load(plant.run()) for _ in range(20)]) >= 0.9
    assert all(each.held_out >= 0.95 for each in mined.alternatives)


def test_every_signal_is_in_a_rule_or_in_a_note(plant, mined):
    formulas, notes = " ".join(each.formula for each in mined.alternatives), " ".join(mined.notes)
    for name, reason in [("boot_us", "a clock"), ("frame", "a counter"), ("version", "constant")]:
        assert name not in formulas and f"Left out as {reason}: {name}." in notes
    assert all(name in formulas + notes for name in plant.run() if name != "time")


def test_the_score_shows_a_limit_that_rests_on_one_run():
    runs = [{"x": np.array([1.0, 3, top, 2])} for top in (5, 5.1, 5.2, 5.05, 50)]
    assert stlsmith.learn(runs).held_out == 0.8


def test_slow_clocks_and_signals_that_only_drift_give_no_relation():
    time = np.arange(200) / 10
    run = {"time": time, "gps.fix_time": time // 7 * 7e6, "warmth": 20 + time**2, "charge": 90 - 2 * time**2}
    learned = stlsmith.learn(run)
    assert "Left out as a clock: gps.fix_time." in learned.notes
    assert not any("warmth" in each.formula and "charge" in each.formula for each in learned.alternatives)


def test_a_signal_that_starts_late_gets_its_range():
    run = {"time": [0, 1, 2, 3], "a": [1.5, 2.5, 3.5, 2], "b": [np.nan, 7, 8, 9]}
    [late] = [each.formula for each in stlsmith.learn(run).alternatives if "b >=" in each.formula]
    assert stlsmith.check(late, run)


def test_a_relation_between_dimensions_carries_its_unit():
    random = np.random.default_rng(0)
    currents = random.uniform(0, 50, (6, 200))
    runs = [{"current [A]": each, "force [N]": 4 * each + random.uniform(-1, 1, 200)} for each in currents]
    formula = stlsmith.learn(runs).formula
    assert "force - 4 [N/A] * current" in formula and stlsmith.check(formula, runs[0])
