"""How a delimited text file is laid out, worked out from its first lines with the standard library alone."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median_high

from stlsmith.charsets import decode
from stlsmith.errors import InputError
from stlsmith.traces.formats.text.loggers import logger_sections
from stlsmith.traces.formats.text.sections import TextRow, columns_of, find_sections
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import Field, read_fields

SAMPLE_LINES = 200
_SAMPLE_BYTES = 1 << 20
_NOT_ASCII = bytes(range(128, 256))
_SEPARATORS = "\t;|, "  # the comma also stands in numbers and the space in anything, so they come last


@dataclass(frozen=True)
class Layout:
    encoding: str
    separator: str
    fields: list[Field]
    width: int
    lines_before_data: int
    sample: list[TextRow]
    has_bare_returns: bool  # lines end in CR alone
    scale: tuple[float, float] | None  # the start and increment of a sample index
    lacks_index: bool  # the first column is empty, and stands for the row's number

    def sampled(self, field: Field) -> list[str]:
        """The field's different texts in the first rows."""
        return list(filter(None, dict.fromkeys(self._columns[field.place]))) if field.place < len(self._columns) else []

    @cached_property
    def _columns(self) -> list[tuple[str, ...]]:
        return columns_of(self.sample, self.width)

    @cached_property
    def usual_width(self) -> int:
        """Less than `width` where a last column, of comments perhaps, is mostly left out."""
        return min(median_high(len(row.cells) for row in self.sample), self.width)

    @cached_property
    def has_decimal_commas(self) -> bool:
        """Whether some number can only be read with a decimal comma."""
        commas = (text for row in self.sample if "," in "".join(row.cells) for text in row.cells if "," in text)
        return any(re.match(cells.COMMA_NUMBER, text) and not re.match(cells.GROUPED_BY_COMMA, text) for text in commas)


def read_layout(path: Path, name: str, time: str | None = None) -> Layout:
    with path.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
    text, encoding = decode(head.rstrip(_NOT_ASCII) if len(head) == _SAMPLE_BYTES else head)  # not half a letter
    text = text.removeprefix("\ufeff")
    if "\0" in text[:4096]:
        raise InputError(f"{name} is not a text file. Export it as CSV, TSV or Parquet.")
    lines = list(islice(io.StringIO(text, newline=""), SAMPLE_LINES + 1))
    if len(head) == _SAMPLE_BYTES:
        lines.pop()
        if len(lines) < 2:
            raise InputError(f"{name} has lines too long for a log: the first two take over 1 MB.")
    sampled = "".join(lines)
    readings = ((each, _rows(lines, each)) for each in _SEPARATORS if each in sampled)
    separator, rows = next((each for each in readings if _is_table(each[1], each[0])), None) or (",", _rows(lines, ","))
    if len(rows) < 2:
        raise InputError(f"{name} has no rows of data." if rows else f"{name} is empty.")

    headings, units, last_line, data, scale, lacks_index = logger_sections(rows, name) or find_sections(
        rows, time, name
    )
    fields = read_fields(headings, units)
    if not fields or not data:
        raise InputError(f"{name} has no rows of data.")
    bare_returns = lines[0].endswith("\r") and not lines[1].startswith("\r")
    return Layout(encoding, separator, fields, fields[-1].place + 1, last_line, data, bare_returns, scale, lacks_index)


def _rows(lines: list[str], separator: str) -> list[TextRow]:
    if separator == " ":
        return [
            TextRow(number, line.removeprefix("# ").split()) for number, line in enumerate(lines, 1) if line.strip()
        ]
    reader, rows = csv.reader(lines, delimiter=separator, skipinitialspace=True), []
    try:
        for raw in reader:
            texts = list(map(str.strip, raw))
            while texts and not texts[-1]:
                texts.pop()
            if texts:
                rows.append(TextRow(reader.line_num, texts))
    except csv.Error:
        return rows
    return rows


def _is_table(rows: list[TextRow], separator: str) -> bool:
    """Whether this separator splits the data, and a heading above it too."""
    split = [row for row in rows if len(row.cells) > 1]
    tail = rows[len(rows) // 2 :]
    if not split or separator == " " and not all(cells.is_value(text) for row in tail for text in row.cells):
        return False
    if all(_is_one_value(row.cells[0]) for row in tail if len(row.cells) == 1):
        # Rows that hold only a time count as split. A single column of decimal commas has no split heading.
        return separator != "," or any(not cells.is_value(row.cells[0]) for row in split) or len(split) == len(rows)
    return sum(len(row.cells) > 1 for row in tail) * 2 > len(tail)


def _is_one_value(text: str) -> bool:
    """Rather than a whole row, left unsplit by the wrong separator."""
    return cells.is_value(text) and bool(re.fullmatch(r"[^\t;|,]*(,\d+([eE][-+]?\d+)?)?", text))
