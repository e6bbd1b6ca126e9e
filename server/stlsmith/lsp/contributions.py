"""Code actions and lenses, gathered from every feature that offers some."""

from lsprotocol import types

from stlsmith.editor.results import Action
from stlsmith.lsp import convert
from stlsmith.lsp.server import Server, awaited

_KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]


def register(server: Server) -> None:
    @server.standard(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(_KINDS))
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        snapshot = await server.settled(params.text_document.uri)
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
        return [action for action in actions if not params.context.only or action.kind in params.context.only]

    @server.standard(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        snapshot = server.snapshot(params.text_document.uri)
        lenses = server.documents.lenses(snapshot)
        for provider in server.lens_providers:
            with server.reporting_errors():
                lenses += provider(snapshot.document)
        return [convert.lens(snapshot, lens) for lens in lenses]
