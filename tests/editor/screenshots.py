"""Retakes the pictures in docs/images from real VS Code: `make screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.editor.launching import ROOT, chromium, launch

SENTENCE = "CC-5: If the brake pedal is pressed, the throttle shall be below 5 within 500 ms."


def main():
    with tempfile.TemporaryDirectory() as home, chromium() as browser, launch(browser, Path(home)) as editor:

        def shoot(name):
            editor.page.wait_for_timeout(1500)
            expect(editor.page.locator("#status\\.progress")).to_be_hidden()  # "Activating Extensions..."
            editor.page.screenshot(path=ROOT / f"docs/images/{name}.png")

        file = editor.open("cruise.req")
        editor.command("View: Toggle Primary Side Bar Visibility")
        editor.page.set_viewport_size({"width": 1000, "height": 720})
        expect(editor.lens("fail")).to_be_visible()
        editor.go_to(file, "eventually[0:100ms]")
        editor.show_hover()
        expect(editor.hover).to_be_visible()
        shoot("hover")

        editor.keyboard.press("Escape")
        editor.keyboard.press("Control+End")
        editor.keyboard.type(f"\n{SENTENCE}")
        expect(editor.ghost_text).to_contain_text("stl:")
        shoot("ghost-text")

        editor.reset()
        editor.page.set_viewport_size({"width": 1400, "height": 800})
        editor.open("cruise.req")
        editor.lens("fail").click()
        expect(editor.view.locator(".explanation")).to_be_visible()
        for theme, name in (("light", "plot-light"), ("dark", "plot")):
            editor.set_theme(theme)
            shoot(name)

        editor.reset()
        editor.go_to(editor.open("settling.req"), 'trace "')
        editor.code_action("Learn formula from traces")
        editor.view.get_by_role("button", name="Insert").first.click()
        expect(editor.lens("pass")).to_be_visible()
        shoot("learning")


if __name__ == "__main__":
    main()
