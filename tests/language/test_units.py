"""Dimensional analysis, by example and against the same calculation in SI."""

import math
import operator
import random

import pytest

import stlsmith
from stlsmith import InputError
from stlsmith.logic.diagnostic import apply_edits
from stlsmith.logic.printer import to_text
from stlsmith.logic.resolve import resolve, signals_meeting_bare_numbers
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Number
from stlsmith.spec import parse_spec
from stlsmith.translator.drift import find_drift

UNITS = "v m/s, w km/h, u V, i mA, p W, kw kW, d m, t s, soc %, load %, tc degC, tf degF, tk K, n rpm, tq Nm, f Hz"
UNITS += ", acc g, mass kg, force N, rssi dBm, noise dBm"
DECLARATIONS = "".join("signal {}: real [{}]\n".format(*entry.split()) for entry in UNITS.split(", "))
DECLARATIONS += "signal x: real\nsignal y: real\nconst nom = 12 V\nconst tol = 5 %\nconst hot = 212 degF\n"
DECLARATIONS += "const band = 9 degF\nconst T = 100 ms\nlet gap = v - w\n"
SCOPE = parse_spec(DECLARATIONS).scope


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("v < 0.9 * w", "v < 0.9 * (w / 3.6)"),
        ("gap < 0", "v - w / 3.6 < 0"),
        ("v / w < 1", "v / w * 3.6 < 1"),
        ("v < w + 36", "v < w / 3.6 + 10"),
        ("v[t-1] > -36 [km/h]", "v[t-1] > -10"),
        ("v * 3.6 [1] < w", "v * 3.6 * 3.6 < w"),
        ("u * i < p", "u * i * 0.001 < p"),
        ("u * i < 100", "u * i < 100"),
        ("d / w < 2 [s]", "d / w * 3.6 < 2"),
        ("tq * n < p", "tq * n * 0.10471975511966 < p"),
        ("acc * mass < force", "acc * mass * 9.80665 < force"),
        ("rssi > noise + 10 [dB]", "rssi > noise + 10"),
        ("u <= nom * (1 + tol)", "u <= 12 * (1 + 0.05)"),
        ("u <= nom * (1 + tol / 100)", "u <= 12 * (1 + 5 / 100)"),
        ("abs(u - 12) < 12 * tol", "abs(u - 12) < 12 * 0.05"),
        ("abs(u - nom) / nom < tol", "abs(u - 12) / 12 * 100 < 5"),
        ("100 * u / nom < soc", "100 * u / 12 < soc"),
        ("soc < tol + 1", "soc < 5 + 1"),
        ("soc < 80 * (1 + tol)", "soc < 80 * (1 + 0.05)"),
        ("load * kw < 5", "load * kw * 0.01 < 5"),
        ("load * kw / 100 < 5", "load * kw / 100 < 5"),
        ("p < kw * (1 - load)", "p < kw * (100 - load) * 10"),
        ("soc / t < 2", "soc / t < 2"),
        ("tc < tf", "tc < (tf - 32) / 1.8"),
        ("tc < hot - band", "tc < 100 - 5"),
        ("abs(tc - 20) < band", "abs(tc - 20) < 5"),
        ("tc < 20 [degC] + 5 [K]", "tc < 20 + 5"),
        ("tc - tk < 5", "tc - (tk - 273.15) < 5"),
        ("tc - tf < tk", "tc - (tf - 32) / 1.8 < tk"),
        ("x < 30 [km/h]", "x < 30"),
        ("x < tol - 1", "x < 5 - 1"),
        ("x < y * tol", "x < y * 5 * 0.01"),
        ("abs(x - y) / y < tol", "abs(x - y) / y < 0.05"),
        ("x * v < w", "x * v * 3.6 < w"),
        ("x - y < 5 [K] and x < 80 [degC]", "x - y < 5 and x < 80"),
    ],
)
def test_converting(text, resolved):
    assert to_text(resolve(parse(text), SCOPE)) == resolved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v < u", "different things"),
        ("v * t < u * i", "different things"),
        ("n < f", "different things"),
        ("u < nom + tol", "different things"),
        ("v < 3 [furlongz]", "not a known unit"),
        ("d < 5 [nm]", "could mean"),
        ("gap < 5", "could be in m/s or km/h"),
        ("d / w < 2", "mixes units"),
        ("v * 3.6 < w", "by hand"),
        ("tk - 273.15 < tc", "by hand"),
        ("tc < 20 + band", "difference of temperatures"),
        ("(tc + tk) / 2 < 50", "could be in degC or K"),
        ("tc / tk < 1", "in a product or a quotient"),
        ("x > 0.1 [V] and x < 500 [mV]", "both V and mV"),
        ("x < v and x < w", "both m/s and km/h"),
        ("x < v + w", "no known unit"),
        ("d < x * T", "no known unit"),
        ("abs(x - 12) < 12 * tol", "could be a share"),
    ],
)
def test_refusals_reach_python_and_the_file(text, message):
    with pytest.raises(InputError, match=message):
        resolve(parse(text), SCOPE)
    spec = parse_spec(f"{DECLARATIONS}  stl: always({text})")
    assert [(found.severity, found.code) for found in spec.diagnostics] == [("error", "unit-mismatch")]
    assert spec.requirements[0].formula is None


def test_a_let_is_refused_where_it_is_written_unless_its_use_may_settle_it():
    spec = parse_spec(f"{DECLARATIONS}let wrong = v + u\nlet open = hot + 20 [degC]")
    assert [spec.text[slice(*found.span)] for found in spec.diagnostics] == ["u"]


def test_requirements_that_disagree_on_an_unknown_unit_are_not_checked_until_it_is_known():
    text = "A-1:\n  stl: always(v > 500 [mV])\nA-2:\n  stl: always(v < 5 [V])\nA-3:\n  stl: always(v < 9)\n"
    assert [each.formula is None for each in parse_spec(text).requirements] == [True, True, False]
    assert not parse_spec(text, None, parse_spec("signal v: real [V]").scope.signals).diagnostics


@pytest.mark.parametrize(
    ("written", "fixed"),
    [("v - w < 5", "v - w < 5 [m/s]"), ("v < 30 km/h", "v < 30 [km/h]"), ("u < 5mV", "u < 5 [mV]")],
)
def test_quick_fixes(written, fixed):
    text = f"{DECLARATIONS}  stl: always({written})"
    [found] = parse_spec(text).diagnostics
    assert apply_edits(text, found.fixes[0].edits) == f"{DECLARATIONS}  stl: always({fixed})"


@pytest.mark.parametrize("unit", ["km/h", "°C", "%", "t", "t/h", "m/s^2", "N m", "W/(m*K)", "1/min", "G"])
def test_a_number_with_a_unit_parses_prints_and_reads_back(unit):
    formula = parse(f"G x<-30[ {unit} ]")
    assert formula.operand.right == Number(-30, unit)
    assert to_text(formula) == f"always(x < -30 [{unit}])"
    assert stlsmith.explain(formula) == f"At all times, x is less than -30 {unit}."


@pytest.mark.parametrize(
    ("text", "names"), [("v < 50", {"v"}), ("v > 0", set()), ("tc > 0", {"tc"}), ("v < w", set()), ("v < x", {"v"})]
)
def test_signals_whose_unit_gives_a_bare_number_its_meaning(text, names):
    assert signals_meeting_bare_numbers(parse(text), SCOPE) == names


@pytest.mark.parametrize(
    ("limit", "drifts"), [("36 [km/h]", False), ("10 [m/s]", False), ("10", False), ("36 [m/s]", True), ("36", True)]
)
def test_drift_reads_a_number_in_its_own_unit(limit, drifts):
    assert bool(find_drift("v shall stay below 36 km/h.", parse(f"always(v < {limit})"), SCOPE)) == drifts


# Powers of metre, second and kilogram, and each unit's size in SI by its definition.
SIZES = {
    (1, 0, 0): {"m": 1, "km": 1000, "mm": 0.001, "ft": 0.3048},
    (0, 1, 0): {"s": 1, "ms": 0.001, "min": 60},
    (0, 0, 1): {"kg": 1, "t": 1000},
    (1, -1, 0): {"m/s": 1, "km/h": 1 / 3.6, "mph": 0.44704, "kts": 1852 / 3600},
    (1, -2, 0): {"m/s^2": 1, "ft/s2": 0.3048},
    (1, -2, 1): {"N": 1, "kN": 1000},
    (2, -3, 1): {"W": 1, "kW": 1000, "PS": 735.49875},
    (0, 0, 0): {"%": 0.01, "ppm": 1e-6},
}
SCALES = {"K": (1, 0), "degC": (1, 273.15), "degF": (5 / 9, 459.67 * 5 / 9)}
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class World:
    """Random terms, each as text and as its value in SI."""

    def __init__(self, seed):
        self.rng, self.lines, self.log = random.Random(seed), [], {}

    def leaf(self, unit, size, zero=0, kinds=("signal", "signal", "const", "number")):
        name, value, kind = f"q{len(self.lines)}", self.rng.randrange(11, 99) / 7, self.rng.choice(kinds)
        if kind == "signal":
            self.lines.append(f"signal {name}: real [{unit}]")
            self.log[name] = [value]
        elif kind == "const":
            self.lines.append(f"const {name} = {value} {unit}")
        return f"{value} [{unit}]" if kind == "number" else name, value * size + zero

    def term(self, dimension, depth):
        shape = self.rng.choice(["+", "-", "*", "/", "*", "/", "scaled", "abs", "let"]) if depth else "leaf"
        if shape == "leaf":
            return self.leaf(*self.rng.choice(list(SIZES[dimension].items())))
        if shape in OPERATIONS:
            sign = {"*": 1, "/": -1}.get(shape)
            pairs = [
                (a, b)
                for a in SIZES
                for b in SIZES
                if sign and dimension == tuple(x + sign * y for x, y in zip(a, b, strict=True))
            ]
            (left, a), (right, b) = (self.term(each, depth - 1) for each in self.rng.choice(pairs or [[dimension] * 2]))
            return f"({left} {shape} {right})", OPERATIONS[shape](a, b)
        text, value = self.term(dimension, depth - 1)
        if shape == "let":
            self.lines.append(f"let q{len(self.lines)} = {text}")
            return f"q{len(self.lines) - 1}", value
        return (f"(0.7 * {text})", 0.7 * value) if shape == "scaled" else (f"abs({text})", abs(value))

    def temperature(self, **options):
        unit = self.rng.choice(list(SCALES))
        return self.leaf(unit, *SCALES[unit], **options)

    def verdict(self, formula):
        scope = parse_spec("\n".join(self.lines)).scope
        return stlsmith.check(resolve(parse(formula), scope), self.log or {"other": [0]}).verdict

    def assert_equals(self, text, value, unit, size, zero=0):
        low, high = ((value + sign * abs(value) * 1e-7 - zero) / size for sign in (-1, 1))
        assert self.verdict(f"{low} [{unit}] < {text} and {text} < {high} [{unit}]") == "pass", (text, self.lines)


def test_any_calculation_has_the_value_that_it_has_in_si():
    for seed in range(400):
        world = World(seed)
        dimension = world.rng.choice(list(SIZES))
        try:
            (left, a), (right, b) = world.term(dimension, 3), world.term(dimension, 2)
        except ZeroDivisionError:
            continue
        if a and not math.isclose(a, b):
            world.assert_equals(left, a, *world.rng.choice(list(SIZES[dimension].items())))
            assert world.verdict(f"{left} < {right}") == ("pass" if a < b else "fail"), seed


def test_any_two_dimensions_are_refused():
    for seed in range(200):
        world = World(seed)
        first, second = world.rng.sample(list(SIZES)[:-1], 2)
        with pytest.raises(InputError, match="different things"):
            world.verdict(f"{world.term(first, 2)[0]} < {world.term(second, 2)[0]}")


def test_temperatures_and_their_differences_have_the_value_that_they_have_in_kelvin():
    for seed in range(100):
        world = World(seed)
        (first, a), (second, b) = (world.temperature(kinds=["signal"]) for _ in range(2))
        unit = world.rng.choice(list(SCALES))
        size, zero = SCALES[unit]
        step, c = world.leaf(unit, size, kinds=["const", "number"])
        world.assert_equals(f"({first} + {second}) / 2", (a + b) / 2, unit, size, zero)
        assert world.verdict(f"{first} < {second} + {step}") == ("pass" if a < b + c else "fail")
        if not math.isclose(a, b):
            world.assert_equals(f"abs({first} - {second})", abs(a - b), unit, size)
            world.assert_equals(f"({first} - {second}) / 2 [min]", (a - b) / 120, "K/s", 1)
