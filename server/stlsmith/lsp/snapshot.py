"""One state of one file. Whatever was worked out from it is kept on it, and goes when it is replaced."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from lsprotocol import types

from stlsmith.editor.attachments import Attachments
from stlsmith.editor.document import Document, parse_document
from stlsmith.editor.results import Findings
from stlsmith.logic.diagnostic import Edit
from stlsmith.logic.tree import Span
from stlsmith.lsp.positions import Lines, path_of


@dataclass(eq=False)
class Snapshot:
    uri: str
    version: int | None  # None for a file that is not open
    text: str
    encoding: str
    attachments: Attachments | None = None
    findings: dict[object, Findings] = field(default_factory=dict)

    @cached_property
    def document(self) -> Document:
        return parse_document(self.text, path_of(self.uri), self.attachments)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text, self.encoding)

    def offset(self, position: types.Position) -> int:
        return self.lines.offset(position)

    def range(self, span: Span) -> types.Range:
        return self.lines.range(span)

    def text_edits(self, edits: Iterable[Edit]) -> list[types.TextEdit]:
        return [types.TextEdit(self.range(edit.span), edit.text) for edit in edits]

    def document_edit(self, edits: Iterable[Edit]) -> types.TextDocumentEdit:
        """It carries the version, so an editor refuses it once the text has moved on."""
        document = types.OptionalVersionedTextDocumentIdentifier(self.uri, self.version)
        return types.TextDocumentEdit(text_document=document, edits=self.text_edits(edits))

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        return types.WorkspaceEdit(document_changes=[self.document_edit(edits)])
