"""One state of one file. It is parsed when first looked at, and turns offsets into the protocol's ranges."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from lsprotocol import types

from stlsmith.editor.offers import Found
from stlsmith.logic.diagnostic import Diagnostic, Edit
from stlsmith.logic.tree import Span
from stlsmith.lsp.positions import Lines, path_of
from stlsmith.lsp.wire import Json
from stlsmith.workspace.attachments import Attachments
from stlsmith.workspace.document import Document
from stlsmith.workspace.state import Workspace


@dataclass(eq=False)
class Snapshot:
    workspace: Workspace
    uri: str
    version: int | None  # None for a file that is not open
    text: str
    encoding: str
    attachments: Attachments | None = None
    found: dict[object, Found] = field(default_factory=dict)  # the latest of each background, passed on through edits
    published: list[Diagnostic] | None = field(default=None, init=False)

    @cached_property
    def document(self) -> Document:
        return self.workspace.attach(self.text, path_of(self.uri), self.attachments, self.uri)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text, self.encoding, is_from_disk=self.version is None)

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
