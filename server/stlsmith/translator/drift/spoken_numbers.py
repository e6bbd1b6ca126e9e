"""The values that a formula may rightly hold for a number in a sentence."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from stlsmith.errors import InputError
from stlsmith.logic.units.unit import convert, same_unit, time_unit
from stlsmith.translator.english.sentence import Kind, Word

_ROUNDING = 2e-3  # of a converted value: 50 km/h may be written as 13.9 m/s
_MARGIN_LINK = re.compile(r"[±+*]|\b(?:of|above|below|under|over|than|plus|minus|within|tolerance|by|from|around)\b")
_LIST_LINK = re.compile(r"[;.]|\b(?:and|(?<!plus )or|but|between|when|while|if)\b")


def is_reading(value: float, n: int, words: list[Word], units: set[str]) -> bool:
    """Whether the nth word can mean this bare value, among signals and constants in these units."""
    word = words[n]
    exact = [word.value, *_with_margins(n, words)]
    if word.unit == "%":
        exact += [word.value / 100, 1 + word.value / 100, 1 - word.value / 100]
    if word.unit in ("bit", "bits") and word.value <= 64:
        exact += [2**word.value, 2**word.value - 1]
    converted = [
        each
        for unit in units - {word.unit}
        if word.is_duration == bool(time_unit(unit))
        for each in _converted(word, unit)
    ]
    if converted and len(units) == 1 and word.unit != "%":
        exact = exact[1:]  # "2 kPa" against a signal in Pa is not 2
    return any(math.isclose(value, each) for each in exact) or _is_near(value, converted)


def is_reading_in(value: float, unit: str, n: int, words: list[Word]) -> bool:
    """A number with a unit of its own is right in that unit, whatever its signal's is."""
    word = words[n]
    if word.unit is None or word.unit == "%" or same_unit(word.unit, unit):
        return is_reading(value, n, words, set())
    margins = [replace(word, value=each) for each in _with_margins(n, words)]
    converted = [each for spoken in (word, *margins) for each in _converted(spoken, unit)]
    # "2 m a second" is split after its "m".
    return _is_near(value, converted or [word.value] * ("/" in unit) + [period_of(word, unit)])


def period_of(word: Word, unit: str = "s") -> float:
    """For a frequency; otherwise NaN."""
    hertz = _converted(word, "Hz") if word.unit and word.unit.lower().endswith(("hz", "hertz")) else []
    return convert(1 / hertz[0], "s", unit) if hertz and hertz[0] and time_unit(unit) else math.nan


def restates(first: Word, second: Word) -> bool:
    """Whether "20 km/h (12.4 mph)" is one amount, as far as can be told."""
    converted = _converted(first, second.unit or "")
    return not converted or any(math.isclose(each, second.value, rel_tol=0.06) for each in converted)


def _is_near(value: float, readings: list[float]) -> bool:
    return any(math.isclose(value, each, rel_tol=_ROUNDING) for each in readings)


def _converted(word: Word, unit: str) -> list[float]:
    try:
        return [convert(word.value, word.unit, unit, is_difference=each) for each in (False, True)] if word.unit else []
    except InputError:
        return []


def _with_margins(n: int, words: list[Word]) -> Iterator[float]:
    """The ends of a band: "5 ± 0.2" and "within 0.2 of 5" may be written with 4.8 and 5.2."""
    for m in range(max(n - 5, 0), min(n + 6, len(words))):
        word, other = words[n], words[m]
        if m == n or other.kind is not Kind.NUMBER or other.is_duration != word.is_duration:
            continue
        link = " ".join(each.text.lower() for each in words[min(m, n) + 1 : max(m, n)])
        is_signed = words[max(m, n)].text[0] in "+-−"  # "28 V +2/-4"
        if (_MARGIN_LINK.search(link) or is_signed and link in ("", "/", "(")) and not _LIST_LINK.search(link):
            level, margin = (other, word) if word.unit == "%" else (word, other)
            if margin.unit == "%" and level.unit != "%":
                yield from (
                    level.value * (base + sign * margin.value / 100) for base, sign in ((0, 1), (1, 1), (1, -1))
                )
            else:
                yield from (level.value + margin.value, level.value - margin.value, margin.value - level.value)
