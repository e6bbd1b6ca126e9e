"""`stlsmith.learn`, as a user calls it."""

import sys
import threading
from dataclasses import replace
from itertools import chain, repeat

import numpy as np
import pytest

import stlsmith
from stlsmith import InputError, monitor, parse, traces
from stlsmith.learner.data.round_numbers import round_between
from stlsmith.learner.judge import Judge
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import Branch, Options
from stlsmith.learner.run import learn_from
from tests.support.planting import Planted, coin_flips, error_rate, wandering_signals


def planted(formula, draw, **shape):
    return Planted(parse(formula), lambda random, count: draw(random, count, **shape), np.random.default_rng(0))


def split(runs):
    return [[run for run in runs if run.label == label] for label in ("good", "bad")]


def assert_honest(learned, runs):
    for alternative in learned.alternatives:
        assert alternative.loss == pytest.approx(error_rate(parse(alternative.formula), runs))
        assert len(alternative.misclassified) == round(alternative.loss * len(runs))


@pytest.mark.parametrize("engine", ["auto", "maxsat"])
@pytest.mark.parametrize(
    ("name", "max_loss", "size"),
    [
        ("flie_absence1_20_clean", 0, 3),
        ("flie_universality2_20_noisy", 0.05, 3),
        ("flie_existence1_1000_noisy", 0.05, 2),
    ],
)
def test_public_samples_have_the_papers_minimal_sizes(public_sample, engine, name, max_loss, size):
    learned = stlsmith.learn(public_sample(name), max_loss=max_loss, engine=engine)
    assert (learned.size, learned.minimal) == (size, True)
    assert learned.loss <= max_loss


def test_the_default_pick_leaves_label_noise_alone_and_names_it():
    source = planted("always(p -> eventually(q))", coin_flips)
    runs = source.traces(400, noise=0.05)
    learned = learn_from(runs, Options(), patient(3))
    assert error_rate(learned.node, source.traces(400)) == 0
    flipped = {run.name for run in runs if error_rate(source.formula, [run])}
    assert set(learned.misclassified) == flipped
    assert [other.size for other in learned.alternatives] == sorted({other.size for other in learned.alternatives})
    assert_honest(learned, runs)


def test_a_formula_too_large_to_enumerate_is_found_but_not_called_minimal():
    source = planted("not (s_next(q) or always(eventually(p and q))) or always(r -> s_next(p))", coin_flips)
    runs = source.traces(500)
    learned = learn_from(runs, Options(max_loss=0), patient(3))
    assert (learned.loss, learned.minimal) == (0, False)
    assert_honest(learned, runs)


def patient(seconds):
    """The effort of so many seconds, with no deadline, so that a busy machine gets the same answer."""
    return TimeLimit(seconds, now=lambda: 0)


@pytest.mark.parametrize(
    "formula",
    ["always(a > 1 -> eventually[0:0.6](b > 0))", "(a < 1.2) until[0.5:2] (b > 0.6)"],
    ids=["response", "until"],
)
def test_planted_formulas_come_back_through_label_noise(formula):
    source = planted(formula, wandering_signals, steps=40, signals="ab")
    runs = source.traces(500, noise=0.05)
    learned = learn_from(runs, Options(), patient(30))
    assert error_rate(learned.node, source.traces(500)) <= 0.02
    assert_honest(learned, runs)


def test_the_same_input_gives_the_same_answer():
    runs = planted("eventually[0:1](a > 0 and b > 0)", wandering_signals, steps=15, signals="ab").traces(80, 0.1)
    assert learn_from(runs, Options(), patient(5)) == learn_from(runs, Options(), patient(5))


def test_thresholds_are_round_and_in_the_middle_of_the_margin():
    def run(peak):
        return {"time": [0, 0.5, 1], "speed": [30, peak, 10.0]}

    learned = stlsmith.learn([run(91.3), run(112.7)], [run(127.9), run(151.2)])
    assert learned.formula == "always(speed < 120)"
    assert learned.minimal and "thresholds" in learned.minimal_among


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(112.7, 127.9, 120), (0.101, 0.199, 0.15), (-3, 4, 0), (2, 3, 2.5), (-1e-7, -3e-8, -5e-8)],
)
def test_round_between(low, high, expected):
    assert round_between(low, high) == expected


def test_deadlines_on_uneven_traces_of_differing_lengths_with_modes():
    random = np.random.default_rng(4)

    def run(delay):
        start = random.uniform(1, 6)
        time = np.sort(np.append(random.uniform(0, start + 6, 60), [0, start, start + delay])).round(3)
        mode = np.where(time >= round(start + delay, 3), "STOPPED", "DRIVE")
        return traces.load({"time": time, "brake": time >= round(start, 3), "mode": mode})

    good, bad = ([run(random.uniform(*delays)) for _ in range(30)] for delays in ((0.2, 1.5), (2.5, 4)))
    runs = [replace(trace, label=label) for side, label in ((good, "good"), (bad, "bad")) for trace in side]
    learned = learn_from(runs, Options(), patient(10))
    assert learned.loss == 0 and learned.size <= 5
    assert [monitor.verdict(learned.node, run(delay)) for delay in (1, 3)] == ["pass", "fail"]
    assert_honest(learned, runs)


def test_one_spike_in_a_long_log_is_not_lost():
    def run(seed, spike):
        values = np.random.default_rng(seed).uniform(0, 1, 50_000)
        values[seed * 7001] += spike
        return {"time": np.arange(50_000) / 100, "x": values}

    learned = stlsmith.learn([run(seed, 0) for seed in (1, 2, 3)], [run(seed, 9) for seed in (4, 5, 6)], max_loss=0)
    assert learned.formula == "always(x < 5)"


def test_one_dropout_in_a_long_log_is_not_lost():
    def run(row, value):
        return {"time": np.arange(50_000) / 100, "ok": np.where(np.arange(50_000) == row, value, 1)}

    good, bad = ([run(row, value) for row in (7001, 21_003, 35_005)] for value in (1, 0))
    assert stlsmith.learn(good, bad, max_loss=0).formula == "always(ok)"


def test_a_banned_mode_is_one_comparison():
    good, bad = ([{"m": list(modes)} for modes in side] for side in (["ABA", "BBA", "AAA"], ["ACA", "BBC", "CAB"]))
    learned = stlsmith.learn(good, bad, max_loss=0)
    assert (learned.formula, learned.size, learned.minimal) == ('always(m != "C")', 2, True)


def test_a_run_that_is_only_ever_off_keeps_the_mode_column_in():
    good = [{"mode": ["OFF", "OFF"]}, {"mode": ["OFF", "STANDBY"]}, {"mode": ["ON", "OFF"]}]
    learned = stlsmith.learn(good, [{"mode": ["OFF", "FAULT"]}, {"mode": ["FAULT", "STANDBY"]}], max_loss=0)
    assert (learned.formula, learned.loss) == ('always(mode != "FAULT")', 0)


@pytest.mark.parametrize("count", [3, 100])
def test_stray_text_does_not_turn_numbers_into_modes(tmp_path, count):
    speeds = ["broken", *(f"{step}.5" for step in range(1, count))]
    rows = [f"r{step},{int(step < 2)},0,{speed},1" for step, speed in enumerate(speeds)]
    (tmp_path / "runs.csv").write_text("\n".join(["trace,label,time,speed,p", *rows]))
    learned = stlsmith.learn(tmp_path / "runs.csv", max_loss=0)
    assert "row 2, column 'speed': cannot use 'broken'" in learned.notes[0]
    assert not any("speed" in alternative.formula for alternative in learned.alternatives)


def test_nothing_is_learned_from_a_placeholder():
    with pytest.raises(stlsmith.InputError, match="The column x was left out.*'n/a'"):
        stlsmith.learn([{"x": ["n/a", "50"]}], [{"x": ["50", "n/a"]}])
    learned = stlsmith.learn([{"mode": ["RUN", "#N/A"]}], [{"mode": ["RUN", "RUN"]}, {"mode": ["STOP", "RUN"]}])
    assert not any("N/A" in alternative.formula for alternative in learned.alternatives)


def test_a_gap_is_named_and_a_late_start_is_no_obstacle():
    late = {"time": list(range(20)), "x": [None, *[1.5, 2.5] * 9, 2]}
    assert stlsmith.learn([late]).formula == "always(x >= 1.5 and x <= 2.5)"
    dropout = {"time": [*range(19), 99], "x": [1.5, 2.5] * 10, "y": [7] + [None] * 19}
    assert "The column x has a gap in good[0]" in stlsmith.learn([dropout]).notes[0]


def test_learning_minds_a_doubtful_clock():
    with pytest.raises(stlsmith.InputError, match="Bounds cannot be learned.*most rows share a time"):
        stlsmith.learn([{"time": [0] * 5 + [60] * 5, "x": [1.5, 2.5] * 5}])
    notes = stlsmith.learn([{"Temps": [step / 10 for step in range(20)], "x": [1.5, 2.5] * 10}]).notes
    assert "the column Temps looks like a clock" in notes[0]


def test_a_range_may_reach_the_largest_float():
    assert stlsmith.learn([{"x": [sys.float_info.max, -sys.float_info.max]}]).loss == 0


def test_uneven_weights_can_be_balanced_again_at_each_node_of_a_tree():
    runs = planted("a > 0 or b > 1", wandering_signals, steps=2, signals="ab").traces(500)
    weights = np.random.default_rng(0).uniform(0.1, 9, 500)
    assert learn_from(runs, Options(tree=True, balanced=True), patient(1), weights=weights).loss == 0


def test_a_tree_stops_growing_while_there_is_time_to_check_it(monkeypatch):
    runs = planted("always(p) or (always(q) and eventually(not r))", coin_flips, steps=3).traces(120)
    monkeypatch.setattr(Judge, "seconds_for", lambda *_: 3)
    learned = learn_from(runs, Options(tree=True, min_score=0.7), patient(3))
    assert learned.is_cut_short and (learned.tree.yes, learned.tree.no) == (True, False)


def test_a_limit_that_went_on_reading_is_explained():
    runs = planted("always(p -> eventually(q))", coin_flips).traces(50)
    clock = chain([0], repeat(11))
    learned = learn_from(runs, Options(), TimeLimit(10, now=lambda: next(clock)))
    assert learned.is_cut_short and any("Allow more time" in note for note in learned.notes)


def test_missing_values_count_as_errors():
    good = [{"x": [1, 1.5, 2]}, {"x": [2, 1, 1]}, {"x": [np.nan] * 3}]
    learned = stlsmith.learn(good, [{"x": [1, 9, 1]}, {"x": [2, 1, 8]}])
    assert learned.misclassified == ("good[2]",)


def test_weights_and_balancing_decide_whose_errors_count():
    good, bad = [{"p": [1]}] * 9 + [{"p": [0]}] * 3, [{"p": [0]}]
    assert stlsmith.learn(good, bad, max_loss=0).loss == pytest.approx(1 / 13)
    balanced = stlsmith.learn(good, bad, max_loss=0.2, balanced=True)
    assert (balanced.formula, balanced.loss, balanced.weighted_loss) == ("p", 3 / 13, 1 / 8)
    weighted = stlsmith.learn(good, bad, max_loss=0.2, weights=[1] * 12 + [8])
    assert (weighted.formula, weighted.weighted_loss, weighted.is_within_loss) == ("p", 3 / 20, True)


def test_identical_traces_under_both_labels_are_reported():
    learned = stlsmith.learn([{"p": [1, 1]}, {"p": [1, 0]}], [{"p": [1, 0]}, {"p": [0, 0]}], max_loss=0)
    assert (learned.loss, learned.is_within_loss, learned.is_cut_short) == (0.25, False, False)
    assert "2 traces are identical" in learned.notes[0]


@pytest.mark.parametrize("engine", ["auto", "maxsat"])
def test_a_tree_reaches_its_loss_and_is_one_formula(engine):
    runs = planted("always(p) or (always(q) and eventually(not r))", coin_flips, steps=3).traces(120)
    learned = stlsmith.learn(*split(runs), tree=True, min_score=0.7, engine=engine, timeout=600)
    assert isinstance(learned.tree, Branch) and (learned.loss, learned.minimal) == (0, False)
    assert_honest(learned, runs)


def test_a_tree_over_real_signals():
    runs = planted("always[0:1](a < 1) or b > 1", wandering_signals, steps=15, signals="ab").traces(100)
    learned = learn_from(runs, Options(tree=True), patient(3))
    assert learned.loss == 0
    assert_honest(learned, runs)


@pytest.mark.parametrize("engine", ["auto", "maxsat"])
@pytest.mark.parametrize("draw", [coin_flips, wandering_signals])
def test_stopping_keeps_the_best_so_far(engine, draw):
    drawn = draw(np.random.default_rng(5), 200, 12, "ab")
    runs = [replace(run, label="good" if index % 2 else "bad") for index, run in enumerate(drawn)]
    stop = threading.Event()
    learned = learn_from(runs, Options(max_loss=0, engine=engine), TimeLimit(600, stop), lambda _: stop.set())
    assert learned.is_cut_short and not learned.is_within_loss and "Stopped early" in learned.notes[-1]
    assert_honest(learned, runs)


def test_good_runs_alone_give_ranges_mode_invariants_and_deadlines():
    random = np.random.default_rng(6)

    def run():
        rows = np.arange(600)
        phase = (rows + random.integers(100)) % 100
        stopped = (phase >= random.integers(2, 5)) & (phase < 30)
        return {
            "time": rows / 10,
            "brake": phase < 20,
            "mode": np.where(stopped, "HOLD", "DRIVE"),
            "speed": np.where(stopped, random.uniform(0, 4.9, 600), random.uniform(0, 118, 600)),
            "wiper": random.random(600) < 0.5,
            "fault": np.zeros(600),
        }

    formulas = [found.formula for found in stlsmith.learn([run() for _ in range(8)]).alternatives]
    assert 'always(rise(brake) -> eventually[0:0.7](mode == "HOLD"))' in formulas[:3]  # widened from 0.4
    assert 'always(mode == "HOLD" -> speed <= 5)' in formulas[:3]
    assert {"always(speed >= 0 and speed <= 120)", "always(not fault)"} <= set(formulas)
    assert not any("wiper" in formula or "fault ->" in formula for formula in formulas)


@pytest.mark.parametrize(
    ("good", "bad", "options", "message"),
    [
        ([], [{"p": [1]}], {}, "no good trace"),
        ([{"p": [1]}], [{"q": [1]}], {}, "no signal in common"),
        ([{"p": [1, 0], "time": [0, 0.5]}], [{"p": [1, 1]}], {}, "do not count time alike"),
        ([{"p": [1]}], [{"p": [0]}], {"max_loss": 5}, "5% is 0.05"),
        ([{"p": [1]}], [{"p": [0]}], {"weights": [1]}, "one positive weight"),
        ([{"p": [1]}], [{"p": [0]}], {"weights": ["a", "b"]}, "one positive weight"),
        (5, 6, {}, "not int"),
        ([{"p": [1]}], [{"p": [0]}], {"timeout": float("nan")}, "positive number of seconds"),
    ],
)
def test_unusable_input_is_explained(good, bad, options, message):
    with pytest.raises(InputError, match=message):
        stlsmith.learn(good, bad, **options)
