"""One state of one file. Whatever was worked out from it is kept on it, and goes when it is replaced."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from lsprotocol import types

from stlsmith.editor.attachments import Attachments, read_attachments
from stlsmith.editor.document import Document, parse_document
from stlsmith.editor.results import Findings
from stlsmith.logic.diagnostic import Diagnostic, Edit
from stlsmith.logic.tree import Span
from stlsmith.lsp.positions import Lines, path_of
from stlsmith.lsp.wire import Json


@dataclass(eq=False)
class Snapshot:
    uri: str
    version: int | None  # None for a file that is not open
    text: str
    encoding: str
    attachments: Attachments | None = None
    findings: dict[object, Findings] = field(default_factory=dict)
    published: list[Diagnostic] | None = None

    @cached_property
    def document(self) -> Document:
        return parse_document(self.text, path_of(self.uri), self.attachments)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text, self.encoding, is_from_disk=self.version is None)

    def reread(self) -> Snapshot:
        """The same text, with the files that it names as they are now. Too slow for the event loop."""
        return Snapshot(self.uri, self.version, self.text, self.encoding, read_attachments(self.document.spec))

    def offset(self, position: types.Position) -> int:
        return self.lines.offset(position)

    def range(self, span: Span) -> Json:
        return self.lines.range(span)

    def text_edit(self, edit: Edit) -> Json:
        return {"range": self.range(edit.span), "newText": edit.text}

    def document_edit(self, edits: Iterable[Edit]) -> Json:
        """It carries the version, so an editor refuses it once the text has moved on."""
        return {"textDocument": {"uri": self.uri, "version": self.version}, "edits": list(map(self.text_edit, edits))}

    def workspace_edit(self, edits: Iterable[Edit]) -> Json:
        return {"documentChanges": [self.document_edit(edits)]}
