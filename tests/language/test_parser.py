import pytest
from hypothesis import given
from hypothesis import strategies as st

import stlsmith
from stlsmith.logic.diagnostic import apply_edits
from stlsmith.logic.printer import to_text
from stlsmith.logic.syntax.parser import parse, parse_tolerant
from stlsmith.logic.tree import Bound, Interval, Name, Number, walk
from tests.language.formulas import ANY_FORMULA, seeded


@seeded
@given(ANY_FORMULA)
def test_printing_round_trips_and_every_span_holds_its_own_node(formula):
    text = to_text(formula)
    parsed = parse(text)
    assert parsed == formula
    for node in walk(parsed):
        assert parse(text[node.span.start : node.span.end]) == node


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("a <-> b -> c -> d", "a <-> (b -> (c -> d))"),
        ("a -> b or c and d until e", "a -> (b or (c and (d until e)))"),
        ("not a until b since c", "(not a) until (b since c)"),
        ("not x < 1 and b", "(not (x < 1)) and b"),
        ("a -> always x < 1", "a -> (always(x < 1))"),
        ("10 - 3 + 2 < 12 / 2 * -x", "((10 - 3) + 2) < ((12 / 2) * (-x))"),
        ("x<-3", "x < (-3)"),
        ("F U G", "(F) until (G)"),
        ("G F > 1", "always((F) > 1)"),
        ("F[0,2] G", "eventually[0:2]((G))"),
        ("F - 3 > G * H", "((F) - 3) > ((G) * (H))"),
        ("F[t-1] > 0", "((F)[t-1]) > 0"),
        ("a U[1,2] U", "a until[1:2] (U)"),
        ("order or android", "(order) or (android)"),
        ("always[0:1] |x| < 1", "always[0:1](abs(x) < 1)"),
        ("|x| < 1 | |y[t-1]| < 1", "abs(x) < 1 or abs(y[t-1]) < 1"),
        ("-x ^ 2 ^ -y < 2 * a % 3", "(-(x ^ (2 ^ (-y)))) < ((2 * a) % 3)"),
        ("x ** 2 > 1", "x ^ 2 > 1"),
        ("prev x > 1", "prev(x > 1)"),
        ("prev(x) + 1 > x", "((prev(x)) + 1) > x"),
        ("min < max[t-1s] and count > rate", "`min` < (`max`)[t-1s] and `count` > `rate`"),
        ("if - then > else or if", "`if` - `then` > `else` or `if`"),
        ("if then then then else else", "if `then` then `then` else `else`"),
        ("x < if a then 1 else if b then -2 else 3 + 4", "x < (if a then 1 else (if b then (-2) else (3 + 4)))"),
        ("if G[0:1] |x| > 1 then F a else -|y| > 1", "if always[0:1](abs(x) > 1) then eventually(a) else -abs(y) > 1"),
        ("max[since a U b](x) > max(x, 2s)", "max[since (a until b)](x) > max(x, 2 [s])"),
        ("ready & 4 < x", "ready and (4 < x)"),
        ("a # why\n  and b", "a and b"),
    ],
)
def test_reading(text, bracketed):
    assert parse(text) == parse(bracketed)


def test_a_minus_sign_belongs_to_its_number():
    assert parse("-5") == Number(-5)


@pytest.mark.parametrize("written", ["[50:100ms]", "[50ms:100]", "[50 msec, 100 ms]"])
def test_a_unit_on_one_bound_serves_both(written):
    assert parse(f"always{written}(a)").interval == Interval(Bound(50, "ms"), Bound(100, "ms"))


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("always a -> b", ["always(a -> b)", "always(a) -> b"]),
        ("(G[0,1] (x) > 1 && b) or c", ["(G[0,1]((x) > 1 && b)) or c", "(G[0,1]((x) > 1) && b) or c"]),
        ("not next a until b", ["not next(a until b)", "not next(a) until b"]),
        ("always b[t] or c", ["always(b[t] or c)", "always(b[t]) or c"]),
    ],
)
def test_ambiguous_scope_offers_both_readings(text, readings):
    [problem] = parse_tolerant(text).diagnostics
    assert problem.code == "ambiguous-scope"
    assert [apply_edits(text, fix.edits) for fix in problem.fixes] == readings
    with pytest.raises(stlsmith.InputError, match="unclear"):
        stlsmith.parse(text)


@seeded
@given(ANY_FORMULA, st.data())
def test_a_stray_character_is_never_dropped(formula, data):
    text = to_text(formula)
    at = data.draw(st.sampled_from([token.start_pos for token in parse_tolerant(text).tokens]))
    assert not parse_tolerant(text[:at] + data.draw(st.sampled_from("$@;{\u200b\0≈")) + text[at:]).ok


def test_a_half_typed_formula_keeps_the_names_typed_so_far():
    text = "always(rise(brake) and speed > 3 -> eventually[0:100ms](mode == STANDBY))"
    for end in range(text.index(" and"), len(text)):
        parsed = parse_tolerant(text[:end])
        assert not parsed.ok
        assert [text[slice(*node.span)] for node in walk(parsed.tree) if node == Name("brake")] == ["brake"]
