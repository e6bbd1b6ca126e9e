"""Thresholds and times that stand in only one of the sentence and the formula."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Constant, Scope, Signal
from stlsmith.logic.printer import bound_text, to_text
from stlsmith.logic.tree import Number
from stlsmith.logic.units.unit import convert, same_unit, time_unit
from stlsmith.translator.drift.contents import Contents, described
from stlsmith.translator.english.quantities import STEPS, in_seconds
from stlsmith.translator.english.sentence import Kind, Word

# After these a bare number is a value; elsewhere it may be a label, as in "pump 2".
_BEFORE_A_VALUE = "above below over under than exceed exceeds least most between within equal < > <= >= =".split()
_ROUNDING = 2e-3  # of a converted value: 50 km/h may be written as 13.9 m/s


def number_drift(words: list[Word], written: Contents, opened: Contents, scope: Scope) -> Iterator[str]:
    constants = [scope.constants[name] for name in opened.names if name in scope.constants]
    declarations: list[Constant | Signal] = [
        *constants,
        *(scope.signals[name] for name in opened.names if name in scope.signals),
    ]
    units = {declaration.unit for declaration in declarations if declaration.unit}
    numbers = {n: word for n, word in enumerate(words) if word.kind is Kind.NUMBER}
    readings = {n: _readings(n, words, units) for n in numbers}
    values = opened.numbers + [Number(constant.value) for constant in constants]

    def fits(number: Number, n: int) -> bool:
        # A number with a unit of its own is right in that unit, whatever its signal's is.
        has_units = number.unit and numbers[n].unit
        return _fits(number.value, _readings_in(number.unit or "", n, words) if has_units else readings[n])

    times = [in_seconds(float(bound.value), bound.unit) for bound in opened.bounds]
    spoken_times = {n: in_seconds(w.value, w.unit) for n, w in numbers.items() if not w.unit or w.is_duration}
    labels = {term for name in opened.names for term in described(name, scope)}

    def is_missing(n: int, word: Word) -> bool:
        if word.may_be_prose or word.is_label or word.value == 0 or word.text in labels:
            return False
        is_timed = n in spoken_times and any(math.isclose(spoken_times[n], time) for time in times)
        is_stepped = word.unit == STEPS and opened.moves_by_rows
        return not (is_timed or is_stepped or any(fits(value, n) for value in values))

    missing = {n: word for n, word in numbers.items() if is_missing(n, word)}
    extra_bounds = [
        bound_text(bound)
        for bound in written.bounds
        if not any(math.isclose(in_seconds(float(bound.value), bound.unit), time) for time in spoken_times.values())
    ]
    extra_values = [
        to_text(number)
        for number in written.numbers
        if number.value not in (0, 1) and not any(fits(number, n) for n in numbers)
    ]
    for is_time, extra in ((True, extra_bounds), (False, extra_values)):
        unused = [(n, word) for n, word in missing.items() if word.is_duration == is_time]
        for (_, word), other in zip(unused, extra, strict=False):
            yield f"The sentence says {word.text}, but the formula says {other}."
        for n, word in unused[len(extra) :]:
            if word.unit or words[n - 1].text.lower() in _BEFORE_A_VALUE:
                yield f"The sentence says {word.text}, which is not in the formula."
        for other in extra[len(unused) :]:
            yield f"The formula has {'the bound ' if is_time else ''}{other}, which is not in the sentence."


def _readings(n: int, words: list[Word], units: set[str]) -> list[tuple[float, float]]:
    """Every value that the formula may rightly hold for the nth word, each with its tolerance."""
    word = words[n]
    exact = [word.value, *_with_margins(n, words)]
    if word.unit == "%":
        exact += [word.value / 100, 1 + word.value / 100, 1 - word.value / 100]
    converted = [
        value
        for unit in units - {word.unit}
        if word.is_duration == bool(time_unit(unit))
        for value in _converted(word, unit)
    ]
    if converted and len(units) == 1 and word.unit != "%":
        exact = exact[1:]  # "2 kPa" against a signal in Pa is not 2
    readings = [(value, 1e-9) for value in exact] + [(value, _ROUNDING) for value in converted]
    has_plain_sign = word.value < 0 or (n > 0 and words[n - 1].text.lower() in ("above", "below", "than", "exceed"))
    return readings if has_plain_sign else readings + [(-value, tolerance) for value, tolerance in readings]


def _readings_in(unit: str, n: int, words: list[Word]) -> list[tuple[float, float]]:
    spoken = words[n].unit or unit
    if spoken == "%" or same_unit(spoken, unit):
        return _readings(n, words, set())
    margins = [replace(words[n], value=value) for value in _with_margins(n, words)]
    found = [value for word in (words[n], *margins) for value in _converted(word, unit)]
    return [(sign * value, _ROUNDING) for value in found for sign in (1, -1)]


def _converted(word: Word, unit: str) -> list[float]:
    try:
        return [convert(word.value, word.unit, unit, is_difference=each) for each in (False, True)] if word.unit else []
    except InputError:
        return []


def _with_margins(n: int, words: list[Word]) -> Iterator[float]:
    """The ends of a band: "5 ± 0.2" and "within 0.2 of 5" may be written with 4.8 and 5.2."""
    for other in words[max(n - 4, 0) : n] + words[n + 1 : n + 5]:
        if other.kind is Kind.NUMBER and not other.is_duration and not words[n].is_duration:
            level, margin = (other, words[n]) if words[n].unit == "%" else (words[n], other)
            if margin.unit == "%" and level.unit != "%":
                yield from (
                    level.value * (base + sign * margin.value / 100) for base, sign in ((0, 1), (1, 1), (1, -1))
                )
            else:
                yield from (level.value + margin.value, level.value - margin.value, margin.value - level.value)


def _fits(value: float, readings: Iterable[tuple[float, float]]) -> bool:
    return any(math.isclose(value, reading, rel_tol=tolerance) for reading, tolerance in readings)
