"""The log, the restart command and the walkthrough in real VS Code."""

import re
import sys

from playwright.sync_api import expect

from tests.editor.launching import write_settings
from tests.editor.vscode import words

LACKING = """#!/bin/sh
case "$*" in
  *"pip install"*) echo "$*" > "{home}/installed"; rm "{home}/pyulog.py";;
  *sys.executable*) echo '["{home}/python", 3, 11]';;
  *) PYTHONPATH="{home}" exec "{python}" "$@";;
esac
"""


def test_the_command_and_the_status_bar_show_the_log(editor):
    editor.open("cruise.req")
    expect(editor.status).to_contain_text("ready")
    log = editor.page.locator(".output-view")
    for show in (lambda: editor.command("stlsmith: Show the log"), editor.status.click):
        show()
        expect(log).to_be_visible()
        expect(log).to_contain_text(words("Starting the server with"))
        editor.command("View: Toggle Panel Visibility")
        expect(log).to_be_hidden()


def test_the_server_works_after_a_restart(editor):
    editor.open("cruise.req")
    expect(editor.lens("fail")).to_be_visible()
    editor.command("stlsmith: Restart the language server")
    expect(editor.status).to_contain_text("starting")
    expect(editor.status).to_contain_text("ready")
    editor.expect_working_server("after.req")


def test_the_walkthrough_copies_the_example(editor):
    editor.command("Welcome: Open Walkthrough")
    editor.pick("Get started with stlsmith")
    editor.page.get_by_role("button", name="Copy the example to a folder").click()
    editor.page.get_by_role("button", name="Copy here").click()
    expect(editor.lens("fail")).to_be_visible()
    expect(editor.page.locator(".monaco-breadcrumbs").first).to_contain_text(words("stlsmith-example"))
    editor.page.locator(".tab", has_text="Welcome").or_(editor.page.locator(".tab", has_text="Walkthrough")).click()
    expect(editor.page.locator("[data-done-step-id$='#example']").first).to_have_class(re.compile("complete"))

    editor.command("stlsmith: Copy the example to a folder")
    editor.page.get_by_role("button", name="Copy here").click()
    expect(editor.page.locator(".tab.active", has_text="cruise.req")).to_be_visible()
    expect(editor.notification("exists")).to_have_count(0)


def test_a_missing_extra_is_installed_on_request_and_a_new_interpreter_brings_no_error(editor):
    # This Python lacks pyulog until it is told to install something, and then only notes what that was.
    home = editor.home / "lacking"
    home.mkdir()
    (home / "pyulog.py").write_text("raise ModuleNotFoundError(name='pyulog')")
    (python := home / "python").write_text(LACKING.format(home=home, python=sys.executable))
    python.chmod(0o755)
    (editor.workspace / "flight.ulg").write_bytes(b"ULog\x01\x12\x35\x01" + bytes(8))
    editor.open("cruise.req")
    expect(editor.lens("fail")).to_be_visible()
    try:
        write_settings(editor.home / "data/Machine", {"stlsmith.pythonPath": str(python)})
        # "starting" can come and go between two looks. Only the new interpreter lacks the library.
        editor.open("flight.req", 'trace "flight.ulg"\n')
        expect(editor.notification("needs more libraries")).to_be_visible()
        expect(editor.notification("failed")).to_have_count(0)
        editor.answer("needs more libraries", "Install")
        for _ in range(300):
            editor.page.wait_for_timeout(200)
            if (home / "installed").exists() and (home / "installed").read_text():
                break
        installed = (home / "installed").read_text()
        assert "pyulog>=" in installed and "stlsmith" not in installed and "torch" not in installed
        expect(editor.status).to_contain_text("ready")
    finally:
        write_settings(editor.home / "data/Machine", {"stlsmith.pythonPath": sys.executable})
        editor.page.wait_for_timeout(5000)  # or the server would restart in the middle of the next test
        expect(editor.status).to_contain_text("ready")


def test_a_reload_leaves_no_empty_plot(editor):
    editor.open("cruise.req")
    editor.lens("fail").click()
    expect(editor.view.locator(".explanation")).to_be_visible()
    editor.reload()
    expect(editor.lens("fail")).to_be_visible()
    expect(editor.page.locator(".editor-group-container")).to_have_count(1)
