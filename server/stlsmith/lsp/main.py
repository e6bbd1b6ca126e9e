"""Puts the features together and serves them on standard input and output."""

import logging

from pygls.exceptions import JsonRpcRequestCancelled

from stlsmith.lsp.features import (
    analysing,
    completing,
    contributions,
    learning,
    lifecycle,
    monitoring,
    navigating,
    picking,
    presenting,
    reviewing,
    translating,
)
from stlsmith.lsp.server import Refusal, Server
from stlsmith.lsp.worker_process import take_standard_streams

FEATURES = [
    lifecycle,
    contributions,
    completing,
    monitoring,
    navigating,
    presenting,
    translating,
    analysing,
    learning,
    picking,
    reviewing,
]


def serve() -> None:
    _log_to_standard_error()
    server = Server()
    for feature in FEATURES:
        feature.register(server)
    server.start_io(*take_standard_streams())


def _log_to_standard_error() -> None:
    def is_unexpected(record: logging.LogRecord) -> bool:
        return not (record.exc_info and isinstance(record.exc_info[1], Refusal | JsonRpcRequestCancelled))

    handler = logging.StreamHandler()
    handler.addFilter(is_unexpected)
    logging.basicConfig(level=logging.ERROR, handlers=[handler], format="%(name)s: %(message)s")
