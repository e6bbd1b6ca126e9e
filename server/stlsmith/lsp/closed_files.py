"""Files that are not open but whose results are on show, watched so that those never go stale."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from stlsmith.errors import InputError
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.traces.sources import Source
from stlsmith.workspace.log_cache import source_version

_POLL_SECONDS = 1.0


class ClosedFiles:
    def __init__(self, on_change: Callable[[str], None]) -> None:
        self._on_change = on_change
        self._watches: dict[str, asyncio.Task[None]] = {}

    def watch(self, snapshot: Snapshot) -> None:
        """Tells once of the next change to the file, its includes or its logs. An open file has its own watch."""
        if earlier := self._watches.pop(snapshot.uri, None):
            earlier.cancel()
        if snapshot.version is None:
            self._watches[snapshot.uri] = asyncio.create_task(self._wait(snapshot))

    async def _wait(self, snapshot: Snapshot) -> None:
        path, attachments = snapshot.document.path, snapshot.attachments
        assert path
        seen = None

        def has_changed() -> bool:
            nonlocal seen
            if (version := source_version(Source((path,)))) is None:
                return True
            if version != seen and snapshot.workspace.read_text(path) != snapshot.text:
                return True
            seen = version
            return attachments is not None and attachments.is_outdated()

        with suppress(InputError):  # it can no longer be read, which is a change too
            while True:
                await asyncio.sleep(max(_POLL_SECONDS, 20 * attachments.listing_seconds if attachments else 0))
                if await asyncio.to_thread(has_changed):
                    break
        self._on_change(snapshot.uri)
