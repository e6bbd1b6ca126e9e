"""Modes, units and clocks that must fit, with the same verdict on the command line as in the editor."""

import pytest

from stlsmith import InputError, check, check_file
from stlsmith.checking.planning import check_attached
from stlsmith.editor.evidence.verdict_lenses import find_verdicts
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import read_document


@pytest.fixture
def judged(tmp_path):
    """The verdict, and all that was said about it."""

    def judge(formula, *logs, head="", line='trace "*.csv"'):
        for index, log in enumerate(logs):
            (tmp_path / f"{index}.csv").write_text(log, encoding="utf-8")
        path = tmp_path / "a.req"
        path.write_text(f"{head}\n{line}\nR-1:\n  stl: {formula}\n", encoding="utf-8")
        report = check_file(path)
        (checked,), document = report.checked, read_document(path)
        outcomes = check_attached(document, Job()).checked[0].outcomes
        assert [each.verdict for each in outcomes] == [each.verdict for each in checked.outcomes]
        warned = [each.message for each in report.files[0].diagnostics if each.code == "unseen-mode"]
        assert warned == [d.message for d in find_verdicts(document, Job()).diagnostics if d.code == "unseen-mode"]
        return checked.verdict, " ".join([*(each.explanation for each in checked.outcomes), *warned]).strip()

    return judge


def log(heading, *cells):
    return f"time,{heading}\n" + "".join(f"{time},{cell}\n" for time, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("modes", "formula", "cells", "stray"),
    [
        ("RUN, FAULT", "m != FAULT", ["RUN", "#N/A"], "'#N/A'"),
        ("RUN, FAULT", "m != FAULT", ["Mode.RUN", "Mode.FAULT"], "'Mode.RUN'"),
        ("RUN, FAULT", "m != FAULT", ["RUN"] * 500 + ["FAIL"], "'FAIL'"),
        ("RUN, FAULT", "m != FAULT", ["on", "on"], "'on'"),
        ("RUN, FAULT", "m != FAULT", [0, 1], "'0'"),
        ("1, 2, 3", "m < 9", [1, 4], "'4'"),
        ("N, 1, 2", "m != 2", [1, 5], "'5'"),
        ("N, 1, 2", "m != 2", ["N", 5], "'5'"),
    ],
)
def test_a_value_outside_the_declared_list_is_an_error(judged, modes, formula, cells, stray):
    verdict, said = judged(f"always({formula})", log("m", *cells), head=f"signal m: {{{modes}}}")
    assert verdict == "error" and f"holds {stray}, which is not among the declared values" in said


@pytest.mark.parametrize(
    ("modes", "formula", "cells"),
    [
        ("N, 1, 2", "m != 2", ["N", "N"]),
        ("N, 1, 2", "m != 2", ["N", "1.0"]),
        ("N, 1, 2", "m != N", [1, 2]),
        ("OFF, ON, FAULT", "m != FAULT", ["OFF", "ON"]),
        ("RUN, FAULT", "m != FAULT or true", ["RUN", "NaN"]),
        ("NULL, BUSY", "m != BUSY", ["NULL", "NULL"]),
        ("GEAR_1, GEAR_2", "m != GEAR_2", ["GEAR_1", "GEAR_1"]),
    ],
)
def test_declared_values_pass_without_a_word(judged, modes, formula, cells):
    assert judged(f"always({formula})", log("m", *cells), head=f"signal m: {{{modes}}}") == ("pass", "")


@pytest.mark.parametrize("head", ["", 'signal m: {RUN, "Arr\u00eat"}'])
def test_an_accent_is_one_however_it_is_stored(judged, head):
    assert judged('always(m != "Arr\u00eat")', log("m", "RUN", "Arre\u0302t"), head=head)[0] == "fail"
    assert check('always(m == "Arre\u0302t")', {"m": ["Arr\u00eat", "Arre\u0302t"]})


def test_an_undeclared_signal_may_show_new_modes_late(judged):
    assert judged("always(m != FAULT)", log("m", *["RUN"] * 5000, "IDLE")) == ("pass", "")


@pytest.mark.parametrize("cell", ["#N/A", "n/a", "NULL", "#VALUE!", "#DIV/0!"])
def test_a_placeholder_is_no_mode(judged, cell):
    verdict, said = judged("always(m != FAULT)", log("m", "RUN", cell))
    assert verdict == "inconclusive" and f"m had no value at 1 s, only '{cell}'" in said
    assert check("always(m != FAULT)", {"m": [cell]}).verdict == "inconclusive"
    assert check("always(a == b)", {"a": [cell], "b": [cell]}).verdict == "inconclusive"
    assert check(f'always(m != "{cell}")', {"m": ["RUN", cell]}).verdict == "fail"


@pytest.mark.parametrize("cells", [["0x01", "0x10"], ["12 V", "16 V"], ["RUN", "IDLE"]])
def test_a_number_is_not_compared_with_a_column_that_holds_none(judged, cells):
    assert judged("always(st != 16)", log("st", *cells))[0] == "error"
    with pytest.raises(InputError):
        check("always(st != 16)", {"st": cells})


@pytest.mark.parametrize(("word", "logged"), [("FALUT", "FAULT"), ("FAULT", "Mode.FAULT"), ("FAULT", "3: FAULT")])
def test_a_word_that_occurs_in_no_log_is_held_against_similar_ones(judged, word, logged):
    formula = f"always(m != {word})"
    verdict, said = judged(formula, log("m", "RUN", logged), log("m", "RUN"))
    assert verdict == "pass" and said.startswith(f"'{word}' occurs in no log as a value of 'm', but '{logged}' does.")
    assert "occurs in no log" not in judged(formula, log("m", "RUN", logged), log("m", word))[1]
    with pytest.warns(UserWarning, match="occurs in no log"):
        check(formula, {"m": ["RUN", logged]})


@pytest.mark.filterwarnings("error")
def test_a_word_with_no_likeness_needs_no_warning():
    assert check("always(m != FAULT)", {"m": ["RUN", "IDLE"]})


@pytest.mark.parametrize(
    ("head", "formula", "verdict"),
    [
        ("", "v < 50", "error"),
        ("signal v: real", "v < 50", "error"),
        ("const top = 50", "abs(v) < top", "error"),
        ("let excess = v - 50", "excess < 0", "error"),
        ("", "v < n", "error"),
        ("signal v: real [km/h]", "v < 50", "fail"),
        ("const top = 50 km/h", "v < 0.9 * top", "fail"),
        ("", "v < 80 [km/h]", "pass"),
        ("", "v > 0 and n < 100", "pass"),
        ("", "v < 0.9 * w", "pass"),
    ],
)
def test_logs_that_disagree_on_a_unit_cannot_share_a_bare_number(judged, head, formula, verdict):
    logs = log("v [km/h],w [km/h],n", "1,100,50"), log("v [m/s],w [km/h],n", "20,100,50")
    for ordered in (logs, logs[::-1]):
        found, said = judged(f"always({formula})", *ordered, head=head)
        assert found == verdict and ("Declare which is meant" in said) == (verdict == "error")


def test_zero_degrees_depend_on_the_scale(judged):
    assert judged("always(t1 > 0)", log("t1 [K]", 250), log("t1 [degC]", -20))[0] == "error"


def test_rows_and_seconds_mix_only_on_purpose(judged):
    logs = log("p", 1, 0, 1), "p\n1\n0\n1\n"
    verdict, said = judged("eventually[0:1](p)", *logs)
    assert verdict == "error" and "1.csv has no time column, so it counts rows" in said
    assert judged("eventually[0:1](p)", line='trace "0.csv"\ntrace "1.csv" time none') == ("pass", "")


def test_a_bound_is_not_counted_in_seconds_in_one_log_and_in_an_unknown_unit_in_another(judged):
    logs = log("p", 1, 0, 1), "time,p\n0,1\n100,0\n200,1\n"
    verdict, said = judged("eventually[0:1](p)", *logs)
    assert verdict == "error" and "1.csv does not state the unit of its time" in said
    assert judged("eventually(p)") == ("pass", "")
    assert judged("eventually[0:1](p)", line='trace "0.csv"\ntrace "1.csv" time time [ms]') == ("pass", "")


def test_a_missing_log_is_an_error_of_each_requirement(judged):
    verdict, said = judged("always(p)", log("p", 1), line='trace "0.csv"\ntrace "gone/*.csv" bad')
    assert verdict == "error" and "No file matches 'gone/*.csv'" in said


def test_a_hold_on_either_line_allows_a_gap(judged):
    dropout = log("x", *[1] * 12) + "60,1\n"
    assert judged("always(x > 0)", dropout)[0] == "inconclusive"
    assert judged("always(x > 0)", head="signal x: real hold 1min") == ("pass", "")
    assert judged("always(x > 0)", line='trace "*.csv" hold inf') == ("pass", "")
    assert "its `hold` is 30 s" in judged("always(x > 0)", line='trace "*.csv" hold 30s')[1]


def test_a_hold_in_seconds_needs_a_clock(judged):
    verdict, said = judged("always(p)", "p\n1\n1\n", head="signal p: bool hold 2s")
    assert verdict == "error" and "`hold` cannot be measured" in said
    assert judged("always(p)", head="signal p: bool hold 2") == ("pass", "")


def test_the_units_of_given_logs_reach_the_analysis_and_the_formula(tmp_path):
    (tmp_path / "a.csv").write_text(log("v [V],m [kg]", "3,1"))
    limits = "const lo = 500 mV\nconst hi = 5 V\nR-1:\n  stl: always(v > lo)\nR-2:\n  stl: always(v < hi)\n"
    (tmp_path / "a.req").write_text(limits + "R-3:\n  stl: always(v < m)\n")
    report = check_file(tmp_path / "a.req", tmp_path / "a.csv")
    assert [each.verdict for each in report.checked] == ["pass", "pass"]
    assert [(each.severity, each.code) for each in report.files[0].diagnostics] == [("error", "unit-mismatch")]
