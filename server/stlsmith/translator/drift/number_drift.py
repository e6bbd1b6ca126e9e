"""Thresholds and times that stand in only one of the sentence and the formula."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from stlsmith.logic.printer import bound_text, to_text
from stlsmith.logic.tree import Arithmetic, Bound, Call, Compare, Name, Node, Number, children
from stlsmith.logic.units.unit import time_unit
from stlsmith.translator.drift.pair import Pair
from stlsmith.translator.drift.spoken_numbers import is_reading, is_reading_in, period_of, restates
from stlsmith.translator.english.quantities import STEPS, in_seconds
from stlsmith.translator.english.sentence import Kind, Word
from stlsmith.translator.linking.entries import word_terms

# After these a bare number is a value; elsewhere it may be a label, as in "pump 2".
_BEFORE_A_VALUE = "above below over under than exceed exceeds least most between within equal < > <= >= =".split()
# With these, a sentence gives the size of what the formula has as a negative number.
_DOWNWARDS = re.compile(
    r"\b(?:decel|descen|sink|revers|negative|minus|loss|los[et]|decay|discharg|charg|regen|brak|down|left|back|aft\b|"
    r"port\b|vacuum|suction|export|import|lag|behind|early|slow|depth|below (?:zero|freezing)|frost|either|magnitude)|±"
)
_ORDINALS = dict(zip("second third fourth fifth sixth seventh eighth ninth tenth".split(), range(2, 11), strict=True))
_SIGNED_AS_SAID = {"abs", "count", "age", "duration", "rms", "mean", "min", "max"}
_TIMED_FUNCTIONS = {"time", "age", "duration"}


class Mismatch(NamedTuple):
    """A number of the sentence, one of the formula, or the two that most likely stand for each other."""

    word: Word | None
    part: Number | Bound | Name | None  # a name is a constant's


def number_drift(pair: Pair) -> Iterator[str]:
    for word, part in mismatches(pair):
        if word and part:
            yield f"The sentence says {word.text}, but the formula says {part_text(part)}."
        elif word:
            yield f"The sentence says {word.text}, which is not in the formula."
        elif part:
            kind = "the bound " * isinstance(part, Bound)
            yield f"The formula has {kind}{part_text(part)}, which is not in the sentence."


def part_text(part: Number | Bound | Name) -> str:
    return bound_text(part) if isinstance(part, Bound) else to_text(part)


def mismatches(pair: Pair) -> Iterator[Mismatch]:
    numbers = _Numbers(pair)
    missing, extra = [n for n in numbers.spoken if numbers.is_missing(n)], list(numbers.unspoken())
    for is_time in (True, False):
        # Those that are plainly amounts are matched first; the others are reported only as each other's match.
        said = [n for n in missing if pair.words[n].is_duration == is_time]
        said = sorted(said, key=lambda n: not numbers.is_amount(n))
        parts = sorted((part for part in extra if numbers.is_time(part) == is_time), key=numbers.may_go_unsaid)
        while said and parts and numbers.can_match(said[0], parts[0]):
            yield Mismatch(pair.words[said.pop(0)], parts.pop(0))
        yield from (Mismatch(pair.words[n], None) for n in said if numbers.is_amount(n) and pair.words[n].value)
        yield from (Mismatch(None, part) for part in parts if not numbers.may_go_unsaid(part))


class _Numbers:
    def __init__(self, pair: Pair) -> None:
        self.pair, scope, opened = pair, pair.scope, pair.opened
        self.spoken = {n: word for n, word in enumerate(pair.words) if word.kind is Kind.NUMBER}
        constants = [scope.constants[name] for name in opened.names if name in scope.constants]
        signals = [scope.signals[name] for name in opened.names if name in scope.signals]
        self.units = {unit for unit in (*(c.unit for c in constants), *(s.unit for s in signals)) if unit}
        self.values = opened.numbers + [Number(constant.value, constant.unit) for constant in constants]
        self.labels = {term for name in opened.names for term in pair.described(name)}
        self.parents = {id(child): node for node in opened.nodes + pair.written.nodes for child in children(node)}

    def is_missing(self, n: int) -> bool:
        word, words = self.spoken[n], self.pair.words
        if word.may_be_prose or word.is_label or word.is_restated or word.text in self.labels or self._is_used(n):
            return False
        if word.unit and self.labels.intersection(word_terms(word)) and not self._follows_comparison(n):
            return False  # "the 60 s timer"
        is_restated = n + 2 < len(words) and words[n + 2].is_restated
        return not (is_restated and self._is_used(n + 2) and restates(word, words[n + 2]))

    def unspoken(self) -> Iterator[Number | Bound | Name]:
        pair = self.pair
        yield from (bound for bound in pair.written.bounds if not self._is_bound_said(bound))
        for node in pair.written.nodes:
            if isinstance(node, Number) and not any(self._fits(node, n) for n in self.spoken):
                yield node
            elif isinstance(node, Name) and (constant := pair.scope.constants.get(node.name)):
                value = Number(constant.value, constant.unit)
                if node.name.lower() not in pair.texts and not any(self._fits(value, n) for n in self.spoken):
                    yield node

    def is_amount(self, n: int) -> bool:
        return bool(self.spoken[n].unit) or self._follows_comparison(n)

    def is_time(self, part: Number | Bound | Name) -> bool:
        holder = self.pair.scope.constants[part.name] if isinstance(part, Name) else part
        if isinstance(part, Bound) or holder.unit:
            return isinstance(part, Bound) or bool(time_unit(holder.unit or ""))
        others = children(self.parents[id(part)]) if id(part) in self.parents else ()
        signals = (self.pair.scope.signals.get(each.name) for each in others if isinstance(each, Name))
        is_timer = any(signal and time_unit(signal.unit or "") for signal in signals)
        return is_timer or any(getattr(each, "function", None) in _TIMED_FUNCTIONS for each in others)

    def may_go_unsaid(self, part: Number | Bound | Name) -> bool:
        """A constant, nought, one, or a term of a calculation, all of which words can stand for."""
        if isinstance(part, Bound):
            return part.value == 1 and not part.unit
        return isinstance(part, Name) or part.value in (0, 1) or isinstance(self.parents.get(id(part)), Arithmetic)

    def can_match(self, n: int, part: Number | Bound | Name) -> bool:
        if not self.may_go_unsaid(part):
            return True
        is_limit = isinstance(self.parents.get(id(part)), Compare)
        is_stated = (
            is_limit and self.pair.texts[n - 1] in ("be", "is", "to", "equals", "==") and not isinstance(part, Name)
        )
        return is_stated or self.is_amount(n) and (is_limit or self.spoken[n].value != 0)

    def _follows_comparison(self, n: int) -> bool:
        return n > 0 and self.pair.texts[n - 1] in _BEFORE_A_VALUE

    def _is_used(self, n: int) -> bool:
        opened = self.pair.opened
        return (
            any(self._is_time_of(bound, n) for bound in opened.bounds)
            or (self.spoken[n].unit == STEPS and opened.moves_by_rows)
            or any(self._fits(value, n) for value in self.values)
        )

    def _is_bound_said(self, bound: Bound) -> bool:
        ordinals = (_ORDINALS[text] for text in self.pair.texts if text in _ORDINALS and not bound.unit)
        return any(self._is_time_of(bound, n) for n in self.spoken) or any(
            bound.value in (each, each - 1) for each in ordinals
        )

    def _is_time_of(self, bound: Bound, n: int) -> bool:
        word, seconds = self.spoken[n], in_seconds(float(bound.value), bound.unit)
        if word.unit and not word.is_duration:
            return math.isclose(seconds, period_of(word))
        if word.unit == STEPS and "every" in self.pair.texts[n - 1 : n] and seconds == word.value - 1:
            return True
        return math.isclose(seconds, in_seconds(word.value, word.unit)) or bool(
            bound.unit and word.unit and is_reading_in(float(bound.value), bound.unit, n, self.pair.words)
        )

    def _fits(self, number: Number, n: int) -> bool:
        return self._is_value(number.value, number.unit, n) or (
            self._may_lose_sign(number, n) and self._is_value(-number.value, number.unit, n)
        )

    def _is_value(self, value: float, unit: str | None, n: int) -> bool:
        word, words, functions = self.spoken[n], self.pair.words, self.pair.opened.functions
        if unit and word.unit:
            return is_reading_in(value, unit, n, words)
        if "bit" in functions and 0 <= value < 64 and word.value == 2**value and word.text.startswith(("0x", "0b")):
            return True
        if word.is_duration and functions & _TIMED_FUNCTIONS and is_reading_in(value, "s", n, words):
            return True
        if "rate" in functions and not word.is_duration:
            return is_reading(value, n, words, {f"{each}/s" for each in self.units} | self.units)
        return is_reading(value, n, words, self.units)

    def _may_lose_sign(self, number: Number, n: int) -> bool:
        """In "-20" against 20 the sign counts, unless the formula or the wording carries it some other way."""
        parent, texts = self.parents.get(id(number)), self.pair.texts
        is_computed = parent is not None and not all(map(_has_own_sign, children(parent)))
        if self.spoken[n].value < 0:
            return isinstance(parent, Arithmetic) or is_computed
        is_mirrored = any(other.value == -number.value for other in self.values)
        is_plain = n > 0 and texts[n - 1] in ("above", "below", "between", "and")
        is_downwards = _DOWNWARDS.search(self.pair.sentence) or {"below", "under"} & {*texts[n + 1 : n + 2]}
        return is_computed or is_mirrored or bool(is_downwards) and not is_plain


def _has_own_sign(node: Node) -> bool:
    """A fall of 5 is a rate or a difference of -5, but no count or absolute value."""
    return isinstance(node, Name | Number) or isinstance(node, Call) and node.function in _SIGNED_AS_SAID
