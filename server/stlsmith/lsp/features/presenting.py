"""Outline, colours and formatting. Each covers the whole file, so each lets keystrokes through."""

import asyncio

from lsprotocol import types

from stlsmith.editor.naming.navigation import OutlineEntry, outline
from stlsmith.editor.writing.colours import colours
from stlsmith.logic.diagnostic import Edit
from stlsmith.logic.tree import Span
from stlsmith.lsp.server import Server, paced
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import Json
from stlsmith.spec.formats.req.formatting import format_spec

_SYMBOL_KINDS = {
    "requirement": types.SymbolKind.Event,
    "signal": types.SymbolKind.Variable,
    "const": types.SymbolKind.Constant,
    "let": types.SymbolKind.Function,
}
_TOKEN_TYPES = {
    "signal": "variable",
    "constant": "variable",
    "let": "function",
    "function": "function",
    "parameter": "parameter",
    "mode": "enumMember",
    "id": "class",
    "keyword": "keyword",
    "number": "number",
    "unit": "type",
    "string": "string",
    "comment": "comment",
}
_LEGEND = types.SemanticTokensLegend(sorted(set(_TOKEN_TYPES.values())), ["declaration", "readonly"])
_TYPE_NUMBERS = {colour: _LEGEND.token_types.index(name) for colour, name in _TOKEN_TYPES.items()}


def register(server: Server) -> None:
    @server.standard(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def symbols(params: types.DocumentSymbolParams) -> list[Json]:
        snapshot = await server.asked_about(params.text_document)
        return [_symbol(snapshot, entry) async for entry in paced(outline(snapshot.document))]

    @server.standard(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
    async def all_tokens(params: types.SemanticTokensParams) -> Json:
        snapshot = await server.asked_about(params.text_document)
        return await _tokens(snapshot, Span(0, len(snapshot.text)))

    @server.standard(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
    async def some_tokens(params: types.SemanticTokensRangeParams) -> Json:
        snapshot = await server.asked_about(params.text_document)
        return await _tokens(snapshot, snapshot.lines.span(params.range))

    @server.standard(types.TEXT_DOCUMENT_FORMATTING)
    async def formatting(params: types.DocumentFormattingParams) -> list[Json]:
        snapshot = server.snapshot(params.text_document.uri)
        spec = snapshot.document.spec
        if spec.dialect != "req":
            return []
        parsed = [placed.block for placed in (*spec.requirements, *spec.declarations)]
        text = await asyncio.to_thread(format_spec, snapshot.text, parsed)
        return [] if text == snapshot.text else [snapshot.text_edit(Edit(Span(0, len(snapshot.text)), text))]


def _symbol(snapshot: Snapshot, entry: OutlineEntry) -> Json:
    ranges = {"range": snapshot.range(entry.span), "selectionRange": snapshot.range(entry.name_span)}
    return {"name": entry.name, "detail": entry.detail, "kind": _SYMBOL_KINDS[entry.kind].value, **ranges}


async def _tokens(snapshot: Snapshot, within: Span) -> Json:
    data: list[int] = []
    lines, text, last_line, last_start = snapshot.lines, snapshot.text, 0, 0
    async for start, end, colour, is_declaration in paced(colours(snapshot.document, within)):
        line, line_start = lines.line_at(start)
        if line != last_line:
            last_start = line_start
        gap, length = lines.width(text[last_start:start]), lines.width(text[start:end])
        data += (line - last_line, gap, length, _TYPE_NUMBERS[colour], is_declaration + 2 * (colour == "constant"))
        last_line, last_start = line, start
    return {"data": data}
