"""The review walk, the import and the signal picker, as an editor asks for them."""

import pytest

from stlsmith.editor.edits import edits_between
from stlsmith.editor.review import walk
from stlsmith.editor.review.import_edits import import_edits
from stlsmith.editor.writing.signal_choices import signal_choices
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import apply_edits
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import Workspace, open_document
from tests.server.snippets import applied, at_cursor

SPEED = "const limit = 130\nR-1: The speed shall never exceed the limit.  \n"


def shown(text, formula=None):
    workspace = Workspace()
    document = workspace.open(text)
    draft = walk.drafted(workspace, document, 0, formula)
    return document, draft, walk.step_of(*draft, "", Job())


def waiting(text):
    return [each.id for each in walk.waiting(open_document(text))]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_accepting_a_draft_writes_it_with_its_review(newline):
    document, draft, step = shown(SPEED.replace("\n", newline), "always(speed <= limit)")
    assert step.can_accept and "speed" in step.read_back
    text = applied(document, walk.decision_edits(document, draft, step.fingerprint))
    assert text == f"{SPEED}  stl: always(speed <= limit)\n  reviewed: {step.fingerprint}\n".replace("\n", newline)
    assert waiting(text) == []


def test_verifying_another_way_writes_no_draft():
    document, draft, step = shown(SPEED, "always(speed <= limit)")
    text = applied(document, walk.decision_edits(document, draft, step.fingerprint, "inspection"))
    assert "verify: inspection" in text and "stl:" not in text and waiting(text) == []


def test_what_changed_after_it_was_shown_is_not_signed_for():
    *_, step = shown(SPEED, "always(speed <= limit)")
    document, draft, _ = shown(SPEED.replace("130", "150"), "always(speed <= limit)")
    with pytest.raises(InputError, match="changed while it was on show"):
        walk.decision_edits(document, draft, step.fingerprint)


@pytest.mark.parametrize("formula", ["always(speed <= ?)", "always(speed <="])
def test_a_draft_with_a_hole_or_an_error_cannot_be_accepted(formula):
    document, draft, step = shown(SPEED, formula)
    assert step.doubts and not step.can_accept
    with pytest.raises(InputError, match="Mend that"):
        walk.decision_edits(document, draft, step.fingerprint)


def test_a_formula_is_shown_on_one_line_without_its_comments():
    *_, step = shown("R-1: Low.\n  stl: always(a < 1  # why\n    and b < 2)\n")
    assert step.formula == "always(a < 1 and b < 2)"


def test_the_walk_starts_with_what_changed_and_leaves_out_what_is_settled():
    text = "A-1: One.\nA-2: Two.\n  verify: test\nA-3: Three.\n  stl: always(x)\n  reviewed: 00000000\n"
    assert waiting(text + "A-4: Four.\n  removed: no longer in old.csv\n") == ["A-3", "A-1"]


@pytest.mark.parametrize(("old", "new"), [("", "a\n"), ("a\r\nb", "a\r\nb\r\nc"), ("a\nb\nc\n", "b\nx\n"), ("a", "")])
def test_edits_between_two_texts_turn_one_into_the_other(old, new):
    assert apply_edits(old, edits_between(old, new)) == new


def test_an_import_touches_only_what_changed(tmp_path):
    table = tmp_path / "spec.csv"
    table.write_text("ID,Requirement\nA-1,The pump shall run.\nA-2,The fan shall stop.\n")
    text = apply_edits("", import_edits("", table, None, None, Job())[1])
    assert import_edits(text, table, None, None, Job())[1] == []
    table.write_text(table.read_text().replace("stop", "start"))
    (edit,) = import_edits(text, table, None, None, Job())[1]
    assert edit.text == "A-2: The fan shall start.\n"


@pytest.mark.parametrize(
    ("snippet", "expected"),
    [
        ("R-1:\n  stl: always($0 > 1)\n", "R-1:\n  stl: always(`oil temp` > 1)\n"),
        ("R-1:\n  stl: x > 1 and $0\n", "R-1:\n  stl: x > 1 and `oil temp`\n"),
        ("R-1:\n  stl: not$0\n", "R-1:\n  stl: not `oil temp`\n"),
        ("R-1: The$0 oil.\n", "signal `oil temp`: real [K]\nR-1: The oil.\n"),
    ],
)
def test_a_chosen_signal_is_inserted_in_a_formula_and_declared_elsewhere(tmp_path, snippet, expected):
    (tmp_path / "run.csv").write_text("time,x,oil temp [K]\n0,1.5,300.5\n")
    document, offset = at_cursor(f'trace "run.csv"\n{snippet}', tmp_path / "a.req")
    choice = next(each for each in signal_choices(document, offset) if each.name == "oil temp")
    assert (choice.about, applied(document, [choice.edit])) == ("real [K]", f'trace "run.csv"\n{expected}')
