"""What each word is, for semantic colouring. Editors with no grammar for the language have only this."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.memo import Memo, keep_only
from stlsmith.editor.names import Symbol, occurrences_in
from stlsmith.logic.builder import span_of
from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import Span
from stlsmith.spec.layout import FORMULA_START
from stlsmith.spec.model import Block, Placed

Colour: TypeAlias = Literal["signal", "constant", "let", "mode", "id", "keyword", "number", "unit", "string", "comment"]

_TOKEN_COLOURS: dict[str, Colour] = {"NUMBER": "number", "TEXT": "string", "COMMENT": "comment"}
_TOKEN_COLOURS |= {"NAME": "unit", "UNIT": "unit"}
_COMMENT_LINE = re.compile(r"(?:^|(?<=\r))[ \t\ufeff]*+(#[^\r\n]*)", re.MULTILINE)
_IN_DECLARATION = re.compile(r'\A\s*(?P<keyword>[a-z]+)|`[^`\n]*`|(?P<string>"[^"\n]*")|(?P<comment>#[^\n]*)')


class Coloured(NamedTuple):
    start: int
    end: int
    colour: Colour
    is_declaration: bool = False


_of_blocks: Memo[Block, list[Coloured]] = Memo()


def colours(document: Document, within: Span, job: Job) -> Iterator[Coloured]:
    """In order, each inside one line, and none overlapping."""
    spec, table = document.spec, _of_blocks.table(document)
    blocks = sorted((*spec.declarations, *spec.requirements), key=lambda placed: placed.start)
    keep_only(table, (placed.block for placed in blocks))
    found: list[Coloured] = []
    for placed in blocks:
        if placed.start <= within.end and within.start <= placed.span.end:
            job.check()
            if (own := table.get(placed.block)) is None:
                own = table[placed.block] = _of_block(placed.block, document.scope, spec.dialect == "req")
            by = placed.start
            found += (Coloured(start + by, end + by, colour, declares) for start, end, colour, declares in own)
    if spec.dialect == "req":
        found += (Coloured(*line.span(1), "comment") for line in _COMMENT_LINE.finditer(spec.text, *within))
    reached = 0
    for coloured in sorted(found):
        if reached <= coloured.start < coloured.end:
            reached = coloured.end
            yield coloured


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
    if keyword := FORMULA_START.search(block.text):
        yield Coloured(keyword.end("indent"), keyword.end(), "keyword")


def _colour_of(symbol: Symbol, scope: Scope) -> Colour:
    if symbol.owner:
        return "mode"
    return "constant" if symbol.name in scope.constants else "let" if symbol.name in scope.lets else "signal"
