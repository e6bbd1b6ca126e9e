"""The shipped model, through Python and the command line."""

import json
import random
import shutil

import pytest

import stlsmith
from stlsmith.errors import InputError
from stlsmith.logic.printer import to_text
from stlsmith.logic.syntax.parser import parse
from stlsmith.spec import parse_spec
from stlsmith.translator import SHIPPED_MODEL, Precedent, suggest
from stlsmith.translator.equivalence import meaning
from stlsmith.translator.network.actions import START, successors
from stlsmith.translator.network.building import IllTypedError, build, symbols_of
from stlsmith.translator.network.prompt import read_source
from tests.commands import command
from tests.support.paths import SHARED
from training.corpus.pair import read_pairs
from training.corpus.written import held_out_pairs
from training.score import judge

DECLARATIONS = """signal speed: real [m/s] "vehicle speed"
signal T_w: real [K] "water temperature"
signal T_set: real [K] "temperature setpoint"
signal conveyor_running: bool
signal jam: bool "a jam is detected"
signal mode: {OFF, STANDBY, ACTIVE}
const t_stop = 2 s
"""
SCOPE = parse_spec(DECLARATIONS).scope


@pytest.mark.parametrize(
    ("sentence", "formula"),
    [
        ("The vehicle speed shall never exceed 36 km/h.", "always(speed <= 10)"),
        ("The water temperature shall stay below 80 °C.", "always(T_w < 353.15)"),
        ("T_w shall stay within 2 °C of T_set.", "always(abs(T_w - T_set) <= 2)"),
        (
            "If a jam is detected, the conveyor shall stop within t_stop.",
            "always(jam -> eventually[0:t_stop](not conveyor_running))",
        ),
        ("In standby mode, the conveyor shall not run.", "always(mode == STANDBY -> not conveyor_running)"),
    ],
)
def test_words_and_units_resolve_to_the_declarations(sentence, formula):
    assert suggest(sentence, SCOPE).candidates[0].stl == formula


def test_with_nothing_declared_words_become_a_name_and_the_unit_is_offered():
    translation = stlsmith.translate("The engine speed shall be at most 6,500 rpm.")
    assert translation.candidates[0].stl == "always(engine_speed <= 6500 [rpm])"
    assert translation.undeclared_units == {"engine_speed": "rpm"}


@pytest.mark.parametrize("quantity", ["speed", "pressure", "current"])
def test_the_shortest_limits_are_not_taken_for_product_properties(quantity):
    translation = suggest(f"The {quantity} shall be below 5.")
    assert translation.confident and translation.candidates[0].stl == f"always({quantity} < 5)"


def test_until_is_offered_both_ways_and_alternatives_differ():
    candidates = suggest("When trip_cmd is high, horn_on shall stay high until ack_btn is high.").candidates
    assert {"always(trip_cmd -> horn_on until ack_btn)", "always(trip_cmd -> horn_on unless ack_btn)"} <= {
        c.stl for c in candidates
    }
    assert len({meaning(candidate.formula) for candidate in candidates}) == len(candidates)
    assert sum(candidate.confidence for candidate in candidates) <= 1.0001


@pytest.mark.parametrize(
    ("sentence", "problem", "hint"),
    [
        ("The vehicle speed shall not exceed 5 kg.", "unit", "Cannot convert"),
        ("x " * 600, "other", "too long"),
        ("4.2 Braking requirements", "other", ""),
        ("", "other", ""),
    ],
)
def test_declining(sentence, problem, hint):
    translation = suggest(sentence, SCOPE)
    assert (translation.candidates, translation.problem) == ((), problem)
    assert hint in (translation.hint or "")


def test_every_walk_through_the_grammar_parses():
    source = read_source("When not_ok and inf rise 2 s, `a b` falls 5 % below -3 in 7 steps.", SCOPE)
    symbols, rng, built = symbols_of(source), random.Random(4), 0
    for _ in range(1500):
        stack, actions = START, []
        while stack and len(actions) < 40:
            options = [n for n, symbol in enumerate(symbols) if symbol in successors(stack) and symbol != "DECLINE"]
            actions.append(rng.choice(options))
            stack = successors(stack)[symbols[actions[-1]]]
        try:
            formula = None if stack else build(actions, source, SCOPE)
        except IllTypedError:
            continue
        if formula:
            built += 1
            assert parse(to_text(formula)) == formula
    assert built > 200


def test_a_damaged_model_is_a_plain_error(tmp_path):
    shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (tmp_path / "model/decoder.onnx").write_bytes(b"broken")
    with pytest.raises(InputError, match="Cannot load the model"):
        suggest("x shall be below 5.", model=tmp_path / "model")


def test_the_shipped_model_is_within_60_mb():
    assert sum(path.stat().st_size for path in SHIPPED_MODEL.iterdir()) < 60e6


def test_write_fills_sure_formulas_and_changes_nothing_else(tmp_path):
    before = "\ufeff# Café\r\nR-1: speed_kph shall never exceed 130.\r\n\r\nR-2: The pump shall react quickly.  \r\n"
    (tmp_path / "a.req").write_bytes(before.encode())
    result = command("translate", tmp_path / "a.req", "--write")
    assert (tmp_path / "a.req").read_bytes().decode() == before.replace(
        "130.", "130.\r\n  stl: always(speed_kph <= 130)"
    )
    assert result.returncode == 0 and 'R-2: no formula. "quickly"' in result.stdout


def test_json_lines(tmp_path):
    lines = [
        {
            "english": "The oil pressure shall be above 2 bar.",
            "signals": [{"name": "p", "unit": "kPa", "about": "oil pressure"}],
        }
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, [*lines, {"english": "Table 3: Limits"}])))
    first, second = map(json.loads, command("translate", "--jsonl", tmp_path / "in.jsonl").stdout.splitlines())
    assert (first["candidates"][0]["stl"], second["candidates"]) == ("always(p > 200)", [])
    assert "name the signals" in second["hint"]
    (tmp_path / "in.jsonl").write_text('{"english": "a"}\n{"english": "b", "signals": [{}]}')
    result = command("translate", "--jsonl", tmp_path / "in.jsonl")
    assert (result.returncode, result.stdout) == (2, "") and "line 2" in result.stderr


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")
def test_the_papers_literature_sentences():
    assert (
        sum(judge(pair, SHIPPED_MODEL).is_right for pair in read_pairs(SHARED / "data/english/deepstl_14.jsonl")) >= 13
    )


def test_accuracy_on_specifications_that_were_not_trained_on():
    outcomes = [judge(pair, SHIPPED_MODEL) for pair in held_out_pairs()[1::6] if pair.readings]
    sure = [outcome.is_right for outcome in outcomes if outcome.translation.confident]
    assert sum(outcome.is_right for outcome in outcomes) > 0.58 * len(outcomes)
    assert sum(sure) > 0.9 * len(sure) and len(sure) > 0.22 * len(outcomes)


def test_an_accepted_pair_corrects_a_sentence_of_the_same_pattern():
    pattern = "Whenever {} is high the operator has to consider {} to be red-tagged."
    taught = Precedent(pattern.format("leak_a", "pump_a"), parse("always(leak_a -> historically(not pump_a))"))
    sentence, wanted = pattern.format("leak_b", "pump_b"), "always(leak_b -> historically(not pump_b))"
    assert suggest(sentence).candidates[0].stl != wanted
    assert suggest(sentence, precedents=[taught]).candidates[0].stl.startswith("always(leak_b -> historically(")


def test_a_vague_deadline_is_a_hole_and_never_sure():
    translation = suggest("The conveyor shall stop quickly when a jam is detected.", SCOPE)
    assert translation.candidates[0].stl == "always(jam -> eventually[0:?](not conveyor_running))"
    assert not translation.confident and '"quickly" has no time bound' in translation.hint
