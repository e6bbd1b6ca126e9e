"""The log formats that can be read. A new one is a module with a `Log` in it, and a line in `FORMATS`."""

from __future__ import annotations

import importlib
import re
import stat
from pathlib import Path
from typing import NamedTuple

from stlsmith.errors import InputError
from stlsmith.traces.formats.log import USUAL, Log, ReadOptions
from stlsmith.traces.log_files import display_name, reading


class LogFormat(NamedTuple):
    title: str
    reader: str  # `module:Class` in this package, imported only when such a file is met
    suffixes: tuple[str, ...] = ()
    start: bytes | None = None  # a pattern for the first bytes, which outranks any suffix


TEXT = LogFormat("CSV", "text.text_log:TextLog")
FORMATS = (
    LogFormat("Parquet", "parquet:ParquetLog", (".parquet",), rb"PAR1\x15"),
    LogFormat(".trace", "trace_file:TraceFile", (".trace",)),
)
_FIRST_BYTES = 512


def open_log(path: Path, options: ReadOptions = USUAL) -> Log:
    module, _, reader = format_of(path).reader.partition(":")
    return getattr(importlib.import_module(f"{__name__}.{module}"), reader)(path, options)


def format_of(path: Path) -> LogFormat:
    with reading(path):
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(
                f"{display_name(path)} is not a file. To use a folder's logs, write a pattern such as logs/*.csv."
            )
        with path.open("rb") as file:
            first = file.read(_FIRST_BYTES)
    by_content = (each for each in FORMATS if each.start and re.match(each.start, first, re.DOTALL))
    return next(by_content, None) or next((each for each in FORMATS if path.suffix.lower() in each.suffixes), TEXT)
