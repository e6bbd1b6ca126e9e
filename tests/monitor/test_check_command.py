"""`stlsmith check`, as scripts and CI see it."""

import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import stlsmith
from stlsmith import cli, jit
from stlsmith.checking import executors
from stlsmith.cli.output import deliver_tables

LIMIT = "R-1:\n  stl: always(x < 5)\n"
LOGS = {
    "low.csv": "time,x,p\n0,1,0\n0.5,2,0\n",
    "high.csv": "time,x,p\n0,1,0\n0.5,7,1\n",
    "gap.csv": "time,x,p\n0,1,0\n0.5,NaN,0\n",
    "text.csv": "time,x,p\n0,1,0\n0.5,ERR,0\n",
    "ticks.csv": "stamp,x\n0,1\n500,7\n",
    "units.csv": "time,v [km/h],w [m/s]\n0,20,10\n",
    "set.trace": "1;1\n---\n1;0\n",
}


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in LOGS.items():
        Path(name).write_text(text)

    def run(spec, *arguments):
        Path("a.req").write_text(spec, encoding="utf-8")
        monkeypatch.setattr(sys, "argv", ["stlsmith", "check", "a.req", *arguments])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("spec", "arguments", "status", "text"),
    [
        (LIMIT + "R-2: The pump shall be quiet.\n", [], 0, "1 without a formula"),
        (LIMIT, ["low.csv"], 0, "R-1          low.csv  0.5 s  pass     3\n"),
        (LIMIT, ["low.csv", "high.csv"], 1, "fail     -2      x was 7 at 0.5 s"),
        (LIMIT, ["low.csv", "gap.csv"], 3, "x had no value"),
        (LIMIT, ["high.csv", "text.csv"], 2, "error: text.csv, row 3, column 'x'"),
        (LIMIT, ["nothing*.csv"], 2, "No file matches 'nothing*.csv'"),
        (LIMIT, ["low.csv", "--html", "high.csv"], 2, "is no .html file"),
        ('trace "nothing*.csv"\n' + LIMIT, [], 2, "a.req:1: No file matches"),
        ('trace "nothing*.csv"\n' + LIMIT, ["l*.csv"], 0, "1 pass"),
        ('trace "low.csv" good\ntrace "high.csv" bad\n' + LIMIT, [], 0, "high.csv (bad)"),
        ("R-1:\n  stl: always(y < 5)\n", ["low.csv"], 2, "low.csv has no column 'y'"),
        ('trace "low.csv"\nR-1:\n  stl: always(y < 5)\n', [], 1, "[unknown-signal]"),
        ("R-1:\n  stl: always(x < \n", ["low.csv"], 1, "1 with an error in the formula"),
        ("R-1:\n  stl: always(x > 5 and x < 3)\n", [], 1, "[unsatisfiable]"),
        ("R-1:\n  stl: always(p -> x > 5)\n", ["low.csv"], 3, "untriggered"),
        ("R-1:\n  stl: always(p -> x > 5)\n", ["low.csv", "high.csv"], 0, "1 pass"),
        ("R-1:\n  stl: always(x0)\n", ["set.trace"], 0, "2 rows"),
        (LIMIT, ["ticks.csv", "--time", "stamp", "--time-unit", "ms"], 1, "at 0.5 s"),
        ('trace "ticks.csv" time stamp [ms]\n' + LIMIT, ["ticks.csv"], 1, "at 0.5 s"),
        (LIMIT, ["low.csv", "--time", "stamp"], 2, "no column 'stamp'"),
        ("R-1:\n  stl: always(v > w)\n", ["units.csv"], 1, "1 fail"),
    ],
)
def test_exit_status_and_message(check, spec, arguments, status, text):
    code, output, messages = check(spec, *arguments)
    assert code == status
    assert text in output + messages


def test_json(check):
    _, output, _ = check(LIMIT + "R-2:\n  stl: always(not p)\n", "high.csv", "gap.csv", "--json")
    fields = "id", "trace", "verdict", "robustness", "first_violation", "open_from", "duration"
    assert [[result[field] for field in fields] for result in json.loads(output)["results"]] == [
        ["R-1", "high.csv", "fail", -2, 0.5, None, 0.5],
        ["R-1", "gap.csv", "inconclusive", None, None, None, 0.5],
        ["R-2", "high.csv", "fail", "-inf", 0.5, None, 0.5],
        ["R-2", "gap.csv", "pass", "inf", None, None, 0.5],
    ]


def test_each_log_is_converted_from_its_own_unit(check):
    Path("metric.csv").write_text("time,v [km/h]\n0,36\n")
    Path("si.csv").write_text("time,v [m/s]\n0,11\n")
    _, output, _ = check("signal v: real [km/h]\nR-1:\n  stl: v <= 36\n", "metric.csv", "si.csv", "--json")
    results = [(result["verdict"], result["robustness"]) for result in json.loads(output)["results"]]
    assert results == [("pass", 0), ("fail", pytest.approx(-3.6))]


def test_a_signal_that_one_log_lacks_is_no_mode_word(check):
    Path("m1.csv").write_text("time,mode,wanted\n0,A,B\n")
    Path("m2.csv").write_text("time,mode\n0,A\n")
    status, _, messages = check('trace "m?.csv"\nR-1:\n  stl: always(mode != wanted)\n')
    assert status == 2 and "m2.csv has no column 'wanted'" in messages


@pytest.mark.parametrize("mistake", [["--bogus"], ["--time"], ["--json=yes"], ["--html"]])
def test_a_usage_error_leaves_no_green_report(check, mistake):
    reports = "--junit", "r.xml", "--html=r.html"
    assert check(LIMIT, "low.csv", *reports)[0] == 0
    green = Path("r.xml").read_text()
    assert check(LIMIT, "low.csv", *reports, "--help")[0] == 0 and Path("r.xml").read_text() == green
    assert check(LIMIT, "low.csv", *reports, *mistake)[0] == 2
    (error,) = ElementTree.parse("r.xml").iter("error")
    assert mistake[0].partition("=")[0] in error.text and "Nothing was checked" in Path("r.html").read_text()


def test_a_usage_error_overwrites_no_log(check):
    assert check(LIMIT, "--junit", "r.xml", "--html", "low.csv", "--bogus")[0] == 2
    assert Path("low.csv").read_text() == LOGS["low.csv"] and "--bogus" in Path("r.xml").read_text()


@pytest.mark.parametrize("log", ["low.csv", "high.csv", "gap.csv", "gone.csv", "[lh]*.csv"])
def test_python_finds_what_the_command_does(check, log):
    status, output, _ = check(LIMIT, log, "--json")
    report = stlsmith.check_file("a.req", [log])
    assert (report.exit_status, bool(report)) == (status, log == "low.csv")
    assert [each.verdict for *_, each in report.results()] == [
        each["verdict"] for each in json.loads(output)["results"]
    ]


def test_processes_and_threads_give_the_same_results(check, monkeypatch):
    Path("b.req").write_text('trace "high.csv"\ntrace "text.csv"\nR-9:\n  stl: eventually(p)\n')
    spec, arguments = 'trace "low.csv"\ntrace "high.csv"\n' + LIMIT, ("b.req", "--json")
    alone = check(spec, *arguments)
    assert len(json.loads(alone[1])["results"]) == 4
    monkeypatch.setattr(executors, "_cores", lambda: 2)
    for threshold in ("_ROWS_WORTH_THREADS", "_CHECKS_WORTH_PROCESSES"):
        monkeypatch.setattr(executors, threshold, 0)
        assert check(spec, *arguments) == alone


def test_a_long_log_starts_numba_while_it_is_read(check, monkeypatch):
    alone = check(LIMIT, "high.csv")
    monkeypatch.setattr(executors, "_BYTES_IN_A_SMALL_LOG", 0)
    monkeypatch.setattr(jit, "_elements_left", 10**9)
    assert check(LIMIT, "high.csv") == alone
    assert jit._elements_left <= 0 and jit._count((0,)) == 1


def test_reports_keep_markup_as_text(check):
    Path("odd&.csv").write_text("time,<img src=x>,mode\n0,1,<script>\n1,9,A\x01\n")
    spec = 'R-1: <b>Low</b>.\n  stl: always(`<img src=x>` < 5 or mode == "<script>")\nR-2: No formula.\n'
    check(spec, "odd&.csv", "--junit", "out/r.xml", "--html", "out/r.html")

    suite = ElementTree.parse("out/r.xml").getroot()
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["2", "1", "0", "1"]
    assert suite.find(".//failure").get("message").startswith("fail: <img src=x> was 9")

    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(Path("out/r.html").read_text("utf-8"))
    assert {"svg", "path", "rect"} <= tags and not {"img", "script", "b", "link"} & tags
    assert {"<b>Low</b>.", "<img src=x>", "<script>"} <= set(texts)


@pytest.mark.parametrize(("logs", "unwanted"), [([], ["numpy", "polars", "numba"]), (["low.csv"], ["numba"])])
def test_small_checks_load_no_heavy_library(check, logs, unwanted):
    check(LIMIT)
    command = [sys.executable, "-X", "importtime", "-m", "stlsmith", "check", "a.req", *logs]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "typer" in imported and imported.isdisjoint(unwanted)


@pytest.mark.parametrize(("last", "status"), [(1, 0), (2, 1), (7, 2)])
def test_declared_gears_in_a_log_that_never_shows_neutral(check, last, status):
    Path("gears.csv").write_text(f"time,gear\n0,1\n1,{last}\n")
    spec = "signal gear: {1, 2, N}\nR-1:\n  stl: always(gear != N and gear == 1)\n"
    assert check(spec, "gears.csv")[0] == status


@pytest.mark.parametrize(
    ("spec", "arguments", "status"),
    [
        (LIMIT, ["low.csv"], 0),
        (LIMIT, [], 0),
        ("R-1:\n  stl: always(p -> x > 5)\n", ["low.csv", "high.csv"], 0),
        (LIMIT, ["high.csv"], 1),
        (LIMIT, ["none/*.csv"], 2),
        (LIMIT, ["low.csv", "missing.req"], 2),
        (LIMIT, ["gap.csv"], 3),
        ("R-1:\n  stl: always(p -> x > 5)\n", ["low.csv"], 3),
        ('trace "high.csv" bad\n' + LIMIT, [], 3),
        ("trace 'high.csv'\n" + LIMIT, [], 3),
        ("", ["low.csv"], 3),
        ("R-1: x shall be low. stl: always(x < 5)\n", ["low.csv"], 3),
    ],
)
def test_junit_is_green_only_with_status_0(check, spec, arguments, status):
    Path("r.xml").write_text('<testsuites errors="0" failures="0"/>')
    code, output, _ = check(spec, *arguments, "--junit", "r.xml", "--json")
    root = ElementTree.parse("r.xml").getroot()
    assert (code, root.get("errors") == root.get("failures") == "0") == (status, status == 0)
    assert bool(json.loads(output)["errors"]) == (status == 2)
    assert all(element.text for tag in ("error", "failure") for element in root.iter(tag))


def test_a_missing_log_is_an_error_of_its_requirements_and_the_rest_is_checked(check):
    _, output, _ = check(LIMIT, "low.csv", "lost.csv", "--json")
    results = [(result["trace"], result["verdict"], result["duration"]) for result in json.loads(output)["results"]]
    assert results == [("low.csv", "pass", 0.5), ("lost.csv", "error", None)]


def test_a_last_number_without_a_line_end_is_noted(check):
    Path("open.csv").write_text("time,x\n0,1\n1,2")
    assert "open.csv has no line end" in check(LIMIT, "open.csv", "low.csv")[2]
    assert check(LIMIT, "low.csv")[2] == ""


def test_other_commands_answer_a_failure_in_json(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["stlsmith", "examples", "no such.req", "--json"])
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert json.loads(capsys.readouterr().out)["errors"][0].startswith("Cannot read no such.req")


def test_ids_that_make_one_file_name_each_keep_their_examples(tmp_path):
    deliver_tables({"SYS/1": "a", "SYS_1": "b", "sys_1": "c"}, tmp_path, is_quiet=False)
    files = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert files == {"SYS_1.csv": "a", "SYS_1+2.csv": "b", "sys_1+3.csv": "c"}
