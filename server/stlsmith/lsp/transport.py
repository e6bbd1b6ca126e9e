"""Messages on a pair of pipes. pygls's own reader changes threads six times for each, and this one once."""

import asyncio
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from pygls.io_ import StdoutWriter, run_async

from stlsmith.lsp.server import Server

_CHUNK_BYTES = 1 << 20


def listen(server: Server, incoming: int, outgoing: BinaryIO) -> None:
    """Until the editor says `exit` or goes away."""

    async def handle_messages() -> None:
        reader = _Reader(incoming, server.jobs.priority.begin_grace)
        await run_async(threading.Event(), reader, server.protocol, error_handler=server.report_server_error)

    server.protocol.set_writer(StdoutWriter(outgoing))
    with suppress(SystemExit, KeyboardInterrupt, BrokenPipeError, asyncio.IncompleteReadError):
        asyncio.run(handle_messages())


class _Reader(asyncio.StreamReader):
    """Fed by a thread, because asyncio cannot watch standard input on Windows."""

    def __init__(self, descriptor: int, on_arrival: Callable[[], None]) -> None:
        super().__init__()
        loop = asyncio.get_running_loop()

        def feed() -> None:
            with suppress(RuntimeError):  # the loop has closed
                try:
                    while chunk := os.read(descriptor, _CHUNK_BYTES):
                        on_arrival()
                        loop.call_soon_threadsafe(self.feed_data, chunk)
                finally:
                    loop.call_soon_threadsafe(self.feed_eof)

        threading.Thread(target=feed, daemon=True).start()

    async def readexactly(self, n: int) -> bytes:
        await asyncio.sleep(0)  # the last request's handler must see its own text, before an edit that follows it
        return await super().readexactly(n)
