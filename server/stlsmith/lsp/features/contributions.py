"""Code actions and lenses, gathered from every feature that offers some."""

from lsprotocol import types

from stlsmith.editor.offers import Action
from stlsmith.editor.writing.declare_actions import declare_columns
from stlsmith.lsp import outgoing
from stlsmith.lsp.server import Server, awaited, paced
from stlsmith.lsp.wire import Json

_KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]


def register(server: Server) -> None:
    server.actions(declare_columns)

    @server.standard(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(_KINDS))
    async def code_actions(params: types.CodeActionParams) -> list[Json]:
        snapshot = await server.asked_about(params.text_document)
        span = snapshot.lines.span(params.range)
        actions = [
            outgoing.action(snapshot, Action(fix.title, fix.edits, preferred=len(found.fixes) == 1), found)
            for found in server.files.diagnostics(snapshot)
            if found.span.start <= span.end and span.start <= found.span.end
            for fix in found.fixes
        ]
        for provider in server.action_providers:
            with server.reporting_errors():
                offered = await awaited(provider(snapshot.document, span))
                actions += [outgoing.action(snapshot, action) for action in offered]
        return [action for action in actions if not params.context.only or action["kind"] in params.context.only]

    @server.standard(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lenses(params: types.CodeLensParams) -> list[Json]:
        snapshot = server.snapshot(params.text_document.uri)
        return [
            outgoing.lens(snapshot, requirement, lens, command if server.settings.client_commands else None)
            async for requirement, lens, command in paced(server.files.lenses(snapshot))
        ]
