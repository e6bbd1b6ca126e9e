"""Where names are declared and used. It works from tokens, so it also reaches half-typed formulas."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from stlsmith.logic.calls import inlined
from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.diagnostic import FormulaError
from stlsmith.logic.functions import FORMS
from stlsmith.logic.resolve import is_clock, mode_word
from stlsmith.logic.syntax.tree_builder import name_of, span_of, text_of
from stlsmith.logic.tree import Compare, Node, Span, walk
from stlsmith.spec.model import Block, Placed
from stlsmith.workspace.document import Document


class Symbol(NamedTuple):
    name: str
    kind: Literal["value", "mode", "function", "parameter"] = "value"  # a value is a signal, constant or plain let
    owner: str | None = None  # a mode's signal, or a parameter's definition

    @property
    def home(self) -> "Symbol":
        """The one whose declaration introduces it."""
        return Symbol(self.owner, "value" if self.kind == "mode" else "function") if self.owner else self

    @property
    def is_built_in(self) -> bool:
        return self.kind == "function" and self.name in FORMS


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
        symbol = Symbol(block.name, "value" if block.parameters is None else "function")
        yield Occurrence(symbol, block.name_span.moved(placed.start), True)
    for name, span in zip(block.parameters or (), block.parameter_spans, strict=True):
        yield Occurrence(Symbol(name, "parameter", block.name), span.moved(placed.start), True)
    if isinstance(block.value, Signal):
        for value, span in zip(block.value.values, block.value_spans, strict=False):
            yield Occurrence(Symbol(value, "mode", block.name), span.moved(placed.start), True)
    if formula_span := placed.formula_span:
        for symbol, span in _uses(block, scope):
            yield Occurrence(symbol, span.moved(formula_span.start))


def _uses(block: Block, scope: Scope) -> Iterator[tuple[Symbol, Span]]:
    if block.parsed is None:
        return
    owners = _mode_owners(block.parsed.tree, scope)
    in_brackets, previous = False, ""
    for token in block.parsed.tokens:
        kind, span = token.type, span_of(token)
        is_unit = in_brackets and previous in ("NUMBER", "NAME", "INF")
        if kind == "NAME" and not is_unit:
            yield _symbol(name_of(token), owners.get(span.start), block, scope), span
        elif kind == "FUNCTION" and token not in ("prev", "|"):
            yield Symbol(name_of(token), "function"), span
        elif kind == "TEXT" and span.start in owners:
            yield Symbol(text_of(token), "mode", owners[span.start]), span
        elif kind in ("LSQB", "AT_TIME", "RSQB", "LPAR"):
            in_brackets = kind in ("LSQB", "AT_TIME")
        previous = previous if kind == "COMMENT" else kind


def _mode_owners(formula: Node, scope: Scope) -> dict[int, str]:
    """By where each mode word starts. Only a definition's body shows that an argument is one."""
    with suppress(FormulaError):
        formula = inlined(formula, scope)
    modes = (mode_word(node, scope) for node in walk(formula) if isinstance(node, Compare))
    return {word.span.start: signal.name for signal, word in filter(None, modes)}


def _symbol(name: str, owner: str | None, block: Block, scope: Scope) -> Symbol:
    if name in (block.parameters or ()):
        return Symbol(name, "parameter", block.name)
    if owner:
        return Symbol(name, "mode", owner)
    if scope.defines(name):
        return Symbol(name)
    if is_clock(name, scope):
        return Symbol(name, "function")
    listing = [signal.name for signal in scope.signals.values() if name in signal.values]
    return Symbol(name, "mode", listing[0]) if len(listing) == 1 else Symbol(name)
