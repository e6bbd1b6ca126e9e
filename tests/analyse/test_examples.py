import json
import random

import pytest

import stlsmith
from stlsmith.analyse.example_log import ExampleLog
from stlsmith.analyse.example_search import are_proved_equivalent, disagreement, failing_example, passing_example
from stlsmith.analyse.fault_search import find_faults
from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
from tests.analyse.lasso import random_requirement
from tests.commands import command
from tests.support.client import Client

SPEC = """signal speed: real [km/h]
signal brake: bool
signal mode: {OFF, STANDBY, ACTIVE}
R-1: When brake goes high, mode shall be STANDBY within 100 ms.
  stl: always(rise(brake) -> eventually[0:100ms](mode == STANDBY))
R-2: The speed shall never exceed 130 km/h.
  stl: always(speed < 130)
"""


def verdict_of_saved(formula, example, folder):
    (folder / "example.csv").write_text(example.table.as_csv())
    return stlsmith.check(formula, folder / "example.csv").verdict


@pytest.mark.parametrize(
    "text",
    [
        "always(rise(f) -> eventually[0:5us](always[0:2h](not s)))",
        "always(historically[0:5min](x - y > 3) and not p -> eventually[0:1min](alarm))",
        "always(rise(a) -> (x >= 30) until (y > 80 or p))",
        "always[10:inf](abs(x - y) <= 0.05 * y)",
        "always(v * i < 500 and v / i > 2)",
        "always(a -> next(b) and (p since[0:3] q))",
        "eventually[0:45min](T >= 80)",
        'always(mode != "OTHER")',
        "always(x < (if p then max(y, 3) else y ^ 2))",
        "always(mean[0:10s](current) < 20)",
        "always(armed -> voltage >= at(rise(armed), voltage) - 1.5)",
        "always(counter == (prev(counter) + 1) % 16)",
        "always(count[0:1h](rise(pump)) <= 6)",
        "always(duration[0:8h](door) < 1200)",
        "always(abs(rate(x)) <= 0.5 or changed(p))",
        "always(bit(flags, 2) and time > 30 -> eventually[0:2s](alarm))",
        "always(x - x[t-1s] < 5)",
        "always(age(fix) > 15 -> eventually[0:1s](abort))",
    ],
)
def test_saved_examples_pass_and_fail(text, tmp_path):
    formula = resolve(parse(text), Scope())
    passing, failing = passing_example(formula, {}), failing_example(formula, {})
    assert (verdict_of_saved(formula, passing, tmp_path), verdict_of_saved(formula, failing, tmp_path)) == (
        "pass",
        "fail",
    )
    assert len(passing.table.ticks) <= 64


def test_most_sound_random_formulas_get_both_examples():
    rng = random.Random(2)
    formulas = [
        formula for formula in (random_requirement(rng) for _ in range(50)) if not any(find_faults([formula], {}))
    ]
    complete = [formula for formula in formulas if passing_example(formula, {}) and failing_example(formula, {})]
    assert len(complete) >= 0.85 * len(formulas)


@pytest.mark.parametrize(
    "pair",
    [
        ("always(x < 5)", "always(x <= 5)"),
        ("always(a -> eventually[0:2](b))", "always(rise(a) -> eventually[0:2](b))"),
        ("always(a -> p until q)", "always(a -> p unless q)"),
        ("always(a -> eventually[0:100ms](b))", "always(a -> eventually[0:101ms](b))"),
    ],
)
def test_rivals_disagree_on_the_trace_shown(pair, tmp_path):
    example = disagreement(*map(parse, pair), {})
    verdicts = [verdict_of_saved(text, example, tmp_path) for text in pair]
    assert verdicts[0] == "fail" and verdicts[1] in ("pass", "untriggered")


@pytest.mark.parametrize(
    "pair",
    [
        ("always(a -> s_next(b))", "always(a -> next(b))"),
        ("always(a -> eventually[0:5](b) and eventually(b))", "always(a -> eventually[0:5](b))"),
    ],
)
def test_formulas_that_differ_only_at_the_end_of_a_log_are_not_the_same(pair):
    formulas = [parse(text) for text in pair]
    assert not are_proved_equivalent(*formulas, {})
    assert disagreement(*formulas, {}).verdicts == ("fail", "pass")


def test_formulas_of_which_a_short_log_decides_only_one_are_not_the_same():
    pair = "always(a -> eventually[0:5](b))", "not eventually(a and always[0:5](not b))"
    compared = json.loads(command("compare", *pair, "--json").stdout)
    assert (compared["relation"], compared["verdicts"]) == ("different", ["pass", "inconclusive"])


@pytest.mark.parametrize("text", ["always[2:9](a -> b)", "always[0:1h](rise(a) -> eventually[0:1ms](b))"])
def test_a_bounded_always_is_triggered_in_its_passing_example(text):
    assert passing_example(parse(text), {}).verdicts == ("pass",)


def test_formulas_in_two_units_are_not_compared_as_bare_numbers():
    compared = command("compare", "always(v < 1 [V])", "always(v < 1 [mV])")
    assert compared.returncode == 2 and "both V and mV" in compared.stderr


def test_two_mode_signals_are_compared_by_their_declared_values():
    signals = {name: Signal(name, "enum", values=values) for name, values in (("m", ("A", "B")), ("n", ("B", "C")))}
    columns = passing_example(parse("always(m == n)"), signals).table.columns
    assert {*columns["m"], *columns["n"]} == {"B"}


def test_numbered_modes_take_their_declared_values():
    formula, signals = parse("always(gear <= 2)"), {"gear": Signal("gear", "enum", values=("1", "2", "3"))}
    assert set(passing_example(formula, signals).table.columns["gear"]) <= {1, 2}
    assert max(failing_example(formula, signals).table.columns["gear"]) == 3
    assert set(passing_example(parse("always(p -> gear != 1)"), signals).table.columns["gear"]) <= {1, 2, 3}


@pytest.mark.parametrize("text", ["always(x > 1e308 * 10)", 'always(gear == "nan")'])
def test_what_no_log_can_hold_gets_no_example(text):
    assert passing_example(parse(text), {}) is None


def test_a_signal_named_time_is_explained():
    with pytest.raises(stlsmith.InputError, match="Rename the signal"):
        passing_example(parse("always(time < 3)"), {})


def test_cells_never_become_spreadsheet_formulas():
    text = ExampleLog([0], {"=cmd()": ["@SUM(1)"], "x": [-1.0]}, {}).as_csv()
    assert text == "time [s], =cmd(),x\n0, @SUM(1),-1\n"


def test_commands_write_vectors_that_check_agrees_with(tmp_path):
    spec, out = tmp_path / "a.req", tmp_path / "vectors"
    spec.write_text(SPEC.split("R-2")[0])
    assert command("examples", spec, "--out", out).returncode == 0
    assert [command("check", spec, out / f"R-1-{kind}.csv").returncode for kind in ("passing", "failing")] == [0, 1]
    (out / "R-1-passing.csv").write_text("mine")
    assert command("examples", spec, "--out", out).returncode == 2
    assert (out / "R-1-passing.csv").read_text() == "mine"
    assert command("examples", "always(x > 5 and x < 3)").returncode == 3
    same = command("compare", "always(a -> b)", "not eventually(a and not b)", "--json")
    assert json.loads(same.stdout)["relation"] == "equivalent"


def test_undeclared_words_may_be_signals_so_nothing_is_proved_from_their_differing():
    compared = command("compare", "always(x == A -> x != B)", "always(true)", "--json")
    assert json.loads(compared.stdout)["relation"] != "equivalent"


def test_a_refused_requirement_leaves_the_others_their_examples(tmp_path):
    (tmp_path / "a.req").write_text(
        "signal time: real\nsignal x: real\nR-1:\n  stl: always(time < 5)\nR-2:\n  stl: always(x < 5)\n"
    )
    finished = command("examples", tmp_path / "a.req", "--json")
    refused, served = json.loads(finished.stdout)["examples"]
    assert finished.returncode == 3 and "time" in refused["note"] and served["passing"] and served["failing"]


def test_through_the_server(tmp_path):
    with Client(options={"clientCommands": True}) as client:
        uri = client.open(tmp_path / "a.req", SPEC + "R-3:\n  stl: always(speed > 140)\n")
        client.diagnostics(uri, until=lambda found: [each["code"] for each in found].count("conflict") == 2)
        shown = client.request("stlsmith/examples", {"uri": uri, "id": "R-1"})["examples"]
        assert [(each["label"], bool(each["plot"]["violations"])) for each in shown] == [
            ("Passing", False),
            ("Failing", True),
        ]
        choices = client.request("stlsmith/compare", {"uri": uri, "id": "R-2"})["choices"]
        assert [(each["formula"], each["verdict"]) for each in choices] == [
            ("always(speed < 130)", "fail"),
            ("always(speed <= 130)", "pass"),
        ]
