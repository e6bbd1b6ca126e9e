"""Outline, colours and formatting. Each covers the whole file, so each runs in a thread."""

from lsprotocol import types

from stlsmith.editor.colours import colours
from stlsmith.editor.job import Job
from stlsmith.editor.navigation import outline
from stlsmith.logic.diagnostic import Edit
from stlsmith.logic.tree import Span
from stlsmith.lsp.server import Server
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import Json
from stlsmith.spec.formatting import format_spec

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
        return await server.run(lambda job: _symbols(snapshot, job))

    @server.standard(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
    async def all_tokens(params: types.SemanticTokensParams) -> Json:
        snapshot = await server.asked_about(params.text_document)
        return await server.run(lambda job: _tokens(snapshot, Span(0, len(snapshot.text)), job))

    @server.standard(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
    async def some_tokens(params: types.SemanticTokensRangeParams) -> Json:
        snapshot = await server.asked_about(params.text_document)
        return await server.run(lambda job: _tokens(snapshot, snapshot.lines.span(params.range), job))

    @server.standard(types.TEXT_DOCUMENT_FORMATTING)
    async def formatting(params: types.DocumentFormattingParams) -> list[Json]:
        snapshot = server.snapshot(params.text_document.uri)
        spec = snapshot.document.spec
        if spec.dialect != "req":
            return []
        parsed = [placed.block for placed in (*spec.requirements, *spec.declarations)]
        text = await server.run(lambda _: format_spec(snapshot.text, parsed))
        return [] if text == snapshot.text else [snapshot.text_edit(Edit(Span(0, len(snapshot.text)), text))]


def _symbols(snapshot: Snapshot, job: Job) -> list[Json]:
    symbols = []
    for entry in job.each(outline(snapshot.document)):
        ranges = {"range": snapshot.range(entry.span), "selectionRange": snapshot.range(entry.name_span)}
        symbols.append({"name": entry.name, "detail": entry.detail, "kind": _SYMBOL_KINDS[entry.kind].value, **ranges})
    return symbols


def _tokens(snapshot: Snapshot, within: Span, job: Job) -> Json:
    data: list[int] = []
    lines, text, last_line, last_start = snapshot.lines, snapshot.text, 0, 0
    for start, end, colour, is_declaration in colours(snapshot.document, within, job):
        line, line_start = lines.line_at(start)
        if line != last_line:
            job.check()
            last_start = line_start
        gap, length = lines.width(text[last_start:start]), lines.width(text[start:end])
        data += (line - last_line, gap, length, _TYPE_NUMBERS[colour], is_declaration + 2 * (colour == "constant"))
        last_line, last_start = line, start
    return {"data": data}
