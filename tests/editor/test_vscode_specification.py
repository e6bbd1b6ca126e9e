"""A whole specification in real VS Code: imported, reviewed, checked, and imported again. The tests go in order."""

import re

import pytest
from playwright.sync_api import expect

from stlsmith.spec import parse_spec
from stlsmith.spec.fingerprints import review_state
from tests.editor import rig
from tests.editor.launching import launch
from tests.editor.vscode import words


@pytest.fixture(scope="module")
def running_editor(browser, tmp_path_factory):
    with launch(browser, tmp_path_factory.mktemp("specification")) as editor:
        rig.write_logs(editor.workspace)
        yield editor


def states(text):
    spec = parse_spec(text, None)
    return {each.id: review_state(each, spec.scope) for each in spec.requirements}


def test_a_workbook_is_imported_and_its_signals_are_found(editor):
    file = rig.import_workbook(editor, rig.SENTENCES, "Create rig.req")
    assert states(editor.save(file, "RIG-100")) == dict.fromkeys(rig.SENTENCES, "unformalised")
    rig.attach_logs(editor, file)
    editor.command("stlsmith: Find a signal")
    editor.page.locator(".quick-input-box input").fill("press")
    expect(editor.page.locator(".quick-input-list .monaco-list-row")).to_have_count(1)
    editor.pick("pressure")
    editor.keyboard.press("Enter")
    assert "signal pressure: real [bar]\n" in editor.save(file, "signal pressure")


def test_the_review_is_done_from_the_keyboard(editor):
    file = editor.open("rig.req")
    editor.command("stlsmith: Review requirements")
    view = editor.view
    expect(view.locator("h1")).to_have_text("RIG-1 · 1 of 100 · no formula")
    expect(view.locator("dl")).to_contain_text(re.compile(r"never exceed 130.*Draft.*speed <= 130.*It says", re.DOTALL))
    expect(view.locator(".figures h2")).to_have_text(["Passing example", "Failing example"])
    editor.picture("review")
    rig.review_the_first_five(editor)
    text = editor.save(file, "verify: inspection")
    settled = {id: state for id, state in states(text).items() if state != "unformalised"}
    assert settled == {"RIG-1": "reviewed", "RIG-2": "reviewed", "RIG-3": "reviewed", "RIG-5": "verified-otherwise"}
    assert "stl: always(temperature < 90)" in text
    expect(editor.page.locator(".statusbar")).to_contain_text("96 to review")


def test_the_planted_failure_is_found_from_the_testing_view(editor):
    editor.command("Testing: Focus on Test Explorer View")
    for name in ("rig.req", "Limits", "RIG-3"):
        editor.unfold_test(name)
    order = ["rig.req", "Limits", "RIG-3", *rig.LOGS_WORST_FIRST, "RIG-1", "RIG-2", "RIG-4", "RIG-5", "Speed grades"]
    assert re.search(".*\n".join(map(re.escape, order)), "\n".join(editor.test_rows()))
    expect(editor.test_row("cruise.req")).to_be_visible()  # never opened
    editor.test_row("run_7.csv").click()

    view = editor.view
    expect(view.locator("main")).to_contain_text("2 violations, 4.1 s in all, worst at 50 s (150 s in the log)")
    expect(view.locator(".step")).to_contain_text("Violation 1 of 2: 25 to 25.1 s")
    view.get_by_role("button", name="Next").click()
    expect(view.locator(".step")).to_have_text("Violation 2 of 2: 50 to 54 s (from 150 s in the log)")
    editor.picture("testing")

    # With no tab open on the requirements, the tree and the plot still follow the log.
    rig.write_logs(editor.workspace, excess=96)
    expect(editor.test_row("run_7.csv")).to_contain_text("margin -6")
    expect(view.locator("main")).to_contain_text("worst at 25 s")


def test_the_failure_is_in_the_gutter_in_problems_and_in_the_status_bar(editor):
    editor.open("rig.req")
    expect(editor.page.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]")).to_have_count(1)
    expect(editor.page.locator(".statusbar")).to_contain_text(re.compile(r"\d fail"))
    editor.filter_problems("RIG-3 fails")
    expect(editor.problems).to_have_text([words("RIG-3 fails on runs/run_7.csv")])
    editor.picture("problems")


def test_a_changed_workbook_flags_exactly_what_changed(editor):
    changed = {"RIG-2": "The pressure shall never exceed 6 bar.", "RIG-5": "The housing shall be painted grey."}
    editor.command("View: Show Explorer")
    file = rig.import_workbook(editor, rig.SENTENCES | changed | {"RIG-101": "The fan shall be on."}, "Update rig.req")
    editor.filter_problems("since its review")
    expect(editor.problems).to_have_text([re.compile(f"{id} has changed") for id in changed])
    after = states(editor.save(file, "RIG-101"))
    assert [id for id, state in after.items() if state == "changed"] == list(changed)
    assert [id for id, state in after.items() if state == "reviewed"] == ["RIG-1", "RIG-3"]
    editor.command("stlsmith: Review requirements")
    expect(editor.view.locator("h1")).to_have_text("RIG-2 · 1 of 99 · changed since review")
    expect(editor.view.locator(".figures h2")).to_have_count(2)
    editor.picture("changed")
    editor.command("View: Toggle Panel Visibility")
