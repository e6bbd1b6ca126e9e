import json
import math
import subprocess
import sys

import numpy as np
import pytest

from stlsmith.cli import main
from stlsmith.cli.output import print_json
from tests.commands import command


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
    assert (status, out, err.startswith("error: "), "missing.req" in err) == (2, "", True, True)


def test_format_rewrites_nothing_but_req_files(run, tmp_path):
    texts = {"a.req": "Go.\nstl: G a\n", "run.csv": "time,x\n0,1\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    status, _, err = run("format", tmp_path / "*")
    assert (status, "run.csv is no .req file" in err) == (2, True)
    assert {name: (tmp_path / name).read_text() for name in texts} == texts
    assert run("format", tmp_path / "*.req")[0] == 0
    assert (tmp_path / "a.req").read_text() == "Go.\n  stl: always(a)\n"


@pytest.fixture
def logged(tmp_path):
    """A file whose signals' units and types are known from its log alone."""
    (tmp_path / "run.csv").write_text("time,v [m/s],mode\n0,1,OFF\n1,2,ON\n")
    file = tmp_path / "a.req"
    file.write_text('trace "run.csv"\nconst k = 36 km/h\nR-1:\n  stl: always(mode == ON -> v < k and v > 1)\n')
    return file


def test_convert_takes_units_and_modes_from_the_logs(run, logged):
    status, out, _ = run("convert", logged, "--to", "rtamt")
    assert (status, "(v < 10)" in out, "float ON" in out) == (0, True, False)


def test_explain_takes_an_id(run, logged):
    assert "v is greater than 1 m/s" in run("explain", "R-1", "--spec", logged)[1]
    assert "is a file" in run("explain", logged)[2]


@pytest.mark.parametrize("command", [["explain"], ["examples"], ["compare", "R-1"]])
def test_a_mistyped_id_is_no_subtraction(run, logged, command):
    status, _, err = run(*command, "R-9", "--spec", logged)
    assert (status, "has no requirement R-9" in err) == (2, True)


def test_examples_refuses_what_is_no_condition(run):
    status, _, err = run("examples", "x + 1")
    assert (status, "a condition is needed" in err) == (2, True)


def test_learn_applies_the_time_option_to_attached_logs(run, logged):
    status, _, err = run("learn", logged, "--time", "stamp")
    assert (status, "stamp" in err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x shall be low.", "--write"], "--write goes with"),
        (["--jsonl", "a.jsonl", "--write"], "--write goes with"),
        (["--jsonl", "a.jsonl", "--spec", "a.req"], "--spec goes with"),
        (["no such file.req"], "Cannot read"),
    ],
)
def test_translate_ignores_no_argument(run, arguments, message):
    status, _, err = run("translate", *arguments)
    assert (status, message in err) == (2, True)


def test_translate_writes_formulas_and_keeps_every_other_byte(run, tmp_path):
    template = (
        "\ufeff# é \r\nR-1: x shall never exceed 5.  {}\r\n\r\n\r\nR-2: x shall never exceed 7.\r\n\tstl: {}# later"
    )
    file = tmp_path / "a.req"
    file.write_bytes(template.format("", "").encode())
    assert run("translate", file, "--write")[0] == 0
    assert file.read_bytes().decode() == template.format("\r\n  stl: always(x <= 5)", "always(x <= 7)  ")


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


def test_a_requirement_with_a_hole_is_read_back(tmp_path):
    (tmp_path / "a.req").write_text("R-1:\n  stl: always(x < ?)\n")
    finished = command("explain", "R-1", "--spec", tmp_path / "a.req")
    assert finished.stdout == "At all times, x is less than an unknown number.\n"
