"""Slow work in threads, with the protocol's progress and cancellation."""

import asyncio
import uuid
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from stlsmith.editor.job import Job
from stlsmith.lsp.priority import Priority

T = TypeVar("T")
SILENT_SECONDS = 0.5
REPORT_SECONDS = 0.1

request_token: ContextVar[types.ProgressToken | None] = ContextVar("request_token", default=None)


class Jobs:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._threads = ThreadPoolExecutor(max_workers=16, thread_name_prefix="job")
        self._lanes: dict[Hashable, asyncio.Future[Any]] = {}
        self.priority = Priority()

    async def run(
        self,
        work: Callable[[Job], T],
        title: str | None = None,
        job: Job | None = None,
        lane: Hashable = None,
        is_background: bool = False,
    ) -> T:
        """Jobs that name the same lane take turns, so those cancelled while they wait never start."""
        while lane is not None and lane in self._lanes:
            await asyncio.wait([self._lanes[lane]])
        job = job or Job()
        latest = types.WorkDoneProgressReport()

        def listen(message: str, fraction: float | None) -> None:
            latest.message = message
            latest.percentage = None if fraction is None else round(100 * min(max(fraction, 0), 1))

        job.listener, job.give_way = listen, partial(self.priority.give_way, work, is_background)
        running = asyncio.get_running_loop().run_in_executor(self._threads, work, job)
        if lane is not None:
            self._lanes[lane] = running
        running.add_done_callback(lambda _: self._finish(running, lane))
        running.add_done_callback(lambda _: self.priority.end_turn(work))
        try:
            if title:
                await self._show_progress(running, title, job, latest)
            # Unlike a plain await, `wait` leaves the lane taken until the thread has really ended.
            await asyncio.wait([running])
            return running.result()
        finally:
            if not running.done():
                job.stop.set()

    def _finish(self, running: asyncio.Future[Any], lane: Hashable) -> None:
        self._lanes.pop(lane, None)
        running.exception()  # so that asyncio does not report the failure of work that nobody waits for

    async def _show_progress(
        self, running: asyncio.Future[Any], title: str, job: Job, latest: types.WorkDoneProgressReport
    ) -> None:
        token = request_token.get()
        if token is None:
            await asyncio.wait([running], timeout=SILENT_SECONDS)
            if running.done() or (token := await self._create_token()) is None:
                return
        progress = self._server.work_done_progress
        progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True, percentage=0))
        progress.tokens[token].add_done_callback(lambda _: job.stop.set())
        try:
            shown: tuple[str | None, int | None] = (None, None)
            while not running.done():
                if shown != (shown := (latest.message, latest.percentage)):
                    progress.report(token, latest)
                await asyncio.wait([running], timeout=REPORT_SECONDS)
        finally:
            progress.end(token, types.WorkDoneProgressEnd())

    async def _create_token(self) -> str | None:
        window = self._server.client_capabilities.window
        if not (window and window.work_done_progress):
            return None
        token = str(uuid.uuid4())
        try:
            await self._server.work_done_progress.create_async(token)
        except JsonRpcException:
            return None
        return token
