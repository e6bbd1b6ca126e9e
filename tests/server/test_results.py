"""A whole file's results, and the plots behind them."""

import pytest

from stlsmith import check_file
from stlsmith.editor.evidence.file_results import file_results
from stlsmith.editor.evidence.requirement_plot import PlotQuery, plot_requirement
from stlsmith.editor.evidence.solver_findings import compare_readings, show_examples
from stlsmith.editor.evidence.verdict_lenses import find_verdicts
from stlsmith.logic.syntax.parser import parse
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import open_document
from tests.support.client import Client

LOW = 'trace "*.csv"\nR-1: Low.\n  stl: always(x < 5 and y < 5)\n'


def write_log(path, x=(), y=(), rows=100):
    """From 100 s on, with each signal at 1 but in the rows given."""
    x, y = dict(x), dict(y)
    path.write_text("time [s],x,y\n" + "".join(f"{100 + row},{x.get(row, 1)},{y.get(row, 1)}\n" for row in range(rows)))


def plotted(folder, text=LOW, **query):
    return plot_requirement(open_document(text, folder / "a.req"), 0, PlotQuery(**query), Job())


def test_results_say_where_each_requirement_stands(tmp_path):
    write_log(tmp_path / "run.csv", x={10: 9})
    text = (
        LOW + "## Brakes\nR-2: Unwritten.\n### Parking\nR-3: Broken.\n  stl: always(x <\nR-4: Seen.\n  verify: test\n"
    )
    results = file_results(open_document(text, tmp_path / "a.req"), Job())
    assert [(each.headings, each.verdict, each.awaits_review) for each in results] == [
        ((), "fail", True),
        (("Brakes",), None, True),
        (("Brakes", "Parking"), "error", True),
        (("Brakes", "Parking"), None, False),
    ]
    assert results[0].problem.startswith("run.csv: ") and "110 s in the log" in results[0].problem
    assert results[0].runs[0].summary == "fail · margin -4 · 1 violation, 1 s in all, worst at 10 s (110 s in the log)"


def test_logs_come_worst_first_then_in_natural_order_and_no_list_stops_unsaid(tmp_path):
    for number in range(1, 28):
        write_log(tmp_path / f"run_{number}.csv", x={1: 9 if number == 12 else 6} if number > 1 else {}, rows=3)
    names = [each.name for each in plotted(tmp_path).traces]
    assert names == [f"run_{number}.csv" for number in (12, *range(2, 12), *range(13, 28), 1)]
    document = open_document(LOW, tmp_path / "a.req")
    assert "and 7 more" in find_verdicts(document, Job()).lenses[0][1]
    assert "the worst 25 logs" in file_results(document, Job())[0].summary


@pytest.mark.parametrize("formula", ["always(x < 5 and y < 5)", "always(x < 5) and always(y < 5)"])
def test_a_plot_steps_through_the_violations_that_the_result_counts(tmp_path, formula):
    write_log(tmp_path / "run.csv", x={10: 6, 50: 7, 51: 7, 99: 6}, y={51: 9, 52: 6})
    plots = [plotted(tmp_path, f'trace "run.csv"\nR-1:\n  stl: {formula}\n', violation=index) for index in range(3)]
    assert [plot.stepping.stretch for plot in plots] == [(10, 11), (50, 53), (99, 99)]
    assert all(plot.view[0] <= plot.stepping.stretch[0] <= plot.view[1] for plot in plots)
    assert (plots[1].stepping.count, plots[1].stepping.worst, plots[1].stepping.start_in_log) == (3, 1, "150 s")
    assert plots[0].summary.startswith("3 violations, 4 s in all")


@pytest.mark.parametrize(("asked", "view"), [((200, 210), (89, 99)), ((0, 1e308), (0, 99)), ((5, 9), (5, 9))])
def test_a_view_stays_inside_the_log(tmp_path, asked, view):
    write_log(tmp_path / "run.csv")
    assert plotted(tmp_path, start=asked[0], end=asked[1]).view == view


def test_a_log_that_cannot_be_checked_keeps_the_list_of_logs(tmp_path):
    write_log(tmp_path / "good.csv")
    (tmp_path / "short.csv").write_text("time,x\n0,1\n")
    plot = plotted(tmp_path, trace="short.csv")
    assert "'y'" in plot.explanation and not plot.panels
    assert [(each.name, each.verdict) for each in plot.traces] == [("short.csv", "error"), ("good.csv", "pass")]


def test_a_comparison_draws_the_signals_of_both_readings():
    document = open_document("R-1: Low.\n  stl: always(p_in <= 5)\n")
    plot = compare_readings(document, 0, [parse("always(p_out <= 5)")], Job())["plot"]
    assert sorted(panel.label for panel in plot.panels) == ["p_in", "p_out"]


def test_a_saved_example_is_checked_against_its_own_requirement_only(tmp_path):
    text = "A/1:\n  stl: always(x < 5)\nB-1:\n  stl: always(y < 5)\n"
    passing, _ = show_examples(open_document(text), 0, Job())["examples"]
    (saved := tmp_path / passing["fileName"]).write_text(passing["csv"])
    (file := tmp_path / "a.req").write_text(f'signal x: real\nsignal y: real\ntrace "*.csv"\n{text}')
    assert [each.verdict for each in check_file(file).checked] == ["pass", None]
    assert list(find_verdicts(open_document(file.read_text(), file), Job()).lenses) == [0]
    saved.rename(tmp_path / "C-1.passing-example.csv")  # of no requirement here, so a log like any other
    assert [each.verdict for each in check_file(file).checked] == ["pass", "error"]


def test_the_results_of_a_closed_file_follow_the_disk(tmp_path):
    write_log(tmp_path / "run.csv")
    (file := tmp_path / "a.req").write_text(LOW)
    with Client() as client:

        def verdicts():
            found = client.request("stlsmith/results", {"uri": file.as_uri()})["requirements"]
            return [(each["id"], each["verdict"]) for each in found]

        assert verdicts() == [("R-1", "pass")]
        write_log(tmp_path / "run.csv", x={3: 10})
        client.wait_for("stlsmith/plotChanged")
        assert verdicts() == [("R-1", "fail")]
        file.write_text(LOW.replace("x < 5", "x < 50"))
        client.wait_for("stlsmith/plotChanged")
        assert verdicts() == [("R-1", "pass")]
