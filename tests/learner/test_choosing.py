"""Which signals, stretches and labels learning takes from the logs."""

import numpy as np
import pytest

import stlsmith
from stlsmith.cli.arguments import document_of
from stlsmith.learner.inputs import attached_sources, labelled_sources


def long_log():
    rows = np.arange(600)
    fault = (rows // 50) % 3 == 2
    heat = np.where(fault & (rows % 50 == 20), 90.0, 60.0 + rows % 7)
    return {"time": rows / 10 + (rows % 2) / 50, "heat": heat, "twin": heat * 2, "fault": fault * 3}


def test_a_label_column_cuts_a_log_into_stretches_and_is_not_learned_from():
    learned = stlsmith.learn(long_log(), label="fault", signals="heat")
    assert (learned.formula, learned.loss) == ("always(heat < 80)", 0)
    learned = stlsmith.learn(long_log(), label="fault", template="always(twin < ? and heat < 100)")
    assert learned.formula == "always(twin < 150 and heat < 100)"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"signals": ["haet"]}, "haet"),
        ({"signals": ""}, "at least one"),
        ({"label": "missing"}, "missing"),
        ({"label": "state"}, "0 for good"),
        ({"label": "fault", "signals": "fault,heat"}, "holds the labels"),
    ],
)
def test_a_column_that_cannot_be_used_is_named(options, message):
    with pytest.raises(stlsmith.InputError, match=message):
        stlsmith.learn(long_log() | {"state": ["ok", "slow", "off"] * 200}, **options)


def test_boolean_logs_without_time_get_windows_in_rows():
    random = np.random.default_rng(0)

    def run(delays):
        request, ack = np.zeros((2, 60), int)
        for start, delay in zip(np.array([2, 20, 38]) + random.integers(0, 6, 3), delays, strict=True):
            request[start], ack[start + delay] = 1, 1
        return {"request": request, "ack": ack}

    good = [run(random.integers(1, 6, 3)) for _ in range(20)]
    bad = [run(random.permutation([*random.integers(1, 6, 2), random.integers(6, 10)])) for _ in range(20)]
    learned = stlsmith.learn(good, bad)
    assert learned.loss == 0 and "[" in learned.formula
    assert "bounds count rows" in " ".join(learned.notes)


def test_a_folder_stands_for_its_logs_and_an_explicit_label_wins(tmp_path):
    for name, top in [("a", 1), ("b", 2), ("fault_c", 9)]:
        (tmp_path / f"{name}.csv").write_text(f"x\n0\n{top}\n")
    (path := tmp_path / "runs.req").write_text('trace "*.csv"\ntrace "fault_*.csv" bad\n')
    assert [source.label for source in attached_sources(document_of(path).spec)] == [None, None, "bad"]
    assert [source.paths[0].stem for source in labelled_sources([str(tmp_path)], [])] == ["a", "b", "fault_c"]


def test_what_is_no_better_than_a_guess_is_called_so():
    learned = stlsmith.learn([{"p": [1, 0]}] * 2, [{"p": [1, 0]}] * 2)
    assert learned.is_guess and learned.notes[-1].startswith("Nothing was found")
