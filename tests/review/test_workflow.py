"""`import`, `review` and the options of `check`, as a team's week goes."""

import hashlib
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import stlsmith
from stlsmith.analyse import fault_search
from stlsmith.plot.figure import Panel, Plot, Series, Threshold
from stlsmith.plot.svg import to_svg
from stlsmith.report.page import to_html

SPEC = "R-1: x shall stay below 9.\n  stl: always(x < 9)\nR-2: y shall stay below 5.\n  stl: always(y < 5)\n"
LOW, HIGH = "time,x,y\n0,1,1\n0.5,2,2\n", "time,x,y\n0,1,1\n0.5,2,7\n"


@pytest.fixture(autouse=True)
def _files(command):
    for name, text in {"a.req": SPEC, "low.csv": LOW, "high.csv": HIGH}.items():
        Path(name).write_text(text)


def document(command, *arguments):
    return json.loads(command("check", *arguments, "--json")[1])


def test_a_changed_document_flags_exactly_the_changed_reviews(command):
    Path("s.csv").write_text("ID,Text\nR-1,x shall stay below 9.\nR-2,y shall stay below 5.\nR-3,It shall be red.\n")
    assert command("import", "s.csv", "--into", "a.req")[:2] == (0, "a.req: 1 added (R-3), 2 unchanged.\n")
    status, _, messages = command("check", "a.req", "low.csv", "--strict", "--junit", "r.xml")
    assert (status, messages) == (3, "Not reviewed: R-1, R-2.\nNo formula: R-3.\n")
    assert ElementTree.parse("r.xml").getroot().get("errors") == "2"

    before = Path("a.req").read_text()
    assert command("review", "a.req", "R-1", "R-3")[0] == 2 and Path("a.req").read_text() == before
    Path("a.req").write_text(before + "  verify: inspection\n")
    assert command("review", "a.req", "R-1", "R-2")[0] == command("check", "a.req", "low.csv", "--strict")[0] == 0

    assert command("import", "s.csv", "--into", "a.req", "--check")[0] == 0
    Path("s.csv").write_text(Path("s.csv").read_text().replace("below 5", "below 4"))
    assert command("import", "s.csv", "--into", "a.req", "--check")[0] == 1
    assert json.loads(command("import", "s.csv", "--into", "a.req", "--json")[1])["changed"] == ["R-2"]
    states = [each["review"] for each in document(command, "a.req")["requirements"]]
    assert states == ["reviewed", "changed", "verified-otherwise"]
    assert command("review", "a.req")[1] == "R-2: changed since review\n1 of 3 waiting for a review.\n"
    assert stlsmith.check_file("a.req", "low.csv") and not stlsmith.check_file("a.req", "low.csv", strict=True)


def test_a_review_silences_drift(command):
    Path("a.req").write_text(SPEC.replace("below 9", "below 8"))
    assert [each["code"] for each in document(command, "a.req")["diagnostics"]] == ["drift"]
    command("review", "a.req", "R-1")
    assert document(command, "a.req")["diagnostics"] == []


def test_import_never_writes_over_another_kind_of_file(command):
    assert command("import", "high.csv", "--into", "low.csv")[0] == 2 and Path("low.csv").read_text() == LOW


def test_id_checks_one_requirement_whatever_is_wrong_with_the_others(command):
    Path("a.req").write_text(SPEC + "R-3:\n  stl: always(\n")
    Path("b.req").write_text('trace "nowhere.csv"\nB-1: Other.\n')
    status, output, _ = command("check", "a.req", "b.req", "high.csv", "--id", "R-1")
    assert status == 0 and output.endswith("1 requirement on 1 trace: 1 pass.\n")
    assert command("check", "a.req", "high.csv", "--id", "R-1", "--id", "R-3")[0] == 1
    assert command("check", "a.req", "low.csv", "--id", "R-9")[::2] == (2, "error: There is no requirement 'R-9'.\n")
    assert "R-2 on high.csv: fail: y was 7" in repr(stlsmith.check_file("a.req", "high.csv", ids="R-2"))


def test_a_baseline_lists_changes_on_the_same_logs_and_on_new_ones(command):
    def changes(*arguments):
        found = document(command, *arguments, "--baseline", "old.json")["changes"]
        return [(each["id"], each["trace"], each["before"], each["after"]) for each in found]

    Path("old.json").write_text(command("check", "a.req", "low.csv", "--json")[1], encoding="utf-16")
    assert changes("a.req", "low.csv") == changes("a.req", "high.csv", "--id", "R-1") == []
    assert changes("a.req", "high.csv") == [("R-2", None, "pass", "fail")]
    Path("low.csv").write_text(HIGH)
    Path("moved.req").write_text(SPEC.replace("R-1", "R-3"))
    expected = [("R-2", "low.csv", "pass", "fail"), ("R-3", None, None, "pass"), ("R-1", None, "pass", None)]
    assert changes("moved.req", "low.csv") == expected
    assert "R-2 on low.csv: pass -> fail" in command("check", "a.req", "low.csv", "--baseline", "old.json")[1]


@pytest.mark.parametrize("text", ["", "[]", '{"errors": []}', '{"results": [{"id": 1, "trace": 1, "verdict": 1}]}'])
def test_a_baseline_that_is_none_is_refused(command, text):
    Path("old.json").write_text(text)
    status, _, message = command("check", "a.req", "--baseline", "old.json")
    assert status == 2 and "not the output of" in message


def test_analysis_can_be_skipped_and_says_when_it_was_cut_short(command, monkeypatch):
    Path("a.req").write_text("".join(f"R-{n}:\n  stl: always(x {'<>'[n % 2]} {n})\n" for n in range(8)))
    assert document(command, "a.req", "--no-analysis")["diagnostics"] == []
    assert "analysis-unfinished" not in {each["code"] for each in document(command, "a.req")["diagnostics"]}
    monkeypatch.setattr(fault_search, "CONFLICT_STEPS", 9000)
    assert {"conflict", "analysis-unfinished"} <= {each["code"] for each in document(command, "a.req")["diagnostics"]}


def test_requirements_that_only_share_signals_are_not_compared_in_pairs(command, monkeypatch):
    lines = (f"always(m == {n % 8} and c{n} -> eventually[0:{n % 7 + 1}](v {'<>'[n % 2]} {n}))" for n in range(200))
    Path("a.req").write_text("".join(f"R-{n}:\n  stl: {line}\n" for n, line in enumerate(lines)))
    for budget in ("CONFLICT_STEPS", "REDUNDANCY_STEPS"):
        monkeypatch.setattr(fault_search, budget, 200 * 20)
    assert document(command, "a.req")["diagnostics"] == []


@pytest.mark.parametrize(
    ("heading", "times", "own"),
    [
        ("time", ("0", "0.5"), None),
        ("time", ("100.1", "100.6"), "100.6 s"),
        ("time [ms]", ("1700000000000", "1700000000500"), "1700000000500 ms"),
        ("time", ("2024-03-01 23:59:59.75", "2024-03-02 00:00:00.25"), "2024-03-02 00:00:00.25"),
        ("time", ("10:00:09.5", "10:00:10"), "10:00:10"),
    ],
)
def test_a_violation_is_also_given_in_the_logs_own_clock(command, heading, times, own):
    Path("b.csv").write_text(f"{heading},x,y\n{times[0]},1,1\n{times[1]},1,7\n")
    result = document(command, "a.req", "b.csv")["results"][1]
    assert result["first_violation"] == 0.5 and (result["log_time"] or {}).get("first_violation") == own
    assert ("y was 7 at 0.5 s" + (f" (0.5 s is {own} in the log)" if own else "\n")) in command(
        "check", "a.req", "b.csv"
    )[1]


def test_the_report_puts_failures_first_folds_passes_and_ties_itself_to_its_inputs(command):
    for number in (1, 2, 10, 11):
        Path(f"run_{number}.csv").write_text(HIGH if number == 11 else LOW)
    command("review", "a.req", "R-1")
    report = stlsmith.check_file("a.req", ["run_*.csv", "low.csv"])
    page = to_html(report)
    assert re.findall(r"<th>(run_\d+)</th>", page) == ["run_11", "run_1", "run_2", "run_10"]
    assert page.index("R-2") < page.index("R-1") and "<summary><strong>R-1" in page and "<h4><strong>R-2" in page
    assert command("--version")[1].strip() in page and "Review: 1 not reviewed, 1 reviewed." in page
    digests = [hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in ("a.req", "run_11.csv")]
    assert all(digest in page for digest in digests)
    Path("run_11.csv").write_text(HIGH + "1,1,1\n")
    assert to_html(report).count("changed during the check") == 1


def test_plot_labels_are_whole_and_apart():
    limits = [Threshold(101330.25, "<= 101330.25"), Threshold(101330.5, "< 101330.5")]
    panels = [
        Panel("p", "real", [Series("p", "signal", [0, 1], [101000, 101331])], thresholds=limits),
        Panel("m", "enum", [Series("m", "signal", [0, 1], [0, 7])], labels=[f"MODE_{n}" for n in range(8)]),
    ]
    image = ElementTree.fromstring(to_svg(Plot("", "", "s", 0, 1, (0, 1), panels)))
    heights = {text.text: float(text.get("y")) for text in image.iter("text")}
    assert heights["<= 101330.25"] - heights["< 101330.5"] >= 12 and heights["MODE_0"] - heights["MODE_7"] >= 12


def test_a_log_that_is_marked_bad_does_not_count_through_a_wider_glob(command):
    Path("a.req").write_text(f'trace "*.csv"\ntrace "high.csv" bad\n{SPEC}')
    assert command("check", "a.req")[0] == 0
