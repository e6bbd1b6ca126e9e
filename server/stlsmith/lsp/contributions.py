"""Code actions and lenses, gathered from every feature that offers some."""

from lsprotocol import types

from stlsmith.editor.declaring import declare_columns
from stlsmith.editor.results import Action
from stlsmith.lsp import convert
from stlsmith.lsp.server import Server, awaited
from stlsmith.lsp.wire import Json

_KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]


def register(server: Server) -> None:
    server.actions(declare_columns)

    @server.standard(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(_KINDS), is_urgent=True)
    async def code_actions(params: types.CodeActionParams) -> list[Json]:
        snapshot = await server.asked_about(params.text_document)
        span = snapshot.lines.span(params.range)
        actions = [
            convert.action(snapshot, Action(fix.title, fix.edits, preferred=len(found.fixes) == 1), found)
            for found in server.documents.diagnostics(snapshot)
            if found.span.start <= span.end and span.start <= found.span.end
            for fix in found.fixes
        ]
        for provider in server.action_providers:
            with server.reporting_errors():
                offered = await awaited(provider(snapshot.document, span))
                actions += [convert.action(snapshot, action) for action in offered]
        return [action for action in actions if not params.context.only or action["kind"] in params.context.only]

    @server.standard(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lenses(params: types.CodeLensParams) -> list[Json]:
        snapshot = server.snapshot(params.text_document.uri)
        return await server.run(
            lambda job: [convert.lens(snapshot, lens) for lens in job.each(server.documents.lenses(snapshot))]
        )
