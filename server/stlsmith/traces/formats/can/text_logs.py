"""CAN logs with a frame on each line: candump's and Vector's ASC. A block of lines is parsed at once."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.traces.formats.can.frames import ID_BITS, Frames, Payloads, addresses_of, payloads_at
from stlsmith.traces.formats.can.traffic import CanLog

_BLOCK_BYTES, _HEAD_BYTES = 1 << 21, 1 << 12
_HEX = "[0-9A-Fa-f]"
_TIME = r"(?P<seconds>[0-9]{1,10})\.(?P<fraction>[0-9]+)"
_NANOSECONDS = pl.col("seconds").cast(pl.Int64) * 10**9 + (pl.col("fraction") + "00000000").str.head(9).cast(pl.Int64)

_CANDUMP_START = rf"^ *\({_TIME}\) +(?P<bus>[!-~]+) +(?P<id>{_HEX}{{1,8}})"
_CANDUMP_LOG = rf"{_CANDUMP_START}#(?:#{_HEX})?(?P<data>(?:{_HEX}{_HEX})*)(?:_{_HEX})?(?: [ RT]*)?$"
_CANDUMP_SCREEN = rf"{_CANDUMP_START} +\[[0-9]+\](?P<data>(?: +{_HEX}{_HEX})*)(?: *| +'.*)$"
_CANDUMP_OTHER = r"^\s*(#|$)|#[Rr]|remote request|ERRORFRAME|^\t|^DROPCOUNT"

_ASC_TIME = rf"^ *{_TIME} "
_ASC_CLASSIC = (
    rf"{_ASC_TIME} *(?P<bus>[0-9]{{1,4}}) +(?P<id>[!-~]+) +[RT][xX] +[dD] +(?P<length>{_HEX}+)(?P<data> .*)?$"
)
_ASC_FD = (
    rf"{_ASC_TIME} *CANFD +(?P<bus>[0-9]{{1,4}}) +[RT][xX] +(?P<id>{_HEX}+[xX]?) +(?:[A-Za-z_][!-~]* +)?[01] +[01] +"
    rf"{_HEX}+ +(?P<length>[0-9]{{1,2}})(?P<data> .*)?$"
)
_ASC_DATE = r"(?im)^(?:date|begin triggerblock) +\S+ +(\S+) +(\d+) +(\d+):(\d+):(\d+)(?:\.(\d+))? *([ap]m)? +(\d{4})"
_MONTHS = "jan feb mar|m.+r apr may|mai jun jul aug sep oct|okt nov dec|dez".split()


class _TextLog(CanLog):
    def _lines(self, keeps_unended: bool = True) -> Iterator[pl.Series]:
        with self.path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                block = (block + file.readline(_BLOCK_BYTES)).removeprefix(b"\xef\xbb\xbf")
                whole, _, unended = block.rpartition(b"\n")
                if unended.strip() and not unended.lower().startswith(b"end"):
                    self.noticed.is_cut_off = True
                    block = block.rstrip(b"\0") if keeps_unended else whole
                text = block.replace(b"\r", b"").replace(b"\t", b" ").decode("latin-1")
                yield pl.Series([text]).str.split("\n").explode()


class Candump(_TextLog):
    def frames(self) -> Iterator[Frames]:
        numbers: dict[str, int] = {}
        for lines in self._lines():
            found = _parsed(lines, _CANDUMP_LOG if lines.head(5).str.contains("#").any() else _CANDUMP_SCREEN)
            if not lines.filter(found["id"].is_null()).str.contains(_CANDUMP_OTHER).all():
                self.noticed.is_cut_off = True
            found = found.with_columns(number=pl.col("id").str.to_integer(base=16)).filter(pl.col("number") <= ID_BITS)
            for bus in found["bus"].unique().sort():
                self.noticed.buses[numbers.setdefault(bus, len(numbers))] = bus
            buses = found["bus"].replace_strict(numbers, return_dtype=pl.Int64).to_numpy()
            addresses = addresses_of(buses, found["number"].to_numpy(), found["id"].str.len_bytes().to_numpy() > 3)
            yield Frames(_times(found), addresses, partial(_hex_payloads, found["data"]))


class Asc(_TextLog):
    def frames(self) -> Iterator[Frames]:
        with self.path.open("rb") as file:
            head = file.read(_HEAD_BYTES).decode("latin-1")
        base = 10 if re.search(r"(?im)^base\s+dec", head) else 16
        is_relative, now = bool(re.search(r"(?im)^base.*timestamps\s+relative", head)), _start_of(head)
        for lines in self._lines(keeps_unended=base == 16):  # a decimal byte that was cut short looks whole
            if is_relative:  # each event counts from the one before it, frame or not
                steps = _parsed(lines, _ASC_TIME).select(_NANOSECONDS.fill_null(0)).to_series().to_numpy()
                times = now + np.cumsum(steps)
                now = int(times[-1])
            found = _asc_frames(lines, base)
            own = times[found["line"].to_numpy()] if is_relative else now + _times(found)
            yield Frames(own, self._addresses(found, base), partial(self._payloads, found["data", "length"], base))

    def _addresses(self, found: pl.DataFrame, base: int) -> NDArray:
        written = found["id"]
        ids = written.str.strip_chars_end("xX").str.to_integer(base=base, strict=False)
        if ids.has_nulls():  # messages are logged by name, and newer versions add the number
            written = found["data"].str.extract(r"ID = ([0-9]+[xX]?)")
            stated = written.str.strip_chars_end("xX").cast(pl.Int64, strict=False)
            ids, written = stated.fill_null(ids), written.fill_null(found["id"])
        if ids.has_nulls():
            raise InputError(
                f"{self.name} has names such as '{found['id'].filter(ids.is_null())[0]}' in place of identifiers. "
                "Export it again with numbers, or as BLF."
            )
        is_extended = written.str.contains("[xX]$").to_numpy()
        return addresses_of(found["bus"].cast(pl.Int64).to_numpy(), ids.to_numpy(), is_extended)

    def _payloads(self, found: pl.DataFrame, base: int, rows: NDArray, width: int) -> Payloads:
        byte = _HEX * 2 if base == 16 else "[0-9]{1,3}"
        data, stated = (
            found["data"][rows].fill_null("").str.extract(rf"^((?: +{byte}(?-u:\b))*)"),
            found["length"][rows],
        )
        if base == 16:
            payloads = _hex_payloads(data, np.arange(len(rows)), width)
        else:
            numbers = data.str.extract_all("[0-9]+")
            lengths = numbers.list.len().to_numpy().astype(np.int64)
            content = numbers.explode().drop_nulls().cast(pl.Int16).to_numpy().astype(np.uint8)
            payloads = payloads_at(content, np.cumsum(lengths) - lengths, lengths, width)
        return payloads._replace(lengths=np.minimum(payloads.lengths, stated.to_numpy()))


def _parsed(lines: pl.Series, pattern: str) -> pl.DataFrame:
    return lines.str.extract_groups(pattern).struct.unnest()


def _times(found: pl.DataFrame) -> NDArray:
    return found.select(_NANOSECONDS).to_series().to_numpy()


def _hex_payloads(texts: pl.Series, rows: NDArray, width: int) -> Payloads:
    digits = texts[rows].str.replace_all(" ", "", literal=True)
    lengths = digits.str.len_bytes().to_numpy().astype(np.int64) // 2
    content = np.frombuffer(bytes.fromhex(digits.str.join("").item()), np.uint8)
    return payloads_at(content, np.cumsum(lengths) - lengths, lengths, width)


def _asc_frames(lines: pl.Series, base: int) -> pl.DataFrame:
    classic_length = pl.col("length").str.to_integer(base=base, strict=False).fill_null(0).clip(0, 8)
    found = _parsed(lines, _ASC_CLASSIC).with_row_index("line").drop_nulls("id").with_columns(classic_length)
    if len(rows := lines.str.contains("CANFD", literal=True).arg_true()):
        flexible = _parsed(lines[rows], _ASC_FD).with_columns(pl.col("length").cast(pl.Int64), line=rows)
        found = pl.concat([found, flexible.filter(pl.col("length") > 0).select(found.columns)]).sort("line")
    return found


def _start_of(head: str) -> int:
    """In nanoseconds since 1970; 0 for a date in a language that is not known."""
    for name, day, hour, minute, second, fraction, half, year in reversed(re.findall(_ASC_DATE, head)[:2]):
        month = next((number for number, each in enumerate(_MONTHS, 1) if re.fullmatch(each, name.lower())), 0)
        hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
        try:
            start = datetime(int(year), month, int(day), hours, int(minute), int(second), tzinfo=UTC)
        except ValueError:
            continue
        if 1970 <= start.year < 2200:
            return int(start.timestamp()) * 10**9 + int(fraction[:3] or 0) * 10**6
    return 0
