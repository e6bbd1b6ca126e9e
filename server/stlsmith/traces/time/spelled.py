"""One column of text to nanoseconds: date-times, times of day, durations, or a format that was stated."""

from __future__ import annotations

import re
from typing import NamedTuple

import polars as pl

from stlsmith.errors import InputError
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.origin import Origin
from stlsmith.traces.time import dates
from stlsmith.traces.time.dates import DAY
from stlsmith.traces.time.time_columns import CLOCK_CODES, DATE_CODES

SECOND, HOUR = 10**9, 3600 * 10**9
_MOMENT = r"""(?x)^
    (?: (?P<date>[^:]*?) [\sT_,-]+ )??
    (?P<minus>-)? (?P<first>[0-9]{1,6}) : (?P<second>[0-5][0-9]) (?: : (?P<third>[0-5][0-9]|60) )?
    (?: [.,] (?P<fraction>[0-9]+) | : (?P<millis>[0-9]{3}) )?
    \s* (?: (?P<half>[AaPp]) \.? [Mm] \.? )?
    \s* (?P<zone>Z|[A-Z]{3,4})?
    \s* (?: (?P<sign>[-+]) (?P<ahead>[0-9]{1,2}) :? (?P<ahead_minutes>[0-9]{2})? )? (?:\sUTC)?
    (?P<year>\s[0-9]{4})?
$"""
_DAYS_AND_CLOCK = r"^(?:(?P<days>-?[0-9]{1,5}) days?)?(?:(?:^|,? \+?)(?P<clock>\d\d?:\d\d:\d\d(?:[.,]\d+)?))?$"
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T])\d\d:\d\d:\d\d(?:\.\d+)?(Z|[-+]\d\d:?\d\d)?")
_PLAIN_CLOCK = r"^[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?$"
_DIGITS = {"Y": 4, "j": 3, "3f": 3, "6f": 6, "9f": 9} | dict.fromkeys("ymdHMS", 2)
STATE_FORMAT = 'State the format with --time-format FORMAT or `trace "…" format "FORMAT"`'


class Spelled(NamedTuple):
    """A column of texts, and where they came from."""

    texts: pl.Series
    origin: Origin
    column: str

    def refusal(self, index: int, reason: str) -> InputError:
        text = str(self.texts[index])[:40]
        return InputError(f"{self.origin.cell(index, self.column)}: cannot read {text!r} as a time. {reason}")

    def whole(self, times: pl.Series, reason: str = "") -> pl.Series:
        """The times, if every cell gave one."""
        if times.has_nulls():
            usual = "Write all rows alike, as numbers, as 13:05:20.5, or as ISO 8601 date-times such as "
            raise self.refusal(
                times.is_null().arg_max() or 0, reason or f"{usual}2024-01-31T13:05:20.5. {STATE_FORMAT}."
            )
        return times


class Times(NamedTuple):
    nanoseconds: pl.Series
    period: int = 0  # after which a clock without a date starts again
    is_dated: bool = False
    open_date: str = ""  # the first date, if it has several readings that all give the same steps


def read_spelled(column: Spelled, has_date: bool = False) -> Times:
    """`has_date` says that another column holds the date, so that 10:05 is hours and minutes."""
    texts, first = column.texts, column.texts[0]
    # The two commonest spellings have a quicker way than the pattern that fits all.
    if iso := _ISO.fullmatch(first):
        times = _parsed(texts, f"%Y-%m-%d{iso[1]}%H:%M:%S%.f{'%#z' if iso[2] else ''}")
        if not times.has_nulls():
            return Times(times, is_dated=True)
    if re.match(_PLAIN_CLOCK, first) and texts.str.contains(_PLAIN_CLOCK).all():
        times = texts.str.to_time("%H:%M:%S%.f", strict=False).cast(pl.Int64)
        if not times.has_nulls():
            return Times(times, DAY)
    if texts.str.contains(" day", literal=True).any():
        days, clock = texts.str.extract_groups(_DAYS_AND_CLOCK).struct.unnest()
        column.whole(days.fill_null(clock))
        within = _moments(column._replace(texts=clock.fill_null("0:00:00")), False).nanoseconds
        return Times(days.cast(pl.Int64).fill_null(0) * DAY + within)
    if re.match(cells.DATE, first) or re.fullmatch(r"\d{8}", first):
        texts = texts.zip_with(texts.str.contains(":", literal=True), texts + " 00:00:00")
    return _moments(column, has_date, texts)


def read_formatted(column: Spelled, format: str) -> Times:
    """By the codes of `strptime`. Seconds may always have a fraction, and what the format leaves out is fixed."""
    texts, pattern = column.texts, format.replace("%T", "%H:%M:%S").replace("%R", "%H:%M")
    if not DATE_CODES.search(pattern) and not CLOCK_CODES.search(pattern):
        raise InputError(f'The time format {format!r} has no codes. Write it like "%d/%m/%Y %H:%M:%S".')
    pattern = re.sub(r"%S(?:[.,]%f|%\.f|(?![.,:]?%\d?f))", "%S%.f", pattern)
    if "%f" in pattern:
        raise InputError(f"The time format {format!r} leaves open how long %f is. Write %3f, %6f or %9f for it.")
    if re.fullmatch(r"(%([YymdjHMS]|[369]f))+", packed := pattern.removesuffix("%.f")):
        # As numbers, packed times have lost their leading zeros.
        digits = sum(_DIGITS[code] for code in packed.split("%")[1:])
        texts = texts.str.extract(r"^(\d+)").str.zfill(digits) + texts.str.replace(r"^\d+(\.0+$)?", "")
    if "%.f" in pattern and "," not in pattern:
        texts = texts.str.replace(",", ".", literal=True)

    def lacks(codes: str) -> bool:
        return not re.search(f"%-?[{codes}]", pattern)

    fillers = {"%m": ("mbBhjFD", "1"), "%d": ("dejFD", "1"), "%H": ("HIkl", "0"), "%M": ("M", "0")}
    absent = {code: filler for code, (codes, filler) in fillers.items() if lacks(codes)}
    is_dated = bool(DATE_CODES.search(pattern))
    years = ("",) if not lacks("YyFD") else ("2024 ", "2023 ") if is_dated else ("1970 ",)
    found = {
        f"the year {year}".strip(): _parsed(
            year + "".join(f"{filler} " for filler in absent.values()) + texts,
            ("%Y " if year else "") + "".join(f"{code} " for code in absent) + pattern,
        )
        for year in years
    }
    times = _agreed(column, found, f"It does not fit the format {format!r}.")
    return times if is_dated else Times(times.nanoseconds, HOUR if "%H" in absent else DAY)


def _parsed(texts: pl.Series, pattern: str) -> pl.Series:
    try:
        return texts.str.to_datetime(pattern, time_unit="ns", strict=False).dt.epoch("ns")
    except pl.exceptions.PolarsError as failure:
        raise InputError(f"The time format cannot be used: {str(failure).splitlines()[0]}") from None


def _moments(column: Spelled, has_date: bool, texts: pl.Series | None = None) -> Times:
    parts = (column.texts if texts is None else texts).str.extract_groups(_MOMENT).struct.unnest()
    top = parts.row(0, named=True)
    column.whole(parts["first"])
    is_dated = bool(top["date"])
    is_short = parts["third"].is_null()
    has_fraction = parts["fraction"].is_not_null()
    in_minutes = is_short & (has_fraction.any() if is_short.all() else has_fraction)
    is_open = is_short & ~in_minutes & parts["half"].is_null()
    if is_open.any() and not is_dated and not has_date:
        reason = f'It could be hours and minutes, or minutes and seconds. {STATE_FORMAT}: "%H:%M" or "%M:%S".'
        raise column.refusal(is_open.arg_max() or 0, reason)

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    def sign(name: str) -> pl.Expr:
        return pl.when(pl.col(name) == "-").then(-1).otherwise(1)

    half, first = pl.col("half").str.to_lowercase(), number("first")
    hours = pl.when(half.is_null()).then(first).otherwise(first % 12 + 12 * (half == "p").cast(pl.Int64))
    minutes = hours * 60 + number("second")
    seconds = pl.when(in_minutes).then(minutes).otherwise(minutes * 60 + number("third"))
    fraction = pl.coalesce("fraction", "millis", pl.lit("")).str.pad_end(9, "0").str.head(9).cast(pl.Int64)
    ahead = sign("sign") * (number("ahead") * 60 + number("ahead_minutes")) * 60 * SECOND
    # A zone's name tells no offset, so all rows must share it.
    is_fixed = pl.col("sign").is_not_null() | pl.col("zone").is_in(["Z", "UTC", "GMT"])
    zone = pl.when(is_fixed).then(pl.lit("+")).otherwise(pl.col("zone").fill_null(""))
    is_sound = (
        (zone == zone.first())
        & ((pl.col("date").fill_null("") != "") == is_dated)
        & (half.is_null() == half.first().is_null())
        & (half.is_null() | (first <= 12))
        & (pl.col("millis").is_null() | ~is_short)
        & ((first <= 24) & ~in_minutes & pl.col("minus").is_null() if is_dated else pl.col("year").is_null())
    )
    within = column.whole(
        parts.select(pl.when(is_sound).then(sign("minus") * (seconds * SECOND + fraction) - ahead)).to_series()
    )
    if not is_dated:
        return Times(within, HOUR if in_minutes.all() else DAY)
    found = dates.readings(parts["date"] + parts["year"].fill_null(""))
    times = _agreed(column, {order: days + within for order, days in found.items()})
    return times._replace(open_date=times.open_date and top["date"])


def _agreed(column: Spelled, readings: dict[str, pl.Series], reason: str = "") -> Times:
    """Dates are clear if only one reading fits all rows, or all that fit give the same steps."""
    fitting = {order: times for order, times in readings.items() if not times.has_nulls()}
    if not fitting:
        nothing = pl.Series([None], dtype=pl.Int64)
        column.whole(max(readings.values(), key=lambda times: times.is_null().arg_max() or 0, default=nothing), reason)
    (order, times), *others = fitting.items()
    for other_order, other in others:
        if (differs := times - times[0] != other - other[0]).any():
            raise column.refusal(
                differs.arg_max() or 0,
                f"Its step from the first row depends on whether dates follow {_in_words(order)} or "
                f'{_in_words(other_order)}. {STATE_FORMAT}, such as "%d/%m/%Y %H:%M:%S" or "%m/%d/%Y %I:%M:%S %p".',
            )
    is_open = any(other[0] != times[0] for _, other in others)
    return Times(times, is_dated=True, open_date=column.texts[0] if is_open else "")


def _in_words(order: str) -> str:
    words = {"%d": "day", "%m": "month", "%b": "month", "%y": "year", "%Y": "year"}
    return re.sub(r"%\w", lambda code: words[code[0]], order).replace("day ", "day, ").replace("month ", "month, ")
