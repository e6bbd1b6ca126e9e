"""The data rows of a text file, in blocks that can be parsed independently."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stlsmith.charsets import decode
from stlsmith.traces.formats.text.first_lines import Layout
from stlsmith.traces.tables import cells

BLOCK_BYTES = 1 << 22
_MOST_SHORT_ROWS = 1000  # that are looked at
_QUOTED = re.compile(rb'"[^"]*"')


def read_blocks(path: Path, layout: Layout) -> Iterator[bytes]:
    """Whole rows, as UTF-8. Polars would map the file, and one that is rewritten meanwhile would kill the process."""
    is_wide = layout.encoding.startswith(("utf-16", "utf-32"))
    carrier = layout.encoding if is_wide else "latin-1"  # which changes no byte, for a file that only needs line ends

    def as_bytes(text: str | bytes) -> bytes:
        return text if isinstance(text, bytes) else text.encode("utf-8" if is_wide else carrier)

    with (
        path.open(encoding=carrier, errors="replace") if is_wide or layout.has_bare_returns else path.open("rb") as file
    ):
        for _ in range(layout.lines_before_data):
            file.readline()
        while block := as_bytes(file.read(BLOCK_BYTES)) + as_bytes(file.readline()):
            if ends_in_quotes(block):
                rest = [as_bytes(file.readline())]
                while rest[-1] and not ends_in_quotes(rest[-1]):
                    rest.append(as_bytes(file.readline()))
                block += b"".join(rest)
            if not is_wide and not block.isascii():  # the first letter that shows the encoding may come this late
                block = decode(block).text.encode()
            if b"#" in block:
                block = re.sub(rb"(?m)^# [^\r\n]*", b"", block)
            if layout.separator == " ":
                block = re.sub(rb"(?m)^ | (?=\r?$)", b"", re.sub(rb"[ \t]+", b" ", block))
            yield block


def ends_in_quotes(text: bytes) -> bool:
    return b'"' in text and text.count(b'"') % 2 == 1


def is_cut_off(block: bytes, layout: Layout) -> bool:
    """Whether the last row has no line end and too few cells, so that it may stop in the middle of a number."""
    end = block.rfind(b"\n")
    last = block[end + 1 :]
    if not last.strip() or ends_in_quotes(last):
        return False
    written = _QUOTED.sub(b"", last).count(layout.separator.encode()) + 1
    # A last column of comments may be left out of every row.
    usual = max(len(row.cells) for row in layout.sample)
    above = block[block.rfind(b"\n", 0, max(end, 0)) + 1 : max(end, 0)]
    full = _QUOTED.sub(b"", above).count(layout.separator.encode()) + 1 if above.strip() else layout.width
    return written < min(max(usual, full), layout.width)


def broken_row(block: bytes, layout: Layout) -> int | None:
    """A short row, counted from 1, between whole ones. Where such rows are common, the writer omits empty cells."""
    data = np.frombuffer(_QUOTED.sub(b"q", block), np.uint8)
    ends = np.append(np.flatnonzero(data == ord("\n")), len(data))
    widths = np.diff(np.flatnonzero(data == ord(layout.separator)).searchsorted(ends), prepend=0) + 1
    is_whole = widths >= layout.usual_width
    is_between = np.logical_or.accumulate(is_whole) & np.logical_or.accumulate(is_whole[::-1])[::-1]
    short = np.flatnonzero(~is_whole & is_between)
    filled = [row for row in short[:_MOST_SHORT_ROWS] if data[ends[row - 1] : ends[row]].tobytes().strip()]
    return int(filled[0]) + 1 if 0 < len(filled) <= max(1, min(len(ends), _MOST_SHORT_ROWS) // 10) else None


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
