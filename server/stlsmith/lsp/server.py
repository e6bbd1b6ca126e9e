"""The server that features register with."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.exceptions import FeatureNotificationError, FeatureRequestError, JsonRpcException, JsonRpcRequestCancelled
from pygls.lsp.server import LanguageServer

from stlsmith.editor.document import Document
from stlsmith.editor.job import Cancelled, Job
from stlsmith.editor.results import Action, Findings, Lens
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Diagnostic, Edit
from stlsmith.logic.tree import Span
from stlsmith.lsp.documents import Background, Documents
from stlsmith.lsp.jobs import Jobs, request_token
from stlsmith.lsp.protocol import Protocol, make_converter
from stlsmith.lsp.settings import Settings
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import from_json, to_json

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., Any])
ActionProvider: TypeAlias = Callable[[Document, Span], Iterable[Action] | Awaitable[Iterable[Action]]]

logger = logging.getLogger(__name__)


class Refusal(JsonRpcException):
    """A failure that is an answer to the client, and no fault of ours."""

    CODE = types.LSPErrorCodes.RequestFailed.value


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("stlsmith", version("stlsmith"), protocol_cls=Protocol, converter_factory=make_converter)
        self.settings = Settings()
        self.jobs = Jobs(self)
        self.documents = Documents(self)
        self.action_providers: list[ActionProvider] = []
        self.shown_errors: set[str] = set()

    def background(
        self,
        work: Callable[[Document, Job], Findings],
        *,
        delay: float = 0.25,
        title: str | None = None,
        meanwhile_diagnostics: Callable[[Document], Iterable[Diagnostic]] | None = None,
        meanwhile_lenses: Callable[[Document], Iterable[Lens]] | None = None,
        on_done: Callable[[Snapshot], None] | None = None,
    ) -> None:
        """Runs `work` in a thread once a file has rested for `delay` seconds. The `meanwhile` ones must be instant."""
        background = Background(work, delay, title, meanwhile_diagnostics, meanwhile_lenses, on_done)
        self.documents.backgrounds.append(background)

    def actions(self, provider: ActionProvider) -> None:
        self.action_providers.append(provider)

    def standard(self, method: str, options: object = None, is_urgent: bool = False) -> Callable[[Handler], Handler]:
        """Registers a handler, plain or async, for one of the protocol's own requests."""

        def register(handler: Handler) -> Handler:
            @self.feature(method, options)
            async def answer(params: Any) -> Any:
                with _refusing(), self.jobs.priority.urgently() if is_urgent else nullcontext():
                    return await awaited(handler(params))

            return handler

        return register

    def request(self, method: str, params_type: type) -> Callable[[Handler], Handler]:
        """Registers a handler for a `stlsmith/…` request whose parameters are a dataclass."""

        def register(handler: Handler) -> Handler:
            @self.standard(method)
            async def answer(params: Any) -> Any:
                typed: object = from_json(params, params_type)
                request_token.set((params or {}).get("workDoneToken"))
                return to_json(await awaited(handler(typed)))

            return handler

        return register

    def action_command(self, name: str, params_type: type) -> Callable[[Handler], Handler]:
        """Registers a `workspace/executeCommand` command with one argument, a dataclass."""

        def register(handler: Handler) -> Handler:
            @self.command(name)
            async def execute(*arguments: Any) -> Any:
                try:
                    return to_json(await awaited(handler(from_json(next(iter(arguments), None), params_type))))
                except InputError as error:
                    self.show(str(error), types.MessageType.Error)
                except Cancelled:
                    pass
                return None

            return handler

        return register

    def snapshot(self, uri: str) -> Snapshot:
        if uri not in self.documents.snapshots:
            raise InputError(f"{uri} is not open.")
        return self.documents.snapshots[uri]

    async def settled(self, uri: str) -> Snapshot:
        return await self.documents.settled(uri)

    async def asked_about(self, document: types.TextDocumentIdentifier) -> Snapshot:
        """Like `settled`, for requests whose positions would mean something else in a later text."""
        text = self.snapshot(document.uri).text
        snapshot = await self.settled(document.uri)
        if snapshot.text != text:
            raise Refusal("The file has changed.", types.LSPErrorCodes.ContentModified.value)
        return snapshot

    async def run(self, work: Callable[[Job], T], title: str | None = None, job: Job | None = None) -> T:
        return await self.jobs.run(work, title, job)

    async def apply(self, snapshot: Snapshot, edits: Iterable[Edit]) -> None:
        current = self.documents.snapshots.get(snapshot.uri, snapshot)
        if current.text != snapshot.text:
            raise InputError("The file changed in the meantime, so nothing was written. Try again.")
        result = await self.protocol.send_request_async(
            types.WORKSPACE_APPLY_EDIT, {"edit": current.workspace_edit(edits)}
        )
        if not result.applied:
            raise InputError(f"The editor refused the change. {result.failure_reason or ''}".strip())

    def notify(self, method: str, params: object) -> None:
        self.protocol.notify(method, to_json(params))

    def show(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, message))

    def refresh_lenses(self) -> None:
        if self.supports("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)

    def refresh_colours(self) -> None:
        if self.supports("workspace.semantic_tokens.refresh_support"):
            self.workspace_semantic_tokens_refresh(None)

    def supports(self, capability: str) -> bool:
        return bool(get_capability(self.client_capabilities, capability, False))

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """For work that nobody asked for: it recurs with each keystroke, so each failure is shown only once."""
        try:
            yield
        except Cancelled:
            pass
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

    @property
    def encoding(self) -> str:
        return types.PositionEncodingKind(self.workspace.position_encoding).value

    @property
    def model(self) -> Path | None:
        return self.settings.model_folder(self.root)

    @property
    def root(self) -> Path | None:
        return Path(self.workspace.root_path) if self.workspace.root_path else None


async def awaited(value: T | Awaitable[T]) -> T:
    return await value if inspect.isawaitable(value) else value


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Refusal(str(error)) from None
    except Cancelled:
        raise JsonRpcRequestCancelled() from None
