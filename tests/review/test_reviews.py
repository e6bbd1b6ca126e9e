"""Review lines, fingerprints and states."""

import random

import pytest

from stlsmith import InputError
from stlsmith.checking.reviews import review_warnings
from stlsmith.logic.declarations import Signal
from stlsmith.logic.diagnostic import apply_edits
from stlsmith.spec import ParseCache, parse_spec
from stlsmith.spec.fingerprints import fingerprint, review_edits, review_state, verify_edits
from stlsmith.spec.formats.req.formatting import format_spec
from stlsmith.spec.headings import heading_paths
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import open_document

SPEC = """\
signal speed: real [km/h] "vehicle speed"
signal brake: bool
signal temp: real [K]
const v_max = 130
const T = 2 s
const unused = 1
let slow = speed <= v_max
let soon(p) = eventually[0:T](p)

R-1: When braking, the car shall be slow in time.
  stl: always(brake -> soon(slow))
"""


def signed(text):
    spec = parse_spec(text)
    return apply_edits(text, review_edits(spec, spec.requirements[0]))


def state(text, columns=None):
    spec = parse_spec(text, columns=columns)
    return review_state(spec.requirements[0], spec.scope)


def test_the_recipe_of_stored_fingerprints_never_changes():
    spec = parse_spec(SPEC)
    assert fingerprint(spec.requirements[0], spec.scope) == "58994abd"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("in time", "at once"),
        ("brake ->", "rise(brake) ->"),
        ("130", "131"),
        ("2 s", "2 ms"),
        ("speed <= v_max", "speed < v_max"),
        ("eventually", "always"),
        ("km/h", "m/s"),
        ("  stl: always(brake -> soon(slow))\n", ""),
    ],
)
def test_a_change_of_meaning_ends_the_review(old, new):
    text = signed(SPEC).replace(old, new)
    assert state(text) == "changed"
    assert [each.code for each in review_warnings(open_document(text), Job())] == ["changed-since-review"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("the car shall", "the  car\n  # why\n    shall"),
        ("always(brake -> soon(slow))", "G( brake\n     => (soon(slow)) )  # checked"),
        ("\n", "\r\n"),
        ("130", "130.0"),
        ("unused = 1", "unused = 2"),
        ("[K]", "[degC]"),
        ("R-1", "R-2"),
        ("vehicle speed", "speed"),
    ],
)
def test_layout_and_unrelated_edits_do_not(old, new):
    text = signed(SPEC).replace(old, new)
    assert state(text) == state(format_spec(text)) == "reviewed"


def test_logs_have_no_part_in_a_fingerprint():
    text = signed('signal a: real\ntrace "run.csv"\nR-1: Low.\n  stl: always(a < b)\n')
    assert state(text, {name: Signal(name, "real", "V") for name in "ab"}) == "reviewed"


def test_a_second_review_replaces_the_first_and_keeps_its_remark():
    once = signed(SPEC.replace("\n", "\r\n")).rstrip() + "  # by QA\r\n"
    assert signed(once) == once
    twice = signed(once.replace("130", "120"))
    assert state(twice) == "reviewed" and twice.count("reviewed:") == 1 and twice.endswith("  # by QA\r\n")


def test_a_requirement_verified_another_way_needs_no_formula_until_its_sentence_changes():
    spec = parse_spec("R-1: The lid shall be red.")
    assert state(spec.text) == "unformalised"
    with pytest.raises(InputError, match="no complete formula"):
        signed(spec.text)
    assert state(spec.text + "\n  verify: inspection") == "verified-otherwise"
    text = apply_edits(spec.text, verify_edits(spec, spec.requirements[0], "design review"))
    assert (state(text), state(text.replace("red", "blue"))) == ("verified-otherwise", "changed")


@pytest.mark.parametrize("line", ["  verify: that the pump stops", "verify: inspection"])
def test_what_only_resembles_a_review_line_stays_english_and_is_pointed_out(line):
    spec = parse_spec(f"R-1: The tester shall\n{line}\n")
    assert spec.requirements[0].english == f"The tester shall {line.strip()}"
    assert [each.code for each in spec.diagnostics] == ["misplaced"]


def test_review_lines_in_any_place_survive_edits_and_formatting():
    lines = ["R-1: One.", "Two", "  more", "  stl: always(a)", "  stl:", "    and b", "", "  # note", "const c = 1"]
    lines += ["    verify: test", "  reviewed: 0a1b2c3d # me", "  reviewed:", "  removed: no longer in a.csv"]
    chance, cache, current = random.Random(0), ParseCache(), [""] * 8
    for _ in range(1500):
        current[chance.randrange(8)] = chance.choice(lines)
        text = "\n".join(current)
        edited, fresh = parse_spec(text, cache=cache), parse_spec(text)
        assert [(each.span, each.english) for each in edited.requirements] == [
            (each.span, each.english) for each in fresh.requirements
        ]
        assert not any(":" in each.english + each.formula_text for each in fresh.requirements)
        assert "".join(format_spec(text).split()).count(":") == text.count(":")


def test_headings_nest():
    spec = parse_spec("# Title\nA-1: a.\n## One\n### Inner\nA-2: b.\n#####\n## Two\r\nA-3: c.\n")
    assert heading_paths(spec) == [(), ("One", "Inner"), ("Two",)]
