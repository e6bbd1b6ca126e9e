import math
import sys

import pytest

from stlsmith import cli, jit


@pytest.fixture(autouse=True)
def _as_in_a_new_process():
    """Whether a test's loops are compiled must not depend on the tests before it."""
    jit.compile_after(jit.WORTH_COMPILING)


@pytest.fixture(params=["interpreted", "compiled"])
def either_way(request, _as_in_a_new_process):
    jit.compile_after(math.inf if request.param == "interpreted" else 0)
    return request.param


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `stlsmith` in the test's folder, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["stlsmith", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run
