"""A text file as a log. Its signals are listed from its first lines, without numpy or Polars."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats import TEXT, format_of
from stlsmith.traces.formats.tabular.table_log import TableLog
from stlsmith.traces.formats.text.first_lines import Layout, read_layout
from stlsmith.traces.log_files import reading
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import Field

if TYPE_CHECKING:
    from stlsmith.traces.tables.origin import Cells, Origin


class TextLog(TableLog):
    @cached_property
    def layout(self) -> Layout:
        return read_layout(self.path, self.name, self.options.time)

    @property
    def fields(self) -> list[Field]:
        return self.layout.fields

    def first_cells(self, place: int, rows: int) -> list[str]:
        return [row.cell(place) for row in self.layout.sample[:rows]]

    def signal(self, field: Field) -> Signal:
        return _from_sample(field, self.layout.sampled(field))

    def cells(self, wanted: list[Field], time: Field | None) -> tuple[dict[int, Cells], Origin]:
        return self.cells_in(self.path, wanted, time)

    def cells_in(self, text: Path, wanted: list[Field], time: Field | None) -> tuple[dict[int, Cells], Origin]:
        from stlsmith.traces.formats.text.delimited import read_cells

        # Without a time, only all the columns together tell a blank line from a row of held values.
        return read_cells(text, self.name, self.layout, wanted if time else self.fields, time)


def _from_sample(field: Field, texts: list[str]) -> Signal:
    seen = [text for text in texts if text.lower() != "nan"]
    others = seen if "".join(seen).strip("0123456789+-.") else []  # quick for the usual column of plain numbers
    if any(re.match(cells.DATE_OR_TIME, text) for text in others[:1]):
        return Signal(field.name, None, field.unit)  # `10ms` may be a mode
    words = [text for text in others if text.lower() in cells.TRUTH_WORDS or not cells.is_value(text)]
    if not words:
        is_binary = all(cells.to_number(text) in (0, 1) for text in seen)
        return Signal(field.name, None if is_binary and not field.unit else "real", field.unit)
    if {text.lower() for text in seen} <= {"true", "false"}:
        return Signal(field.name, "bool")
    # OFF may be a truth value or a mode, and text among numbers a gear or a fault.
    is_open = len(words) < len(seen) or all(word.lower() in cells.TRUTH_WORDS for word in words)
    return Signal(field.name, None if is_open else "enum", field.unit, tuple(words))


def lacks_line_end(path: Path) -> bool:
    """Whether a text log's last cell may have been cut short."""
    with reading(path):
        if format_of(path) is not TEXT:
            return False
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 4, 0))
            return file.read().rstrip(b"\0")[-1:] not in b'\r\n"'
