"""A seeded storm of edits, requests, cancellations and changes on disk, against a real server.

It raises AssertionError on a crash, an unanswered request or a stale diagnostic.
"""

import queue
import random
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from stlsmith.workspace.state import open_document
from tests.support.client import Client, Json, RequestError
from tests.support.findings import all_diagnostics, static_diagnostics
from tests.support.specs import requirement_file

CANCELLED, OVERTAKEN, REFUSED = -32800, -32801, -32803
_ERRORS = {CANCELLED: "cancelled", OVERTAKEN: "overtaken by an edit", REFUSED: "refused"}
STEPS_PER_ROUND = 50
SNIPPETS = [
    *'()[]:#`"<>=-.,{}\\ \t\n\n\r\f\u2028é😀□',
    *["\r\n", "\n  stl: ", " and ", " until[0:2] ", "always ", "mode == ", "1e999", "[5:1]", "pump0_speed", " km/h"],
    *["\nlet x = x\n", "\nconst T = 3 ms\n", "\nsignal y: {A, B}\n", "\nREQ-1: The pump shall stop quickly.\n"],
]
_AT_CURSOR = "hover completion inlineCompletion definition references prepareRename rename".split()
_WHOLE_FILE = "codeAction codeLens documentSymbol formatting semanticTokens/full semanticTokens/range".split()
_OUR_OWN = ["plot", "examples", "compare"]
_LOGS = ["time,pump0_speed,extra\n0,1,2\n1,50,3\n", "time,extra\n0,1\n1,2\n", "time,pump0_speed,extra\n0,1,2\n1,", ""]
_INCLUDES = ["signal shared: bool\n", "const shared = 2\n", "signal shared"]
_ATTACHING = 'trace "*.csv"\ninclude "common.req"\n\nX-1: Text.\n  stl: always(extra > 0 or shared)\n'

Marks = set[tuple[str, int, int]]  # each diagnostic's code and span


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    megabytes: list[float] = field(default_factory=list)  # after each round


def storm(folder: Path, steps: int, seed: int = 0, encoding: str = "utf-16") -> Tally:
    with Client({"clientCommands": True}, encoding) as client:
        run = _Storm(client, folder, random.Random(seed))
        for _ in range(steps // STEPS_PER_ROUND):
            run.play_round()
        return run.tally


class _Storm:
    def __init__(self, client: Client, folder: Path, chance: random.Random) -> None:
        self.client, self.folder, self.chance, self.tally = client, folder, chance, Tally()
        self.pending: list[int] = []
        self.history: dict[tuple[str, int], str] = {}
        self.newest: dict[str, int] = {}
        self.published: dict[str, Marks] = {}
        self.static_codes: set[str] = set()
        self.change_disk()
        self.originals = {
            folder / "plain.req": requirement_file(12),
            folder / "attaching.req": _ATTACHING + requirement_file(8, seed=1),
            folder / "rtamt.stl": "input float a\nconst float k = 2\nlow = a < k\nout = always[0:2s](low)\n",
        }
        self.paths = {client.open(path, text): path for path, text in self.originals.items()}
        self.attaching = (folder / "attaching.req").absolute().as_uri()

    def play_round(self) -> None:
        moves = [self.edit, self.ask, self.cancel, self.change_disk, self.reopen, self.rest]
        for move in self.chance.choices(moves, weights=[50, 36, 12, 0.5, 1.5, 0.5], k=STEPS_PER_ROUND):
            self.remember_texts()
            move()
        self.remember_texts()
        self.collect_answers()
        self.check_messages()
        self.tally.megabytes.append(self.client.megabytes())

    def edit(self) -> None:
        uri, start, end = self.pick_place()
        text, source = self.client.texts[uri], self.chance.randrange(len(self.client.texts[uri]) + 1)
        new_text = self.chance.choice(["", self.chance.choice(SNIPPETS), text[source : source + 40]])
        self.client.change(uri, start, end, new_text)
        self.tally.counts["edits"] += 1

    def ask(self) -> None:
        uri, start, end = self.pick_place()
        feature = self.chance.choice([*_AT_CURSOR, *_WHOLE_FILE, *_OUR_OWN])
        if feature in _OUR_OWN:
            params = {"uri": uri, "id": self.chance.choice(["X-1", "REQ-1", "REQ-2"]), "width": 100}
            self.pending.append(self.client.send(f"stlsmith/{feature}", params))
        else:
            params = self.client.at(uri, start) | {
                "range": {"start": self.client.position(uri, start), "end": self.client.position(uri, end)},
                "context": {"triggerKind": 1, "diagnostics": [], "includeDeclaration": True},
                "options": {"tabSize": 2, "insertSpaces": True},
                "newName": self.chance.choice(["renamed", "two words", "always", ""]),
            }
            self.pending.append(self.client.send(f"textDocument/{feature}", params))
        self.tally.counts["requests"] += 1

    def cancel(self) -> None:
        self.ask()
        self.client.cancel(self.pending[-1])
        self.tally.counts["cancellations"] += 1

    def change_disk(self) -> None:
        for name, contents in (("a.csv", _LOGS), ("b.csv", _LOGS), ("common.req", _INCLUDES)):
            if (content := self.chance.choice([*contents, None])) is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                (self.folder / name).write_text(content)
        self.tally.counts["changes on disk"] += 1

    def reopen(self) -> None:
        uri = self.chance.choice(list(self.paths))
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
        self.client.open(self.paths[uri], self.originals[self.paths[uri]])
        self.tally.counts["reopenings"] += 1

    def rest(self) -> None:
        """Long enough for background work to be under way when the next edit lands."""
        time.sleep(self.chance.uniform(0.1, 0.6))

    def pick_place(self) -> tuple[str, int, int]:
        uri = self.chance.choices(list(self.paths), weights=[5, 4, 1])[0]
        text = self.client.texts[uri]
        start = self.chance.randrange(len(text) + 1)
        end = min(len(text), start + self.chance.choice([0, 0, 1, 3, 40]))
        # No editor puts its cursor between CR and LF.
        start, end = (offset - (text[offset - 1 : offset + 1] == "\r\n") for offset in (start, end))
        return uri, start, end

    def remember_texts(self) -> None:
        for uri, version in self.client.versions.items():
            self.history[uri, version] = self.client.texts[uri]

    def collect_answers(self) -> None:
        while self.pending:
            try:
                self.client.result(self.pending.pop())
            except RequestError as error:
                assert error.code in _ERRORS, error.message
                self.tally.counts[_ERRORS[error.code]] += 1

    def check_messages(self) -> None:
        """Checks each publication against the text it names, until every file's latest one is right for today."""
        final = {uri: self.final(uri) for uri in self.paths}
        while True:
            while self.client.unread:
                message = self.client.unread.popleft()
                if message["method"] == "window/showMessage":
                    assert "stlsmith failed" not in message["params"]["message"], message
                elif message["method"] == "textDocument/publishDiagnostics" and "version" in message["params"]:
                    self.check_publication(**message["params"])
            wrong = {uri: difference for uri in self.paths if (difference := self.out_of_date(uri, final[uri]))}
            if not wrong:
                break
            try:
                self.client.receive()
            except queue.Empty:
                raise AssertionError(f"These were never put right: {wrong}, in {self.client.texts}") from None
        self.history = {key: text for key, text in self.history.items() if key[1] >= self.newest[key[0]]}

    def check_publication(self, uri: str, version: int, diagnostics: list[Json]) -> None:
        assert version >= self.newest.get(uri, 0), f"version {version} was published after {self.newest[uri]}"
        self.newest[uri] = version
        text = self.history[uri, version]
        published = {(found["code"], *self.client.span(uri, found["range"], text)) for found in diagnostics}
        self.published[uri] = published
        if uri != self.attaching:  # that one also depends on a disk that has changed since
            expected = self.expected(uri, text)
            stale = {found for found in published - expected if found[0] in self.static_codes}
            missing = {found for found in expected - published if found[0] != "drift"}  # drift may follow later
            assert not stale and not missing, (stale, missing, text)
        self.tally.counts["publications"] += 1

    def out_of_date(self, uri: str, final: Marks) -> object:
        if self.newest.get(uri) != self.client.versions[uri]:
            return f"nothing for version {self.client.versions[uri]}"
        return final ^ self.published[uri]

    def final(self, uri: str) -> Marks:
        """All that the model, the solver and the logs add, too."""
        diagnostics = all_diagnostics(open_document(self.client.texts[uri], self.paths[uri]))
        self.tally.counts["final diagnostics"] += len(diagnostics)
        return {(found.code, *found.span) for found in diagnostics}

    def expected(self, uri: str, text: str) -> Marks:
        """What must be said of this text at once, worked out here without the server."""
        diagnostics = static_diagnostics(open_document(text, self.paths[uri]))
        self.static_codes.update(found.code for found in diagnostics)
        return {(found.code, *found.span) for found in diagnostics}
