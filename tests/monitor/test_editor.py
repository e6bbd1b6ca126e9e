"""Verdict lenses and plots."""

import numpy as np
import pytest

from stlsmith import parse, traces
from stlsmith.checking import executors
from stlsmith.editor.evidence import verdict_lenses
from stlsmith.plot.chart import Chart
from stlsmith.workspace import log_cache
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import Workspace
from tests.support.client import Client, RequestError

SPEC = 'trace "*.csv"\nR-1:\n  stl: always(x < 5)\n'
LOW, HIGH = "time,x\n0,1\n0.5,2\n", "time,x\n0,1\n0.5,7\n"


def findings(folder, spec=SPEC, workspace=None):
    found = verdict_lenses.find_verdicts((workspace or Workspace()).open(spec, folder / "a.req"), Job())
    return [title for title, _ in found.lenses.values()], [diagnostic.message for diagnostic in found.diagnostics]


def test_lenses_sum_up_the_attached_logs(tmp_path):
    (tmp_path / "a.csv").write_text(LOW)
    assert findings(tmp_path) == (["✓ pass · margin 3 · 0.5 s read"], [])
    (tmp_path / "b.csv").write_text(HIGH)
    assert findings(tmp_path) == (["✗ fail on 1 of 2 traces · margin -2 · x was 7 at 0.5 s"], [])
    labelled = SPEC.replace('"*.csv"', '"a.csv" good\ntrace "b.csv" bad')
    assert findings(tmp_path, labelled) == (["✓ pass · margin 3 · rejects 1 of 1 bad"], [])


def test_a_log_that_is_gone_or_unreadable_never_leaves_a_plain_pass(tmp_path):
    (tmp_path / "a.csv").write_text(LOW)
    (tmp_path / "b.csv").write_text(LOW + "1")
    for spec, problem in ((SPEC, "row 4 is cut off"), (SPEC.replace("*", 'a.csv"\ntrace "gone'), "No file matches")):
        (title,), (message,) = findings(tmp_path, spec)
        assert title.startswith("⚠ error on 1 of 2 traces") and problem in title and problem in message


def test_an_edit_checks_only_what_it_touched(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text(LOW)
    findings(tmp_path, SPEC, workspace := Workspace())
    checked, check_run = [], executors.check_run
    monkeypatch.setattr(executors, "check_run", lambda *given: checked.append(given[0]) or check_run(*given))
    monkeypatch.setattr("stlsmith.traces.loading.load_runs", None)
    titles, _ = findings(tmp_path, SPEC + "R-2:\n  stl: always(x > 1)\n", workspace)
    assert checked == [parse("always(x > 1)")]
    assert [title.split()[1] for title in titles] == ["pass", "fail"]


def test_old_logs_make_room_for_new_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(log_cache, "_KEPT_VALUES", 500)
    for index in range(6):
        (tmp_path / f"{index}.csv").write_text(LOW)
    assert findings(tmp_path, SPEC, workspace := Workspace())[0] == ["✓ pass on 6 of 6 traces · margin 3"]
    assert [source.paths[0].name for source in workspace.open("").logs.entries] == ["4.csv", "5.csv"]


@pytest.mark.parametrize("jitter", [0, 0.4], ids=["even", "uneven"])
def test_a_plot_is_small_and_hides_no_single_sample(jitter):
    rows, spike = 100_000, 61_803
    random = np.random.default_rng(0)
    time, x = np.arange(rows) + random.uniform(0, jitter, rows).round(2), random.uniform(0, 1, rows)
    mode = np.array(["A", "B", "C"])[np.arange(rows) % 2 * 2]
    x[spike], x[777], mode[1:3], mode[spike] = 9, np.nan, ["B", "C"], "B"
    trace = traces.load({"time": time, "x": x, "mode": mode})
    chart = Chart(parse("always(x < 5 and (x < 0.5 or eventually[0:3](mode == A)))"), trace)

    plot = chart.plot("", 0, rows, width=100)
    values, modes = (panel.series[0] for panel in plot.panels)
    assert len(values.time) < 500 and max(filter(None, values.values)) == 9 and None in values.values
    assert [t for t, code in zip(modes.time, modes.values, strict=True) if code == 1][-1] == trace.time[spike]
    assert [threshold.value for threshold in plot.panels[0].thresholds] == [5, 0.5]
    assert plot.violations == [(trace.time[spike], trace.time[spike + 1])]
    assert all(len(band.segments) < 500 for band in plot.bands)

    close = chart.plot("")
    assert close.view[0] < trace.time[spike] < close.view[1] < close.view[0] + 100
    assert (
        close.panels[0].series[0].values[2:-2]
        == x[(trace.time >= close.view[0]) & (trace.time <= close.view[1])][1:-1].tolist()
    )
    assert chart.plot("", 5, 9).violations[0][0] == trace.time[spike]


def test_a_plot_draws_no_value_through_a_gap():
    trace = traces.load({"time": [*range(12), 60], "x": [1.5] * 13, "mode": ["A"] * 13}, None, "s")
    for panel in Chart(parse("always(x > 0 and mode == A)"), trace).plot("", 0, 60).panels:
        (series,) = panel.series
        assert [time for time, value in zip(series.time, series.values, strict=True) if value is None] == [21]


def test_only_violations_inside_a_bounded_always_are_marked():
    chart = Chart(
        parse("always[1.5:3](x > 0)"), traces.load({"time": [0, 1, 2, 4, 5], "x": [0, 0, 1, 0, 0]}, None, "s")
    )
    assert chart.plot("", 0, 5).violations == [(1.5, 2)]


def test_the_server_follows_edits_and_the_disk(tmp_path):
    log = tmp_path / "run.csv"
    log.write_text(HIGH)
    with Client(options={"clientCommands": True}) as client:
        uri = client.open(tmp_path / "a.req", SPEC)

        def wait_for_lens(start):
            def commands():
                return [
                    lens["command"] for lens in client.request("textDocument/codeLens", {"textDocument": {"uri": uri}})
                ]

            while not (found := [command for command in commands() if command["title"].startswith(start)]):
                client.wait_for("stlsmith/plotChanged")
            return found[0]

        command = wait_for_lens("✗ fail")
        (argument,) = command["arguments"]
        assert (command["command"], argument["id"], argument["uri"]) == ("stlsmith.showPlot", "R-1", uri)
        plot = client.request("stlsmith/plot", argument | {"width": 500})
        assert (plot["traces"], plot["violations"]) == ([{"name": "run.csv", "verdict": "fail"}], [[0.5, 0.5]])

        client.change(uri, SPEC.index("5"), SPEC.index("5") + 1, "8")
        wait_for_lens("✓ pass · margin 1")
        log.write_text(LOW + "1")
        wait_for_lens("⚠ error")
        log.write_text(LOW)
        wait_for_lens("✓ pass · margin 6")
        log.unlink()
        client.diagnostics(uri, until=lambda found: any(each["code"] == "trace" for each in found))
        with pytest.raises(RequestError, match="No file matches"):
            client.request("stlsmith/plot", {"uri": uri, "id": "R-1", "width": 500})
