"""How a delimited text file is laid out, worked out from its first lines with the standard library alone."""

from __future__ import annotations

import csv
import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from stlsmith.errors import InputError
from stlsmith.logic import units
from stlsmith.traces import cells
from stlsmith.traces.fields import Field, is_time_heading, read_fields

_SAMPLE_LINES = 200
_SAMPLE_BYTES = 1 << 20
_SEPARATORS = "\t;|, "  # the comma also stands in numbers and the space in anything, so they come last


class Row(NamedTuple):
    line: int  # from 1; the last line of a row that spans several
    cells: list[str]  # stripped, without the empty ones at the end

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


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

    header, unit_rows, data = _split_rows(rows, time, name)
    unit_rows, data = ([row for row in part if not row.cells[0].startswith("# ")] for part in (unit_rows, data))
    headings = [re.sub(r"^(#|% |//)\s*", "", header.cell(0)), *header.cells[1:]]
    unit_row = max(unit_rows, key=lambda row: sum(map(_is_common_unit, row.cells)), default=Row(0, []))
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
    if all(cells.is_value(row.cells[0]) for row in tail if len(row.cells) == 1):
        # Rows that hold only a time count as split. A single column of decimal commas has no split heading.
        return separator != "," or any(not cells.is_value(row.cells[0]) for row in split) or len(split) == len(rows)
    return sum(len(row.cells) > 1 for row in tail) * 2 > len(tail)


def _split_rows(rows: list[Row], time: str | None, name: str) -> tuple[Row, list[Row], list[Row]]:
    """The row of headings, the rows of units below it, and the data. Anything above the headings is a title."""
    tail = rows[len(rows) // 2 :]
    width = Counter(len(row.cells) for row in reversed(tail)).most_common(1)[0][0]
    # The first column that holds values tells data rows from headings.
    anchor = next((place for place in range(width) if _mostly_values([row.cell(place) for row in tail])), None)
    if anchor is None:
        start = next(index for index, row in enumerate(rows) if len(row.cells) >= width)
        return rows[start], [], rows[start + 1 :]

    def is_data(row: Row) -> bool:
        text = row.cell(anchor)
        return cells.is_value(text) if text else any(map(cells.is_value, row.cells))

    def names_time(index: int) -> bool:
        texts = rows[index].cells
        if is_data(rows[index]) or not any(text == time or is_time_heading(text) for text in texts):
            return False
        # "Time,12:00:00" among the titles is no heading.
        return len(texts) >= width and not any(re.match(cells.DATE_OR_TIME, text) for text in texts)

    def above_data(index: int) -> bool:
        return not is_data(rows[index]) and is_data(rows[index + 1])

    candidates = [index for index in range(len(rows) - 1) if names_time(index)]
    if candidates:
        start = min(index for index in candidates if rows[index].cells == rows[candidates[-1]].cells)
    else:
        above = [index for index in range(len(rows) - 1) if above_data(index)]
        if not above or is_data(rows[0]) and len(rows[0].cells) >= width:
            raise InputError(f"{name} has no row of column names. Add one above the data, such as `time,speed`.")
        start = next((index for index in above if len(rows[index].cells) > 1), above[0])
        if start and len(rows[start - 1].cells) >= max(width, 2) and _is_unit_row(rows[start]):
            return rows[start - 1], [rows[start]], rows[start + 1 :]
    stop = start + 1
    while stop < min(len(rows), start + 4) and not is_data(rows[stop]) and _may_describe(rows[stop], rows[start]):
        stop += 1
    return rows[start], rows[start + 1 : stop], rows[stop:]


def _mostly_values(texts: list[str]) -> bool:
    filled = [text for text in texts if text]
    return bool(filled) and sum(map(cells.is_value, filled)) * 2 >= len(filled)


def _may_describe(row: Row, header: Row) -> bool:
    """Whether a row under the headings holds units or the like, and is not data with a bad cell."""
    texts = [text for place, text in enumerate(row.cells) if header.cell(place).lower() not in ("start", "increment")]
    return not any(cells.is_value(text) and text != "1" for text in texts)


def _is_unit_row(row: Row) -> bool:
    if row.cells[0].lower() == "sequence" or len(row.cells[0]) > 1 and _is_common_unit(row.cells[0]):
        return True
    filled = [text.strip("[]()") for text in row.cells if text not in ("", "-")]
    return all(units.is_unit(text) for text in filled)


def _is_common_unit(text: str) -> bool:
    return units.time_unit(text.strip("[]()")) is not None
