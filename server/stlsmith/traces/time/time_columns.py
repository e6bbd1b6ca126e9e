"""Which columns of a log tell the time, from their headings and first cells. Needs no numpy."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from datetime import timedelta
from itertools import islice, pairwise, takewhile
from typing import Any, NamedTuple, TypeAlias

from stlsmith.errors import InputError
from stlsmith.logic.units import unit as units
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import ROWS, Field, is_labelled, missing_column, time_rank, with_time_unit

SAMPLE_ROWS = 200
DATE_CODES, CLOCK_CODES = re.compile(r"%-?[YymdebBhjFD]"), re.compile(r"%-?[HIklMSTR]")
PARTS_OF_SECOND = ("ms", "us", "ns")

FirstCells: TypeAlias = Callable[[int, int], list[str]]  # a column's place and a count of rows, to their texts

_INDEX = Field(0, "index", "index")  # a first column without a heading, as pandas writes it
_ENDS_IN_TIME = re.compile(r"(?i)time(stamp)?(?![a-z])|^(ms|millis|secs?|seconds)$")  # sim_time, but not timeout
_SPEAKS_OF_TIME = re.compile(
    r"(?i)time|stamp|clock|epoch|elapsed|zeit|tiempo|tempo|tijd|czas|heure|hora|время|時間|時刻|时间|시간"
    r"|(?<![a-z])(temps|tout|tid|ora|utc|secs?|seconds?|millis|micros)(?![a-z])"
)
DATE_NAMES = ("date", "datum", "fecha")
_TIME_OF_DAY = re.compile(r"\d+:\d\d[\d:.,]*(\s*[AaPp]\.?[Mm]\.?)?(\s*(Z|[A-Z]{3,4}|[-+][\d:]+))?")
_FORMATS_IN_HEADINGS = {"hh:mm": "%H:%M", "h:mm": "%H:%M", "mm:ss": "%M:%S", "m:ss": "%M:%S"}
_MIDNIGHT = re.compile(r"[ T]0?0:00(:00(\.0+)?)?$")
_WHOLE_SECONDS = re.compile(r"(?i)(.*?)(?<![a-z])(?:secs?|seconds?)")
_SUBSECONDS = re.compile(r"(?i)(.*?)(?<![a-z])(?:[mun]s(?:ecs?)?|(?:milli|micro|nano)(?:s|secs?|seconds?|tm))")


class TimeColumns(NamedTuple):
    main: Field | None = None  # no signal, unlike the other parts
    parts: tuple[Field, ...] = ()  # they add up to the time: a date, the main column, fractions of a second
    format: str | None = None
    counts_rows: bool = False  # on purpose


def find_time(
    where: str, fields: list[Field], stated: str | None, first_cells: FirstCells, format: str | None = None
) -> TimeColumns:
    """`stated` is a column, several with `+` between them, or `ROWS`. Each part has the unit of its heading."""
    candidates = _with_index(fields)
    if stated == ROWS and not _called(stated, fields):
        return TimeColumns(format=format, counts_rows=True)
    if stated is None:
        parts = _recognised(candidates, first_cells)
    else:
        names = [stated] if _called(stated, candidates) else [name.strip() for name in stated.split("+")]
        if absent := [name for name in names if not _called(name, candidates)]:
            raise missing_column(where, absent[0], [field.name for field in fields])
        parts = [_called(name, candidates)[0] for name in names]
    if not parts:
        return TimeColumns(format=format)
    main = parts[-1]
    if not format and _all(re.compile(r"\d+:\d\d").fullmatch, first_cells(main.place, 1)):
        format = _FORMATS_IN_HEADINGS.get((main.unit or "").lower())
    if len(parts) == 1:
        has_no_date = format and CLOCK_CODES.search(format) and not DATE_CODES.search(format)
        if has_no_date or _all(_TIME_OF_DAY.fullmatch, first_cells(main.place, 1)):
            parts = [*_date_beside(main, fields, first_cells), main]
    if stated is None:
        parts += _fraction_beside(main, fields, first_cells)
    for part in parts:
        if sum(field.heading == part.heading for field in fields) > 1:
            raise InputError(f"{where} has several columns called '{part.heading}'. Give each its own name.")
    parts = [with_time_unit(part)._replace(is_text=bool(format)) for part in parts]
    return TimeColumns(next(part for part in parts if part.place == main.place), tuple(parts), format)


def clock_lookalikes(fields: list[Field], first_cells: FirstCells) -> tuple[str, ...]:
    """The columns that could well be a time other than the count of rows."""
    rows = SAMPLE_ROWS
    if is_labelled(fields):
        runs = first_cells(next(field.place for field in fields if field.name.lower() == "trace"), rows)
        rows = len(list(takewhile(lambda run: run == runs[0], runs)))
        others = [field for field in _with_index(fields) if field.name.lower() not in ("trace", "label")]
    else:
        others = _with_index(fields)
    return tuple(field.name for field in others if _looks_like_clock(field, field is others[0], first_cells, rows))


def texts_of(values: Any, rows: int) -> list[str]:
    """The first values of an array or a series, as a text file would show them."""
    first = values.head(rows) if hasattr(values, "head") else values
    is_column = isinstance(first, Iterable) and getattr(first, "ndim", 1) == 1
    return [_text(value) for value in islice(first, rows)] if is_column else []


def _text(value: Any) -> str:
    if type(value).__name__ == "timedelta64":
        return f"{value.astype('m8[ns]').astype(int)} ns"
    return "" if value is None else f"{value.total_seconds()} s" if isinstance(value, timedelta) else str(value).strip()


def _with_index(fields: list[Field]) -> list[Field]:
    return [_INDEX, *fields] if fields and fields[0].place > 0 and not _called("index", fields) else fields


def _called(name: str, fields: list[Field]) -> list[Field]:
    return [field for field in fields if name in (field.name, field.heading)]


def _recognised(fields: list[Field], first_cells: FirstCells) -> list[Field]:
    """The time column, or a date and its time of day."""
    found = sorted((field for field in fields if time_rank(field) is not None), key=lambda f: time_rank(f) or 0)
    found += (
        field
        for field in fields[: 2 if fields[:1] == [_INDEX] else 1]
        if _all(_is_date_or_time, first_cells(field.place, 1))
        or _ENDS_IN_TIME.search(field.name)
        or units.time_unit(field.unit or "")
    )
    if not found:
        return [field for field, following in pairwise(fields) if _are_seconds_and_rest(field, following)][:1]
    main = found[0]
    if _has_a_rival(main, fields, first_cells):
        return []
    if not _holds_days(main, first_cells):
        return [main]
    days = first_cells(main.place, SAMPLE_ROWS)
    clocks = [
        field
        for field in fields
        if _all(_TIME_OF_DAY.fullmatch, first_cells(field.place, 1))
        and (_SPEAKS_OF_TIME.search(field.name) or len(set(days)) < len(days))
    ]
    return [main, *_partner(main, clocks)]


def _has_a_rival(main: Field, fields: list[Field], first_cells: FirstCells) -> bool:
    """Whether `T` may be a temperature, or `pulse [ms]` a measurement, since another column reads like the clock."""
    if main.heading != "T" and (time_rank(main) is not None or not main.unit or _SPEAKS_OF_TIME.search(main.name)):
        return False
    named = (field for field in fields if field.place != main.place and _SPEAKS_OF_TIME.search(field.name))
    return any(_looks_like_clock(field, False, first_cells, SAMPLE_ROWS) for field in named)


def _date_beside(clock: Field, fields: list[Field], first_cells: FirstCells) -> list[Field]:
    others = [field for field in fields if field.place != clock.place]
    dates = [field for field in others if _holds_days(field, first_cells)]
    named = [field for field in others if field.name.lower() in DATE_NAMES and any(first_cells(field.place, 1))]
    return named[:1] or _partner(clock, dates)


def _partner(field: Field, candidates: list[Field]) -> list[Field]:
    """The only candidate, or else the one that stands next to the field."""
    return (
        candidates if len(candidates) == 1 else [each for each in candidates if abs(each.place - field.place) == 1][:1]
    )


def _fraction_beside(whole: Field, fields: list[Field], first_cells: FirstCells) -> list[Field]:
    for field in fields:
        if field.place == whole.place + 1 and (match := _SUBSECONDS.fullmatch(field.name)):
            if _are_seconds_and_rest(whole, field):
                return [field]
            times = first_cells(whole.place, SAMPLE_ROWS)
            is_coarse = len(set(times)) < len(times) and not any(re.search(r"[.,]\d*[1-9]\d*$", t) for t in times)
            if is_coarse and match[1].rstrip("._ ") in ("", whole.name):
                return [field]
    return []


def _are_seconds_and_rest(first: Field, second: Field) -> bool:
    """As `stamp.sec` and `stamp.nanosec` are."""
    whole, rest = _WHOLE_SECONDS.fullmatch(first.name), _SUBSECONDS.fullmatch(second.name)
    return bool(whole and rest and whole[1] == rest[1])


def _holds_days(field: Field, first_cells: FirstCells) -> bool:
    def is_day(text: str) -> bool:
        if re.fullmatch(r"(19|20)\d{6}", text):
            return field.name.lower() in DATE_NAMES
        return bool(re.match(cells.DATE, text) and (":" not in text or _MIDNIGHT.search(text)))

    return all(_all(is_day, first_cells(field.place, rows)) for rows in (1, SAMPLE_ROWS))


def _looks_like_clock(field: Field, is_first: bool, first_cells: FirstCells, rows: int) -> bool:
    if _all(_is_date_or_time, first_cells(field.place, 1)):
        return len(set(first_cells(field.place, rows))) > 1
    has_time_unit = bool(units.time_unit(field.unit or ""))
    is_named = has_time_unit or bool(_SPEAKS_OF_TIME.search(field.name))
    if field.unit and not is_named or not is_named and min(_steps(first_cells(field.place, min(5, rows)))) < 0:
        return False
    steps = _steps(first_cells(field.place, rows))
    rising = sorted(step for step in steps if step > 0)
    if not rising or not has_time_unit and set(steps) == {1}:
        return False
    if is_named:
        return sum(step >= 0 for step in steps) >= 0.9 * len(steps)
    usual = rising[len(rising) // 2]
    is_steady = sum(abs(step - usual) <= usual / 5 for step in steps) >= 0.9 * len(steps)
    if is_first:
        return min(steps) >= 0 and (is_steady and len(steps) >= 2 or len(rising) >= max(7, len(steps) / 2))
    return min(steps) >= 0 and is_steady and len(steps) >= 4


def _steps(texts: list[str]) -> list[float]:
    """A single step backwards stands for cells that are not all numbers."""
    numbers = [number for text in texts if (number := cells.to_number(text.replace(",", "."))) is not None]
    return [later - earlier for earlier, later in pairwise(numbers)] if 1 < len(numbers) == len(texts) else [-1]


def _is_date_or_time(text: str) -> object:
    return re.match(cells.DATE_OR_TIME, text)


def _all(test: Callable[[str], object], texts: list[str]) -> bool:
    """For the cells that are filled, of which there must be one."""
    return any(texts) and all(test(text) for text in texts if text)
