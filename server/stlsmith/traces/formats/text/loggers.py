"""The text files of LabVIEW and of Campbell loggers, which say on their first line how they are laid out."""

from __future__ import annotations

from stlsmith.errors import InputError
from stlsmith.traces.formats.text.sections import Sections, TextRow
from stlsmith.traces.tables import cells

_TOA5_HEADER_LINES = 4  # the logger, names, units, and the statistic that each column holds


def logger_sections(rows: list[TextRow], name: str) -> Sections | None:
    """None for any other file."""
    if rows[0].cell(0) == "TOA5" and len(rows) > 2:
        return _toa5(rows)
    if rows[0].cell(0) == "LabVIEW Measurement":
        return _labview(rows, name)
    return None


def _toa5(rows: list[TextRow]) -> Sections | None:
    first = rows[0].line
    units = next((row.cells for row in rows if row.line == first + 2), [])
    last_line = first + _TOA5_HEADER_LINES - 1
    if any(cells.is_value(row.cell(0)) for row in rows if row.line <= last_line):
        return None  # someone has deleted a line of the header
    data = [row for row in rows if row.line > last_line]
    return Sections(rows[1].cells, ["" if unit in ("TS", "RN") else unit for unit in units], last_line, data)


def _labview(rows: list[TextRow], name: str) -> Sections | None:
    start = next((index for index, row in enumerate(rows) if row.cell(0) == "X_Value"), None)
    if start is None:
        return None
    header, data = rows[start], rows[start + 1 :]
    settings = {row.cell(0): row.cells[1:] for row in rows[:start]}
    is_timed = settings.get("X_Dimension", ["Time"])[:1] == ["Time"]
    units = [*settings.get("X_Unit_Label", []), ""][:1] + settings.get("Y_Unit_Label", [])
    units[0] = units[0] or ("s" if is_timed else "")
    starts, steps = (_numbers(settings.get(setting, [])) for setting in ("X0", "Delta_X"))
    lacks_times = not any(row.cell(0) for row in data)
    if len(steps) > 1 or len(starts) > 1 and (lacks_times or header.cells.count("X_Value") > 1):
        raise InputError(
            f"{name} has channels that differ in X0 or Delta_X, so a row is not one moment. "
            "Write each to a file of its own, and merge them with + on the trace line."
        )
    # Each channel may repeat the column of times.
    headings = ["" if place and heading == "X_Value" else heading for place, heading in enumerate(header.cells)]
    if not lacks_times or not data:
        return Sections(headings, units, header.line, data)
    if not steps or not min(steps) > 0:
        raise InputError(f"{name} has neither times under X_Value nor a Delta_X above 0. Write it with an X column.")
    return Sections(headings, units, header.line, data, (min(starts, default=0.0), min(steps)), lacks_index=True)


def _numbers(texts: list[str]) -> set[float]:
    return {number for text in texts if (number := cells.to_number(text.replace(",", "."))) is not None}
