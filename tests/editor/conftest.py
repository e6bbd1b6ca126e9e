import shutil

import pytest

from tests.editor.launching import CODE_SERVER, VSIX, chromium, launch


@pytest.fixture(scope="package")
def browser():
    if not (CODE_SERVER.exists() and VSIX.exists() and shutil.which("chromium")):
        pytest.skip("needs code-server, chromium and the .vsix: run `make test-editor`")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def running_editor(browser, tmp_path_factory):
    with launch(browser, tmp_path_factory.mktemp("editor") / "José Müller") as editor:
        yield editor


@pytest.fixture
def editor(running_editor, request):
    """VS Code with no file open. A picture of what it last showed stays in pytest's temporary folder."""
    running_editor.reset()
    yield running_editor
    running_editor.page.screenshot(path=running_editor.home / f"{request.node.name}.png")
