"""What keeps a likely formula from being shown as sure, and the swaps that mend one. No model is involved."""

import pytest

from stlsmith.logic.printer import to_text
from stlsmith.logic.syntax.parser import parse
from stlsmith.spec import parse_spec
from stlsmith.translator.english.paragraph import split_obligations
from stlsmith.translator.flaws import findings_of_check
from stlsmith.translator.linking.misnaming import misnamings
from stlsmith.translator.network.prompt import read_source
from stlsmith.translator.swaps import swaps_of

SCOPE = parse_spec("""signal depth: real [m] "dive depth"
signal p_in: real [bar] "inlet pressure"
signal p_out: real [bar] "outlet pressure"
signal sink_rate: real [m/s] "depth rate"
signal hatch: bool "hatch is open"
signal horn: bool
signal mode: {DOCKED, DIVING}
""").scope


def doubts(english, formula):
    source = read_source(english, SCOPE)
    return list(misnamings(parse(formula), source.words, source.entries))


@pytest.mark.parametrize(
    ("english", "formula", "reason"),
    [
        ("The depth loss shall be under 3 m.", "always(depth < 3)", "declare 'depth loss'"),
        ("The inlet pressure wobble must be under 3 bar.", "always(p_in < 3)", "'inlet pressure wobble'"),
        ("The average depth shall be under 3 m.", "always(depth < 3)", "'average depth'"),
        ("The drop in depth shall be under 3 m.", "always(depth < 3)", "'drop in depth'"),
        ("The peak-to-peak depth shall be under 3 m.", "always(depth < 3)", "'peak-to-peak depth'"),
        ("The oil pressure shall be under 3 bar.", "always(p_in < 3)", "declare 'oil pressure'"),
        ("When the valve is open, sound the horn.", "always(hatch -> horn)", "does not name hatch"),
    ],
)
def test_another_thing_is_not_taken_for_a_signal(english, formula, reason):
    [found] = doubts(english, formula)
    assert reason in found


@pytest.mark.parametrize(
    ("english", "formula"),
    [
        ("The measured depth value shall be under 3 m.", "always(depth < 3)"),
        ("The depth rate shall be under 3 m/s.", "always(sink_rate < 3)"),
        ("The depth loss shall be under 3 m.", "always(max(depth) - depth < 3)"),
        ("When the depth drops below 3 m, sound the horn.", "always(rise(depth < 3) -> horn)"),
    ],
)
def test_a_signal_that_is_named_raises_no_doubt(english, formula):
    assert doubts(english, formula) == []


@pytest.mark.parametrize(
    ("english", "formula", "finding"),
    [
        ("The mode never goes from DOCKED to DIVING.", "always(mode == DOCKED -> mode != DIVING)", "never fail"),
        ("The horn sounds when it is raining.", "always(raining -> horn)", "neither declared"),
        ("The depth shall be below 3 m.", "depth < 3", "first row"),
        ("The depth shall be below 3 m.", "always(depth > 3)", "other way"),
    ],
)
def test_what_check_would_flag(english, formula, finding):
    assert finding in next(findings_of_check(parse(formula), english, SCOPE))


def test_check_has_nothing_against_a_right_formula():
    assert list(findings_of_check(parse("always(depth < 3)"), "The depth shall be below 3 m.", SCOPE)) == []


def test_swaps():
    english = "When the hatch is open, the pressure stays under 2 bar until the horn sounds."
    found = [to_text(swap.formula) for swap in swaps_of(parse("always(hatch -> p_in < 2 unless horn)"), english, SCOPE)]
    assert found == [
        "always(hatch -> (p_in < 2) until horn)",
        "always(rise(hatch) -> (p_in < 2) unless horn)",
        "always(hatch -> (p_out < 2) unless horn)",
    ]
    found = [to_text(swap.formula) for swap in swaps_of(parse("always(fall(hatch) -> horn)"), "", SCOPE)]
    assert found == ["always(not hatch -> horn)", "always(fall(hatch) -> next(horn))"]


def test_a_sentence_that_leans_on_another_stays_with_it():
    text = "If a, e.g. Pump 1, then b. Otherwise c. The level is 2.5 m. x_y is low."
    assert split_obligations(text) == ["If a, e.g. Pump 1, then b. Otherwise c.", "The level is 2.5 m.", "x_y is low."]
