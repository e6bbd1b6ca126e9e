"""What each word is, for semantic colouring. Editors with no grammar for the language have only this."""

import re
from collections.abc import Iterator
from heapq import merge
from typing import Literal, NamedTuple, TypeAlias

from stlsmith.editor.naming.occurrences import Symbol, occurrences_in
from stlsmith.logic.declarations import Scope
from stlsmith.logic.syntax.tree_builder import span_of
from stlsmith.logic.tree import Span
from stlsmith.spec.formats.req.layout import FORMULA_START
from stlsmith.spec.model import Block, Placed
from stlsmith.workspace.document import Document

Colour: TypeAlias = Literal[
    "signal", "constant", "let", "function", "parameter", "mode", "id", "keyword", "number", "unit", "string", "comment"
]

_TOKEN_COLOURS: dict[str, Colour] = {"NUMBER": "number", "TEXT": "string", "COMMENT": "comment"}
_TOKEN_COLOURS |= {"NAME": "unit", "UNIT": "unit", "HOLE": "keyword", "CONDITION_HOLE": "keyword"}
_COMMENT_LINE = re.compile(r"(?:^|(?<=\r))[ \t\ufeff]*+(#[^\r\n]*)", re.MULTILINE)
_IN_DECLARATION = re.compile(r'\A\s*(?P<keyword>[a-z]+)|`[^`\n]*`|(?P<string>"[^"\n]*")|(?P<comment>#[^\n]*)')


class Coloured(NamedTuple):
    start: int
    end: int
    colour: Colour
    is_declaration: bool = False


def colours(document: Document, within: Span) -> Iterator[Coloured]:
    """In order, each inside one line, and none overlapping."""
    spec = document.spec
    lines = _COMMENT_LINE.finditer(spec.text, *within) if spec.dialect == "req" else ()
    reached = 0
    for coloured in merge(_of_blocks(document, within), (Coloured(*line.span(1), "comment") for line in lines)):
        if reached <= coloured.start < coloured.end:
            reached = coloured.end
            yield coloured


def _of_blocks(document: Document, within: Span) -> Iterator[Coloured]:
    spec, table = document.spec, document.kept_by_block("colours")
    for placed in sorted((*spec.declarations, *spec.requirements), key=lambda placed: placed.start):
        if (by := placed.start) <= within.end and within.start <= placed.span.end:
            if (own := table.get(placed.block)) is None:
                own = table[placed.block] = sorted(_of_block(placed.block, document.scope, spec.dialect == "req"))
            yield from (Coloured(start + by, end + by, colour, declares) for start, end, colour, declares in own)


def _of_block(block: Block, scope: Scope, is_req: bool) -> list[Coloured]:
    found = {}
    if block.parsed and block.formula_span:
        for token in block.parsed.tokens:
            colour = _TOKEN_COLOURS.get(token.type) or ("keyword" if token[0].isalpha() else None)
            if colour and token.type != "STRAY":
                span = span_of(token).moved(block.formula_span.start)
                found[span.start] = Coloured(*span, colour)
    if is_req:
        found |= {coloured.start: coloured for coloured in _around_formula(block)}
    for symbol, span, is_declaration in occurrences_in(Placed(block, 0, 1), scope):
        found[span.start] = Coloured(*span, _colour_of(symbol, scope), is_declaration)
    # In a block's text a carriage return has become a space, which a comment would take in.
    words = ((coloured, block.text[coloured.start : coloured.end].rstrip()) for coloured in found.values())
    return [coloured._replace(end=coloured.start + len(word)) for coloured, word in words if "\n" not in word]


def _around_formula(block: Block) -> Iterator[Coloured]:
    if block.kind != "requirement":
        end = block.formula_span.start if block.formula_span else len(block.text)
        for match in _IN_DECLARATION.finditer(block.text, 0, end):
            kinds: tuple[Colour, ...] = ("keyword", "string", "comment")
            yield from (Coloured(*match.span(kind), kind) for kind in kinds if match[kind])
        return
    if block.name_span:
        yield Coloured(*block.name_span, "id", True)
    for line in block.status_lines:
        yield Coloured(line.span.start, block.text.index(":", line.span.start) + 1, "keyword")
    if keyword := FORMULA_START.search(block.text):
        yield Coloured(keyword.end("indent"), keyword.end(), "keyword")


def _colour_of(symbol: Symbol, scope: Scope) -> Colour:
    if symbol.kind != "value":
        return symbol.kind
    return "constant" if symbol.name in scope.constants else "let" if symbol.name in scope.lets else "signal"
