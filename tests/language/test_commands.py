import json
import math
import subprocess
import sys

import numpy as np
import pytest

from stlsmith.cli import main
from stlsmith.cli.output import print_json


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["stlsmith", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_explain(run):
    assert run("explain", "G(x ≤ 1)") == (0, "At all times, x is at most 1.\n", "")
    assert json.loads(run("explain", "--json", "G(x ≤ 1)")[1])["stl"] == "always(x <= 1)"
    assert run("explain", "-x < 1")[0] == 0
    status, out, err = run("explain", "always a -> b")
    assert (status, out, "[ambiguous-scope]" in err) == (2, "", True)


def test_format(run, tmp_path):
    file = tmp_path / "é a.req"
    file.write_bytes(b"Go.\r\n\tstl: G a\r\n")
    assert run("format", "--check", file)[0] == 1
    assert run("format", "--stdout", file)[:2] == (0, "Go.\r\n  stl: always(a)\r\n")
    assert file.read_bytes() == b"Go.\r\n\tstl: G a\r\n"
    assert run("format", file)[0] == run("format", "--check", file)[0] == 0
    assert file.read_bytes() == b"Go.\r\n  stl: always(a)\r\n"


def test_convert(run, tmp_path):
    file = tmp_path / "a.req"
    file.write_text("R-1:\n  stl: always(x == 1)\nR-2:\n  stl: always(\n")
    status, out, err = run("convert", file, "--to", "rtamt")
    assert (status, "(always(x == 1))" in out, "R-2 is left out" in err, "note: RTAMT scores ==" in err) == (
        1,
        *[True] * 3,
    )


@pytest.mark.parametrize("command", [["format"], ["convert", "--to", "req"]])
def test_unusable_input_is_a_message(run, tmp_path, command):
    status, out, err = run(*command, tmp_path / "missing.req")
    assert (status, out, err.startswith("error: Cannot read")) == (2, "", True)


def test_json_has_no_bare_nan_or_infinity(capsys):
    print_json({"a": [math.nan, -math.inf], "b": np.array([np.inf, 1.5]), "c": np.float32("nan")})
    assert capsys.readouterr().out == '{"a": [null, "-inf"], "b": ["inf", 1.5], "c": null}\n'


@pytest.mark.parametrize("arguments", [["--help"], ["explain", "always[0:5ms](x < 1)"]])
def test_quick_commands_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "stlsmith", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "polars", "pint", "onnxruntime", "z3", "rich", "pygls", "pydantic"}
