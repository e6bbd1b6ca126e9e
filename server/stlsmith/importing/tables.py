"""Rows of text into requirements and headings, for sheets, CSV files and Markdown tables alike."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from stlsmith.errors import InputError
from stlsmith.importing.column_choice import (
    ColumnChoice,
    Columns,
    MissingColumn,
    choose_columns,
    heading_score,
    is_id_like,
)
from stlsmith.importing.contents import OBLIGATION, Contents

HEADING_KIND = re.compile(r"heading|header|section|chapter|title|folder|überschrift", re.IGNORECASE)
ASIDE_KIND = re.compile(r"info(?:rmation(?:al)?|rmative)?|note|comment|rationale|figure", re.IGNORECASE)
MOST_COLUMNS = 256
_TITLE_ROWS = 50
_NUMBERING = re.compile(r"\d+((?:\.\d+)*)\.? ")


class Row(NamedTuple):
    place: str
    cells: list[str]  # each on one line
    merged: frozenset[int] = frozenset()  # the columns in which it shares the cell above


class Table(NamedTuple):
    where: str  # for messages
    header: list[str]
    rows: list[Row]
    columns: Columns
    above: list[Row]  # titles

    @property
    def obliges(self) -> bool:
        return any(OBLIGATION.search(row.cells[self.columns.text]) for row in self.rows)


def header_index(rows: Sequence[Row], choice: ColumnChoice) -> tuple[int, int]:
    """Its `heading_score`, and its index, which is -1 for a table that has no header."""
    scores = []
    is_in_body = False
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        score = heading_score(row.cells, choice)
        is_in_body |= _obliges(row) and any(map(is_id_like, row.cells))
        if score == 2 or not (is_in_body or _obliges(row)):
            scores.append((score, sum(map(bool, row.cells)), -at))
    score, width, at = max(scores, default=(0, 0, 0))
    is_header = score or width > 1 and not any(map(is_id_like, rows[-at].cells))
    return score, -at if is_header else -1


def table_of(rows: Sequence[Row], choice: ColumnChoice, where: str) -> Table:
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        raise InputError(f"{where} is empty.")
    width = max(max(at for at, cell in enumerate(row.cells) if cell) for row in rows) + 1
    if width > MOST_COLUMNS:
        raise InputError(f"{where} has more than {MOST_COLUMNS} columns. Export fewer.")
    rows = [row._replace(cells=(row.cells + [""] * width)[:width]) for row in rows]
    at = header_index(rows, choice)[1]
    header = rows[at].cells if at >= 0 else [""] * width
    body = [row for row in rows[at + 1 :] if row.cells != header and any(re.search(r"\w", cell) for cell in row.cells)]
    return Table(
        where, header, body, choose_columns(header, [row.cells for row in body], choice, where), rows[: max(at, 0)]
    )


def requirement_tables(
    parts: Sequence[tuple[str, list[Row]]], choice: ColumnChoice, contents: Contents
) -> tuple[dict[int, Table], MissingColumn | None]:
    """Those that are no cover, glossary or change log, by index; and why the fullest of the others is none."""
    tables, misses = {}, []
    for index, (where, rows) in enumerate(parts):
        try:
            tables[index] = table_of(rows, choice, where)
        except MissingColumn as miss:
            misses.append((len(rows), miss))
    numbered = [table for table in tables.values() if table.columns.id is not None]
    surest = [table for table in numbered if table.obliges] or [table for table in tables.values() if table.obliges]
    headers = [set(table.header) for table in surest or numbered or tables.values()]
    kept = {
        index: table
        for index, table in tables.items()
        if set(table.header) in headers or table.obliges and heading_score(table.header, choice)
    }
    for index, (where, _) in enumerate(parts):
        if index not in kept:
            contents.remark("Left out, as it seems to hold no requirements", where)
    return kept, max(misses, key=lambda miss: miss[0])[1] if misses else None


def add_table(table: Table, base: tuple[str, ...], contents: Contents, prefix: str = "") -> None:
    """`base` are the headings above it. `prefix` goes before each of its IDs."""
    for row in filter(_obliges, table.above):
        contents.remark("Left out, as it is above the header", row.place)
    inner: tuple[str, ...] = ()
    section = ""
    is_continuable = False
    for row in table.rows:
        id, text, heading, own_section, kind = ("" if at is None else row.cells[at] for at in table.columns)
        if own_section and own_section != section and re.search(r"[^\W\d]", own_section):
            section, inner = own_section, ()
        above = (*base, section) if section else base
        if is_continuable and table.columns.id in row.merged:
            last = contents.entries[-1]
            contents.entries[-1] = last._replace(text=f"{last.text} {text}".rstrip())
            continue
        is_continuable = False
        if not text and OBLIGATION.search(heading):
            text = heading
        if title := _title(row, table.columns, id, text, heading, kind):
            if title != section:
                numbering = _NUMBERING.match(title)
                inner = (*inner[: numbering[1].count(".") if numbering else 0], title)
                contents.add_heading((*above, *inner))
        elif not text:
            if id:
                contents.remark("Left out, as it has no sentence", row.place)
        elif ASIDE_KIND.fullmatch(kind):
            contents.remark("Left out, as its type is no requirement", row.place)
        else:
            contents.add(id and prefix + id, text, (*above, *inner), row.place)
            is_continuable = True


def _title(row: Row, columns: Columns, id: str, text: str, heading: str, kind: str) -> str:
    filled = [cell for cell in row.cells if cell]
    if HEADING_KIND.fullmatch(kind) or heading and not text:
        return heading or text or max(filled, key=len)
    if not text:
        return filled[0] if len(filled) == 1 and not (id and re.fullmatch(r"\S*\d\S*", id)) else ""
    is_label = not (OBLIGATION.search(text) or re.search(r"[.!<>=≤≥]$|[<>=≤≥]", text)) and text.count(" ") < 6
    has_ids = columns.id is not None
    return text if is_label and not id and len(filled) == 1 and (has_ids or len(row.cells) > 1) else ""


def _obliges(row: Row) -> bool:
    return any(OBLIGATION.search(cell) and cell.count(" ") > 1 for cell in row.cells)
