"""Excel workbooks: every visible sheet that holds requirements."""

import io
import re
import warnings
import zipfile
from collections import Counter, defaultdict
from contextlib import closing
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from stlsmith.errors import InputError
from stlsmith.importing.column_choice import ColumnChoice
from stlsmith.importing.contents import MOST_ROWS, Contents, archive_of, one_line, too_many_rows
from stlsmith.importing.rich_text import cell_text, raised
from stlsmith.importing.tables import MOST_COLUMNS, Row, Table, add_table, requirement_tables

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_PADDED_NUMBER = re.compile(r'((?:"[^"]*"|\\.)*)(0+)(?:\.(0+))?')


def read(content: bytes, name: str, choice: ColumnChoice) -> Contents:
    contents = Contents(name)
    sheets = _sheets(content, contents)
    if not sheets:
        raise InputError(f"{name} is empty.")
    parts = [(f"sheet '{title}'" if len(sheets) > 1 else name, rows) for title, rows in sheets]
    tables, miss = requirement_tables(parts, choice, contents)
    if miss and not tables:
        raise miss
    uses = Counter(id for table in tables.values() for id in _plain_numbers(table))
    is_numbered_by_sheet = max(uses.values(), default=0) > 1
    for index, table in tables.items():
        title = sheets[index][0]
        prefix = f"{title}-" if is_numbered_by_sheet and _plain_numbers(table) else ""
        add_table(table, (title,) if len(tables) > 1 else (), contents, prefix)
    return contents


def _plain_numbers(table: Table) -> set[str]:
    at = table.columns.id
    return set() if at is None else {row.cells[at] for row in table.rows if re.fullmatch(r"[\d.]+", row.cells[at])}


def _sheets(content: bytes, contents: Contents) -> list[tuple[str, list[Row]]]:
    sheets = []
    try:
        archive = archive_of(content, contents.name, (".xml", ".rels"))
        with warnings.catch_warnings(action="ignore"):  # of styles that it drops
            options = {"read_only": True, "data_only": True, "keep_links": False, "rich_text": True}
            with closing(openpyxl.load_workbook(io.BytesIO(content), **options)) as book:
                for sheet in book.worksheets:
                    title = one_line(sheet.title)
                    label = f" of sheet '{title}'" if len(book.worksheets) > 1 else ""
                    if sheet.sheet_state != "visible":
                        contents.remark("Left out, as it is hidden", f"sheet '{title}'")
                    elif rows := _rows(sheet, archive, label, contents.name):
                        sheets.append((title, rows))
    except (InputError, MemoryError):
        raise
    except Exception:  # a damaged workbook fails in the zip reader, the XML parser or openpyxl
        message = f"{contents.name} is not a whole .xlsx workbook. It may be damaged, or protected by a password."
        raise InputError(message) from None
    return sheets


def _rows(sheet: Any, archive: zipfile.ZipFile, label: str, name: str) -> list[Row]:
    sheet.reset_dimensions()  # some programs state too few
    merged: defaultdict[int, set[int]] = defaultdict(set)
    # The streaming reader does not tell which cells are merged.
    for found in _MERGED.findall(archive.read(sheet._worksheet_path)):
        left, top, _, bottom = range_boundaries(found.decode())
        for number in range(top + 1, min(bottom, top + 100) + 1):
            merged[number].add(left - 1)
    rows = []
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if any(texts := [_text(cell) for cell in cells[: MOST_COLUMNS + 1]]):
            rows.append(Row(f"row {number}{label}", texts, frozenset(merged.get(number, ()))))
        if len(rows) > MOST_ROWS:
            raise too_many_rows(name)
    return rows


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, CellRichText):
        return cell_text(unescape("".join(_run_text(run, cell.font.strike) for run in value)))
    if isinstance(value, str):
        return "" if cell.font.strike else cell_text(unescape(value))
    if isinstance(value, int | float) and (shape := _PADDED_NUMBER.fullmatch(cell.number_format or "")):
        decimals = len(shape[3] or "")  # as Excel shows it, so that 1.10 is not 1.1, and 007 not 7
        width = len(shape[2]) + decimals + bool(decimals)
        return one_line(re.sub(r'["\\]', "", shape[1]) + f"{value:0{width}.{decimals}f}")
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _run_text(run: Any, is_cell_struck: bool) -> str:
    if isinstance(run, str):
        return "" if is_cell_struck else run
    return "" if run.font.strike else raised(run.text) if run.font.vertAlign == "superscript" else str(run.text)
