"""Fixes and one-pick changes do what they say, and nothing else."""

import json
import re
from pathlib import Path

import pytest

from stlsmith.editor.writing.declare_actions import declare_missing, declare_unknown
from stlsmith.editor.writing.drift_actions import number_actions
from stlsmith.editor.writing.suggestions import suggestion_actions
from stlsmith.editor.writing.swap_actions import find_swaps, swap_actions, swappable
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Span
from stlsmith.spec import parse_spec
from stlsmith.translator import Candidate, Translation
from stlsmith.translator.linking.misnaming import misnamings
from stlsmith.translator.network.prompt import read_source
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import open_document
from tests.server.snippets import applied, at_cursor
from tests.support.findings import static_diagnostics

HEAD = "signal temp: real [degC]\nsignal p: real [Pa]\nsignal fan: bool\nconst t_max = 90\n"


@pytest.mark.parametrize(
    ("broken", "first"),
    [
        ("always(rise(brake -> eventually[0:3s](stopped))", "always(rise(brake) -> eventually[0:3s](stopped))"),
        ("always(fall(x > 1 and b -> c)", "always(fall(x > 1 and b) -> c)"),
        ("always(once[0:1s](a -> b)", "always(once[0:1s](a) -> b)"),
        ("always(mean[0:1s](x - y < 1)", "always(mean[0:1s](x - y) < 1)"),
        ("always(a -> always[0:1s](b -> c)", "always(a -> always[0:1s](b -> c))"),
        ("always(rise(a) -> b", "always(rise(a) -> b)"),
    ],
)
def test_the_likeliest_place_for_a_bracket_comes_first(broken, first):
    document = open_document(f"  stl: {broken}")
    [problem] = document.spec.diagnostics
    assert applied(document, problem.fixes[0].edits) == f"  stl: {first}"
    assert all(
        open_document(applied(document, fix.edits)).spec.requirements[0].block.parsed.ok for fix in problem.fixes
    )


@pytest.mark.parametrize(
    ("english", "template", "old", "new"),
    [
        ("When temp exceeds 90, fan is on within 8 s.", "rise(temp > t_max) -> F[0:{}](fan)", "5s", "8s"),
        ("When temp exceeds 95 °C, fan is on within 5 s.", "rise(temp > {}) -> F[0:5s](fan)", "90", "95"),
        ("temp shall stay below 95.", "temp < {}", "t_max", "95"),
        ("fan is on after 2 s and within 2500 ms.", "F[{}](fan)", "2:5s", "2s:2500ms"),
        ("p shall stay below 3 kPa.", "p < {}", "2000", "3 [kPa]"),
        ("p shall stay below 0 bar.", "p < {}", "1 [bar]", "0 [bar]"),
        ("temp shall be between 20 and 40 °C.", "20 <= temp <= {}", "60", "40"),
        ("temp shall be between 20 and 60 °C.", "{} <= temp <= 60", "-20", "20"),
        ("The average temp over 3 s is below 90.", "mean[0:{}](temp) < t_max", "2s", "3s"),
        ("fan shall be reported every 300 ms.", "age(fan) <= {}", "0.5", "300 [ms]"),
    ],
)
def test_only_the_number_that_drifted_changes(english, template, old, new):
    text = f"{HEAD}{english}\n  stl: always({template})  # why\n"
    document = open_document(text.format(old))
    [action] = number_actions(document, document.spec.requirements[0])
    assert applied(document, action.edits) == text.format(new)
    assert static_diagnostics(open_document(text.format(new))) == []


def test_an_unknown_name_is_declared_and_not_replaced_by_itself():
    document, offset = at_cursor(f"{HEAD}torque shall not exceed 300.\n  stl: always($0torque <= 300)")
    same = Translation((Candidate(parse("always(torque <= 300)"), 0.95),))
    assert list(suggestion_actions(document, document.spec.requirements[0], same)) == []
    [action] = declare_unknown(document, Span(offset, offset))
    assert action.title == "Add 'signal torque: real'"
    assert open_document(applied(document, action.edits)).spec.diagnostics == ()


def test_what_the_translator_misses_is_declared():
    english = "The motor temperature shall stay below 90."
    document = open_document(f'signal t_oil: real "oil temperature"\n{english}')
    source = read_source(english, document.scope)
    [action] = declare_missing(document, next(misnamings(parse("always(t_oil < 90)"), source.words, source.entries)))
    assert action.title == "Declare 'motor temperature'"
    assert '\nsignal motor_temperature: real "motor temperature"\n' in applied(document, action.edits)


@pytest.mark.parametrize("formula", ["always(x > foo)", "always[0:foo](x > 1)"])
def test_advice_is_in_the_files_own_dialect(formula):
    text = f"float x\nout = {formula}\n"
    [problem] = parse_spec(text, "a.stl").diagnostics
    mended = parse_spec(re.search("as in '(.*)'", problem.message)[1] + "\n" + text, "a.stl")
    assert (mended.dialect, mended.diagnostics) == ("rtamt", ())


@pytest.mark.parametrize("written", ["", "\n  stl: always(p_in > 5 -> fan)"])
def test_one_pick_changes_a_draft_or_a_written_formula(written):
    head = "signal p_in: real [Pa]\nsignal p_out: real [Pa]\nsignal fan: bool\nWhen p is above 5, fan is on."
    document = open_document(head + written)
    [requirement] = document.spec.requirements
    formula = swappable(requirement, Translation((Candidate(parse("always(p_in > 5 -> fan)"), 0.5),)))
    actions = swap_actions(document, requirement, find_swaps(formula, requirement.english, document.scope, Job()))
    assert {applied(document, action.edits).removeprefix(head + "\n  stl: ") for action in actions} >= {
        "always(rise(p_in > 5) -> fan)",
        "always(p_in > 5 -> next(fan))",
        "always(p_out > 5 -> fan)",
    }


@pytest.mark.parametrize(
    ("line", "ends"),
    [
        ("  stl: always(a)", True),
        ("  stl: speed < 5  # why", True),
        ("  stl: a unless door", True),
        ("  reviewed: 3f9a1c07", True),
        ("    ", True),
        ("  stl: always(a ->", False),
        ("  stl: always(a and", False),
        ("  stl:", False),
        ("  wrapped English", False),
    ],
)
def test_enter_after_a_finished_formula_starts_in_the_first_column(line, ends):
    configuration = Path(__file__).parents[2] / "vscode-client/language-configuration.json"
    rules = json.loads(configuration.read_text(encoding="utf-8"))["onEnterRules"]
    assert any(re.search(rule["beforeText"], line) for rule in rules) == ends
