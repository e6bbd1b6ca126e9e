"""A worker's own side: it runs each call in a thread, and ends when its server closes the pipe."""

import os
import pickle
import signal
import threading
import traceback
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from stlsmith.errors import InputError
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Cancelled, Job
from stlsmith.workspace.state import Workspace

SIZE_BYTES = 8
_MOST_CALLS = 16
# The columns of a log are many, and the same at every keystroke.
_packed, _unpacked = lru_cache(8)(pickle.dumps), lru_cache(8)(pickle.loads)


class Recipe(NamedTuple):
    """A document on its way to a worker, which parses it again in a workspace of its own."""

    text: str
    path: Path | None
    attachments: bytes
    name: Hashable
    included: dict[Path, str]


def recipe_of(document: Document) -> Recipe:
    included = {file.path: file.text for file in document.spec.included}
    return Recipe(document.text, document.path, _packed(document.attachments), document.name, included)


def framed(message: object) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(SIZE_BYTES) + body


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output, put out of reach of libraries and child processes.

    What those print goes to standard error. They get an empty input, since on Windows a library that looks at
    standard input as it loads would hang while another thread is reading it.
    """
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def main() -> None:
    """A message is a call's number and the call, or its number and None, which stops it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    incoming, outgoing = take_standard_streams()
    workspace, threads, writing = Workspace(), ThreadPoolExecutor(_MOST_CALLS), threading.Lock()
    jobs: dict[int, Job] = {}

    def send(frame: bytes) -> None:
        with writing:
            outgoing.write(frame)
            outgoing.flush()

    def answer(number: int, call: bytes) -> None:
        try:
            function, arguments = pickle.loads(call)
            restored = (_restored(each, workspace) if isinstance(each, Recipe) else each for each in arguments)
            frame = framed((number, "result", function(*restored, jobs[number])))
        except Cancelled as stop:
            frame = framed((number, "error", stop))
        except InputError as failure:
            frame = framed((number, "error", InputError(str(failure))))
        except BaseException:  # a panic in Polars is no Exception
            frame = framed((number, "error", RuntimeError(traceback.format_exc())))
        del jobs[number]
        send(frame)

    def start(number: int, call: bytes) -> None:
        jobs[number] = Job(lambda *progress: send(framed((number, "progress", progress))))
        threads.submit(answer, number, call)

    while (size := int.from_bytes(incoming.read(SIZE_BYTES))) and len(body := incoming.read(size)) == size:
        number, call = pickle.loads(body)
        if call:
            start(number, call)
        elif job := jobs.get(number):
            job.stop.set()
    os._exit(0)  # a thread may be deep in a library


def _restored(recipe: Recipe, workspace: Workspace) -> Document:
    text, path, attachments, name, included = recipe
    return workspace.with_buffers(included).attach(text, path, _unpacked(attachments), name)
