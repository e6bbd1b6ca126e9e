"""Drives real VS Code (code-server in Chromium) with the packaged extension installed, as a user would."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from playwright.sync_api import TimeoutError, expect, sync_playwright

ROOT = Path(__file__).parents[2]
CODE_SERVER = ROOT / ".tools/code-server"
VSIX = ROOT / "vscode-client/stlsmith.vsix"
PATIENCE_S = 90
THEMES = {"dark": "Dark Modern", "light": "Light Modern"}
QUIET_WORKBENCH = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
    "workbench.colorTheme": THEMES["dark"],
    "workbench.editor.enablePreview": False,
    "chat.disableAIFeatures": True,
    "editor.scrollBeyondLastLine": False,
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "workbench.reduceMotion": "on",
    "editor.cursorBlinking": "solid",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
}


@contextmanager
def launch(browser, home, *, python=sys.executable, restricted=False, **variables):
    """Opens `home/workspace`, a copy of the examples. `restricted` leaves it untrusted."""
    shutil.copytree(ROOT / "examples", home / "workspace", dirs_exist_ok=True)
    write_settings(home / "data/User", QUIET_WORKBENCH)
    write_settings(home / "data/Machine", {"stlsmith.pythonPath": python})
    with code_server(home, restricted, variables) as address, browser.new_page() as page:
        page.set_viewport_size({"width": 1400, "height": 860})
        page.set_default_timeout(PATIENCE_S * 1000)
        expect.set_options(timeout=PATIENCE_S * 1000)
        page.goto(f"{address}?{urlencode({'folder': home / 'workspace'}, quote_via=quote)}")
        editor = Editor(page, home)
        expect(editor.explorer_item("cruise.req")).to_be_visible()
        yield editor


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


@contextmanager
def code_server(home, restricted, variables):
    command = [CODE_SERVER / "bin/node", CODE_SERVER / "share/code-server/out/node/entry.js"]
    command += ["--config", home / "config.yaml", "--user-data-dir", home / "data"]
    command += ["--extensions-dir", home / "extensions", "--disable-telemetry", "--disable-update-check"]
    # VSCODE_CLI stops VS Code from taking PATH from a login shell.
    environment = os.environ | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"} | variables
    subprocess.run([*command, "--install-extension", VSIX], env=environment, check=True, stdout=subprocess.DEVNULL)

    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"]
    command += [] if restricted else ["--disable-workspace-trust"]
    log = home / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
    try:
        yield wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+/", log.read_text()))[0]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def write_settings(folder, settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.json").write_text(json.dumps(settings))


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

    def set_theme(self, kind):
        self.command("Preferences: Color Theme")
        self.pick(THEMES[kind])
        expect(self.view.locator(f"body.vscode-{kind}")).to_be_attached()

    def reload(self):
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")
        expect(self.explorer_item("cruise.req")).to_be_visible()

    def reset(self):
        self.keyboard.press("Escape")
        while tabs := self.page.locator(".tabs-container .tab").count():
            self.command("View: Revert and Close Editor")
            expect(self.page.locator(".tabs-container .tab")).to_have_count(tabs - 1)
        if self.page.locator(".notification-list-item").count():
            self.command("Notifications: Clear All Notifications")
