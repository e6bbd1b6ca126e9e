"""`stlsmith signals`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stlsmith.cli.arguments import DbcOption, JsonOption, TimeFormatOption, TimeOption, TimeUnitOption
from stlsmith.cli.output import inert, print_json, print_message
from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.traces.summary import Summary

_WIDEST_NAME = 60
_MOST_MODES_SHOWN = 6


def signals(
    log: Annotated[Path, typer.Argument(help="A log, or a ROS bag's folder.")],
    words: Annotated[list[str] | None, typer.Argument(help="List only the names that contain all of these.")] = None,
    declare: Annotated[bool, typer.Option("--declare", help="Print `signal` lines for a .req file.")] = False,
    as_json: JsonOption = False,
    time: TimeOption = None,
    time_unit: TimeUnitOption = None,
    time_format: TimeFormatOption = None,
    dbc: DbcOption = None,
) -> None:
    """List a log's signals, with their types, units and ranges."""
    from stlsmith.spec.formats.req.declaration_lines import signal_text
    from stlsmith.traces.sources import Source
    from stlsmith.traces.summary import summarise

    if declare and as_json:
        raise InputError("Use either --declare or --json.")
    found, cut_off = summarise(Source((log,), time, time_unit, time_format=time_format).decoded_by(dbc), words or ())
    if as_json:
        print_json({"signals": list(map(_json, found)), "cut_off": bool(cut_off)})
    elif found:
        print(inert("\n".join([signal_text(each.signal) for each in found] if declare else _table(found))))
    else:
        print_message(
            f"{log} has no signal" + (f" with {' and '.join(map(repr, words))} in its name." if words else "s.")
        )
    for name in cut_off:
        print_message(f"note: {name} was cut off or damaged, and is read as far as it goes.")


def _json(summary: "Summary") -> dict[str, object]:
    signal = summary.signal
    fields = {"name": signal.name, "type": signal.type, "unit": signal.unit, "samples": summary.samples}
    return fields | {"min": summary.least, "max": summary.most, "values": signal.values, "problem": summary.problem}


def _table(found: list["Summary"]) -> list[str]:
    rows = [("Signal", "Type", "Unit", "Samples", "Values")]
    rows += [(s.signal.name, s.signal.type or "", s.signal.unit or "", str(s.samples), _values(s)) for s in found]
    widths = [min(max(map(len, column)), _WIDEST_NAME) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]


def _values(summary: "Summary") -> str:
    if modes := summary.signal.values:
        return ", ".join(modes[:_MOST_MODES_SHOWN]) + ", …" * (len(modes) > _MOST_MODES_SHOWN)
    if summary.problem or summary.least is None:
        return summary.problem or ""
    return f"{summary.least:.6g}" + (f" to {summary.most:.6g}" if summary.most != summary.least else "")
