"""Learning through a real language server."""

from dataclasses import replace

import numpy as np
import pytest

from stlsmith.cli.arguments import document_of
from stlsmith.editor.evidence import filled_holes as holes
from stlsmith.learner.inputs import attached_sources
from stlsmith.learner.result import Options
from stlsmith.spec import parse_spec
from stlsmith.workspace.job import Job
from tests.support.client import Client, RequestError
from tests.support.paths import ENVIRONMENT
from tests.support.planting import coin_flips, write_trace_file

SPEC = 'signal speed: real [m/s]\r\ntrace "good/*.csv" good\r\ntrace "bad/*.csv" bad'


@pytest.fixture
def spec(tmp_path):
    """Every run is fast at first and last; only the bad ones are in between. The logs are in km/h."""
    for folder, peaks in (("good", (80, 90, 99)), ("bad", (117, 130, 140))):
        (tmp_path / folder).mkdir()
        for peak in peaks:
            rows = "".join(f"{step / 2},{speed}\n" for step, speed in enumerate([150, 50, peak, 50, 150]))
            (tmp_path / folder / f"{peak}.csv").write_text("time,speed [km/h]\n" + rows)
    (tmp_path / "runs.req").write_bytes(SPEC.encode())
    return tmp_path / "runs.req"


def learning_commands(client, uri, offset):
    at = client.position(uri, offset)
    params = {"textDocument": {"uri": uri}, "range": {"start": at, "end": at}, "context": {"diagnostics": []}}
    actions = client.request("textDocument/codeAction", params) or []
    return [action["command"] for action in actions if action["title"] == "Learn formula from traces"]


def test_the_action_on_a_trace_line_learns_in_the_declared_unit_and_plots_both_classes(spec):
    with Client({"clientCommands": True}) as client:
        uri = client.open(spec)
        assert learning_commands(client, uri, 3) == []
        [command] = learning_commands(client, uri, SPEC.index("good/"))
        assert command["command"] == "stlsmith.learn"
        best = client.request("stlsmith/learn", command["arguments"][0])["alternatives"][0]
    assert (best["size"], best["errors"], best["minimal"]) == (2, 0, True)
    [panel] = best["plot"]["panels"]
    assert [threshold["value"] for threshold in panel["thresholds"]] == [30]
    assert [line["role"] for line in panel["series"]] == ["good"] * 3 + ["bad"] * 3
    [(start, end)] = panel["windows"]
    assert 0 < start <= 1 <= end < 2
    assert " s " in best["english"]  # the logs say what the bare bounds count
    [requirement] = parse_spec(best["insertText"]).requirements
    assert (requirement.english, requirement.formula_text) == (best["english"], best["formula"])


def test_other_editors_get_the_formula_written_into_the_file(spec):
    with Client() as client:
        uri = client.open(spec)
        [command] = learning_commands(client, uri, len(SPEC))
        client.request("workspace/executeCommand", {key: command[key] for key in ("command", "arguments")})
        text = client.texts[uri]
    assert text.startswith(SPEC + "\r\n\r\n") and text.count("\n") == text.count("\r\n")
    assert parse_spec(text).requirements[0].formula_text.endswith("(speed < 30)")


def test_stopping_answers_with_the_best_so_far(tmp_path):
    drawn = coin_flips(np.random.default_rng(0), 3000, 40, "pqrstu")
    runs = [replace(run, label="good" if index % 2 else "bad") for index, run in enumerate(drawn)]
    path = write_trace_file(tmp_path / "noise.trace", runs)
    with Client({"learn": {"timeout": 600}}) as client:
        pending = client.send("stlsmith/learn", {"good": [str(path)], "workDoneToken": "learning"})
        client.wait_for("$/progress", lambda params: "Best so far" in params["value"].get("message", ""))
        client.request("stlsmith/stopLearning", {})
        answer = client.result(pending)
    assert "Stopped early" in answer["note"]
    assert answer["alternatives"][0]["errors"] == len(answer["alternatives"][0]["misclassified"]) > 0


def test_the_server_outlives_a_learner_that_dies(spec, monkeypatch):
    dying = "import os, sys\nif sys.orig_argv[-1].endswith('learner'):\n    os._exit(9)\n"
    (spec.parent / "sitecustomize.py").write_text(dying)
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", str(spec.parent))
    with Client() as client:
        uri = client.open(spec)
        with pytest.raises(RequestError, match=r"ended unexpectedly \(exit status 9\)"):
            client.request("stlsmith/learn", {"uri": uri})
        with pytest.raises(RequestError, match="No file matches"):
            client.request("stlsmith/learn", {"good": [str(spec.parent / "none.csv")]})
        assert learning_commands(client, uri, len(SPEC))


def actions_at(client, uri, offset):
    at = client.position(uri, offset)
    params = {"textDocument": {"uri": uri}, "range": {"start": at, "end": at}, "context": {"diagnostics": []}}
    return {action["title"]: action.get("command") for action in client.request("textDocument/codeAction", params)}


def test_an_action_fills_the_holes_in_place_and_another_learns_a_tree(spec):
    text = SPEC + "\r\n\r\nR1: It shall not be too fast.\r\n  stl: always[500ms:1500ms](speed<?)  # unknown\r\n"
    spec.write_bytes(text.encode())
    with Client({"clientCommands": True}) as client:
        uri = client.open(spec)
        command = actions_at(client, uri, text.index("?"))["Fill the holes from the logs"]
        client.request("workspace/executeCommand", {key: command[key] for key in ("command", "arguments")})
        assert client.texts[uri] == text.replace("?", "30")
        command = actions_at(client, uri, text.index("good/"))["Learn a decision tree from traces"]
        assert client.request("stlsmith/learn", command["arguments"][0])["tree"].endswith("yes: good\n  no: bad")


def test_holes_may_be_a_definitions_arguments(tmp_path):
    (tmp_path / "run.csv").write_text("time,v [km/h]\n0,72\n1,36\n2,3\n9,1\n")
    text = 'signal v: real [m/s]\nlet drops(x, to, T) = eventually[0:T](x <= to)\ntrace "run.csv"\n'
    (path := tmp_path / "a.req").write_text(text)
    document = document_of(path)
    for template, expected in [("drops(v, 1, ?)", "drops(v, 1, 2)"), ("drops(v, ?, 1.5)", "drops(v, 10, 1.5)")]:
        found = holes.fillings(attached_sources(document.spec), document.scope, Options(template=template), Job())
        assert found.alternatives[0].formula == expected


def test_a_filled_deadline_replaces_the_vague_word_of_its_sentence(tmp_path):
    (tmp_path / "run.csv").write_text("time,ask,answer\n0,0,0\n1,1,0\n1.18,1,1\n3,0,0\n")
    text = 'trace "run.csv"\nR1: It shall answer quickly.\n  stl: always(rise(ask) -> eventually[0:? ms](answer))\n'
    (path := tmp_path / "a.req").write_text(text)
    document = document_of(path)
    [requirement] = document.spec.requirements
    options = Options(template=requirement.formula_text)
    [filling] = holes.fillings(attached_sources(document.spec), document.scope, options, Job()).alternatives
    edits = [holes.sentence_edit(document, requirement, filling), *holes.formula_edits(requirement, filling)]
    assert [(text[slice(*span)], new) for span, new in edits] == [("quickly", "within 180 ms"), ("?", "180")]
