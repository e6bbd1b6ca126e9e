"""The log formats that can be read. A new one is a module with a `Log` in it, and a line in `FORMATS`."""

from __future__ import annotations

import importlib
import re
import stat
from pathlib import Path
from typing import NamedTuple

from stlsmith.errors import InputError, MissingExtraError
from stlsmith.traces.formats.log import USUAL, Log, ReadOptions
from stlsmith.traces.log_files import display_name, reading


class LogFormat(NamedTuple):
    title: str  # as in "This is a …"
    reader: str  # `module:Class` in this package, imported only when such a file is met
    suffixes: tuple[str, ...] = ()
    start: bytes | None = None  # a pattern for the first bytes, which outranks any suffix
    extra: str | None = None  # that installs its library
    in_folder: tuple[str, ...] = ()  # any of these files makes a folder one such log; `{name}` is its own


TEXT = LogFormat("a log", "text.text_log:TextLog")
FORMATS = (
    LogFormat("a Parquet file", "parquet:ParquetLog", (".parquet",), rb"PAR1\x15"),
    LogFormat("a .trace file", "trace_file:TraceFile", (".trace",)),
    LogFormat("a PX4 ULog file", "ulog.ulog_file:ULogFile", (".ulg",), rb"ULog\x01\x12\x35", "logs"),
    LogFormat(
        "a ROS bag",
        "ros.bag:Bag",
        (".bag", ".db3", ".mcap"),
        rb"#ROSBAG V|\x89MCAP|SQLite format 3\0",
        "logs",
        in_folder=("metadata.yaml", "{name}_0.db3", "{name}_0.mcap"),
    ),
    LogFormat("a Modelica result", "matlab.modelica:ModelicaResult", (), rb".{20}Aclass\0", "logs"),
    LogFormat("a MATLAB file", "matlab.version_73:Version73File", (), rb"MATLAB 7\.3 MAT-file", "logs"),
    LogFormat("a MATLAB file", "matlab.version_5:Version5File", (".mat",), rb"MATLAB 5\.0 MAT-file", "logs"),
    LogFormat("an MDF file", "mdf.mdf_file:MdfFile", (".mf4", ".mdf"), rb"MDF {5}[ \0]*\d|UnFinMF ", "logs"),
    LogFormat("a BLF file", "can.blf:Blf", (".blf",), rb"LOGG.\0\0\0", "logs"),
    LogFormat("an ASC log", "can.text_logs:Asc", (), rb"(\xef\xbb\xbf)?(.*\n)?base +(hex|dec)( +timestamps| *\r?\n)"),
    LogFormat("a candump log", "can.text_logs:Candump", (), rb"(\xef\xbb\xbf)?\s*\(\d+\.\d+\) +\S+ +\w+(#| +\[)"),
    LogFormat("an Excel workbook", "excel:Workbook", (".xlsx", ".xlsm"), rb"PK\x03\x04", "logs"),
)
_OTHER_KINDS = {
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY|7z\xbc\xaf|Rar!\x1a": "a compressed file. Unpack it first",
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx, without a password",
    rb"\x89HDF": "an HDF5 file. Export it as CSV or Parquet",
    rb"TDSm": "a TDMS file. Export it as CSV or Parquet",
    rb"\xa3\x95\x80": "an ArduPilot DataFlash log. Export it as CSV or Parquet",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file with `git lfs pull`",
    rb"(?i)\s*<(!doctype html|html)": "a web page. Download the file itself",
}
_FIRST_BYTES = 512


def open_log(path: Path, options: ReadOptions = USUAL) -> Log:
    format = format_of(path)
    module, _, reader = format.reader.partition(":")
    try:
        imported = importlib.import_module(f"{__name__}.{module}")
    except ModuleNotFoundError as failure:
        if format.extra is None:
            raise
        message = f"{display_name(path)} is {format.title}, which needs the package {failure.name}."
        raise MissingExtraError(message, format.extra) from None
    with reading(path):
        return getattr(imported, reader)(path, options)


def format_of(path: Path) -> LogFormat:
    with reading(path):
        if not stat.S_ISREG(path.stat().st_mode):
            if found := _folder_format(path):
                return found
            raise InputError(
                f"{display_name(path)} is not a file. To use a folder's logs, write a pattern such as logs/*.csv."
            )
        with path.open("rb") as file:
            first = file.read(_FIRST_BYTES)
    if found := next((each for each in FORMATS if each.start and re.match(each.start, first, re.DOTALL)), None):
        return found
    found = next((each for each in FORMATS if path.suffix.lower() in each.suffixes), TEXT)
    if kind := next((kind for start, kind in _OTHER_KINDS.items() if re.match(start, first)), None):
        raise InputError(f"{display_name(path)} is not {found.title}, but {kind}.")
    if found.start and not first:
        raise InputError(f"{display_name(path)} is empty.")
    if found.start and b"\0" not in first and first.isascii():
        raise InputError(f"{display_name(path)} is not {found.title}, but text. If it is a table, rename it to .csv.")
    return found


def is_log_folder(path: Path) -> bool:
    return _folder_format(path) is not None


def _folder_format(path: Path) -> LogFormat | None:
    return next(
        (each for each in FORMATS for name in each.in_folder if (path / name.format(name=path.name)).is_file()), None
    )
