"""Parsing one block of a .req file."""

from __future__ import annotations

from stlsmith.logic.diagnostic import Diagnostic, Fix, insertion, warning
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.logic.syntax.tree_builder import name_of
from stlsmith.logic.tree import Span
from stlsmith.spec.formats.req.declaration_lines import parse_declaration
from stlsmith.spec.formats.req.layout import DECLARATION, FORMULA_START, LONE_ID, MARKER
from stlsmith.spec.formats.req.misplaced import indented_ids, misplaced_in_english
from stlsmith.spec.model import Block


def parse_block(text: str) -> Block:
    head = DECLARATION.match(text)
    if head is None:
        return _requirement(text)
    if head["value"] != "let":
        return parse_declaration(text, head)
    formula_span = _trimmed(text, head.end(), len(text))
    parsed = parse_tolerant(text[formula_span.start :])
    name, name_span = name_of(head["value_name"]), Span(*head.span("value_name"))
    diagnostics = _placed(parsed.diagnostics, formula_span, Span(*head.span("value")))
    return Block("let", text, name, name_span, parsed=parsed, formula_span=formula_span, diagnostics=diagnostics)


def _requirement(text: str) -> Block:
    keyword = FORMULA_START.search(text)
    prose = text[: keyword.start()] if keyword else text
    marker = MARKER.match(prose)
    assert marker is not None  # every part of it is optional
    if keyword and not marker["id"]:
        marker = LONE_ID.match(prose, marker.end()) or marker
    name_span = Span(*marker.span("id")) if marker["id"] else None
    english, english_span = _english(prose, marker.end())
    diagnostics = tuple(misplaced_in_english(prose))
    if keyword is None:
        return Block("requirement", text, marker["id"], name_span, english, english_span, diagnostics=diagnostics)
    formula_span = _trimmed(text, keyword.end(), len(text))
    parsed = parse_tolerant(text[formula_span.start :])
    keyword_span = Span(keyword.end("indent"), keyword.end())
    diagnostics += _placed(parsed.diagnostics, formula_span, keyword_span)
    if not parsed.ok:
        diagnostics += tuple(indented_ids(text, formula_span.start))
    if not keyword["indent"]:
        fix = Fix("Indent it", (insertion(keyword.start(), "  "),))
        diagnostics += (warning("misplaced", keyword_span, "Indent 'stl:' to set it off from the English.", fix),)
    return Block(
        "requirement",
        text,
        marker["id"],
        name_span,
        english,
        english_span,
        parsed,
        formula_span,
        diagnostics=diagnostics,
    )


def _english(prose: str, start: int) -> tuple[str, Span | None]:
    words: list[str] = []
    first = end = offset = start
    for line in prose[start:].split("\n"):
        content = line.strip()
        if content and (offset == start or not content.startswith("#")):
            span = _trimmed(prose, offset, offset + len(line))
            first, end = first if words else span.start, span.end
            words.append(content.replace("\u00a0", " "))
        offset += len(line) + 1
    return " ".join(words), Span(first, end) if words else None


def _placed(diagnostics: tuple[Diagnostic, ...], formula: Span, keyword: Span) -> tuple[Diagnostic, ...]:
    if formula.start == formula.end:  # nothing to underline but the keyword
        return tuple(Diagnostic(keyword, found.severity, found.code, found.message) for found in diagnostics)
    return tuple(found.moved(formula.start) for found in diagnostics)


def _trimmed(text: str, start: int, end: int) -> Span:
    start = end - len(text[start:end].lstrip())
    return Span(start, start + len(text[start:end].rstrip()))
