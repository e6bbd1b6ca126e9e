import pytest

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.syntax.parser import parse
from stlsmith.translator.drift import find_drift
from tests.support.paths import SHARED
from training.corpus.pair import read_pairs

PRESSURES = Scope({name: Signal(name, "real", "Pa", about=f"{name[2:]}let pressure") for name in ("p_in", "p_out")})


@pytest.mark.parametrize(
    ("english", "formula", "message"),
    [
        (
            "ack shall follow req within 100 ms.",
            "always(req -> eventually[0:200ms](ack))",
            "100 ms, but the formula says 200ms",
        ),
        (
            "ack shall follow req within 100 ms.",
            "always(req -> eventually[0:100](ack))",
            "100 ms, but the formula says 100",
        ),
        (
            "ack shall follow req within 100 ms.",
            "always(req -> eventually(ack))",
            "100 ms, which is not in the formula",
        ),
        ("ack shall follow req.", "always(req -> eventually[0:1s](ack))", "the bound 1s, which is not in the sentence"),
        ("speed shall not exceed 2,200 rpm.", "always(speed <= 2201)", "2,200 rpm, but the formula says 2201"),
        ("temp shall stay above −40.", "always(temp > 40)", "−40, but the formula says 40"),
        ("If door_open, fan_on shall be low.", "always(not fan_on)", "names door_open"),
        ("fan_on shall be low.", "always(door_open -> not fan_on)", "uses door_open"),
        ("speed shall stay below 5.", "always(speed > 5)", "points the other way"),
        ("speed shall never exceed v_max.", "always(speed >= v_max)", "points the other way"),
        (
            "When speed drops below 5, lamp shall not be on.",
            "always(rise(speed > 5) -> not lamp)",
            "points the other way",
        ),
    ],
)
def test_drift(english, formula, message):
    [found] = find_drift(english, parse(formula), Scope())
    assert message in found


def test_declared_units_and_descriptions_count():
    sentence = "The inlet pressure shall be under 2 kPa."
    assert find_drift(sentence, parse("always(p_in < 2000)"), PRESSURES) == []
    assert "2 kPa, but the formula says 2" in find_drift(sentence, parse("always(p_in < 2)"), PRESSURES)[0]
    assert "speaks of p_in" in find_drift(sentence, parse("always(p_out < 2000)"), PRESSURES)[0]


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")
def test_no_warning_on_the_field_sample():
    pairs = list(read_pairs(SHARED / "data/english/field_sample.jsonl"))
    assert len(pairs) == 60
    assert [
        found for pair in pairs for each in pair.readings for found in find_drift(pair.english, each, pair.scope)
    ] == []
