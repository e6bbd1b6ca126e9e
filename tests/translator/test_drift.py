import json

import pytest

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.syntax.parser import parse
from stlsmith.spec import parse_spec
from stlsmith.translator.drift import find_drift
from stlsmith.translator.records import scope_of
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


SCOPE = parse_spec("""
include "std"
signal brake: bool "brake pedal is pressed"
signal lamp: bool "warning lamp"
signal door_open: bool
signal reset_n: bool
signal speed: real [km/h]
signal temp: real [degC]
signal p: real [bar]
signal mode: {OFF, STANDBY, ACTIVE}
""").scope


@pytest.mark.parametrize(
    ("english", "edit", "formula"),
    [
        ("temp shall be between 20 and {} °C.", "60/40", "20 <= temp <= 60"),
        ("temp shall be between {} and 60 °C.", "-20/20", "-20 <= temp <= 60"),
        ("temp shall be at least {} °C.", "-20/20", "temp >= -20"),
        ("temp shall be at least {} °C.", "20/-20", "temp >= 20"),
        ("p shall stay above {} bar.", "1/0", "p > 1"),
        ("p shall stay above {} bar.", "0/1", "p > 0"),
        ("p shall be {} ± 0.2 bar.", "5/6", "4.8 <= p <= 5.2"),
        ("speed shall stay below {} km/h (12.4 mph).", "20/25", "speed < 20"),
        ("speed shall not fall faster than {} km/h per second.", "5/6", "rate(speed) >= -5"),
        ("lamp shall follow brake within {}.", "1 s/2 s", "response(brake, lamp, 1s)"),
        ("When brake goes high, lamp shall be {} within 1 s.", "on/off", "rise(brake) -> F[0:1s](lamp)"),
        ("When brake goes {}, lamp shall be on.", "high/low", "rise(brake) -> lamp"),
        ("When reset_n is {}, lamp shall be off.", "low/high", "not reset_n -> not lamp"),
        ("When the brake pedal is {}, the warning lamp shall be on.", "pressed/released", "brake -> lamp"),
        ("If the door is {}, the unit shall turn on the warning lamp.", "closed/open", "not door_open -> lamp"),
        ("If the door is open, the unit shall turn {} the warning lamp.", "on/off", "door_open -> lamp"),
        ("While door_open, lamp {} be on.", "shall/shall not", "door_open -> lamp"),
        ("While {}, lamp shall be on.", "door_open/not door_open", "door_open -> lamp"),
        ("While mode {} OFF, lamp shall be on.", "is/is not", "mode == OFF -> lamp"),
        ("When brake is on, mode shall be {}.", "STANDBY/OFF", "brake -> mode == STANDBY"),
        ("When brake is high {} door_open is high, lamp is on.", "and/or", "brake and door_open -> lamp"),
        ("If speed is above 5 {} temp is at or below 2, lamp is on.", "or/and", "speed > 5 or temp <= 2 -> lamp"),
        ("When brake rises, lamp shall be on {} 1 s.", "within/for", "rise(brake) -> F[0:1s](lamp)"),
        ("When brake rises, lamp shall be on {} 1 s.", "for at least/within", "rise(brake) -> G[0:1s](lamp)"),
        ("The {} shall be below 5 km/h.", "speed/average speed", "speed < 5"),
        ("The {} speed over 2 s shall be below 5.", "average/RMS", "mean[0:2s](speed) < 5"),
        ("The {} speed over 2 s shall be below 5.", "highest/lowest", "max[0:2s](speed) < 5"),
        ("The {} shall be below 5.", "temp/rate of change of temp", "temp < 5"),
    ],
)
def test_an_edit_to_the_sentence_is_noticed(english, edit, formula):
    before, after = (find_drift(english.format(each), parse(f"G({formula})", SCOPE), SCOPE) for each in edit.split("/"))
    assert before == [] and after


@pytest.mark.parametrize(
    ("english", "formula"),
    [
        ("lamp shall be on only when brake is high.", "not brake -> not lamp"),
        ("When brake is high, lamp shall not be on.", "lamp -> not brake"),
        ("While brake is high, no door_open or lamp is set.", "brake -> not door_open and not lamp"),
        ("lamp shall be on in STANDBY and in ACTIVE.", "mode == STANDBY or mode == ACTIVE -> lamp"),
        ("When brake rises, lamp shall not come on within 1 s.", "rise(brake) -> G[0:1s](not lamp)"),
        ("lamp shall not be on for more than 1 s.", "lamp -> F[0:1s](not lamp)"),
        ("After the first 30 s, lamp is on.", "time > 30 [s] -> lamp"),
        ("speed shall be reported at 10 Hz.", "age(speed) <= 100 [ms]"),
        ("When brake rises, lamp shall be on quickly.", "rise(brake) -> F[0:?](lamp)"),
    ],
)
def test_other_ways_to_say_it_are_no_drift(english, formula):
    assert find_drift(english, parse(f"G({formula})"), SCOPE) == []


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")
def test_few_warnings_on_peoples_sentences():
    rows = map(json.loads, (SHARED / "data/people/dev.jsonl").read_text(encoding="utf-8").splitlines())
    warned = [bool(find_drift(row["english"], parse(each), scope_of(row))) for row in rows for each in row["stl"]]
    assert sum(warned) <= 0.03 * len(warned)
