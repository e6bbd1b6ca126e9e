"""The server that features register with."""

import asyncio
import inspect
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from stlsmith.editor.offers import Action, Findings
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Edit
from stlsmith.logic.tree import Span
from stlsmith.lsp.connection import Connection, request_token
from stlsmith.lsp.open_files import Background, OpenFiles
from stlsmith.lsp.protocol import Protocol, make_converter
from stlsmith.lsp.settings import Settings
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import from_json, to_json
from stlsmith.lsp.worker import Worker
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job, Listener

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., Any])
ActionProvider: TypeAlias = Callable[[Document, Span], Iterable[Action] | Awaitable[Iterable[Action]]]
_BUSY_SECONDS, _PAUSE_SECONDS = 0.005, 0.001


class Refusal(JsonRpcException):
    """A failure that is an answer to the client, and no fault of ours."""

    CODE = types.LSPErrorCodes.RequestFailed.value


@dataclass
class FileParams:
    uri: str


@dataclass
class RequirementParams(FileParams):
    id: str
    place: str | None = None


class Server(Connection):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("stlsmith", version("stlsmith"), protocol_cls=Protocol, converter_factory=make_converter)
        self.settings, self.shown_errors = Settings(), set()
        # The model has a process to itself, so that a suggestion never waits for a log or a proof.
        self.checker, self.translator = Worker("checker"), Worker("translator")
        self.files = self.protocol.files = OpenFiles(self, self.checker)
        self.action_providers: list[ActionProvider] = []

    def background(self, background: Background) -> None:
        self.files.backgrounds.append(background)

    def in_checker(
        self, find: Callable[[Document, Job], Findings]
    ) -> Callable[[Document, Listener], Awaitable[Findings]]:
        """A `Background`'s work, from an editor function."""
        return lambda document, listener: self.checker.run(find, document, listener=listener, lane=document.name)

    def actions(self, provider: ActionProvider) -> None:
        self.action_providers.append(provider)

    def standard(self, method: str, options: object = None) -> Callable[[Handler], Handler]:
        """Registers a handler, plain or async, for one of the protocol's own requests."""

        def register(handler: Handler) -> Handler:
            @self.feature(method, options)
            async def answer(params: Any) -> Any:
                try:
                    return await awaited(handler(params))
                except InputError as error:
                    raise Refusal(str(error)) from None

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

    def snapshot(self, uri: str) -> Snapshot:
        if uri not in self.files.snapshots:
            raise InputError(f"{uri} is not open.")
        return self.files.snapshots[uri]

    async def asked_about(self, document: types.TextDocumentIdentifier) -> Snapshot:
        """The settled snapshot for a request whose positions would mean something else in a later text."""
        text = self.snapshot(document.uri).text
        snapshot = await self.files.settled(document.uri)
        if snapshot.text != text:
            raise Refusal("The file has changed.", types.LSPErrorCodes.ContentModified.value)
        return snapshot

    async def requirement(self, params: RequirementParams) -> tuple[Snapshot, int]:
        """The settled snapshot, and the index in it of the requirement that is asked about."""
        snapshot = await self.files.settled(params.uri)
        return snapshot, snapshot.document.index_of(params.id, params.place)

    async def apply(self, snapshot: Snapshot, edits: Sequence[Edit]) -> None:
        current = self.files.snapshots.get(snapshot.uri, snapshot)
        if not edits:
            return
        if current.text != snapshot.text:
            raise InputError("The file changed in the meantime, so nothing was written. Try again.")
        result = await self.protocol.send_request_async(
            types.WORKSPACE_APPLY_EDIT, {"edit": current.workspace_edit(edits)}
        )
        if not result.applied:
            raise InputError(f"The editor refused the change. {result.failure_reason or ''}".strip())

    @property
    def model(self) -> Path | None:
        return self.settings.model_folder(self.root)

    @property
    def root(self) -> Path | None:
        return Path(self.workspace.root_path) if self.workspace.root_path else None


async def awaited(value: T | Awaitable[T]) -> T:
    return await value if inspect.isawaitable(value) else value


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """For a loop over a whole file: it pauses now and then, to let keystrokes and its own cancellation through."""
    resumed = time.perf_counter()
    for item in items:
        yield item
        if time.perf_counter() - resumed > _BUSY_SECONDS:
            await asyncio.sleep(_PAUSE_SECONDS)
            resumed = time.perf_counter()
