"""Puts the features together and serves them on standard input and output."""

import ctypes
import gc
import logging
import sys

from pygls.exceptions import JsonRpcRequestCancelled

from stlsmith.editor.streams import take_standard_streams
from stlsmith.lsp import (
    analysis,
    completing,
    contributions,
    learning,
    lifecycle,
    monitoring,
    navigating,
    presenting,
    translating,
)
from stlsmith.lsp.server import Refusal, Server
from stlsmith.lsp.transport import listen

FEATURES = [
    lifecycle,
    contributions,
    completing,
    monitoring,
    navigating,
    presenting,
    translating,
    analysis,
    learning,
]
_M_ARENA_MAX = -8


def serve() -> None:
    _share_one_heap()
    _log_to_standard_error()
    server = Server()
    for feature in FEATURES:
        feature.register(server)

    # Each time that the event loop wakes, it waits this long for a job to let go of the interpreter.
    sys.setswitchinterval(0.0002)
    gc.freeze()
    gc.enable()
    # Each keystroke replaces thousands of objects, which at the usual threshold sets off a pass over every tree.
    gc.set_threshold(50_000)

    listen(server, *take_standard_streams())


def _share_one_heap() -> None:
    """glibc gives each thread a heap, and each heap keeps the most that the solver or the model ever took from it."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


def _log_to_standard_error() -> None:
    def is_unexpected(record: logging.LogRecord) -> bool:
        return not (record.exc_info and isinstance(record.exc_info[1], Refusal | JsonRpcRequestCancelled))

    handler = logging.StreamHandler()
    handler.addFilter(is_unexpected)
    logging.basicConfig(level=logging.ERROR, handlers=[handler], format="%(name)s: %(message)s")
