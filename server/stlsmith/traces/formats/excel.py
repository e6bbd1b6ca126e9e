"""Excel workbooks. A sheet is read as the text file that it would be exported to, with its titles and units."""

from __future__ import annotations

import csv
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import openpyxl

from stlsmith.errors import InputError
from stlsmith.traces.formats.merged import TablesLog
from stlsmith.traces.formats.text.first_lines import SAMPLE_LINES, read_layout
from stlsmith.traces.formats.text.text_log import TextLog
from stlsmith.traces.tables.cells import is_value
from stlsmith.traces.tables.fields import Field
from stlsmith.traces.tables.origin import Cells, Origin

_MOST_UNPACKED_BYTES = 1 << 31


class Workbook(TablesLog):
    @cached_property
    def tables(self) -> list[tuple[str, _Sheet]]:
        """The visible sheets that have a time column; failing that, the one that holds a table."""
        timed: list[tuple[str, _Sheet]] = []
        untimed: list[tuple[str, _Sheet]] = []
        failures = []
        with _opened(self) as book:
            visible = [own for own in book.worksheets if own.sheet_state == "visible"]
            for own in visible:
                try:
                    sheet = _Sheet(self, own, f"{self.name}, sheet '{own.title}'" if len(visible) > 1 else self.name)
                    (timed if sheet.time_columns().main else untimed).append((own.title, sheet))
                except InputError as failure:
                    failures.append(failure)
        tables = timed or [each for each in untimed if each[1].holds_values] or untimed
        if not tables:
            raise failures[0] if failures else InputError(f"{self.name} has no visible sheet.")
        if not timed and len(tables) > 1:
            titles = ", ".join(repr(title) for title, _ in tables)
            raise InputError(f"{self.name} has tables on the sheets {titles}, and none has a time column. Name one.")
        if len(tables) == 1:
            tables[0][1].name = self.name
        return tables


class _Sheet(TextLog):
    def __init__(self, book: Workbook, sheet: Any, name: str) -> None:
        super().__init__(book.path, book.options)
        self.name, self._book, self._title = name, book, sheet.title
        with _exported(sheet, SAMPLE_LINES + 1, 0) as text:
            self.layout = read_layout(text, name, self.options.time)

    @property
    def holds_values(self) -> bool:
        return any(all(map(is_value, texts)) for field in self.fields if (texts := self.layout.sampled(field)))

    def cells(self, wanted: list[Field], time: Field | None) -> tuple[dict[int, Cells], Origin]:
        with _opened(self._book) as book, _exported(book[self._title], None, self.layout.width) as text:
            return self.cells_in(text, wanted, time)


@contextmanager
def _opened(book: Workbook) -> Iterator[Any]:
    try:
        with book.path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of styles that it drops
            parts = zipfile.ZipFile(file).infolist()
            if not any(part.filename.startswith("xl/workbook") and part.filename.endswith(".xml") for part in parts):
                raise InputError(f"{book.name} is a zip archive, but no .xlsx workbook. Unpack it, or save it as one.")
            if sum(part.file_size for part in parts) > _MOST_UNPACKED_BYTES:
                raise InputError(f"{book.name} unpacks to more than 2 GB. Export it as CSV.")
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as opened:
                yield opened
    except (InputError, OSError, MemoryError):
        raise
    except Exception:  # a damaged workbook fails in the zip reader, the XML parser or openpyxl
        raise InputError(f"{book.name} is not a whole Excel workbook. It may be cut off or damaged.") from None


@contextmanager
def _exported(sheet: Any, rows: int | None, width: int) -> Iterator[Path]:
    sheet.reset_dimensions()  # some programs state too few
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "sheet")).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t", lineterminator="\n")
            for row in sheet.iter_rows(max_row=rows, values_only=True):
                writer.writerow([*map(_text, row), *[""] * max(width - len(row), 1)])
        yield path


def _text(value: object) -> object:
    if isinstance(value, str):
        return " ".join(value.split())
    return f"{value.total_seconds()} s" if isinstance(value, timedelta) else value
