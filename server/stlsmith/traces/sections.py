"""Which of a text file's first rows are titles, column names, units and data."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from stlsmith.errors import InputError
from stlsmith.logic import units
from stlsmith.traces import cells
from stlsmith.traces.fields import is_time_heading

_PLACEHOLDERS = ("n/a", "#n/a", "null")


class Row(NamedTuple):
    line: int  # from 1; the last line of a row that spans several
    cells: list[str]  # stripped, without the empty ones at the end

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


def split_rows(rows: list[Row], time: str | None, name: str) -> tuple[Row, list[Row], list[Row]]:
    """The row of headings, the rows of units below it, and the data. Anything above the headings is a title."""
    tail = rows[len(rows) // 2 :]
    width = Counter(len(row.cells) for row in reversed(tail)).most_common(1)[0][0]
    # The first column that holds values tells data rows from headings.
    valued = [place for place in range(width) if _mostly_values([row.cell(place) for row in tail])]
    if not valued:
        start = next(index for index, row in enumerate(rows) if len(row.cells) >= width)
        return rows[start], [], rows[start + 1 :]

    def is_data(row: Row) -> bool:
        text = row.cell(valued[0])
        return cells.is_value(text) if text else any(map(cells.is_value, row.cells))

    def names_time(index: int) -> bool:
        texts = rows[index].cells
        if is_data(rows[index]) or not any(text == time or is_time_heading(text) for text in texts):
            return False
        # "Time,12:00:00" among the titles is no heading.
        return len(texts) >= width and not any(re.match(cells.DATE_OR_TIME, text) for text in texts)

    def lacks_values(row: Row) -> bool:
        """Data may start with such rows, which would otherwise pass for the names."""
        return len(row.cells) < width or any(row.cell(place).lower() in _PLACEHOLDERS for place in valued)

    def above_data(index: int) -> bool:
        return not is_data(rows[index]) and is_data(rows[index + 1])

    candidates = [index for index in range(len(rows) - 1) if names_time(index)]
    if candidates:
        start = min(index for index in candidates if rows[index].cells == rows[candidates[-1]].cells)
        if any(above_data(index) and _is_same_log(rows[index], rows[start]) for index in range(start)):
            raise InputError(
                f"{name}, row {rows[start].line}: the columns are named again, and differently. "
                "Split the file there into two logs."
            )
    else:
        above = [index for index in range(len(rows) - 1) if above_data(index)]
        if not above or is_data(rows[0]) and len(rows[0].cells) >= width:
            raise InputError(f"{name} has no row of column names. Add one above the data, such as `time,speed`.")
        start = next((index for index in above if len(rows[index].cells) > 1), above[0])
        start = next((index for index in range(start, -1, -1) if not lacks_values(rows[index])), start)
        if start and len(rows[start - 1].cells) >= max(width, 2) and _is_unit_row(rows[start]):
            return rows[start - 1], [rows[start]], rows[start + 1 :]
    stop = start + 1
    while stop < min(len(rows), start + 4) and not is_data(rows[stop]) and _describes(rows[stop], rows[start], valued):
        stop += 1
    return rows[start], rows[start + 1 : stop], rows[stop:]


def _mostly_values(texts: list[str]) -> bool:
    filled = [text for text in texts if text]
    return bool(filled) and sum(map(cells.is_value, filled)) * 2 >= len(filled)


def _is_same_log(earlier: Row, header: Row) -> bool:
    """Whether a row above the names is no title, but heads rows that a restarted logger left behind."""
    shared = set(earlier.cells) & set(header.cells) - {""}
    return len(shared) > 1 and any(map(is_time_heading, shared))


def _describes(row: Row, header: Row, valued: list[int]) -> bool:
    """Whether a row under the names holds units or the like, and is not data with a bad cell.

    `valued` is the places of the columns that hold numbers, times or truth words.
    """
    texts = {
        place: text
        for place, text in enumerate(row.cells)
        if text not in ("", "-") and header.cell(place).lower() not in ("start", "increment")
    }
    if any(
        cells.is_value(text) and (text != "1" or is_time_heading(header.cell(place))) for place, text in texts.items()
    ):
        return False
    # A word over a column of modes is a mode, unless the rest of the row shows otherwise.
    return all(place in valued or text[0] in "[(" for place, text in texts.items()) or any(
        is_time_heading(header.cell(place)) or units.is_unit(text.strip("[]()"))
        for place, text in texts.items()
        if place in valued and text != "1"
    )


def _is_unit_row(row: Row) -> bool:
    if row.cells[0].lower() == "sequence" or len(row.cells[0]) > 1 and is_time_unit(row.cells[0]):
        return True
    filled = [text.strip("[]()") for text in row.cells if text not in ("", "-")]
    return all(units.is_unit(text) for text in filled)


def is_time_unit(text: str) -> bool:
    return units.time_unit(text.strip("[]()")) is not None
