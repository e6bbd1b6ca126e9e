"""Time columns that are not plain numbers: dates, times of day and numbers written as text."""

from __future__ import annotations

import polars as pl
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.traces import cells
from stlsmith.traces.origin import Cells, Origin
from stlsmith.traces.series import as_series, not_a_number, read_numbers

_TIME_OF_DAY = r"^(\d{1,6}):([0-5]\d):([0-5]\d)(?:[.,](\d+))?$"
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y")  # 01/02/2024 could be January or February
_CLOCK_FORMATS = (" %H:%M:%S%.f", " %H:%M", "")


def read_times(raw: Cells, dates: list[Cells], origin: Origin, column: str) -> tuple[NDArray, str | None]:
    """The timestamps, and "ns" if they were dates or times of day. `dates` is a separate date column, if any."""
    series = as_series(raw)
    if series.has_nulls():
        raise InputError(f"{origin.cell(series.is_null().arg_max() or 0, column)}: the time is missing.")
    if series.dtype.is_numeric():
        is_too_wide = series.dtype.is_decimal() or series.dtype in (pl.Int128, pl.UInt128)  # for numpy
        return (series.cast(pl.Float64) if is_too_wide else series).to_numpy(), None
    if series.dtype == pl.Duration:
        return series.dt.total_nanoseconds().to_numpy(), "ns"
    if series.dtype in (pl.Date, pl.Datetime):
        return series.dt.epoch("ns").to_numpy(), "ns"
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Object):
        raise InputError(f"{origin.name}, column '{column}' holds {series.dtype} values, which are no times.")
    texts = series.dt.to_string("%H:%M:%S%.f") if series.dtype == pl.Time else series.cast(pl.String)
    if not texts[:1].str.contains(cells.DATE_OR_TIME).all():
        return _numbers(texts, origin, column), None

    if not texts[:1].str.contains(_TIME_OF_DAY).all():
        stamps = _dates(texts)
    elif dates and (days := as_series(dates[0]).cast(pl.String)).drop_nulls().n_unique() > 1:
        texts = days.forward_fill() + " " + texts
        stamps = _dates(texts)
    else:
        hours, minutes, seconds, fraction = texts.str.extract_groups(_TIME_OF_DAY).struct.unnest()
        whole = (hours.cast(pl.Int64) * 60 + minutes.cast(pl.Int64)) * 60 + seconds.cast(pl.Int64)
        stamps = whole * 10**9 + fraction.fill_null("").str.pad_end(9, "0").str.head(9).cast(pl.Int64)
    if stamps.has_nulls():
        raise _not_a_time(texts, stamps, origin, column)
    return stamps.to_numpy(), "ns"


def _numbers(texts: pl.Series, origin: Origin, column: str) -> NDArray:
    whole = texts.cast(pl.Int64, strict=False)
    numbers = read_numbers(texts, origin) if whole.has_nulls() else whole
    if numbers.has_nulls():
        if cells.is_grouped(texts[numbers.is_null().arg_max() or 0]):
            raise InputError(not_a_number(texts, numbers, origin, column))
        raise _not_a_time(texts, numbers, origin, column)
    return numbers.to_numpy()


def _not_a_time(texts: pl.Series, stamps: pl.Series, origin: Origin, column: str) -> InputError:
    index = stamps.is_null().arg_max() or 0
    return InputError(
        f"{origin.cell(index, column)}: cannot read {str(texts[index])[:40]!r} as a time. Write all rows alike, "
        "as numbers, as 13:05:20.5, or as ISO 8601 date-times such as 2024-01-31T13:05:20.5."
    )


def _dates(texts: pl.Series) -> pl.Series:
    """Nanoseconds since 1970, null where a cell fits no format or differs from the first in having a time zone."""
    texts = (
        texts.str.replace(r"(\d)T", "${1} ").str.replace(r" ?(Z|UTC)$", "+00:00").str.replace(",", ".", literal=True)
    )
    zone = "%#z" if texts[:1].str.contains(r":\d\d(\.\d+)? ?[-+]\d").all() else ""
    stamps = pl.repeat(None, len(texts), dtype=pl.Int64, eager=True)
    if texts[:1].str.contains(r"^(\d{4}[-/]|\d\d?\.\d\d?\.\d{4})").all():
        for pattern in (date + clock + zone for date in _DATE_FORMATS for clock in _CLOCK_FORMATS if clock or not zone):
            if stamps.has_nulls():
                parsed = texts.str.to_datetime(pattern, time_unit="ns", strict=False).dt.epoch("ns")
                stamps = stamps.zip_with(stamps.is_not_null(), parsed)
    return stamps
