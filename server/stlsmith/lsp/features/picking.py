"""The list of signals that an editor lets the user search."""

from dataclasses import dataclass

from lsprotocol import types

from stlsmith.editor.writing.signal_choices import is_in_formula, signal_choices
from stlsmith.lsp.server import FileParams, Server
from stlsmith.lsp.wire import Json


@dataclass
class SignalsParams(FileParams):
    line: int
    character: int


def register(server: Server) -> None:
    @server.request("stlsmith/signals", SignalsParams)
    async def signals(params: SignalsParams) -> Json:
        snapshot = await server.asked_about(types.TextDocumentIdentifier(params.uri))
        offset = snapshot.offset(types.Position(params.line, params.character))
        choices = signal_choices(snapshot.document, offset)
        return {
            "declares": not is_in_formula(snapshot.document, offset),
            "position": snapshot.lines.position(choices[0].edit.span.start),
            "signals": [{"name": each.name, "about": each.about, "text": each.edit.text} for each in choices],
        }
