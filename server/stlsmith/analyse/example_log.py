"""A generated trace, as the monitor reads it and as a CSV file of test vectors."""

from __future__ import annotations

import csv
import io
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

from stlsmith import traces
from stlsmith.analyse.ticks import TICKS_PER_SECOND
from stlsmith.logic.declarations import Signal
from stlsmith.logic.printer import number_text
from stlsmith.traces.trace import Trace

Cell: TypeAlias = float | bool | str

_STARTS_A_SPREADSHEET_FORMULA = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class ExampleLog:
    ticks: list[int]
    columns: dict[str, list[Cell]]
    signals: dict[str, Signal]  # those that are declared

    @property
    def seconds(self) -> list[float]:
        return [tick / TICKS_PER_SECOND for tick in self.ticks]

    def as_trace(self) -> Trace:
        return traces.load(self.columns | {"time": self.seconds}, time_unit="s").in_units(self.signals)

    def as_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        units = {name: signal.unit for name, signal in self.signals.items() if signal.unit}
        headings = [f"{name} [{units[name]}]" if name in units else name for name in self.columns]
        writer.writerow(["time [s]", *map(_cell_text, headings)])
        for tick, *cells in zip(self.ticks, *self.columns.values(), strict=True):
            writer.writerow([f"{(Decimal(tick) / TICKS_PER_SECOND).normalize():f}", *map(_cell_text, cells)])
        return text.getvalue()


def _cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        # A leading space keeps it text in a spreadsheet, and the log reader trims it again.
        return " " + cell if cell.startswith(_STARTS_A_SPREADSHEET_FORMULA) else cell
    return str(cell).lower() if isinstance(cell, bool) else number_text(cell)
