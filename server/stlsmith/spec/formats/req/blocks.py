"""Parsing one block of a .req file."""

from __future__ import annotations

from dataclasses import replace

from stlsmith.logic.diagnostic import Diagnostic, Fix, error, insertion, quoted, warning
from stlsmith.logic.functions import FORMS
from stlsmith.logic.printer import KEYWORDS
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.logic.syntax.spellings import is_operator_word
from stlsmith.logic.syntax.tree_builder import name_of
from stlsmith.logic.tree import Span
from stlsmith.spec.formats.req.declaration_lines import parse_declaration
from stlsmith.spec.formats.req.layout import DECLARATION, FORMULA_START, LONE_ID, MARKER, NAME
from stlsmith.spec.formats.req.misplaced import indented_ids, misplaced_in_english
from stlsmith.spec.formats.req.status_lines import misplaced_status, status_lines
from stlsmith.spec.model import Block


def parse_block(text: str) -> Block:
    head = DECLARATION.match(text)
    if head is None:
        return _with_status(text)
    if head["value"] != "let":
        return parse_declaration(text, head)
    formula_span = _trimmed(text, head.end(), len(text))
    parsed = parse_tolerant(text[formula_span.start :])
    name, name_span = name_of(head["value_name"]), Span(*head.span("value_name"))
    diagnostics = _placed(parsed.diagnostics, formula_span, Span(*head.span("value")))
    block = Block("let", text, name, name_span, parsed=parsed, formula_span=formula_span, diagnostics=diagnostics)
    return block if head["parameters"] is None else _with_parameters(block, Span(*head.span("parameters")))


def _with_parameters(block: Block, listed: Span) -> Block:
    written = list(NAME.finditer(block.text, *listed))
    names = tuple(name_of(each[0]) for each in written)
    message = None
    if "".join(NAME.sub("x", block.text[listed.start : listed.end]).split()) != ",".join("x" * len(names)) or not names:
        message = "Parameters are names with commas between them, as in 'let settles(x, band) = ...'."
    elif len(set(names)) < len(names):
        message = "Two parameters have the same name. Rename one."
    elif keyword := next((each[0] for each in written if each[0] in KEYWORDS), None):
        message = f"{quoted(keyword)} is a keyword. Give this parameter another name."
    elif block.name in FORMS or block.name in KEYWORDS or is_operator_word(block.name or ""):
        message, listed = (
            f"{quoted(block.name or '')} is built in. Give this definition another name.",
            block.name_span or listed,
        )
    problems = (error("malformed-declaration", listed, message),) if message else ()
    spans = tuple(Span(*each.span()) for each in written)
    return replace(block, parameters=names, parameter_spans=spans, diagnostics=problems + block.diagnostics)


def _with_status(text: str) -> Block:
    rest, lines = status_lines(text)
    if lines and not rest:
        message = "This line belongs to no requirement. Put it below a sentence or its formula."
        return Block("other", text, diagnostics=(warning("misplaced", lines[0].span, message),))
    block = _requirement(rest)
    slips = tuple(misplaced_status(rest))
    if not (lines or slips):
        return block
    return replace(block, text=text, status_lines=lines, diagnostics=block.diagnostics + slips)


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
