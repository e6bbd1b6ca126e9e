"""The server's side of the talk with the editor: what that supports, and messages, errors and progress for it."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.exceptions import FeatureNotificationError, FeatureRequestError, JsonRpcException
from pygls.lsp.server import LanguageServer

from stlsmith.errors import InputError
from stlsmith.workspace.job import Listener

_SILENT_SECONDS = 0.5
_REPORT_SECONDS = 0.1

logger = logging.getLogger(__name__)
request_token: ContextVar[types.ProgressToken | None] = ContextVar("request_token", default=None)


class Connection(LanguageServer):
    shown_errors: set[str]

    @property
    def encoding(self) -> str:
        return types.PositionEncodingKind(self.workspace.position_encoding).value

    def supports(self, capability: str) -> bool:
        return bool(get_capability(self.client_capabilities, capability, False))

    def show(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, message))

    def refresh_lenses(self) -> None:
        if self.supports("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)

    def results_changed(self, uri: str) -> None:
        self.protocol.notify("stlsmith/plotChanged", {"uri": uri})

    def refresh_colours(self) -> None:
        if self.supports("workspace.semantic_tokens.refresh_support"):
            self.workspace_semantic_tokens_refresh(None)

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """For work that nobody asked for: it recurs with each keystroke, so each failure is shown only once."""
        try:
            yield
        except Exception as error:
            self.report_server_error(error, FeatureNotificationError)

    def report_server_error(self, error: Exception, source: object) -> None:
        if source is FeatureRequestError:
            return  # the request's answer says it
        is_plain = isinstance(error, InputError)
        message = str(error) if is_plain else f"stlsmith failed with {type(error).__name__}; its log has details."
        if message not in self.shown_errors:
            self.shown_errors.add(message)
            logger.error(message, exc_info=None if is_plain else error)
            self.show(message, types.MessageType.Error)

    @asynccontextmanager
    async def working(self, title: str, on_cancel: Callable[[], object] | None = None) -> AsyncIterator[Listener]:
        """Shows a bar once the body has taken a while. Its Cancel button cancels this task, or calls `on_cancel`."""
        latest, task = types.WorkDoneProgressReport(), asyncio.current_task()
        assert task

        def listen(message: str, fraction: float | None) -> None:
            latest.message = message
            latest.percentage = None if fraction is None else round(100 * min(max(fraction, 0), 1))

        showing = asyncio.create_task(self._show_progress(title, latest, on_cancel or task.cancel))
        try:
            yield listen
        finally:
            showing.cancel()

    async def _show_progress(
        self, title: str, latest: types.WorkDoneProgressReport, on_cancel: Callable[[], object]
    ) -> None:
        progress, token = self.work_done_progress, request_token.get()
        if token is None:
            await asyncio.sleep(_SILENT_SECONDS)
            if not self.supports("window.work_done_progress"):
                return
            try:
                await progress.create_async(token := str(uuid.uuid4()))
            except JsonRpcException:
                return
        progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True, percentage=0))
        progress.tokens[token].add_done_callback(lambda _: on_cancel())
        try:
            shown: tuple[str | None, int | None] = (None, None)
            while True:
                if shown != (shown := (latest.message, latest.percentage)):
                    progress.report(token, latest)
                await asyncio.sleep(_REPORT_SECONDS)
        finally:
            progress.end(token, types.WorkDoneProgressEnd())
