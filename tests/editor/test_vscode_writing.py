"""Writing requirements in real VS Code."""

import re

from playwright.sync_api import expect


def test_tab_accepts_the_ghost_text(editor):
    file = editor.open("typed.req", "")
    expect(editor.status).to_contain_text("ready")
    editor.type_for_ghost_text("The speed shall never exceed 130.")
    editor.keyboard.press("Tab")
    expect(editor.ghost_text).to_have_count(0)
    # VS Code applies its rules for Enter only to a line that it has coloured.
    expect(editor.page.locator(".view-lines").get_by_text("always", exact=True)).to_be_visible()
    editor.page.wait_for_timeout(1000)
    editor.keyboard.type("\nThe signal")  # English again: no indent, and no snippet on Enter
    editor.page.wait_for_timeout(500)
    editor.keyboard.type("\nends here")
    expected = "The speed shall never exceed 130.\n  stl: always(speed <= 130)\nThe signal\nends here"
    assert editor.save(file, "ends here") == expected


def test_a_broken_formula_is_underlined_until_it_is_mended(editor):
    editor.open("broken.req", "R-1: Café 🚗.\r\n  stl: always(speed <= 130")
    expect(editor.errors).to_have_count(1)
    editor.keyboard.press("F8")
    expect(editor.page.locator(".marker-widget")).to_contain_text(re.compile(r"[()]"))
    editor.keyboard.press("Escape")
    editor.keyboard.press("Control+End")
    editor.keyboard.type(")")
    expect(editor.errors).to_have_count(0)


def test_hover_reads_a_formula_back(editor):
    file = editor.open("cruise.req")
    expect(editor.lens("fail")).to_be_visible()
    editor.go_to(file, "eventually[0:100ms]")
    editor.show_hover()
    expect(editor.hover).to_contain_text("within the next 100 ms, mode is STANDBY")


def test_a_breach_file_is_checked_and_a_mesh_is_left_alone(editor):
    editor.open("bracket.stl", "solid bracket\n  facet normal 0 0 1\n  endfacet\nendsolid bracket\n")
    editor.open("limits.stl", "signal speed\nphi := alw_[5, 1] (speed[t] < 130)\n")
    expect(editor.language).to_contain_text("Breach")
    expect(editor.errors.first).to_be_attached()
    editor.open("bracket.stl")
    expect(editor.language).to_have_text("Plain Text")
