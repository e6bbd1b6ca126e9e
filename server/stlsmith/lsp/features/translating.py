"""Everything that asks the translator: ghost text, hovers, actions and hints."""

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from stlsmith.editor.offers import Action, Findings
from stlsmith.editor.writing import hover, suggestions
from stlsmith.editor.writing.declare_actions import declare_unknown
from stlsmith.editor.writing.swap_actions import find_swaps, swap_actions, swappable
from stlsmith.logic.tree import Span
from stlsmith.lsp import outgoing
from stlsmith.lsp.open_files import Background
from stlsmith.lsp.server import Server
from stlsmith.lsp.wire import Json
from stlsmith.spec import Requirement
from stlsmith.translator import Translation
from stlsmith.translator.records import precedents_in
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
        if requirement is None or document.spec.dialect != "req":
            return []
        translation = await translate(server, document, requirement) if requirement.english else Translation()
        found = list(suggestions.suggestion_actions(document, requirement, translation))
        if formula := swappable(requirement, translation):
            swaps = await server.translator.run(find_swaps, formula, requirement.english, document.scope, lane="swaps")
            found += (
                each
                for each in swap_actions(document, requirement, swaps)
                if all(each.edits != other.edits for other in found)
            )
        return found

    async def find_hints(document: Document, listener: Listener) -> Findings:
        model = server.model
        if (document.name, model) not in warmed and document.spec.dialect == "req":
            warmed.add((document.name, model))
            await server.translator.run(suggestions.get_ready, document, model)
        known = _kept(document, model)
        keep_only(known, set(map(suggestions.question_of, document.spec.requirements)))
        waiting = [question for question in suggestions.untranslated(document).values() if question not in known]
        for done in range(0, len(waiting), _SENTENCES_PER_CALL):
            listener(f"{done} of {len(waiting)} sentences", done / len(waiting))
            batch = waiting[done : done + _SENTENCES_PER_CALL]
            known |= await server.translator.run(suggestions.translations, document, batch, model, lane="hints")
        return Findings(remarks=suggestions.translation_hints(document, known))

    warmed: set[object] = set()
    server.actions(declare_unknown)
    server.actions(actions)
    server.background(Background("Reading the English", find_hints, delay=0.25))


async def translate(server: Server, document: Document, requirement: Requirement) -> Translation:
    """With a damaged model, the user is told once and nothing is suggested."""
    model, question = server.model, suggestions.question_of(requirement)
    known = _kept(document, model)
    if question not in known:
        with server.reporting_errors():
            # One lane, so that sentences already typed over are never translated.
            known |= await server.translator.run(suggestions.translations, document, [question], model, lane="now")
    return known.get(question, Translation())


def _kept(document: Document, model: Path | None) -> dict[suggestions.Question, Translation]:
    """The translations that were made with the pairs that the file has now."""
    return document.kept("translations", (model, tuple(precedents_in(document.spec))))
