"""The table of functions, their units, definitions with parameters, and holes."""

import json
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest

import stlsmith
from stlsmith.logic.functions import FORMS, FUNCTIONS, OPERATORS
from stlsmith.logic.printer import to_text
from stlsmith.logic.readback import explain
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.units.dimensions import unit_text
from stlsmith.spec import ParseCache, parse_spec
from stlsmith.spec.formats.req.formatting import format_spec
from tests.language.fuzz import SEEDS, exercise

ROOT = Path(__file__).parents[2]
UNITS = {
    "v": "km/h",
    "w": "m/s",
    "a": "deg",
    "T": "degC",
    "U": "degC",
    "soc": "%",
    "flow": "L/min",
    "d": "m",
    "e": "km",
}
DECLARATIONS = (
    "".join(f"signal {name}: real [{unit}]\n" for name, unit in UNITS.items())
    + """\
signal x: real
signal p: bool
signal m: {OFF, ON}
const D = 200 ms
let settles(x, band, T) = eventually[0:T](always(abs(x) <= band))
let stays(s, value, T) = rise(s == value) -> always[0:T](s == value)
let twice(x) = x + x
let shifted(y, T) = twice(y[t-T]) + x
"""
)


def read(formula, declarations=DECLARATIONS):
    return parse_spec(f"{declarations}R-1: Initially.\n  stl: {formula}")


def resolved(formula, declarations=DECLARATIONS):
    spec = read(formula, declarations)
    assert not spec.diagnostics
    return resolve(spec.requirements[0].formula, spec.scope)


def codes(formula, declarations=DECLARATIONS):
    return [found.code for found in read(formula, declarations).diagnostics]


@pytest.mark.parametrize("name", "sqrt exp ln log10 sin cos tan asin acos atan floor ceil".split())
def test_values_are_those_of_the_standard_library_and_unknown_outside_the_domain(name):
    theirs, points = getattr(math, "log" if name == "ln" else name), [-2.5, -1.0, -0.3, 0.0, 1e-14, 0.3, 1.0, 7.5]
    for point, ours in zip(points, FORMS[name][0].apply(np.array(points)), strict=True):
        try:
            assert ours == pytest.approx(theirs(point), rel=1e-12, abs=0)
        except ValueError:
            assert math.isnan(ours)


def test_an_unknown_argument_gives_an_unknown_value():
    for function in (*FUNCTIONS, *OPERATORS.values()):
        for place in range(len(function.parameters) if function.numpy_form else 0):
            for other in (0.0, 1.0):
                arguments = [math.nan if n == place else other for n in range(len(function.parameters))]
                assert math.isnan(function.apply(*arguments)), function.name


def test_bits_are_those_of_whole_numbers():
    bit = FORMS["bit"][0].apply
    for number in (0, 5, -6, 2**40 + 3, 2**53 - 1):
        assert [bit(float(number), n) for n in range(64)] == [number >> n & 1 for n in range(64)]
    assert math.isnan(bit(2.5, 0)) and math.isnan(bit(2.0**60, 0))


def test_the_manual_and_the_colours_know_every_function():
    manual = (ROOT / "docs/language.md").read_text(encoding="utf-8")
    patterns = json.loads((ROOT / "grammars/stlsmith.tmLanguage.json").read_text(encoding="utf-8"))
    [coloured] = [each["match"] for each in patterns["repository"]["formula"]["patterns"] if "support.f" in str(each)]
    for name in FORMS:
        assert re.search(rf"`{name}\b", manual), name
        assert name in ("if", "time") or re.fullmatch(rf"(?:{coloured})\(", f"{name}("), name


@pytest.mark.parametrize(
    ("value", "limit", "unit", "columns"),
    [
        ("rate(v)", 10, "m/s^2", {"v": [0, 36, 72]}),
        ("rate(v)", 36, "", {"v": [0, 36, 72]}),
        ("rate(w)", 1, "g", {"w": [0, 9.80665, 19.6133]}),
        ("rate(T)", 120, "K/min", {"T": [0, 2, 4]}),
        ("rate(soc)", 30, "%/min", {"soc": [0, 0.5, 1]}),
        ("rate(x)", 120, "K/min", {"x": [0, 2, 4]}),
        ("integral(flow)", 2, "L", {"flow": 60}),
        ("integral(x)", 1, "kWh", {"x": 1800}),
        ("sin(a)", 0.5, "", {"a": 30}),
        ("cos(x)", -1, "", {"x": math.pi}),
        ("atan2(d, e)", 45, "deg", {"d": 1000, "e": 1}),
        ("acos(d / e)", 60, "deg", {"d": 500, "e": 1}),
        ("sqrt(d ^ 2 + e ^ 2)", 5, "km", {"d": 3000, "e": 4}),
        ("mean(T)", 300, "K", {"T": 26.85}),
        ("mean(T - U)", 9, "degF", {"T": 25, "U": 20}),
        ("max(T) - min(T)", 5, "K", {"T": [20, 25, 22]}),
        ("round(T - U)", 5, "K", {"T": 25.2, "U": 20}),
        ("max(v, w, 5 [m/s])", 20, "m/s", {"v": 40, "w": 20}),
        ("(if v > 10 [m/s] then e else d)", 2000, "m", {"v": 40, "d": 1, "e": 2}),
        ("floor(e)", 2000, "m", {"e": 2.7}),
        ("e % 300 [m]", 100, "m", {"e": 1}),
        ("floor(time / 300 [ms])", 6, "", {"x": 0}),
        ("duration(v > 10 [m/s])", 2000, "ms", {"v": 40}),
        ("count(v > 10 [m/s]) / count(true) * 3", 200, "%", {"v": [30, 40, 40]}),
    ],
)
def test_units_carry_through_functions(value, limit, unit, columns):
    log = {"time": [0, 1, 2]} | {name: np.broadcast_to(values, 3).astype(float) for name, values in columns.items()}
    written = f" [{unit}]" if unit else ""
    for op, margin in ((">", -1e-6), ("<", 1e-6)):
        for sign, verdict in ((1, "pass"), (-1, "fail")):
            formula = resolved(f"eventually[2:2]({value} {op} {limit + sign * margin}{written})")
            assert stlsmith.check(formula, log).verdict == verdict


@pytest.mark.parametrize("tie", ["sin(a) == 0", "sin(a / 6) == 0.5", "tan(a / 4) == 1", "atan2(x, x) == 45 [deg]"])
def test_round_angles_give_round_values(tie):
    assert stlsmith.check(resolved(tie), {"time": [0, 1], "a": [180, 180], "x": [1, 1]})


@pytest.mark.parametrize(
    "formula",
    [
        "rate(v) < 3 [m/s]",
        "sin(v) < 1",
        "asin(d) < 1",
        "x ^ d < 1",
        "max(v, d) < 1 [m]",
        "age(v) < 1 [m]",
        "integral(flow) < 300",
        "changed(v - w + 5)",
        "mean[since v < d](x) < 1",
        "floor(v * time) < 1",
    ],
)
def test_units_that_clash_or_leave_a_doubt_are_refused(formula):
    assert codes(formula) == ["unit-mismatch"]


def test_the_unit_of_a_computed_value_is_named_only_where_it_is_certain():
    scope = read("p").scope
    sides = [resolved(f"{text} [km/h]").left for text in ("mean(v) < 1", "max(v, w) < 1", "mean(x) < 1")]
    assert [unit_text(side, scope) for side in sides] == ["km/h", None, None]


@pytest.mark.parametrize(
    ("call", "written_out"),
    [
        ("settles(v, 1 [m/s], 2s)", "eventually[0:2s](always(abs(v) <= 3.6))"),
        ("settles(T, x, D)", "eventually[0:200ms](always(abs(T) <= x))"),
        ("stays(m, ON, 3)", "rise(m == ON) -> always[0:3](m == ON)"),
        ("twice(twice(x)) > 1", "x + x + (x + x) > 1"),
        ("shifted(2 * x, D) > 0", "(2 * x)[t-200ms] + (2 * x)[t-200ms] + x > 0"),
        ("m == if p then ON else OFF", "if p then m == ON else m == OFF"),
        ("bit(x, 1) == 1", "bit(x, 1) == true"),
    ],
)
def test_a_call_means_its_body_with_the_arguments_in_place(call, written_out):
    assert resolved(call) == resolved(written_out)


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("settles(v, 1)", "wrong-arguments"),
        ("settles(v, 1, 2 * D)", "wrong-arguments"),
        ("settles(v, 1, 2 [m])", "wrong-arguments"),
        ("settles(v, 1, -2)", "malformed-interval"),
        ("settles(p, 1, 2)", "type-mismatch"),
        ("settles(v, 1 [V], 2)", "unit-mismatch"),
        ("stays(m, ONN, 1)", "unknown-mode"),
        ("twice(" * 40 + "x" + ")" * 40 + " > 1", "too-large"),
    ],
)
def test_a_call_is_checked_with_its_arguments(formula, code):
    assert codes(formula) == [code]


def test_a_circle_through_a_definition_is_found():
    assert codes("a", "let f(x) = x and a\nlet a = f(true)\n") == [
        "broken-declaration",
        "circular-let",
        "broken-declaration",
    ]


def test_a_signal_may_share_its_name_with_a_function_or_a_definition():
    names = "min count rate if then else time abs watch".split()
    declarations = "".join(f"signal {name}: real\n" for name in names) + "let watch(x) = x > 0\n"
    formula = resolved(f"watch({' + '.join(names)})", declarations)
    assert stlsmith.check(formula, {"t": [0, 1]} | dict.fromkeys(names, [1, 1]), time="t").robustness == len(names)


def test_editing_a_definition_reaches_its_callers():
    cache, text = ParseCache(), "signal x: real\nlet f(y) = y > 1\nlet g(y) = f(y)\n  stl: always(g(x))"
    for edited in (text, text.replace("y > 1", "y + 1"), text.replace("f(y) =", "f(y, z) ="), text):
        assert parse_spec(edited, cache=cache).diagnostics == parse_spec(edited).diagnostics
        assert bool(parse_spec(edited).diagnostics) == (edited != text)


def test_a_definition_is_read_back_with_its_arguments():
    spec = read("twice(w) > 1")
    assert explain(spec.requirements[0].formula, spec.scope).endswith("Here twice(w) is w plus w.")


def test_an_unknown_function_is_refused_in_python_too():
    with pytest.raises(stlsmith.InputError, match="Did you mean 'always'"):
        stlsmith.parse("alwys(x > 1)")


@pytest.mark.parametrize("formula", ["v < ?", "?? -> p", "once[0:?](p)", "settles(v, 1, ?)", "open"])
def test_a_formula_with_a_hole_counts_as_none(formula):
    spec = read(formula, f"{DECLARATIONS}let open = x < ?\n")
    [requirement] = spec.requirements
    assert [(found.code, found.severity) for found in spec.diagnostics] == [("incomplete", "warning")]
    assert requirement.is_incomplete and requirement.formula is None
    assert "unknown" in explain(requirement.tree, spec.scope)


@pytest.mark.parametrize(
    "test", ["x & 4 != 0", "(x & 6) == 2", "(x & 0x6) != 2", "x & 5", "(x & 0b11) > 0", "x & 3 == 0"]
)
def test_the_fix_for_a_mask_means_what_c_means(test):
    [problem] = read(test).diagnostics
    [(_, [edit])] = problem.fixes
    meant = re.sub(r"x & \w+", r"(\g<0>)", test)
    margins = stlsmith.robustness(edit.text, {"time": list(range(8)), "x": list(range(8))})
    assert list(margins > 0) == [bool(eval(meant, {"x": x})) for x in range(8)]


def test_a_declared_condition_may_still_be_joined_to_a_constant_with_an_ampersand():
    assert codes("p & MODE == 1", "signal p: bool\nconst MODE = 1\n") == []
    assert codes("p & MODE == 1", "const MODE = 1\n") == ["bit-mask"]


def test_formatting_spells_the_new_syntax_one_way():
    text = "let f( x,T )=once[0,T] x**2>1\n  stl: G(f(max[since  r](y),2s)&&z==if r then 1 else?)\n"
    assert format_spec(text) == (
        "let f(x, T) = once[0:T](x ^ 2 > 1)\n  stl: always(f(max[since r](y), 2 [s]) and z == (if r then 1 else ?))\n"
    )
    assert to_text(parse("mean[0,2 s](x)>1")) == "mean[0:2s](x) > 1"


def test_damaged_formulas_get_messages_and_no_traceback():
    chance, pieces = random.Random(0), re.findall(r"\w+|\s+|.", SEEDS["values"])
    for _ in range(150):
        damaged = list(pieces)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.choice(["", *pieces])
        exercise(".req", "".join(damaged))
