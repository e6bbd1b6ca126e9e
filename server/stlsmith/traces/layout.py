"""How a delimited text file is laid out, worked out from its first lines with the standard library alone."""

from __future__ import annotations

import csv
import json
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path

from stlsmith.errors import InputError
from stlsmith.traces import cells
from stlsmith.traces.fields import Field, read_fields
from stlsmith.traces.sections import Row, is_time_unit, split_rows

_SAMPLE_LINES = 200
_SAMPLE_BYTES = 1 << 20
_SEPARATORS = "\t;|, "  # the comma also stands in numbers and the space in anything, so they come last


@dataclass(frozen=True)
class Layout:
    encoding: str
    separator: str
    fields: list[Field]
    width: int
    lines_before_data: int
    sample: list[Row]
    has_bare_returns: bool  # lines end in CR alone
    scale: tuple[float, float] | None  # an oscilloscope's start and increment for its sample index

    def sampled(self, field: Field) -> list[str]:
        """The field's different texts in the first rows."""
        return [text for text in self._columns[field.place] if text] if field.place < len(self._columns) else []

    @cached_property
    def _columns(self) -> list[dict[str, None]]:
        return [dict.fromkeys(column) for column in zip_longest(*(row.cells for row in self.sample), fillvalue="")]

    @cached_property
    def has_decimal_commas(self) -> bool:
        """Whether some number can only be read with a decimal comma."""
        commas = (text for row in self.sample for text in row.cells if "," in text)
        return any(re.match(cells.COMMA_NUMBER, text) and not re.match(cells.GROUPED_BY_COMMA, text) for text in commas)

    @property
    def starts_with_dates(self) -> bool:
        return any(re.match(cells.DATE_OR_TIME, text) for text in self.sampled(self.fields[0])[:1])


def read_layout(path: Path, name: str, time: str | None = None) -> Layout:
    with path.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
    encoding = json.detect_encoding(head)  # UTF-8, -16 or -32, with or without a byte-order mark
    text = head.decode(encoding, "replace")
    if "\0" in text[:4096]:
        raise InputError(f"{name} is not a text file. Export it as CSV, TSV or Parquet.")
    lines = [match[0] for match in islice(re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text), _SAMPLE_LINES + 1)]
    if len(head) == _SAMPLE_BYTES:
        lines.pop()
        if len(lines) < 2:
            raise InputError(f"{name} has lines too long for a log: the first two take over 1 MB.")
    readings = ((each, _rows(lines, each)) for each in _SEPARATORS if any(each in line for line in lines))
    separator, rows = next((each for each in readings if _is_table(each[1], each[0])), None) or (",", _rows(lines, ","))
    if len(rows) < 2:
        raise InputError(f"{name} has no rows of data." if rows else f"{name} is empty.")

    header, unit_rows, data = split_rows(rows, time, name)
    unit_rows, data = ([row for row in part if not row.cells[0].startswith("# ")] for part in (unit_rows, data))
    headings = [re.sub(r"^(#|% |//)\s*", "", header.cell(0)), *header.cells[1:]]
    unit_row = max(unit_rows, key=lambda row: sum(map(is_time_unit, row.cells)), default=Row(0, []))
    fields, scale = read_fields(headings, unit_row.cells), None
    if [heading.lower() for heading in headings[-2:]] == ["start", "increment"] and unit_rows:
        start, increment = (cells.to_number(unit_row.cell(field.place).replace(",", ".")) for field in fields[-2:])
        if start is None or increment is None or not increment > 0:
            raise InputError(f"{name}, row {unit_row.line}: 'Start' and 'Increment' need numbers below them.")
        fields, scale = [fields[0]._replace(unit="s"), *fields[1:-2]], (start, increment)
    if not fields or not data:
        raise InputError(f"{name} has no rows of data.")
    bare_returns = lines[0].endswith("\r") and not lines[1].startswith("\r")
    last_heading = unit_rows[-1] if unit_rows else header
    return Layout(encoding, separator, fields, fields[-1].place + 1, last_heading.line, data, bare_returns, scale)


def _rows(lines: list[str], separator: str) -> list[Row]:
    if separator == " ":
        return [Row(number, line.removeprefix("# ").split()) for number, line in enumerate(lines, 1) if line.strip()]
    reader, rows = csv.reader(lines, delimiter=separator, skipinitialspace=True), []
    try:
        for raw in reader:
            texts = [text.strip() for text in raw]
            while texts and not texts[-1]:
                texts.pop()
            if texts:
                rows.append(Row(reader.line_num, texts))
    except csv.Error:
        return rows
    return rows


def _is_table(rows: list[Row], separator: str) -> bool:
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
