"""Where we depart from pygls: we keep the documents, and plain JSON passes in and out untouched."""

from typing import Any

import attrs
import cattrs
from lsprotocol import types
from pygls.protocol import JsonRPCResponseMessage, LanguageServerProtocol, default_converter, lsp_method

from stlsmith.lsp.open_files import OpenFiles


@attrs.define
class PlainRequest:
    id: int | str
    method: str
    params: Any = None
    jsonrpc: str = "2.0"


def make_converter() -> cattrs.Converter:
    converter = default_converter()
    for message in (JsonRPCResponseMessage, types.PublishDiagnosticsNotification, types.ApplyWorkspaceEditRequest):
        converter.register_unstructure_hook(message, lambda value: attrs.asdict(value, recurse=False))
    return converter


class Protocol(LanguageServerProtocol):
    files: OpenFiles

    def get_message_type(self, method: str) -> type[Any] | None:
        is_ours = method.startswith("stlsmith/") and method in self.fm.features
        return PlainRequest if is_ours else super().get_message_type(method)

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.files.open(params.text_document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self.files.change(params.text_document.uri, params.text_document.version, params.content_changes)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.files.close(params.text_document.uri)
