"""Both directions of `convert`, with RTAMT itself as the judge."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stlsmith
from stlsmith.logic import tree
from stlsmith.logic.printer import to_text
from stlsmith.logic.resolve import resolve
from stlsmith.spec import parse_spec
from stlsmith.spec.formats.to_req import to_req
from stlsmith.spec.formats.to_rtamt import to_rtamt
from tests.language.formulas import conditions, intervals, seeded, values

rtamt = pytest.importorskip("rtamt", reason="RTAMT needs Python below 3.13")
ROWS, EDGE = 70, 30
_random = np.random.default_rng(0)
TRACE = {"time": np.arange(ROWS, dtype=float), **{name: _random.normal(size=ROWS) for name in "abc"}}
_VALUES = values(st.sampled_from("abc"), st.sampled_from([-1.5, 0.0, 2.0, 1e-7]), "+-*")
_COMPARISONS = st.builds(tree.Compare, st.sampled_from(["<", "<=", ">", ">="]), _VALUES, _VALUES)
_WINDOWS = intervals([0.0, 1.0], [0.0, 2.0], [None, "s"]) | intervals([0.0, 1000.0], [1000.0], ["ms"])


def by_rtamt(text, trace=TRACE, period=1):
    spec = rtamt.StlDiscreteTimeSpecification()
    spec.spec = text
    spec.set_sampling_period(period, "s")
    spec.parse()
    return np.array([value for _, value in spec.evaluate({name: list(column) for name, column in trace.items()})])


def by_stlsmith(text, trace=TRACE):
    spec = parse_spec(text)
    return stlsmith.robustness(resolve(spec.requirements[-1].formula, spec.scope), trace)


def exported(text):
    spec = parse_spec(text)
    return to_rtamt(spec, list(spec.requirements))


def assert_agree(ours, theirs):
    assert ours[EDGE:-EDGE] == pytest.approx(theirs[EDGE:-EDGE])


@settings(seeded, max_examples=80)
@given(conditions(_COMPARISONS, _WINDOWS, ("and", "or", "->")))
def test_rtamt_loads_our_output_and_agrees(formula):
    text = f"  stl: {to_text(formula)}"
    assert_agree(by_stlsmith(text), by_rtamt(exported(text).text))


@pytest.mark.parametrize(
    "formula",
    [
        "a > 0 unless b > 2",
        "always[2:inf](a < 3)",
        "once[2:inf](a > 1)",
        "a - a[t-2s] < b[t+1]",
        "a / b * c - 1 + a > 0",
        "sqrt(abs(a)) + b ^ 2 > exp(c)",
        "a - prev(a) < prev(b + 1)",
    ],
)
def test_what_rtamt_lacks_is_written_another_way(formula):
    assert_agree(by_stlsmith(f"  stl: {formula}"), by_rtamt(exported(f"  stl: {formula}").text))


def test_booleans_modes_and_odd_names_keep_their_truth():
    text = "signal F: bool\nsignal `q[0]`: {OFF, ON}\n  stl: F <-> once[0:2min](`q[0]` == ON) and `q[0]` != ON and true"
    flags, modes = _random.integers(2, size=ROWS), _random.integers(2, size=ROWS)
    conversion, time = exported(text), TRACE["time"] * 60
    theirs = by_rtamt(conversion.text, {"time": time, "F_": flags, "q_0_": modes}, period=60)
    ours = by_stlsmith(text, {"time": time + 0.5, "F": flags.astype(bool), "q[0]": np.array(["OFF", "ON"])[modes]})
    assert set(ours[2:]) == {math.inf, -math.inf}
    assert list(np.sign(theirs[2:])) == list(np.sign(ours[2:]))
    assert "OFF = 0, ON = 1" in " ".join(conversion.changes)


def test_what_cannot_be_expressed_is_left_out_aloud():
    conversion = exported("R-1:\n  stl: a > 0 until[1:inf] b > 0\nR-2:\n  stl: a > 0\nR-3:\n  stl: b > 0")
    assert conversion.omissions == ["R-1 is left out: RTAMT cannot express until[1:inf]."]
    assert by_rtamt(conversion.text) == pytest.approx(np.minimum(TRACE["a"], TRACE["b"]))


def test_unbracketed_rtamt_formulas_mean_the_same_after_conversion():
    chance = random.Random(0)
    prefixes = ["", "", "not ", "! ", "G[0,2] ", "eventually[1:2] ", "H[0:1] ", "O[0,k s] ", "X ", "sY "]
    atoms = ["a > 0", "b <= 0.5", "c * 2 > a", "abs(a) < k", "rise(b > 0)", "d"]
    infixes = ["and", "&", "or", "|", "->", "implies", "U[0,2]", "W[1:2]", "since[0:2]"]
    for _ in range(60):
        parts = [f"{chance.choice(prefixes)}{chance.choice(atoms)} {chance.choice(infixes)}" for _ in range(4)]
        text = f"float a\nfloat b\nfloat c\nconst float k = 1\nd = a + b > c\nout = {' '.join(parts)} c > 0\n"
        assert_agree(by_stlsmith(to_req(parse_spec(text, "a.stl")).text), by_rtamt(text))


def test_rtamts_functions_give_its_values():
    text = "float a\nfloat b\nout = pow(a, 2) + sqrt(abs(b)) > exp(b)\n"
    assert_agree(by_stlsmith(to_req(parse_spec(text, "a.stl")).text), by_rtamt(text))


@pytest.mark.parametrize(
    ("formula", "reason"),
    [("mean[0:2](a) > 0", "no 'mean'"), ("a % 2 > 0", "remainder"), ("bit(a, 1)", "no 'bit'"), ("a > ?", "a hole")],
)
def test_functions_that_rtamt_lacks_are_named(formula, reason):
    [omission] = exported(f"R-1:\n  stl: {formula}\nR-2:\n  stl: a > 0").omissions
    assert reason in omission
