"""CSV, with commas, semicolons, tabs or bars."""

import csv
import io
from contextlib import suppress
from itertools import islice

from stlsmith.errors import InputError
from stlsmith.importing.column_choice import ColumnChoice
from stlsmith.importing.contents import MOST_ROWS, Contents, text_of, too_many_rows
from stlsmith.importing.rich_text import cell_text
from stlsmith.importing.tables import Row, add_table, header_index, table_of


def read(content: bytes, name: str, choice: ColumnChoice) -> Contents:
    text = text_of(content, name)
    delimiter = max(",;\t|", key=lambda each: _fit(text[:100_000], each, choice))
    rows: list[Row] = []
    line = 1
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(cells):
                rows.append(Row(f"line {line}", list(map(cell_text, cells))))
            if len(rows) > MOST_ROWS:
                raise too_many_rows(name)
            line = reader.line_num + 1
    except csv.Error as failure:
        advice = 'Put the whole cell in quotes, and double each " inside it.'
        raise InputError(f"{name}, line {line}: a cell cannot be read ({failure}). {advice}") from None
    table = table_of(rows, choice, name)
    has_header = any(table.header)
    width = len(rows[header_index(rows, choice)[1]].cells) if has_header else min(len(row.cells) for row in rows)
    if long := next((row for row in table.rows if any(row.cells[width:])), None):
        raise InputError(
            f"{name}, {long.place} has more cells than {'the header' if has_header else 'other lines'}, so its "
            f"sentence may be cut short. Put a cell that holds {delimiter!r} in quotes."
        )
    contents = Contents(name)
    add_table(table, (), contents)
    return contents


def _fit(sample: str, delimiter: str, choice: ColumnChoice) -> tuple[int, int]:
    """Sentences are full of commas, which misleads `csv.Sniffer`; the header is the better witness."""
    rows = []
    with suppress(csv.Error):
        for cells in islice(csv.reader(io.StringIO(sample, newline=None), delimiter=delimiter), 200):
            rows.append(Row("", [cell.strip() for cell in cells]))
    score, at = header_index(rows, choice)
    width = len(rows[max(at, 0)].cells) if rows else 0
    is_split = width > 1
    return score, sum(len(row.cells) == width for row in rows) if is_split or score else 0
