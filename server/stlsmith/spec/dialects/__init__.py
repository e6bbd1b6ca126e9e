"""RTAMT's and Breach's `.stl` files, read into the same blocks as a `.req` file."""

from __future__ import annotations

import re

from stlsmith.spec.dialects import breach, rtamt
from stlsmith.spec.layout import plain_lines
from stlsmith.spec.model import Dialect, Placed

_COMMENT = re.compile(r"#.*|//.*|/\*[\s\S]*?(?:\*/|\Z)")
_BREACH_STATEMENT = re.compile(r":=|^[^\S\n]*+(?:param|(?:(?:in|out)put[^\S\n]++)?signal)[^\S\n]++\w", re.MULTILINE)


def foreign_blocks(text: str) -> tuple[Dialect, list[Placed]]:
    text = plain_lines(text)
    text = " " + text[1:] if text.startswith("\ufeff") else text
    code = _COMMENT.sub("", text)
    if _BREACH_STATEMENT.search(code) or text.lstrip().startswith("#") and not code.strip():
        return "breach", breach.blocks(text)
    return "rtamt", rtamt.blocks(text)
