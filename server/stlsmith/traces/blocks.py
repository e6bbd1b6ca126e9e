"""The data rows of a text file, in blocks that can be parsed independently."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from stlsmith.traces import cells
from stlsmith.traces.layout import Layout

BLOCK_BYTES = 1 << 22


def read_blocks(path: Path, layout: Layout) -> Iterator[bytes]:
    """Whole rows, as UTF-8. Polars would map the file, and one that is rewritten meanwhile would kill the process."""
    is_plain = layout.encoding.startswith("utf-8") and not layout.has_bare_returns
    with path.open("rb") if is_plain else path.open(encoding=layout.encoding, errors="replace") as file:
        for _ in range(layout.lines_before_data):
            file.readline()
        while block := _as_bytes(file.read(BLOCK_BYTES)) + _as_bytes(file.readline()):
            if ends_in_quotes(block):
                rest = [_as_bytes(file.readline())]
                while rest[-1] and not ends_in_quotes(rest[-1]):
                    rest.append(_as_bytes(file.readline()))
                block += b"".join(rest)
            if b"#" in block:
                block = re.sub(rb"(?m)^# [^\r\n]*", b"", block)
            if layout.separator == " ":
                block = re.sub(rb"(?m)^ | (?=\r?$)", b"", re.sub(rb"[ \t]+", b" ", block))
            yield block


def ends_in_quotes(text: bytes) -> bool:
    return b'"' in text and text.count(b'"') % 2 == 1


def row_with_stray_quote(block: bytes, layout: Layout) -> int | None:
    """The row, counted from 1, whose quote is never closed, or is closed only after lines that look like rows."""
    row, is_quoted = 0, False
    for line in block.split(b"\n"):
        if is_quoted:
            texts = line.decode(errors="replace").split(layout.separator)
            if len(texts) >= max(layout.width, 2) and cells.is_value(texts[0].strip()):
                return row
        else:
            row += 1
        is_quoted ^= ends_in_quotes(line)
    return row if is_quoted else None


def _as_bytes(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text
