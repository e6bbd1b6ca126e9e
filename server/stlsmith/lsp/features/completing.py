"""Signature help, and ordinary completion, which also carries the suggested formulas for editors without ghost text."""

import re

from lsprotocol import types

from stlsmith.editor.writing import suggestions
from stlsmith.editor.writing.completion import Completion, completions_at
from stlsmith.editor.writing.markdown import plain
from stlsmith.editor.writing.signature_help import Signature, signature_at
from stlsmith.logic.readback import explain
from stlsmith.lsp import outgoing
from stlsmith.lsp.features.translating import translate
from stlsmith.lsp.server import Server
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import Json

_KINDS = {
    "signal": types.CompletionItemKind.Variable,
    "constant": types.CompletionItemKind.Constant,
    "let": types.CompletionItemKind.Function,
    "function": types.CompletionItemKind.Function,
    "parameter": types.CompletionItemKind.TypeParameter,
    "mode": types.CompletionItemKind.EnumMember,
    "operator": types.CompletionItemKind.Keyword,
    "unit": types.CompletionItemKind.Unit,
}


def register(server: Server) -> None:
    @server.standard(types.TEXT_DOCUMENT_COMPLETION)
    async def complete(params: types.CompletionParams) -> Json:
        snapshot = await server.asked_about(params.text_document)
        offset = snapshot.offset(params.position)
        items = await _formulas(server, snapshot, offset)
        if (found := completions_at(snapshot.document, offset)) is None:
            return {"isIncomplete": False, "items": items}
        where = snapshot.range(found.span)
        has_snippets = server.supports("text_document.completion.completion_item.snippet_support")
        is_quoted = snapshot.text.startswith("`", found.span.start)
        items += (_item(item, where, has_snippets, is_quoted) for item in found.items)
        return {"isIncomplete": found.is_partial, "items": items}

    @server.standard(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", "[", ","]))
    async def signature_help(params: types.SignatureHelpParams) -> Json | None:
        snapshot = await server.asked_about(params.text_document)
        if (found := signature_at(snapshot.document, snapshot.offset(params.position))) is None:
            return None
        return {
            "signatures": [_signature(snapshot, each) for each in found.signatures],
            "activeSignature": found.active,
            "activeParameter": found.argument,
        }


def _signature(snapshot: Snapshot, signature: Signature) -> Json:
    label = signature.label
    parameters = [{"label": [snapshot.lines.width(label[:end]) for end in span]} for span in signature.parameters]
    return {"label": label, "documentation": signature.about, "parameters": parameters}


async def _formulas(server: Server, snapshot: Snapshot, offset: int) -> list[Json]:
    slot = suggestions.slot_at(snapshot.document, offset)
    # Editors open the list by themselves inside a word, where it would hide the ghost text and take its Tab.
    if slot is None or slot.typed or snapshot.text[offset - 1].isalnum() or snapshot.text[offset - 1] == "_":
        return []
    translation = await translate(server, snapshot.document, slot.requirement)
    return [
        {
            "label": candidate.stl,
            "kind": types.CompletionItemKind.Snippet.value,
            "detail": suggestions.confidence_text(candidate),
            "documentation": outgoing.markdown(plain(explain(candidate.formula, snapshot.document.scope))),
            "sortText": f" {rank}",
            "insertTextMode": types.InsertTextMode.AsIs.value,
            "textEdit": snapshot.text_edit(edit),
        }
        for rank, (candidate, edit) in enumerate(suggestions.fillings(slot, translation))
    ]


def _item(completion: Completion, where: Json, has_snippets: bool, is_quoted: bool) -> Json:
    is_snippet = has_snippets and bool(completion.brackets)
    text = re.sub(r"[$\\]", r"\\\g<0>", completion.text) + completion.brackets if is_snippet else completion.text
    return {
        "label": completion.text,
        "kind": _KINDS[completion.kind].value,
        "detail": completion.detail,
        "filterText": "`" * is_quoted + completion.text.strip("`"),
        "insertTextFormat": (types.InsertTextFormat.Snippet if is_snippet else types.InsertTextFormat.PlainText).value,
        "textEdit": {"range": where, "newText": text},
        **({"documentation": completion.about} if completion.about else {}),
    }
