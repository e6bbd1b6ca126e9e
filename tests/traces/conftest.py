import sys

import pytest

from stlsmith import cli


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
