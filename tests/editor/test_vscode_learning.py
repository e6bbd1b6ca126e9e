"""Learning formulas in real VS Code, from each place where it is offered."""

import random

from playwright.sync_api import expect

import stlsmith
from tests.editor.vscode import words

LEARN = "Learn formula from traces"


def test_the_code_action_inserts_a_formula_that_separates_the_logs(editor):
    file = editor.open("settling.req")
    original = file.read_text()
    editor.go_to(file, 'trace "')
    editor.code_action(LEARN)
    best = editor.view.locator(".card").first
    expect(best).to_contain_text("none misclassified")
    expect(editor.view.locator(".key")).to_contain_text(["good", "bad"])
    formula, english = best.locator("code").inner_text(), best.locator("p").first.inner_text()
    best.get_by_role("button", name="Insert").click()

    saved = editor.save(file, f"stl: {formula}")
    assert saved.startswith(original + "\n") and english in saved
    for label, verdict in (("good", "pass"), ("bad", "fail")):
        logs = (editor.workspace / "steps" / label).glob("*.csv")
        assert {stlsmith.check(formula, log).verdict for log in logs} == {verdict}


def test_right_clicked_logs_are_learned_into_a_new_file(editor):
    editor.open("steps/good/run_01.csv")
    editor.explorer_item("run_01.csv").click()
    editor.explorer_item("run_06.csv").click(modifiers=["Shift"])
    editor.explorer_item("run_03.csv").click(button="right")
    editor.page.get_by_role("menuitem", name=LEARN).click(delay=300)  # menus ignore a click that comes at once
    expect(editor.page.get_by_placeholder("What are these 6 logs?")).to_be_visible()
    editor.pick("Good runs")
    editor.pick("steps/bad")
    best = editor.view.locator(".card").first
    formula = best.locator("code").inner_text()
    best.get_by_role("button", name="Insert").click()
    expect(editor.page.locator("[data-uri^=untitled] .view-lines")).to_contain_text(words(formula.split("(")[0]))
    editor.page.locator("[data-uri^=untitled] .view-lines").click()  # the panel may have kept the focus
    expect(editor.language).to_contain_text("stlsmith")
    expect(editor.lens("rejects")).to_contain_text(words("pass on 6 of 6"))


def test_holes_are_filled_from_the_logs(editor):
    (editor.workspace / "slow.csv").write_text("time,speed\n0,10\n1,42\n2,30\n")
    file = editor.open("holes.req", 'trace "slow.csv"\nR-1: It shall be slow.\n  stl: always(speed <= ?)\n')
    editor.go_to(file, "always")
    editor.code_action("Fill the holes from the logs")
    expect(editor.lens("pass")).to_be_visible()
    assert "?" not in editor.save(file, "<= 4")


def test_cancelling_keeps_the_best_so_far(editor):
    # Good runs have a high mean, which no formula states: larger ones keep doing better, so the search goes on.
    noise, rows = random.Random(0), []
    for run in range(2000):
        samples = [[noise.randrange(100) for _ in range(6)] for _ in range(20)]
        label = int(sum(map(sum, samples)) > 49.5 * 120)
        rows += [",".join(map(str, [run, label, time, *sample])) for time, sample in enumerate(samples)]
    (editor.workspace / "noise").mkdir()
    (editor.workspace / "noise/set.csv").write_text("trace,label,time,a,b,c,d,e,f\n" + "\n".join(rows))
    editor.command(f"stlsmith: {LEARN}")
    editor.pick("noise")
    editor.pick("A labelled set")
    expect(editor.notification("Learning")).to_contain_text("Best so far,")
    editor.answer("Learning", "Cancel")
    cards = editor.view.locator(".card")
    expect(cards.first).to_contain_text("misclassified (")
    expect(editor.view.locator("header > .note")).to_contain_text("Stopped early")
