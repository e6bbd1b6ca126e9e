import pytest

from stlsmith import InputError
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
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
        ("temp < 20 + band", "difference of temperatures"),
        ("temp > -band", "difference of temperatures"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        resolve(parse(text), SCOPE)


def test_a_let_named_after_its_mode_can_be_compared():
    spec = parse_spec(
        "signal mode: {idle}\nsignal parked: bool\nlet idle = mode == idle\n  stl: always(parked == idle)"
    )
    assert not spec.diagnostics
