import struct

import pytest

from stlsmith import InputError
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
from stlsmith.spec import parse_spec, read_spec
from stlsmith.spec.formats.to_req import to_req
from tests.support.paths import SHARED

RTAMT = "float a float b\nfloat c\nconst float k = 2\n"
BREACH = "param dt = 0.1, k = 2*dt\na := x[t] > 1\nb := x[t] > 2\nc := x[t] > 3\nphi := "


def mistakes(spec):
    return [found for found in spec.diagnostics if found.code != "first-row-only"]


def last_formula(text):
    spec = parse_spec(text, "a.stl")
    assert not mistakes(spec)
    return resolve(spec.requirements[-1].formula, spec.scope)


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("a -> b -> c", "(a > 0 -> b > 0) -> c > 0"),
        ("G a>1 -> F[0,k s] b !== 2", "always(a > 1) -> eventually[0:2s](b != 2)"),
        ("a S b U c", "a > 0 since (b > 0 until c > 0)"),
        ("X a xor sX b", "not (next(a > 0) <-> s_next(b > 0))"),
        ("d = a - b; e = d > 1;\nout = /* so */ e & // on\n d", "a - b > 1 and a - b > 0"),
        ("e = a > 1\nnot e", "not (a > 1)"),
        ("e = a > 1 out = (once[1:1](b)) < 1 | e", "b[t-1] < 1 or a > 1"),
    ],
)
def test_rtamt_reading(text, ours):
    assert last_formula(RTAMT + text) == parse(ours)


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("a or b => c", "x > 1 or (x > 2 -> x > 3)"),
        ("a and b => c => a", "(x > 1 and x > 2) -> (x > 3 -> x > 1)"),
        ("alw a and ev_[0, 3*dt] b", "always(x > 1) and eventually[0:0.3](x > 2)"),
        ("a until_[k inf] b", "x > 1 until[0.2:inf] x > 2"),
        ("gear[t-2*dt] ~=\n  gear[t+k] # why", "gear[t-0.2] != gear[t+0.2]"),
        ("hist_[0,1] once rise[t] > 0", "historically[0:1](once(`rise` > 0))"),
    ],
)
def test_breach_reading(text, ours):
    assert last_formula(BREACH + text) == parse(ours)


@pytest.mark.parametrize(
    ("text", "marked", "code"),
    [
        ("float a\nbad = sqrt(a, a) > 1\ngood = a > 1", "sqrt(a, a)", "wrong-arguments"),
        ("float a\nbad = a != 1\ngood = a > 1", "!=", "syntax"),
        ("float a\nbad = ¬(a > 1)\ngood = a > 1", "¬", "stray-character"),
        ("float a\nbad = always(a > 1\ngood = a > 1", "(", "unbalanced-bracket"),
        ("float a\nbad = always[3,1](a > 1)\ngood = a > 1", "[3,1]", "reversed-interval"),
        ("float a\nbad = a/a > 1\ngood = a > 1", "a/a", "unknown-signal"),
        ("bool b\nfloat a\ngood = a > 1", "bool b", "malformed-declaration"),
        ("bad := norm(a[t]) > 1\ngood := a[t] > 1", "norm", "unsupported"),
        ("bad := a[0] > 1\ngood := a[t] > 1", "[0]", "unsupported"),
        ("bad := a[t*2] > 1\ngood := a[t] > 1", "[t*2]", "unsupported"),
        ("bad := ev_[0, T] a[t] > 1\ngood := a[t] > 1", "T", "unknown-constant"),
        ("param k = 3\nbad := k[t] > 1\ngood := a[t] > 1", "k", "duplicate-name"),
        ("param k = 1/0\ngood := a[t] > 1", "1/0", "unsupported"),
    ],
)
def test_a_fault_is_named_and_the_rest_still_works(text, marked, code):
    spec = parse_spec(text, "a.stl")
    assert [(text[slice(*found.span)], found.code) for found in mistakes(spec)] == [(marked, code)]
    assert [(found.id, found.formula) for found in spec.requirements if found.formula] == [("good", parse("a > 1"))]
    conversion = to_req(spec)
    assert conversion.omissions
    assert [found.formula for found in parse_spec(conversion.text).requirements] == [parse("a > 1")]


def test_a_calculation_in_an_rtamt_constant_is_not_cut_short():
    spec = parse_spec("float a\nconst float k = 2 * 3\nout = a < k", "a.stl")
    assert [found.code for found in spec.diagnostics] == ["malformed-declaration", "broken-declaration"]
    assert [requirement.formula for requirement in spec.requirements] == [None]


def test_a_param_with_two_values_is_used_for_neither():
    spec = parse_spec("param k=1\nf := x[t] < k\nparam k=2\ng := ev_[0, 2*k] x[t] < 1", "a.stl")
    assert [requirement.formula for requirement in spec.requirements] == [None, None]


@pytest.mark.parametrize(
    "content",
    [
        b"solid cube\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\n",
        b"solid binary".ljust(80) + struct.pack("<I12fH", 1, *[-1.5] * 12, 0),
    ],
)
def test_a_mesh_is_left_alone(content, tmp_path):
    spec = parse_spec(content.decode(errors="replace"), "part.STL")
    assert (spec.dialect, spec.diagnostics, spec.requirements) == ("mesh", (), ())
    (tmp_path / "part.stl").write_bytes(content)
    with pytest.raises(InputError, match="3D mesh"):
        read_spec(tmp_path / "part.stl")


@pytest.mark.skipif(not SHARED.exists(), reason="needs the public specifications in ../shared")
def test_public_specifications_open_and_convert_without_change():
    files = sorted((SHARED / "data/specs").glob("*.stl"))
    assert files
    for file in files:
        spec = read_spec(file)
        converted = parse_spec(to_req(spec).text)
        assert file.name.startswith(spec.dialect)
        assert [found for found in spec.diagnostics if found.severity == "error"] == mistakes(converted) == []
        before, after = ([resolve(found.formula, s.scope) for found in s.requirements] for s in (spec, converted))
        assert before == after != []


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("out = pow(a, 2) > sqrt(exp(b))", "a ^ 2 > sqrt(exp(b))"),
        ("out = log(a, 2) > ln(b)", "ln(a) / ln(2) > ln(b)"),
        ("out = a > (prev a)", "a > prev(a)"),
        ("f := -a[t]^2^-1 > log(b[t])", "-((a ^ 2) ^ -1) > ln(b)"),
        ("f := mod(t, 2) < max(a[t], power(b[t], 3))", "time % 2 < max(a, b ^ 3)"),
        ("f := max(a[t]) > round(b[t])", "a > sign(b) * floor(abs(b) + 0.5)"),
        ("param t = 1\nf := a[t] > t", "a > t"),
    ],
)
def test_their_functions_become_ours(theirs, ours):
    converted = parse_spec(to_req(parse_spec(theirs, "a.stl")).text)
    assert [found.formula for found in converted.requirements] == [parse(ours)]
