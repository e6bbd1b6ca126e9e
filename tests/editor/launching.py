"""Starts real VS Code (code-server in Chromium) with the packaged extension installed."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from playwright.sync_api import expect, sync_playwright

from tests.editor.vscode import PATIENCE_S, THEMES, Editor, wait_for

ROOT = Path(__file__).parents[2]
CODE_SERVER = ROOT / ".tools/code-server"
VSIX = ROOT / "vscode-client/stlsmith.vsix"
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
