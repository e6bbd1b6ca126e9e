"""Where suggestions go, given a translation. The model itself is asked in test_protocol.py."""

import pytest

from stlsmith.checking.drift_warnings import drift_warnings
from stlsmith.editor.evidence.solver_findings import find_drift
from stlsmith.editor.offers import Found
from stlsmith.editor.writing.declare_actions import declare_columns, declare_units
from stlsmith.editor.writing.suggestions import (
    ghost_text,
    question_of,
    slot_at,
    suggestion_actions,
    translation_hints,
    translations,
)
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Span
from stlsmith.lsp.features.translating import _kept
from stlsmith.translator import Candidate, Translation
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import Workspace, open_document
from tests.server.snippets import applied, at_cursor
from tests.support.findings import static_diagnostics


def translation(confidence=0.95):
    return Translation((Candidate(parse("always(x < 5)"), confidence), Candidate(parse("always(x <= 5)"), 0.04)))


def accepted(snippet, confidence=0.95):
    document, offset = at_cursor(snippet)
    slot = slot_at(document, offset)
    return [applied(document, [edit]) for edit in ghost_text(slot, translation(confidence))] if slot else []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x is low.$0", "x is low.\n  stl: {}"),
        ("R-1: x is\n  low. $0\nR-2: Next.", "R-1: x is\n  low. \n  stl: {}\nR-2: Next."),
        ("x is low.\n$0\n", "x is low.\n  stl: {}\n"),
        ("x is low.\r\n  $0", "x is low.\r\n  stl: {}"),
        ("x is low.\n  stl:$0", "x is low.\n  stl: {}"),
        ("x is low.\n  stl: $0\n", "x is low.\n  stl: {}\n"),
        ("x is low.\n  stl: always(x $0", "x is low.\n  stl: {}"),
        ("x is low.\n  stl: alw$0", "x is low.\n  stl: {}"),
    ],
)
def test_ghost_text_with_an_alternative(before, after):
    assert accepted(before) == [after.format("always(x < 5)"), after.format("always(x <= 5)")]


@pytest.mark.parametrize(
    "snippet",
    [
        "x is$0 low.",
        "x is$0\n  low.",
        "x is low.$0\n  stl: always(x < 4)",
        "x is low.\n  stl: always(x < 5)$0",
        "x is low.\n  stl: eventually($0",
        "x is low.\n  stl: always(x <=$0",
        "x is low.\n\n$0",
        "x is low.\n$0\n  stl: always(x < 4)",
        "x is low.\n# note$0",
        "signal x: real$0",
        "$0",
    ],
)
def test_no_ghost_text(snippet):
    assert accepted(snippet) == []


def test_an_unsure_formula_is_an_action_but_no_ghost_text():
    assert accepted("x is low.$0", confidence=0.8) == []
    document = open_document("x is low.  \r\n")
    first, _ = suggestion_actions(document, document.spec.requirements[0], translation(0.8))
    assert (first.title, first.preferred) == ("Insert formula: always(x < 5) (80% likely)", False)
    assert applied(document, first.edits) == "x is low.  \r\n  stl: always(x < 5)\r\n"


def test_drift_is_mended_without_losing_a_comment():
    document = open_document("x shall stay below 5.\n  stl: always(  # one\n    x < 7)  # two\n")
    assert {found.code for found in static_diagnostics(document)} == {"drift"}
    first, action, _ = suggestion_actions(document, document.spec.requirements[0], translation())
    assert (first.title, first.preferred) == ("Change 7 to 5 in the formula", True)
    assert (action.title, action.preferred) == ("Translate again: always(x < 5)", False)
    mended = applied(document, action.edits)
    assert mended == "x shall stay below 5.\n  stl: always(x < 5)  # one\n    # two\n"
    assert static_diagnostics(open_document(mended)) == []


def test_a_drift_warning_outlives_other_edits_but_not_its_own(tmp_path):
    text, path = "const k = 7\nx shall stay below 5.\n  stl: always(x < k)\n", tmp_path / "a.req"
    workspace = Workspace()
    first = workspace.open(text, path)
    found = Found(find_drift(first, Job()), first)
    assert (warnings := list(found.diagnostics(first)))
    assert list(found.diagnostics(workspace.open("# up\n" + text, path))) == [each.moved(5) for each in warnings]
    assert list(found.diagnostics(workspace.open(text.replace("= 7", "= 5"), path))) == []
    assert list(found.diagnostics(workspace.open(text.replace("below 5", "below 7"), path))) == []


def test_drift_is_found_once_an_error_elsewhere_is_gone(tmp_path):
    text, path = "x shall stay below 5.\n  stl: always(x < 7)\n", tmp_path / "a.req"
    workspace = Workspace()
    for head, is_expected in [("const x = ?\n", False), ("", True), ("const x = ?\n", False)]:
        assert bool(drift_warnings(workspace.open(head + text, path), Job())) == is_expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('signal x: real "its x"  # note\n', 'signal x: real [km/h] "its x"  # note\n'),
        ("signal y: bool\n\nText.\n", "signal y: bool\nsignal x: real [km/h]\n\nText.\n"),
        ("# Title\n\nText.\n", "# Title\n\nsignal x: real [km/h]\n\nText.\n"),
        (
            "  stl: always(door -> mode == OFF and y > 1)\n",
            "signal door: bool\nsignal mode: text\nsignal y: real\nsignal x: real [km/h]\n\n"
            "  stl: always(door -> mode == OFF and y > 1)\n",
        ),
    ],
)
def test_declaring_a_unit_adds_no_error(before, after):
    document = open_document(before)
    (action,) = declare_units(document, {"x": "km/h"}, parse("always(x < 5)"))
    assert applied(document, action.edits) == after
    assert open_document(after).spec.diagnostics == ()


def test_declaring_the_columns(tmp_path):
    (tmp_path / "run.csv").write_text("time,speed [m/s],q[0],gear\n0,2.5,3,LOW\n")
    document = open_document('trace "run.csv"  # mine\n\n  stl: always(gear != HIGH)\n', tmp_path / "a.req")
    (action,) = declare_columns(document, Span(3, 3))
    declared = open_document(applied(document, action.edits), tmp_path / "a.req")
    assert declared.text.startswith(
        'trace "run.csv"  # mine\nsignal speed: real [m/s]\nsignal `q[0]`: real\nsignal gear: {LOW, HIGH}\n\n'
    )
    assert (declared.spec.diagnostics, list(declare_columns(declared, Span(3, 3)))) == ((), [])


@pytest.mark.parametrize(
    ("answer", "code", "words"),
    [
        (translation(0.6), "draft", "An unsure draft is among the quick fixes (60% likely): always(x < 5)"),
        (Translation(translation(0.5).candidates, "other", "Why."), "draft", "Why. An unsure draft"),
        (Translation((Candidate(parse("always(x < ?)"), 0.5),), "vague", "How low?"), "vague", "always(x < ?)"),
        (Translation((), "other", "Name the signals."), "untranslated", "Name the signals."),
    ],
)
def test_no_sentence_is_met_with_silence(answer, code, words):
    document = open_document("x is low.\nx is low.\n  verify: inspection\n")
    question = question_of(document.spec.requirements[0])
    [remark] = translation_hints(document, {question: answer})
    assert (remark.subject, remark.code) == (0, code) and words in remark.words[0]
    assert translation_hints(document, {question: translation()}) == []


def test_a_requirement_is_no_precedent_for_itself(monkeypatch):
    monkeypatch.setattr(
        "stlsmith.editor.writing.suggestions.suggest", lambda *given: [each.english for each in given[3]]
    )
    document = open_document("One.\n  stl: a\nTwo.\n  stl: b\nOne.\n")
    found = translations(document, [*map(question_of, document.spec.requirements)], None, Job())
    assert [*found.values()] == [["Two."], ["One."], ["One.", "Two."]]


def test_translations_are_dropped_when_the_accepted_pairs_change(tmp_path):
    workspace, text = Workspace(), "One.\n  stl: a\nTwo.\n"
    known = _kept(workspace.open(text, tmp_path / "a.req"), None)
    assert _kept(workspace.open(text + "Three.\n", tmp_path / "a.req"), None) is known
    assert _kept(workspace.open(text + "  stl: b\n", tmp_path / "a.req"), None) is not known
