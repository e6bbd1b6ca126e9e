import time

import psutil
import pytest

from tests.support.client import Client, RequestError
from tests.support.specs import log_for, requirement_file
from tests.support.storm import REFUSED, storm


@pytest.fixture(scope="module")
def client():
    with Client() as running:
        yield running


def has_unknown(diagnostics):
    return any(found["code"] == "unknown-signal" for found in diagnostics)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_with_emoji_and_every_line_end(encoding, tmp_path):
    with Client(encoding=encoding) as client:
        for number, newline in enumerate(["\n", "\r\n", "\r"]):
            lines = ["# 😀\f\u2028\x85", "signal `é😀`: real", "signal speed: real", "  stl: `é😀` ≤ speed", ""]
            uri = client.open(tmp_path / f"{number}.req", newline.join(lines))
            start = client.texts[uri].rindex("speed")
            client.change(uri, start + 2, start + 3, "")
            (found,) = client.diagnostics(uri, has_unknown)
            assert client.span(uri, found["range"]) == (start, start + 4)
            client.apply(client.request("textDocument/rename", client.at(uri, start - 5) | {"newName": "x"}))
            assert client.texts[uri] == newline.join([lines[0], "signal x: real", lines[2], "  stl: x ≤ sped", ""])


def test_follows_logs_that_are_rewritten_half_written_and_deleted(client, tmp_path):
    log = tmp_path / "run.csv"
    log.write_text("time,speed\n0,2\n")
    uri = client.open(tmp_path / "a.req", 'trace "*.csv"\n  stl: always(rpm < 5)\n')
    for content, is_unknown in [("time,speed\n0,2\n", True), ("time,rpm\n0,2\n1,", False), ("time,rp\n0,1\n", True)]:
        log.write_text(content)
        client.diagnostics(uri, lambda found, wanted=is_unknown: has_unknown(found) == wanted)
    log.unlink()
    (found,) = client.diagnostics(uri, lambda found: found and not has_unknown(found))
    assert "*.csv" in found["message"]


def test_a_log_that_is_still_being_recorded_gets_its_verdicts(tmp_path):
    text = 'trace "run.csv"\n' + requirement_file(1500)
    rows = iter(log_for(text, rows=300).splitlines(keepends=True))
    with Client() as client, (tmp_path / "run.csv").open("w", buffering=1) as log:
        log.write(next(rows) + next(rows))
        uri = client.open(tmp_path / "a.req", text)
        for row in rows:
            log.write(row)
            time.sleep(0.1)
            lenses = client.request("textDocument/codeLens", {"textDocument": {"uri": uri}})
            if lenses and all("checking" not in lens["command"]["title"] for lens in lenses):
                return
    pytest.fail("The verdicts were started again at every new row.")


def test_a_conflict_stays_underlined_until_one_of_its_requirements_changes(client, tmp_path):
    def conflicts(diagnostics):
        return [(found["range"]["start"]["line"], found["message"][:17]) for found in diagnostics]

    uri = client.open(tmp_path / "a.req", "  stl: always(x > 5)\n  stl: always(x < 3)\n")
    assert conflicts(client.diagnostics(uri, bool)) == [(0, "line-1 and line-2"), (1, "line-1 and line-2")]
    client.change(uri, 0, 0, "# A comment\n")
    assert conflicts(client.diagnostics(uri)) == [(1, "line-2 and line-3"), (2, "line-2 and line-3")]
    three = client.texts[uri].index("3")
    client.change(uri, three, three + 1, "9")
    assert client.diagnostics(uri) == []


def test_follows_an_include_that_appears_later(client, tmp_path):
    uri = client.open(tmp_path / "a.req", 'include "common.req"\n  stl: always(x < 5)\n')
    assert [found["code"] for found in client.diagnostics(uri)] == ["include"]
    (tmp_path / "common.req").write_text("signal y: real\n")
    assert [found["code"] for found in client.diagnostics(uri, has_unknown)] == ["unknown-signal"]


def test_rename_reaches_every_file_that_shares_the_name(client, tmp_path):
    (tmp_path / "common.req").write_bytes("\ufeffconst k = 1\n".encode())
    (tmp_path / "closed.req").write_text('include "common.req"\n  stl: x < k\n')
    (tmp_path / "unrelated.req").write_text("# includes nothing\nconst k = 2\n")
    uri = client.open(tmp_path / "a.req", 'include "common.req"\n  stl: y > k')
    edit = client.request("textDocument/rename", client.at(uri, len(client.texts[uri])) | {"newName": "limit"})
    starts = {
        change["textDocument"]["uri"].rpartition("/")[2]: [tuple(e["range"]["start"].values()) for e in change["edits"]]
        for change in edit["documentChanges"]
    }
    assert starts == {"a.req": [(1, 11)], "closed.req": [(1, 11)], "common.req": [(0, 6)]}


def test_other_files_are_named_through_the_link_that_this_one_was_opened_by(client, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    (tmp_path / "real/common.req").write_text("const k = 1\n")
    uri = client.open(tmp_path / "link/a.req", 'include "common.req"\n  stl: y > k')
    at, common = client.at(uri, len(client.texts[uri])), (tmp_path / "link/common.req").as_uri()
    assert [found["uri"] for found in client.request("textDocument/definition", at)] == [common]
    changes = client.request("textDocument/rename", at | {"newName": "limit"})["documentChanges"]
    assert [change["textDocument"]["uri"] for change in changes] == [uri, common]


def test_a_request_is_never_answered_from_an_edit_that_followed_it(client, tmp_path):
    uri = client.open(tmp_path / "a.req", "  stl: always(x < 1)")
    client.diagnostics(uri)
    server = psutil.Process(client.process.pid)
    server.suspend()  # so that it finds both messages waiting
    asked = client.send("textDocument/hover", client.at(uri, 8))
    client.change(uri, 18, 19, "2")
    server.resume()
    assert "less than 1" in client.result(asked)["contents"]["value"]


def test_the_server_ends_when_its_editor_goes_away(tmp_path):
    client = Client()
    client.diagnostics(client.open(tmp_path / "a.req", requirement_file(500)))
    client.process.stdin.write(b"Content-Length: 90\r\n\r\n{")
    client.process.stdin.close()
    assert client.process.wait(60) == 0


def test_a_refusal_is_a_plain_message(client, tmp_path):
    uri = client.open(tmp_path / "a.req", "Only English.")
    with pytest.raises(RequestError, match="^Put the cursor on a name") as refusal:
        client.request("textDocument/prepareRename", client.at(uri, 2))
    assert refusal.value.code == REFUSED


@pytest.mark.parametrize(
    "text",
    [
        "input float a\nout = always[0:2](a > 1)\nbad = (a >\n",
        "signal a\nphi := alw_[0,2] (a[t] > 1)\nbad := (a[t] >\n",
    ],
)
def test_other_tools_files(client, tmp_path, text):
    uri = client.open(tmp_path / "spec.stl", text)
    assert {found["range"]["start"]["line"] for found in client.diagnostics(uri) if found["severity"] == 1} == {2}
    assert (
        "a is greater than 1"
        in client.request("textDocument/hover", client.at(uri, text.index("alw")))["contents"]["value"]
    )


def test_a_mesh_is_left_alone(client, tmp_path):
    uri = client.open(
        tmp_path / "part.stl", "solid part\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\nendsolid\n"
    )
    assert client.diagnostics(uri) == []


def test_slow_work_shows_progress_lets_requests_through_and_can_be_cancelled(tmp_path, capfd):
    def progress(kind, token=None):
        def is_wanted(params):
            is_ours = params["token"] == token if token else params["value"].get("title") == "Reading the English"
            return is_ours and params["value"]["kind"] == kind

        return client.wait_for("$/progress", is_wanted)

    sentences = "".join(f"The speed shall stay below {limit}.\n" for limit in range(10_000))
    with Client() as client:
        uri = client.open(tmp_path / "a.req", f"  stl: always(x < 1)\n\n{sentences}")
        token = progress("begin")["token"]
        assert "is less than 1" in client.request("textDocument/hover", client.at(uri, 8))["contents"]["value"]
        assert progress("report", token)["value"]["message"].endswith("of 10000 sentences")
        client.notify("window/workDoneProgress/cancel", {"token": token})
        client.wait_for("$/progress", lambda params: params["token"] == token and is_early_end(params["value"]))
        client.change(uri, 0, 0, " ")
        progress("begin")  # and the server is told to leave while it is busy
    assert capfd.readouterr().err == ""


def is_early_end(progress):
    assert progress.get("percentage", 0) < 50
    return progress["kind"] == "end"


def test_a_short_storm(tmp_path):
    counts = storm(tmp_path, steps=300, seed=7, encoding="utf-8").counts
    assert counts["edits"] > 100 and counts["cancellations"] > 20 and counts["publications"] > 15
