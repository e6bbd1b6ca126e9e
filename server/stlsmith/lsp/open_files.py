"""The open files, and the work that follows each change to one of them or to what it attaches."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from lsprotocol import types

from stlsmith.editor.offers import Findings, Found, Lens
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Diagnostic
from stlsmith.lsp import outgoing
from stlsmith.lsp.connection import Connection
from stlsmith.lsp.positions import Lines, path_of
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.worker import Worker, WorkerDied
from stlsmith.spec import Requirement
from stlsmith.workspace.attachments import Attachments, read_attachments
from stlsmith.workspace.document import Document, attachments_of
from stlsmith.workspace.job import Listener
from stlsmith.workspace.state import Workspace

_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 5
_OWN_EDIT_SECONDS = 0.001  # an edit that is already in the pipe gets to replace this one first
_INCLUDED_EDIT_SECONDS = 0.1  # the file that is being typed in goes first


@dataclass(frozen=True, eq=False)
class Background:
    """Work that starts once a file has rested for `delay` seconds."""

    title: str
    work: Callable[[Document, Listener], Awaitable[Findings]]
    delay: float
    placeholder: Callable[[Document, Requirement], Lens | None] | None = None  # for a lens that is still to come
    lens_command: str | None = None  # its argument names the requirement
    on_done: Callable[[Snapshot], None] | None = None


class OpenFiles:
    def __init__(self, connection: Connection, worker: Worker) -> None:
        self.backgrounds: list[Background] = []
        self.snapshots: dict[str, Snapshot] = {}
        self.workspace = Workspace()
        self._connection, self._worker = connection, worker
        # For each file, the task that follows its newest snapshot and then those that it has started.
        self._tasks: dict[str, list[asyncio.Task[None]]] = {}

    def open(self, item: types.TextDocumentItem) -> None:
        self._replace(Snapshot(self.workspace, item.uri, item.version, item.text, self._connection.encoding))
        self._tell_includers(item.uri, item.text)

    def change(self, uri: str, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        if (old := self.snapshots.get(uri)) is None:
            return
        text = old.text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = (old.lines if text is old.text else Lines(text, old.encoding)).span(change.range)
                text = text[:start] + change.text + text[end:]
            else:
                text = change.text
        self._replace(replace(old, version=version, text=text))
        self._tell_includers(uri, text)

    def close(self, uri: str) -> None:
        if self.snapshots.pop(uri, None):
            _cancel(self._tasks.pop(uri))
            self._clear(uri)
            self._tell_includers(uri, None)
            self._connection.results_changed(uri)

    def restart_all(self) -> None:
        for old in list(self.snapshots.values()):
            self._replace(replace(old, found={}))

    async def stop_all(self) -> None:
        tasks = [task for own in self._tasks.values() for task in own]
        _cancel(tasks)
        await asyncio.gather(*tasks, return_exceptions=True)

    async def settled(self, uri: str) -> Snapshot:
        """The newest snapshot whose logs' columns are known. A file that is not open is read from disk."""
        while (snapshot := self.snapshots.get(uri)) and not snapshot.document.is_settled:
            await asyncio.wait(self._tasks[uri][:1])
            if self.snapshots.get(uri) is snapshot:
                raise InputError("The files that this one names could not be read.")
        if snapshot:
            return snapshot
        if (path := path_of(uri)) is None:
            raise InputError(f"{uri} is not open.")
        return await self.reread(self.closed(uri, self.workspace.read_text(path)))

    def closed(self, uri: str, text: str) -> Snapshot:
        """For a file that the editor does not have open."""
        return Snapshot(self.workspace, uri, None, text, self._connection.encoding)

    async def reread(self, old: Snapshot) -> Snapshot:
        """The same text, with the files that it names as they are now."""
        try:
            async with self._connection.working("Reading logs"):
                attachments = await self._worker.run(attachments_of, old.document, lane=old.uri)
        except WorkerDied as death:  # hover and completion go on without the columns
            self._connection.report_server_error(death, None)
            attachments = await asyncio.to_thread(read_attachments, old.document.spec, has_columns=False)
        return replace(old, attachments=attachments)

    def diagnostics(self, snapshot: Snapshot) -> list[Diagnostic]:
        document = snapshot.document
        found = (snapshot.found[each] for each in self.backgrounds if each in snapshot.found)
        return [*document.spec.diagnostics, *(each for own in found for each in own.diagnostics(document))]

    def lenses(self, snapshot: Snapshot) -> Iterator[tuple[Requirement, Lens, str | None]]:
        document = snapshot.document
        for background in self.backgrounds:
            found = snapshot.found.get(background)
            known = found.lenses(document) if found else {}
            placeholder = None if found and found.document is document else background.placeholder
            for requirement in document.spec.requirements if known or placeholder else ():
                if lens := known.get(requirement.block) or placeholder and placeholder(document, requirement):
                    yield requirement, lens, background.lens_command if requirement.block in known else None

    def _tell_includers(self, uri: str, text: str | None) -> None:
        """Makes the buffer stand for its file, and looks again at the files that include it."""
        if uri.startswith("file:") and (path := path_of(uri)):  # a diff's older side has the same path
            real = self.workspace.set_buffer(path, text)
            for other in list(self.snapshots.values()):
                if other.attachments and real in other.attachments.sources.includes:
                    self._replace(replace(other), _INCLUDED_EDIT_SECONDS, is_from_outside=True)

    def _replace(
        self,
        snapshot: Snapshot,
        delay: float = _OWN_EDIT_SECONDS,
        is_from_outside: bool = False,
        is_disk_busy: bool = False,
    ) -> None:
        # Cancelling here is what keeps results fresh: only a snapshot's own tasks ever publish for it.
        _cancel(self._tasks.get(snapshot.uri, ()))
        self.snapshots[snapshot.uri] = snapshot
        self._tasks[snapshot.uri] = [asyncio.create_task(self._follow(snapshot, delay, is_from_outside, is_disk_busy))]

    async def _follow(self, snapshot: Snapshot, delay: float, is_from_outside: bool, is_disk_busy: bool) -> None:
        with self._connection.reporting_errors():
            await asyncio.sleep(delay)
            self._publish(snapshot)
            if is_from_outside:  # the editor knows of no change, so it would not ask
                self._connection.refresh_lenses()
                self._connection.refresh_colours()
            if snapshot.document.is_settled:
                finding = [asyncio.create_task(self._find(snapshot, each)) for each in self.backgrounds]
                self._tasks[snapshot.uri] += finding
                if snapshot.document.attachments is None:
                    return
                if is_disk_busy:  # or a log that is still being recorded would never get a verdict
                    await asyncio.wait(finding, timeout=_PATIENCE_SECONDS)
                await _wait_for_change_on_disk(snapshot.document.attachments)
                is_disk_busy = not all(task.done() for task in finding)
                _cancel(finding)
            self._replace(await self.reread(snapshot), is_from_outside=True, is_disk_busy=is_disk_busy)

    async def _find(self, snapshot: Snapshot, background: Background) -> None:
        await asyncio.sleep(background.delay)
        findings = Findings()
        with self._connection.reporting_errors():
            async with self._connection.working(background.title) as listener:
                findings = await background.work(snapshot.document, listener)
        snapshot.found[background] = Found(findings, snapshot.document)
        self._publish(snapshot)
        if findings.lenses or background.placeholder:
            self._connection.refresh_lenses()
        if background.on_done:
            background.on_done(snapshot)

    def _publish(self, snapshot: Snapshot) -> None:
        try:
            current = self.diagnostics(snapshot)
        except Exception:
            self._clear(snapshot.uri)  # an earlier text's diagnostics must not stand for this one
            raise
        if current == snapshot.published:
            return
        snapshot.published = current
        diagnostics = [outgoing.diagnostic(snapshot, found) for found in current]
        params = {"uri": snapshot.uri, "version": snapshot.version, "diagnostics": diagnostics}
        self._connection.protocol.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _clear(self, uri: str) -> None:
        self._connection.protocol.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": uri, "diagnostics": []})


async def _wait_for_change_on_disk(attachments: Attachments) -> None:
    """Polls, because editors watch only inside the workspace, and some not at all."""
    while True:
        await asyncio.sleep(max(_POLL_SECONDS, 20 * attachments.listing_seconds))
        if await asyncio.to_thread(attachments.is_outdated):
            return


def _cancel(tasks: Iterable[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
