"""The open files, and the work that follows each change to one of them or to what it attaches."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lsprotocol import types

from stlsmith.editor.attachments import Attachments
from stlsmith.editor.document import Document
from stlsmith.editor.job import Cancelled, Job
from stlsmith.editor.results import Findings, Lens
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Diagnostic
from stlsmith.lsp import convert
from stlsmith.lsp.positions import Lines, path_of
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.spec import read_text

if TYPE_CHECKING:
    from stlsmith.lsp.server import Server

POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 5


@dataclass(frozen=True, eq=False)
class Background:
    work: Callable[[Document, Job], Findings]
    delay: float
    title: str | None
    meanwhile_diagnostics: Callable[[Document], Iterable[Diagnostic]] | None
    meanwhile_lenses: Callable[[Document], Iterable[Lens]] | None
    on_done: Callable[[Snapshot], None] | None


class Documents:
    def __init__(self, server: Server) -> None:
        self.backgrounds: list[Background] = []
        self.snapshots: dict[str, Snapshot] = {}
        self._server = server
        # For each file its follower, then its background work. A TaskGroup would leave each snapshot in a cycle.
        self._tasks: dict[str, list[asyncio.Task[None]]] = {}

    def open(self, item: types.TextDocumentItem) -> None:
        self._replace(Snapshot(item.uri, item.version, item.text, self._server.encoding))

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
        self._replace(Snapshot(uri, version, text, old.encoding, old.attachments))

    def close(self, uri: str) -> None:
        if self.snapshots.pop(uri, None):
            _cancel(self._tasks.pop(uri))
            self._clear(uri)

    def restart_all(self) -> None:
        for old in list(self.snapshots.values()):
            self._replace(Snapshot(old.uri, old.version, old.text, old.encoding, old.attachments))

    async def stop_all(self) -> None:
        tasks = [task for own in self._tasks.values() for task in own]
        _cancel(tasks)
        await asyncio.gather(*tasks, return_exceptions=True)

    async def settled(self, uri: str) -> Snapshot:
        """The newest snapshot whose logs' columns are known."""
        while (snapshot := self.snapshots.get(uri)) and not snapshot.document.is_settled:
            await asyncio.wait(self._tasks[uri][:1])
            if self.snapshots.get(uri) is snapshot:
                raise InputError("The files that this one names could not be read.")
        if snapshot:
            return snapshot
        if (path := path_of(uri)) is None:
            raise InputError(f"{uri} is not open.")
        return await self._reread(Snapshot(uri, None, read_text(path), self._server.encoding))

    def diagnostics(self, snapshot: Snapshot) -> list[Diagnostic]:
        found = list(snapshot.document.spec.diagnostics)
        for background in self.backgrounds:
            if background in snapshot.findings:
                found += snapshot.findings[background].diagnostics
            elif background.meanwhile_diagnostics:
                found += background.meanwhile_diagnostics(snapshot.document)
        return found

    def lenses(self, snapshot: Snapshot) -> Iterator[Lens]:
        for background in self.backgrounds:
            if background in snapshot.findings:
                yield from snapshot.findings[background].lenses
            elif background.meanwhile_lenses:
                yield from background.meanwhile_lenses(snapshot.document)

    def _replace(self, snapshot: Snapshot, is_disk_busy: bool = False) -> None:
        # Cancelling here is what keeps results fresh: only a snapshot's own tasks ever publish for it.
        _cancel(self._tasks.get(snapshot.uri, ()))
        self.snapshots[snapshot.uri] = snapshot
        self._tasks[snapshot.uri] = [asyncio.create_task(self._follow(snapshot, is_disk_busy))]

    async def _follow(self, snapshot: Snapshot, is_disk_busy: bool) -> None:
        with self._server.reporting_errors():
            await asyncio.sleep(0)  # an edit that is already waiting gets to replace this one first
            with self._server.jobs.priority.urgently():
                self._publish(snapshot)
            if snapshot.document.is_settled:
                finding = [asyncio.create_task(self._find(snapshot, each)) for each in self.backgrounds]
                self._tasks[snapshot.uri] += finding
                if snapshot.document.attachments is None:
                    return
                if is_disk_busy:  # or a log that is still being recorded would never get a verdict
                    await asyncio.wait(finding, timeout=_PATIENCE_SECONDS)
                await self._wait_for_change_on_disk(snapshot.document.attachments)
                is_disk_busy = not all(task.done() for task in finding)
                _cancel(finding)
            self._replace(await self._reread(snapshot), is_disk_busy)
            self._server.refresh_lenses()
            self._server.refresh_colours()

    async def _find(self, snapshot: Snapshot, background: Background) -> None:
        def work(job: Job) -> Findings:
            return background.work(snapshot.document, job)

        await asyncio.sleep(background.delay)
        findings = Findings()
        with self._server.reporting_errors():
            try:
                lane = snapshot.uri, background
                findings = await self._server.jobs.run(work, background.title, lane=lane, is_background=True)
            except Cancelled:
                return
        snapshot.findings[background] = findings
        self._publish(snapshot)
        if findings.lenses or background.meanwhile_lenses:
            self._server.refresh_lenses()
        if background.on_done:
            background.on_done(snapshot)

    async def _wait_for_change_on_disk(self, attachments: Attachments) -> None:
        """Polls, because editors watch only inside the workspace, and some not at all."""
        while True:
            await asyncio.sleep(max(POLL_SECONDS, 20 * attachments.listing_seconds))
            if await self._server.jobs.run(lambda _: attachments.is_outdated()):
                return

    async def _reread(self, old: Snapshot) -> Snapshot:
        return await self._server.jobs.run(lambda _: old.reread(), "Reading logs", lane=(old.uri, "reread"))

    def _publish(self, snapshot: Snapshot) -> None:
        try:
            current = self.diagnostics(snapshot)
        except Exception:
            self._clear(snapshot.uri)  # an earlier text's diagnostics must not stand for this one
            raise
        if current == snapshot.published:
            return
        snapshot.published = current
        diagnostics = [convert.diagnostic(snapshot, found) for found in current]
        params = {"uri": snapshot.uri, "version": snapshot.version, "diagnostics": diagnostics}
        self._server.protocol.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _clear(self, uri: str) -> None:
        self._server.protocol.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": uri, "diagnostics": []})


def _cancel(tasks: Iterable[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
