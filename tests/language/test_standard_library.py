"""Every definition of `include "std"`, on a trace that passes and on traces that fail."""

from pathlib import Path

import pytest

from stlsmith import check_file
from stlsmith.editor.naming.navigation import documentation_of
from stlsmith.editor.naming.occurrences import Symbol
from stlsmith.spec import parse_spec
from stlsmith.workspace.state import open_document

# A formula, then the columns a and b of each trace, with one digit for each second. The first trace passes.
CASES = {
    "overshoot": (
        "overshoot(a, b, changed(b)) <= 1",
        ["0003655421", "0055555222"],
        ["0003755422", "0055555222"],
        ["0003555402", "0055555222"],
    ),
    "settles": (
        "changed(b) -> settles(a, b, 1, 2s, 3s)",
        ["0024565555", "0555555555"],
        ["0023355555", "0555555555"],
        ["0024755555", "0555555555"],
    ),
    "rises_within": ("rises_within(a, 1, 9, 2s)", ["0159999", "0000000"], ["0158999", "0000000"]),
    "debounced": (
        "b <-> debounced(a, 2s)",
        ["000101111010000", "000000011111100"],
        ["000101111010000", "000000011000000"],
        ["000101111010000", "000001111111100"],
    ),
    "hysteresis": ("b <-> hysteresis(a, 2, 7)", ["056753256", "000111000"], ["056753256", "000100000"]),
    "min_dwell": ("min_dwell(a, 3s)", ["00011100", "00000000"], ["00001100", "00000000"]),
    "periodic": (
        "periodic(rise(a), 4s, 1s)",
        ["010010000100010", "0" * 15],
        ["010010100010001", "0" * 15],
        ["010010000010001", "0" * 15],
        ["010001000000000", "0" * 15],
        ["000000000100010", "0" * 15],
    ),
    "stable_while": ("stable_while(a, b)", ["1222345", "0111000"], ["1223345", "0111000"]),
    "watchdog": ("watchdog(changed(a), 2s)", ["01122334", "00000000"], ["01122224", "00000000"]),
    "response": ("response(a, b, 2s)", ["010000", "000100"], ["010000", "000010"]),
    "precedence": ("precedence(a, b)", ["0100", "0001"], ["0001", "0100"]),
    "absence": ("absence(a, b == 1, b == 2)", ["1000110", "0100201"], ["0001000", "0100200"]),
}


def verdict(folder, formula, columns, head=""):
    rows = (f"{time},{a},{b}" for time, (a, b) in enumerate(zip(*columns, strict=True)))
    (folder / "run.csv").write_text("\n".join(["time [s],a,b", *rows]))
    (folder / "a.req").write_text(f'include "std"\ntrace "run.csv"\n{head}\n  stl: always({formula})\n')
    [(_, _, outcome)] = check_file(folder / "a.req").results()
    return outcome.verdict


@pytest.mark.parametrize("name", CASES)
def test_passes_and_fails(name, tmp_path):
    formula, *traces = CASES[name]
    assert [verdict(tmp_path, formula, columns) for columns in traces] == ["pass"] + ["fail"] * (len(traces) - 1)


def test_each_definition_is_tested_and_documented():
    document = open_document('include "std"')
    assert (document.scope.definitions.keys(), document.spec.diagnostics) == (CASES.keys(), ())
    assert all(documentation_of(document, Symbol(name, "function")).endswith(".") for name in CASES)


def test_a_files_own_names_change_nothing_in_the_library(tmp_path):
    head = "const time = 1\nconst period = 9\nlet response(x) = x > 5\n"
    formula, passing, failing, *_ = CASES["periodic"]
    assert [verdict(tmp_path, formula, each, head) for each in (passing, failing)] == ["pass", "fail"]
    assert verdict(tmp_path, "response(a)", ["67", "00"], head) == "pass"


def test_it_is_reached_through_an_included_file(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/all.req").write_text('include "std"\n')
    spec = parse_spec('include "shared/all.req"\ninclude "std"\n  stl: always(watchdog(a, 1s))', tmp_path / "a.req")
    assert (len(spec.included), spec.diagnostics) == (2, ())


def test_a_file_called_std_is_still_included(tmp_path):
    (tmp_path / "std").write_text("const limit = 5\n")
    scope = parse_spec('include "std"', tmp_path / "a.req").scope
    assert (list(scope.constants), scope.definitions) == (["limit"], {})


def test_the_flight_test_example_finds_just_the_two_faults():
    report = check_file(Path(__file__).parents[2] / "examples/flight_test.req")
    verdicts = [outcome.verdict for _, _, outcome in report.results()]
    assert verdicts == ["pass", "fail", "pass", "pass", "pass", "fail"] + ["pass"] * 16
