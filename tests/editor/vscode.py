"""Works VS Code as a user would, through the browser page that shows it."""

import os
import re
import time
from contextlib import suppress
from urllib.parse import quote

from playwright.sync_api import TimeoutError, expect

PATIENCE_S = 90
THEMES = {"dark": "Dark Modern", "light": "Light Modern"}


def wait_for(condition, pause=time.sleep):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        pause(0.25)
    return result


def words(text):
    """Matches `text` as the editor renders it, with non-breaking spaces."""
    return re.compile(r"\s+".join(re.escape(word) for word in text.split()))


class Editor:
    def __init__(self, page, home):
        self.page, self.home, self.workspace = page, home, home / "workspace"
        self.keyboard = page.keyboard
        self.status = page.locator(".statusbar-item", has_text="stlsmith:")
        self.language = page.locator("#status\\.editor\\.mode")
        self.errors = page.locator(".squiggly-error")
        self.problems = page.locator(".markers-panel .marker-message-details-container")
        self.hover = page.locator(".monaco-hover:visible")
        self.ghost_text = page.locator(".suggest-preview-text").first
        self.view = page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def wait_for(self, condition):
        return wait_for(condition, pause=lambda seconds: self.page.wait_for_timeout(1000 * seconds))

    def explorer_item(self, name):
        return self.page.locator(".explorer-folders-view").get_by_role(
            "treeitem", name=re.compile(f"^{re.escape(name)}")
        )

    def open(self, name, text=None):
        """Opens a file of the workspace, first writing it if `text` is given."""
        file = self.workspace / name
        if text is not None:
            file.write_text(text, encoding="utf-8")
        self.quick_open(str(file), file.name)
        expect(self.page.locator(".monaco-editor.focused")).to_have_attribute("data-uri", re.compile(quote(name)))
        return file

    def command(self, title):
        self.quick_open(f">{title}", title)

    def quick_open(self, query, label):
        """Tries again, since a window that is still starting lacks commands and takes the focus away."""

        def listed():
            with suppress(TimeoutError):
                self.keyboard.press("F1")
                self.page.locator(".quick-input-box input").fill(query, timeout=10_000)
                self.row(label).wait_for(timeout=10_000)
                return True
            self.keyboard.press("Escape")
            return False

        self.wait_for(listed)
        self.pick(label)

    def pick(self, label):
        self.row(label).click()

    def row(self, label):
        return self.page.locator(".quick-input-list .monaco-list-row", has_text=label).first

    def go_to(self, file, text):
        """Puts the cursor just inside the first place where `text` stands in the saved file."""
        before = file.read_text(encoding="utf-8").partition(text)[0].split("\n")
        self.keyboard.press("Control+g")
        self.page.locator(".quick-input-box input").fill(f":{len(before)}:{len(before[-1]) + 2}")
        self.keyboard.press("Enter")

    def type_for_ghost_text(self, sentence):
        """VS Code asks only on a keystroke, and may miss the last one while it starts, so that one is repeated."""
        self.keyboard.type(sentence)

        def shown():
            with suppress(AssertionError):
                expect(self.ghost_text).to_contain_text("stl:", timeout=10_000)
                return True
            self.keyboard.press("Backspace")
            self.keyboard.type(sentence[-1])
            return False

        self.wait_for(shown)

    def show_hover(self):
        self.command("Show or Focus Hover")

    def code_action(self, title):
        """Opens the light bulb's menu until it offers the action, since the server may still be starting."""
        action = self.page.locator(".action-widget .monaco-list-row", has_text=re.compile(title)).first

        def offered():
            self.keyboard.press("Escape")
            self.keyboard.press("Control+.")
            self.page.wait_for_timeout(1500)
            return action.is_visible()

        self.wait_for(offered)
        action.hover(force=True)  # the menu ignores clicks until the pointer has moved
        action.click()

    def lens(self, text):
        return self.page.locator(".codelens-decoration a", has_text=words(text)).first

    def test_row(self, text):
        return self.page.locator(".test-explorer .monaco-list-row", has_text=text).first

    def test_rows(self):
        """The text of those that are on show, from the top."""
        rows = self.page.locator(".test-explorer .monaco-list-rows .monaco-list-row").all()
        labels = {int(row.get_attribute("data-index")): row.text_content().strip() for row in rows}
        return [labels[index] for index in sorted(labels)]

    def unfold_test(self, text):
        if self.test_row(text).get_attribute("aria-expanded") != "true":
            self.test_row(text).locator(".monaco-tl-twistie").click()
        expect(self.test_row(text)).to_have_attribute("aria-expanded", "true")

    def filter_problems(self, text):
        self.command("Problems: Focus on Problems View")
        self.page.locator(".part.panel .viewpane-filter input:visible").fill(text)

    def picture(self, name):
        """Puts one in each theme into the folder that STLSMITH_PICTURES names, if it names one."""
        folder = os.environ.get("STLSMITH_PICTURES")
        for kind, ending in (("light", "-light"), ("dark", "")) if folder else ():
            self.set_theme(kind)
            self.page.wait_for_timeout(1000)
            self.page.screenshot(path=f"{folder}/{name}{ending}.png")

    def notification(self, text):
        return self.page.locator(".notification-list-item", has_text=text).first

    def answer(self, text, button):
        self.notification(text).get_by_role("button", name=button).click()

    def save(self, file, expected):
        """Saves until the file holds `expected`, and returns its text. Rendered lines are not in order."""

        def saved():
            self.keyboard.press("Control+s")
            return expected in (text := file.read_text(encoding="utf-8")) and text

        return self.wait_for(saved)

    def expect_working_server(self, name):
        """Shown by an underline in a new file, which no earlier server can have left."""
        self.open(name, "R-1: Broken.\n  stl: always(speed <= \n")
        expect(self.errors.first).to_be_attached()

    def set_theme(self, kind):
        self.command("Preferences: Color Theme")
        self.pick(THEMES[kind])
        expect(self.page.locator(".monaco-workbench." + {"light": "vs", "dark": "vs-dark"}[kind])).to_be_attached()

    def reload(self):
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")
        expect(self.explorer_item("cruise.req").first).to_be_visible()

    def reset(self):
        self.keyboard.press("Escape")
        while tabs := self.page.locator(".tabs-container .tab").count():
            self.command("View: Revert and Close Editor")
            expect(self.page.locator(".tabs-container .tab")).to_have_count(tabs - 1)
        if self.page.locator(".notification-list-item").count():
            self.command("Notifications: Clear All Notifications")
