"""Examples and comparisons in real VS Code."""

from playwright.sync_api import expect

import stlsmith

FORMULA = "always(request -> eventually[0:2s](level > 5))"


def test_saved_examples_have_the_verdicts_that_they_claim(editor):
    editor.go_to(editor.open("examples.req", f"E-1:\n  stl: {FORMULA}\n"), "always")
    editor.code_action("passing and a failing example")
    for label, verdict in (("Passing", "pass"), ("Failing", "fail")):
        card = editor.view.locator(".card", has_text=label)
        card.get_by_role("radio").check()
        expect(editor.view.locator("h2")).to_contain_text(label.lower())
        card.get_by_role("button", name="Save as CSV").click()
        editor.page.locator(".quick-input-widget").get_by_role("button", name="OK").click()
        saved = editor.workspace / f"E-1.{label.lower()}-example.csv"
        editor.wait_for(lambda saved=saved: saved.exists() and saved.stat().st_size)
        assert stlsmith.check(FORMULA, saved).verdict == verdict


def compare(editor, name):
    file = editor.open(name, "C-1: The speed shall never exceed 130.\n  stl: always(speed < 130)\n")
    editor.go_to(file, "The speed")
    editor.code_action("Compare")
    expect(editor.view.locator(".card", has_text="speed < 130")).to_contain_text("below: fail")
    other = editor.view.locator(".card", has_text="speed <= 130")
    expect(other).to_contain_text("below: pass")
    return file, other.get_by_role("button", name="I mean this")


def test_choosing_a_reading_writes_it_once(editor):
    file, choice = compare(editor, "choose.req")
    choice.evaluate("button => { button.click(); button.click(); }")  # as a fast double click does
    assert editor.save(file, "<=") == "C-1: The speed shall never exceed 130.\n  stl: always(speed <= 130)\n"


def test_a_choice_is_refused_once_the_file_has_changed(editor):
    file, choice = compare(editor, "changed.req")
    editor.keyboard.type("typo")
    changed = editor.save(file, "typo")
    choice.click()
    expect(editor.notification("The file has changed")).to_be_visible()
    assert editor.save(editor.open("changed.req"), "typo") == changed
