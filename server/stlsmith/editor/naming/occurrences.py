"""Where names are declared and used. It works from tokens, so it also reaches half-typed formulas."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.resolve import mode_word
from stlsmith.logic.syntax.tree_builder import name_of, span_of, text_of
from stlsmith.logic.tree import Compare, Span, walk
from stlsmith.spec.model import Block, Placed
from stlsmith.workspace.document import Document


class Symbol(NamedTuple):
    name: str
    owner: str | None = None  # for a mode value, its signal


class Occurrence(NamedTuple):
    symbol: Symbol
    span: Span
    is_declaration: bool = False


def occurrence_at(document: Document, offset: int) -> Occurrence | None:
    placed = document.spec.block_at(offset)
    found = occurrences_in(placed, document.scope) if placed else ()
    return next((occurrence for occurrence in found if occurrence.span.start <= offset <= occurrence.span.end), None)


def occurrences_of(document: Document, symbol: Symbol) -> list[Occurrence]:
    # A run of letters is written the same however the name is quoted, so it rules most blocks out cheaply.
    probe = max(re.split(r"\W", symbol.name), key=len)
    found = {
        occurrence
        for placed in (*document.spec.declarations, *document.spec.requirements)
        if probe in placed.block.text
        for occurrence in occurrences_in(placed, document.scope)
        if occurrence.symbol == symbol
    }
    return sorted(found, key=lambda occurrence: occurrence.span)


def occurrences_in(placed: Placed, scope: Scope) -> Iterator[Occurrence]:
    block = placed.block
    if block.kind in ("signal", "const", "let") and block.name and block.name_span:
        yield Occurrence(Symbol(block.name), block.name_span.moved(placed.start), True)
    if isinstance(block.value, Signal):
        for value, span in zip(block.value.values, block.value_spans, strict=False):
            yield Occurrence(Symbol(value, block.name), span.moved(placed.start), True)
    if formula_span := placed.formula_span:
        for symbol, span in _uses(block, scope):
            yield Occurrence(symbol, span.moved(formula_span.start))


def _uses(block: Block, scope: Scope) -> Iterator[tuple[Symbol, Span]]:
    if block.parsed is None:
        return
    modes = (mode_word(node, scope) for node in walk(block.parsed.tree) if isinstance(node, Compare))
    owners = {word.span.start: signal.name for signal, word in filter(None, modes)}
    in_brackets, previous = False, ""
    for token in block.parsed.tokens:
        kind, span = token.type, span_of(token)
        is_unit = in_brackets and previous in ("NUMBER", "NAME", "INF")
        if kind == "NAME" and not is_unit:
            yield Symbol(name_of(token), owners.get(span.start)), span
        elif kind == "TEXT" and span.start in owners:
            yield Symbol(text_of(token), owners[span.start]), span
        elif kind in ("LSQB", "AT_TIME", "RSQB", "LPAR"):
            in_brackets = kind in ("LSQB", "AT_TIME")
        previous = previous if kind == "COMMENT" else kind
