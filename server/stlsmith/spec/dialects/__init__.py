"""RTAMT's and Breach's `.stl` files, read into the same blocks as a `.req` file."""

from __future__ import annotations

import re

from stlsmith.logic.diagnostic import error
from stlsmith.logic.tree import Span
from stlsmith.spec.dialects import breach, rtamt
from stlsmith.spec.layout import plain_lines
from stlsmith.spec.model import Block, Dialect, Placed

MAX_FOREIGN_SIZE = 500_000  # these files are parsed whole after every edit
_COMMENT = re.compile(r"#.*|//.*|/\*[\s\S]*?(?:\*/|\Z)")
_BREACH_STATEMENT = re.compile(r":=|^[^\S\n]*+(?:param|(?:(?:in|out)put[^\S\n]++)?signal)[^\S\n]++\w", re.MULTILINE)


def foreign_blocks(text: str) -> tuple[Dialect, list[Placed]]:
    text = plain_lines(text)
    text = " " + text[1:] if text.startswith("\ufeff") else text
    code = _COMMENT.sub("", text)
    is_breach = _BREACH_STATEMENT.search(code) or text.lstrip().startswith("#") and not code.strip()
    dialect: Dialect = "breach" if is_breach else "rtamt"
    if len(text) > MAX_FOREIGN_SIZE:
        problem = error("too-large", Span(0, 1), f"The file is larger than {MAX_FOREIGN_SIZE // 1000} kB. Split it.")
        return dialect, [Placed(Block("other", text[:1], diagnostics=(problem,)), 0, 1)]
    return dialect, breach.blocks(text) if is_breach else rtamt.blocks(text)
