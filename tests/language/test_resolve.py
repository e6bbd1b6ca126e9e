import numpy as np
import pytest

from stlsmith import InputError
from stlsmith.logic.parser import parse
from stlsmith.logic.resolve import resolve
from stlsmith.logic.units import convert, is_unit
from stlsmith.spec import parse_spec

SCOPE = parse_spec("""
signal v: real [m/s]
signal temp: real [degC]
signal target: real [°C]
signal timer: real [s]
signal mode: {OFF, idle, 2}
signal gear: {1, 2, 3}
signal other: text
const v_max = 36 km/h
const hot = 212 degF
const band = 9 degF
const T = 100 ms
const n = 5
let idle = mode == idle
let state = mode
let limit = v_max + 1
let loop = not loop
""").scope


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("idle", 'mode == "idle"'),
        ("OFF != state", '"OFF" != mode'),
        ("mode == 2 and gear == 2", 'mode == "2" and gear == 2'),
        ("other == ANY and other == mode", 'other == "ANY" and other == mode'),
        ("v < limit", "v < 10 + 1"),
        ("abs(v) <= 0.9 * v_max", "abs(v) <= 0.9 * 10"),
        ("v * 3.6 < v_max", "v * 3.6 < 36"),
        ("timer < T", "timer < 0.1"),
        ("temp < hot", "temp < 100"),
        ("abs(temp - target) < band", "abs(temp - target) < 5"),
        ("temp < target + band", "temp < target + 5"),
        ("always[50:T](a)", "always[50ms:100ms](a)"),
        ("always[n:T](a)", "always[5ms:100ms](a)"),
        ("always[0ms:n](a)", "always[0:5ms](a)"),
        ("always[0s:T](a)", "always[0:100ms](a)"),
        ("always[0:n min](a)", "always[0:5min](a)"),
        ("v[t-T] > 0", "v[t-100ms] > 0"),
    ],
)
def test_resolving(text, resolved):
    assert resolve(parse(text), SCOPE) == parse(resolved)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("loop", "in terms of itself"),
        ("always[0:v_max](a)", "A bound needs"),
        ("always[0:unknown](a)", "is neither"),
        ("always[n s:T](a)", "ends before it starts"),
        ("v < hot", "different things"),
        ("temp < hot - band", "difference of temperatures"),
        ("abs(temp - 20) < band", "difference of temperatures"),
        ("temp < 20 + band", "difference of temperatures"),
        ("temp > -band", "difference of temperatures"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        resolve(parse(text), SCOPE)


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (36.0, "kph", "m/s", 10),
        (68.0, "°F", "degC", 20),
        (3.0, "m3/h", "L/min", 50),
        (2.0, "Volt", "mV", 2000),
        (1500.0, "Nm", "kNm", 1.5),
        (60.0, "RPM", "deg/s", 360),
        (1.0, "m/s²", "km/h/s", 3.6),
        (2.0, "minutes", "µs", 1.2e8),
        (1.0, "Mohm", "kohm", 1000),
        (1.0, "Mbit/s", "kbit/s", 1000),
        (60.0, "°C/min", "K/s", 1),
        (1.0, "widgets", "widgets", 1),
    ],
)
def test_converting(value, source, target, expected):
    assert convert(value, source, target) == expected
    assert convert(np.array([value]), source, target) == pytest.approx([expected])


@pytest.mark.parametrize(("source", "target"), [("rpm", "Hz"), ("deg", "%"), ("dBm", "mW"), ("Nm", "nm"), ("S", "s")])
def test_units_that_only_look_convertible(source, target):
    with pytest.raises(InputError, match="Cannot convert"):
        convert(1.0, source, target)


@pytest.mark.parametrize("text", ["", "9**9**9**9", "m/", "widgets", "(m"])
def test_what_is_no_unit(text):
    assert not is_unit(text)


@pytest.mark.parametrize("formula", ["v < wind", "v < gust", "v - gust < 1", "gust > v"])
def test_signals_in_different_units_get_one_warning_also_through_a_let(formula):
    spec = parse_spec(f"signal v: real [m/s]\nsignal wind: real [km/h]\nlet gust = wind + 5\n  stl: {formula}")
    assert [(found.severity, found.code) for found in spec.diagnostics] == [("warning", "unit-mismatch")]


def test_a_let_named_after_its_mode_can_be_compared():
    spec = parse_spec("signal mode: {idle}\nsignal parked: bool\nlet idle = mode == idle\n  stl: parked == idle")
    assert not spec.diagnostics
