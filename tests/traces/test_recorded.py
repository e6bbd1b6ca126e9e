"""What every format with signals on their own times shares, on a format that is made up here."""

import numpy as np
import pytest

from stlsmith import InputError, check, traces
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.log import USUAL
from stlsmith.traces.formats.recorded import Channel, RecordedLog, Recording

FAST, SLOW = np.arange(0, 1001, 10), np.arange(5, 1000, 100)
CHANNELS = {
    "imu.acc.x": Channel(FAST, FAST / 100, "m/s^2"),
    "imu.gyro.x": Channel(FAST, -FAST),
    "car.speed": Channel(SLOW, np.full(10, 10.0), "m/s"),
    "car.gear": Channel(SLOW, np.array([0] * 5 + [1] * 4 + [7]), words={0: "P", 1: "D", 2: "R"}),
    "car.state": Channel(SLOW, np.array(["", "RUN"] * 5)),
    "car.flag.RUN": Channel(SLOW, np.zeros(10, bool)),
    "stray.middle": Channel(np.array([-50, 300, 10**9, 200, 1000]), np.arange(5)),
    "stray.all": Channel(np.array([10**9]), np.ones(1)),
}


class MadeUp(RecordedLog):
    is_cut_off = False

    def signals(self):
        return [Signal(name) for name in [*CHANNELS, "silent"]]

    def read(self, names):
        self.passes.append(names)
        return Recording({name: CHANNELS[name] for name in names if name in CHANNELS}, "ms", 0, 1000, self.is_cut_off)


@pytest.fixture
def log(tmp_path):
    (tmp_path / "run.log").touch()
    log = MadeUp(tmp_path / "run.log", USUAL)
    log.passes = []
    return log


def run_of(log, *signals):
    return log.runs(None)[0].in_units({signal.name: signal for signal in signals})


def test_only_the_named_signals_are_read_and_each_only_once(log):
    (run,) = log.runs(["speed", "acc.x"])
    assert [check(formula, run).verdict for formula in ("always(speed < 11)", "always(acc.x < 9)")] == ["pass", "fail"]
    assert log.passes == [["car.speed", "imu.acc.x"]]


def test_a_verdict_does_not_depend_on_what_else_was_read(log):
    (run,) = log.runs(list(CHANNELS))
    assert run.narrowed(["speed"]).time.tolist() == [0, *SLOW / 1000, 1]
    assert (
        check(
            'always(state == "" -> next(state == RUN))',
            run,
        ).first_violation
        is None
    )


def test_an_ending_must_be_unique(log):
    with pytest.raises(InputError, match="Did you mean 'imu.acc.x' or 'imu.gyro.x'"):
        check("always(x < 1)", run_of(log))


def test_a_mode_word_is_no_ending(log):
    assert check("eventually(state == RUN)", run_of(log)).verdict == "pass"


def test_the_first_alias_that_the_log_has_is_read_in_the_declared_unit(log):
    run = run_of(log, Signal("v", "real", "km/h", aliases=("v_ego", "speed", "acc.x")), Signal("w", aliases=("a", "b")))
    assert check("always(v == 36)", run).verdict == "pass"
    with pytest.raises(InputError, match="none of the signals that 'w' is read from: a, b"):
        check("always(w > 0)", run)


def test_aliases_and_endings_serve_for_tables_too():
    run = traces.load({"time": [0, 1], "a.v [m/s]": [10, 10], "v": [0, 0], "b.w": [1, 1]})
    run = run.in_units({"v": Signal("v", "real", "km/h", aliases=("a.v",))})
    assert check("always(v == 36 and w == 1)", run).verdict == "pass"


def test_a_value_table_gives_words_unless_numbers_are_declared(log):
    assert check("always(gear != D)", run_of(log)).first_violation == 0.505
    assert check("always(gear < 7)", run_of(log, Signal("gear", "real"))).first_violation == 0.905
    with pytest.raises(InputError, match="has a value table"):
        check("always(gear != 1)", run_of(log))


def test_stray_stamps_lose_no_sample_and_do_not_stretch_the_run(log):
    run = run_of(log).narrowed(["middle"])
    assert (run.time.tolist(), run.columns["middle"].values.tolist()) == ([0, 0.2, 0.3, 0.3, 1], [0, 3, 1, 2, 4])


@pytest.mark.parametrize(("name", "reason"), [("stray.all", "none of its timestamps"), ("silent", "never recorded")])
def test_signals_without_a_usable_sample(log, name, reason):
    with pytest.raises(InputError, match=reason):
        check(f"always({name} > 0)", run_of(log))


def test_the_result_says_that_the_log_was_cut_off(log):
    log.is_cut_off = True
    assert "run.log was cut off" in check("always(speed < 11)", run_of(log)).explanation
