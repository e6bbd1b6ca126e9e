"""A blocking LSP client on a real server process. It shares no code with the server, so it can check it."""

from __future__ import annotations

import itertools
import json
import queue
import re
import subprocess
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from tests.support.paths import ENVIRONMENT, STLSMITH

Json = Any
PATIENCE = 300
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_CAPABILITIES = {
    "window": {"workDoneProgress": True},
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True},
        "codeLens": {"refreshSupport": True},
        "semanticTokens": {"refreshSupport": True},
    },
    "textDocument": {
        "inlineCompletion": {},
        "rename": {"prepareSupport": True},
        "completion": {"completionItem": {"snippetSupport": True}},
    },
}


class RequestError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code, self.message = code, message


class Client:
    def __init__(self, options: Json = None, encoding: str = "utf-16") -> None:
        self.process = subprocess.Popen(
            [STLSMITH, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT
        )
        self.texts: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.unread: deque[Json] = deque()  # notifications and server requests that nobody has waited for
        self._codec, self._unit = _CODECS[encoding]
        self._ids = itertools.count(1)
        self._answers: dict[int, Json] = {}
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()
        capabilities = {**_CAPABILITIES, "general": {"positionEncodings": [encoding]}}
        self.request("initialize", {"processId": None, "capabilities": capabilities, "initializationOptions": options})
        self.notify("initialized", {})

    def __enter__(self) -> Client:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self.process:
            try:
                if failure is None:
                    self.request("shutdown", None)
                    self.notify("exit", None)
                    assert self.process.wait(PATIENCE) == 0
            finally:
                self.process.kill()

    def workers(self) -> dict[str, psutil.Process]:
        """The server's living child processes, by name."""
        found = {}
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error, IndexError):
                found[child.cmdline()[-1]] = child
        return found

    def megabytes(self) -> float:
        """Resident in the server and its workers together."""
        return (
            sum(each.memory_info().rss for each in (psutil.Process(self.process.pid), *self.workers().values())) / 1e6
        )

    def open(self, path: Path, text: str | None = None) -> str:
        uri = path.absolute().as_uri()
        self.texts[uri] = path.read_bytes().decode() if text is None else text
        self.versions[uri] = self.versions.get(uri, 0) + 1
        language = "stlsmith-stl" if path.suffix == ".stl" else "stlsmith"
        document = {"uri": uri, "languageId": language, "version": self.versions[uri], "text": self.texts[uri]}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return uri

    def change(self, uri: str, start: int, end: int, new_text: str) -> None:
        change = {"range": {"start": self.position(uri, start), "end": self.position(uri, end)}, "text": new_text}
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        self.texts[uri] = self.texts[uri][:start] + new_text + self.texts[uri][end:]

    def apply(self, edit: Json) -> None:
        """Applies a WorkspaceEdit to the open documents."""
        for change in edit["documentChanges"]:
            self.apply_edits(change["textDocument"]["uri"], change["edits"])

    def apply_edits(self, uri: str, edits: list[Json]) -> None:
        located = [(*self.span(uri, edit["range"]), edit["newText"]) for edit in edits]
        for start, end, new_text in sorted(located, key=lambda edit: edit[0])[::-1]:
            self.change(uri, start, end, new_text)

    def at(self, uri: str, offset: int) -> Json:
        return {"textDocument": {"uri": uri}, "position": self.position(uri, offset)}

    def position(self, uri: str, offset: int) -> Json:
        before = self.texts[uri][:offset]
        line = before.count("\n") + before.count("\r") - before.count("\r\n")
        column = before[max(before.rfind("\n"), before.rfind("\r")) + 1 :]
        return {"line": line, "character": len(column.encode(self._codec)) // self._unit}

    def span(self, uri: str, range: Json, text: str | None = None) -> tuple[int, int]:
        """Code-point offsets. Raises if the range is outside the text or splits a character."""
        lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", self.texts[uri] if text is None else text)

        def offset(position: Json) -> int:
            line, size = lines[position["line"]].rstrip("\r\n").encode(self._codec), position["character"] * self._unit
            assert size <= len(line), f"{position} is beyond the end of its line"
            return sum(map(len, lines[: position["line"]])) + len(line[:size].decode(self._codec))

        return offset(range["start"]), offset(range["end"])

    def diagnostics(self, uri: str, until: Callable[[list[Json]], object] | None = None) -> list[Json]:
        """The next diagnostics for the current version that satisfy `until`."""

        def is_wanted(params: Json) -> bool:
            is_current = params["uri"] == uri and params.get("version") == self.versions[uri]
            return is_current and (until is None or bool(until(params["diagnostics"])))

        return self.wait_for("textDocument/publishDiagnostics", is_wanted)["diagnostics"]

    def wait_for(self, method: str, test: Callable[[Json], object] | None = None) -> Json:
        """The parameters of the next such message. Earlier ones of that method that fail the test are dropped."""
        others: list[Json] = []
        while True:
            while not self.unread:
                self.receive()
            message = self.unread.popleft()
            if message["method"] != method:
                others.append(message)
            elif test is None or test(message.get("params")):
                self.unread.extendleft(reversed(others))
                return message.get("params")

    def request(self, method: str, params: Json) -> Json:
        return self.result(self.send(method, params))

    def send(self, method: str, params: Json) -> int:
        number = next(self._ids)
        self._write({"id": number, "method": method, "params": params})
        return number

    def result(self, number: int) -> Json:
        while number not in self._answers:
            self.receive()
        answer = self._answers.pop(number)
        if "error" in answer:
            raise RequestError(answer["error"]["code"], answer["error"]["message"])
        return answer.get("result")

    def cancel(self, number: int) -> None:
        self.notify("$/cancelRequest", {"id": number})

    def notify(self, method: str, params: Json) -> None:
        self._write({"method": method, "params": params})

    def receive(self) -> None:
        """Waits for one message."""
        body = self._inbox.get(timeout=PATIENCE)
        if not body:
            raise ConnectionError("The server closed its output.")
        message = json.loads(body)
        if "method" not in message:
            self._answers[message["id"]] = message
            return
        if message["method"] == "workspace/applyEdit":
            self.apply(message["params"]["edit"])
            self._write({"id": message["id"], "result": {"applied": True}})
        elif "id" in message:
            self._write({"id": message["id"], "result": None})
        self.unread.append(message)

    def _write(self, message: Json) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _read(self) -> None:
        assert self.process.stdout
        length = 0
        while header := self.process.stdout.readline():
            if header.startswith(b"Content-Length:"):
                length = int(header.partition(b":")[2])
            elif header == b"\r\n":
                self._inbox.put(self.process.stdout.read(length))
        self._inbox.put(b"")
