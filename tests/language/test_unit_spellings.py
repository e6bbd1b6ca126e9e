import numpy as np
import pytest

from stlsmith import InputError
from stlsmith.logic.units.unit import convert, is_unit


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (36.0, "kph", "m/s", 10),
        (68.0, "°F", "degC", 20),
        (32.0, "F", "Deg C", 0),
        (3.0, "m3/h", "L/min", 50),
        (2.0, "Volt", "mV", 2000),
        (1500.0, "Nm", "kNm", 1.5),
        (60.0, "RPM", "deg/s", 360),
        (1.0, "m/s²", "km/h/s", 3.6),
        (2.0, "minutes", "µs", 1.2e8),
        (1.0, "Mohm", "kOhm", 1000),
        (1.0, "mOhm", "Ω", 0.001),
        (1.0, "Mbit/s", "kbit/s", 1000),
        (60.0, "°C/min", "K/s", 1),
        (9.0, "degF", "delta_degC", 5),
        (1.0, "widgets", "widgets", 1),
        (1.0, "meters/second", "km h-1", 3.6),
        (1.0, "W/(m*K)", "mW/m/K", 1000),
        (1.0, "W/m^2", "mW/cm2", 0.1),
        (50.0, "%", "-", 0.5),
        (3000.0, "U/min", "rpm", 3000),
        (2.0, "ms^-2", "m/s2", 2),
        (1.0, "PS", "W", 735.49875),
        (1013.0, "mb", "hPa", 1013),
        (1.0, "lb-ft", "Nm", 1.355817948331),
        (1.0, "psia", "kPa", 6.894757293168),
    ],
)
def test_converting(value, source, target, expected):
    assert convert(value, source, target) == expected
    assert convert(np.array([value]), source, target) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("g", "kg", 0.001),
        ("g", "m/s2", 9.80665),
        ("G", "m/s2", 9.80665),
        ("G", "mT", 0.1),
        ("mg", "g0", 0.001),
        ("nm", "km", 1.852),
        ("NM", "km", 1.852),
        ("nm", "µm", 0.001),
        ("nm", "kNm", 0.001),
        ("Grad", "deg", 1),
        ("Grad", "K", 274.15),
        ("min^-1", "rpm", 1),
        ("min^-1", "1/h", 60),
        ("C", "A*s", 1),
        ("F", "mF", 1000),
        ("degrees", "degF", 1),
    ],
)
def test_the_other_unit_settles_a_spelling_with_two_readings(source, target, expected):
    assert convert(1.0, source, target) == expected


@pytest.mark.parametrize(("source", "target"), [("nm", "m"), ("ft", "nm"), ("grad", "rad"), ("ton", "kg")])
def test_a_spelling_that_nothing_settles_is_refused(source, target):
    with pytest.raises(InputError, match="could mean"):
        convert(1.0, source, target)


@pytest.mark.parametrize(
    ("source", "target"), [("rpm", "Hz"), ("deg", "%"), ("dBm", "mW"), ("dBm", "dBW"), ("S", "s"), ("psig", "bara")]
)
def test_units_that_only_look_convertible(source, target):
    with pytest.raises(InputError, match="Cannot convert"):
        convert(1.0, source, target)


@pytest.mark.parametrize("text", ["", "-", "9**9**9**9", "m/", "widgets", "(m", "ch1", "A-B"])
def test_what_is_no_unit(text):
    assert not is_unit(text)
