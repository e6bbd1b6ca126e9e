"""The log, the restart command and the walkthrough in real VS Code."""

from playwright.sync_api import expect

from tests.editor.vscode import words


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
