"""A new user's first run, step by step in one VS Code: the tests depend on their order.

The workspace is untrusted and tries to choose the interpreter and the model. PYTHONPATH holds a broken `stlsmith`,
and PATH only what each step puts there.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from tests.editor.launching import launch, write_settings

QUESTION = "needs a private Python environment"
INSTALL_MS = 400_000
RESTART = "stlsmith: Restart the language server"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("first-run") / "José Müller"


@pytest.fixture(scope="module")
def running_editor(browser, home):
    for folder in ("bin", "workspace/stlsmith"):
        (home / folder).mkdir(parents=True)
    script(home / "workspace/python", ': > "$0.ran"')
    (home / "workspace/stlsmith/__init__.py").write_text("raise SystemExit('the workspace was imported')")
    chosen = {"pythonPath": str(home / "workspace/python"), "modelPath": str(home / "workspace")}
    dotted = {f"stlsmith.{key}": value for key, value in chosen.items()}
    write_settings(home / "workspace/.vscode", {"stlsmith": chosen, **dotted})  # VS Code reads both forms
    variables = {"PATH": str(home / "bin"), "PYTHONPATH": str(home / "workspace")}
    with launch(browser, home, python="", restricted=True, **variables) as editor:
        yield editor


@pytest.fixture(autouse=True)
def room_for_notifications(editor):
    """VS Code puts any notification beyond three in 0.8 s under the bell, unseen."""
    editor.page.wait_for_timeout(1000)


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def environments(home):
    return list(home.glob("data/User/globalStorage/stlsmith.stlsmith/python-*"))


def test_missing_python_is_explained(editor):
    editor.open("cruise.req")
    expect(editor.notification("needs Python 3.11 or newer, but none was found")).to_be_visible()
    expect(editor.status).to_contain_text("stopped")


def test_old_python_is_explained(editor, home):
    script(home / "bin/python3", f"echo '{json.dumps(['/old/python3', 3, 8])}'")
    editor.status.click()
    expect(editor.notification("but /old/python3 is Python 3.8")).to_be_visible()


def test_no_means_no_until_the_user_asks(editor, home):
    (home / "bin/python3").unlink()
    (home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    editor.command(RESTART)
    expect(editor.notification(QUESTION)).to_be_visible()
    expect(editor.status).to_contain_text("set up")  # the question may be left unanswered for ever
    editor.answer(QUESTION, "Not now")
    expect(editor.status).to_contain_text("set up")

    editor.reload()
    editor.open("cruise.req")
    expect(editor.status).to_contain_text("set up")
    expect(editor.notification(QUESTION)).to_have_count(0)
    assert not environments(home)


def test_the_question_leads_to_the_setting(editor):
    editor.status.click()
    editor.answer(QUESTION, "Use my own Python")
    expect(editor.page.locator(".settings-editor")).to_contain_text("A Python interpreter")
    editor.command("View: Close All Editors")


def test_a_failed_install_is_explained_and_leaves_nothing(editor, home):
    failing = 'case $1 in venv) /bin/mkdir "$4";; pip) echo "no route to [x](command:y)" >&2; exit 1;; esac'
    script(home / "bin/uv", failing)
    editor.status.click()
    editor.answer(QUESTION, "Install")
    failure = editor.notification("could not be installed")
    expect(failure).to_contain_text("no route to [x]")
    expect(failure.locator(".notification-list-item-message a")).to_have_count(0)
    assert not environments(home)


def test_a_cancelled_install_leaves_nothing(editor, home):
    script(home / "bin/uv", 'case $1 in venv) /bin/mkdir "$4";; pip) exec /bin/sleep 600;; esac')
    editor.command(RESTART)
    editor.answer("installing libraries with uv", "Cancel")
    expect(editor.status).to_contain_text("set up")
    assert not environments(home)
    (home / "bin/uv").unlink()


def test_pip_builds_the_environment_without_asking_twice(editor, home):
    editor.command(RESTART)
    expect(editor.notification("installing libraries with pip")).to_be_visible()
    expect(editor.status).to_contain_text("ready", timeout=INSTALL_MS)
    editor.expect_working_server("pip.req")
    (environment,) = environments(home)
    packages = subprocess.check_output([environment / "bin/python", "-m", "pip", "list"], text=True).split()
    assert "stlsmith" in packages and "torch" not in packages


def test_the_next_start_reuses_it_and_ignores_the_workspaces_model(editor, home):
    before = environments(home)
    editor.reload()
    editor.open("bundled.req", "")
    expect(editor.status).to_contain_text("ready")
    editor.type_for_ghost_text("The speed shall never exceed 130.")
    assert environments(home) == before


def test_the_users_relative_model_is_not_looked_for_in_the_workspace(editor, home):
    name = "[model](command:y)"  # must not become a link, either
    write_settings(home / "data/Machine", {"stlsmith.modelPath": name})
    editor.open("model.req", "The speed shall never exceed 130.\n")
    failure = editor.notification("Cannot load the model")
    expect(failure).to_contain_text(str(Path.home() / "[model]"))
    expect(failure.locator(".notification-list-item-message a")).to_have_count(0)
    write_settings(home / "data/Machine", {})


def test_uv_rebuilds_a_lost_environment(editor, home):
    shutil.rmtree(*environments(home))
    (home / "bin/uv").symlink_to(find_uv_bin())
    editor.command(RESTART)
    expect(editor.notification("installing libraries with uv")).to_be_visible()
    expect(editor.status).to_contain_text("ready", timeout=INSTALL_MS)
    editor.expect_working_server("uv.req")
    (environment,) = environments(home)
    assert "uv =" in (environment / "pyvenv.cfg").read_text()


def test_the_workspace_chooses_the_interpreter_only_once_trusted(editor, home):
    assert not (home / "workspace/python.ran").exists()
    editor.command("Workspaces: Manage Workspace Trust")
    editor.page.get_by_role("button", name="Trust", exact=True).first.click()
    expect(editor.notification("does not run as Python")).to_be_visible()
    assert (home / "workspace/python.ran").exists()
