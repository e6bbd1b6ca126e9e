"""Everything that asks the translator: ghost text, hovers, actions and hints."""

from collections.abc import Iterable

from lsprotocol import types

from stlsmith.editor.offers import Action, Findings
from stlsmith.editor.writing import hover, suggestions
from stlsmith.logic.tree import Span
from stlsmith.lsp import outgoing
from stlsmith.lsp.open_files import Background
from stlsmith.lsp.server import Server
from stlsmith.lsp.wire import Json
from stlsmith.spec import Requirement
from stlsmith.translator import Translation
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Listener
from stlsmith.workspace.memo import keep_only

_SENTENCES_PER_CALL = 8


def register(server: Server) -> None:
    @server.standard(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
    async def inline_completions(params: types.InlineCompletionParams) -> list[Json]:
        snapshot = await server.asked_about(params.text_document)
        slot = suggestions.slot_at(snapshot.document, snapshot.offset(params.position))
        if slot is None or not server.settings.ghost_text:
            return []
        edits = suggestions.ghost_text(slot, await translate(server, snapshot.document, slot.requirement))
        return [{"insertText": edit.text, "range": snapshot.range(edit.span)} for edit in edits]

    @server.standard(types.TEXT_DOCUMENT_HOVER)
    async def hover_at(params: types.HoverParams) -> Json | None:
        snapshot = await server.asked_about(params.text_document)
        document, offset = snapshot.document, snapshot.offset(params.position)
        if requirement := hover.sentence_at(document, offset):
            found = hover.suggestion_hover(document, requirement, await translate(server, document, requirement))
        else:
            found = hover.hover_at(document, offset)
        return {"contents": outgoing.markdown(found.markdown), "range": snapshot.range(found.span)} if found else None

    async def actions(document: Document, span: Span) -> Iterable[Action]:
        requirement = document.requirement_at(span.start)
        if requirement is None or not requirement.english:
            return []
        return suggestions.suggestion_actions(document, requirement, await translate(server, document, requirement))

    async def find_hints(document: Document, listener: Listener) -> Findings:
        model = server.model
        if model not in warmed and document.spec.dialect == "req":
            warmed.add(model)
            await server.translator.run(suggestions.load_model, model)
        known = document.kept("translations", model)
        keep_only(known, {requirement.english for requirement in document.spec.requirements})
        waiting = [english for english in suggestions.untranslated(document).values() if english not in known]
        for done in range(0, len(waiting), _SENTENCES_PER_CALL):
            listener(f"{done} of {len(waiting)} sentences", done / len(waiting))
            batch = waiting[done : done + _SENTENCES_PER_CALL]
            known |= await server.translator.run(suggestions.translations, batch, document.scope, model, lane="hints")
        return Findings(remarks=suggestions.translation_hints(document, known))

    warmed: set[object] = set()
    server.actions(actions)
    server.background(Background("Reading the English", find_hints, delay=0.25))


async def translate(server: Server, document: Document, requirement: Requirement) -> Translation:
    """With a damaged model, the user is told once and nothing is suggested."""
    model, english = server.model, requirement.english
    known = document.kept("translations", model)
    if english not in known:
        with server.reporting_errors():
            # One lane, so that sentences already typed over are never translated.
            known |= await server.translator.run(suggestions.translations, [english], document.scope, model, lane="now")
    return known.get(english, Translation())
