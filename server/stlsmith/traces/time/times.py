"""Time columns that are not one column of plain numbers, turned into timestamps."""

from __future__ import annotations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.logic.tree import SECONDS_PER_UNIT
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import DAYS, Field, time_unit_of
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.tables.series import as_series, not_a_number, read_numbers
from stlsmith.traces.time.packed import are_packed_dates
from stlsmith.traces.time.spelled import DAY, HOUR, SECOND, STATE_FORMAT, Spelled, Times, read_formatted, read_spelled
from stlsmith.traces.time.stamps import CALENDAR, SPREADSHEET_DAYS, Stamps, stamps_of_numbers
from stlsmith.traces.time.time_columns import CLOCK_CODES, DATE_CODES, DATE_NAMES, PARTS_OF_SECOND, TimeColumns

_SPREADSHEET_1970 = 25_569
_AMOUNT = r"^([-+]?[\d.,]+(?:[eE][-+]?\d+)?) ?([^\W\d]+)$"


def read_times(time: TimeColumns, raw: list[Cells], unit: str | None, origin: Origin) -> Stamps:
    """`raw` holds the cells of each of the time's parts. A stated `unit` is that of the main one."""
    fields, format = list(time.parts), time.format
    columns = [
        _filled(as_series(each), field, field.place != fields[-1].place, origin)
        for each, field in zip(raw, fields, strict=True)
    ]
    fields = [field._replace(unit=unit) if unit and field == time.main else field for field in fields]
    if format and DATE_CODES.search(format) and CLOCK_CODES.search(format):
        stop = len(fields) - (len(fields) > 1 and fields[-1].unit in PARTS_OF_SECOND and "f" not in format)
        joined = pl.select(pl.concat_str([_texts(each) for each in columns[:stop]], separator=" ")).to_series()
        name = " + ".join(field.name for field in fields[:stop])
        fields[:stop], columns[:stop] = [fields[0]._replace(name=name)], [joined]
    # A format of the date alone is for the first column, and one of the time of day for the column after a date.
    is_for_clock = format and not DATE_CODES.search(format) and len(fields) > 1
    formatted = int(bool(is_for_clock and (len(fields) > 2 or fields[1].unit not in PARTS_OF_SECOND)))
    parts: list[Times] = []
    for index, (series, field) in enumerate(zip(columns, fields, strict=True)):
        if format and index == formatted and not series.dtype.is_temporal():
            parts.append(read_formatted(Spelled(_texts(series), origin, field.name), format))
        elif index == 0 < len(fields) - 1 and field.name.lower() in DATE_NAMES:
            parts.append(_dates(series, field, origin))
        elif isinstance(read := _read(series, field, origin, index == 0 < len(fields) - 1, index > 0), Times):
            parts.append(read)
        elif len(fields) == 1:
            return read
        else:
            parts.append(_as_part(read, field, parts, origin))
    return _added(parts, fields, origin)


def _filled(series: pl.Series, field: Field, may_be_held: bool, origin: Origin) -> pl.Series:
    """Some loggers write the date only when it changes."""
    if may_be_held and series.dtype == pl.String and ":" not in (series[0] or ":"):
        series = series.forward_fill()
    is_missing = series.is_null() | series.is_nan() if series.dtype.is_float() else series.is_null()
    if is_missing.any():
        raise InputError(f"{origin.cell(is_missing.arg_max() or 0, field.name)}: the time is missing.")
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Object):
        raise InputError(f"{origin.name}, column '{field.name}' holds {series.dtype} values, which are no times.")
    return series


def _texts(series: pl.Series) -> pl.Series:
    if series.dtype.is_temporal():
        return series.dt.to_string()
    texts = series.cast(pl.String)
    return texts.str.strip_suffix(".0") if series.dtype.is_float() else texts


def _read(series: pl.Series, field: Field, origin: Origin, may_be_date: bool, has_date: bool) -> Times | Stamps:
    """`Stamps` for a column of amounts."""
    if series.dtype == pl.Duration:
        return Times(series.dt.total_nanoseconds())
    if series.dtype in (pl.Date, pl.Datetime):
        return Times(series.dt.epoch("ns"), is_dated=True)
    if series.dtype.is_numeric():
        is_too_wide = series.dtype.is_decimal() or series.dtype in (pl.Int128, pl.UInt128)  # for numpy
        numbers = (series.cast(pl.Float64) if is_too_wide else series).to_numpy()
    else:
        column = Spelled(_texts(series), origin, field.name)
        if column.texts[:1].str.contains(_AMOUNT).all() and column.texts.str.contains(_AMOUNT).all():
            return _amounts(column)
        if column.texts[:1].str.contains(cells.DATE_OR_TIME).all():
            return read_spelled(column, has_date)
        numbers = _numbers(column, column.texts)
    if may_be_date and not field.unit and 1e7 < numbers[0] < 1e8 and are_packed_dates(numbers):
        return read_spelled(Spelled(_texts(series), origin, field.name))
    return stamps_of_numbers(numbers, field, origin)


def _dates(series: pl.Series, field: Field, origin: Origin) -> Times:
    """A column that is called a date. While it stays the same, it need not be understood."""
    try:
        if isinstance(read := _read(series, field, origin, True, False), Times):
            return read
        if read.unit:
            return _as_part(read, field, [], origin)._replace(is_dated=True)
        if SPREADSHEET_DAYS.start < read.values.min() <= read.values.max() < SPREADSHEET_DAYS.stop:
            return Times(pl.Series((read.values.astype(np.int64) - _SPREADSHEET_1970) * DAY), is_dated=True)
        raise Spelled(_texts(series), origin, field.name).refusal(0, f"It is no date. {STATE_FORMAT}.")
    except InputError:
        if series.n_unique() > 1:
            raise
        return Times(pl.zeros(len(series), pl.Int64, eager=True))


def _numbers(column: Spelled, texts: pl.Series) -> NDArray:
    whole = texts.cast(pl.Int64, strict=False)
    numbers = read_numbers(texts, column.origin) if whole.has_nulls() else whole
    if numbers.has_nulls() and cells.is_grouped(texts[numbers.is_null().arg_max() or 0]):
        raise InputError(not_a_number(texts, numbers, column.origin, column.column))
    return column.whole(numbers).to_numpy()


def _amounts(column: Spelled) -> Stamps:
    """Numbers that each carry their unit, as MATLAB writes durations."""
    digits, words = column.texts.str.extract_groups(_AMOUNT).struct.unnest()
    known = {unit: float(seconds) for unit, seconds in SECONDS_PER_UNIT.items()} | {DAYS: 86_400.0}
    sizes = {word: known.get(time_unit_of(word)) for word in words.unique()}
    seconds = column.whole(words.replace_strict(sizes, return_dtype=pl.Float64))
    return Stamps(_numbers(column, digits) * seconds.to_numpy(), "s")


def _as_part(stamps: Stamps, field: Field, earlier: list[Times], origin: Origin) -> Times:
    """Numbers in a sum of columns: seconds at its start, and later only in a known unit."""
    unit = stamps.unit or (None if earlier else stamps.known_unit() or "s")
    if unit is None:
        raise InputError(
            f"{origin.name}, column '{field.name}' does not say what its numbers add to the time. State their unit, "
            f'as in `trace "…" time sec + rest [ns]` or --time-unit ns. {STATE_FORMAT}, if they are packed digits.'
        )
    size, values = int(SECONDS_PER_UNIT[unit] * SECOND), stamps.values
    limit = SECOND if earlier and unit in PARTS_OF_SECOND and not earlier[-1].is_dated else 2**62
    if (is_over := ~(np.abs(values) < limit / size)).any():
        raise InputError(
            f"{origin.cell(int(is_over.argmax()), field.name)}: {values[is_over][0]} {unit} cannot be a part of "
            'the time. Name the time column alone, with --time COLUMN or `trace "…" time COLUMN`.'
        )
    whole = values.astype(np.int64)
    return Times(pl.Series(whole * size + np.rint((values - whole) * size).astype(np.int64)))


def _added(parts: list[Times], fields: list[Field], origin: Origin) -> Stamps:
    first, *rest = parts
    if any(part.is_dated for part in rest):
        if len(parts) > 2 or first.is_dated:
            names = " + ".join(field.name for field in fields)
            raise InputError(f"{origin.name}: in '{names}', only the first column may hold a date.")
        first, rest = rest[0], [first]
    total = sum((part.nanoseconds.to_numpy() for part in rest), first.nanoseconds.to_numpy())
    period = max(part.period for part in parts)
    if first.is_dated and period and first.nanoseconds.n_unique() > 1:
        if (first.nanoseconds % DAY).n_unique() > 1:
            raise InputError(
                f"{origin.name}: '{fields[0].name}' and '{fields[1].name}' both hold a time of day. Name the one with "
                'the date, with --time COLUMN or `trace "…" time COLUMN`.'
            )
        if period == HOUR:
            raise InputError(f"{origin.name}, column '{fields[1].name}' has lost its hours. Export it as hh:mm:ss.000.")
    elif period:
        total = _unwrapped(total, period)
    return Stamps(total, "ns", first.open_date or CALENDAR if first.is_dated else period or None)


def _unwrapped(times: NDArray, period: int) -> NDArray:
    """A clock that starts again at midnight, or at the full hour, has run on if that makes a step like any other."""
    steps = np.diff(times)
    if not (steps < 0).any() or np.ptp(times) >= period + SECOND:
        return times
    longest = min(max(period // 12, 2 * int(steps.max())), period // 2 - 1)
    wraps = (steps < 0) & (steps + period <= longest)
    return times + period * np.append(0, np.cumsum(wraps))
