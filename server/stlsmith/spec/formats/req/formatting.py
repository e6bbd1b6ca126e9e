"""One layout for .req files. Only white space and the spelling of formulas change."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

from lark import Token

from stlsmith.errors import InputError
from stlsmith.logic.printer import number_text, to_text
from stlsmith.logic.syntax.tree_builder import number_of
from stlsmith.logic.tree import NO_SPAN
from stlsmith.spec.formats.req.blocks import parse_block
from stlsmith.spec.formats.req.layout import DECLARATION, FORMULA_START, plain_lines, split
from stlsmith.spec.model import Block, TraceLine


def format_spec(text: str, known: Iterable[Block] = ()) -> str:
    """Line ends follow the file's first, and a byte-order mark stays. `known` blocks are not parsed again."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    plain = plain_lines(text).removeprefix(mark)
    parsed = {block.text: block for block in known}
    blocks: list[Block] = []
    parts: list[str] = []
    done = 0
    for source, start, _ in split(plain):
        blocks.append(parsed.get(source) or parse_block(source))
        parts += (plain[done:start], _formatted(blocks[-1]))
        done = start + len(source)
    lines = "\n".join(line.rstrip() for line in "".join([*parts, plain[done:]]).split("\n"))
    laid_out = re.sub(r"\n{3,}", "\n\n", lines).strip("\n")
    parsed.update((block.text, block) for block in blocks)
    again = [parsed.get(source) or parse_block(source) for source, _, _ in split(mark + laid_out)]
    if again != blocks and list(map(_content, again)) != list(map(_content, blocks)):
        raise InputError("Formatting would change how this file is read, so it is left alone. Mend its errors first.")
    newline = re.search(r"\r\n?|\n", text)
    return mark + (laid_out + "\n" if laid_out else "").replace("\n", newline[0] if newline else "\n")


def _formatted(block: Block) -> str:
    if head := DECLARATION.match(block.text):
        rest = _formula(block, "  ") if block.parsed else block.text[head.end() :].lstrip(" \t")
        if head["file"]:
            return f"{head['file']} {block.text[head.end() - 1 :]}"
        if block.parameters is not None:
            listed = (
                ", ".join(part.strip() for part in head["parameters"].split(","))
                if "`" not in head["parameters"]
                else head["parameters"]
            )
            return f"let {head['value_name']}({listed}) = {rest}"
        opening = f"signal {head['signal_name']}:" if head["signal"] else f"{head['value']} {head['value_name']} ="
        return f"{opening} {rest}"
    keyword = FORMULA_START.search(block.text)
    if keyword is None or block.formula_span is None:
        return _indented(block.text)
    status = _indented(block.text[block.formula_span.end :].lstrip(" \t"))
    return f"{_indented(block.text[: keyword.start()])}  stl: {_formula(block, '    ')}{status}"


def _indented(text: str) -> str:
    first, *wrapped = text.split("\n")
    return "\n".join([first, *(line if line.lstrip()[:1] in ("#", "") else f"  {line.lstrip()}" for line in wrapped)])


def _formula(block: Block, indent: str) -> str:
    """A formula on one line is printed anew; one that wraps keeps its author's line breaks."""
    assert block.parsed is not None and block.formula_span is not None
    first, newline, wrapped = block.text[block.formula_span.start : block.formula_span.end].partition("\n")
    if newline:
        return f"{first}\n{textwrap.indent(textwrap.dedent(wrapped), indent) if _is_indented(wrapped) else wrapped}"
    if not block.parsed.ok or any(_loses_digits(token) for token in block.parsed.tokens if token.type == "NUMBER"):
        return first
    return "  ".join([to_text(block.parsed.tree), *(token for token in block.parsed.tokens if token.type == "COMMENT")])


def _loses_digits(number: Token) -> bool:
    try:
        return Decimal(number.replace("−", "-")) != Decimal(number_text(number_of(number)))
    except InvalidOperation:  # an exponent beyond all reason
        return True


def _is_indented(lines: str) -> bool:
    return all(line[:1] in (" ", "\t", "") for line in lines.split("\n")) and lines.splitlines() == lines.split("\n")


def _content(block: Block) -> object:
    value = block.value._replace(span=NO_SPAN) if isinstance(block.value, TraceLine) else block.value
    return (
        block.kind,
        block.name,
        block.parameters,
        block.english,
        [line[:2] for line in block.status_lines],
        value,
        block.parsed and block.parsed.ok and block.parsed.tree,
    )
