"""The one owner of what is kept between edits. The server, each worker and each command have a `Workspace`."""

import os
from collections.abc import Hashable
from copy import copy
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from stlsmith.spec import ParseCache, parse_spec, read_text
from stlsmith.workspace.attachments import Attachments, Columns, named_files, read_attachments
from stlsmith.workspace.document import Document
from stlsmith.workspace.log_cache import LogCache
from stlsmith.workspace.memo import Memo
from stlsmith.workspace.places import Places

_MOST_FILES = 128


class Workspace:
    def __init__(self) -> None:
        self._unsaved: dict[Path, str] = {}
        self._blocks, self._logs = ParseCache(), LogCache()
        self._history = lru_cache(_MOST_FILES)(lambda name: (Memo(), Places()))

    def set_buffer(self, path: Path, text: str | None) -> Path:
        """From now on this text stands for the file, or with None the disk does. Returns the path that includes use."""
        real = Path(os.path.realpath(path))
        others = {known: own for known, own in self._unsaved.items() if known != real}
        self._unsaved = others if text is None else others | {real: text}  # never in place: a thread may be parsing
        return real

    def read_text(self, path: Path) -> str:
        text = self._unsaved.get(Path(os.path.realpath(path))) if self._unsaved else None
        return read_text(path) if text is None else text

    def open(self, text: str, path: Path | None = None) -> Document:
        """With the columns of its logs, which this reads."""
        bare = self.parse(text, path)
        attachments = read_attachments(bare.spec)
        return self.attach(text, path, attachments) if attachments else bare

    def attach(self, text: str, path: Path | None, attachments: Attachments | None, name: Hashable = None) -> Document:
        """With what was read for an earlier text, if this one names the same files. Reads no log."""
        document = self.parse(text, path, attachments.columns if attachments else None, name=name)
        if attachments and attachments.sources != named_files(document.spec):
            return self.parse(text, path, name=name)
        return replace(document, attachments=attachments)

    def parse(
        self, text: str, path: Path | None, columns: Columns | None = None, closed: bool = True, name: Hashable = None
    ) -> Document:
        """`name` tells apart buffers that have no path, or the same one."""
        spec = parse_spec(text, path, columns, closed=closed, unsaved=self._unsaved, cache=self._blocks)
        return Document(spec, name or path, *self._history(name or path), self._logs)

    def with_buffers(self, unsaved: dict[Path, str]) -> "Workspace":
        """A view with the same caches, for a job that must see the texts that it was started on."""
        view = copy(self)
        view._unsaved = unsaved
        return view


def open_document(text: str, path: Path | None = None) -> Document:
    """For a program that looks at one text once."""
    return Workspace().open(text, path)


def read_document(path: Path) -> Document:
    return open_document(read_text(path), path)
