"""Finds where a sentence and its formula have drifted apart. It works by rules, needs no model, and stays silent
unless the mismatch is plain."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import bound_text, number_text
from stlsmith.logic.tree import SECONDS_PER_UNIT, Bound, Name, Node, Number, Text, bounds_of, map_children, walk
from stlsmith.logic.units import convert
from stlsmith.translator.direction import reversed_comparisons
from stlsmith.translator.linking import likeness, terms_of, word_terms
from stlsmith.translator.sentence import Kind, Word, split_sentence

MAX_CHARACTERS = 2000
_CITATION = re.compile(
    r"\b(?:ISO|IEC|IEEE|EN|DO|SAE|UL|MIL|DIN|ARINC|[Ss]ection|[Tt]able|[Ff]ig(?:ure|\.)|[Cc]lause)[ -]?\d[\w.:-]*"
)


@dataclass
class _Parts:
    """What a formula holds, with its `let`s opened."""

    names: list[str]
    values: list[float]
    bounds: list[Bound]


def find_drift(english: str, formula: Node, scope: Scope) -> list[str]:
    if len(english) > MAX_CHARACTERS:
        return []
    words = _words(english)
    written, opened = _parts(formula), _parts(_with_lets(formula, scope))
    opened.names += written.names
    return [
        *_number_drift(words, written, opened, scope),
        *_name_drift(words, written, opened, scope),
        *reversed_comparisons(words, formula),
    ]


@lru_cache(maxsize=4096)
def _words(english: str) -> list[Word]:
    return split_sentence(_CITATION.sub("", english))


def _with_lets(node: Node, scope: Scope, inside: frozenset[str] = frozenset()) -> Node:
    if isinstance(node, Name) and node.name in scope.lets and node.name not in inside and len(inside) < 4:
        return _with_lets(scope.lets[node.name], scope, inside | {node.name})
    return map_children(node, lambda child: _with_lets(child, scope, inside))


def _parts(formula: Node) -> _Parts:
    nodes = list(walk(formula))
    bounds = [bound for node in nodes for bound in bounds_of(node) if bound.value not in (0, math.inf)]
    names = [node.name for node in nodes if isinstance(node, Name)]
    names += [
        node.value for node in [*nodes, *bounds] if isinstance(node, Text | Bound) and isinstance(node.value, str)
    ]
    values = [node.value for node in nodes if isinstance(node, Number)]
    return _Parts(list(dict.fromkeys(names)), values, [bound for bound in bounds if not isinstance(bound.value, str)])


def _number_drift(words: list[Word], written: _Parts, opened: _Parts, scope: Scope) -> Iterator[str]:
    constants = [scope.constants[name] for name in opened.names if name in scope.constants]
    units = {signal.unit for name in opened.names if (signal := scope.signals.get(name)) and signal.unit}
    units |= {constant.unit for constant in constants if constant.unit}
    spoken = [word for word in words if word.kind is Kind.NUMBER]
    values = opened.values + [constant.value for constant in constants]
    times = [_seconds(float(bound.value), bound.unit) for bound in opened.bounds]

    def is_used(word: Word) -> bool:
        if (not word.unit or word.is_duration) and _among(_seconds(word.value, word.unit), times):
            return True
        if any(_among(value, values) for value in _readings(word, units)):
            return True
        # "5 ± 0.2" may be written as 4.8 and 5.2.
        return any(_among(value, values) for other in spoken if other is not word for value in _combined(word, other))

    def is_spoken(value: float) -> bool:
        combined = (
            found for word in spoken for other in spoken if other is not word for found in _combined(word, other)
        )
        return (
            value in (0, 1)
            or any(_among(value, _readings(word, units)) for word in spoken)
            or _among(value, [*combined])
        )

    in_names = {term for name in opened.names for term in _described(name, scope)}
    unused = [
        word for word in spoken if not (word.may_be_prose or word.value == 0 or word.text in in_names or is_used(word))
    ]
    spoken_times = [_seconds(word.value, word.unit) for word in spoken if not word.unit or word.is_duration]
    extra_bounds = [b for b in written.bounds if not _among(_seconds(float(b.value), b.unit), spoken_times)]
    for is_time, extra in (
        (True, [bound_text(bound) for bound in extra_bounds]),
        (False, [number_text(value) for value in written.values if not is_spoken(value)]),
    ):
        missing = [word for word in unused if word.is_duration == is_time]
        for word, other in zip(missing, extra, strict=False):
            yield f"The sentence says {word.text}, but the formula says {other}."
        for word in missing[len(extra) :]:
            if word.unit or _follows_comparison(words, word):
                yield f"The sentence says {word.text}, which is not in the formula."
        for other in extra[len(missing) :]:
            yield f"The formula has {'the bound ' if is_time else ''}{other}, which is not in the sentence."


def _follows_comparison(words: list[Word], number: Word) -> bool:
    """A bare number may be a label, as in "pump 2"; after these words it is a value."""
    before = next(words[n - 1].text.lower() for n, word in enumerate(words) if word is number)
    return before in "above below over under than exceed exceeds least most between within equal < > <= >= =".split()


def _readings(word: Word, units: set[str]) -> list[float]:
    """Every value that the formula may rightly hold for this number."""
    values = [word.value]
    if word.unit == "%":
        values += [word.value / 100, 1 + word.value / 100, 1 - word.value / 100]
    if word.unit and units and word.unit not in units:
        converted = [value for unit in units for value in _converted(word, unit)]
        # A plain "20 degrees" stands as written; "2 kPa" against a signal in Pa must not.
        values = values + converted if not converted or word.unit == "%" or len(units) > 1 else converted
    return values


def _converted(word: Word, unit: str) -> list[float]:
    try:
        return [convert(word.value, word.unit or "", unit, is_difference=choice) for choice in (False, True)]
    except InputError:
        return []


def _combined(word: Word, other: Word) -> list[float]:
    if word.is_duration or other.is_duration:
        return []
    level, margin = (other, word) if word.unit == "%" else (word, other)
    change = level.value * margin.value / 100 if margin.unit == "%" and level.unit != "%" else margin.value
    return [level.value + change, level.value - change] + [change] * (change != margin.value)


def _among(value: float, values: list[float]) -> bool:
    """Up to sign, as in "±5", and up to the rounding of a converted value."""
    return any(math.isclose(abs(value), abs(other), rel_tol=5e-4) for other in values)


def _seconds(value: float, unit: str | None) -> float:
    return value * float(SECONDS_PER_UNIT.get(unit or "s", 1))


def _name_drift(words: list[Word], written: _Parts, opened: _Parts, scope: Scope) -> Iterator[str]:
    used = {name.lower() for name in opened.names}
    for text in dict.fromkeys(word.text for word in words if word.kind is Kind.IDENTIFIER):
        is_name = text in scope.signals or text in scope.constants or (not scope.signals and "_" in text)
        if is_name and text.lower() not in used:
            yield f"The sentence names {text}, which is not in the formula."
    spoken = {term for word in words for term in word_terms(word)}
    for name in written.names:
        if not _is_mentioned(name, spoken, scope):
            yield f"The formula uses {name}, which the sentence does not mention."


def _is_mentioned(name: str, spoken: set[str], scope: Scope) -> bool:
    terms = _described(name, scope)
    return not terms or any(term in spoken or likeness(word, term) for term in terms for word in spoken)


def _described(name: str, scope: Scope) -> tuple[str, ...]:
    signal = scope.signals.get(name)
    extra = " ".join((signal.about, *signal.values)) if signal else ""
    return (*terms_of(f"{name} {extra}"), name.lower())
