"""Learning from the editor. The work happens in a child process, so that neither its memory nor a crash is ours."""

from __future__ import annotations

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from stlsmith.editor.document import Document
from stlsmith.editor.edits import newline_of
from stlsmith.editor.job import Job
from stlsmith.editor.plot import Plot
from stlsmith.editor.results import Action, Command
from stlsmith.errors import InputError
from stlsmith.learner.result import Options, Progress
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Edit, insertion
from stlsmith.logic.tree import Span
from stlsmith.traces.sources import Source

WORKER = "stlsmith.editor.learning_worker"
_SECONDS_TO_FINISH = 20  # after a stop request


@dataclass(frozen=True)
class Task:
    sources: Sequence[Source]
    scope: Scope
    options: Options


@dataclass(frozen=True)
class Choice:
    formula: str
    english: str
    size: int
    loss: float
    errors: int
    minimal: bool
    misclassified: Sequence[str]
    plot: Plot
    insert_text: str


@dataclass(frozen=True)
class Answer:
    alternatives: Sequence[Choice]  # the recommended one first
    note: str | None = None


def learn_actions(document: Document, span: Span, command: str) -> list[Action]:
    is_on_trace_line = any(line.span.start <= span.end and span.start <= line.span.end for line in document.spec.traces)
    return [Action("Learn formula from traces", command=Command(command), kind="refactor")] if is_on_trace_line else []


def append_requirement(document: Document, choice: Choice) -> Edit:
    text, newline = document.text, newline_of(document.text)
    gap = max(0, 2 - text[len(text.rstrip()) :].count(newline)) if text.strip() else 0
    return insertion(len(text), newline * gap + choice.insert_text.replace("\n", newline))


def run_learner(task: Task, job: Job) -> Answer:
    """Setting `job.stop` ends the search early, and the answer is then the best so far."""
    job.report("Starting; the first run also compiles the learner")
    best: Progress | None = None
    finished = threading.Event()
    with subprocess.Popen([sys.executable, "-P", "-m", WORKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        requests, started = child.stdin, time.monotonic()

        def pass_on_stop() -> None:
            while not finished.wait(0.05) and not job.stop.is_set():
                if best:
                    job.report(str(best), (time.monotonic() - started) / task.options.timeout)
            with suppress(OSError):
                requests.close()
            finished.wait(_SECONDS_TO_FINISH if best else 0)
            child.kill()

        with suppress(OSError):  # a child that has died already is reported below
            pickle.dump(task, requests)
            requests.flush()
        watcher = threading.Thread(target=pass_on_stop, daemon=True)
        watcher.start()
        try:
            for message in _messages(child.stdout):
                if isinstance(message, InputError):
                    raise message
                if isinstance(message, Answer):
                    return message
                best = message
        finally:
            finished.set()
            watcher.join()
    last_word = f" {best}" if best else ""
    if job.stop.is_set():
        return Answer((), f"Stopped before any formula had been checked.{last_word}")
    raise InputError(
        f"The learner ended unexpectedly (exit status {child.returncode}); see the server's log.{last_word}"
    )


def _messages(stream: IO[bytes]) -> Iterator[Progress | Answer | InputError]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)
