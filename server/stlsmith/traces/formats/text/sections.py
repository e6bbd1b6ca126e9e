"""Which of a text file's first rows are titles, column names, units and data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, zip_longest
from typing import NamedTuple

from stlsmith.errors import InputError
from stlsmith.logic.units import unit as units
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import is_time_heading

_PLACEHOLDERS = ("-", "--", "---", "?", "na", "n/a", "#n/a", "null", "none")


class TextRow(NamedTuple):
    line: int  # from 1; the last line of a row that spans several
    cells: list[str]  # stripped, without the empty ones at the end

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


class Sections(NamedTuple):
    headings: list[str]
    units: list[str]
    last_line: int  # before the data
    data: list[TextRow]
    scale: tuple[float, float] | None = None  # the start and increment of a sample index
    lacks_index: bool = False


def columns_of(rows: list[TextRow], width: int) -> list[tuple[str, ...]]:
    """The first `width` of them, or as many as the longest row has."""
    return list(islice(zip_longest(*[row.cells for row in rows], fillvalue=""), width))


def find_sections(rows: list[TextRow], time: str | None, name: str) -> Sections:
    header, below, data = _split_rows(rows, time, name)
    below, data = ([row for row in part if not row.cells[0].startswith("# ")] for part in (below, data))
    headings = [re.sub(r"^(#|% |//)\s*", "", header.cell(0)), *header.cells[1:]]
    last_line = (below[-1] if below else header).line
    if not below:
        return Sections(headings, [], last_line, data)
    unit_row = below[0] if len(below) == 1 else max(below, key=lambda row: _likeness_to_units(row, header))
    if [heading.lower() for heading in headings[-2:]] != ["start", "increment"]:
        return Sections(headings, unit_row.cells, last_line, data)
    start, increment = (cells.to_number(unit_row.cell(len(headings) - back).replace(",", ".")) for back in (2, 1))
    if start is None or increment is None or not increment > 0:
        raise InputError(f"{name}, row {unit_row.line}: 'Start' and 'Increment' need numbers below them.")
    return Sections(headings[:-2], ["s", *unit_row.cells[1:]], last_line, data, (start, increment))


def _likeness_to_units(row: TextRow, header: TextRow) -> tuple[bool, int]:
    """`Min` under a signal is a statistic, so a unit of time counts only under a time."""
    times = [place for place, heading in enumerate(header.cells) if is_time_heading(heading)] or [0]
    others = (text.strip("[]()") for text in row.cells if text and not _is_time_unit(text))
    return any(_is_time_unit(row.cell(place)) for place in times), sum(map(units.is_unit, others))


def _split_rows(rows: list[TextRow], time: str | None, name: str) -> tuple[TextRow, list[TextRow], list[TextRow]]:
    """The row of headings, the rows of units below it, and the data. Anything above the headings is a title."""
    tail = rows[len(rows) // 2 :]
    width = Counter(len(row.cells) for row in reversed(tail)).most_common(1)[0][0]
    # The first column that holds values tells data rows from headings.
    valued = [place for place, texts in enumerate(columns_of(tail, width)) if _mostly_values(texts)]
    if not valued:
        start = next(index for index, row in enumerate(rows) if len(row.cells) >= width)
        return rows[start], [], rows[start + 1 :]

    def is_data(row: TextRow) -> bool:
        text = row.cell(valued[0])
        return cells.is_value(text) if text else any(map(cells.is_value, row.cells))

    def names_time(index: int) -> bool:
        texts = rows[index].cells
        if is_data(rows[index]) or not any(text == time or is_time_heading(text) for text in texts):
            return False
        # "Time,12:00:00" among the titles is no heading.
        return len(texts) >= width and not any(re.match(cells.DATE_OR_TIME, text) for text in texts)

    def lacks_values(row: TextRow) -> bool:
        """Data may start with such rows, which would otherwise pass for the names."""
        return len(row.cells) < width or any(row.cell(place).lower() in _PLACEHOLDERS for place in valued)

    def above_data(index: int) -> bool:
        return not is_data(rows[index]) and is_data(rows[index + 1])

    keys = [row.cell(valued[0]) for row in rows[1:]]
    searched = 1 if cells.are_decimals(keys) else len(rows) - 1  # usually all else is data
    candidates = [index for index in range(searched) if names_time(index)]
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
            _refuse_data_above(rows[:start], tail, valued, name)
            return rows[start - 1], [rows[start]], rows[start + 1 :]
    _refuse_data_above(rows[: start + 1], tail, valued, name)
    stop = start + 1
    while stop < min(len(rows), start + 4) and not is_data(rows[stop]) and _describes(rows[stop], rows[start], valued):
        stop += 1
    return rows[start], rows[start + 1 : stop], rows[stop:]


def _refuse_data_above(rows: list[TextRow], data: list[TextRow], valued: list[int], name: str) -> None:
    """A capture that began before the logger was reset has rows above the names, which are the last of `rows`."""
    *titles, header = rows
    if not titles:
        return
    shapes = {_shape(row, valued) for row in data if all(cells.is_value(row.cell(place)) for place in valued)}
    above, is_in_other_table = TextRow(0, []), False
    for row in titles:
        if _shape(row, valued) not in shapes or len(row.cells) > len(header.cells):
            above, is_in_other_table = row, False
            continue
        is_in_other_table = is_in_other_table or (
            len(above.cells) == len(row.cells) > 1
            and not any(cells.is_value(text) or is_time_heading(text) or text in header.cells for text in above.cells)
        )
        if not is_in_other_table:
            raise InputError(
                f"{name}, row {row.line} holds data, but the columns are named only in row {header.line}. "
                "Delete the rows above the names, or save them as a log of their own."
            )


def _shape(row: TextRow, valued: list[int]) -> tuple[tuple[bool, bool], ...]:
    texts = (row.cell(place) for place in valued)
    return tuple((cells.is_value(text), bool(re.match(cells.DATE_OR_TIME, text))) for text in texts)


def _mostly_values(texts: Iterable[str]) -> bool:
    filled = list(filter(None, texts))
    return bool(filled) and (cells.are_decimals(filled) or sum(map(cells.is_value, filled)) * 2 >= len(filled))


def _is_same_log(earlier: TextRow, header: TextRow) -> bool:
    """Whether a row above the names is no title, but heads rows that a restarted logger left behind."""
    shared = set(earlier.cells) & set(header.cells) - {""}
    return len(shared) > 1 and any(map(is_time_heading, shared))


def _describes(row: TextRow, header: TextRow, valued: list[int]) -> bool:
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
    if texts and all(text == "1" or text.lower() in _PLACEHOLDERS for text in texts.values()):
        return False
    # A word over a column of modes is a mode, unless the rest of the row shows otherwise.
    return all(place in valued or text[0] in "[(" for place, text in texts.items()) or any(
        is_time_heading(header.cell(place)) or units.is_unit(text.strip("[]()"))
        for place, text in texts.items()
        if place in valued and text != "1"
    )


def _is_unit_row(row: TextRow) -> bool:
    if row.cells[0].lower() == "sequence" or len(row.cells[0]) > 1 and _is_time_unit(row.cells[0]):
        return True
    filled = [text.strip("[]()") for text in row.cells if text not in ("", "-")]
    return all(units.is_unit(text) for text in filled)


def _is_time_unit(text: str) -> bool:
    return units.time_unit(text.strip("[]()")) is not None
