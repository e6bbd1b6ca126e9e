"""Everything that asks the translator: ghost text, hovers, actions and hints. It always does so in a thread."""

from collections.abc import Iterable

from lsprotocol import types

from stlsmith import translator
from stlsmith.editor import drift, hover, suggestions
from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.results import Action, Findings
from stlsmith.logic.tree import Span
from stlsmith.lsp import convert
from stlsmith.lsp.server import Server
from stlsmith.lsp.wire import Json
from stlsmith.spec import Requirement
from stlsmith.translator import Translation


def register(server: Server) -> None:
    @server.standard(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions(), is_urgent=True)
    async def inline_completions(params: types.InlineCompletionParams) -> list[Json]:
        snapshot = await server.asked_about(params.text_document)
        slot = suggestions.slot_at(snapshot.document, snapshot.offset(params.position))
        if slot is None or not server.settings.ghost_text:
            return []
        edits = suggestions.ghost_text(slot, await translate(server, snapshot.document, slot.requirement))
        return [{"insertText": edit.text, "range": snapshot.range(edit.span)} for edit in edits]

    @server.standard(types.TEXT_DOCUMENT_HOVER, is_urgent=True)
    async def hover_at(params: types.HoverParams) -> Json | None:
        snapshot = await server.asked_about(params.text_document)
        document, offset = snapshot.document, snapshot.offset(params.position)
        if requirement := hover.sentence_at(document, offset):
            found = hover.suggestion_hover(document, requirement, await translate(server, document, requirement))
        else:
            found = hover.hover_at(document, offset)
        return {"contents": convert.markdown(found.markdown), "range": snapshot.range(found.span)} if found else None

    async def actions(document: Document, span: Span) -> Iterable[Action]:
        requirement = document.requirement_at(span.start)
        if requirement is None or not requirement.english:
            return []
        return suggestions.suggestion_actions(document, requirement, await translate(server, document, requirement))

    def find_hints(document: Document, job: Job) -> Findings:
        model = server.model
        if model not in warmed and document.spec.dialect == "req":
            warmed.add(model)
            translator.warm_up(model)
        return Findings(suggestions.translation_hints(document, model, job))

    warmed: set[object] = set()
    server.actions(actions)
    server.background(
        find_hints,
        title="Reading the English",
        meanwhile_diagnostics=lambda document: suggestions.known_translation_hints(document, server.model),
    )
    server.background(
        lambda document, job: Findings(drift.drift_warnings(document, job)),
        delay=0.15,
        meanwhile_diagnostics=drift.known_drift_warnings,
    )


async def translate(server: Server, document: Document, requirement: Requirement) -> Translation:
    """With a damaged model, the user is told once and nothing is suggested."""
    with server.reporting_errors():
        # One lane, so that sentences already typed over are never translated.
        model = server.model
        return await server.jobs.run(lambda _: suggestions.translation_of(document, requirement, model), lane=translate)
    return Translation()
