"""Filling the holes of a template."""

import numpy as np
import pytest

import stlsmith

TIME = np.arange(400) / 100


def braking(delay, top=100.0, start=0.5):
    """The light follows the brake by `delay` seconds."""
    brake = (start <= TIME) & (start + 1.5 > TIME)
    light = (start + delay - 1e-9 <= TIME) & (start + 1.5 > TIME)
    return {"time": TIME, "brake": brake, "light": light, "speed [km/h]": top * np.sin(TIME * np.pi / 4) ** 2}


def verdicts(learned, runs):
    return {stlsmith.check(learned.formula, run).verdict for run in runs}


def test_good_runs_give_the_tightest_deadline_with_its_margin():
    runs = [braking(delay) for delay in (0.05, 0.17, 0.12)]
    learned = stlsmith.learn(runs, template="always(rise(brake) -> eventually[0:?](light))")
    assert learned.formula == "always(rise(brake) -> eventually[0:0.17](light))"
    assert learned.notes == ("The hole: 170 ms holds on all 3 runs, with a margin of 0 s: good[1] needs 170 ms.",)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("always(speed <= ?)", "always(speed <= 120)"),
        ("always(not (speed > ?))", "always(not (speed > 120))"),
        ("eventually(speed >= ?)", "eventually(speed >= 80)"),
        ("always(speed >= ? and speed <= ?)", "always(speed >= 0 and speed <= 120)"),
        ("always(speed - ? <= 100)", "always(speed - 17 <= 100)"),
        ("always(speed <= ? * 10)", "always(speed <= 12 * 10)"),
        ("always(count(rise(brake)) <= ?)", "always(count(rise(brake)) <= 1)"),
        ("always(abs(rate(speed)) <= ?)", "always(abs(rate(speed)) <= 95)"),
        ("always(rise(brake) -> eventually[0:? ms](light))", "always(rise(brake) -> eventually[0:170ms](light))"),
        ("always(rise(brake) -> eventually[10ms:?](light))", "always(rise(brake) -> eventually[10ms:170ms](light))"),
        ("always(rise(light) -> once[0:?](rise(brake)))", "always(rise(light) -> once[0:0.17](rise(brake)))"),
        ("always(rise(brake) -> always[0:?](brake))", "always(rise(brake) -> always[0:1.45](brake))"),
        ("always(rise(brake) -> eventually[0:?](??))", "always(rise(brake) -> eventually[0:0.17](light))"),
    ],
)
def test_every_kind_of_hole_is_tightened_the_right_way(template, expected):
    runs = [braking(0.05, 83), braking(0.17, 117), braking(0.12, 100)]
    learned = stlsmith.learn(runs, template=template, signals=["light"] if "??" in template else None)
    assert learned.formula == expected
    assert verdicts(learned, runs) == {"pass"}


def test_a_loss_lets_outliers_go():
    runs = [braking(0.1, top) for top in (*range(80, 99), 300)]
    learned = stlsmith.learn(runs, template="always(speed <= ?)", max_loss=0.05)
    assert (learned.formula, learned.misclassified) == ("always(speed <= 100)", ("good[19]",))


def test_two_holes_that_pull_against_each_other_give_a_trade_off():
    runs = [{"time": TIME, "go": TIME > 0.1, "error": 10 * np.exp(-TIME * rate)} for rate in (2, 3)]
    learned = stlsmith.learn(runs, template="always(rise(go) -> eventually[0:?](error <= ?))")
    pairs = sorted([float(fill.text) for fill in each.fills] for each in learned.alternatives)
    assert len(pairs) >= 4 and "pull against" in learned.notes[-1]
    for deadline, band in pairs:
        assert 0.99 <= band / (10 * np.exp(-2 * (deadline + 0.11))) <= 1.35


def test_a_run_that_no_number_can_mend_is_named():
    never = braking(0.1) | {"light": np.zeros(400)}
    learned = stlsmith.learn([braking(0.1), never], template="eventually(light) and always(speed <= ?)")
    assert (learned.misclassified, learned.is_within_loss) == (("good[1]",), False)


def test_a_deadline_that_only_the_end_of_a_log_sets_is_called_so():
    run = {"time": TIME, "ask": np.isin(np.arange(400), (10, 200)), "answer": np.arange(400) == 20}
    learned = stlsmith.learn([run], template="always(ask -> eventually[0:?](answer))")
    assert "the response still missing" in learned.notes[0]


def test_uneven_logs_are_measured_at_their_own_resolution():
    time = np.sort(np.append(np.random.default_rng(0).uniform(0, 5000, 20_000), [2500, 2500.0123]))
    run = {"time": time, "ask": time >= 2500, "answer": time >= 2500.0123}
    learned = stlsmith.learn([run], template="always(rise(ask) -> eventually[0:?](answer))")
    assert 0.0123 <= float(learned.fills[0].text) <= 0.0130


def test_both_classes_give_numbers_in_the_middle_of_the_gap_despite_a_wrong_label():
    good = [braking(delay, top) for delay, top in [(0.1, 90), (0.2, 100), (0.15, 110), (0.12, 95), (0.9, 200)]]
    bad = [braking(delay, top) for delay, top in [(0.4, 90), (0.5, 100), (0.1, 130), (0.2, 150)]]
    learned = stlsmith.learn(good, bad, template="always(rise(brake) -> eventually[0:?](light)) and always(speed < ?)")
    assert [fill.text for fill in learned.fills] == ["0.3", "120"]
    assert learned.misclassified == ("good[4]",)


@pytest.mark.parametrize("seed", range(4))
def test_the_weighted_loss_is_the_least_that_trying_every_pair_finds(seed):
    random = np.random.default_rng(seed)
    values, weights = random.integers(0, 9, (16, 6)), random.integers(1, 5, 16)
    runs = [{"x": row + 0.5} for row in values]
    learned = stlsmith.learn(runs[:8], runs[8:], template="eventually[0:?](x >= ?)", weights=weights)
    errors = [
        weights[(values[:, : last + 1].max(axis=1) >= level) != (np.arange(16) < 8)].sum()
        for last in range(6)
        for level in range(10)
    ]
    assert learned.weighted_loss == pytest.approx(min(errors) / weights.sum())


@pytest.mark.parametrize("planted", ["p", "p and not q", "q or x >= 1"])
def test_a_condition_is_the_smallest_that_separates(planted):
    random = np.random.default_rng(1)
    runs = [
        {"p": random.random(3) < 0.5, "q": random.random(3) < 0.4, "alarm": random.random(3) < 0.5}
        | {"x": random.choice([0.1, 0.4, 0.7, 1.1], 3)}
        for _ in range(60)
    ]
    formula = f"always({planted} -> alarm)"
    sides = [[run for run in runs if (stlsmith.check(formula, run).verdict == "fail") == bad] for bad in (False, True)]
    learned = stlsmith.learn(*sides, template="always(?? -> alarm)", max_loss=0)
    assert (learned.formula, learned.loss) == (formula, 0)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("always(speed < 3)", "no hole"),
        ("always(sped < ?)", "sped"),
        ("always(? -> brake)", r"Write \?\?"),
        ("always(speed < ? and false)", "No way to fill"),
        ("always(brake and not brake -> speed < ?)", "No way to fill"),
    ],
)
def test_a_template_that_cannot_be_filled_says_why(template, message):
    with pytest.raises(stlsmith.InputError, match=message):
        stlsmith.learn([braking(0.1)], template=template)
