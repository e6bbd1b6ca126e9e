import shutil

import pytest

from tests.editor.vscode import CODE_SERVER, VSIX, launch


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Holds one VS Code's workspace, settings and extensions, under a name with a space and an accent."""
    if not (CODE_SERVER.exists() and VSIX.exists() and shutil.which("chromium")):
        pytest.skip("needs code-server, chromium and the .vsix: run `make test-editor`")
    return tmp_path_factory.mktemp("editor") / "José Müller"


@pytest.fixture(scope="module")
def running_editor(home):
    with launch(home) as editor:
        yield editor


@pytest.fixture
def editor(running_editor, request):
    """The module's VS Code with no file open. What it last showed is kept in `home`, for when a test fails."""
    running_editor.reset()
    yield running_editor
    running_editor.page.screenshot(path=running_editor.home / f"{request.node.name}.png")
