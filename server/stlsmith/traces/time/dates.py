"""Calendar dates as people and programs write them, in each way that they could be meant."""

from __future__ import annotations

import re

import polars as pl

from stlsmith.traces.tables import cells

DAY = 86_400 * 10**9
_WEEKDAY = r"(?i)\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_LEAP_AND_COMMON_YEAR = ("2024", "2023")  # a date without its year is clear wherever the two agree


def readings(texts: pl.Series) -> dict[str, pl.Series]:
    """Nanoseconds since 1970 by each order of day, month and year that the first date allows; null where it fails."""
    different = texts.unique(maintain_order=True)
    plain = different.str.replace(_WEEKDAY, "")
    for month in cells.MONTHS if re.search(r"[^\W\d]", plain[0] or "") else ():
        plain = plain.str.replace(rf"(?i)({month})\p{{L}}*", f" {month[:3]} ")
    plain = (
        plain.str.replace(r"(\d)(st|nd|rd|th)\b", "${1}")
        .str.replace(r"^(\d{4})(\d\d)(\d\d)$", "${1} ${2} ${3}")
        .str.replace_all(r"[-/.,\s]+", " ")
        .str.strip_chars()
    )
    words = (plain[0] or "").split()
    if len(words) == 2:
        order = "%b %d" if words[0].isalpha() else "%d %b"
        found = {f"{order} in {year}": _days(plain + f" {year}", f"{order} %Y") for year in _LEAP_AND_COMMON_YEAR}
    else:
        # A year of two digits must not pass for one of four.
        is_alike = plain.str.contains(r"\d{4}") == any(len(word) == 4 for word in words)
        found = {order: _days(plain.set(~is_alike.fill_null(False), None), order) for order in _orders(words, texts[0])}
    return {
        order: texts.replace_strict(different, days, return_dtype=pl.Int64)
        for order, days in found.items()
        if days[0] is not None
    }


def _orders(words: list[str], first: str | None) -> list[str]:
    if len(words) != 3:
        return []
    month = "%b" if words[1].isalpha() else "%m"
    year = "%Y" if any(len(word) == 4 for word in words) else "%y"
    if words[0].isalpha():
        return [f"%b %d {year}"]
    if len(words[0]) == 4:
        return [f"%Y {month} %d"]
    if month == "%b" or re.search(r"\d\.", first or ""):
        return [f"%d {month} {year}"]
    return [f"%d %m {year}", f"%m %d {year}", *(["%y %m %d"] if year == "%y" and len(words[0]) == 2 else [])]


def _days(texts: pl.Series, order: str) -> pl.Series:
    return texts.str.to_date(order, strict=False).cast(pl.Int64) * DAY
