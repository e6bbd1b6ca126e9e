"""Unsaved buffers, which requirement is meant, and workers that die."""

import psutil
import pytest

from stlsmith.editor.evidence.verdict_lenses import find_verdicts
from stlsmith.errors import InputError
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import Workspace, open_document
from tests.support.client import Client, RequestError
from tests.support.paths import ENVIRONMENT

A, B, C = (f"  stl: always(x < {limit})\n\n" for limit in (1, 2, 3))
TRACE = 'trace "run.csv"\n'


@pytest.fixture(scope="module")
def client():
    with Client({"clientCommands": True}) as running:
        yield running


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "run.csv").write_text("time,x\n0,0\n1,1.5\n")
    return tmp_path


def lenses(client, uri, *starts):
    """Waits until they start so."""
    while True:
        found = [lens["command"] for lens in client.request("textDocument/codeLens", {"textDocument": {"uri": uri}})]
        if len(found) == len(starts) and all(map(str.startswith, (each["title"] for each in found), starts)):
            return found
        client.wait_for("stlsmith/plotChanged")


@pytest.mark.parametrize(
    ("before", "after", "index"),
    [
        (A + B, "\n\n" + A + B, 1),  # A is now `line-3`, which B was
        (A + B, C + A + B, 2),
        (A + B + C, B + C, 0),
        (A + B + C, A + B.replace("2", "9") + C, 1),
        (f"R-1:\n{A}R-2:\n{B}", f"R-2:\n{A}R-2:\n{B}", 1),
        (f"R-1:\n{A}R-2:\n{B}", f"R-1:\n{A}R-7:\n{B}", 1),
        (f"R-1:\n{A}R-2:\n{B}R-3:\n{C}", f"R-2:\n{B}R-1:\n{A}R-3:\n{C}", 0),
        (A + B + C, A + C, None),  # C is now `line-3`
        (f"R-1:\n{A}R-2:\n{B}", f"R-1:\n{A}", None),
    ],
)
def test_a_reference_to_the_second_requirement_follows_it_through_an_edit(before, after, index):
    workspace = Workspace()
    old = workspace.open(before)
    reference = old.reference(old.spec.requirements[1])
    if index is None:
        with pytest.raises(InputError, match="any more"):
            workspace.open(after).index_of(**reference)
    else:
        assert workspace.open(after).index_of(**reference) == index


def test_requirements_with_one_id_each_get_their_own_plot_and_examples(client, folder):
    uri = client.open(folder / "a.req", f"{TRACE}R-1:\n{A}R-1:\n{B}")
    for lens, limit in zip(lenses(client, uri, "✗ fail", "✓ pass"), (1, 2), strict=True):
        (argument,) = lens["arguments"]
        examples = client.request("stlsmith/examples", argument)["examples"]
        for plot in (client.request("stlsmith/plot", argument), examples[0]["plot"]):
            assert plot["panels"][0]["thresholds"][0]["value"] == limit
    with pytest.raises(RequestError, match="used on lines 2, 5"):
        client.request("stlsmith/plot", {"uri": uri, "id": "R-1"})


def test_an_unsaved_include_counts_until_it_is_closed(client, folder):
    (folder / "common.req").write_text("const k = 1\n")
    uri = client.open(folder / "a.req", f'include "common.req"\n{TRACE}  stl: always(x < k)\n')
    lenses(client, uri, "✗ fail")
    common = client.open(folder / "common.req")
    client.change(common, 10, 11, "4")
    lenses(client, uri, "✓ pass · margin 2.5")
    client.change(common, 6, 7, "other")
    client.diagnostics(uri, lambda found: [each["code"] for each in found] == ["unknown-signal"])
    client.notify("textDocument/didClose", {"textDocument": {"uri": common}})
    lenses(client, uri, "✗ fail")


def test_killed_workers_are_replaced_and_nobody_notices(folder, capfd):
    text = f"{TRACE}R-1: x shall stay below 1.\n{A}"
    with Client() as client:
        uri = client.open(folder / "a.req", text)
        lenses(client, uri, "✗ fail")
        assert client.request("textDocument/hover", client.at(uri, text.index("shall")))
        old = client.workers()
        for worker in old.values():
            worker.suspend()  # so that the requests are under way when it dies
        client.change(uri, text.index("1."), len(text), f"2.\n{B}")
        asked = [
            client.send("stlsmith/plot", {"uri": uri, "id": "R-1"}),
            client.send("textDocument/hover", client.at(uri, text.index("shall"))),
        ]
        assert (
            "less than 2"
            in client.request("textDocument/hover", client.at(uri, text.index("ways")))["contents"]["value"]
        )
        for worker in old.values():
            worker.kill()
        plot, hover = map(client.result, asked)
        assert plot["traces"][0]["verdict"] == "pass" and "x < 2" in hover["contents"]["value"]
        lenses(client, uri, "✓ pass")
        assert all(message["method"] != "window/showMessage" for message in client.unread)
        new = client.workers()
    assert old.keys() == new.keys() == {"checker", "translator"}
    assert not psutil.wait_procs(new.values(), 30)[1] and capfd.readouterr().err == ""


def test_workers_end_with_a_server_that_is_killed(folder):
    client = Client()
    with client.process:
        lenses(client, client.open(folder / "a.req", TRACE + A), "✗ fail")
        checker = client.workers()["checker"]
        client.process.kill()
    for _ in range(300):
        if not psutil.wait_procs([checker], 0.1)[1] or checker.status() == psutil.STATUS_ZOMBIE:
            return
    pytest.fail("The worker was left behind.")


def test_a_worker_that_keeps_dying_is_reported_and_writing_goes_on(folder, monkeypatch):
    (folder / "sitecustomize.py").write_text("import os, sys\nif sys.orig_argv[-1] == 'checker':\n    os._exit(9)\n")
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", str(folder))
    with Client() as client:
        uri = client.open(folder / "a.req", TRACE + A)
        assert "checker ended unexpectedly (exit status 9)" in client.wait_for("window/showMessage")["message"]
        assert (
            "less than 1" in client.request("textDocument/hover", client.at(uri, len(TRACE) + 9))["contents"]["value"]
        )
        with pytest.raises(RequestError, match="ended unexpectedly"):
            client.request("stlsmith/plot", {"uri": uri, "id": "line-2"})


@pytest.mark.parametrize(
    "body",
    [
        '  stl: always(m != "Arrêt")',
        "  stl: always(m != Arrêt)",
        "  stl: always(m != `Arrêt`)",
        'let stopped = m == "Arrêt"\n  stl: always(not stopped)',
        "signal t: real [°C]\n  stl: always(t > 200)",
        "  stl: always(t > 200 [°C])",
    ],
)
def test_a_windows_file_that_the_editor_misread_as_utf_8_never_passes(tmp_path, body):
    (tmp_path / "run.csv").write_text("time,m,t [K]\n0,Arrêt,400\n1,Marche,400\n", encoding="utf-8")
    text, path = TRACE + body, tmp_path / "a.req"
    assert find_verdicts(open_document(text, path), Job()).lenses[0][0].startswith("✗ fail")
    misread = open_document(text.encode("cp1252").decode("utf-8", "replace"), path)
    found = find_verdicts(misread, Job())
    assert not any("pass" in title.split()[:2] for title, _ in found.lenses.values())
    assert any(each.severity == "error" for each in (*misread.spec.diagnostics, *found.diagnostics))
