"""Files that parse, but check less than their author meant."""

import pytest

from stlsmith.logic.diagnostic import apply_edits
from stlsmith.spec import parse_spec


def codes(text, path=None):
    return [found.code for found in parse_spec(text, path).diagnostics]


@pytest.mark.parametrize(
    "formula",
    ["x <= 5", "(a or b)  # note", "rise(a) -> eventually[0:1s](b)", "not a or eventually(b)", "once(a)", "low"],
)
def test_a_missing_always_is_reported_and_added(formula):
    text = f"let low = x < 1\nR-1: It shall hold when the engine starts.\n  stl: {formula}"
    [found] = parse_spec(text).diagnostics
    assert (found.severity, found.code) == ("warning", "first-row-only")
    assert codes(apply_edits(text, found.fixes[0].edits)) == []


@pytest.mark.parametrize(
    "formula",
    ["a until b", "x == 0 and always(x < 5)", "not eventually(a)", "always(a) -> always(b)", "safe", "next(a)"],
)
def test_a_formula_that_looks_further_is_left_alone(formula):
    assert codes(f"let safe = always(x < 1)\n  stl: {formula}") == []


@pytest.mark.parametrize(
    "sentence",
    ["Initially x is 0.", "At start-up, x is 0.", "x shall start at 0.", "At t = 0, x is 0.", "x is 0 at the start."],
)
def test_a_sentence_may_mean_the_first_row(sentence):
    assert codes(f"{sentence}\n  stl: x == 0") == []


def test_building_blocks_of_other_dialects_need_no_always():
    assert codes("low := x[t] < 5\nsafe := alw (low)", "a.stl") == []
    assert codes("low := x[t] < 5", "a.stl") == ["first-row-only"]


@pytest.mark.parametrize(
    ("head", "id", "english"),
    [
        ("SC:", "SC", ""),
        ("- Speed:\n  x is low.", "Speed", "x is low."),
        ("Note:", "line-1", "Note:"),
        ("So: x is low.", "line-1", "So: x is low."),
    ],
)
def test_a_lone_word_above_a_formula_is_an_id(head, id, english):
    [requirement] = parse_spec(f"{head}\n  stl: always(x < 1)").requirements
    assert (requirement.id, requirement.english) == (id, english)


@pytest.mark.parametrize("line", ["- y", "+ 2 * y", "* y", "/ y", "< 5"])
def test_the_unindented_end_of_a_formula_is_reported_and_joined(line):
    text = f"R-1: At the start it holds.\n  stl: 0 < x\n{line}\n"
    [found] = parse_spec(text).diagnostics
    mended = parse_spec(apply_edits(text, found.fixes[0].edits))
    assert (found.code, len(mended.requirements), mended.diagnostics) == ("misplaced", 1, ())


def test_a_bullet_after_a_formula_is_english():
    assert codes("  stl: always(x > 0)\n- The pump shall run.") == []


def test_the_end_of_a_dotted_name_is_offered_its_full_names():
    [found] = parse_spec("signal gps.eph:\nsignal pos.eph:\nsignal evh:\n  stl: always(eph < 5)").diagnostics
    assert [fix.edits[0].text for fix in found.fixes] == ["gps.eph", "pos.eph"]


def test_a_word_with_an_unreadable_letter_is_an_error():
    assert codes('  stl: always(m != "Arr\ufffdt")') == ["stray-character"]
