"""MATLAB's .mat files, and Modelica results."""

import h5py
import numpy as np
import pytest
from scipy.io import savemat

from stlsmith import InputError, check, traces
from stlsmith.traces.sources import read_signals
from tests.support.recordings import write_mat_73, write_modelica

TIME = np.arange(20) / 10


@pytest.fixture(params=["5", "compressed", "7.3"])
def mat(request, tmp_path):
    def write(**variables):
        if request.param == "7.3":
            return write_mat_73(tmp_path / "run.mat", variables)
        savemat(tmp_path / "run.mat", variables, do_compression=request.param == "compressed")
        return tmp_path / "run.mat"

    return write


def names_in(path):
    return [signal.name for signal in read_signals(path)]


def test_vectors_and_matrices(mat):
    path = mat(T=TIME + 20, gain=[3.0], note="dry", table=[1.0, 2.0], tout=TIME, xy=np.c_[TIME, -TIME])
    assert names_in(path) == ["T", "xy[1]", "xy[2]"]
    assert check("always(T < 21 and `xy[2]` <= 0)", path).first_violation == 1


def test_each_structure_keeps_its_own_time(mat):
    path = mat(gps={"time": TIME, "v": TIME}, imu={"time": TIME + 0.05, "a": {"x": TIME}})
    assert sorted(names_in(path)) == ["gps.v", "imu.a.x"]
    assert [check(f"always({name} < 1)", path).first_violation for name in ("v", "a.x")] == [1, 1.05]


def test_a_stated_time_and_no_time(mat):
    path = mat(stamp=TIME * 1000, x=TIME)
    assert check("always(x < 1)", path, time="stamp", time_unit="ms").first_violation == 1
    assert check("always(x < 1)", path).time_unit == "rows"
    with pytest.raises(InputError, match="'stamp'"):
        check("eventually[0:3](x > 1)", path)


def test_simulinks_structure_with_time(tmp_path):
    signals = np.array([(TIME, "speed"), (-TIME, "")], [("values", object), ("label", object)])
    savemat(path := tmp_path / "run.mat", {"out": {"time": TIME, "signals": signals}})
    assert names_in(path) == ["out.speed", "out.signals[2].values"]
    newer = write_mat_73(tmp_path / "newer.mat", {"#refs#": {"a": TIME, "b": "speed"}, "out": {"time": TIME}})
    with h5py.File(newer, "r+") as file:
        for field, key in {"values": "a", "label": "b"}.items():
            file.create_dataset(f"out/signals/{field}", data=[[file["#refs#"][key].ref]], dtype=h5py.ref_dtype)
    assert [check("always(speed < 1)", each).first_violation for each in (path, newer)] == [1, 1]


def test_version_4_and_modes(tmp_path):
    savemat(path := tmp_path / "old.mat", {"t": TIME, "x": TIME}, format="4")
    assert check("always(x < 1)", path).first_violation == 1
    savemat(path, {"t": TIME, "mode": np.array(["OFF"] * 10 + ["RUN"] * 10, object)})
    assert check("always(mode == OFF)", path).first_violation == 1


def test_a_cut_off_file_keeps_its_whole_variables(tmp_path):
    savemat(path := tmp_path / "run.mat", {"t": TIME, "x": TIME, "y": TIME})
    path.write_bytes(path.read_bytes()[:-9])
    assert names_in(path) == ["x"] and "was cut off" in check("always(x < 5)", path).explanation


VARIABLES = {
    "Time": (0, 1, "Time in [s]"),
    "pipe.a.m_flow": (2, 2, "Mass flow [kg/s]"),
    "pipe.b.m_flow": (2, -2, "Mass flow [kg/s]"),
    "p_max": (1, 2, "Limit [Pa|bar]"),
    "on": (2, 3, "[:#(type=Boolean)]"),
}


@pytest.mark.parametrize("is_transposed", [True, False])
def test_a_modelica_result(tmp_path, is_transposed):
    path = write_modelica(tmp_path / "res.mat", VARIABLES, [0, 7], np.c_[TIME, TIME, TIME >= 1], is_transposed)
    assert [(signal.type, signal.unit) for signal in read_signals(path)][1:] == [
        ("real", "kg/s"),
        ("real", "Pa"),
        ("bool", None),
    ]
    assert check("always(a.m_flow + b.m_flow == 0 and p_max == 7)", path).verdict == "pass"
    assert check("always(on -> b.m_flow > -1.5)", path).first_violation == 1.5


def test_a_simulation_that_was_killed(tmp_path):
    path = write_modelica(tmp_path / "res.mat", VARIABLES, [0, 7], np.c_[TIME, TIME, TIME])
    path.write_bytes(path.read_bytes()[:-30])
    run = traces.load(path)
    assert (run.clock.duration, len(run.cut_off)) == (1.7, 1)
