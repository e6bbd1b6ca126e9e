"""How a function or a definition is called, and which of its arguments the cursor is in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lark import Token

from stlsmith.editor.naming.navigation import documentation_of
from stlsmith.editor.naming.occurrences import Symbol
from stlsmith.logic.functions import FORMS, Function
from stlsmith.logic.printer import name_text
from stlsmith.logic.syntax.tree_builder import name_of, span_of
from stlsmith.logic.tree import Span
from stlsmith.workspace.document import Document


class Signature(NamedTuple):
    label: str
    parameters: Sequence[Span]  # within the label
    about: str
    has_window: bool = False
    takes_more: bool = False


class SignatureHelp(NamedTuple):
    signatures: Sequence[Signature]
    active: int
    argument: int | None  # None inside the window


class _OpenCall(NamedTuple):
    name: str
    has_window: bool = False
    argument: int | None = None


def signatures_of(document: Document, name: str) -> list[Signature]:
    if name in FORMS:
        return [_built_in(form) for form in FORMS[name]]
    if (definition := document.scope.definitions.get(name)) is None:
        return []
    label, spans = name_text(name) + "(", []
    for parameter in map(name_text, definition.parameters):
        spans.append(Span(len(label), len(label) + len(parameter)))
        label += parameter + ", "
    return [Signature(label[:-2] + ")", spans, documentation_of(document, Symbol(name, "function")))]


def signature_at(document: Document, offset: int) -> SignatureHelp | None:
    placed = document.spec.block_at(len(document.text[:offset].rstrip()))
    if placed is None or placed.formula_span is None:
        return None
    call = _open_call([token for token in placed.tokens if span_of(token).end <= offset - placed.formula_span.start])
    if call is None or not (signatures := signatures_of(document, call.name)):
        return None
    fitting = (
        index
        for index, each in enumerate(signatures)
        if (each.has_window or not call.has_window) and (each.takes_more or (call.argument or 0) < len(each.parameters))
    )
    active = next(fitting, 0)
    if call.argument is not None and signatures[active].takes_more:
        return SignatureHelp(signatures, active, min(call.argument, len(signatures[active].parameters) - 1))
    return SignatureHelp(signatures, active, call.argument)


def _built_in(function: Function) -> Signature:
    label, has_window = function.signature, function.reach == "window"
    spans = [Span(*found.span()) for found in re.finditer(r"\w+(?=[,)])", label)]
    about = function.wording.format_map({name: name for name in function.parameters})
    if function.result == "condition":
        about = f"true when {about}"
    if has_window:
        about += ", from b ago to a ago. With no window, since the log began; with [since e], since e last held"
    is_named_first = about.split()[0] in function.parameters
    about = about if is_named_first else about[0].upper() + about[1:]
    return Signature(label, spans, f"{about}.", has_window, function.takes_more)


def _open_call(tokens: Sequence[Token]) -> _OpenCall | None:
    """The innermost one whose brackets are still open after these tokens."""
    opened: list[_OpenCall | None] = []
    callee: _OpenCall | None = None
    for token in tokens:
        kind = token.type
        if kind == "COMMENT":
            continue
        if kind in ("LPAR", "LSQB", "AT_TIME"):
            opened.append(
                callee and (callee._replace(argument=0) if kind == "LPAR" else callee._replace(has_window=True))
            )
        elif kind == "SEPARATOR" and opened and (call := opened[-1]) and call.argument is not None:
            opened[-1] = call._replace(argument=call.argument + 1)
        closed = opened.pop() if kind in ("RPAR", "RSQB") and opened else None
        is_name = kind == "FUNCTION" or kind == "NAME" and token in FORMS
        callee = _OpenCall(name_of(token)) if is_name else closed if kind == "RSQB" else None
    return next(filter(None, reversed(opened)), None)
